#include "motion/car_parrinello/car_parrinello_system.hpp"

#include "base/units.hpp"

namespace druse {
namespace {

constexpr double atomic_time = 0.024188843265857;  // fs
constexpr double electrons_in_a_dalton = 1822.888486;

constexpr double heaviest_usual_mass = 400;
constexpr double most_drag = 0.05;
constexpr double fastest_vibration = 0.018;  // of hydrogen: 4000 / cm. Others go as the root of the mass.
constexpr double separation = 3;
constexpr double least_gap = 0.05 / units::hartree;
constexpr int steps_between_gaps = 250;
constexpr double look_back = 0.25;        // fs
constexpr double coldest_reference = 30;  // K

}  // namespace

CarParrinelloSystem::CarParrinelloSystem(const Method& method, const Structure& structure,
                                         const ElectronSettings& settings, Team& team, const BandDevice& device)
    : settings_(settings),
      functional_(method, structure, team, device),
      orbitals_(functional_, settings.mass_cutoff),
      atoms_(
          [this](const Structure& now) -> const Evaluation& {
            functional_.move_atoms(now);
            h_psi_.clear();
            h_psi_ = functional_.apply(orbitals_.psi(), &evaluation_, detail_);
            return evaluation_;
          },
          structure) {}

void CarParrinelloSystem::start(const std::function<void(std::string_view)>& report) {
  const auto descend = [&](Orbitals& psi) {
    find_ground_state(functional_, psi, settings_.descending, [&](int step, double error) {
      report(fmt::format("Ground state, step {}: error {:.1e} eV", step, error * units::hartree));
    });
  };
  Orbitals psi = functional_.starting_orbitals();
  descend(psi);
  orbitals_.place(std::move(psi));
  check_gap();

  double total_mass = 0;
  double lightest = std::numeric_limits<double>::infinity();
  for (const Element element : structure().elements) {
    total_mass += element.mass() * electrons_in_a_dalton;
    lightest = std::min(lightest, element.mass());
  }
  // The slowest orbital has omega^2 = f gap / mu.
  const double by_gap = functional_.electrons_in_a_band() * gap_ * lightest / square(separation * fastest_vibration);
  const double unit_drag = orbitals_.dragged_mass() / total_mass;
  orbitals_.mass = settings_.mass.value_or(std::floor(std::min({heaviest_usual_mass, by_gap, most_drag / unit_drag})));
  orbitals_.mass = std::max(orbitals_.mass, 1.0);
  drag_ = orbitals_.mass * unit_drag;

  if (atoms_.kinetic_energy(0) == 0) return;
  EngineSystem before = atoms_;
  before.drift(-look_back);
  functional_.move_atoms(before.structure());
  Orbitals earlier;
  for (const BlockPtr& block : orbitals_.psi()) earlier.push_back(functional_.space().scaled(*block, {}));
  descend(earlier);
  orbitals_.come_from(earlier, look_back / atomic_time);
}

double CarParrinelloSystem::gap() const { return gap_ * units::hartree; }

/// A fifth of the longest stable step, or so: the fastest orbital has omega^2 = f (E_c + the potential's depth) / mu.
double CarParrinelloSystem::usual_timestep() const {
  const double step = 0.25 * std::sqrt(orbitals_.mass * std::min(1.0, 1.25 / settings_.mass_cutoff)) * atomic_time;
  return std::max(std::floor(1000 * step), 1.0) / 1000;
}

void CarParrinelloSystem::check_gap() {
  gap_ = functional_.gap(orbitals_.psi());
  if (gap_ > least_gap) return;
  fail(
      "the gap at Γ is {:.3f} eV, too small for orbitals to follow the atoms; use --method born-oppenheimer, which has "
      "smearing, or --repeat for a larger cell",
      std::max(gap(), 0.0));
}

void CarParrinelloSystem::update_forces(Detail detail) {
  detail_ = detail;
  atoms_.update_forces(detail);
  if (updates_ > 0 && updates_ % steps_between_gaps == 0) check_gap();
  ++updates_;
}

void CarParrinelloSystem::kick(double time) {
  atoms_.kick(time);
  orbitals_.kick(h_psi_, time / atomic_time);
}

void CarParrinelloSystem::drift(double time) {
  atoms_.drift(time);
  orbitals_.drift(time / atomic_time);
}

void CarParrinelloSystem::constrain_velocities() {
  // The next drift takes out the same, so this is needed only where the velocities are looked at.
  if (detail_ == Detail::forces && !settings_.has_thermostat) return;
  orbitals_.constrain_velocities();
  hottest_ = std::max(
      {hottest_, atoms_.kinetic_energy(0), atoms_.degrees_of_freedom(0) * units::boltzmann * coldest_reference / 2});
  const double energy = kinetic_energy(electron_group);
  if (energy < 5 * following_energy(hottest_) + 0.1 * hottest_) return;
  fail(
      "the orbitals have heated up to {:.3g} eV, where following the atoms takes about {:.3g} eV, so the forces are no "
      "longer right; use an --electron-mass under {:g}{}, or --method born-oppenheimer",
      energy, following_energy(hottest_), orbitals_.mass, settings_.has_thermostat ? "" : ", --electron-thermostat");
}

void CarParrinelloSystem::scale_velocities(int group, double factor) {
  group == electron_group ? orbitals_.scale_velocities(factor) : atoms_.scale_velocities(group, factor);
}

/// Orbitals get no noise.
void CarParrinelloSystem::mix_velocities(int group, double kept, double thermal_energy, Random& random) {
  if (group != electron_group) atoms_.mix_velocities(group, kept, thermal_energy, random);
}

void CarParrinelloSystem::stretch(const Mat3& /*by*/) { fail("Car-Parrinello needs a fixed cell"); }

/// For the orbitals, as many as they need to follow the atoms.
double CarParrinelloSystem::degrees_of_freedom(int /*group*/) const { return atoms_.degrees_of_freedom(0); }

double CarParrinelloSystem::kinetic_energy(int group) const {
  return group == electron_group ? orbitals_.kinetic_energy() * units::hartree : atoms_.kinetic_energy(group);
}

Readings CarParrinelloSystem::readings() const {
  Readings now = atoms_.readings();
  now.fictitious = kinetic_energy(electron_group);
  return now;
}

Document CarParrinelloSystem::checkpoint() {
  return {{"atoms", atoms_.checkpoint()},
          {"electrons", orbitals_.checkpoint()},
          {"updates", updates_},
          {"gap", gap_},
          {"drag", drag_},
          {"hottest", hottest_}};
}

void CarParrinelloSystem::restore(const Document& checkpoint) {
  atoms_.restore(checkpoint.at("atoms"));
  orbitals_.restore(checkpoint.at("electrons"));
  updates_ = checkpoint.at("updates");
  gap_ = checkpoint.at("gap");
  drag_ = checkpoint.at("drag");
  hottest_ = checkpoint.at("hottest");
  functional_.move_atoms(structure());
  h_psi_ = functional_.apply(orbitals_.psi());
}

}  // namespace druse
