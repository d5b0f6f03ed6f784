#include "pseudo/library.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "crystal/element_table.hpp"
#include "pseudo/generated.hpp"
#include "pseudo/gth.hpp"
#include "pseudo/upf.hpp"

namespace druse {
namespace {

std::vector<Path> files_ending_in(const Path& folder, std::string_view ending) {
  std::vector<Path> files;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (lowercase(entry.path().extension().string()) == ending) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

/// Si.upf, or else the only file such as Si_ONCV_PBE-1.2.upf or si.pz-vbc.UPF.
Path upf_in_folder(const Table& setting, Element element) {
  const std::string symbol = lowercase(element.symbol());
  std::vector<Path> matches;
  std::vector<std::string> names;
  for (const Path& file : files_ending_in(setting.path(), ".upf")) {
    const std::string stem = lowercase(file.stem().string());
    if (stem == symbol) return file;
    if (!stem.starts_with(symbol) || std::isalpha(static_cast<unsigned char>(stem[symbol.size()])) != 0) continue;
    matches.push_back(file);
    names.push_back(file.filename());
  }
  if (matches.empty())
    setting.fail("the folder {} has no file {}.upf, or {}.*.upf", setting.path().string(), element.symbol(),
                 element.symbol());
  if (matches.size() > 1) {
    setting.fail("{} has several files for {} ({}); name one, as in pseudo = {{ {} = \"{}\" }}",
                 setting.path().string(), element.symbol(), fmt::join(names, ", "), element.symbol(),
                 (Path(setting.text()) / names[0]).string());
  }
  return matches[0];
}

/// PseudoDojo keeps them, in Ha, in a .djson file for the whole table or for the one potential.
std::optional<std::array<double, 3>> hints_beside(const Path& upf, const Pseudopotential& pseudo) {
  for (const Path& file : files_ending_in(upf.has_parent_path() ? upf.parent_path() : ".", ".djson")) {
    const Document document = Document::parse(read_text(file), nullptr, false);
    const Document::json_pointer in_table(fmt::format("/pseudos_metadata/{}", pseudo.element.symbol()));
    if (!document.is_object() || (!document.contains(in_table) && file.stem() != upf.stem())) continue;
    const Document& entry = document.contains(in_table) ? document.at(in_table) : document;
    if (!entry.contains("hints") || (entry.contains("Z_val") && entry["Z_val"] != pseudo.valence)) continue;
    if (entry.contains("basename") && before(entry["basename"].dump(), ".") != '"' + upf.stem().string()) continue;
    std::array<double, 3> cutoffs{};
    for (int level = 0; const auto* name : {"low", "normal", "high"}) {
      const Document::json_pointer place(fmt::format("/hints/{}/ecut", name));
      if (!entry.contains(place) || !entry.at(place).is_number() || entry.at(place) < 1 || entry.at(place) > 1000)
        fail("{}: the {} cut-off for {} is not a number from 1 to 1000 Ha", file.string(), name,
             pseudo.element.symbol());
      cutoffs[level++] = entry.at(place);
    }
    return cutoffs;
  }
  return std::nullopt;
}

}  // namespace

FoundPseudopotential find_pseudopotential(const Table& setting, Element element, Functional functional,
                                          PseudoSet softest) {
  if (setting.value().is_object()) {
    const auto entries = by_element(setting);
    if (!entries.contains(element)) setting.fail("there is no entry for {}", element.symbol());
    std::ignore = entries.at(element).text();
    return find_pseudopotential(entries.at(element), element, functional, softest);
  }
  const std::string name = lowercase(setting.text());
  const bool is_set = std::ranges::count(pseudo_set_names, name) > 0;
  const PseudoSet set = name == "soft" ? softest : PseudoSet::standard;
  if (const auto recipe = is_set ? Recipe::of(element, set) : std::nullopt) {
    const std::string key = fmt::format("{} {}", name_of(functional), content_hash(recipe->text));
    const std::string text =
        setting.fetch(key, [&] { return NamedFiles{{"upf", cached_upf(*recipe, functional)}}; }).at("upf");
    const std::string_view origin = pseudo_set_names[static_cast<int>(set)];
    return {read_upf(text, fmt::format("{} {}", origin, element.symbol())),
            {{"origin", origin},
             {"xc", name_of(functional)},
             {"generator", generator_version},
             {"recipe", recipe->text},
             {"hash", content_hash(text)}},
            recipe->core_radius()};
  }
  if (is_set || name == "gth") {
    const Functional nearest = functional == Functional::lda ? Functional::lda : Functional::pbe;
    return {gth_potential(element, nearest), {{"origin", "GTH"}, {"xc", name_of(nearest)}}};
  }
  const std::string key = fmt::format("{} {}", element.symbol(), setting.text());
  const NamedFiles file = setting.fetch("UPF " + key, [&] {
    if (!std::filesystem::exists(setting.path()))
      setting.fail("there is no folder or file {}; give a folder of UPF files, or standard, soft or gth",
                   setting.path().string());
    const Path path = std::filesystem::is_directory(setting.path()) ? upf_in_folder(setting, element) : setting.path();
    return NamedFiles{{path, read_text(path)}};
  });
  const std::string& path = file.begin()->first;
  const std::string& text = file.begin()->second;
  FoundPseudopotential found{read_upf(text, path), {{"origin", "UPF"}, {"hash", content_hash(text)}}};
  if (found.potential.element != element)
    fail("{} is a potential for {}, not for {}", path, found.potential.element.symbol(), element.symbol());
  if (found.potential.hinted_cutoffs) return found;
  const NamedFiles hints = setting.fetch("hints " + key, [&] {
    const auto cutoffs = hints_beside(path, found.potential);
    return cutoffs ? NamedFiles{{"cutoffs", Document(*cutoffs).dump()}} : NamedFiles();
  });
  if (!hints.empty())
    found.potential.hinted_cutoffs = Document::parse(hints.at("cutoffs")).get<std::array<double, 3>>();
  return found;
}

}  // namespace druse
