#include "engines/molecular/bonded/listed_forces.hpp"

#include <map>

namespace druse::molecular {
namespace {

struct PlacedInteraction {
  const Interaction* interaction;
  int first_atom;

  [[nodiscard]] int atom(int i) const { return first_atom + interaction->atoms[i]; }
};

InteractionList list_of(std::span<const PlacedInteraction> members, int origin) {
  InteractionList list{members[0].interaction->form, members[0].interaction->term, 0, static_cast<int>(members.size())};
  for (const PlacedInteraction& member : members)
    list.parameters_each = std::max(list.parameters_each, static_cast<int>(member.interaction->parameters.size()));
  const int atoms = atoms_of(list.form);
  list.atoms.resize(std::size_t{1} * padded(list.count) * atoms);
  list.parameters.resize(std::size_t{1} * padded(list.count) * list.parameters_each);
  for (int i = 0; i < padded(list.count); ++i) {
    const auto place = [&](std::size_t each, std::size_t which) {
      return (i / widest_vector * each + which) * widest_vector + i % widest_vector;
    };
    const PlacedInteraction& member = members[std::min(i, list.count - 1)];
    for (int atom = 0; atom < atoms; ++atom) list.atoms[place(atoms, atom)] = member.atom(atom) - origin;
    const std::vector<double>& given = member.interaction->parameters;
    for (std::size_t which = 0; i < list.count && which < given.size(); ++which)
      list.parameters[place(list.parameters_each, which)] = static_cast<float>(given[which]);
  }
  return list;
}

}  // namespace

ListedForces::ListedForces(const Topology& topology, float coulomb_factor, int pieces)
    : pieces_(pieces), maps_(topology.maps.begin(), topology.maps.end()), coulomb_factor_(coulomb_factor) {
  std::vector<PlacedInteraction> all;
  topology.for_each_molecule([&](const Molecule& molecule, int first) {
    for (const Interaction& interaction : molecule.interactions) all.push_back({&interaction, first});
  });
  std::ranges::stable_sort(all, {}, [](const PlacedInteraction& placed) { return placed.atom(0); });
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    std::map<std::pair<Form, Term>, std::vector<PlacedInteraction>> by_kind;
    int first = topology.atoms;
    int end = 0;
    for (std::size_t own = all.size() * i / pieces; own < all.size() * (i + 1) / pieces; ++own) {
      const Interaction& interaction = *all[own].interaction;
      by_kind[{interaction.form, interaction.term}].push_back(all[own]);
      for (int atom = 0; atom < atoms_of(interaction.form); ++atom) {
        first = std::min(first, all[own].atom(atom));
        end = std::max(end, all[own].atom(atom) + 1);
      }
    }
    end_ = std::max(end_, end);
    pieces_[i] = {first, Points(std::max(end - first, 0))};
    for (const auto& kind : by_kind) pieces_[i].lists.push_back(list_of(kind.second, first));
  }
}

void ListedForces::evaluate(int index, std::span<const Point> positions, Detail detail, Tally& tally) {
  Piece& piece = pieces_[index];
  std::ranges::fill(piece.forces, Point{});
  const ListedJob job{positions.data() + piece.first, piece.forces.data(), maps_, coulomb_factor_};
  for (const InteractionList& list : piece.lists) add_listed_forces(list, job, tally.energies);
  if (detail == Detail::forces) return;
  OuterProducts virial;
  for (std::size_t atom = 0; atom < piece.forces.size(); ++atom) virial.add(job.positions[atom], job.forces[atom]);
  tally.virial += virial.sum();
}

void ListedForces::deliver(std::span<Point> forces, Team& team) const {
  team.for_pieces(end_, atoms_for_a_thread, [&](int first, int end) {
    for (const Piece& piece : pieces_) {
      const int own_end = std::min(end, piece.first + static_cast<int>(piece.forces.size()));
      for (int atom = std::max(first, piece.first); atom < own_end; ++atom)
        forces[atom] += piece.forces[atom - piece.first];
    }
  });
}

}  // namespace druse::molecular
