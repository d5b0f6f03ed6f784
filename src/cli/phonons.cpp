#include <fmt/ranges.h>

#include "api/one_structure.hpp"
#include "api/phonon_run.hpp"
#include "api/phonon_tables.hpp"
#include "cli/command.hpp"
#include "cli/signals.hpp"
#include "formats/structure_file.hpp"
#include "report/tables.hpp"

namespace druse::cli {
namespace {

class PhononsCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"phonons",
            "Compute a structure's phonons and free energy, and tell whether it is dynamically stable.",
            {{"FILE", "A structure file."}},
            "phonons POSCAR --engine Si.tersoff --relax --follow --out phonons"};
  }

  void declare(Settings& settings) override {
    settings.add(
        "out", &out_,
        "A folder for the dispersion, the density of states and the structures. With `follow`, it is by default "
        "named after the file.");
    phonons_.declare(settings);
    frame_.declare(settings);
  }

  Output run() override {
    const Structure structure = frame_.read(path());
    if (out_.empty() && phonons_.follow) out_ = path().stem().string() + "-phonons";
    for (int step = 0; !out_.empty() && step <= PhononSettings::most_steps_down; ++step) {
      std::error_code absent;
      if (std::filesystem::equivalent(path(), folder_of_step(step) / "structure.cif", absent))
        fail("{} would be replaced; give --out another folder", path().string());
    }
    if (!out_.empty()) make_folder(out_);
    const Stopwatch clock;
    Progress progress(stderr);
    std::vector<Document> steps;
    run_phonons(
        structure, phonons_, progress, catch_interruptions(), [&](const Structure& cell, const Document& phonons) {
          steps.push_back(phonons);
          if (out_.empty()) return;
          if (steps.size() == 1) remove_earlier_steps();
          const Path folder = folder_of_step(static_cast<int>(steps.size()) - 1);
          const double enthalpy = phonons.at("enthalpy_ev_per_atom").get<double>() * cell.size();
          write_phonon_files(folder, phonons);
          write_text(folder / "structure.cif",
                     format_structure(Format::cif, cell, {.enthalpy = enthalpy, .pressure_gpa = phonons_.pressure}));
          steps.back()["file"] = (folder / "structure.cif").string();
        });

    Output output{steps[0], phonon_table(steps[0]) + "\n" + advice_on(steps)};
    if (phonons_.follow) output.json["followed"] = std::span(steps).subspan(1);
    output.json["seconds"] = clock.seconds();
    return output;
  }

 private:
  [[nodiscard]] Path folder_of_step(int step) const { return step == 0 ? out_ : out_ / fmt::format("below-{}", step); }

  /// They would seem to lie below this structure. Files that the user has added stay.
  void remove_earlier_steps() const {
    for (int step = 1; std::filesystem::exists(folder_of_step(step) / "phonons.json"); ++step) {
      for (const auto* name : {"phonons.json", "dispersion.tsv", "dos.tsv", "thermal.tsv", "structure.cif"})
        std::filesystem::remove(folder_of_step(step) / name);
      if (std::filesystem::is_empty(folder_of_step(step))) std::filesystem::remove(folder_of_step(step));
    }
  }

  [[nodiscard]] std::string advice_on(std::span<const Document> steps) const {
    std::string text = steps.size() > 1 ? "Following the imaginary modes:\n" : "";
    for (const Document& step : steps.subspan(1)) {
      const double enthalpy = step.at("enthalpy_ev_per_atom");
      text += fmt::format("  q = ({:.3g}) leads to {}, {}, at {:.6f} eV/atom, {:.6f} below the start\n    {}; in {}\n",
                          fmt::join(step.at("reached_along").get<std::vector<double>>(), ", "),
                          step.at("formula").get<std::string>(), group_label(step.at("space_group")), enthalpy,
                          steps[0].at("enthalpy_ev_per_atom").get<double>() - enthalpy, phonon_verdict(step),
                          step.at("file").get<std::string>());
    }
    const std::string verdict = steps.back().at("verdict");
    if (verdict != "stable" && phonons_.follow) {
      text += std::ssize(steps) > PhononSettings::most_steps_down
                  ? "That is the limit of steps; --follow on the last structure goes on.\n"
                  : "No imaginary mode that fits a small cell leads lower.\n";
    }
    if (verdict == "unstable" && !phonons_.follow) text += "--follow relaxes along the imaginary modes.\n";
    if (verdict == "stable" && !phonons_.method.repeat.empty())
      text += "That holds for the supercell that --repeat gave. A small one can miss an instability.\n";
    if (verdict == "doubtful") text += "A larger --width may settle the doubt.\n";
    return text + (out_.empty() ? "Add --out FOLDER for the dispersion and the density of states.\n"
                                : fmt::format("Written to {}\n", out_.string()));
  }

  PhononSettings phonons_;
  Path out_;
  FrameChoice frame_;
};

}  // namespace

std::unique_ptr<Command> phonons_command() { return std::make_unique<PhononsCommand>(); }

}  // namespace druse::cli
