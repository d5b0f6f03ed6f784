#include "search/finals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "crystal/symmetry_finder.hpp"
#include "search/candidate_maker.hpp"
#include "search/handicaps.hpp"
#include "search/spin_orders.hpp"

namespace druse {
namespace {

/// Each round follows a saddle point one step further down.
constexpr int most_rounds_of_checks = 50;
constexpr int most_doubled_atoms = 100;

// In eV/atom.
constexpr double least_margin = 0.012;  // by which a structure may trail the best, and still be passed on
constexpr double close_tie = 0.001;
constexpr double usual_model_error = 0.01;
constexpr double most_gain_by_spins = 0.12;

constexpr double margin_in_scatters = 2.5;
constexpr std::size_t first_wave = 3;
constexpr int most_magnetic_finalists = 3;

}  // namespace

void Finals::run() {
  for (int stage = 1; stage <= std::ssize(problem_.keeps); ++stage) {
    if (stage > 1) hand_over(from_stage_before(stage), stage);
    if (stage == 1 && guide_ != nullptr) {
      std::vector<Entrant> entrants = from_guide();
      if (problem_.settings.time) relax_lowest_sample();  // there may be no time for it later
      hand_over(std::move(entrants), stage);
      relax_lowest_sample();
    }
    // Without symmetry a dear relaxation costs many times more, so only the first of a run of dear stages makes them.
    if (stage > 1 && !engine_of(stage).is_cheap() && !engine_of(stage - 1).is_cheap()) continue;
    check_for_saddles(stage);
    try_spin_orders(stage);
  }
}

int Finals::unconfirmed_stage() const {
  for (int stage = 2; stage <= std::ssize(problem_.keeps); ++stage) {
    const auto entrants = from_stage_before(stage);
    for (const SharedRecord& best : runner_.ledger().ranking(stage - 1).stable()) {
      const int proportions = problem_.blocks().proportions_of(best->structure);
      const auto confirms = [&](const Entrant& entrant) {
        return problem_.blocks().proportions_of(entrant.job.order.units) == proportions &&
               entrant.enthalpy < entrants[0].enthalpy + close_tie && runner_.ledger().has_done(entrant.job.record.job);
      };
      if (std::ranges::none_of(entrants, confirms)) return stage - 1;
    }
  }
  return 0;
}

/// A poor model may lead away from it.
void Finals::relax_lowest_sample() {
  const Standings& ranking = runner_.ledger().ranking(1);
  std::vector<Job> jobs;
  for (const Record* lowest : guide_->samples().stable()) {
    if (ranking.height_of(*lowest) <= -ranking.likeness().enthalpy)
      jobs.push_back(problem_.job_on(*lowest, {.origin = Operator::guide, .symmetry = Kept::all}));
  }
  run_new(std::move(jobs), {"relaxing the lowest sample", 1, false, true});
}

bool Finals::is_late() const {
  const int dear = problem_.first_dear_stage();
  return dear > 0 && runner_.has_used(1) && runner_.ledger().ranking(dear).hull().is_complete();
}

bool Finals::run_new(std::vector<Job> jobs, Runner::Batch batch) {
  std::erase_if(jobs, [&](const Job& job) { return runner_.ledger().has_done(job.record.job); });
  if (jobs.empty() || runner_.site().is_interrupted) return false;
  batch.is_late = [&] { return is_late(); };
  for (Job& job : jobs) {
    if (guide_ != nullptr && guide_->model() != nullptr && !is_late())
      job.order.curvature = curvature_at_start(job.order, problem_.workshop, *guide_->model());
  }
  const std::size_t count = jobs.size();
  const bool is_whole = runner_.run(std::move(jobs), batch).size() == count;
  was_cut_short_ = was_cut_short_ || !is_whole;
  return is_whole;
}

std::vector<Finals::Entrant> Finals::from_guide() {
  std::vector<Entrant> entrants;
  for (Record& minimum : guide_->finalists(kept_for(1))) {
    Order order{.origin = Operator::guide, .units = problem_.units_of(minimum.structure), .symmetry = Kept::all};
    order.parents = {std::move(minimum.structure)};
    Job job(std::move(order), {});
    const auto bytes = packed(job.order.parents[0]);
    job.record.job = "guide " + content_hash(std::string(bytes.begin(), bytes.end()));
    job.record.predicted = minimum.predicted;
    job.record.uncertainty = minimum.uncertainty;
    entrants.push_back({std::move(job), minimum.enthalpy});
  }
  return entrants;
}

std::vector<Finals::Entrant> Finals::from_stage_before(int stage) const {
  std::vector<Entrant> entrants;
  const Standings& before = runner_.ledger().ranking(stage - 1);
  for (const SharedRecord& parent :
       before.first(kept_for(stage) + before.hull().vertices().size() - (before.empty() ? 0 : 1))) {
    const Order order{.origin = Operator::stage, .stage = stage, .symmetry = Kept::all};
    entrants.push_back({problem_.job_on(*parent, order), parent->enthalpy - before.floor_for(*parent)});
  }
  return entrants;
}

void Finals::hand_over(std::vector<Entrant> entrants, int stage) {
  const Runner::Batch batch{stage == 1 ? "relaxing the model's best" : "relaxing the best of the stage before", stage,
                            false, guide_ != nullptr};
  if (stage > 1 && !engine_of(stage - 1).is_cheap() && !problem_.blocks().is_mixture()) {
    std::vector<Contender> contenders;
    contenders.reserve(entrants.size());
    for (const Entrant& entrant : entrants) {
      const Structure& structure = entrant.job.order.parents[0];
      const auto operations = std::ssize(FoundSymmetry(structure, 1e-3).primitive_operations());
      contenders.push_back({entrant.enthalpy, structure.size(), static_cast<int>(operations)});
    }
    const auto handicaps = handicaps_of(contenders, least_margin, close_tie, stage == std::ssize(problem_.keeps));
    for (std::size_t i = 0; i < entrants.size(); ++i) entrants[i].handicap = handicaps[i];
    std::erase_if(entrants, [](const Entrant& entrant) { return std::isinf(entrant.handicap); });
    std::ranges::stable_sort(entrants, {}, &Entrant::standing);
  }
  for (std::size_t given = 0, wanted = 0; (wanted = worth_relaxing(entrants, stage)) > given; given = wanted) {
    std::vector<Job> jobs;
    jobs.reserve(wanted);
    for (std::size_t i = 0; i < wanted; ++i) jobs.push_back(entrants[i].job);
    run_new(std::move(jobs), batch);
  }
}

/// The first few show how far the two stages disagree. Then all go on that could win within that.
std::size_t Finals::worth_relaxing(std::span<const Entrant> entrants, int stage) const {
  if (entrants.empty() || (stage > 1 && engine_of(stage - 1).is_cheap())) return entrants.size();
  const double usual_scatter = stage == 1 ? usual_model_error : engine_of(stage - 1).resolution().enthalpy / 4;
  const double for_spins = stage == 1 && !engine_of(1).magnetic_elements().empty() ? most_gain_by_spins : 0;
  const auto margin_for = [&](double scatter) { return least_margin + for_spins + margin_in_scatters * scatter; };
  const auto count_below = [&](double enthalpy) {
    return static_cast<std::size_t>(
        std::ranges::count_if(entrants, [&](const Entrant& entrant) { return entrant.standing() <= enthalpy; }));
  };
  // How two stages differ depends on the composition, so in a mixture all that are near the hull go on.
  if (problem_.blocks().is_mixture()) return count_below(margin_for(usual_scatter));
  std::size_t wanted = std::min(first_wave, count_below(entrants[0].enthalpy + margin_for(2 * usual_scatter)));
  for (;;) {
    std::vector<double> shifts;
    double best = std::numeric_limits<double>::infinity();
    for (const auto& [job, before, handicap] : entrants.first(wanted)) {
      if (!runner_.ledger().has_done(job.record.job)) return wanted;
      const auto after = runner_.ledger().enthalpy_from(job.record.job);
      if (!after) continue;
      shifts.push_back(*after - before);
      best = std::min(best, *after);
    }
    std::size_t more = std::min(entrants.size(), wanted + 1);
    if (!shifts.empty()) {
      const Eigen::Map<Eigen::ArrayXd> all(shifts.data(), std::ssize(shifts));
      const double scatter =
          std::sqrt(((all - all.mean()).square().sum() + square(usual_scatter)) / static_cast<double>(all.size()));
      more = count_below(best - all.mean() + margin_for(scatter));
    }
    if (more <= wanted) return wanted;
    wanted = more;
  }
}

void Finals::check_for_saddles(int stage) {
  const bool is_guided = stage == 1 && guide_ != nullptr;
  const bool is_cheap = engine_of(stage).is_cheap() && !is_guided;
  // Under a time limit, the later stages matter more.
  if (!is_cheap && stage < std::ssize(problem_.keeps) && runner_.has_used(0.7)) {
    was_cut_short_ = true;
    return;
  }
  for (int round = 0; round < most_rounds_of_checks; ++round) {
    std::vector<Job> jobs;
    // The model has shaken the others.
    for (const SharedRecord& finalist :
         runner_.ledger().ranking(stage).first(is_guided ? 1 : problem_.settings.finalists)) {
      if (!is_cheap && (finalist->origin == name_of(Operator::shake) || !finalist->reversed_spins.empty())) continue;
      // The seven doubled cells hold every instability at the centre and on the boundary points of the zone.
      const bool is_doubled =
          is_cheap && finalist->structure.size() <= std::min(problem_.most_atoms(), most_doubled_atoms);
      for (int doubling = 0; doubling <= (is_doubled ? 7 : 0); ++doubling) {
        jobs.push_back(problem_.job_on(*finalist, {.origin = Operator::shake, .stage = stage, .doubling = doubling}));
        if (!engine_of(stage).is_cheap()) jobs.back().order.finish_below = finalist->enthalpy;
      }
    }
    if (!run_new(std::move(jobs), {"checking the finalists", stage, true})) return;
  }
}

void Finals::try_spin_orders(int stage) {
  const std::vector<Element> magnetic = engine_of(stage).magnetic_elements();
  if (magnetic.empty()) return;
  const Standings& ranking = runner_.ledger().ranking(stage);
  std::vector<SharedRecord> parallel = ranking.first(Ledger::most_ranked);
  std::erase_if(parallel, [](const SharedRecord& record) { return !record->reversed_spins.empty(); });
  const std::size_t most = std::min(problem_.settings.finalists, most_magnetic_finalists) + ranking.stable().size() - 1;
  parallel.resize(std::min(parallel.size(), most));
  std::vector<Job> jobs;
  for (const SharedRecord& parent : parallel) {
    if (ranking.height_of(*parent) > ranking.height_of(*parallel[0]) + most_gain_by_spins) break;
    const Structure& structure = parent->structure;
    const auto sites = std::ranges::count_if(
        structure.elements, [&](Element element) { return std::ranges::count(magnetic, element) > 0; });
    if (sites == 0) continue;
    const bool may_double = sites <= 2 || 2 * structure.size() <= problem_.most_atoms();
    for (int index = 0; const SpinOrder& order : opposed_spin_orders(structure, magnetic, may_double)) {
      Job& job = jobs.emplace_back(
          problem_.job_on(*parent, {.origin = Operator::spins, .stage = stage, .symmetry = Kept::all}));
      job.order.parents = {order.labelled()};
      job.record.units = job.order.units = problem_.units_of(order.structure);
      job.record.job = fmt::format("spins {} {}", parent->id, ++index);
    }
  }
  run_new(std::move(jobs), {"trying antiferromagnetic orders", stage});
}

}  // namespace druse
