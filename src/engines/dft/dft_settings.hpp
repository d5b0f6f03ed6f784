#pragma once

#include "base/settings.hpp"
#include "crystal/composition.hpp"
#include "engines/dft/method.hpp"

namespace druse {

/// The keys of an [engine] table of kind `dft`.
struct DftSettings {
  std::string accuracy = "fine";
  std::string xc;
  Table pseudo;
  bool mix_functionals = false;
  std::optional<double> ecut;
  Table kpoints;
  std::optional<double> kspacing;
  std::string smearing = "cold";
  std::optional<double> smearing_width;
  Table spin;
  Table moments;
  bool symmetry = true;
  std::optional<double> tolerance;
  int max_iterations = 60;
  double mixing = 0.85;
  std::optional<double> memory;

  void declare(Settings& settings);

  /// Fills in the defaults for a purpose. `table` is for messages. `identity` gains the potentials' contents.
  [[nodiscard]] Method method_for(const Purpose& purpose, const Table& table, Document& identity) const;
};

}  // namespace druse
