#include "api/one_structure.hpp"
#include "base/clock.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "report/tables.hpp"
#include "search/search_settings.hpp"

namespace druse::cli {
namespace {

class EnergyCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"energy",
            "Evaluate the energy, forces and stress of a structure.",
            {{"FILE", "A structure file."}},
            "energy POSCAR --engine Si.tersoff"};
  }

  void declare(Settings& settings) override {
    declare_engine(settings, engine_);
    declare_pressure(settings, pressure_);
    frame_.declare(settings);
    declare_threads(settings, threads_).help = "The most threads to use. A force field needs only one.";
  }

  Output run() override {
    const Structure structure = frame_.read(path());
    Progress progress(stderr);
    const auto engine = engine_for(engine_, structure, host_with(threads_, progress));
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
  Table engine_;
  double pressure_ = 0;
  FrameChoice frame_;
  int threads_ = 0;
};

}  // namespace

std::unique_ptr<Command> energy_command() { return std::make_unique<EnergyCommand>(); }

}  // namespace druse::cli
