#include "search/ledger.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "search/operators.hpp"

namespace druse {

Ledger::Ledger(Store& store, const Blocks& blocks, std::span<const Likeness> stages)
    : store_(store), evaluations_(stages.size()) {
  for (const Likeness& likeness : stages)
    rankings_.emplace_back(blocks, blocks.is_mixture() ? most_ranked_in_a_mixture : most_ranked, likeness);
}

void Ledger::add(Record& record) {
  record.id = last_id_ + 1;
  CompressedFiles files = std::exchange(record.files, {});  // the rankings need not hold them
  rank(record, unsaved_demotions_);
  unsaved_.emplace_back(record).files = std::move(files);
}

void Ledger::recall(Record& record) {
  std::vector<Demotion> already_stored;
  rank(record, already_stored);
}

void Ledger::rank(Record& record, std::vector<Demotion>& demotions) {
  last_id_ = record.id;
  evaluations_.at(record.stage - 1) += record.evaluations;
  if (!record.job.empty())
    jobs_done_[record.job] = record.status == Status::relaxed ? std::optional(record.enthalpy) : std::nullopt;
  samples_ += !record.job.empty() && record.generation > 0 ? 1 : 0;
  if (record.status == Status::failed) {
    ++failures_;
    const std::string cause(before(record.note, "\n"));
    if (failures_by_cause_.size() < 100 || failures_by_cause_.contains(cause)) ++failures_by_cause_[cause];
  }
  Standings& ranking = rankings_.at(record.stage - 1);
  ranking.admit(record, demotions);
  const bool is_shaken = record.origin == name_of(Operator::shake) || record.origin == name_of(Operator::phonon);
  if (record.status != Status::relaxed || !is_shaken) return;
  // A structure that falls when it is shaken was a saddle point.
  const RecordId shaken = record.parents.at(0);
  if (record.duplicate_of != shaken && ranking.remove_if_above(shaken, record)) {
    demotions.push_back({.id = shaken, .falls_to = record.is_ranked ? record.id : record.duplicate_of});
  }
}

void Ledger::flush() {
  if (unsaved_.empty()) return;
  store_.append(unsaved_, unsaved_demotions_);
  unsaved_.clear();
  unsaved_demotions_.clear();
}

std::string Ledger::commonest_failure() const {
  const auto commonest =
      std::ranges::max_element(failures_by_cause_, {}, [](const auto& entry) { return entry.second; });
  return commonest == failures_by_cause_.end() ? "" : commonest->first;
}

}  // namespace druse
