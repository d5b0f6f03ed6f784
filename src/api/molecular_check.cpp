#include "api/molecular_check.hpp"

#include "api/dynamics/molecular_input.hpp"
#include "base/units.hpp"
#include "motion/dynamics/integrator.hpp"
#include "motion/molecular/molecular_system.hpp"

namespace druse {
namespace {

using molecular::Form;
using molecular::Term;

constexpr double water_spacing = 0.3105;
constexpr double check_timestep = 0.002;

/// TIP3P, turned at random on a lattice in a leaning box.
molecular::Model lattice_of_water(int side, double cutoff) {
  molecular::Model model;
  const molecular::Molecule water{
      .atoms = {{"OW", "SOL", -0.834, 16, 1}, {"H", "SOL", 0.417, 1.008}, {"H", "SOL", 0.417, 1.008}},
      .waters = {{0, 0.09572, 0.15139}},
      .exclusions = {{1, 2}, {0, 2}, {0, 1}}};
  const int count = side * side * side;
  model.topology = {{water}, {{0, count}}, 3 * count, {{{}, {}}, {{}, {2.49e-3, 2.435e-6}}}};
  model.nonbonded = {.lennard_jones_cutoff = cutoff, .coulomb_cutoff = cutoff, .uses_mesh = true};
  model.start.box = water_spacing * (side * Mat3::Identity() + Mat3{{0, 1, -2}, {0, 0, 1}, {0, 0, 0}});
  Random random(1);
  for (int i = 0; i < count; ++i) {
    const Vec3 oxygen = water_spacing * IntVec3(i % side, i / side % side, i / side / side).cast<double>();
    const Vec3 up = random.normal_vector().normalized();
    const Vec3 across = 0.0757 * up.unitOrthogonal();
    for (const Vec3& offset : {Vec3(0, 0, 0), Vec3(0.0586 * up + across), Vec3(0.0586 * up - across)})
      model.start.positions.push_back(narrowed(oxygen + offset));
  }
  return model;
}

/// A chain with every kind of term takes the place of the last two molecules.
molecular::Model water_with_a_chain() {
  molecular::Model model = lattice_of_water(5, 0.7);
  molecular::Molecule chain{.constraints = {{0, 1, 0.1}, {1, 2, 0.1}},
                            .sites = {{5, 4, 3, 2, 0.2F, 0.1F, 2}},
                            .restraints = {{2, {10, 20, 30}}}};
  Points& positions = model.start.positions;
  const Point first = positions[positions.size() - 6];
  for (int atom = 0; atom < 6; ++atom) {
    chain.atoms.push_back({"C", "CHN", 0.1 * (atom - 2), atom < 5 ? 12.0 : 0, atom == 0 ? 1 : 0});
    positions[positions.size() - 6 + atom] =
        first + narrowed(Vec3(0.08 * atom, 0.06 * (atom % 2), 0.03 * (atom >= 3 ? 1 : 0)));
    chain.exclusions.push_back({0, 1, 2, 3, 4, 5});
    std::erase(chain.exclusions.back(), atom);
  }
  chain.interactions = {{Form::harmonic_bond, Term::bond, {2, 3}, {0.1, 1e4}},
                        {Form::quartic_bond, Term::quartic_bond, {3, 4}, {0.1, 1e5}},
                        {Form::pair, Term::lennard_jones_14, {0, 3}, {1e-3, 1e-6, 0.02}},
                        {Form::harmonic_angle, Term::angle, {0, 1, 2}, {2, 200}},
                        {Form::cosine_angle, Term::cosine_angle, {1, 2, 3}, {-0.3, 200}},
                        {Form::harmonic_dihedral, Term::improper, {0, 1, 2, 3}, {3, 20}},
                        {Form::dihedral_series, Term::proper, {1, 2, 3, 4}, {1, 0, 2, 3, -1, 2}},
                        {Form::correction_map, Term::cmap, {0, 1, 2, 3, 4}, {0}}};
  model.topology.maps = {{4, {1, 0, 2, 1, 3, 1, 0, 2, 1, 2, 2, 0, 0, 1, 3, 1}}};
  model.topology.molecules.push_back(chain);
  model.topology.blocks = {{0, model.topology.blocks[0].copies - 2}, {1, 1}};
  model.nonbonded.modifier = molecular::Modifier::force_switch;
  model.nonbonded.switch_start = 0.5;
  model.reference = {model.start.box, positions};
  model.reference.positions[positions.size() - 4] += Point{0.1F, 0.1F, 0.1F, 0};
  return model;
}

class WaterRun {
 public:
  WaterRun(const molecular::Model& model, const molecular::Placement& placement,
           std::optional<molecular::ListPlan> lists)
      : system_(model,
                {.timestep = check_timestep,
                 .fixed_lists = lists,
                 .bath_temperature = 300,
                 .baths = {std::vector<int>(model.topology.atoms), 1},
                 .resting = {std::vector<int>(model.topology.atoms), 1},
                 .resting_every = 100,
                 .placement = placement},
                team_) {
    draw_velocities(system_, 0, integrator_.thermostats[0].first_energy, random_);
    system_.update_forces(Detail::energy);
  }

  void advance(int steps) {
    for (int step = 1; step <= steps; ++step)
      integrator_.step(system_, step, 0, step == steps ? Detail::energy : Detail::forces, random_);
  }

  [[nodiscard]] const molecular::MolecularSystem& system() const { return system_; }

 private:
  Team team_{1};
  Random random_{1};
  Integrator integrator_{.timestep = check_timestep * units::ps,
                         .thermostats = {{.period = 20, .first_energy = 300 * units::boltzmann}},
                         .is_leap_frog = true,
                         .thermostat_every = 50};
  molecular::MolecularSystem system_;
};

double farthest_apart(const Points& a, const Points& b) {
  double sum_of_squares = 0;
  double farthest = 0;
  for (std::size_t atom = 0; atom < a.size(); ++atom) {
    sum_of_squares += dot(a[atom] - b[atom], a[atom] - b[atom]);
    farthest = std::max(farthest, widened(a[atom] - b[atom]).norm());
  }
  return std::isfinite(sum_of_squares) ? farthest : sum_of_squares;
}

}  // namespace

void check_molecules(const gpu::DevicePtr& device, const std::function<void(const Agreement&)>& report) {
  const molecular::Model model = water_with_a_chain();
  const molecular::ListPlan lists{0.75, 0.8, 2, 6};
  WaterRun wanted(model, {}, lists);
  const molecular::MolecularField& field = wanted.system().field();
  for (const auto& [part, on_cpu] :
       {std::pair("pairs", "bonded,pme"), {"bonded terms", "nonbonded,pme"}, {"mesh", "nonbonded,bonded"}}) {
    const WaterRun got(model, placement_for(device, on_cpu), lists);
    const molecular::MolecularField& own = got.system().field();
    double energy_error = 0;
    for (const Term term : field.terms())
      energy_error += std::abs(own.tally().energies[term] - field.tally().energies[term]);
    report({fmt::format("{}: energies, kJ/mol", part), energy_error, 0.05});
    report({fmt::format("{}: forces, kJ/mol/nm", part), farthest_apart(own.forces(), field.forces()), 0.1});
    report({fmt::format("{}: virial, kJ/mol", part), (own.tally().virial - field.tally().virial).norm(), 0.2});
  }
  wanted.advance(8);
  for (const auto& [name, on_cpu] : {std::pair("update", "nonbonded,bonded,pme"), {"molecular dynamics", ""}}) {
    WaterRun got(model, placement_for(device, on_cpu), lists);
    got.advance(8);
    report({fmt::format("{}: velocities, nm/ps", name),
            farthest_apart(got.system().configuration().velocities, wanted.system().configuration().velocities), 5e-3});
  }
}

double seconds_for_water(const gpu::DevicePtr& device, int side, int steps) {
  const molecular::Model model = lattice_of_water(side, std::min(0.9, 0.45 * side * water_spacing));
  WaterRun run(model, placement_for(device, ""), std::nullopt);
  for (int round = 0; round < 4; ++round) run.advance(25);  // the lattice melts, and is cooled
  const Stopwatch clock;
  run.advance(steps);
  return clock.seconds();
}

}  // namespace druse
