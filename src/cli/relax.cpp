#include "api/one_structure.hpp"
#include "base/clock.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "crystal/symmetry_finder.hpp"
#include "formats/structure_file.hpp"
#include "report/tables.hpp"
#include "search/search_settings.hpp"

namespace druse::cli {
namespace {

class RelaxCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"relax",
            "Relax the atoms and the cell of a structure under pressure. Exits with 1 if it does not converge.",
            {{"FILE", "A structure file."}},
            "relax POSCAR --engine Si.tersoff --pressure 5 --out relaxed.cif"};
  }

  void declare(Settings& settings) override {
    relax_.declare(settings);
    settings.add("out", &out_, "The file for the relaxed structure. Its name tells the format.");
    frame_.declare(settings);
    declare_device(settings, device_);
    declare_threads(settings, threads_).help = "The most threads to use. A force field needs only one.";
  }

  Output run() override {
    const Structure start = frame_.read(path());
    const Format format = out_.empty() ? Format::cif : format_of(out_);
    std::optional<OutputFile> file;
    if (!out_.empty()) file.emplace(out_);
    // So that a long relaxation that is stopped can go on from where it was.
    const Path unfinished = out_.parent_path() / ("unfinished-" + out_.filename().string());
    bool has_unfinished = false;
    relax_.on_step = [&](const Structure& reached) {
      if (out_.empty() || std::filesystem::is_other(out_)) return;
      write_text(unfinished, format_structure(format, reached, {}));
      has_unfinished = true;
    };
    const Stopwatch clock;
    Progress progress(stderr);
    const Relaxed relaxed = relax_structure(start, relax_, host_with(threads_, device_, progress));
    const double seconds = clock.seconds();
    const bool is_converged = relaxed.outcome == Outcome::converged;
    if (file) {
      file->write(
          format_structure(format, relaxed.structure, {.enthalpy = relaxed.enthalpy, .pressure_gpa = relax_.pressure}));
      file->commit();
      if (has_unfinished) std::filesystem::remove(unfinished);
    }

    Output output{druse::describe(relaxed.structure, usual_symmetry_tolerance), {}, is_converged ? 0 : 1};
    output.text = fmt::format(
        "{} in {} evaluations at {} GPa.\n\n{}Enthalpy     {:.6f} eV, {:.6f} eV/atom\nEnergy       {:.6f} eV\n{}{}",
        is_converged ? "Converged" : "NOT converged", relaxed.evaluations, relax_.pressure,
        structure_table(output.json), relaxed.enthalpy, relaxed.enthalpy_per_atom(), relaxed.evaluation.energy,
        details_table(relaxed.evaluation, 13),
        file ? fmt::format("Written to   {}\n", out_.string()) : "Add --out FILE to keep the structure.\n");
    output.json.update(druse::describe(relaxed.evaluation));
    output.json.update({{"enthalpy_ev", relaxed.enthalpy},
                        {"converged", is_converged},
                        {"evaluations", relaxed.evaluations},
                        {"seconds", seconds}});
    if (!is_converged) progress.say(fmt::format("druse: {}: {}", path().string(), relaxed.cause));
    return output;
  }

 private:
  RelaxSettings relax_;
  Path out_;
  FrameChoice frame_;
  int threads_ = 0;
  std::string device_;
};

}  // namespace

std::unique_ptr<Command> relax_command() { return std::make_unique<RelaxCommand>(); }

}  // namespace druse::cli
