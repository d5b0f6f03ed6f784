#include "search/guide/diatomics.hpp"

namespace druse {

std::optional<Structure> diatomic_crystal(const Composition& block, double volume_per_atom) {
  const std::map<std::string_view, double> bonds = {{"H", 0.74},  {"N", 1.10},  {"O", 1.21}, {"F", 1.41},
                                                    {"Cl", 1.99}, {"Br", 2.28}, {"I", 2.67}};  // Å
  const Element element = block.counts.begin()->first;
  if (block.counts.size() > 1 || !bonds.contains(element.symbol())) return std::nullopt;
  Structure crystal{std::cbrt(volume_per_atom) * (Mat3::Ones() - Mat3::Identity())};
  crystal.add(element, Vec3::Zero());
  crystal.add(element, crystal.lattice.inverse() * Vec3::UnitZ() * bonds.at(element.symbol()));
  return crystal;
}

}  // namespace druse
