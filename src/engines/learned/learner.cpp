#include "engines/learned/learner.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/matrices.hpp"
#include "crystal/contacts.hpp"

namespace druse {
namespace {

/// An example this far above the lowest, in eV/atom, is allowed twice the error.
constexpr double halving_enthalpy = 0.3;

// How far the potential may go beyond the examples that are within the first of these, in eV/atom, of the lowest.
constexpr double plausible_enthalpy = 0.6;
constexpr double distance_beyond = 0.94;
constexpr double denser_beyond = 0.88;
constexpr double looser_beyond = 1.35;

constexpr std::size_t examples_at_once = 32;
constexpr double unknown_error = 0.1;  // eV/atom

Eigen::VectorXd shares_of_types(const Example& example, int types) {
  Eigen::VectorXd shares = Eigen::VectorXd::Zero(types);
  for (const Environment& around : example.environments.all()) shares[around.type] += around.share;
  return shares;
}

}  // namespace

Learner::Learner(Expectation expected, double pressure, std::shared_ptr<const Engine> given)
    : expected_(std::move(expected)),
      pressure_(pressure),
      given_(std::move(given)),
      basis_(std::make_shared<NepTables>(learning_basis(expected_))) {
  baseline_ = given_ ? given_ : std::make_shared<NepEngine>(with_cores());
  if (given_) potential_ = std::make_shared<LearnedEngine>(LearnedEngine::Parts{given_});
}

NepModel Learner::with_cores() const {
  NepModel model = basis_->model;
  model.networks.resize(model.types());
  for (int pair = 0; pair < square(model.types()) && !given_; ++pair)
    model.pairs[pair].core = expected_core(expected_, pair / model.types(), pair % model.types());
  return model;
}

void Learner::add(std::span<const Observation> observations, Team& team) {
  std::vector<std::optional<Example>> made(observations.size());
  team.for_each(static_cast<int>(observations.size()), [&](int i) {
    const Observation& seen = observations[i];
    const auto engine = baseline_->clone();
    const Evaluation& base = engine->evaluate(seen.structure, {});
    if (!seen.breakdown.empty() || !base.breakdown.empty()) return;
    Environments environments(*basis_, seen.structure);
    Eigen::VectorXd values(1 + environments.derivatives());
    values << (seen.energy - base.energy) / seen.structure.size(),
        environments.derivatives_in(seen.forces, seen.stress) - environments.derivatives_in(base.forces, base.stress);
    made[i].emplace(std::move(environments), std::move(values), seen.enthalpy_per_atom(pressure_), basis_->model);
  });
  for (std::optional<Example>& example : made) {
    if (!example) continue;
    if (examples_.empty()) energy_offsets_.setConstant(basis_->model.types(), example->values[0]);
    example->values[0] -= energy_offsets_.dot(shares_of_types(*example, basis_->model.types()));
    examples_.push_back(std::move(*example));
  }
}

std::vector<Regression::Observations> Learner::sums_over_examples(const Features& features,
                                                                  std::span<const double> importance,
                                                                  Team& team) const {
  // Energies per atom, forces, and virials per atom.
  std::vector<Regression::Observations> kinds = {{0.01, 0.002}, {0.1, 0.01}, {0.08, 0.01}};
  for (std::size_t first = 0; first < examples_.size(); first += examples_at_once) {
    const auto some = std::span(examples_).subspan(first, std::min(examples_at_once, examples_.size() - first));
    std::vector<std::array<Eigen::Index, 3>> starts(some.size() + 1);
    for (std::size_t i = 0; i < some.size(); ++i) {
      const Environments& own = some[i].environments;
      starts[i + 1] = {starts[i][0] + 1, starts[i][1] + own.forces(), starts[i][2] + own.derivatives() - own.forces()};
    }
    std::array<Eigen::MatrixXd, 3> columns;
    for (int kind = 0; kind < 3; ++kind) columns[kind].resize(features.size() + 1, starts.back()[kind]);
    team.for_each(static_cast<int>(some.size()), [&](int i) {
      Eigen::MatrixXd own(features.size() + 1, some[i].values.size());
      own << features.of(some[i]), some[i].values.transpose();
      for (Eigen::Index kind = 0, taken = 0; kind < 3; ++kind) {
        const auto count = starts[i + 1][kind] - starts[i][kind];
        columns[kind].middleCols(starts[i][kind], count) = importance[first + i] * own.middleCols(taken, count);
        taken += count;
      }
    });
    team.for_each(3, [&](int kind) { kinds[kind].add(columns[kind]); });
  }
  return kinds;
}

/// Elements differ by hundreds of eV, which the smooth functions must not have to explain.
void Learner::settle_offsets(std::span<const double> importance) {
  const int types = basis_->model.types();
  Eigen::MatrixXd shares = Eigen::MatrixXd::Zero(std::ssize(examples_) + types, types);
  shares.bottomRows(types).diagonal().setConstant(1e-6);  // blocks may leave some combinations open
  Eigen::VectorXd energies = Eigen::VectorXd::Zero(shares.rows());
  for (int i = 0; i < std::ssize(examples_); ++i) {
    shares.row(i) = importance[i] * shares_of_types(examples_[i], types);
    energies[i] = importance[i] * examples_[i].values[0];
  }
  const Eigen::VectorXd change = least_squares(shares, energies);
  energy_offsets_ += change;
  for (Example& example : examples_) example.values[0] -= change.dot(shares_of_types(example, types));
}

void Learner::fit(Team& team, const Floor& floor) {
  Eigen::VectorXd seen = Eigen::VectorXd::Zero(basis_->model.types());
  for (const Example& example : examples_) seen += shares_of_types(example, basis_->model.types());
  if (seen.minCoeff() == 0) return;
  const double lowest = std::ranges::min_element(examples_, {}, &Example::enthalpy)->enthalpy;
  std::vector<double> heights;
  std::vector<double> importance;
  bool is_mixed = false;
  for (const Example& example : examples_) {
    heights.push_back(example.enthalpy - (floor ? floor(example.environments.structure()) : lowest));
    importance.push_back(1 / (1 + heights.back() / halving_enthalpy));
    is_mixed = is_mixed || !shares_of_types(example, basis_->model.types()).isApprox(seen / seen.sum(), 1e-6);
  }
  if (is_mixed) settle_offsets(importance);
  const Features& features = features_.emplace(basis_, examples_, importance);
  const Regression& regression = regression_.emplace(features.priors(), sums_over_examples(features, importance, team));

  NepModel model = with_cores();
  model.networks = features.networks(regression.weights());
  for (int type = 0; type < model.types(); ++type) model.networks[type].offset += energy_offsets_[type];
  potential_ = walled_in(std::move(model), heights);
}

std::shared_ptr<const LearnedEngine> Learner::walled_in(NepModel model, std::span<const double> heights) const {
  Eigen::MatrixXd closest = expected_.least_distances;
  double least_volume = expected_.volume_per_atom;
  double most_volume = least_volume;
  for (std::size_t i = 0; i < examples_.size(); ++i) {
    if (heights[i] > plausible_enthalpy) continue;
    const Structure& structure = examples_[i].environments.structure();
    std::vector<long> types;
    for (const Element element : structure.composition().elements())
      types.push_back(std::ranges::find(model.elements, element) - model.elements.begin());
    closest(types, types) = closest_by_elements(structure, closest.maxCoeff()).cwiseMin(closest(types, types)).eval();
    least_volume = std::min(least_volume, structure.volume_per_atom());
    most_volume = std::max(most_volume, structure.volume_per_atom());
  }
  for (int pair = 0; pair < square(model.types()); ++pair) {
    NepPair& own = model.pairs[pair];
    own.wall = std::max(distance_beyond * closest(pair / model.types(), pair % model.types()), 1.05 * own.origin);
  }
  return std::make_shared<LearnedEngine>(LearnedEngine::Parts{given_, std::make_shared<NepEngine>(std::move(model)),
                                                              denser_beyond * least_volume,
                                                              looser_beyond * most_volume});
}

Eigen::MatrixXd Learner::covariance_of(std::span<const Structure> structures, Team& team) const {
  const auto count = std::ssize(structures);
  if (!features_ || !regression_) return square(unknown_error) * Eigen::MatrixXd::Identity(count, count);
  const Features& features = *features_;
  Eigen::MatrixXd columns(features.size(), count);
  Eigen::VectorXd unexplained(count);
  team.for_each(static_cast<int>(count), [&](int i) {
    columns.col(i) = features.of_energy(Environments(*basis_, structures[i]), &unexplained[i]);
  });
  Eigen::MatrixXd covariance =
      matrix_product(Eigen::MatrixXd(columns.transpose()), matrix_product(regression_->covariance(), columns));
  covariance.diagonal() += (regression_->size_of(Features::likeness_group) * unexplained).cwiseAbs2();
  return covariance;
}

double Learner::noise() const { return regression_ ? regression_->noise_of(0) : unknown_error; }

}  // namespace druse
