#include "motion/molecular/molecular_system.hpp"

#include <numeric>

#include "base/matrix_bytes.hpp"
#include "base/units.hpp"

namespace druse::molecular {
namespace {

constexpr double largest_stretch = 0.17;
constexpr double coldest_lists = 50;  // K: a start at rest soon warms up

/// Lists are planned for the temperature when they are made, so in these steps they are made anew.
constexpr std::array warming_steps = {10, 25, 50, 100, 200};

/// Three normal numbers from one draw, by a table of quantiles that is scaled to unit variance.
Point normal_point(Random& random) {
  constexpr unsigned bits = 14;
  constexpr std::size_t size = 1U << bits;
  static const std::vector<float> quantiles = [] {
    Eigen::ArrayXd values = Eigen::ArrayXd::Zero(size);
    for (std::size_t i = size / 2; i < size; ++i) {
      double x = values[static_cast<int>(i) - 1] * (i > size / 2 ? 1 : 0);
      for (int step = 0; step < 6; ++step) {
        x += ((static_cast<double>(i) + 0.5) / size - std::erfc(-x / std::numbers::sqrt2) / 2) * std::exp(x * x / 2) *
             std::sqrt(2 * std::numbers::pi);
      }
      values[static_cast<int>(size - 1 - i)] = -(values[static_cast<int>(i)] = x);
    }
    values /= std::sqrt(values.square().mean());
    return std::vector<float>(values.begin(), values.end());
  }();
  const std::uint64_t draw = random.bits();
  return Point{quantiles[draw % size], quantiles[(draw >> bits) % size], quantiles[(draw >> 2 * bits) % size], 0};
}

Point times(const std::array<Point, 3>& columns, Point p) {
  return p[0] * columns[0] + p[1] * columns[1] + p[2] * columns[2];
}

std::array<Point, 3> columns_of(const Mat3& m) { return {narrowed(m.col(0)), narrowed(m.col(1)), narrowed(m.col(2))}; }

}  // namespace

MolecularSystem::MolecularSystem(const Model& model, MotionSettings settings, Team& team)
    : model_(model),
      settings_(std::move(settings)),
      team_(team),
      field_(model, team, settings_.placement),
      constraints_(model.topology, settings_.lincs, true, team),
      planner_(model.topology, model.nonbonded, settings_.tolerance, settings_.timestep,
               settings_.placement.pairs ? device_lists : host_lists),
      masses_(model.topology.of_each_atom<float>(&Atom::mass)),
      inverse_masses_(masses_),
      baths_(runs_of(settings_.baths)),
      resting_(runs_of(settings_.resting)),
      now_(model.start),
      trial_(masses_.size()) {
  now_.velocities.resize(masses_.size());
  for (std::size_t atom = 0; atom < masses_.size(); ++atom) {
    inverse_masses_[atom] = masses_[atom] > 0 ? 1 / masses_[atom] : 0;
    if (masses_[atom] == 0) now_.velocities[atom] = Point{};
  }
  count_freedoms();
  if (const auto& field = field_.device_field(); field && settings_.placement.update)
    on_device_.emplace(settings_.placement.device, *field, inverse_masses_, constraints_);
  // A file's rounding would otherwise turn into velocities in the first step.
  constraints_.restore(now_.positions);
  if (!model.start.velocities.empty()) constraints_.constrain(now_.positions, now_.velocities, -settings_.timestep);
  for (int atom = 0; atom < model.topology.atoms; ++atom) {
    if (!std::isfinite(dot(now_.positions[atom], now_.velocities[atom])))
      fail("the constraints of {} cannot be met at the start; is the step too long, or the molecule far out of shape?",
           model.topology.describe_atom(atom));
  }
}

std::vector<MolecularSystem::Runs> MolecularSystem::runs_of(const Division& division) {
  std::vector<Runs> groups(division.count + 1);
  for (int atom = 0; atom < std::ssize(division.of_atoms); ++atom) {
    Runs& runs = groups[division.of_atoms[atom]];
    if (runs.empty() || runs.back().end != atom || atom % atoms_for_a_thread == 0) runs.push_back({atom, atom});
    ++runs.back().end;
  }
  groups.pop_back();
  return groups;
}

/// A constraint takes half of a freedom from each atom, and a resting group takes three from its atoms in proportion.
void MolecularSystem::count_freedoms() {
  std::vector<double> own(masses_.size());
  std::ranges::transform(masses_, own.begin(), [](float mass) { return mass > 0 ? 3 : 0; });
  model_.topology.for_each_molecule([&](const Molecule& molecule, int first) {
    for (const Constraint& constraint : molecule.constraints) {
      for (const int atom : {constraint.first, constraint.second}) own[first + atom] -= 0.5;
    }
    for (const RigidWater& water : molecule.waters) {
      for (int atom = water.oxygen; atom < water.oxygen + 3; ++atom) own[first + atom] -= 1;
    }
  });
  const Division& resting = settings_.resting;
  std::vector<double> totals(resting.count + 1);
  for (std::size_t atom = 0; atom < own.size(); ++atom) totals[resting.of_atoms[atom]] += own[atom];
  freedoms_.assign(baths_.size(), 0);
  for (std::size_t atom = 0; atom < own.size(); ++atom) {
    const int group = resting.of_atoms[atom];
    const bool rests = settings_.resting_every > 0 && group < resting.count && totals[group] > 0;
    freedoms_[settings_.baths.of_atoms[atom]] += own[atom] * (rests ? 1 - 3 / totals[group] : 1);
  }
  readings_.freedoms = std::accumulate(freedoms_.begin(), freedoms_.end(), 0.0);
  if (std::ranges::min(freedoms_) <= 0) fail("nothing can move in the system, or in one of its temperature groups");
}

const Configuration& MolecularSystem::configuration() const {
  if (!on_device_ || home_ != Home::device) return now_;
  home_ = Home::both;
  if (const auto fault = on_device_->download(now_)) blow_up(fault->atom, fault->steps_ago);
  return now_;
}

/// To be changed there.
void MolecularSystem::take_to_host() {
  static_cast<void>(configuration());
  home_ = Home::host;
}

DeviceUpdate* MolecularSystem::take_to_device() {
  if (!on_device_) return nullptr;
  if (std::exchange(home_, Home::device) == Home::host) on_device_->upload(now_);
  return &*on_device_;
}

double MolecularSystem::volume() const { return now_.box.determinant() * std::pow(units::nm, 3); }

void MolecularSystem::stop_centres() {
  if (settings_.resting_every == 0) return;
  take_to_host();
  for (const Runs& runs : resting_) {
    Vec3 momentum = Vec3::Zero();
    double mass = 0;
    for (const auto [first, end] : runs) {
      for (int atom = first; atom < end; ++atom) {
        momentum += masses_[atom] * widened(now_.velocities[atom]);
        mass += masses_[atom];
      }
    }
    const Point centre = narrowed(momentum / mass);
    for (const auto [first, end] : runs) {
      for (int atom = first; atom < end; ++atom) now_.velocities[atom] -= masses_[atom] > 0 ? centre : Point{};
    }
  }
}

void MolecularSystem::search() {
  if (settings_.fixed_lists) {
    lists_ = *settings_.fixed_lists;
  } else {
    double kinetic = 0;
    for (int group = 0; group < std::ssize(baths_); ++group) kinetic += kinetic_energy(group);
    const double temperature = 2 * kinetic / (readings_.freedoms * units::boltzmann);
    lists_ = planner_.plan_for(std::max({temperature, settings_.bath_temperature, coldest_lists}),
                               local_density(now_.positions, now_.box, model_.nonbonded.cutoff()));
  }
  field_.search(now_, lists_.outer_reach);
  list_age_ = 0;
}

void MolecularSystem::update_forces(Detail detail) {
  if (updates_ > 0 && settings_.resting_every > 0 && updates_ % settings_.resting_every == 0) stop_centres();
  if (!settings_.fixed_lists && std::ranges::count(warming_steps, updates_) > 0) list_age_ = lists_.outer_steps;
  ++updates_;
  evaluate(detail);
}

void MolecularSystem::evaluate(Detail detail) {
  const bool is_search_due = list_age_ >= lists_.outer_steps;
  const bool stays = home_ == Home::device && settings_.placement.has_all_forces() && !is_search_due;
  if (!stays) {
    take_to_host();
    field_.place_sites(now_.positions);
  }
  if (is_search_due) search();
  if (list_age_++ % lists_.inner_steps == 0) field_.prune(lists_.inner_reach);
  stays ? field_.evaluate_on_device(now_.box, detail) : field_.evaluate(now_, detail);
  if (detail != Detail::forces) measure();
}

void MolecularSystem::measure() {
  const Points& velocities = configuration().velocities;
  const Points& forces = field_.forces();
  const auto time = static_cast<float>(settings_.timestep);
  const int atoms = model_.topology.atoms;
  const auto unconstrained = [&](int atom) { return velocities[atom] + (time * inverse_masses_[atom]) * forces[atom]; };
  team_.for_pieces(atoms, atoms_for_a_thread, [&](int first, int end) {
    for (int atom = first; atom < end; ++atom) trial_[atom] = unconstrained(atom);
  });
  constraints_.constrain(now_.positions, trial_, time);
  std::vector<std::array<Mat3, 2>> parts((atoms + atoms_for_a_thread - 1) / atoms_for_a_thread);
  team_.for_pieces(atoms, atoms_for_a_thread, [&](int first, int end) {
    OuterProducts flux;
    OuterProducts impulses;
    for (int atom = first; atom < end; ++atom) {
      if (!std::isfinite(dot(trial_[atom], trial_[atom]))) blow_up(atom);
      flux.add(masses_[atom] * now_.velocities[atom], now_.velocities[atom]);
      flux.add(masses_[atom] * trial_[atom], trial_[atom]);
      impulses.add(now_.positions[atom], masses_[atom] * (trial_[atom] - unconstrained(atom)));
    }
    parts[first / atoms_for_a_thread] = {flux.sum() / 2, impulses.sum() / time};
  });
  Mat3 flux = Mat3::Zero();
  Mat3 virial = field_.tally().virial;
  for (const auto& part : parts) {
    flux += part[0];
    virial += part[1];
  }
  readings_.potential = field_.potential_energy() * units::kj_per_mol;
  readings_.kinetic = flux.trace() / 2 * units::kj_per_mol;
  readings_.pressure = (flux + (virial + virial.transpose()) / 2) * units::kj_per_mol / volume();
}

/// Where a constraint has failed, the cause is usually the largest acceleration nearby.
void MolecularSystem::blow_up(int atom, int steps_ago) const {
  const auto flight = [&](int own) {
    const double move = widened(field_.forces()[own]).norm() * inverse_masses_[own];
    return std::isnan(move) ? std::numeric_limits<double>::infinity() : move;
  };
  int culprit = atom;
  for (int other = std::max(atom - 4, 0); other < std::min(atom + 5, model_.topology.atoms); ++other)
    culprit = flight(other) > flight(culprit) ? other : culprit;
  fail(
      "the run has blown up{}: {} has a force of {:.3g} kJ/mol/nm, and moves too far in one step. Minimise the energy "
      "first, or use a shorter step",
      steps_ago > 0 ? fmt::format(", {} steps ago", steps_ago) : "", field_.describe_contact(now_, culprit),
      std::fmin(widened(field_.forces()[culprit]).norm(), std::numeric_limits<double>::infinity()));
}

void MolecularSystem::kick(double time) {
  const auto step = static_cast<float>(time / units::ps);
  if (DeviceUpdate* device = take_to_device()) return device->kick(step);
  const Point* const forces = field_.forces().data();
  team_.for_pieces(model_.topology.atoms, atoms_for_a_thread, [&](int first, int end) {
    Point* const velocities = now_.velocities.data();
    const float* const inverse_masses = inverse_masses_.data();
    for (int atom = first; atom < end; ++atom) velocities[atom] += (step * inverse_masses[atom]) * forces[atom];
  });
}

void MolecularSystem::drift(double time) {
  const auto step = static_cast<float>(time / units::ps);
  const auto fastest = static_cast<float>(square(longest_flight / units::nm / settings_.timestep));
  if (DeviceUpdate* device = take_to_device()) return device->drift(step, fastest);
  constraints_.constrain(now_.positions, now_.velocities, step);
  const auto is_slow = [&](Point velocity) { return velocity * velocity < fastest; };
  std::atomic<bool> holds = true;
  team_.for_pieces(model_.topology.atoms, atoms_for_a_thread, [&, step](int first, int end) {
    const Point* const velocities = now_.velocities.data();
    const Point* const positions = now_.positions.data();
    Point* const moved = trial_.data();
    auto all_slow = is_slow(Point{});
    for (int atom = first; atom < end; ++atom) {
      all_slow &= is_slow(velocities[atom]);
      moved[atom] = positions[atom] + step * velocities[atom];
    }
    if ((all_slow[0] & all_slow[1] & all_slow[2]) == 0) holds = false;
  });
  for (int atom = 0; !holds; ++atom) {
    const auto slow = is_slow(now_.velocities[atom]);
    if ((slow[0] & slow[1] & slow[2]) == 0) blow_up(atom);
  }
  now_.positions.swap(trial_);
}

void MolecularSystem::scale_velocities(int group, double factor) {
  take_to_host();
  // The change is small, and so keeps its precision.
  const auto change = static_cast<float>(factor - 1);
  for (const auto [first, end] : baths_[group]) {
    for (Point& velocity : std::span(now_.velocities).subspan(first, end - first)) velocity += change * velocity;
  }
}

void MolecularSystem::mix_velocities(int group, double kept, double thermal_energy, Random& random) {
  take_to_host();
  const auto share = static_cast<float>((1 - kept * kept) * thermal_energy / units::kj_per_mol);
  const Runs& runs = baths_[group];
  const Random base(random.bits());
  std::ranges::fill(trial_, Point{});
  team_.for_each(static_cast<int>(runs.size()), [&](int run) {
    Random own = base.stream(run);
    for (int atom = runs[run].first; atom < runs[run].end; ++atom)
      trial_[atom] = std::sqrt(share * inverse_masses_[atom]) * normal_point(own);
  });
  constraints_.constrain(now_.positions, trial_, -settings_.timestep);
  scale_velocities(group, kept);
  for (std::size_t atom = 0; atom < trial_.size(); ++atom) now_.velocities[atom] += trial_[atom];
}

void MolecularSystem::stretch(const Mat3& by) {
  take_to_host();
  if (!((by - Mat3::Identity()).norm() < largest_stretch))
    fail("the barostat would change the box by a tenth at once; equilibrate at a fixed volume first, or raise tau-p");
  const auto strain = columns_of(by - Mat3::Identity());
  const auto inverse_strain = columns_of(by.inverse() - Mat3::Identity());
  now_.box = by * now_.box;
  // Rigid parts keep their size, and so their turning too.
  constraints_.find_centre_velocities(now_.velocities, trial_);
  team_.for_pieces(model_.topology.atoms, atoms_for_a_thread, [&](int first, int end) {
    for (int atom = first; atom < end; ++atom) {
      now_.positions[atom] += times(strain, now_.positions[atom]);
      now_.velocities[atom] += times(inverse_strain, trial_[atom]);
    }
  });
  constraints_.restore(now_.positions);
  // The lists' buffers allow for the atoms' own motion only.
  if ((by.diagonal().array() < 0.998).any()) list_age_ = lists_.outer_steps;
}

double MolecularSystem::kinetic_energy(int group) const {
  const Points& velocities = configuration().velocities;
  const Runs& runs = baths_[group];
  std::vector<double> parts(runs.size());
  team_.for_each(static_cast<int>(runs.size()), [&](int run) {
    double sum = 0;
    for (int atom = runs[run].first; atom < runs[run].end; ++atom)
      sum += masses_[atom] * dot(velocities[atom], velocities[atom]);
    parts[run] = sum;
  });
  return std::accumulate(parts.begin(), parts.end(), 0.0) / 2 * units::kj_per_mol;
}

Document MolecularSystem::checkpoint() {
  take_to_host();
  Document state = {{"box", bytes_of_matrix(now_.box)},
                    {"positions", bytes_of_matrix(now_.positions)},
                    {"velocities", bytes_of_matrix(now_.velocities)},
                    {"updates", updates_}};
  // Sums go in the order of the lists, so both runs must make those anew.
  restore(state);
  return state;
}

void MolecularSystem::restore(const Document& checkpoint) {
  take_to_host();
  fill_matrix(now_.box, checkpoint.at("box"));
  fill_matrix(now_.positions, checkpoint.at("positions"));
  fill_matrix(now_.velocities, checkpoint.at("velocities"));
  updates_ = checkpoint.at("updates");
  list_age_ = lists_.outer_steps;
  evaluate(Detail::energy);
}

}  // namespace druse::molecular
