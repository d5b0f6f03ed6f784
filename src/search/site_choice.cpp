#include "search/site_choice.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace druse {

SiteChooser::SiteChooser(const PrimitiveGroup& group, const Composition& composition)
    : group_(group), counts_(composition.counts.begin(), composition.counts.end()) {
  const int most = std::ranges::max(counts_, {}, &std::pair<Element, int>::second).second;
  fills_free_positions_.resize(most + 1);
  fills_free_positions_[0] = true;
  for (const WyckoffPosition& position : group.positions) {
    if (position.freedom > 0) {
      for (int atoms = position.multiplicity(); atoms <= most; ++atoms) {
        if (fills_free_positions_[atoms - position.multiplicity()]) fills_free_positions_[atoms] = true;
      }
      continue;
    }
    if (kind_of(position) == std::ssize(fixed_multiplicities_)) {
      fixed_multiplicities_.push_back(position.multiplicity());
      all_vacant_.push_back(0);
    }
    ++all_vacant_[kind_of(position)];
  }
}

int SiteChooser::kind_of(const WyckoffPosition& position) const {
  return static_cast<int>(std::ranges::find(fixed_multiplicities_, position.multiplicity()) -
                          fixed_multiplicities_.begin());
}

template <class Visit>
bool SiteChooser::any_way(int atoms, Vacancies& vacancies, std::size_t kind, const Visit& visit) const {
  if (kind == vacancies.size()) return fills_free_positions_[atoms] && visit(vacancies);
  const int available = vacancies[kind];
  bool is_found = false;
  for (; vacancies[kind] >= 0 && atoms >= 0 && !is_found; --vacancies[kind], atoms -= fixed_multiplicities_[kind]) {
    is_found = any_way(atoms, vacancies, kind + 1, visit);
  }
  vacancies[kind] = available;
  return is_found;
}

bool SiteChooser::is_possible() const {
  std::set<Vacancies> states = {all_vacant_};
  for (const auto& [element, count] : counts_) {
    if (fills_free_positions_[count]) continue;  // it need take no fixed point from the others
    std::set<Vacancies> next;
    for (Vacancies state : states) {
      any_way(count, state, 0, [&](const Vacancies& left) {
        next.insert(left);
        return false;
      });
    }
    states = std::move(next);
  }
  return !states.empty();
}

std::vector<SiteChooser::Orbit> SiteChooser::draw(Random& random) const {
  // Real crystals have few kinds of site (Pauling's fifth rule), so large orbits are favoured, by a varying amount.
  const double parsimony = random.uniform(0.5, 2.5);
  std::vector<double> preferences;
  preferences.reserve(group_.positions.size());
  for (const WyckoffPosition& position : group_.positions)
    preferences.push_back(std::pow(position.multiplicity(), parsimony));

  auto counts = counts_;
  random.shuffle(counts);
  std::ranges::stable_partition(counts, [&](const auto& count) { return !fills_free_positions_[count.second]; });
  Vacancies vacancies = all_vacant_;
  std::vector<double> weights(preferences.size());
  std::vector<Orbit> orbits;
  for (auto [element, left] : counts) {
    while (left > 0) {
      for (std::size_t i = 0; i < weights.size(); ++i) {
        const WyckoffPosition& position = group_.positions[i];
        weights[i] = 0;
        if (preferences[i] == 0 || position.multiplicity() > left) continue;
        if (position.freedom == 0) --vacancies[kind_of(position)];
        if (any_way(left - position.multiplicity(), vacancies, 0, [](const Vacancies&) { return true; }))
          weights[i] = preferences[i];
        if (position.freedom == 0) ++vacancies[kind_of(position)];
      }
      const int chosen = random.weighted(weights);
      if (chosen < 0) return {};
      const WyckoffPosition& position = group_.positions[chosen];
      orbits.push_back({element, &position});
      left -= position.multiplicity();
      if (position.freedom == 1) preferences[chosen] *= 0.5;  // a line soon fills up
      if (position.freedom > 0) continue;
      preferences[chosen] = 0;
      --vacancies[kind_of(position)];
    }
  }
  return orbits;
}

}  // namespace druse
