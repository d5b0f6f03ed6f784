#include "engines/molecular/bonded/lincs.hpp"

#include <map>
#include <set>

namespace druse::molecular {

Lincs::Lincs(std::span<const Constraint> constraints, std::span<const float> inverse_masses,
             const LincsSettings& settings)
    : settings_(settings),
      present_(constraints.size()),
      directions_(constraints.size()),
      term_(constraints.size()),
      next_term_(constraints.size()) {
  std::map<int, std::vector<int>> bonds_at;
  for (const auto& [first, second, length] : constraints) {
    for (const int atom : {first, second}) bonds_at[atom].push_back(static_cast<int>(bonds_.size()));
    bonds_.push_back({first, second, static_cast<float>(length),
                      1 / std::sqrt(inverse_masses[first] + inverse_masses[second]), inverse_masses[first],
                      inverse_masses[second]});
  }
  bool has_triangle = false;
  for (int own = 0; own < std::ssize(bonds_); ++own) {
    Bond& bond = bonds_[own];
    std::set<int> neighbours;
    for (const int atom : {bond.first, bond.second}) {
      for (const int index : bonds_at[atom]) {
        if (index == own) continue;
        const Bond& other = bonds_[index];
        const float sign = (atom == bond.first) == (atom == other.first) ? -1 : 1;
        couplings_.push_back({index, sign * inverse_masses[atom] * bond.scale * other.scale});
        has_triangle = !neighbours.insert(other.first + other.second - atom).second || has_triangle;
      }
    }
    bond.end_of_couplings = static_cast<int>(couplings_.size());
  }
  // There A has eigenvalues of about 0.7, not 0.4.
  if (has_triangle) settings_.order *= 3;
}

void Lincs::constrain(const Point* positions, Point* velocities, float time) {
  const auto ahead = [&](std::size_t i) {
    return present_[i] + time * (velocities[bonds_[i].first] - velocities[bonds_[i].second]);
  };
  for (std::size_t i = 0; i < bonds_.size(); ++i) {
    present_[i] = positions[bonds_[i].first] - positions[bonds_[i].second];
    directions_[i] = present_[i] / std::sqrt(dot(present_[i], present_[i]));
    term_[i] = bonds_[i].scale * (dot(directions_[i], ahead(i)) - bonds_[i].length);
  }
  for (int i = 0, k = 0; i < std::ssize(bonds_); ++i) {
    for (; k < bonds_[i].end_of_couplings; ++k)
      couplings_[k].value = couplings_[k].factor * dot(directions_[i], directions_[couplings_[k].other]);
  }
  correct(velocities, time);
  for (int iteration = 0; iteration < settings_.iterations; ++iteration) {
    // A bond that has turned needs less along its old direction. One that has turned too far gets NaN.
    for (std::size_t i = 0; i < bonds_.size(); ++i) {
      const float along = dot(directions_[i], ahead(i));
      const Point across = ahead(i) - along * directions_[i];
      term_[i] = bonds_[i].scale * (along - std::sqrt(square(bonds_[i].length) - dot(across, across)));
    }
    correct(velocities, time);
  }
}

void Lincs::correct(Point* velocities, float time) {
  solution_ = term_;
  for (int power = 0; power < settings_.order; ++power) {
    for (int i = 0, k = 0; i < std::ssize(bonds_); ++i) {
      float sum = 0;
      for (; k < bonds_[i].end_of_couplings; ++k) sum += couplings_[k].value * term_[couplings_[k].other];
      next_term_[i] = sum;
      solution_[i] += sum;
    }
    term_.swap(next_term_);
  }
  const float rate = 1 / time;
  for (std::size_t i = 0; i < bonds_.size(); ++i) {
    const Bond& bond = bonds_[i];
    const Point impulse = (bond.scale * solution_[i] * rate) * directions_[i];
    velocities[bond.first] -= bond.first_weight * impulse;
    velocities[bond.second] += bond.second_weight * impulse;
  }
}

}  // namespace druse::molecular
