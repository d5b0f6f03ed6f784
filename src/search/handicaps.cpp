#include "search/handicaps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace druse {
namespace {

constexpr double cheap_atoms_for_operation = 0.4;

/// Bands times atoms, over the k points that symmetry spares.
double cost_of(const Contender& contender) {
  return static_cast<double>(contender.atoms) * contender.atoms / contender.operations;
}

}  // namespace

std::vector<double> handicaps_of(std::span<const Contender> contenders, double margin, double tie, bool is_last) {
  const Contender* leader = contenders.data();
  for (const Contender& other : contenders) {
    if (other.enthalpy < contenders[0].enthalpy + tie && cost_of(other) < cost_of(*leader)) leader = &other;
  }
  std::vector<double> handicaps;
  handicaps.reserve(contenders.size());
  for (const Contender& one : contenders) {
    const bool is_dear = &one != leader && one.atoms > cheap_atoms_for_operation * one.operations;
    const bool is_redundant = is_last && std::ranges::any_of(contenders, [&](const Contender& other) {
                                return std::abs(other.enthalpy - one.enthalpy) < tie && cost_of(other) < cost_of(one);
                              });
    const double if_dear = is_redundant ? std::numeric_limits<double>::infinity() : margin;
    handicaps.push_back(is_dear ? if_dear : 0);
  }
  return handicaps;
}

}  // namespace druse
