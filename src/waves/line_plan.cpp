#include "waves/line_plan.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace druse {
namespace {

struct Factoring {
  double cost;  ///< vector operations for each point
  std::vector<int> radix_indices;
};

Factoring cheapest_factoring(int length) {
  constexpr std::array<double, radices.size()> arithmetic = {0, 2, 4, 4, 6.4, 6, 6.5, 9, 8.4, 8, 11, 9, 13, 15};
  constexpr double load_and_store = 5;
  Factoring best{std::numeric_limits<double>::infinity(), {}};
  for (int i = length == 1 ? 0 : 1; i < std::ssize(radices); ++i) {
    if (length % radices[i] != 0) continue;
    const int rest = length / radices[i];
    Factoring tried = rest == 1 ? Factoring{} : cheapest_factoring(rest);
    const double twiddles = std::gcd(radices[i], rest) == 1 ? 0 : 4 * (1 - 1.0 / radices[i]) * (1 - 1.0 / rest);
    // Sixteen legs that are so far apart fall on the same sets of the first-level cache.
    if (radices[i] == 16 && rest % 16 == 0) continue;
    tried.cost += arithmetic[i] + load_and_store + twiddles;
    tried.radix_indices.insert(tried.radix_indices.begin(), i);
    if (tried.cost < best.cost - 1e-9) best = tried;
  }
  return best;
}

}  // namespace

template <class T>
LinePlan<T>::LinePlan(int length) {
  for (const int radix_index : cheapest_factoring(length).radix_indices) passes.push_back({radix_index});
  std::vector<int> natural(length);
  std::iota(natural.begin(), natural.end(), 0);
  add_butterflies(0, natural, natural);
}

/// Plans the transform of the values in `slots`, whose results are to be called `indices`.
template <class T>
void LinePlan<T>::add_butterflies(std::size_t pass, const std::vector<int>& slots, const std::vector<int>& indices) {
  Pass& own = passes[pass];
  const int length = static_cast<int>(slots.size());
  const int radix = radices[own.radix_index];
  const int rest = length / radix;
  const bool is_coprime = std::gcd(radix, rest) == 1;
  const auto slot_of = [&](int j, int leg) { return slots[(leg * rest + j * (is_coprime ? radix : 1)) % length]; };
  for (int j = 0; j < rest; ++j) {
    if (own.untwiddled == own.butterflies++ && (is_coprime || j == 0)) ++own.untwiddled;
    for (int leg = 0; leg < radix; ++leg) {
      own.slots.push_back(slot_of(j, leg));
      if (is_coprime) continue;
      const double angle = 2 * std::numbers::pi * j * leg / length;
      own.twiddles.insert(own.twiddles.end(), {static_cast<T>(std::cos(angle)), static_cast<T>(std::sin(angle))});
    }
  }
  if (rest == 1) {
    outputs.insert(outputs.end(), indices.begin(), indices.end());
    return;
  }
  std::vector<int> inner_slots(rest);
  std::vector<int> inner_indices(rest);
  for (int leg = 0; leg < radix; ++leg) {
    for (int j = 0; j < rest; ++j) {
      const int k = leg + radix * j;
      inner_slots[j] = slot_of(j, leg);
      inner_indices[is_coprime ? k % rest : j] = indices[k];
    }
    add_butterflies(pass + 1, inner_slots, inner_indices);
  }
}

template struct LinePlan<float>;
template struct LinePlan<double>;

}  // namespace druse
