#include "api/one_structure.hpp"
#include "api/run_dynamics.hpp"
#include "cli/command.hpp"

namespace druse::cli {
namespace {

class DynamicsCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"md",
            "Run molecular dynamics with any engine. The same command again resumes.",
            {{"FILE", "A structure file."}},
            "md POSCAR --engine Si.tersoff --repeat 4 --temperature 1500 --pressure 0"};
  }

  void declare(Settings& settings) override {
    dynamics_.declare(settings);
    frame_.declare(settings);
  }

  Output run() override {
    Progress progress(stderr);
    const DynamicsResult result = run_dynamics(frame_.read(path()), dynamics_, progress);
    return {
        {{"ns_per_day", result.ns_per_day()},
         {"conserved_drift_ev_per_atom_ps", result.drift},
         {"mean_temperature_k", result.mean_temperature},
         {"mean_pressure_gpa", result.mean_pressure_gpa},
         {"mean_volume_a3", result.mean_volume},
         {"atoms", result.last.size()},
         {"timestep_fs", result.timestep},
         {"steps_made", result.steps_made},
         {"seconds", result.seconds},
         {"folder", result.folder.string()}},
        fmt::format("Made {} steps of {:g} fs in {:.1f} s, which is {:.4g} ns/day.\n\nTemperature  {:.1f} K\n"
                    "Pressure     {:.3f} GPa\nVolume       {:.4f} Å³/atom\nDrift        {:.1e} eV/atom/ps\n",
                    result.steps_made, result.timestep, result.seconds, result.ns_per_day(), result.mean_temperature,
                    result.mean_pressure_gpa, result.mean_volume / result.last.size(), result.drift)};
  }

 private:
  DynamicsSettings dynamics_;
  FrameChoice frame_;
};

}  // namespace

std::unique_ptr<Command> md_command() { return std::make_unique<DynamicsCommand>(); }

}  // namespace druse::cli
