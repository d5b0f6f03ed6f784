#include "api/results.hpp"
#include "api/run_notes.hpp"
#include "base/compression.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "report/csv.hpp"

namespace druse::cli {
namespace {

class ExportCommand final : public FileCommand {
 public:
  [[nodiscard]] Description describe() const override {
    return {"export",
            "Write structures of a search to files, which works while it runs, or copy it to another store.",
            {{"RUN", "The folder of a search, or its address in MongoDB."}},
            "export druse-Ti16O32-0GPa --top 5 --format vasp --out best"};
  }

  void declare(Settings& settings) override {
    settings.add("out", &out_,
                 "A folder, or one file for all if its name tells a format; a `.csv` file gets the ranking as a table. "
                 "By default, `export` in the run's folder.");
    settings.add("format", &format_, "For a folder: `cif` (the default), `vasp`, `extxyz` or `res`.");
    selection_.declare(settings);
    settings.add("id", &ids_, "These structures, ranked or not, in place of the best.").range(1, 2e9);
    settings.add("all", &wants_all_, "Every stored structure, in place of the best.");
    settings.add("files", &wants_files_, "Write the output files that `keep_files` kept, in a folder for each.");
    settings.add("store", &store_, "Copy the whole run to this new folder, or to `mongodb://host/database`.");
  }

  Output run() override {
    if (lowercase(out_.extension().string()) == ".csv") return with_table();
    if (lowercase(format_) == "csv") fail("for a table, give --out a name that ends in .csv");
    refuse_series(path());
    if (!store_.empty()) {
      if (!out_.empty()) fail("--store says where the copy goes; drop --out");
      const std::string place = copy_run(path(), store_);
      return {{{"store", place}}, fmt::format("Copied the run to {}\n", place)};
    }
    if (holds(out_.string(), "://")) fail("to copy a run to MongoDB, use --store in place of --out");
    const auto store = open_store(path());
    const Document settings = store->settings();
    if (settings.is_null()) fail("{} holds no structures yet", path().string());
    const double pressure = settings.at("pressure");
    if (out_.empty()) out_ = folder_of_run(path()) / "export";
    if (wants_files_) return with_kept_files(*store);
    const bool is_one_file = !std::filesystem::is_directory(out_) && format_in_name(out_).has_value();
    if (format_.empty() && !is_one_file && out_.has_extension() && !std::filesystem::is_directory(out_)) {
      fail("{}: the name tells no known format; if it is a folder, add --format", out_.string());
    }
    const Format format =
        format_.empty() && is_one_file ? format_of(out_) : format_named(format_.empty() ? "cif" : format_);
    if (is_one_file && format_of(out_) != format)
      fail("--format is {}, but the name {} says otherwise", format_, out_.string());
    std::optional<OutputFile> joined;
    if (is_one_file) joined.emplace(out_);

    std::vector<std::string> files;
    std::int64_t count = 0;
    for_each_chosen(*store, [&](const Record& record, const std::string& prefix) {
      const std::string text = format_record(format, record, pressure);
      ++count;
      if (joined) return joined->write(text);
      make_folder(out_);
      write_text(files.emplace_back(out_ / fmt::format("{}{}.{}", prefix, name_of(record), extension_of(format))),
                 text);
    });
    if (count == 0) fail("{} holds no structures yet", path().string());
    if (joined) {
      joined->commit();
      files.push_back(out_);
    }
    return {{{"count", count}, {"files", files}},
            fmt::format("Wrote {} structure{} to {}\n", count, count == 1 ? "" : "s", out_.string())};
  }

 private:
  [[nodiscard]] Output with_table() const {
    if (!ids_.empty() || wants_all_ || wants_files_ || !store_.empty() ||
        !(format_.empty() || lowercase(format_) == "csv"))
      fail("a .csv file holds the ranking; choose it with --top and --stage alone");
    Document rows = Document::array();
    for (const Path& search : searches_in(path())) {
      const auto store = open_store(search);
      for (int rank = 0; const RankedStructure& ranked : selection_.read(*store, folder_of_run(search))) {
        Document& row = rows.emplace_back(druse::describe(ranked));
        row.update({{"run", without_passwords(search.string())},
                    {"pressure_gpa", store->settings().at("pressure")},
                    {"rank", ++rank}});
        if (row.contains("phonons")) row.update(Document(row["phonons"]));
      }
    }
    if (rows.empty()) fail("{} holds no structures yet", path().string());
    write_text(
        out_,
        csv_table(split("run pressure_gpa rank id formula atoms space_group space_group_symbol enthalpy_ev_per_atom "
                        "formation_ev_per_atom above_hull_ev_per_atom is_stable volume_a3_per_atom band_gap_ev verdict "
                        "lowest_thz times_found stage generation operator"),
                  rows));
    return {{{"count", rows.size()}, {"files", {out_.string()}}},
            fmt::format("Wrote {} row{} to {}\n", rows.size(), rows.size() == 1 ? "" : "s", out_.string())};
  }

  [[nodiscard]] Output with_kept_files(const Store& store) const {
    std::vector<std::string> files;
    for_each_chosen(store, [&](const Record& record, const std::string& /*prefix*/) {
      const Path folder = out_ / std::to_string(record.id);
      for (const auto& [name, content] : store.files_of(record.id)) {
        make_folder(folder);
        write_text(files.emplace_back(folder / Path(name).filename()), decompressed(content));
      }
    });
    if (files.empty()) fail("no files were kept for these structures; list them in the engine's keep_files");
    return {{{"files", files}},
            fmt::format("Wrote {} file{} to {}\n", files.size(), files.size() == 1 ? "" : "s", out_.string())};
  }

  void for_each_chosen(const Store& store, const std::function<void(const Record&, const std::string&)>& write) const {
    if (wants_all_) {
      store.for_each_record([&](const Record& record) {
        if (record.status != Status::failed || wants_files_) write(record, "");
      });
      return;
    }
    for (const int id : ids_) {
      const auto record = store.find(id);
      if (!record) fail("{} has no structure {}; its ids go up to {}", path().string(), id, store.last_id());
      if (record->status == Status::failed && !wants_files_)
        fail("candidate {} has no structure: {}", id, record->note);
      write(*record, "");
    }
    if (!ids_.empty()) return;
    int rank = 0;
    for (const RankedStructure& ranked : selection_.read(store)) write(ranked.record, fmt::format("{:03}-", ++rank));
  }

  Path out_;
  std::string format_;
  RankingSelection selection_;
  std::vector<int> ids_;
  bool wants_all_ = false, wants_files_ = false;
  std::string store_;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace druse::cli
