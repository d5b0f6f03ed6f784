#include "motion/molecular/minimise.hpp"

#include "engines/molecular/bonded/constraints.hpp"
#include "motion/lbfgs.hpp"

namespace druse::molecular {
namespace {

constexpr int remembered_steps = 6;
constexpr double least_move = 1e-6;    // nm
constexpr double longest_move = 0.03;  // which constraints can still follow
constexpr double energy_noise = 2e-8;  // of the terms' sizes

Eigen::VectorXd flattened(const Points& points) {
  Eigen::VectorXd flat(3 * points.size());
  for (int atom = 0; atom < std::ssize(points); ++atom) flat.segment<3>(3L * atom) = widened(points[atom]);
  return flat;
}

double largest_norm(const Eigen::VectorXd& flat, int* atom = nullptr) {
  int place = 0;
  const double largest = flat.reshaped(3, flat.size() / 3).colwise().norm().maxCoeff<Eigen::PropagateNaN>(&place);
  if (atom != nullptr) *atom = place;
  return largest;
}

class Surface {
 public:
  Surface(const Model& model, const LincsSettings& lincs, Team& team, const Placement& placement)
      : model_(model),
        field_(model, team, placement),
        constraints_(model.topology, {std::max(lincs.order, 8), std::max(lincs.iterations, 2)}, false, team) {}

  /// Takes a step from the point, and returns the gradient there along the constraints. The energy is NaN if they fail.
  Eigen::VectorXd move(Descent& point, Eigen::VectorXd& step) {
    Points& positions = point.configuration.positions;
    Points moves(positions.size());
    for (int atom = 0; atom < std::ssize(moves); ++atom) moves[atom] = narrowed(step.segment<3>(3L * atom));
    constraints_.constrain(positions, moves, 1);
    step = flattened(moves);
    point.energy = std::numeric_limits<double>::quiet_NaN();
    if (!step.allFinite()) return {};
    for (std::size_t atom = 0; atom < moves.size(); ++atom) positions[atom] += moves[atom];
    field_.place_sites(positions);
    field_.search(point.configuration, model_.nonbonded.cutoff());
    field_.evaluate(point.configuration, Detail::energy);
    point.energy = field_.potential_energy();
    // Atoms that overlap have forces near the end of the floats' range, or past it.
    Points forces = field_.forces();
    for (Point& force : forces)
      force = force == force ? (force > 1e30F ? 1e30F : (force < -1e30F ? -1e30F : force)) : 0;  // NOLINT
    // A short move each way takes out what is left of the constraints' own error.
    const double time = 0.005 / std::max(largest_norm(flattened(forces)), 1.0);
    Points ahead(forces.size());
    std::ranges::transform(forces, ahead.begin(), [&](Point force) { return static_cast<float>(time) * force; });
    Points behind = ahead;
    constraints_.constrain(positions, ahead, 1);
    constraints_.constrain(positions, behind, -1);
    Eigen::VectorXd gradient = (flattened(ahead) + flattened(behind)) / (-2 * time);
    point.largest_force = largest_norm(gradient, &point.atom);
    return gradient;
  }

  [[nodiscard]] double noise() const {
    double size = 0;
    for (const double term : field_.tally().energies.values) size += std::abs(term);
    return energy_noise * size;
  }

  [[nodiscard]] const MolecularField& field() const { return field_; }

 private:
  const Model& model_;
  MolecularField field_;
  Constraints constraints_;
};

}  // namespace

Descent minimise(const Model& model, const LincsSettings& lincs, const MinimumSought& sought, Team& team,
                 const Placement& placement, const std::function<void(const Descent&)>& passed) {
  Surface surface(model, lincs, team, placement);
  Descent best{{model.start.box, model.start.positions}};
  Eigen::VectorXd step = Eigen::VectorXd::Zero(3L * model.topology.atoms);
  Eigen::VectorXd gradient = surface.move(best, step);
  if (!std::isfinite(best.energy) || !gradient.allFinite()) {
    const Eigen::VectorXd& broken = gradient.size() > 0 ? gradient : step;
    const auto first =
        std::ranges::find_if(broken, [](double value) { return !std::isfinite(value); }) - broken.begin();
    fail(
        "{} has no finite energy or cannot be constrained; move it",
        surface.field().describe_contact(model.start, first < broken.size() ? static_cast<int>(first / 3) : best.atom));
  }
  passed(best);
  Lbfgs curvature(static_cast<int>(step.size()), remembered_steps);
  const auto plain = [](Eigen::VectorXd& /*vector*/) {};
  for (double bound = std::min(sought.first_move, longest_move);
       best.steps < sought.most_steps && best.largest_force > sought.force && bound > least_move;) {
    curvature.propose(gradient, plain, step);
    const double longest = largest_norm(step);
    if (curvature.is_empty() || longest > bound) step *= bound / longest;
    Descent tried = best;
    tried.steps = ++best.steps;
    Eigen::VectorXd next = surface.move(tried, step);
    if (!(tried.energy < best.energy + surface.noise()) || !next.allFinite()) {
      bound = 0.3 * std::min(bound, longest);
      curvature.forget();
      continue;
    }
    curvature.learn(step, next - gradient, plain);
    // What was learnt on a steep wall says nothing of the floor below it.
    if (tried.largest_force < 0.3 * best.largest_force && best.largest_force > 1e5) curvature.forget();
    bound = std::min(1.5 * bound, longest_move);
    best = std::move(tried);
    gradient = std::move(next);
    passed(best);
  }
  return best;
}

}  // namespace druse::molecular
