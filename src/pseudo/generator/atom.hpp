#pragma once

#include <string>
#include <vector>

#include "pseudo/generator/radial_equation.hpp"

namespace druse {

struct Subshell {
  int n, l;
  double electrons;
  bool is_valence = false;

  [[nodiscard]] int nodes() const { return n - l - 1; }
  [[nodiscard]] std::string label() const { return std::to_string(n) + "spdf"[l]; }
};

/// A spherical, scalar-relativistic atom with all its electrons, solved self-consistently.
struct Atom {
  struct Orbital : Subshell, RadialEquation::State {};

  LogGrid grid;
  std::vector<Orbital> orbitals;
  Eigen::ArrayXd potential;
  double total_energy = 0;

  Atom(int nuclear_charge, std::span<const Subshell> configuration, Functional functional);

  [[nodiscard]] RadialEquation equation(int l) const { return {grid, potential, l}; }

  /// 4 pi r^2 n(r), of the valence electrons or of the rest.
  [[nodiscard]] Eigen::ArrayXd density(bool of_valence) const;
  [[nodiscard]] int core_shells(int l) const;
};

}  // namespace druse
