#include "api/make_pseudo.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"

namespace druse::cli {
namespace {

std::string pseudo_table(const Document& made) {
  std::string text =
      fmt::format("{} with {}, {:g} valence electrons\nRecipe    {}\nCut-offs ", made["element"].get<std::string>(),
                  made["xc"].get<std::string>(), made["valence"].get<double>(), made["recipe"].get<std::string>());
  for (const auto* accuracy : {"coarse", "medium", "fine"})
    text += fmt::format("{} {:.0f} Ry for {}", text.ends_with(' ') ? "" : ",",
                        2 * made["ecut_ev"][accuracy].get<double>() / units::hartree, accuracy);
  text += "\nChecks    no ghost states; levels between walls are off by at most";
  for (int l = 0; const double error : made["level_errors_ev"]) {
    text += fmt::format("{} {:.0f} meV ({})", l == 0 ? "" : ",", 1000 * error, "spdf"[l]);
    ++l;
  }
  text += fmt::format("\n\nAll-electron atom: {:.5f} eV\n", made["all_electron_energy_ev"].get<double>());
  for (const Document& level : made["levels"]) {
    text +=
        fmt::format("{:>6}{:6g}{:16.5f} eV{}\n", level["shell"].get<std::string>(), level["electrons"].get<double>(),
                    level["energy_ev"].get<double>(), level["is_valence"] ? "  valence" : "");
  }
  return text;
}

class PseudoCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"pseudo",
            "Generate and check a pseudopotential, and write it as a UPF file.",
            {{"ELEMENT", "Its symbol."}},
            "pseudo Si --xc pbesol --out Si.upf"};
  }

  void declare(Settings& settings) override {
    pseudo_.declare(settings);
    settings.add("out", &out_, "The UPF file to write.");
  }

  void take_operands(const std::vector<std::string>& operands, const Settings& /*settings*/) override {
    pseudo_.element = operands[0];
  }

  Output run() override {
    const MadePseudo made = make_pseudo(pseudo_);
    if (!out_.empty()) write_text(out_, made.upf);
    return {made.description,
            pseudo_table(made.description) +
                (out_.empty() ? "\nAdd --out FILE to keep it.\n" : fmt::format("\nWritten to {}\n", out_.string()))};
  }

 private:
  PseudoSettings pseudo_;
  Path out_;
};

}  // namespace

std::unique_ptr<Command> pseudo_command() { return std::make_unique<PseudoCommand>(); }

}  // namespace druse::cli
