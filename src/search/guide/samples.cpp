#include "search/guide/samples.hpp"

#include <algorithm>
#include <ranges>

namespace druse {
namespace {

constexpr double notable_gain = 0.005;  // eV/atom
constexpr double error_of_a_good_guide = 0.04;
constexpr std::int64_t samples_before_probes = 8;  // for which the best must have lasted
constexpr int least_counted_atoms = 6;
constexpr int probed_leaders = 3;
constexpr std::size_t recent_samples = 12;
constexpr int futile_samples = 20;

}  // namespace

void Samples::add(const Record& record) {
  ++tried_;
  rounds_ = record.generation;
  if (record.status == Status::failed) {
    failures_.push_back(record.fingerprint);
    return;
  }
  const bool is_of_a_new_kind = std::ranges::none_of(hull_.vertices(), [&](const Hull::Point& vertex) {
    return distance(record.fingerprint, records_[vertex.name].fingerprint) <= 3 * basin_distance;
  });
  const double depth = hull_.add({fractions_of(record.structure), record.enthalpy, std::ssize(records_)});
  if (depth > notable_gain && is_of_a_new_kind && !records_.empty()) best_found_at_ = tried_;
  records_.push_back(record);
}

std::vector<const Record*> Samples::stable() const {
  Hull own(problem_.blocks().size());
  for (int i = 0; i < std::ssize(records_); ++i) {
    if (records_[i].origin != name_of(Operator::probe))
      own.add({fractions_of(records_[i].structure), records_[i].enthalpy, i});
  }
  std::vector<const Record*> records;
  for (const Hull::Point& vertex : own.vertices()) records.push_back(&records_[vertex.name]);
  return records;
}

std::vector<const Record*> Samples::leaders(int count) const {
  std::multimap<double, const Record*> sorted;
  for (const Record& record : records_) {
    if (record.origin != name_of(Operator::probe))
      sorted.emplace(record.enthalpy - hull_.floor_at(fractions_of(record.structure)), &record);
  }
  std::vector<const Record*> distinct;
  for (const Record* record : sorted | std::views::values) {
    const auto is_same = [&](const Record* other) {
      return distance(other->fingerprint, record->fingerprint) < basin_distance;
    };
    if (std::ssize(distinct) < count && std::ranges::none_of(distinct, is_same)) distinct.push_back(record);
  }
  return distinct;
}

const Record* Samples::due_for_probe() const {
  if (tried_ < std::max(best_found_at_, samples_before_probes) + samples_before_probes) return nullptr;
  for (const Record* leader : leaders(probed_leaders + static_cast<int>(hull_.vertices().size()) - 1)) {
    const auto has_probed_it = [&](const Record& probe) {
      if (probe.parents.empty()) return false;
      const Record& parent = *std::ranges::lower_bound(records_, probe.parents[0], {}, &Record::id);
      return distance(parent.fingerprint, leader->fingerprint) < 3 * basin_distance;
    };
    if (leader->space_group > 1 && std::ranges::none_of(records_, has_probed_it)) return leader;
  }
  return nullptr;
}

bool Samples::has_failed_on(const Fingerprint& fingerprint) const {
  return std::ranges::any_of(failures_,
                             [&](const Fingerprint& other) { return distance(other, fingerprint) < basin_distance; });
}

std::optional<double> Samples::recent_error() const {
  std::vector<double> errors;
  for (const Record& record : records_ | std::views::reverse) {
    if (record.predicted && (errors.size() < recent_samples || record.generation == rounds_))
      errors.push_back(std::abs(*record.predicted - record.enthalpy));
  }
  if (errors.empty()) return std::nullopt;
  std::ranges::sort(errors);
  return (errors[errors.size() / 2] + errors[(errors.size() - 1) / 2]) / 2;
}

std::int64_t Samples::needed() const {
  std::int64_t fair_trial = static_cast<std::int64_t>(problem_.settings.repeats) *
                            std::max(problem_.most_atoms(), least_counted_atoms) * (2 * problem_.blocks().size() - 1);
  // A given potential that has proved good knows of the basins that a learned one has to stumble on.
  if (problem_.given_guide && recent_error().value_or(0) < error_of_a_good_guide) fair_trial /= 2;
  const auto limit = problem_.settings.max_relaxations;
  return limit > 0 ? limit : std::clamp(best_found_at_ + fair_trial / 2, fair_trial, 4 * fair_trial);
}

int Samples::next_batch() const {
  // The model changes most in the first rounds.
  const std::int64_t usual = 2 * (tried_ < 240 ? std::clamp<std::int64_t>(tried_ / 8, 1, 6) : tried_ / 40);
  const std::int64_t least = std::max(problem_.settings.batch, tried_ == 0 ? 4 * problem_.blocks().size() : 0);
  const std::int64_t wanted = std::max(usual, least);
  const auto limit = problem_.settings.max_relaxations;
  return static_cast<int>(limit > 0 ? std::min(wanted, limit - tried_) : wanted);
}

std::optional<std::string> Samples::reason_to_stop() const {
  const SearchSettings& settings = problem_.settings;
  if (records_.empty() && tried_ >= futile_samples) return "no candidate could be evaluated";
  if (settings.max_relaxations > 0 && tried_ >= needed())
    return fmt::format("the samples reached their limit of {}", needed());
  if (records_.empty()) return std::nullopt;
  if (settings.stop_at && best()->enthalpy <= *settings.stop_at)
    return fmt::format("the enthalpy reached {} eV/atom", *settings.stop_at);
  if (settings.time || tried_ < needed()) return std::nullopt;
  return fmt::format("the model led to nothing lower in the last {} of {} samples", tried_ - best_found_at_, tried_);
}

}  // namespace druse
