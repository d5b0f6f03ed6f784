#pragma once

#include "engines/learned/learned_engine.hpp"
#include "search/problem.hpp"

namespace druse {

/// A short search of the same problem, on the model: the task that generates a guide's candidates.
struct ModelSearch {
  static constexpr const char* task_kind = "generate";

  const LearnedEngine& model;
  std::vector<Structure> seeds;
  std::int64_t seed;
  int relaxations;

  [[nodiscard]] Task as_task(int cores) const;
  static Document carry_out(const Task& task, const TaskLink& link, const Problem& problem);

  /// The lowest distinct minima, and then the lowest few of each niche.
  static std::vector<Record> minima_in(const Document& output);
};

}  // namespace druse
