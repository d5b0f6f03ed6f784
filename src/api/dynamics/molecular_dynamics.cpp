#include "api/dynamics/molecular_dynamics.hpp"

#include <numeric>

#include "api/dynamics/molecular_input.hpp"
#include "api/dynamics/molecular_plan.hpp"
#include "base/changed_settings.hpp"
#include "base/threads.hpp"
#include "formats/gromacs/trajectory.hpp"
#include "gpu/devices.hpp"
#include "motion/molecular/minimise.hpp"

namespace druse {
namespace {

constexpr const char* last_gro = "last.gro";
constexpr const char* trr_name = "trajectory.trr";
constexpr const char* xtc_name = "trajectory.xtc";

class Molecules final : public DynamicsSubject {
 public:
  Molecules(const MolecularInput& input, molecular::MotionSettings motion, std::vector<int> compressed_atoms,
            Team& team)
      : input_(input), system_(input.model, std::move(motion), team), compressed_atoms_(std::move(compressed_atoms)) {}

  DynamicalSystem& system() override { return system_; }
  [[nodiscard]] int atoms() const override { return input_.model.topology.atoms; }

  [[nodiscard]] double mass() const override {
    const auto masses = input_.model.topology.of_each_atom<double>(&molecular::Atom::mass);
    return std::accumulate(masses.begin(), masses.end(), 0.0);
  }

  void after_drawing() override { system_.stop_centres(); }
  [[nodiscard]] std::vector<std::string> file_names() const override { return {last_gro, trr_name, xtc_name}; }

  void write_frames(std::int64_t step, double time, DynamicsFiles& files) override {
    const molecular::RunParameters& run = input_.run;
    const std::array intervals = {run.compressed_every, run.positions_every, run.velocities_every, run.forces_every};
    if (std::ranges::none_of(intervals, [&](int every) { return is_due(step, every); })) return;
    const Configuration& now = system_.configuration();
    const bool is_compressed = is_due(step, run.compressed_every);
    TrajectoryFrame frame{run.first_step + step, time, now.box};
    if (is_compressed && can_write_xtc()) {
      Points chosen(compressed_atoms_.size());
      std::ranges::transform(compressed_atoms_, chosen.begin(), [&](int atom) { return now.positions[atom]; });
      const Path scratch = files.folder() / "md.frame";
      files.append(xtc_name, xtc_frame({frame.step, time, now.box, chosen}, run.compressed_precision, scratch));
      std::filesystem::remove(scratch);
    }
    if (is_due(step, run.positions_every) || (is_compressed && !can_write_xtc())) frame.positions = now.positions;
    if (is_due(step, run.velocities_every)) frame.velocities = now.velocities;
    if (is_due(step, run.forces_every)) frame.forces = system_.field().forces();
    if (frame.positions.size() + frame.velocities.size() + frame.forces.size() > 0)
      files.append(trr_name, trr_frame(frame));
  }

  void write_last(const Path& folder) override {
    write_text(folder / last_gro, format_gro(input_.gro, system_.configuration()));
  }

  [[nodiscard]] Columns columns() const override { return terms_of(system_.field()); }

 private:
  const MolecularInput& input_;
  molecular::MolecularSystem system_;
  std::vector<int> compressed_atoms_;
};

MinimisationResult run_minimisation(const MolecularInput& input, std::int64_t steps, const Path& folder, Team& team,
                                    const molecular::Placement& placement, Progress& progress) {
  DynamicsFiles files(folder, input.identity, {last_gro});
  files.append(DynamicsFiles::energies_name, "step\tPotential\tlargest_force_kj_per_mol_nm\n");
  const Stopwatch clock;
  const molecular::RunParameters& run = input.run;
  const molecular::Descent end =
      minimise(input.model, run.lincs, {run.force_tolerance, run.first_move, steps}, team, placement,
               [&](const molecular::Descent& now) {
                 files.append(DynamicsFiles::energies_name,
                              fmt::format("{}\t{:.4f}\t{:.6g}\n", now.steps, now.energy, now.largest_force));
                 progress.show(fmt::format("step {}  {:.6g} kJ/mol  largest force {:.3g}", now.steps, now.energy,
                                           now.largest_force));
               });
  write_text(folder / last_gro, format_gro(input.gro, end.configuration));
  return {folder,
          end.largest_force <= run.force_tolerance,
          end.steps,
          end.energy,
          end.largest_force,
          input.model.topology.describe_atom(end.atom),
          clock.seconds()};
}

std::vector<int> compressed_atoms_of(const molecular::RunParameters& run, const molecular::Groups& groups) {
  std::vector<int> atoms;
  Words names = split(run.compressed_group);
  if (names.empty() || run.compressed_every == 0) names = {"System"};
  for (const std::string_view name : names) std::ranges::copy(groups.atoms_in(name), std::back_inserter(atoms));
  std::ranges::sort(atoms);
  atoms.erase(std::ranges::unique(atoms).begin(), atoms.end());
  return atoms;
}

}  // namespace

std::variant<DynamicsResult, MinimisationResult> run_molecules(const Path& gro_file, const MolecularFiles& files,
                                                               const DynamicsSettings& settings, Progress& progress) {
  if (!settings.engine.value().is_null() || !settings.repeat.empty() || settings.is_car_parrinello())
    fail(
        "--engine, --repeat and --method are for crystals; with --top, the topology has the force field and the "
        "molecules");
  const molecular::Placement placement = placement_for(gpu::open_device(settings.device), files.on_cpu);
  MolecularInput input(gro_file, files);
  for (const std::string& note : input.notes) progress.say(note);
  molecular::RunParameters& run = input.run;
  if (settings.frame_every > 0)
    (run.compressed_every > 0 ? run.compressed_every : run.positions_every) = settings.frame_every;
  const Path folder = settings.out.empty() ? Path("druse-md-" + files.mdp.stem().string()) : settings.out;
  Team team(thread_count(settings.threads));
  if (run.task == molecular::RunParameters::Task::minimisation) {
    for_each_changed_setting(settings, [&](const Setting& setting) {
      if (setting.key != "steps" && setting.key != "out" && setting.key != "threads" && setting.key != "device")
        fail("{} is for dynamics, but {} asks for a minimisation", setting.flag(), files.mdp.string());
    });
    progress.say(fmt::format("Minimising {} atoms. Results go to {}.", input.model.topology.atoms, folder.string()));
    return run_minimisation(input, settings.steps > 0 ? settings.steps : run.steps, folder, team, placement, progress);
  }
  const molecular::Groups groups(input.model.topology, files.index);
  const DynamicsPlan plan = molecular_plan(input, settings);
  molecular::MotionSettings motion = motion_settings(run, plan, groups);
  motion.placement = placement;
  Molecules molecules(input, std::move(motion), compressed_atoms_of(run, groups), team);
  Document identity = settings.identity(plan);
  identity.update(input.identity);
  identity["compressed-x-grps"] = lowercase(trimmed(run.compressed_group));
  progress.say(fmt::format("Dynamics of {} atoms. Results go to {}.", molecules.atoms(), folder.string()));
  if (run.compressed_every > 0 && !can_write_xtc())
    progress.say(
        "The chemfiles library is not installed, so the frames for .xtc go to trajectory.trr, with all atoms.");
  return run_dynamics(molecules, plan, folder, identity, progress);
}

}  // namespace druse
