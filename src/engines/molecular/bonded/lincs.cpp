#include "engines/molecular/bonded/lincs.hpp"

#include <map>
#include <set>

#include "base/host_formulas.hpp"

namespace druse::molecular {
namespace {

#include "engines/molecular/bonded/lincs_formulas.hpp"

}  // namespace

Lincs::Lincs(std::span<const Constraint> constraints, std::span<const float> inverse_masses,
             const LincsSettings& settings)
    : settings_(settings), directions_(constraints.size()), terms_(3 * constraints.size()) {
  std::map<int, std::vector<int>> bonds_at;
  for (const auto& [first, second, length] : constraints) {
    for (const int atom : {first, second}) bonds_at[atom].push_back(static_cast<int>(bonds_.size()));
    bonds_.push_back(
        {first, second, static_cast<float>(length), 1 / std::sqrt(inverse_masses[first] + inverse_masses[second])});
  }
  bool has_triangle = false;
  for (int own = 0; own < std::ssize(bonds_); ++own) {
    LincsBond& bond = bonds_[own];
    bond.first_coupling = static_cast<int>(couplings_.size());
    std::set<int> neighbours;
    for (const int atom : {bond.first, bond.second}) {
      for (const int index : bonds_at[atom]) {
        if (index == own) continue;
        const LincsBond& other = bonds_[index];
        const float sign = (atom == bond.first) == (atom == other.first) ? -1 : 1;
        couplings_.push_back({index, sign * inverse_masses[atom] * bond.scale * other.scale});
        has_triangle = !neighbours.insert(other.first + other.second - atom).second || has_triangle;
      }
    }
    bond.end_coupling = static_cast<int>(couplings_.size());
  }
  // There A has eigenvalues of about 0.7, not 0.4.
  if (has_triangle) settings_.order *= 3;
  values_.resize(couplings_.size());
  for (const auto& [atom, bonds] : bonds_at) {
    atoms_.push_back({atom, static_cast<int>(links_.size()), static_cast<int>(links_.size() + bonds.size())});
    for (const int bond : bonds)
      links_.push_back({bond, (bonds_[bond].first == atom ? -1.0F : 1) * inverse_masses[atom] * bonds_[bond].scale});
  }
}

void Lincs::constrain(const Point* positions, Point* velocities, float time) {
  solve_lincs(view<Point>([](auto*& pointer, auto& values) { pointer = values.data(); }), positions, velocities, time,
              [](int count, const auto& work) {
                for (int i = 0; i < count; ++i) work(i);
              });
}

}  // namespace druse::molecular
