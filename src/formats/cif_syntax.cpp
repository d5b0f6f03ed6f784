// Compiled as C++17: Clang cannot parse gemmi 0.5's CIF headers as C++20.
#include "formats/cif_syntax.hpp"

#include <gemmi/cif.hpp>

namespace druse {

std::vector<CifValues> parse_cif_syntax(const std::string& text, const std::string& file_name) {
  // Without gemmi's later checks, which refuse the repeated block names of joined files.
  gemmi::cif::Document document;
  tao::pegtl::memory_input<> input(text, file_name);
  gemmi::cif::parse_input(document, input);

  std::vector<CifValues> blocks;
  for (const gemmi::cif::Block& block : document.blocks) {
    auto& tagged = blocks.emplace_back(CifValues{block.name, {}}).tagged;
    for (const gemmi::cif::Item& item : block.items) {
      if (item.type == gemmi::cif::ItemType::Pair)
        tagged.emplace_back(item.pair[0], gemmi::cif::as_string(item.pair[1]));
      if (item.type != gemmi::cif::ItemType::Loop) continue;
      for (std::size_t i = 0; i < item.loop.values.size(); ++i) {
        tagged.emplace_back(item.loop.tags[i % item.loop.width()], gemmi::cif::as_string(item.loop.values[i]));
      }
    }
  }
  return blocks;
}

}  // namespace druse
