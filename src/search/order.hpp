#pragma once

#include <limits>
#include <memory>
#include <vector>

#include "farm/executor.hpp"
#include "search/search_settings.hpp"
#include "store/record.hpp"

namespace druse {

/// How much of its parent's symmetry a child keeps.
enum class Kept : std::uint8_t { none, subgroup, all };

/// How to make and relax one candidate: what a search sends to a worker.
struct Order {
  static constexpr double unlimited = std::numeric_limits<double>::max();

  Operator origin = Operator::random;
  int stage = 1;
  std::uint64_t seed = 0;
  int units = 0;     ///< as in Blocks
  int multiple = 1;  ///< of the parent's cell, before its composition changes
  int group = 0;     ///< of a random structure
  int doubling = 0;  ///< for a shake: which of the seven doubled cells, from 1; 0 for the cell itself
  Kept symmetry = Kept::none;
  std::vector<Structure> parents;  ///< with stand-ins for atoms of reversed spin
  Packing packing{};
  double give_up_above = unlimited;
  double finish_below = unlimited;

  /// If it has a name, each evaluation is sent back as it ends, except those that are known from an earlier try.
  std::string name;
  std::vector<Observation> known;

  Eigen::MatrixXd curvature;  ///< to start the relaxation with, or empty
  TaskSize size{};
  bool is_short = true;

  /// Whether the parent is only to be evaluated.
  [[nodiscard]] bool is_sample() const { return origin == Operator::sample || origin == Operator::probe; }

  [[nodiscard]] Task as_task(std::int64_t id) const;
  static Order in(const Task& task, const Blocks& blocks);
};

/// An order, and the record that its result will complete.
struct Job {
  Order order;
  Record record;

  Job(Order given, const std::vector<const Record*>& parents);
};

/// What all the orders of a search have in common.
struct Workshop {
  Blocks blocks;
  double pressure;  ///< eV/Å^3
  Convergence convergence;
  std::vector<std::shared_ptr<const Engine>> stages;
};

}  // namespace druse
