#include "api/dynamics/molecular_input.hpp"
#include "api/one_structure.hpp"
#include "base/clock.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "gpu/devices.hpp"
#include "report/tables.hpp"
#include "search/search_settings.hpp"

namespace druse::cli {
namespace {

class EnergyCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"energy",
            "Evaluate the energy, forces and stress of a structure.",
            {{"FILE", "A structure file, or a .gro file."}},
            "energy POSCAR --engine Si.tersoff"};
  }

  void declare(Settings& settings) override {
    declare_engine(settings, engine_);
    declare_pressure(settings, pressure_);
    frame_.declare(settings);
    declare_device(settings, device_);
    molecular_.declare(settings);
    declare_threads(settings, threads_).help = "The most threads to use. A crystal's force field needs only one.";
  }

  Output run() override {
    if (molecular_.are_for(path())) return run_molecular();
    const Structure structure = frame_.read(path());
    Progress progress(stderr);
    const auto engine = engine_for(engine_, structure, host_with(threads_, device_, progress));
    const Stopwatch clock;
    const Evaluation& evaluation = engine->evaluate(structure, {});
    const double seconds = clock.seconds();
    if (!evaluation.breakdown.empty()) fail("{}: {}; check the structure", path().string(), evaluation.breakdown);
    Output output{druse::describe(evaluation), evaluation_table(structure, evaluation)};
    const double enthalpy = evaluation.energy + pressure_ * units::gpa * structure.volume();
    if (pressure_ != 0) output.text.insert(0, fmt::format("Enthalpy  {:.8f} eV at {} GPa\n", enthalpy, pressure_));
    output.json["enthalpy_ev"] = enthalpy;
    output.json["seconds"] = seconds;
    return output;
  }

 private:
  [[nodiscard]] Output run_molecular() const {
    if (!engine_.value().is_null()) fail("--engine is for crystals; with --top, the topology has the force field");
    frame_.refuse_for(path());
    const MolecularInput input(path(), molecular_);
    for (const std::string& note : input.notes) Progress(stderr).say(note);
    const MolecularEnergy result =
        molecular_energy(input, threads_, placement_for(gpu::open_device(device_), molecular_.on_cpu));
    Output output{druse::describe({result.energy, result.forces, result.stress})};
    for (const auto& [name, value] : result.terms) {
      output.json["terms_kj_per_mol"][name] = value;
      output.text += fmt::format("{:16}{:16.4f} kJ/mol\n", name, value);
    }
    output.json["enthalpy_ev"] = result.energy + pressure_ * units::gpa * result.volume;
    output.json["seconds"] = result.seconds;
    return output;
  }

  Table engine_;
  double pressure_ = 0;
  FrameChoice frame_;
  MolecularFiles molecular_;
  int threads_ = 0;
  std::string device_;
};

}  // namespace

std::unique_ptr<Command> energy_command() { return std::make_unique<EnergyCommand>(); }

}  // namespace druse::cli
