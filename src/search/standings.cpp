#include "search/standings.hpp"

namespace druse {

double Standings::admit(Record& record, std::vector<Demotion>& demotions) {
  record.is_ranked = false;
  record.duplicate_of = 0;
  if (record.status != Status::relaxed) return 0;
  const int proportions = blocks_.proportions_of(record.structure);
  rankings_.try_emplace(proportions, capacity_, likeness_).first->second.admit(record, demotions);
  return record.is_ranked ? hull_.add({blocks_.fractions_of(proportions), record.enthalpy, proportions}) : 0;
}

bool Standings::remove_if_above(RecordId id, const Record& lower) {
  return rankings_.at(blocks_.proportions_of(lower.structure)).remove_if_above(id, lower.enthalpy + likeness_.enthalpy);
}

std::size_t Standings::size() const {
  std::size_t count = 0;
  for (const auto& [proportions, ranking] : rankings_) count += ranking.size();
  return count;
}

const Ranking* Standings::find(int proportions) const {
  const auto found = rankings_.find(proportions);
  return found == rankings_.end() ? nullptr : &found->second;
}

std::optional<double> Standings::lowest() const {
  if (empty()) return std::nullopt;
  if (!blocks_.is_mixture()) return rankings_.begin()->second.best().enthalpy;
  const Hull::Point deepest = hull_.vertices()[0];
  return hull_.formation_enthalpy(deepest.fractions, deepest.enthalpy);
}

std::vector<SharedRecord> Standings::stable() const {
  std::vector<SharedRecord> records;
  for (const Hull::Point& vertex : hull_.vertices())
    records.push_back(rankings_.at(static_cast<int>(vertex.name)).first(1)[0]);
  return records;
}

std::vector<SharedRecord> Standings::first(std::size_t count) const {
  if (rankings_.size() == 1) return rankings_.begin()->second.first(count);
  std::vector<SharedRecord> records = stable();
  std::multimap<double, SharedRecord> others;
  for (const auto& [proportions, ranking] : rankings_) {
    const double floor = hull_.floor_at(blocks_.fractions_of(proportions));
    for (double height = 0; SharedRecord & record : ranking.first(count)) {
      height = std::max(height, record->enthalpy - floor);  // ties keep their order
      if (std::ranges::count(records, record) == 0) others.emplace(height, std::move(record));
    }
  }
  for (auto other = others.begin(); other != others.end() && records.size() < count; ++other)
    records.push_back(other->second);
  return records;
}

}  // namespace druse
