#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "crystal/fingerprint.hpp"
#include "farm/farm_settings.hpp"
#include "motion/relax.hpp"
#include "search/blocks.hpp"
#include "search/operators.hpp"

namespace druse {

/// The most atoms in a cell that is searched or generated.
inline constexpr int most_searched_atoms = 2000;

/// The settings that most commands share.
void declare_pressure(Settings& settings, double& pressure_gpa);
void declare_seed(Settings& settings, std::int64_t& seed);
Setting& declare_threads(Settings& settings, int& threads);
Setting& declare_device(Settings& settings, std::string& device);

struct SearchSettings {
  static constexpr int usual_window = 32;
  static constexpr int largest_batch = 200;

  std::string formula;
  std::vector<double> pressures;  ///< GPa, rising
  Table engine;
  Table guide;
  Path out;
  std::int64_t seed = 1;
  int threads = 0;
  std::string device;
  std::string store;
  FarmSettings farm;

  std::optional<double> time;
  std::int64_t max_relaxations = 0;
  std::optional<double> stop_at;
  int repeats = 10;

  int max_atoms = 0;
  std::vector<int> units;
  bool symmetry = true;
  std::vector<int> groups;
  PackingSettings packing;
  std::vector<Path> seeds;

  int population = 30;
  int window = 0;
  std::string order;
  int batch = 0;
  bool breed = true;
  std::array<double, shared_operators> shares = {0.6, 0.15, 0.04, 0.08, 0.08, 0.05, 0.1, 0.04, 0.04, 0.15};
  bool adapt = true;
  double enthalpy_window = 0.05;
  double duplicate_distance = Fingerprint::usual_tolerance;
  int finalists = 5;
  int phonons = 0;
  Convergence convergence;

  std::string command_line;  ///< that started it, for the report

  void declare(Settings& settings);

  /// Of one search. Several make a series of them.
  [[nodiscard]] double pressure() const { return pressures.empty() ? 0 : pressures[0]; }

  /// The units of the cells to search, the largest last.
  [[nodiscard]] std::vector<int> cell_sizes(const Composition& written) const;
  [[nodiscard]] std::vector<int> mixed_cells(const Blocks& blocks) const;
};

}  // namespace druse
