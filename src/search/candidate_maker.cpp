#include "search/candidate_maker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "crystal/lattice.hpp"
#include "crystal/symmetry_finder.hpp"
#include "motion/curvature.hpp"
#include "search/generator.hpp"
#include "search/job_engine.hpp"
#include "search/spin_orders.hpp"

namespace druse {
namespace {

constexpr double shake_amplitude = 0.03;  // in mean spacings
constexpr double shake_strain = 0.005;
constexpr double sample_tolerance = 0.15;  // eV/Å; the errors are several times smaller

/// Symmetry that a relaxation only approaches is looked for within this, in Å, and kept if it costs no enthalpy.
constexpr double hidden_symmetry_tolerance = 0.05;

/// An engine that is no sharper than the second, in eV/atom, leaves soft distortions as large as the first.
constexpr double loose_symmetry_tolerance = 0.15;
constexpr double loose_symmetry_rise = 1e-3;
constexpr double negligible_enthalpy = 0.03;  // of a cheap engine's resolution

Candidate generated(const Order& order, const Composition& composition, Random& random) {
  Packing packing = order.packing;
  packing.volume_per_atom *= random.log_uniform(1.05, 1.5);
  const PrimitiveGroup& group = PrimitiveGroup::get(order.group);
  auto structure = random_structure(composition, group, packing, random, 120);
  if (!structure) fail("the atoms do not fit in the space group at their least distances");
  Symmetry symmetry(*structure, group.operations, 1e-4);
  return {std::move(*structure), std::move(symmetry)};
}

Candidate keeping(Kept symmetry, Structure structure, Random& random) {
  if (symmetry == Kept::none) return without_symmetry(std::move(structure));
  return symmetry == Kept::all ? with_own_symmetry(std::move(structure), 1e-3)
                               : in_random_subgroup(std::move(structure), random);
}

Candidate mutated(const Order& order, int atoms, Random& random) {
  Structure parent = grown_to(order.parents.at(0), atoms, random);
  const double spacing = parent.mean_spacing();
  Candidate child = keeping(order.symmetry, std::move(parent), random);
  const bool has_exchanged = order.origin != Operator::exchange || exchange_atoms(child, random);
  if (!has_exchanged && order.symmetry != Kept::all) {
    child = without_symmetry(std::move(child.structure));
    exchange_atoms(child, random);
  }
  if (order.origin == Operator::soft_mode) follow_soft_mode(child, random);
  if (order.origin == Operator::hop) hop_to_holes(child, order.packing, random);
  // Every child is rattled a little. A strain alone would relax straight back, so it comes with a harder rattle.
  const bool is_strained = order.origin == Operator::lattice;
  double amplitude = is_strained ? random.uniform(0.28, 0.55) : 0.1;
  if (order.origin == Operator::subgroup || !has_exchanged) amplitude = random.log_uniform(0.1, 0.5);
  rattle(child, amplitude * spacing, is_strained ? random.uniform(0.15, 0.4) : 0.3 * amplitude, random);
  return child;
}

Candidate shaken(const Order& order, Random& random) {
  Structure structure = order.parents.at(0);
  if (order.doubling > 0) structure = in_reduced_cell(supercell(structure, sublattices(2).at(order.doubling - 1)));
  Candidate candidate = without_symmetry(std::move(structure));
  rattle(candidate, shake_amplitude * candidate.structure.mean_spacing(), shake_strain, random);
  return candidate;
}

Candidate with_other_atoms(const Order& order, const Composition& composition, Random& random) {
  const Structure& parent = order.parents.at(0);
  Structure changed = recomposed(grown_to(parent, order.multiple * parent.size(), random), composition, random);
  Candidate child =
      order.symmetry == Kept::none ? without_symmetry(std::move(changed)) : with_own_symmetry(std::move(changed), 1e-3);
  rattle(child, 0.05 * child.structure.mean_spacing(), 0.02, random);
  return child;
}

Candidate made(const Order& order, const Composition& composition) {
  Random random(order.seed);
  if (order.origin == Operator::random) return generated(order, composition, random);
  if (order.origin == Operator::shake) return shaken(order, random);
  if (static_cast<int>(order.origin) >= shared_operators)
    return keeping(order.symmetry, in_reduced_cell(order.parents.at(0)), random);
  const auto spliced = [&] {
    const Structure first = grown_to(order.parents.at(0), composition.atoms(), random);
    const Structure second = grown_to(order.parents.at(1), composition.atoms(), random);
    return without_symmetry(cut_and_splice(first, second, order.packing, random));
  };
  const auto changed = [&] {
    return changes_composition(order.origin) ? with_other_atoms(order, composition, random)
                                             : mutated(order, composition.atoms(), random);
  };
  Candidate child = order.origin == Operator::crossover ? spliced() : changed();
  // Some room lets the atoms pass each other as the cell closes in again.
  child.structure.lattice *= std::cbrt(random.uniform(1, 1.3));
  push_apart(child.structure, child.symmetry, order.packing, 15);
  return child;
}

/// Replaces a converged structure by its primitive cell, with any symmetry that it has all but reached made exact.
void idealise(Relaxed& relaxed, const Symmetry& kept, Engine& engine, RelaxOptions options) {
  options.is_nearly_relaxed = true;
  options.curvature = {};
  options.give_up_above = std::numeric_limits<double>::infinity();
  const double resolution = engine.resolution().enthalpy;
  const double usual_rise =
      engine.is_cheap() ? std::max(negligible_enthalpy * resolution, engine.resolution().accuracy) : resolution;
  std::size_t refused = 0;  // the operations of the last attempt
  for (const auto& [tolerance, allowed_rise] : {std::pair(loose_symmetry_tolerance, loose_symmetry_rise),
                                                {hidden_symmetry_tolerance, usual_rise},
                                                {usual_symmetry_tolerance / 10, usual_rise}}) {
    if (allowed_rise > resolution) continue;
    const FoundSymmetry found(relaxed.structure, tolerance);
    const std::size_t operations =
        found.primitive_operations().size() * relaxed.structure.size() / found.primitive().size();
    if (found.primitive().size() == relaxed.structure.size() && operations <= kept.operations().size()) return;
    if (std::exchange(refused, operations) == operations && allowed_rise <= loose_symmetry_rise) continue;
    const std::optional<Candidate> ideal = idealised(found);
    if (!ideal) continue;
    Relaxed again;
    try {
      again = relax(engine, ideal->structure, ideal->symmetry, options);
    } catch (const Fault& fault) {
      if (fault.hope() != Hope::none) throw;
      return;  // what it has is sound
    }
    again.evaluations = relaxed.evaluations += again.evaluations;
    if (again.outcome == Outcome::converged && again.enthalpy_per_atom() < relaxed.enthalpy_per_atom() + allowed_rise) {
      relaxed = std::move(again);
      return;
    }
  }
}

/// A dear relaxation stops well short of the bottom, and its mesh differs without symmetry. So a saddle point shows
/// only in that the distortion has grown, and that the enthalpy is lower too.
bool has_fallen(const Order& shake, const Structure& start, const Relaxed& relaxed) {
  const Fingerprint parent = Fingerprint::of(shake.parents.at(0));
  return relaxed.enthalpy_per_atom() < shake.finish_below &&
         distance(Fingerprint::of(relaxed.structure), parent) > distance(Fingerprint::of(start), parent);
}

Status status_after(Outcome outcome) {
  if (outcome == Outcome::converged) return Status::relaxed;
  if (outcome == Outcome::rough) return Status::rough;
  return outcome == Outcome::abandoned ? Status::abandoned : Status::failed;
}

/// A structure that fails is kept too, so that it is not chosen again.
Record sampled(const Structure& structure, double pressure, Engine& engine) {
  const Observation seen = Observation::of(
      structure, engine.evaluate(structure, {.force_tolerance = engine.is_cheap() ? 0 : sample_tolerance}));
  return {.status = seen.breakdown.empty() ? Status::sampled : Status::failed,
          .note = seen.breakdown,
          .enthalpy = seen.enthalpy_per_atom(pressure),
          .space_group = find_space_group(structure),
          .evaluations = 1,
          .structure = structure,
          .fingerprint = Fingerprint::of(structure)};
}

}  // namespace

Eigen::MatrixXd curvature_at_start(const Order& order, const Workshop& workshop, const Engine& model) {
  try {
    const Composition cell = workshop.blocks.cell(order.units);
    const Candidate start = made(order, cell);
    const auto engine = model.clone();
    JobEngine without_spins(*engine, cell);
    return curvature_of(without_spins, start.structure, start.symmetry, workshop.pressure);
  } catch (const Error&) {
    return {};  // the job will fail by itself, and say why
  }
}

Attempt carry_out(const Order& order, const Workshop& workshop, Engine& engine) {
  Record record;
  std::optional<Hope> hope;
  const auto marked = [&](Record own) {
    if (!own.fingerprint.values.empty())
      own.fingerprint = workshop.blocks.marked(std::move(own.fingerprint), order.units);
    return own;
  };
  try {
    engine.reset();
    if (order.is_sample()) return {marked(sampled(order.parents.at(0), workshop.pressure, engine))};
    const Composition cell = workshop.blocks.cell(order.units);
    const Candidate candidate = made(order, cell);
    const RelaxOptions options{.pressure = workshop.pressure,
                               .is_cell_fixed = false,
                               .convergence = workshop.convergence,
                               .give_up_above = order.give_up_above,
                               .finish_below = order.finish_below,
                               .is_nearly_relaxed = order.origin == Operator::shake,
                               .curvature = order.curvature};
    Relaxed relaxed = relax(engine, candidate.structure, candidate.symmetry, options);
    record.evaluations = relaxed.evaluations;
    Status status = status_after(relaxed.outcome);
    if (status == Status::failed) fail("{}", relaxed.cause);
    if (relaxed.evaluation.energy == 0) fail("no two atoms are within the potential's range");
    if (order.origin == Operator::shake && !engine.is_cheap() && !has_fallen(order, candidate.structure, relaxed))
      status = Status::abandoned;
    const Symmetry* kept = engine.relaxes_itself(workshop.pressure) ? nullptr : &candidate.symmetry;
    if (status == Status::rough) record.fingerprint = Fingerprint::of(relaxed.structure, kept);
    if (status == Status::relaxed) {
      idealise(relaxed, candidate.symmetry, engine, options);
      record.fingerprint = Fingerprint::of(relaxed.structure);
    }
    SpinOrder found = SpinOrder::in(in_reduced_cell(relaxed.structure), cell);
    if (!found.reversed.empty() && !relaxed.evaluation.is_magnetic) status = Status::abandoned;
    record.space_group = find_space_group(found.structure);
    record.structure = std::move(found.structure);
    record.reversed_spins = std::move(found.reversed);
    record.evaluations = relaxed.evaluations;
    record.enthalpy = relaxed.enthalpy_per_atom();
    if (const Document& details = relaxed.evaluation.details; details.contains("band_gap_ev"))
      record.band_gap = details["band_gap_ev"];
    record.status = status;
  } catch (const Error& error) {
    record.note = error.what();
    record.fingerprint = {};
    if (const auto* fault = dynamic_cast<const Fault*>(&error)) hope = fault->hope();
  }
  return {marked(std::move(record)), hope};
}

}  // namespace druse
