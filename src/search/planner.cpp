#include "search/planner.hpp"

#include <algorithm>
#include <cmath>

namespace druse {
namespace {

constexpr std::size_t always_ranked = 20;
constexpr double rough_error = 5e-3;  // eV/atom

/// The cell that the user wrote is the likeliest to hold the answer, then those that divide it, and even ones.
std::map<int, double> likelihoods_of(const Problem& problem) {
  std::map<int, double> likelihoods;
  for (const int units : problem.sizes) {
    const int written = problem.written.formula_units();
    likelihoods[units] =
        (units == written ? 2 : 1) * (written % units == 0 ? 2 : 1) * (units % 2 == 0 || units < 4 ? 1 : 0.5);
  }
  return likelihoods;
}

int units_of(const Structure& structure) { return structure.composition().formula_units(); }

}  // namespace

Planner::Planner(const Problem& problem)
    : problem_(problem),
      settings_(problem.settings),
      streams_(settings_.seed),
      likelihoods_(likelihoods_of(problem)),
      schedule_(problem.workshop.unit, likelihoods_, settings_.symmetry ? settings_.groups : std::vector{1},
                streams_.stream(0)),
      leaders_(always_ranked, problem.likenesses()[0]),
      estimated_packing_(settings_.packing.estimate(problem.written, problem.workshop.pressure)) {
  for (const int units : problem.sizes) populations_.emplace(units, settings_.population);
}

Job Planner::plan() {
  Random random = streams_.stream(++planned_);
  Order order{.seed = random.bits(), .symmetry = settings_.symmetry ? Kept::all : Kept::none};
  // Some candidates stay with the estimate, in case the best so far is of an odd kind.
  order.packing = learned_packing_ && random.chance(0.8) ? *learned_packing_ : estimated_packing_;
  Job job = plan_origin(std::move(order), random);
  if (!covered_at_ && schedule_.untried() == 0) covered_at_ = planned_;
  job.record.plan = planned_;
  return job;
}

Job Planner::plan_origin(Order order, Random& random) {
  if (planned_ <= std::ssize(problem_.seeds)) {
    order.origin = Operator::seed;
    order.parents = {problem_.seeds[planned_ - 1]};
    order.units = units_of(order.parents[0]);
    return {std::move(order), {}};
  }
  if (!shakes_.empty()) {
    const auto [parent, doubling] = shakes_.front();
    shakes_.pop_front();
    order.origin = Operator::shake;
    order.doubling = doubling;
    order.units = units_of(parent->structure) * (doubling > 0 ? 2 : 1);
    return {std::move(order), {parent.get()}};
  }
  order.origin =
      settings_.breed ? static_cast<Operator>(std::max(0, random.weighted(current_shares()))) : Operator::random;
  if (order.origin != Operator::random) order.units = choose_size(random);
  if (order.units > 0) return plan_offspring(std::move(order), random);
  const auto [units, group] = schedule_.next();
  order.origin = Operator::random;
  order.units = units;
  order.group = group;
  set_thresholds(order);
  return {std::move(order), {}};
}

Job Planner::plan_offspring(Order order, Random& random) {
  const auto choose_parent = [&] {
    // Now and then the parent comes from a smaller cell that divides this one.
    std::vector<int> divisors;
    for (const auto& [units, population] : populations_) {
      if (order.units % units == 0 && !population.empty()) divisors.push_back(units);
    }
    return populations_.at(random.chance(0.25) ? random.pick(divisors) : order.units).choose_parent(random);
  };
  std::vector<SharedRecord> parents = {choose_parent()};
  if (order.origin == Operator::crossover) parents.push_back(choose_parent());
  const std::array odds = {0.25, 0.45, 0.3};  // of each Kept
  if (settings_.symmetry)
    order.symmetry = order.origin == Operator::subgroup ? Kept::subgroup : static_cast<Kept>(random.weighted(odds));
  set_thresholds(order);
  std::vector<const Record*> records(parents.size());
  std::ranges::transform(parents, records.begin(), &SharedRecord::get);
  return {std::move(order), records};
}

std::array<double, shared_operators> Planner::current_shares() const {
  auto shares = settings_.shares;
  if (!settings_.symmetry) {
    shares[static_cast<int>(Operator::subgroup)] = 0;
    shares[0] *= 0.2;  // without symmetry, a fresh structure is seldom any good
  }
  if (problem_.written.counts.size() == 1) shares[static_cast<int>(Operator::exchange)] = 0;
  if (settings_.adapt) {
    // Breeding keeps its total share, divided by reward for each unit of work, within a factor of the shares given.
    Success all;
    for (const Success& success : std::span(successes_).subspan(1))
      all = {all.reward + success.reward, all.cost + success.cost};
    double before = 0;
    double after = 0;
    for (int i = 1; i < shared_operators && all.reward > 0; ++i) {
      before += shares[i];
      const double expected = successes_[i].cost * all.reward / all.cost;
      after += shares[i] *= std::clamp((successes_[i].reward + 1) / (expected + 1), 0.25, 4.0);
    }
    for (int i = 1; i < shared_operators && after > 0; ++i) shares[i] *= before / after;
  }
  return shares;
}

int Planner::choose_size(Random& random) const {
  // By likelihood, and by how the size's best compares with the others'. Cells of a few atoms need no breeding.
  std::vector<std::pair<double, int>> by_enthalpy;
  for (const auto& [units, population] : populations_) {
    if (!population.empty()) by_enthalpy.emplace_back(population.best_enthalpy(), units);
  }
  if (by_enthalpy.empty()) return 0;
  std::ranges::sort(by_enthalpy);
  std::vector<double> weights;
  weights.reserve(by_enthalpy.size());
  for (const auto& [enthalpy, units] : by_enthalpy) {
    const double atoms = units * problem_.workshop.unit.atoms();
    weights.push_back(likelihoods_.at(units) * std::min(1.0, square(atoms / 20)) /
                      (static_cast<double>(weights.size()) + 3));
  }
  return by_enthalpy[random.weighted(weights)].second;
}

void Planner::set_thresholds(Order& order) const {
  if (!leaders_.is_full()) return;
  order.finish_below =
      std::max(leaders_.best().enthalpy + settings_.enthalpy_window, leaders_.worst().enthalpy) + rough_error;
  const auto entry = settings_.breed ? populations_.at(order.units).entry_enthalpy() : order.finish_below;
  if (entry) order.give_up_above = std::max(*entry, order.finish_below);
}

void Planner::learn(const Record& record) {
  ++results_;
  follow_best(record);
  // A seed may be of a size that is not searched; it then breeds in the first size that it divides.
  const int own_units = record.status == Status::failed ? record.units : units_of(record.structure);
  auto home = populations_.find(record.units);
  if (home == populations_.end())
    home = std::ranges::find_if(populations_, [&](const auto& entry) { return entry.first % own_units == 0; });
  const auto outranked = home == populations_.end() ? std::nullopt : home->second.admit(record);
  const double standing = outranked ? *outranked / static_cast<double>(settings_.population) : 0;

  const auto origin = static_cast<int>(operator_named(record.origin));
  if (origin == 0) schedule_.learn(record, standing > 0.7);
  if (origin == 0 || origin >= shared_operators) return;
  for (Success& success : successes_) success = {0.999 * success.reward, 0.999 * success.cost};
  successes_[origin].reward += standing * standing;
  successes_[origin].cost += record.evaluations + 50;
}

void Planner::follow_best(const Record& record) {
  if (record.status != Status::relaxed) return;
  const RecordId best_before = leaders_.empty() ? 0 : leaders_.best().id;
  const bool is_new_best =
      leaders_.empty() || record.enthalpy < leaders_.best().enthalpy - leaders_.likeness().enthalpy;
  Record entered = record;
  std::vector<Demotion> demotions;
  leaders_.admit(entered, demotions);
  if (is_new_best) {
    best_found_at_ = results_;
    best_repeats_ = 1;
    forms_of_best_ = {record.id};
    learned_packing_ = settings_.packing.learn_from(record.structure);
    // A best that is a saddle point shows it at once, and what it falls to can breed.
    shakes_.clear();
    const int units = units_of(record.structure);
    for (int doubling = 0; doubling <= 7 && settings_.breed; ++doubling) {
      if ((doubling > 0 ? 2 : 1) * units <= problem_.sizes.back()) shakes_.emplace_back(leaders_.first(1)[0], doubling);
    }
  } else if (entered.duplicate_of == best_before || record.enthalpy < leaders_.best().enthalpy + 5 * same_enthalpy) {
    const auto is_best = [&](RecordId id) { return std::ranges::find(forms_of_best_, id) != forms_of_best_.end(); };
    if (std::ranges::none_of(record.parents, is_best)) ++best_repeats_;
    if (forms_of_best_.size() < 1000) forms_of_best_.push_back(record.id);
  }
}

}  // namespace druse
