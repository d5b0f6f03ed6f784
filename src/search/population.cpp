#include "search/population.hpp"

#include <algorithm>
#include <cmath>

namespace druse {
namespace {

constexpr double niche_distance = 0.005;  // members are at least this far apart in fingerprint
constexpr double real_gain = 2e-3;        // eV/atom: more than the error of a rough enthalpy
constexpr int lifetime = 50;              // children
constexpr int patience = 50;              // generations of children without a new best
constexpr std::size_t remembered_retirees = 100;

}  // namespace

std::optional<int> Population::admit(const Record& record) {
  if (record.status != Status::relaxed && record.status != Status::rough) return std::nullopt;
  if (children_since_gain_ > patience * capacity_) {
    while (!empty()) retire(std::prev(members_.end()));
    children_since_gain_ = 0;
    lowest_ = std::numeric_limits<double>::infinity();
  }
  if (size() == capacity_ && record.enthalpy >= members_.back().record->enthalpy) return std::nullopt;
  const auto is_near = [&](const Record& other) {
    return distance(other.fingerprint, record.fingerprint) < niche_distance;
  };
  const auto shuts_out = [&](const Record& other) {
    return other.enthalpy < record.enthalpy + real_gain && is_near(other);
  };
  if (std::ranges::any_of(members_, [&](const Member& member) { return shuts_out(*member.record); }) ||
      std::ranges::any_of(retired_, [&](const SharedRecord& retiree) { return shuts_out(*retiree); })) {
    return std::nullopt;
  }
  std::erase_if(members_, [&](const Member& member) { return is_near(*member.record); });
  const auto place = std::ranges::upper_bound(members_, record.enthalpy, {},
                                              [](const Member& member) { return member.record->enthalpy; });
  const auto outranked = static_cast<int>(members_.end() - place);
  if (record.enthalpy < lowest_ - real_gain) children_since_gain_ = 0;
  lowest_ = std::min(lowest_, record.enthalpy);
  members_.insert(place, {std::make_shared<Record>(record)});
  if (size() > capacity_) members_.pop_back();
  return outranked;
}

SharedRecord Population::choose_parent(Random& random) {
  const auto chosen = members_.begin() + static_cast<int>(size() * std::pow(random.uniform(), 3));
  SharedRecord parent = chosen->record;
  ++children_since_gain_;
  if (++chosen->children >= lifetime && size() > 1) retire(chosen);
  return parent;
}

void Population::retire(std::vector<Member>::iterator member) {
  retired_.push_back(member->record);
  if (retired_.size() > remembered_retirees) retired_.pop_front();
  members_.erase(member);
}

std::optional<double> Population::entry_enthalpy() const {
  return size() * 10 >= capacity_ * 9 ? std::optional(members_.back().record->enthalpy) : std::nullopt;
}

}  // namespace druse
