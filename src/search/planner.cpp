#include "search/planner.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace druse {
namespace {

constexpr std::size_t always_ranked = 20;
constexpr double rough_error = 5e-3;  // eV/atom

// In a mixture, in eV/atom.
constexpr double hopeless_height = 0.25;
constexpr double notable_depth = 2e-3;

/// The cell that the user wrote is the likeliest to hold the answer, then those that divide it, and even ones.
std::map<int, double> likelihoods_of(const Problem& problem) {
  std::map<int, double> likelihoods;
  for (const int units : problem.sizes) {
    if (const Blocks& blocks = problem.blocks(); blocks.is_mixture()) {
      // Simple proportions are the likeliest, and the pure blocks carry the whole hull.
      const Blocks::Amounts least = blocks.amounts_in(blocks.proportions_of(units));
      likelihoods[units] = 1 / std::sqrt(std::accumulate(least.begin(), least.end(), 0));
      continue;
    }
    const int written = problem.written.formula_units();
    likelihoods[units] =
        (units == written ? 2 : 1) * (written % units == 0 ? 2 : 1) * (units % 2 == 0 || units < 4 ? 1 : 0.5);
  }
  return likelihoods;
}

}  // namespace

Planner::Planner(const Problem& problem)
    : problem_(problem),
      settings_(problem.settings),
      streams_(settings_.seed),
      likelihoods_(likelihoods_of(problem)),
      schedule_(problem.blocks(), likelihoods_, settings_.symmetry ? settings_.groups : std::vector{1},
                streams_.stream(0)),
      leaders_(problem.blocks(), always_ranked, problem.likenesses()[0]) {
  settings_.packing.check(problem.written);
  contest_of(problem.blocks().units_of(problem.written));
  for (const int units : problem.sizes) populations_.emplace(units, settings_.population);
}

Planner::Contest& Planner::contest_of(int units) {
  const int proportions = problem_.blocks().proportions_of(units);
  const auto [contest, is_new] = contests_.try_emplace(proportions);
  if (is_new)
    contest->second.estimated_packing =
        settings_.packing.estimate(problem_.blocks().cell(proportions), problem_.workshop.pressure);
  return contest->second;
}

double Planner::floor_of(int units) const { return leaders_.hull().floor_at(problem_.blocks().fractions_of(units)); }

std::int64_t Planner::best_repeats() const {
  if (!leaders_.hull().is_complete()) return 0;
  auto least = std::numeric_limits<std::int64_t>::max();
  for (const Hull::Point& vertex : leaders_.hull().vertices())
    least = std::min(least, contests_.at(static_cast<int>(vertex.name)).repeats);
  return least;
}

Job Planner::plan() {
  Random random = streams_.stream(++planned_);
  Order order{.seed = random.bits(), .symmetry = settings_.symmetry ? Kept::all : Kept::none};
  // Some candidates stay with the estimate, in case the best so far is of an odd kind.
  const bool trusts_the_best = !leaders_.empty() && random.chance(0.8);
  Job job = plan_origin(std::move(order), random);
  const Contest& contest = contest_of(job.order.units);
  job.order.packing =
      trusts_the_best ? contest.learned_packing.value_or(contest.estimated_packing) : contest.estimated_packing;
  if (!covered_at_ && schedule_.untried() == 0) covered_at_ = planned_;
  job.record.plan = planned_;
  return job;
}

Job Planner::plan_origin(Order order, Random& random) {
  if (planned_ <= std::ssize(problem_.seeds)) {
    order.origin = Operator::seed;
    order.parents = {problem_.seeds[planned_ - 1]};
    order.units = problem_.units_of(order.parents[0]);
    return {std::move(order), {}};
  }
  if (!shakes_.empty()) {
    const auto [parent, doubling] = shakes_.front();
    shakes_.pop_front();
    order.origin = Operator::shake;
    order.doubling = doubling;
    order.units = problem_.units_of(parent->structure) * (doubling > 0 ? 2 : 1);
    return {std::move(order), {parent.get()}};
  }
  order.origin =
      settings_.breed ? static_cast<Operator>(std::max(0, random.weighted(current_shares()))) : Operator::random;
  if (order.origin != Operator::random) order.units = choose_size(!changes_composition(order.origin), random);
  if (order.units > 0 && changes_composition(order.origin)) {
    const SharedRecord parent = populations_.at(order.units).choose_parent(random);
    if (change_composition(order, *parent, random)) {
      set_thresholds(order);
      return {std::move(order), {parent.get()}};
    }
  } else if (order.units > 0) {
    return plan_offspring(std::move(order), random);
  }
  const auto [units, group] = schedule_.next();
  order.origin = Operator::random;
  order.units = units;
  order.group = group;
  set_thresholds(order);
  return {std::move(order), {}};
}

/// A few blocks of a multiple of the parent's cell. False if no such cell was found among those that are searched.
bool Planner::change_composition(Order& order, const Record& parent, Random& random) const {
  const Blocks& blocks = problem_.blocks();
  const int own = problem_.units_of(parent.structure);
  for (int attempt = 0; attempt < 20; ++attempt) {
    const int multiple = 1 + random.below(std::max(1, problem_.most_atoms() / parent.structure.size()));
    Blocks::Amounts amounts = blocks.amounts_in(own);
    for (int& amount : amounts) amount *= multiple;
    const int count = random.chance(0.6) ? 1 : 2;
    if (order.origin != Operator::add) amounts[random.below(blocks.size())] -= count;
    if (order.origin != Operator::remove) amounts[random.below(blocks.size())] += count;
    const int units = blocks.units_from(amounts);
    if (!populations_.contains(units) || blocks.proportions_of(units) == blocks.proportions_of(own)) continue;
    order.units = units;
    order.multiple = multiple;
    if (settings_.symmetry && random.chance(0.3)) order.symmetry = Kept::none;
    return true;
  }
  return false;
}

Job Planner::plan_offspring(Order order, Random& random) {
  const auto choose_parent = [&] {
    // Now and then the parent comes from a smaller cell that divides this one.
    std::vector<int> divisors;
    for (const auto& [units, population] : populations_) {
      if (problem_.blocks().divides(units, order.units) && !population.empty()) divisors.push_back(units);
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
  for (const Operator origin : {Operator::add, Operator::remove, Operator::transmute})
    shares[static_cast<int>(origin)] *= problem_.blocks().is_mixture() ? 1 : 0;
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

int Planner::choose_size(bool spares_small_cells, Random& random) const {
  // By likelihood, and by how the size's best compares with the others'. Cells of a few atoms need no breeding.
  std::vector<std::pair<double, int>> by_enthalpy;
  for (const auto& [units, population] : populations_) {
    if (population.empty()) continue;
    by_enthalpy.emplace_back(population.best_enthalpy() - (problem_.blocks().is_mixture() ? floor_of(units) : 0),
                             units);
  }
  if (by_enthalpy.empty()) return 0;
  std::ranges::sort(by_enthalpy);
  std::vector<double> weights;
  weights.reserve(by_enthalpy.size());
  for (const auto& [enthalpy, units] : by_enthalpy) {
    const double atoms = problem_.blocks().atoms_in(units);
    weights.push_back(likelihoods_.at(units) * (spares_small_cells ? std::min(1.0, square(atoms / 20)) : 1) /
                      (static_cast<double>(weights.size()) + 3));
  }
  return by_enthalpy[random.weighted(weights)].second;
}

void Planner::set_thresholds(Order& order) const {
  if (problem_.blocks().is_mixture()) {
    order.finish_below = floor_of(order.units) + settings_.enthalpy_window + rough_error;
    order.give_up_above = std::max(order.finish_below,
                                   std::min(floor_of(order.units) + hopeless_height,
                                            populations_.at(order.units).entry_enthalpy().value_or(Order::unlimited)));
    return;
  }
  const Ranking* own = leaders_.find(1);
  if (own == nullptr || !own->is_full()) return;
  order.finish_below = std::max(own->best().enthalpy + settings_.enthalpy_window, own->worst().enthalpy) + rough_error;
  const auto entry = settings_.breed ? populations_.at(order.units).entry_enthalpy() : order.finish_below;
  if (entry) order.give_up_above = std::max(*entry, order.finish_below);
}

void Planner::learn(const Record& record) {
  ++results_;
  follow_best(record);
  // A seed may be of a size that is not searched; it then breeds in the first size that it divides.
  const int own_units = record.status == Status::failed ? record.units : problem_.units_of(record.structure);
  auto home = populations_.find(record.units);
  if (home == populations_.end())
    home = std::ranges::find_if(populations_,
                                [&](const auto& entry) { return problem_.blocks().divides(own_units, entry.first); });
  const auto outranked = home == populations_.end() ? std::nullopt : home->second.admit(record);
  double standing = outranked ? *outranked / static_cast<double>(settings_.population) : 0;
  if (outranked && problem_.blocks().is_mixture())
    standing = std::clamp(1 - leaders_.height_of(record) / (hopeless_height / 3), 0.0, 1.0);

  const auto origin = static_cast<int>(operator_named(record.origin));
  if (origin == 0) schedule_.learn(record, standing > 0.7);
  if (origin == 0 || origin >= shared_operators) return;
  for (Success& success : successes_) success = {0.999 * success.reward, 0.999 * success.cost};
  successes_[origin].reward += standing * standing;
  successes_[origin].cost += record.evaluations + 50;
}

void Planner::follow_best(const Record& record) {
  if (record.status != Status::relaxed) return;
  const bool is_mixture = problem_.blocks().is_mixture();
  const int units = problem_.units_of(record.structure);
  const int proportions = problem_.blocks().proportions_of(units);
  const Ranking* own = leaders_.find(proportions);
  const RecordId best_before = own == nullptr ? 0 : own->best().id;
  const bool is_new_best = own == nullptr || record.enthalpy < own->best().enthalpy - leaders_.likeness().enthalpy;
  Record entered = record;
  std::vector<Demotion> demotions;
  const double depth = leaders_.admit(entered, demotions);
  own = leaders_.find(proportions);
  Contest& contest = contest_of(units);
  std::vector<RecordId>& forms = contest.forms_of_best;
  if (is_new_best) {
    if (!is_mixture || depth > notable_depth) best_found_at_ = results_;
    contest.repeats = 1;
    forms = {record.id};
    contest.learned_packing = settings_.packing.learn_from(record.structure);
    if (is_mixture && depth == 0) return;
    // A best that is a saddle point shows it at once, and what it falls to can breed.
    std::erase_if(shakes_, [&](const auto& shake) {
      return problem_.blocks().proportions_of(shake.first->structure) == proportions;
    });
    for (int doubling = 0; doubling <= 7 && settings_.breed; ++doubling) {
      if ((doubling > 0 ? 2 : 1) * record.structure.size() <= problem_.most_atoms())
        shakes_.emplace_back(own->first(1)[0], doubling);
    }
  } else if (entered.duplicate_of == best_before || record.enthalpy < own->best().enthalpy + 5 * same_enthalpy) {
    const auto is_best = [&](RecordId id) { return std::ranges::find(forms, id) != forms.end(); };
    if (std::ranges::none_of(record.parents, is_best)) ++contest.repeats;
    if (forms.size() < 1000) forms.push_back(record.id);
  }
}

}  // namespace druse
