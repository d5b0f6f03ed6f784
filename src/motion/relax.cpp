#include "motion/relax.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "base/units.hpp"
#include "crystal/lattice.hpp"
#include "motion/lbfgs.hpp"
#include "motion/model_hessian.hpp"

namespace druse {
namespace {

constexpr double longest_move = 0.25;  // in mean spacings, in one step
constexpr double largest_strain = 0.1;
constexpr double rough_force = 0.03;  // eV/Å: where the rough phase ends
constexpr double rough_stress = 0.3 * units::gpa;
constexpr double optimism = 10;           // times the gain in sight, that a candidate is still credited with
constexpr double negligible_step = 5e-4;  // in mean spacings
constexpr double negligible_dear_step = 2e-3;
constexpr double negligible_gain = 0.01;  // of the engine's resolution
constexpr int most_breakdowns = 6;
constexpr double shortest_lattice_vector = 0.7;  // Å
constexpr double largest_expansion = 50;

Goal goal_for(const Engine& engine, const RelaxOptions& options) {
  const Convergence& asked = options.convergence;
  const int usual_evaluations = engine.is_cheap() ? 3000 : 300;
  return {options.pressure, asked.force_tolerance.value_or(engine.resolution().force),
          asked.stress_tolerance.value_or(engine.resolution().stress) * units::gpa,
          asked.max_evaluations > 0 ? asked.max_evaluations : usual_evaluations, options.finish_below};
}

Relaxed relaxed_by(Engine& engine, const Structure& structure, const RelaxOptions& options) {
  Goal goal = goal_for(engine, options);
  const auto enthalpy_of = [&](const Structure& reached, const Evaluation& evaluation) {
    return evaluation.energy + options.pressure * reached.volume();
  };
  goal.passed = [&](const Structure& reached, const Evaluation& evaluation) {
    if (options.report) options.report(reached, fmt::format("Enthalpy {:.5f} eV\n", enthalpy_of(reached, evaluation)));
  };
  const Descent end = engine.descend(structure, goal);
  Relaxed relaxed{end.structure,   end.evaluation,     enthalpy_of(end.structure, end.evaluation),
                  end.evaluations, Outcome::converged, std::string(end.evaluation.breakdown)};
  if (!relaxed.cause.empty()) relaxed.outcome = Outcome::unconverged;
  if (relaxed.enthalpy_per_atom() > options.finish_below) relaxed.outcome = Outcome::rough;
  return relaxed;
}

class Relaxation {
 public:
  Relaxation(Engine& engine, const Structure& structure, const Symmetry& symmetry, const RelaxOptions& options)
      : engine_(engine),
        options_(options),
        coordinates_(structure, symmetry, options.is_cell_fixed),
        // Factorising the model costs more than the steps it saves when it is large and the engine is cheap.
        model_(engine.is_cheap() ? 90 : 2000),
        lbfgs_(coordinates_.size(), engine.is_cheap() ? 20 : 60),
        is_cheap_(engine.is_cheap()),
        wanted_{goal_for(engine, options).force, goal_for(engine, options).stress},
        most_evaluations_(goal_for(engine, options).most_evaluations),
        is_rough_phase_(!options.is_nearly_relaxed),
        request_{&symmetry, is_rough_phase_ ? rough_force : 0},
        largest_volume_(largest_expansion * structure.volume()) {
    here_.structure = trial_.structure = structure;
    here_.x.setZero(coordinates_.size());
  }

  Relaxed run() {
    std::optional<Outcome> outcome;
    if (!evaluate(here_)) outcome = Outcome::broke_down;
    while (!outcome) outcome = advance();
    if (*outcome == Outcome::unconverged && cause_.empty())
      cause_ = fmt::format("not converged in {} evaluations", evaluations_);
    const bool has_failed = *outcome == Outcome::unconverged || *outcome == Outcome::broke_down;
    if (*outcome == Outcome::unconverged && here_.evaluation.is_rough) {
      request_.force_tolerance = 0;
      evaluate(here_);
    }
    return {std::move(here_.structure), std::move(here_.evaluation), here_.enthalpy, evaluations_, *outcome,
            has_failed ? cause_ : ""};
  }

 private:
  struct Point {
    Eigen::VectorXd x, gradient;
    Structure structure;
    Evaluation evaluation;
    double enthalpy = 0;
  };

  [[nodiscard]] int atoms() const { return here_.structure.size(); }

  /// False if the model has broken down there.
  bool evaluate(Point& point) {
    ++evaluations_;
    coordinates_.place(point.x, point.structure);
    point.evaluation = engine_.evaluate(point.structure, request_);
    point.enthalpy = point.evaluation.energy + options_.pressure * point.structure.volume();
    coordinates_.gradient(point.structure, point.evaluation, options_.pressure, point.gradient);
    if (point.evaluation.breakdown.empty() && std::isfinite(point.enthalpy) && point.gradient.allFinite()) return true;
    cause_ = point.evaluation.breakdown.empty() ? "the energy or a force is not finite" : point.evaluation.breakdown;
    ++breakdowns_;
    return false;
  }

  std::optional<Outcome> advance() {
    const auto residual = coordinates_.residual(here_.structure, here_.evaluation, options_.pressure);
    if (is_rough_phase_ && residual.atoms < rough_force && residual.cell < rough_stress) return end_rough_phase();
    const double excess = std::max(residual.atoms / wanted_.atoms, residual.cell / wanted_.cell);
    if (options_.report && !is_cheap_) {
      options_.report(here_.structure,
                      fmt::format("Evaluation {}: enthalpy {:.5f} eV, force {:.3f} eV/Å, stress off by {:.2f} GPa\n",
                                  evaluations_, here_.enthalpy, residual.atoms, residual.cell / units::gpa));
    }
    const bool is_within = excess < 1 && !(is_cheap_ && is_rough_phase_);
    const bool is_out_of_evaluations = evaluations_ >= most_evaluations_;
    if (is_within && (excess < 1e-3 || is_out_of_evaluations)) return conclude();
    if (is_out_of_evaluations) return Outcome::unconverged;
    if (!renew_model()) return Outcome::broke_down;
    lbfgs_.propose(here_.gradient, solve_model_, step_);
    if (is_within && is_step_negligible()) return conclude();
    // A dear engine works only as hard as the forces that are left call for.
    if (!is_cheap_) request_.force_tolerance = excess < 4 ? 0 : std::min(rough_force, 0.02 * excess * wanted_.atoms);
    if (is_hopeless()) return Outcome::abandoned;
    if (take_step()) return std::nullopt;
    if (breakdowns_ >= most_breakdowns) return Outcome::broke_down;
    if (!lbfgs_.is_empty()) {
      lbfgs_.forget();
      return std::nullopt;
    }
    if (is_rough_phase_) return end_rough_phase();
    if (is_within) return conclude();
    cause_ = "no step lowers the enthalpy any further; the potential may not be smooth";
    return Outcome::unconverged;
  }

  std::optional<Outcome> end_rough_phase() {
    if (here_.enthalpy / atoms() > options_.finish_below) return Outcome::rough;
    is_rough_phase_ = false;
    return is_cheap_ ? refine() : std::nullopt;
  }

  std::optional<Outcome> refine() {
    request_.force_tolerance = 0;
    if (here_.evaluation.is_rough && !evaluate(here_)) return Outcome::broke_down;
    return std::nullopt;
  }

  /// Only an evaluation at full accuracy can end a relaxation.
  std::optional<Outcome> conclude() { return here_.evaluation.is_rough ? refine() : Outcome::converged; }

  /// Rebuilds the model Hessian once the structure has moved far. False if the cell is no longer a crystal's.
  bool renew_model() {
    if (model_x_.size() > 0) {
      step_ = here_.x - model_x_;
      const auto moved = coordinates_.extent_of(step_);
      if (moved.atoms < 0.4 * here_.structure.mean_spacing() && moved.cell < 0.2) return true;
    }
    const Mat3& lattice = here_.structure.lattice;
    if (!options_.is_cell_fixed &&
        (lattice * reducing_change(lattice)).colwise().norm().minCoeff() < shortest_lattice_vector) {
      cause_ = "the cell has flattened";
      return false;
    }
    if (here_.structure.volume() > largest_volume_) {
      cause_ = "the cell expands without bound";
      return false;
    }
    is_informed_ = model_x_.size() == 0 && options_.curvature.rows() == coordinates_.size();
    is_informed_ ? model_.adopt(options_.curvature) : model_.build(here_.structure, coordinates_);
    model_x_ = here_.x;
    return true;
  }

  /// In a soft solid, small forces may still be far from the minimum. Only a step that has been learned can tell.
  [[nodiscard]] bool is_step_negligible() const {
    if (is_informed_ && -here_.gradient.dot(step_) / 2 < negligible_gain * engine_.resolution().enthalpy * atoms())
      return true;
    const auto extent = coordinates_.extent_of(step_);
    const double limit = is_cheap_ ? negligible_step : negligible_dear_step;
    return !lbfgs_.is_empty() && extent.atoms < limit * here_.structure.mean_spacing() && extent.cell < limit / 2;
  }

  /// What is still to gain is judged from the last steps and from the quadratic model.
  bool is_hopeless() {
    double& earlier = recent_[steps_++ % recent_.size()];
    const double gain = std::max(earlier - here_.enthalpy, -here_.gradient.dot(step_));
    earlier = here_.enthalpy;
    return steps_ > recent_.size() && here_.enthalpy - optimism * gain > options_.give_up_above * atoms();
  }

  bool take_step() {
    auto extent = coordinates_.extent_of(step_);
    const double size =
        std::max(extent.atoms / (longest_move * here_.structure.mean_spacing()), extent.cell / largest_strain);
    double fraction = std::min(1.0, 1 / size);
    double length = size;  // in units of the longest step
    for (int attempt = 0; attempt < 8 && breakdowns_ < most_breakdowns; ++attempt) {
      step_ *= fraction;
      length *= fraction;
      trial_.x = here_.x + step_;
      fraction = 0.25;
      if (!evaluate(trial_)) continue;
      const double start_slope = here_.gradient.dot(step_);
      const double end_slope = trial_.gradient.dot(step_);
      // Truncated potentials jump at their cut-off, and rough sums are noisy. Over a short step, the slopes tell more.
      // So they do where a basis changes with the cell, which moves the energy but is not part of the stress.
      const double by_slopes = (start_slope + end_slope) / 2;
      double rise = length < 0.1 ? by_slopes : trial_.enthalpy - here_.enthalpy;
      if (!is_cheap_) rise = std::min(rise, by_slopes);
      if (rise < 0) {
        change_ = trial_.gradient - here_.gradient;
        lbfgs_.learn(step_, change_, solve_model_);
        std::swap(here_, trial_);
        return true;
      }
      if (start_slope >= 0) break;
      fraction = std::clamp(0.5 * start_slope / (start_slope - rise), 0.1, 0.5);
    }
    return false;
  }

  Engine& engine_;
  const RelaxOptions& options_;
  Coordinates coordinates_;
  ModelHessian model_;
  Lbfgs::Model solve_model_ = [this](Eigen::VectorXd& vector) { model_.solve(vector); };
  Lbfgs lbfgs_;
  bool is_cheap_;
  Coordinates::Extent wanted_;
  int most_evaluations_;
  bool is_rough_phase_;
  bool is_informed_ = false;  ///< the model Hessian is the one that was given
  Request request_;
  double largest_volume_;
  Point here_, trial_;
  Eigen::VectorXd step_, change_, model_x_;
  std::array<double, 8> recent_{};
  std::size_t steps_ = 0;
  int evaluations_ = 0;
  int breakdowns_ = 0;
  std::string cause_;
};

}  // namespace

void Convergence::declare(Settings& settings) {
  settings
      .add("force_tolerance", &force_tolerance,
           "A relaxation ends when no force is larger, in eV/Å. By default 0.001; with DFT, 0.04, 0.02 or 0.01 by its "
           "accuracy.")
      .range(1e-9, 1);
  settings
      .add("stress_tolerance", &stress_tolerance,
           "A relaxation ends when the stress is this near the pressure, in GPa. By default 0.002; with DFT, 0.3, 0.1 "
           "or 0.05.")
      .range(1e-9, 10)
      .measures(Quantity::pressure);
  settings
      .add("max_evaluations", &max_evaluations,
           "A relaxation that needs more evaluations has failed. By default 3000; with DFT, 300.")
      .range(1, 1e8);
}

Relaxed relax(Engine& engine, const Structure& structure, const Symmetry& symmetry, const RelaxOptions& options) {
  if (engine.relaxes_itself(options.pressure) && !options.is_cell_fixed && structure.pinned.empty())
    return relaxed_by(engine, structure, options);
  return Relaxation(engine, structure, symmetry, options).run();
}

}  // namespace druse
