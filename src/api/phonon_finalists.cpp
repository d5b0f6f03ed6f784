#include "api/phonon_finalists.hpp"

#include <set>

#include "api/phonon_study.hpp"
#include "api/phonon_tables.hpp"
#include "api/results.hpp"
#include "report/tables.hpp"

namespace druse {
namespace {

/// In each, the best may give way to what their imaginary modes lead to, or to those behind them.
constexpr int most_rounds_of_phonons = 10;

void check_finalist(const Record& finalist, const SearchSession& session, const PhononSite& site) {
  std::optional<PhononStudy> study;
  try {
    study = PhononStudy::of(finalist, {}, site);
  } catch (const Error& error) {
    // The ranking is worth having without them.
    if (!site.is_interrupted)
      site.progress.say(fmt::format("No phonons for structure {}: {}", finalist.id, error.what()));
    return;
  }
  const Document phonons = study->describe({}, site.problem.workshop.pressure);
  site.progress.say(fmt::format("Phonons of structure {}, {}, {}: {}.", finalist.id,
                                finalist.structure.composition().formula(), group_label(finalist.space_group),
                                phonon_verdict(phonons)));
  std::vector<Job> jobs;
  for (PhononStudy::Lead& lead : study->ways_down(finalist, site)) jobs.push_back(std::move(lead.job));
  session.search().relax(std::move(jobs), "following imaginary modes");
  // The file also says that its modes have been followed.
  if (site.is_interrupted) return;
  const Path file = phonon_file(session.prepared().folder, finalist.id);
  make_folder(file.parent_path());
  write_text(file, phonons.dump() + "\n");
}

}  // namespace

void check_finalists(const SearchSession& session) {
  const Problem& problem = session.prepared().problem;
  if (problem.settings.phonons == 0) return;
  const int stage = static_cast<int>(problem.keeps.size());
  const Farm& farm = session.farm();
  const PhononSite site{problem,
                        stage,
                        *farm.executor,
                        farm.sizes.stages[stage - 1],
                        farm.threads,
                        session.progress(),
                        session.is_interrupted()};
  std::set<RecordId> tried;
  for (int round = 0; round < most_rounds_of_phonons; ++round) {
    for (const SharedRecord& finalist : session.search().ledger().ranking(stage).first(problem.settings.phonons)) {
      if (site.is_interrupted || !tried.insert(finalist->id).second) continue;
      if (!std::filesystem::exists(phonon_file(session.prepared().folder, finalist->id)))
        check_finalist(*finalist, session, site);
    }
  }
}

}  // namespace druse
