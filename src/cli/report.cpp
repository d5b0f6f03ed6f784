#include "api/report.hpp"

#include "base/text.hpp"
#include "cli/command.hpp"
#include "store/location.hpp"

namespace druse::cli {
namespace {

class ReportCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"report",
            "Write a search as one web page that opens offline. It works while the search runs.",
            {{"RUN", "The folder of a search, or its address in MongoDB."}},
            "report druse-Ti16O32-0GPa --title Titania --out titania.html"};
  }

  void declare(Settings& settings) override {
    settings.add("out", &out_, "The page, whose name ends in `.html`. By default, `report.html` in the run's folder.");
    settings.add("title", &title_, "Its heading. By default, the formula.");
  }

  Output run() override {
    if (out_.empty()) out_ = folder_of_run(path()) / report_file_name;
    if (!lowercase(out_.extension().string()).starts_with(".htm"))
      fail("--out is {}, but a page's name ends in .html", out_.string());
    write_text(out_, report_of(path(), title_));
    return {{{"file", out_.string()}}, fmt::format("Wrote {}\n", out_.string())};
  }

 private:
  Path out_;
  std::string title_;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace druse::cli
