#include "api/generate.hpp"

#include <set>

#include "base/clock.hpp"
#include "base/team.hpp"
#include "base/threads.hpp"
#include "cli/command.hpp"
#include "formats/structure_file.hpp"

namespace druse::cli {
namespace {

class GenerateCommand final : public Command {
 public:
  [[nodiscard]] Description describe() const override {
    return {"generate",
            "Make random symmetric structures, with the cell as written.",
            {{"FORMULA", "The atoms of the cell."}},
            "generate Mg2Al4O8 --group 227 --count 10 --out spinels.extxyz"};
  }

  void declare(Settings& settings) override {
    settings.add("out", &out_, "The file for all of them. Its name tells the format.");
    generate_.declare(settings);
  }

  void take_operands(const std::vector<std::string>& operands, const Settings& /*settings*/) override {
    generate_.formula = operands[0];
  }

  Output run() override {
    const Stopwatch clock;
    const StructureSource source(generate_);
    if (out_.empty()) fail("generate: add --out with the file to write, such as structures.extxyz");
    const Format format = format_of(out_);
    OutputFile file(out_);
    std::set<int> groups;
    Team team(thread_count(generate_.threads));
    constexpr int batch_size = 2048;
    for (int first = 0; first < generate_.count; first += batch_size) {
      std::vector<std::pair<int, std::string>> batch(std::min(batch_size, generate_.count - first));
      team.for_each(static_cast<int>(batch.size()), [&](int i) {
        const auto [structure, group] = source.make(first + i);
        const std::string name = fmt::format("{}-{}-{}", structure.composition().formula(), group, first + i + 1);
        batch[i] = {group, format_structure(format, structure, {.name = name, .symmetry_tolerance = 1e-5})};
      });
      for (const auto& [group, text] : batch) {
        groups.insert(group);
        file.write(text);
      }
    }
    file.commit();
    return {{{"count", generate_.count}, {"groups", groups}, {"file", out_.string()}, {"seconds", clock.seconds()}},
            fmt::format("Wrote {} structure{} in {} space group{} to {}\n", generate_.count,
                        generate_.count == 1 ? "" : "s", groups.size(), groups.size() == 1 ? "" : "s", out_.string())};
  }

 private:
  GenerateSettings generate_;
  Path out_;
};

}  // namespace

std::unique_ptr<Command> generate_command() { return std::make_unique<GenerateCommand>(); }

}  // namespace druse::cli
