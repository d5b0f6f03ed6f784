#include "engines/molecular/topology.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace druse::molecular {

std::vector<std::vector<int>> partners_in(const std::vector<std::pair<int, int>>& pairs, std::size_t atoms) {
  std::vector<std::vector<int>> partners(atoms);
  for (const auto& [a, b] : pairs) {
    partners[a].push_back(b);
    partners[b].push_back(a);
  }
  return partners;
}

std::string Topology::describe_atom(int atom) const {
  const Atom* found = nullptr;
  for_each_molecule([&](const Molecule& molecule, int first) {
    if (atom >= first && atom - first < std::ssize(molecule.atoms)) found = &molecule.atoms[atom - first];
  });
  if (found == nullptr) fail("there is no atom {}", atom + 1);
  return fmt::format("atom {} ({} of {})", atom + 1, excerpt(found->name), excerpt(found->residue));
}

}  // namespace druse::molecular
