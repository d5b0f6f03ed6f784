#include "api/one_structure.hpp"
#include "cli/command.hpp"
#include "crystal/fingerprint.hpp"
#include "crystal/symmetry_finder.hpp"
#include "report/tables.hpp"

namespace druse::cli {
namespace {

class CompareCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"compare",
            "Tell whether two files hold the same structure, in whatever cell and at whatever volume.",
            {{"FILE", "A structure file."}, {"OTHER", "Another."}},
            "compare best/01.cif rutile.cif"};
  }

  void declare(Settings& settings) override {
    settings.add("tolerance", &tolerance_, "Structures whose fingerprints are closer than this are the same.")
        .range(0, 1);
    frame_.declare(settings);
  }

  Output run() override {
    const Structure first = frame_.read(path(0));
    const Structure second = FrameChoice().read(path(1));
    const Composition unit = first.composition().with_units(1);
    if (const Composition other = second.composition().with_units(1); other != unit) {
      return {{{"same", false}, {"distance", nullptr}},
              fmt::format("Different: the compositions are {} and {}.\n", unit.formula(), other.formula())};
    }
    const double apart = distance(Fingerprint::of(first), Fingerprint::of(second));
    // One defect in a large cell hardly changes the fingerprint, but it does change the smallest cell.
    const auto smallest_cell = [](const Structure& structure) {
      return primitive_cell(structure, 0.1 * structure.mean_spacing()).size();
    };
    const bool is_same = apart < tolerance_ && smallest_cell(first) == smallest_cell(second);
    const double ratio = second.volume_per_atom() / first.volume_per_atom();
    const std::array groups = {find_space_group(first), find_space_group(second)};
    return {
        {{"same", is_same}, {"distance", apart}, {"volume_ratio", ratio}, {"space_groups", groups}},
        fmt::format(
            "{}: the fingerprints are {:.2g} apart.\nSpace groups {} and {}; volumes {:.4f} and {:.4f} Å³/atom.\n",
            is_same ? "The same" : (apart < tolerance_ ? "Alike, but with different primitive cells" : "Different"),
            apart, group_label(groups[0]), group_label(groups[1]), first.volume_per_atom(), second.volume_per_atom())};
  }

 private:
  double tolerance_ = Fingerprint::usual_tolerance;
  FrameChoice frame_;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace druse::cli
