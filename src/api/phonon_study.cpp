#include "api/phonon_study.hpp"

#include "api/one_structure.hpp"
#include "base/units.hpp"
#include "motion/phonons/thermal.hpp"
#include "search/force_tasks.hpp"
#include "search/spin_orders.hpp"

namespace druse {
namespace {

/// What an engine can afford, and how far its forces can be trusted.
struct PhononBudget {
  double width;  ///< Å
  int ample_atoms;
  double displacement;  ///< Å
  double noise;         ///< THz
  phonons::Breadth breadth;
};

PhononBudget phonon_budget_of(const Engine& engine) {
  if (engine.is_cheap()) return {20, 1500, 0.01, 0.15, {4, 8, 200}};
  return {7.5, 32, 0.02, 0.3, {2, 2, 24}};
}

phonons::Supercell supercell_for(const Structure& labelled, const PhononMethod& method, const PhononBudget& budget) {
  phonons::Crystal crystal = phonons::Crystal::of(labelled);
  if (!method.repeat.empty()) {
    if (method.width) fail("--repeat and --width both set the supercell; drop one of the two");
    const Vec3 counts = repeat_counts(method.repeat);
    phonons::Supercell::check_size(crystal, counts.prod() * labelled.size() / crystal.cell.size());
    const IntMat3 multiple = crystal.given_axes * counts.cast<int>().asDiagonal();
    return {std::move(crystal), multiple};
  }
  const IntMat3 multiple = phonons::multiple_across(crystal, method.width.value_or(budget.width), budget.ample_atoms);
  phonons::Supercell::check_size(crystal, std::abs(multiple.cast<double>().determinant()));
  return {std::move(crystal), multiple};
}

/// Without the digits that only make a file long.
template <class Numbers>
std::vector<double> to_six_places(const Numbers& numbers) {
  std::vector<double> shortened(numbers.begin(), numbers.end());
  for (double& number : shortened) number = std::round(1e6 * number) / 1e6 + 0.0;
  return shortened;
}

Document dispersion_document(const phonons::Spectrum& spectrum) {
  std::vector<double> distances;
  std::vector<std::vector<double>> wave_vectors;
  std::vector<std::vector<double>> frequencies;
  Document dispersion;
  for (std::size_t i = 0; const auto& [q, distance, name] : spectrum.path) {
    distances.push_back(distance);
    wave_vectors.push_back(to_six_places(q));
    frequencies.push_back(to_six_places(spectrum.along_path[i++].frequencies));
    if (!name.empty()) dispersion["labels"].push_back({{"distance", distance}, {"name", name}, {"index", i - 1}});
  }
  dispersion["distances"] = distances;
  dispersion["wave_vectors"] = wave_vectors;
  dispersion["frequencies_thz"] = frequencies;
  return dispersion;
}

Document thermal_document(const phonons::Spectrum& spectrum, std::span<const double> temperatures) {
  static constexpr std::array<double, 9> usual = {0, 100, 200, 300, 400, 500, 600, 800, 1000};
  Document rows;
  for (const double temperature : temperatures.empty() ? usual : temperatures) {
    const phonons::ThermalProperties properties = phonons::thermal_properties(spectrum.on_mesh, temperature);
    Document& row = rows.emplace_back();
    row["temperature_k"] = temperature;
    row["free_energy_ev_per_atom"] = properties.free_energy;
    row["entropy_kb_per_atom"] = properties.entropy;
    row["heat_capacity_kb_per_atom"] = properties.heat_capacity;
  }
  return rows;
}

}  // namespace

void PhononMethod::declare(Settings& settings) {
  settings
      .add("width", &width,
           "The supercell keeps each atom this far from its images, in Å. By default 20, and 7.5 for DFT or an outside "
           "engine.")
      .range(1, 100)
      .measures(Quantity::length);
  settings.add("repeat", &repeat, "In place of `width`: the supercell in cells of the file, such as `4` or `4x4x2`.");
  settings
      .add("displacement", &displacement,
           "How far an atom is moved, in Å. By default 0.01, and 0.02 for DFT or an outside engine.")
      .range(1e-5, 0.2)
      .measures(Quantity::length);
  settings
      .add("q_spacing", &q_spacing,
           "The longest step of the mesh for the density of states and the free energy, in 1/Å, with the 2π.")
      .range(0.005, 10);
  settings
      .add("temperatures", &temperatures, "For the thermal properties, in K, such as `300,1500`. By default 0 to 1000.")
      .range(0, 1e5);
}

PhononStudy PhononStudy::of(const Record& record, const PhononMethod& method, const PhononSite& site) {
  const PhononBudget budget = phonon_budget_of(site.engine());
  const Composition composition = record.structure.composition();
  phonons::Supercell supercell =
      supercell_for(SpinOrder{record.structure, record.reversed_spins}.labelled(), method, budget);
  const Structure cell = SpinOrder::in(supercell.crystal().cell, composition).structure;
  const double length = method.displacement.value_or(budget.displacement);
  const std::vector<phonons::Displacement> displacements = phonons::displacements_for(supercell, length);
  const int count = static_cast<int>(displacements.size());

  const ForceTasks tasks{composition.with_units(1), site.stage, site.size_of_each(count), site.engine().is_cheap()};
  const std::string title = fmt::format("Phonons of {}, {}, in a supercell of {} atoms", cell.composition().formula(),
                                        supercell.crystal().group.short_symbol, supercell.size());
  if (!tasks.is_short) site.progress.say(fmt::format("{}: {} evaluations.", title, count + 1));
  auto [at_rest, forces] = tasks.run(site.executor, supercell, displacements, [&](int done) {
    if (site.is_interrupted) fail("interrupted");
    site.progress.show(fmt::format("{}: {} of {} evaluations done", title, done, count + 1));
  });
  at_rest.structure = cell;

  std::vector<double> masses(cell.size());
  std::ranges::transform(cell.elements, masses.begin(), &Element::mass);
  phonons::DynamicalMatrix matrix(supercell, {supercell, displacements, forces}, std::move(masses));
  Team team(site.threads);
  phonons::Spectrum spectrum(supercell, matrix, method.q_spacing, team);
  return {std::move(supercell), std::move(matrix), std::move(spectrum), std::move(at_rest), count, length,
          budget.noise};
}

std::vector<PhononStudy::Lead> PhononStudy::ways_down(const Record& record, const PhononSite& site) const {
  std::vector<Lead> leads;
  const Composition composition = record.structure.composition();
  for (auto& [structure, q] :
       phonons::distortions_of(supercell, matrix, spectrum, noise, phonon_budget_of(site.engine()).breadth)) {
    Job job = site.problem.job_on(record, {.origin = Operator::phonon, .stage = site.stage, .symmetry = Kept::all});
    job.record.units = job.order.units = site.problem.units_of(SpinOrder::in(structure, composition).structure);
    job.record.job = fmt::format("phonon {} {}", record.id, leads.size() + 1);
    job.order.parents = {std::move(structure)};
    leads.push_back({std::move(job), q});
  }
  return leads;
}

Document PhononStudy::describe(std::span<const double> temperatures, double pressure) const {
  Document all = druse::describe(at_rest.structure, 1e-3);
  all["version"] = format_version;
  all["enthalpy_ev_per_atom"] = at_rest.enthalpy_per_atom(pressure);
  double force = 0;
  for (const Vec3& each : at_rest.forces) force = std::max(force, each.norm());
  all["residual_force_ev_per_a"] = force;
  all["residual_stress_gpa"] = (at_rest.stress + pressure * Mat3::Identity()).cwiseAbs().maxCoeff() / units::gpa;

  all["verdict"] = name_of(verdict());
  all["lowest_thz"] = spectrum.lowest();
  all["lowest_at"] = to_six_places(spectrum.softest().q);
  all["highest_thz"] = spectrum.highest();
  all["noise_thz"] = noise;
  all["zero_point_ev_per_atom"] = phonons::thermal_properties(spectrum.on_mesh, 0).free_energy;

  all["supercell_atoms"] = supercell.size();
  all["supercell_width_a"] = supercell.width();
  for (int axis = 0; axis < 3; ++axis)
    all["supercell_axes"].push_back(std::span(supercell.multiple().col(axis).data(), 3));
  all["displacements"] = displacements;
  all["displacement_a"] = displacement;
  all["mesh"] = std::span(spectrum.divisions.data(), 3);

  all["dispersion"] = dispersion_document(spectrum);
  const phonons::DensityOfStates density = phonons::density_of_states(spectrum.on_mesh);
  all["dos"]["thz"] = to_six_places(density.frequencies);
  all["dos"]["states"] = to_six_places(density.states);
  all["thermal"] = thermal_document(spectrum, temperatures);
  return all;
}

}  // namespace druse
