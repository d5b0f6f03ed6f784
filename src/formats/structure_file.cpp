#include "formats/structure_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/formats.hpp"
#include "formats/sites.hpp"

namespace druse {
namespace {

struct Handler {
  std::string_view extension;
  decltype(&read_poscar) read;
  decltype(&write_poscar) write;
};

const Handler& handler_of(Format format) {
  static constexpr std::array handlers = {
      Handler{"vasp", read_poscar, write_poscar}, Handler{"cif", read_cif, write_cif},
      Handler{"extxyz", read_extxyz, write_extxyz}, Handler{"res", read_res, write_res}};
  return handlers[static_cast<int>(format)];
}

constexpr std::array<std::pair<std::string_view, Format>, 8> names = {{{"cif", Format::cif},
                                                                       {"vasp", Format::poscar},
                                                                       {"poscar", Format::poscar},
                                                                       {"contcar", Format::poscar},
                                                                       {"extxyz", Format::extxyz},
                                                                       {"xyz", Format::extxyz},
                                                                       {"res", Format::res},
                                                                       {"ins", Format::res}}};

std::optional<Format> find_format(std::string_view name) {
  const auto* found = std::ranges::find(names, lowercase(name), &decltype(names)::value_type::first);
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

Format format_in_content(std::string_view text, const Path& path) {
  const std::string start = "\n" + lowercase(text.substr(0, 1U << 16U));
  const auto holds = [&](std::string_view mark) { return start.find(mark) != std::string::npos; };
  if (holds("\ndata_")) return Format::cif;
  if (holds("\nsfac")) return Format::res;
  if (holds("lattice=")) return Format::extxyz;
  if (holds("\ndirect") || holds("\ncartesian")) return Format::poscar;
  fail("{}: not a known structure format; Druse reads POSCAR or .vasp, .cif, .extxyz or .xyz, and .res", path.string());
}

}  // namespace

Format format_named(std::string_view name) {
  if (const auto format = find_format(name)) return *format;
  fail("unknown format '{}'; use cif, vasp, extxyz or res", excerpt(name));
}

std::optional<Format> format_in_name(const Path& path) {
  if (const auto format = find_format(without(path.extension().string(), "."))) return format;
  const std::string name = lowercase(path.filename().string());
  for (const auto* mark : {"poscar", "contcar", "xdatcar"}) {
    if (name.find(mark) != std::string::npos) return Format::poscar;
  }
  return std::nullopt;
}

Format format_of(const Path& path) {
  if (const auto format = format_in_name(path)) return *format;
  fail("{}: the name does not tell the format; end it in .cif, .vasp, .extxyz or .res, or call it POSCAR",
       path.string());
}

std::string_view extension_of(Format format) { return handler_of(format).extension; }

std::vector<Structure> read_structures(const Path& path) {
  const std::string text = read_text(path);
  if (trimmed(text).empty()) fail("{} is empty", path.string());
  const auto named = format_in_name(path);
  auto structures = handler_of(named ? *named : format_in_content(text, path)).read(text, path);
  if (structures.empty()) fail("{} holds no structure", path.string());
  for (std::size_t i = 0; i < structures.size(); ++i) {
    try {
      check_lattice(structures[i].lattice);
      drop_repeated_atoms(structures[i]);
    } catch (const Error& error) {
      fail("{}{}: {}", path.string(), structures.size() > 1 ? fmt::format(", structure {}", i + 1) : "", error.what());
    }
  }
  return structures;
}

std::string format_structure(Format format, const Structure& structure, Caption caption) {
  if (caption.name.empty()) caption.name = structure.composition().formula();
  // A name becomes one bare word of the file, whatever it held.
  std::ranges::replace_if(
      caption.name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-' && c != '.'; }, '_');
  return handler_of(format).write(structure, caption);
}

}  // namespace druse
