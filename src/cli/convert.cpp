#include "api/one_structure.hpp"
#include "cli/command.hpp"
#include "crystal/symmetry_finder.hpp"
#include "formats/structure_file.hpp"

namespace druse::cli {
namespace {

class ConvertCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"convert",
            "Write the structures of a file in another format.",
            {{"FILE", "A structure file."}, {"OUT", "The file to write. Its name tells the format."}},
            "convert rutile.cif POSCAR --primitive"};
  }

  void declare(Settings& settings) override {
    settings.add("primitive", &wants_primitive_, "Write the primitive cell.");
    settings.add(
        "symmetry", &wants_symmetry_,
        "Write a CIF in its conventional cell, with its symmetry. Without this it holds the cell as it is, in P1.");
    settings.add("tolerance", &tolerance_, "How far atoms may be moved to their symmetric places, in Å.")
        .range(1e-8, 1)
        .measures(Quantity::length);
    frame_.declare(settings);
  }

  Output run() override {
    const Format format = format_of(path(1));
    const auto structures = frame_.index == 0 ? read_structures(path(0)) : std::vector{frame_.read(path(0))};
    OutputFile file(path(1));
    int number = 0;
    for (const Structure& structure : structures) {
      Caption caption{.symmetry_tolerance = wants_symmetry_ ? tolerance_ : 0};
      if (structures.size() > 1) caption.name = fmt::format("{}-{}", structure.composition().formula(), ++number);
      file.write(format_structure(
          format, wants_primitive_ ? FoundSymmetry(structure, tolerance_).ideal_primitive().structure : structure,
          caption));
    }
    file.commit();
    return {{{"count", structures.size()}, {"file", path(1).string()}},
            fmt::format("Wrote {} structure{} to {}\n", structures.size(), structures.size() == 1 ? "" : "s",
                        path(1).string())};
  }

 private:
  bool wants_primitive_ = false;
  bool wants_symmetry_ = true;
  double tolerance_ = Caption().symmetry_tolerance;
  FrameChoice frame_;
};

}  // namespace

std::unique_ptr<Command> convert_command() { return std::make_unique<ConvertCommand>(); }

}  // namespace druse::cli
