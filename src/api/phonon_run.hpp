#pragma once

#include "api/phonon_study.hpp"

namespace druse {

struct PhononSettings {
  static constexpr int most_steps_down = 8;

  Table engine;
  double pressure = 0;  ///< GPa
  bool relax = false;
  bool follow = false;
  PhononMethod method;
  int threads = 0;
  std::string device;
  FarmSettings farm;

  void declare(Settings& settings);
};

/// One structure on the way down, and its phonons as `--json` prints them.
using PhononListener = std::function<void(const Structure&, const Document&)>;

/// Tells of the structure's phonons. With `follow`, it then tells of each lower structure that the imaginary modes lead
/// to, until one is stable, none is lower, or the steps are used up.
void run_phonons(const Structure& structure, const PhononSettings& settings, Progress& progress,
                 const std::atomic<bool>& is_interrupted, const PhononListener& tell);

}  // namespace druse
