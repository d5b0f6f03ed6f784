#pragma once

#include "engines/observation.hpp"
#include "farm/executor.hpp"
#include "motion/phonons/displacements.hpp"

namespace druse {

/// Evaluations of a crystal at rest, and of its supercell with one atom displaced. Each is a task.
struct ForceTasks {
  static constexpr std::string_view kind = "forces";

  struct Results {
    Observation at_rest;                    ///< of the primitive cell, whose structure is left out
    std::vector<std::vector<Vec3>> forces;  ///< for each displacement
  };

  Composition unit;  ///< whose elements the stand-ins for reversed spins refer to
  int stage = 1;
  TaskSize size{};
  bool is_short = true;

  /// The executor must have no other tasks. `watch` is told often how many are done, and may throw to end them. Throws
  /// if one fails.
  [[nodiscard]] Results run(Executor& executor, const phonons::Supercell& supercell,
                            std::span<const phonons::Displacement> displacements,
                            const std::function<void(int)>& watch) const;

  static Document carry_out(const Task& task, Engine& engine);
};

}  // namespace druse
