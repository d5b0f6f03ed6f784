#pragma once

#include <map>
#include <string>
#include <vector>

#include "search/standings.hpp"

namespace druse {

/// Gives records their ids and their place in the ranking of their stage, and passes them to the store in batches.
class Ledger {
 public:
  static constexpr std::size_t most_ranked = 2000;
  static constexpr std::size_t most_ranked_in_a_mixture = 20;  ///< of each composition

  Ledger(Store& store, const Blocks& blocks, std::span<const Likeness> stages);

  void add(Record& record);

  /// Takes note of a record that is in the store already.
  void recall(Record& record);

  void flush();

  [[nodiscard]] const Standings& ranking(int stage) const { return rankings_[stage - 1]; }
  [[nodiscard]] bool has_done(const std::string& job) const { return jobs_done_.contains(job); }

  /// Of a job that has been done, if it ended relaxed.
  [[nodiscard]] std::optional<double> enthalpy_from(const std::string& job) const { return jobs_done_.at(job); }
  [[nodiscard]] std::int64_t relaxations() const { return last_id_ - samples_; }

  /// The stored evaluations of this run, whether their jobs have ended or not.
  [[nodiscard]] std::int64_t fresh_evaluations() const { return fresh_evaluations_; }
  void count_fresh_evaluation() { ++fresh_evaluations_; }
  [[nodiscard]] std::int64_t records() const { return last_id_; }
  [[nodiscard]] std::int64_t evaluations(int stage) const { return evaluations_[stage - 1]; }
  [[nodiscard]] std::int64_t failures() const { return failures_; }
  [[nodiscard]] std::string commonest_failure() const;

 private:
  void rank(Record& record, std::vector<Demotion>& demotions);

  Store& store_;
  std::vector<Standings> rankings_;
  std::vector<Record> unsaved_;
  std::vector<Demotion> unsaved_demotions_;
  std::map<std::string, std::optional<double>> jobs_done_;
  std::map<std::string, std::int64_t> failures_by_cause_;
  RecordId last_id_ = 0;
  std::vector<std::int64_t> evaluations_;
  std::int64_t failures_ = 0;
  std::int64_t samples_ = 0;
  std::int64_t fresh_evaluations_ = 0;
};

}  // namespace druse
