#include "search/group_schedule.hpp"

#include <algorithm>
#include <cmath>

#include "search/generator.hpp"

namespace druse {

GroupSchedule::GroupSchedule(const Blocks& blocks, const std::map<int, double>& sizes, const std::vector<int>& groups,
                             Random random) {
  for (const auto& [units, likelihood] : sizes) {
    const Composition composition = blocks.cell(units);
    for (const int number : possible_groups(composition, groups)) {
      const PrimitiveGroup& group = PrimitiveGroup::get(number);
      const double independent_atoms = 1.0 * composition.atoms() / group.order();
      const double cost = (composition.atoms() + 10) * (independent_atoms + 2);
      // Most inorganic crystals have a centre of inversion.
      const double wait = std::pow(cost, 0.3) / (likelihood * (group.has_inversion() ? 2 : 1));
      slot_of_[{units, number}] = untried_;
      turns_.emplace(wait * random.uniform(0.1, 0.5), untried_++);
      slots_.push_back({{units, number}, wait, 1 + 3 * independent_atoms});
    }
  }
  if (slots_.empty())
    fail("none of the space groups asked for can hold these atoms in a primitive cell; allow more groups or sizes");
}

GroupSchedule::Choice GroupSchedule::next() {
  const auto [now, index] = turns_.top();
  turns_.pop();
  Slot& slot = slots_[index];
  if (slot.turns++ == 0) --untried_;
  const double exhaustion =
      (1 + slot.turns / square(slot.freedom + 1)) * (slot.results + 2) / (slot.results + 2 - slot.stale);
  turns_.emplace(now + slot.wait * exhaustion / (1 + 3 * slot.promise), index);
  return slot.choice;
}

void GroupSchedule::learn(const Record& record, bool is_promising) {
  const auto found = slot_of_.find({record.units, record.start_group});
  if (found == slot_of_.end()) return;
  Slot& slot = slots_[found->second];
  const auto is_repeat = [&](double earlier) { return std::abs(earlier - record.enthalpy) < 1e-3; };
  if (record.status == Status::failed || std::ranges::any_of(slot.enthalpies, is_repeat)) {
    ++slot.stale;
  } else {
    slot.enthalpies[(slot.results - static_cast<int>(slot.stale)) % slot.enthalpies.size()] = record.enthalpy;
  }
  ++slot.results;
  slot.promise = is_promising ? 1 : 0.85 * slot.promise;
}

}  // namespace druse
