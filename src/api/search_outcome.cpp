#include "api/search_outcome.hpp"

#include "api/pressure_series.hpp"
#include "api/report.hpp"
#include "api/run_notes.hpp"
#include "report/phase_tables.hpp"
#include "report/web_page.hpp"

namespace druse {
namespace {

Document json_of(const SearchResult& result) {
  Document json = {{"engine", result.engine},
                   {"pressure_gpa", result.pressure},
                   {"was_cut_short", result.was_cut_short},
                   {"relaxations", result.relaxations},
                   {"evaluations", result.evaluations},
                   {"failures", result.failures},
                   {"seconds", result.seconds},
                   {"stopped_because", result.stopped_because},
                   {"best_has_largest_size", result.best_has_largest_size},
                   {"folder", result.folder.string()},
                   {"ties", Document::array()}};
  const bool is_mixture = !result.ranking[0].fractions.empty();
  if (!is_mixture) json["units"] = result.sizes;
  if (result.dear_evaluations > 0) json["dft_evaluations"] = result.dear_evaluations;
  for (int rank = 0; const RankedStructure& ranked : result.ranking) {
    Document entry = describe(ranked);
    entry["file"] = ranked_file(result.folder, ++rank).string();
    if (rank == 1) json["best"] = entry;
    if (is_mixture && ranked.is_stable) json["stable"].push_back(entry);
    if (ranked.tied_within) json["ties"].push_back(entry);
  }
  if (const auto& guidance = result.guidance)
    json["guide"] = {{"samples", guidance->samples},
                     {"error_ev_per_atom", guidance->error ? Document(*guidance->error) : Document()}};
  if (result.unconfirmed_stage > 0) json["unconfirmed_stage"] = result.unconfirmed_stage;
  return json;
}

/// What the user should know before trusting the ranking.
std::string caveats_of(const SearchResult& result) {
  std::string text;
  if (result.was_cut_short)
    text += "The time limit left work on the finalists undone; the same command without --time goes on.\n";
  if (result.unconfirmed_stage > 0) {
    text += fmt::format(
        "This ranking is from before. Stage {0} has a new best, which may win: druse list {1} --stage {0}\n",
        result.unconfirmed_stage, result.folder.string());
  }
  if (result.best_has_largest_size) {
    text += fmt::format("{} has the largest cell searched, so a larger --max-atoms may find a lower one.\n",
                        result.ranking[0].fractions.empty() ? "It" : "A stable phase");
  }
  return text;
}

std::string winners_of(const SearchResult& result) {
  const Record& best = result.ranking[0].record;
  const std::string file = ranked_file(result.folder, 1).string();
  if (result.ranking[0].fractions.empty())
    return fmt::format("Best: {}, {}, {:.6f} eV/atom, in {}\n", best.structure.composition().formula(),
                       group_label(best.space_group), best.enthalpy, file);
  std::string compounds;
  for (const RankedStructure& ranked : result.ranking) {
    if (!ranked.is_stable || std::ranges::max(ranked.fractions) == 1) continue;
    compounds += (compounds.empty() ? "" : ", ") + ranked.record.structure.composition().with_units(1).formula();
  }
  return compounds.empty() ? "No compound is stable.\n"
                           : fmt::format("Stable compounds: {}; in {} and on\n", compounds, file);
}

std::string text_of(const SearchResult& result) {
  std::string text = fmt::format("Stopped because {}.\n", result.stopped_because);
  text += result.guidance ? fmt::format("With {} relaxations of the finalists, that made {} evaluations in {:.1f} s.\n",
                                        result.relaxations, result.evaluations, result.seconds)
                          : fmt::format("With the final checks, that made {} relaxations in {:.1f} s.\n",
                                        result.relaxations, result.seconds);
  text += fmt::format("\nRelaxed with {}:\n{}\n{}{}", result.engine, ranking_table(result.ranking), winners_of(result),
                      caveats_of(result));
  if (result.ranked_before > result.ranking.size())
    text += fmt::format("The stage before ranked more: druse list {} --stage {}\n", result.folder.string(),
                        result.ranking[0].record.stage - 1);
  return text;
}

SearchOutcome outcome_of(const SeriesResult& series) {
  SearchOutcome outcome = series_summary(series.folder);
  std::string text;
  for (const SearchResult& result : series.searches) {
    const Document& part = outcome.json["searches"].emplace_back(json_of(result));
    text += fmt::format("At {} GPa, it stopped because {}.\n{}{}\n", result.pressure, result.stopped_because,
                        winners_of(result), caveats_of(result));
    for (const char* count : {"relaxations", "evaluations", "dft_evaluations", "failures"}) {
      if (part.contains(count))
        outcome.json[count] = outcome.json.value(count, std::int64_t{0}) + part[count].get<std::int64_t>();
    }
  }
  outcome.json["best"] = outcome.json["searches"][0]["best"];
  outcome.text.insert(0, text);
  return outcome;
}

}  // namespace

SearchOutcome series_summary(const Path& folder) {
  const StoredSeries series(folder);
  SearchOutcome outcome{describe(series.diagram()), series.stage() > 0
                                                        ? phase_table(series.diagram())
                                                        : "Not every pressure has a ranked structure yet.\n"};
  const std::vector<std::string> engines = RunNotes::of(series.folders()[0]).engines;
  if (series.stage() > 0) {
    outcome.json["engine"] = engines.at(series.stage() - 1);
    outcome.text.insert(0, fmt::format("With {}, which is stage {} of {}.\n", engines[series.stage() - 1],
                                       series.stage(), engines.size()));
  }
  outcome.json["is_finished"] = RunNotes::of(folder).is_finished;
  if (!outcome.json["is_finished"])
    outcome.text += "The series is not finished. If it is not running, the same command resumes it.\n";
  for (Document& phase : outcome.json["phases"]) phase.erase("curve");
  outcome.json["folder"] = folder.string();
  return outcome;
}

SearchOutcome search_outcome(const SearchSettings& settings, Progress& progress,
                             const std::atomic<bool>& is_interrupted) {
  const Stopwatch clock;
  SearchOutcome outcome;
  if (settings.pressures.size() > 1) {
    outcome = outcome_of(run_series(settings, progress, is_interrupted));
    outcome.json["seconds"] = clock.seconds();
  } else {
    const SearchResult result = run_search(settings, progress, is_interrupted);
    outcome = {json_of(result), text_of(result)};
  }
  if (!has_web_page()) return outcome;
  const Path folder = outcome.json["folder"].get<std::string>();
  write_text(folder / report_file_name, report_of(folder, ""));
  outcome.json["report"] = (folder / report_file_name).string();
  outcome.text += fmt::format("To look at it, open {}\n", (folder / report_file_name).string());
  return outcome;
}

}  // namespace druse
