#pragma once

#include "search/guide/prospects.hpp"
#include "search/problem.hpp"

namespace druse {

/// The single evaluations that a guided search has made. All that it does next follows from them.
class Samples {
 public:
  explicit Samples(const Problem& problem) : problem_(problem), hull_(problem.blocks().size()) {}

  void add(const Record& record);

  /// Those that did not fail.
  [[nodiscard]] std::span<const Record> all() const { return records_; }
  [[nodiscard]] std::int64_t tried() const { return tried_; }
  [[nodiscard]] std::int64_t rounds() const { return rounds_; }
  [[nodiscard]] const Record* best() const { return records_.empty() ? nullptr : &records_[hull_.vertices()[0].name]; }
  [[nodiscard]] const Hull& hull() const { return hull_; }
  [[nodiscard]] Fractions fractions_of(const Structure& structure) const {
    return problem_.blocks().fractions_of(problem_.units_of(structure));
  }

  /// The lowest, or those on the hull of a mixture. Probes do not count.
  [[nodiscard]] std::vector<const Record*> stable() const;

  /// The lowest of each basin, by their height above the hull.
  [[nodiscard]] std::vector<const Record*> leaders(int count) const;

  /// Whether the engine has failed on such a structure.
  [[nodiscard]] bool has_failed_on(const Fingerprint& fingerprint) const;

  /// A leader that has not been rattled yet, if there is one and the lead has settled.
  [[nodiscard]] const Record* due_for_probe() const;

  /// The model's median error in the enthalpy per atom, on the latest samples before it had seen them.
  [[nodiscard]] std::optional<double> recent_error() const;

  /// How many the search needs, unless it finds something lower.
  [[nodiscard]] std::int64_t needed() const;
  [[nodiscard]] int next_batch() const;
  [[nodiscard]] std::optional<std::string> reason_to_stop() const;

 private:
  const Problem& problem_;
  std::vector<Record> records_;
  std::vector<Fingerprint> failures_;
  std::int64_t tried_ = 0;
  std::int64_t rounds_ = 0;
  Hull hull_;  ///< its points are named by their places among the records
  std::int64_t best_found_at_ = 0;
};

}  // namespace druse
