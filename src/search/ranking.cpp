#include "search/ranking.hpp"

#include <algorithm>

namespace druse {
namespace {

/// Relaxed structures further apart than this, in eV/atom, are different minima whatever their fingerprints say.
constexpr double duplicate_window = 2e-3;

/// The lower one stays. Of two that are equal, the one whose symmetry came out more fully does.
bool supersedes(const Record& newer, const Record& older) {
  if (std::abs(newer.enthalpy - older.enthalpy) > same_enthalpy) return newer.enthalpy < older.enthalpy;
  return complexity_of(newer) < complexity_of(older);
}

}  // namespace

Ranking::Entries::iterator Ranking::twin_among(Entries& entries, const Record& record) const {
  auto twin = entries.end();
  double least = likeness_.distance;
  const double window = std::max(duplicate_window, likeness_.enthalpy);
  const auto last = entries.upper_bound(record.enthalpy + window);
  for (auto entry = entries.lower_bound(record.enthalpy - window); entry != last; ++entry) {
    const double apart = distance(entry->second->fingerprint, record.fingerprint);
    if (apart >= least) continue;
    least = apart;
    twin = entry;
  }
  return twin;
}

Ranking::Entries::iterator Ranking::rival_of(const Record& record) {
  const auto twin = twin_among(entries_, record);
  const std::ranges::subrange tie(entries_.lower_bound(record.enthalpy - tied_enthalpy),
                                  entries_.upper_bound(record.enthalpy + tied_enthalpy));
  if (twin != entries_.end() || std::ranges::distance(tie) < most_tied) return twin;
  return std::ranges::max_element(tie, {}, [](const auto& entry) { return complexity_of(*entry.second); });
}

void Ranking::admit(Record& record, std::vector<Demotion>& demotions) {
  record.is_ranked = false;
  record.duplicate_of = 0;
  if (record.status != Status::relaxed) return;
  const auto saddle = twin_among(saddles_, record);
  if (saddle != saddles_.end() && record.enthalpy > saddle->first - likeness_.enthalpy) {
    record.duplicate_of = saddle->second->id;
    return;
  }
  const auto twin = rival_of(record);
  if (twin != entries_.end()) {
    if (!supersedes(record, *twin->second)) {
      record.duplicate_of = twin->second->id;
      return;
    }
    demotions.push_back({.id = twin->second->id, .duplicate_of = record.id});
    entries_.erase(twin);
  } else if (is_full()) {
    if (record.enthalpy >= worst().enthalpy) return;
    demotions.push_back({.id = worst().id});
    entries_.erase(std::prev(entries_.end()));
  }
  record.is_ranked = true;
  entries_.emplace(record.enthalpy, std::make_shared<Record>(record));
}

bool Ranking::remove_if_above(RecordId id, double enthalpy) {
  const auto entry = std::find_if(entries_.upper_bound(enthalpy), entries_.end(),
                                  [&](const auto& own) { return own.second->id == id; });
  if (entry == entries_.end()) return false;
  saddles_.insert(entries_.extract(entry));
  return true;
}

std::vector<SharedRecord> Ranking::first(std::size_t count) const {
  std::vector<SharedRecord> records;
  for (auto entry = entries_.begin(); entry != entries_.end() && records.size() < count + most_tied; ++entry)
    records.push_back(entry->second);
  order_ties(records, [](const SharedRecord& record) -> const Record& { return *record; });
  records.resize(std::min(count, records.size()));
  return records;
}

}  // namespace druse
