#pragma once

#include <atomic>

#include "motion/phonons/soft_modes.hpp"
#include "report/progress.hpp"
#include "search/problem.hpp"

namespace druse {

/// How phonons are computed. What is not set follows from the engine and the structure.
struct PhononMethod {
  std::string repeat;
  std::optional<double> width, displacement, q_spacing;
  std::vector<double> temperatures;

  void declare(Settings& settings);
};

/// Where the forces come from: one stage of a problem, whose workers the executor has.
struct PhononSite {
  const Problem& problem;
  int stage;
  Executor& executor;
  TaskSize size;  ///< with no cores, the tasks share out the threads
  int threads;
  Progress& progress;
  const std::atomic<bool>& is_interrupted;

  [[nodiscard]] const Engine& engine() const { return *problem.workshop.stages[stage - 1]; }
  [[nodiscard]] TaskSize size_of_each(int tasks) const {
    return {size.cores > 0 ? size.cores : std::max(1, threads / tasks), size.starts_steps};
  }
};

/// The phonons of one structure.
struct PhononStudy {
  static constexpr int format_version = 1;

  phonons::Supercell supercell;
  phonons::DynamicalMatrix matrix;
  phonons::Spectrum spectrum;
  Observation at_rest;  ///< the primitive cell, with its own elements
  int displacements;
  double displacement;  ///< Å
  double noise;         ///< THz: imaginary frequencies up to this do not count

  /// Of a record's structure and spin order. Throws if a task fails or it is interrupted.
  static PhononStudy of(const Record& record, const PhononMethod& method, const PhononSite& site);

  [[nodiscard]] phonons::Verdict verdict() const { return spectrum.verdict(noise); }

  struct Lead {
    Job job;
    Vec3 q;
  };

  /// Named relaxations that start along the imaginary modes of that record.
  [[nodiscard]] std::vector<Lead> ways_down(const Record& record, const PhononSite& site) const;

  /// As `--json` prints it, and as a search stores it. With no temperatures, for 0 to 1000 K.
  [[nodiscard]] Document describe(std::span<const double> temperatures, double pressure) const;
};

}  // namespace druse
