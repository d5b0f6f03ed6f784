#include "api/dynamics/crystal_dynamics.hpp"
#include "api/dynamics/molecular_dynamics.hpp"
#include "api/one_structure.hpp"
#include "cli/command.hpp"
#include "report/tables.hpp"

namespace druse::cli {
namespace {

Output output_of(const DynamicsResult& result) {
  Output output{
      {{"ns_per_day", result.ns_per_day()},
       {"conserved_drift_ev_per_atom_ps", result.drift},
       {"mean_temperature_k", result.mean_temperature},
       {"mean_pressure_gpa", result.mean_pressure_gpa},
       {"mean_volume_a3", result.mean_volume},
       {"mean_density_kg_per_m3", result.mean_density},
       {"atoms", result.atoms},
       {"timestep_fs", result.timestep},
       {"steps_made", result.steps_made},
       {"seconds", result.seconds},
       {"folder", result.folder.string()}},
      fmt::format("Made {} steps of {:g} fs in {:.1f} s, which is {:.4g} ns/day.\n\nTemperature  {:.1f} K\n"
                  "Pressure     {:.4f} GPa\nVolume       {:.4f} Å³/atom\nDensity      {:.1f} kg/m³\n"
                  "Drift        {:.1e} eV/atom/ps\n",
                  result.steps_made, result.timestep, result.seconds, result.ns_per_day(), result.mean_temperature,
                  result.mean_pressure_gpa, result.mean_volume / result.atoms, result.mean_density, result.drift)};
  if (!result.fpga.is_null()) output.json["fpga"] = result.fpga;
  output.text += accounts_line(result.fpga, 13);
  return output;
}

Output output_of(const MinimisationResult& result) {
  return {{{"converged", result.is_converged},
           {"steps_made", result.steps},
           {"potential_kj_per_mol", result.energy},
           {"largest_force_kj_per_mol_nm", result.largest_force},
           {"seconds", result.seconds},
           {"folder", result.folder.string()}},
          fmt::format("{} emtol in {} steps and {:.1f} s.\n\nPotential      {:.3f} kJ/mol\n"
                      "Largest force  {:.4g} kJ/mol/nm, on {}\n",
                      result.is_converged ? "Reached" : "Did not reach", result.steps, result.seconds, result.energy,
                      result.largest_force, result.atom)};
}

class DynamicsCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"md",
            "Run molecular dynamics with any engine, or from GROMACS's files. The same command again resumes.",
            {{"FILE", "A structure file, or a .gro file."}},
            "md POSCAR --engine Si.tersoff --repeat 4 --temperature 1500 --pressure 0"};
  }

  void declare(Settings& settings) override {
    dynamics_.declare(settings);
    frame_.declare(settings);
    molecular_.declare(settings);
  }

  Output run() override {
    Progress progress(stderr);
    if (!molecular_.are_for(path())) return output_of(run_crystal_dynamics(frame_.read(path()), dynamics_, progress));
    frame_.refuse_for(path());
    return std::visit([](const auto& result) { return output_of(result); },
                      run_molecules(path(), molecular_, dynamics_, progress));
  }

 private:
  DynamicsSettings dynamics_;
  FrameChoice frame_;
  MolecularFiles molecular_;
};

}  // namespace

std::unique_ptr<Command> md_command() { return std::make_unique<DynamicsCommand>(); }

}  // namespace druse::cli
