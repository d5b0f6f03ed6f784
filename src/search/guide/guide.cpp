#include "search/guide/guide.hpp"

#include <algorithm>
#include <utility>

#include "crystal/symmetry_finder.hpp"
#include "search/generator.hpp"
#include "search/guide/diatomics.hpp"
#include "search/guide/model_search.hpp"

namespace druse {
namespace {

/// On the model, for each sample and each atom of the largest cell.
constexpr int relaxations_for_sample = 20;
constexpr int least_random_atoms = 4;
constexpr int seeds_from_samples = 30;
constexpr double probe_amplitude = 0.04;  // in mean spacings
constexpr double probe_strain = 0.015;

// Shares of a time limit: no round starts after the first, or goes on after the second.
constexpr double last_start = 0.45;
constexpr double last_end = 0.6;

}  // namespace

Guide::Guide(const Problem& problem, Runner& runner)
    : problem_(problem),
      runner_(runner),
      packing_(problem.settings.packing.estimate(problem.written, problem.workshop.pressure)),
      team_(runner.site().threads),
      learner_({problem.written, packing_.volume_per_atom, packing_.least_distances}, problem.workshop.pressure,
               problem.given_guide),
      samples_(problem),
      fitted_hull_(problem.blocks().size()) {}

Job Guide::sample_of(Structure structure, Operator origin) const {
  Order order{.origin = origin, .units = problem_.units_of(structure)};
  order.parents = {std::move(structure)};
  return {std::move(order), {}};
}

/// Prospects compare a mixture's structures by what is left without this.
double Guide::floor_under(const Structure& structure) const {
  return problem_.blocks().is_mixture() ? fitted_hull_.floor_at(samples_.fractions_of(structure)) : 0;
}

void Guide::recall(const Record& record) {
  if (record.generation != generation_.number) close_generation();
  samples_.add(record);
  generation_.number = record.generation;
  const bool is_placed = problem_.blocks().is_mixture() && record.status != Status::failed;
  generation_.count(record, is_placed ? samples_.hull().floor_at(samples_.fractions_of(record.structure)) : 0);
}

void Guide::close_generation() {
  generation_.relaxations = samples_.tried();
  if (const Record* best = samples_.best())
    generation_.lowest_so_far =
        problem_.blocks().is_mixture()
            ? samples_.hull().formation_enthalpy(samples_.fractions_of(best->structure), best->enthalpy)
            : best->enthalpy;
  if (generation_.number > 0) runner_.site().observer.generation_done(generation_);
  generation_ = {};
}

std::string Guide::explore() {
  recalled_ = samples_.tried();
  const auto is_past = [&](double share) { return runner_.has_used(share) && !samples_.all().empty(); };
  const Runner::Batch planning{.activity = "searching on the model", .is_late = [&] { return is_past(last_end); }};
  for (;;) {
    close_generation();
    report();
    if (auto reason = samples_.reason_to_stop()) return *reason;
    if (runner_.site().is_interrupted) return "it was interrupted";
    if (is_past(last_start)) return fmt::format("the limit of {:g} s was near", problem_.settings.time.value_or(0));
    std::vector<Job> jobs = plan_round(planning);
    if (runner_.has_to_end(planning)) continue;
    if (jobs.empty()) return "no new structure could be made";
    const Runner::Batch batch{.activity = fmt::format("evaluating {} samples", jobs.size()),
                              .is_indivisible = true,
                              .is_late = [&] { return runner_.has_used(last_end); },
                              .needs_a_result = samples_.all().empty()};
    const Stopwatch clock;
    for (const Record& record : runner_.run(std::move(jobs), batch)) recall(record);
    seconds_sampling_ += clock.seconds();
  }
}

void Guide::learn() {
  std::vector<Observation> fresh;
  for (const Record& sample : samples_.all().subspan(learned_)) {
    for (Observation& seen : runner_.site().store.evaluations_of(sample.job)) {
      // A round that was cut short and planned anew may have left others under this name.
      if (seen.structure.fractional != sample.structure.fractional ||
          seen.structure.lattice != sample.structure.lattice)
        continue;
      fresh.push_back(std::move(seen));
      break;
    }
  }
  learned_ = samples_.all().size();
  if (fresh.empty()) return;
  learner_.add(fresh, team_);
  learner_.fit(team_,
               [&](const Structure& structure) { return samples_.hull().floor_at(samples_.fractions_of(structure)); });
}

double Guide::enthalpy_by(Engine& engine, const Structure& structure) const {
  engine.reset();
  return (engine.evaluate(structure, {}).energy + problem_.workshop.pressure * structure.volume()) / structure.size();
}

Prospects Guide::survey(int relaxations, const Runner::Batch& batch) {
  learn();
  if (model() == nullptr) return {{}, {}, 0, {}, {}};
  const auto seed = Random(problem_.settings.seed).stream(0).stream(samples_.tried()).bits();
  ModelSearch search{*learner_.potential(), problem_.seeds, static_cast<std::int64_t>(seed), relaxations};
  for (const Record* leader : samples_.leaders(seeds_from_samples)) search.seeds.push_back(leader->structure);
  const int cores = runner_.site().sizes.generate;
  const auto output = runner_.output_of(search.as_task(cores > 0 ? cores : team_.size()), batch);
  std::vector<Record> minima = output ? ModelSearch::minima_in(*output) : std::vector<Record>();
  std::erase_if(minima, [&](const Record& minimum) { return samples_.has_failed_on(minimum.fingerprint); });

  std::vector<Structure> structures(minima.size());
  std::ranges::transform(minima, structures.begin(), &Record::structure);
  std::vector<double> fitted;
  const auto engine = model()->clone();
  for (const Record& sample : samples_.all()) fitted.push_back(enthalpy_by(*engine, sample.structure));
  std::vector<Record> samples(samples_.all().begin(), samples_.all().end());
  fitted_hull_ = Hull(problem_.blocks().size());
  for (std::size_t i = 0; i < samples.size(); ++i)
    fitted_hull_.add({samples_.fractions_of(samples[i].structure), fitted[i], 0});
  for (const Record& minimum : std::span(minima).first(fitted_hull_.is_complete() ? 0 : minima.size()))
    fitted_hull_.add({samples_.fractions_of(minimum.structure), minimum.enthalpy, 0});
  for (Record& minimum : minima) minimum.enthalpy -= floor_under(minimum.structure);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    fitted[i] -= floor_under(samples[i].structure);
    samples[i].enthalpy -= floor_under(samples[i].structure);
  }
  return {std::move(minima), learner_.covariance_of(structures, team_), learner_.noise(), samples, fitted};
}

std::vector<Job> Guide::plan_round(const Runner::Batch& batch) {
  const int count = samples_.next_batch();
  const Prospects prospects = survey(relaxations_for_sample * std::min(count, 16) * problem_.most_atoms(), batch);
  Random random = Random(problem_.settings.seed).stream(1).stream(samples_.tried());
  std::vector<Job> jobs;
  for (int block = 0; problem_.blocks().is_mixture() && block < problem_.blocks().size(); ++block) {
    if (samples_.hull().formation_enthalpy(Fractions::Unit(block), 0)) continue;
    if (auto job = random_sample(problem_.blocks().units_of(problem_.blocks().all()[block]), random))
      jobs.push_back(std::move(*job));
  }
  if (const Record* leader = samples_.due_for_probe()) jobs.push_back(probe_of(*leader, random));
  for (const Record& minimum : prospects.worth_sampling(count - static_cast<int>(jobs.size()))) {
    const auto ideal = idealised(FoundSymmetry(minimum.structure, usual_symmetry_tolerance));
    Job& job = jobs.emplace_back(sample_of(ideal ? ideal->structure : minimum.structure, Operator::sample));
    if (samples_.all().empty()) continue;  // a given potential has its own zero of energy
    job.record.predicted = minimum.enthalpy + floor_under(minimum.structure);
    job.record.uncertainty = minimum.uncertainty;
  }
  for (int attempt = 0; attempt < 10 * count && std::ssize(jobs) < count; ++attempt) {
    if (auto job = random_sample(simple_proportions(random), random)) jobs.push_back(std::move(*job));
  }
  // The model has to know the user's seeds, or it might lose them.
  for (const Structure& seed : std::span(problem_.seeds).first(samples_.tried() == 0 ? problem_.seeds.size() : 0))
    jobs.push_back(sample_of(primitive_cell(seed, 1e-3), Operator::sample));
  for (const Composition& block : problem_.blocks().all()) {
    if (samples_.tried() > 0 || problem_.most_atoms() < 2) break;
    const double volume = problem_.settings.packing.estimate(block, problem_.workshop.pressure).volume_per_atom;
    if (auto crystal = diatomic_crystal(block, 1.5 * volume))
      jobs.push_back(sample_of(std::move(*crystal), Operator::sample));
  }
  // The dearest first, so that the threads end together.
  std::ranges::stable_sort(jobs, std::greater(), [](const Job& job) {
    const Structure& structure = job.order.parents[0];
    return cost_of_sampling(structure, find_space_group(structure));
  });
  for (int i = 0; Job & job : jobs) {
    job.record.generation = samples_.rounds() + 1;
    job.record.job = fmt::format("sample {}", samples_.tried() + ++i);
  }
  return jobs;
}

int Guide::simple_proportions(Random& random) const {
  const Blocks& blocks = problem_.blocks();
  if (!blocks.is_mixture()) return 1;
  const auto small = std::ranges::count_if(problem_.sizes, [&](int units) {
    return blocks.atoms_in(units) <= std::max(least_random_atoms, 2 * problem_.written.atoms());
  });
  return blocks.proportions_of(problem_.sizes[random.below(small)]);
}

/// A small cell without symmetry has the most forces for its cost.
std::optional<Job> Guide::random_sample(int proportions, Random& random) const {
  const Blocks& blocks = problem_.blocks();
  const auto will_do = [&](int units) {
    const auto holds_it = [&](int size) { return blocks.divides(units, size); };
    return blocks.atoms_in(units) >= least_random_atoms && std::ranges::any_of(problem_.sizes, holds_it);
  };
  int units = proportions;
  while (blocks.atoms_in(units + proportions) <= problem_.most_atoms() && !will_do(units)) units += proportions;
  const Composition composition = blocks.cell(units);
  Packing packing = problem_.settings.packing.estimate(composition, problem_.workshop.pressure);
  packing.volume_per_atom *= random.log_uniform(0.9, 1.35);
  std::optional<Structure> structure = random_structure(composition, PrimitiveGroup::get(1), packing, random, 120);
  if (!structure) return std::nullopt;
  packing.least_distances *= random.uniform(1.1, 1.35);
  push_apart(*structure, Symmetry(structure->size()), packing, 30);
  return sample_of(in_reduced_cell(*structure), Operator::sample);
}

/// Samples with symmetry say nothing of the ways to break it.
Job Guide::probe_of(const Record& leader, Random& random) const {
  const int atoms = leader.structure.size();
  Candidate candidate = without_symmetry(atoms == 1 ? grown_to(leader.structure, 2, random) : leader.structure);
  rattle(candidate, probe_amplitude * leader.structure.mean_spacing(), probe_strain, random);
  const double predicted = enthalpy_by(*model()->clone(), candidate.structure);
  Job job = sample_of(std::move(candidate.structure), Operator::probe);
  job.record.parents = {leader.id};
  job.record.predicted = predicted;
  return job;
}

std::vector<Record> Guide::finalists(int count) {
  const Runner::Batch batch{"choosing the finalists"};
  const bool is_mixture = problem_.blocks().is_mixture();
  std::vector<Record> minima =
      survey(runner_.has_used(last_start) ? 0 : 4 * relaxations_for_sample * problem_.most_atoms(), batch)
          .lowest(is_mixture ? std::numeric_limits<int>::max() : count);
  if (!is_mixture) return minima;
  Standings standings(problem_.blocks(), count, {});
  std::vector<Demotion> ignored;
  for (Record& minimum : minima) {
    minimum.enthalpy += floor_under(minimum.structure);
    minimum.predicted = minimum.predicted.value_or(0) + floor_under(minimum.structure);
    standings.admit(minimum, ignored);
  }
  minima.clear();
  for (const SharedRecord& minimum : standings.first(count + standings.stable().size()))
    minima.emplace_back(*minimum).enthalpy = standings.height_of(*minimum);
  return minima;
}

double Guide::seconds_left() const {
  if (const auto time = problem_.settings.time) return std::max(0.0, *time - runner_.seconds());
  // Symmetry makes a sample or a finalist several times cheaper than the largest cell without it.
  const Composition largest = problem_.blocks().cell(problem_.sizes.back());
  const auto seconds_at = [&](std::size_t stage) {
    return 0.3 * problem_.workshop.stages[stage]->nominal_seconds(largest, packing_.volume_per_atom) / team_.size();
  };
  const auto fresh = static_cast<double>(samples_.tried() - recalled_);
  constexpr double trust_in_nominal = 8;  // samples
  const double pace = (seconds_sampling_ / (seconds_at(0) + 1e-4) + trust_in_nominal) / (fresh + trust_in_nominal);
  const double on_model = 1.2e-4 * relaxations_for_sample * square(problem_.most_atoms()) / team_.size();
  const double for_sample =
      pace * seconds_at(0) +
      (runner_.seconds() - seconds_sampling_ + trust_in_nominal * on_model) / (fresh + trust_in_nominal);
  double left = static_cast<double>(std::max<std::int64_t>(0, samples_.needed() - samples_.tried())) * for_sample;
  for (std::size_t stage = 0; stage < problem_.keeps.size(); ++stage)
    left += pace * 0.3 * problem_.keeps[stage] * seconds_at(stage);
  return left;
}

void Guide::report() const {
  runner_.site().observer.guided({samples_.tried(), samples_.best(), samples_.recent_error(), seconds_left(),
                                  problem_.blocks().is_mixture() ? samples_.stable() : std::vector<const Record*>()});
}

}  // namespace druse
