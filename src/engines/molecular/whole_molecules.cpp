#include "engines/molecular/whole_molecules.hpp"

#include "base/error.hpp"
#include "engines/molecular/box.hpp"

namespace druse::molecular {
namespace {

std::vector<std::pair<int, int>> ties_in(const Molecule& molecule) {
  std::vector<std::pair<int, int>> ties;
  ties.reserve(molecule.interactions.size());
  for (const Constraint& constraint : molecule.constraints) ties.emplace_back(constraint.first, constraint.second);
  for (const RigidWater& water : molecule.waters)
    ties.insert(ties.end(), {{water.oxygen, water.oxygen + 1}, {water.oxygen, water.oxygen + 2}});
  for (const VirtualSite& site : molecule.sites)
    ties.insert(ties.end(), {{site.i, site.site}, {site.i, site.j}, {site.i, site.k}});
  for (const Interaction& interaction : molecule.interactions) {
    for (int i = 1; i < atoms_of(interaction.form); ++i)
      ties.emplace_back(interaction.atoms[i - 1], interaction.atoms[i]);
  }
  for (int atom = 0; atom < std::ssize(molecule.atoms); ++atom) {
    for (const int other : molecule.exclusions[atom]) ties.emplace_back(atom, other);
  }
  return ties;
}

}  // namespace

WholeMolecules::WholeMolecules(const Topology& topology) : topology_(topology) {
  for (const Molecule& molecule : topology.molecules) {
    Tree& tree = trees_.emplace_back(Tree{{}, ties_in(molecule)});
    const auto partners = partners_in(tree.ties, molecule.atoms.size());
    std::vector<std::uint8_t> is_met(partners.size());
    for (int root = 0; root < std::ssize(partners); ++root) {
      if (std::exchange(is_met[root], 1) != 0) continue;
      tree.steps.push_back({root, root});
      for (std::size_t next = tree.steps.size() - 1; next < tree.steps.size(); ++next) {
        const int atom = tree.steps[next].atom;
        for (const int other : partners[atom]) {
          if (std::exchange(is_met[other], 1) == 0) tree.steps.push_back({other, atom});
        }
      }
    }
  }
}

void WholeMolecules::join(Configuration& configuration) const {
  const Box box(configuration.box);
  topology_.for_each_molecule([&](const Molecule& molecule, int first) {
    Point* const positions = &configuration.positions[first];
    for (const auto [atom, parent] : tree_of(molecule).steps)
      positions[atom] += box.vector(box.turns_to_origin(positions[atom] - positions[parent]));
    for (const auto& [a, b] : tree_of(molecule).ties) {
      const Point turns = box.turns_to_origin(positions[a] - positions[b]);
      if (dot(turns, turns) == 0) continue;
      fail(
          "{} and {} are bonded around the box. Periodic molecules are not supported; are the atoms in the topology's "
          "order?",
          topology_.describe_atom(first + a), topology_.describe_atom(first + b));
    }
  });
}

void WholeMolecules::wrap(Configuration& configuration) const {
  const Box box(configuration.box);
  topology_.for_each_molecule([&](const Molecule& molecule, int first) {
    if (!molecule.restraints.empty()) return;
    Point* const positions = &configuration.positions[first];
    Point shift{};
    for (const auto [atom, parent] : tree_of(molecule).steps) {
      if (atom == parent) shift = box.vector(box.turns_into_brick(positions[atom]));
      positions[atom] += shift;
    }
  });
}

}  // namespace druse::molecular
