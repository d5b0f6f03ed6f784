#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "store/record.hpp"

namespace druse {

/// An earlier record leaves the ranking, because of a later one or (with neither id) for lack of room.
struct Demotion {
  RecordId id;
  RecordId duplicate_of = 0;
  RecordId falls_to = 0;
};

/// After this, the store is to be left alone.
class StoreError : public Error {
 public:
  using Error::Error;
};

/// Holds the settings and every candidate of one search. The search is its only writer; others may read meanwhile.
class Store {
 public:
  virtual ~Store() = default;

  /// On a server, and without a password. Empty if it is a file.
  [[nodiscard]] virtual std::string address() const { return {}; }

  /// Null until they have been set.
  [[nodiscard]] virtual Document settings() const = 0;
  virtual void set_settings(const Document& settings) = 0;

  /// Stores all of it or nothing. Records come in the order of their ids.
  virtual void append(std::span<const Record> records, std::span<const Demotion> demotions) = 0;

  /// Each evaluation of a dear engine, and each sample, under the name of its job.
  virtual void add_evaluations(std::span<const JobEvaluation> evaluations) = 0;
  [[nodiscard]] virtual std::vector<Observation> evaluations_of(const std::string& job) const = 0;

  /// Up to `limit` of them, after the first `count`.
  [[nodiscard]] virtual std::vector<JobEvaluation> evaluations_after(std::int64_t count, int limit) const = 0;

  [[nodiscard]] virtual bool has_files() const = 0;
  [[nodiscard]] virtual CompressedFiles files_of(RecordId id) const = 0;

  /// Whether any record or evaluation is of this stage.
  [[nodiscard]] virtual bool has_results_of(int stage) const = 0;

  virtual void clear() = 0;

  [[nodiscard]] virtual RecordId last_id() const = 0;
  [[nodiscard]] virtual std::optional<Record> find(RecordId id) const = 0;

  /// Up to `limit` records with ids above `after`, in order.
  [[nodiscard]] virtual std::vector<Record> records_after(RecordId after, int limit) const = 0;

  /// The highest stage that has a ranking, or 0.
  [[nodiscard]] virtual int last_stage() const = 0;
  [[nodiscard]] virtual std::vector<Record> ranking(int stage, int limit) const = 0;
  [[nodiscard]] virtual std::vector<Record> generation(std::int64_t number) const = 0;

  /// The lowest enthalpy that the first stage had reached by this record.
  [[nodiscard]] virtual std::optional<double> lowest_enthalpy_until(RecordId id) const = 0;

  /// How many later or earlier candidates turned out to be this structure, itself included.
  [[nodiscard]] virtual std::int64_t times_found(RecordId id) const = 0;

  void for_each_record(const std::function<void(Record&&)>& visit) const;

  /// Replaces all that the other holds.
  void copy_to(Store& other) const;
};

/// Is among the settings of a store until a copy into it is whole.
inline constexpr const char* unfinished_copy_key = "unfinished_copy";

}  // namespace druse
