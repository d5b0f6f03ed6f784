#pragma once

#include "engines/molecular/bonded/correction_map.hpp"
#include "engines/molecular/pairs/pair_forces.hpp"

namespace druse::molecular {

/// Interactions of one form and term, in batches for the widest vector. The last is filled up with ones of no strength.
struct InteractionList {
  Form form;
  Term term;
  int parameters_each = 0;
  int count = 0;
  std::vector<int> atoms;         ///< [batch][atom][lane]
  std::vector<float> parameters;  ///< [batch][parameter][lane]
};

struct ListedJob {
  const Point* positions;
  Point* forces;
  std::span<const MapSurface> maps;
  float coulomb_factor;
};

void add_listed_forces(const InteractionList& list, const ListedJob& job, Energies& energies);

/// Bonds, angles, dihedrals, correction maps and 1-4 pairs, in a piece for each thread. Molecules must be whole.
class ListedForces {
 public:
  /// It numbers atoms from its first.
  struct Piece {
    int first = 0;
    Points forces;
    std::vector<InteractionList> lists;
  };

  ListedForces(const Topology& topology, float coulomb_factor, int pieces);

  [[nodiscard]] const Piece& piece(int index) const { return pieces_[index]; }
  [[nodiscard]] const std::vector<MapSurface>& maps() const { return maps_; }

  void evaluate(int index, std::span<const Point> positions, Detail detail, Tally& tally);

  /// Adds what the pieces found.
  void deliver(std::span<Point> forces, Team& team) const;

 private:
  std::vector<Piece> pieces_;
  int end_ = 0;  ///< of the atoms that have any
  std::vector<MapSurface> maps_;
  float coulomb_factor_;
};

}  // namespace druse::molecular
