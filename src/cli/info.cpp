#include "api/one_structure.hpp"
#include "cli/command.hpp"
#include "crystal/contacts.hpp"
#include "crystal/symmetry_finder.hpp"
#include "report/tables.hpp"

namespace druse::cli {
namespace {

class InfoCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"info",
            "Describe a structure: its atoms, cell and space group.",
            {{"FILE", "A structure file."}},
            "info rutile.cif"};
  }

  void declare(Settings& settings) override {
    settings.add("tolerance", &tolerance_, "How far atoms may be from their symmetric places, in Å.")
        .range(1e-8, 1)
        .measures(Quantity::length);
    frame_.declare(settings);
  }

  Output run() override {
    const Structure structure = frame_.read(path());
    Output output{druse::describe(structure, tolerance_), {}};
    output.text = structure_table(output.json);
    const Contact closest = closest_contact(structure, std::min(1.2 * structure.mean_spacing(), 10.0));
    if (closest.first >= 0) {
      output.json["closest_contact_a"] = closest.distance;
      output.text += fmt::format("Closest      {}-{}, {:.4f} Å\n", structure.elements[closest.first].symbol(),
                                 structure.elements[closest.second].symbol(), closest.distance);
    }
    return output;
  }

 private:
  double tolerance_ = usual_symmetry_tolerance;
  FrameChoice frame_;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace druse::cli
