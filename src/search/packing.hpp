#pragma once

#include <optional>
#include <vector>

#include "base/settings.hpp"
#include "crystal/symmetry.hpp"

namespace druse {

/// How densely new structures are packed, and how close their atoms may come.
struct Packing {
  std::vector<Element> elements;  ///< by atomic number
  double volume_per_atom;
  Eigen::MatrixXd least_distances;

  [[nodiscard]] int species_of(Element element) const;
};

/// What the user says about packing, in place of Druse's estimates.
struct PackingSettings {
  std::optional<double> volume;
  Table min_distances;

  void declare(Settings& settings);

  /// From the sizes of the elements, at a pressure in eV/Å^3.
  [[nodiscard]] Packing estimate(const Composition& composition, double pressure) const;

  /// Throws if a distance is given for other elements.
  void check(const Composition& composition) const;

  /// From a relaxed structure, which knows the engine better than any table does.
  [[nodiscard]] Packing learn_from(const Structure& structure) const;

 private:
  [[nodiscard]] Packing overridden(Packing packing) const;
};

/// Moves atoms that are too close away from each other, keeping the symmetry and the cell. Returns the largest overlap
/// left, as a fraction of its least distance.
double push_apart(Structure& structure, const Symmetry& symmetry, const Packing& packing, int rounds);

}  // namespace druse
