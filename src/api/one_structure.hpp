#pragma once

#include "engines/catalogue.hpp"
#include "motion/relax.hpp"
#include "report/progress.hpp"

// What can be done with one structure: describe it, evaluate it, relax it.
namespace druse {

/// Which structure of a file is meant.
struct FrameChoice {
  int index = 0;

  void declare(Settings& settings);

  /// Refuses a file with several structures unless one was chosen.
  [[nodiscard]] Structure read(const Path& path) const;

  /// For a file that has only one.
  void refuse_for(const Path& path) const {
    if (index != 0) fail("--index picks a frame, but {} has only one; an .ndx file goes after --ndx", path.string());
  }
};

/// The three whole numbers of `--repeat`, which may be too large for an int.
Vec3 repeat_counts(std::string_view written);

/// Composition, cell and space group, as `--json` prints them.
Document describe(const Structure& structure, double symmetry_tolerance);

/// Energy, forces and stress, as `--json` prints them.
Document describe(const Evaluation& evaluation);

void declare_engine(Settings& settings, Table& engine);

/// So many threads (0 for all), a device, and reports to the screen.
Host host_with(int threads, std::string_view device, Progress& progress);

/// Of several stages, the last. Throws if a program that it needs is missing.
LoadedEngine runnable_engine(const Table& setting, const Purpose& purpose);
std::unique_ptr<Engine> engine_for(const Table& setting, const Structure& structure, const Host& host = {});

struct RelaxSettings {
  Table engine;
  double pressure = 0;  ///< GPa
  bool symmetry = true;
  bool fixed_cell = false;
  Convergence convergence;
  std::function<void(const Structure&)> on_step;  ///< is shown each step of a dear engine

  void declare(Settings& settings);
};

/// Throws if the model breaks down.
Relaxed relax_structure(const Structure& structure, const RelaxSettings& settings, const Host& host = {});

}  // namespace druse
