#include "api/run_notes.hpp"

#include "store/location.hpp"

namespace druse {
namespace {

constexpr int notes_version = 1;

}  // namespace

RunNotes RunNotes::of(const Path& run) {
  const Path file = folder_of_run(run) / notes_file_name;
  if (!std::filesystem::exists(run) || !std::filesystem::exists(file)) return {};
  try {
    const Document notes = Document::parse(read_text(file));
    if (notes.at("version") > notes_version) fail("{} is from a later version of Druse", file.string());
    return {notes.at("command"), notes.at("engines"), notes.at("is_finished"), notes.at("series")};
  } catch (const Document::exception&) {
    fail("{} is damaged, or not from a search; move it away", file.string());
  }
}

void RunNotes::write(const Path& folder) const {
  const Document notes = {{"version", notes_version},
                          {"command", command},
                          {"engines", engines},
                          {"is_finished", is_finished},
                          {"series", series}};
  write_text(folder / notes_file_name, notes.dump(2, ' ', false, Document::error_handler_t::replace) + "\n");
}

std::vector<Path> searches_in(const Path& run) {
  const RunNotes notes = RunNotes::of(run);
  if (notes.series.empty()) return {run};
  std::vector<Path> begun;
  for (const std::string& name : notes.series) {
    if (has_begun(run / name)) begun.push_back(run / name);
  }
  if (begun.empty()) fail("{} holds no search yet", run.string());
  return begun;
}

void refuse_series(const Path& run) {
  const RunNotes notes = RunNotes::of(run);
  if (!notes.series.empty())
    fail("{} holds several pressures; name one of its folders, such as {}", run.string(),
         (run / notes.series[0]).string());
}

}  // namespace druse
