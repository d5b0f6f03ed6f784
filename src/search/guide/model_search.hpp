#pragma once

#include "search/problem.hpp"

namespace druse {

struct ModelSearch {
  std::shared_ptr<const Engine> model;
  std::vector<Structure> seeds;
  std::int64_t seed;
  int relaxations;
  int threads;

  /// A short search of the same problem, on the model. Returns its lowest distinct minima, and then the lowest few of
  /// each niche; none if it gave up.
  [[nodiscard]] std::vector<Record> run(const Problem& problem, const std::function<bool()>& gives_up) const;
};

}  // namespace druse
