#include "operations.hpp"

#include "api/generate.hpp"
#include "api/search_outcome.hpp"
#include "base/team.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "crystal/symmetry_finder.hpp"
#include "interruption.hpp"

namespace druse::python {
namespace {

void prepare_for_nodes(FarmSettings& farm, const Keywords& keywords, const std::string& program) {
  if (keywords.has_guests()) {
    fail(
        "an ASE calculator lives in this process, so a farm's nodes cannot use it; search on threads, or serve it by "
        "an engine of kind ipi");
  }
  if (farm.program.empty()) farm.program = program;
  if (farm.program.empty()) fail("the nodes need the druse command, which is not on the PATH; give it as farm.program");
}

}  // namespace

std::string run_a_search(const std::string& formula, const Keywords& keywords, const std::string& program,
                         const std::string& call, bool shows_progress) {
  SearchSettings search;
  Settings settings;
  search.declare(settings);
  if (lowercase(formula).ends_with(".toml")) {
    settings.assign(Table::read_toml(formula));
  } else {
    search.formula = formula;
  }
  keywords.assign_to(settings);
  search.command_line = without_passwords(call);
  if (search.farm.chosen_kind() != FarmKind::threads) prepare_for_nodes(search.farm, keywords, program);
  return text_of(run_interruptibly([&](const std::atomic<bool>& is_interrupted) {
    Progress progress(shows_progress ? stderr : nullptr);
    return search_outcome(search, progress, is_interrupted).json;
  }));
}

std::pair<Described, EvaluationArrays> relax_atoms(const StructureArrays& start,
                                                   const std::vector<std::array<bool, 3>>& pinned,
                                                   const Keywords& keywords, bool shows_progress) {
  RelaxSettings relaxation;
  int threads = 0;
  std::string device;
  Settings settings;
  relaxation.declare(settings);
  declare_threads(settings, threads);
  declare_device(settings, device);
  keywords.assign_to(settings);
  Structure structure = structure_in(start);
  if (!pinned.empty() && std::ssize(pinned) != structure.size()) fail("the constraints do not match the atoms");
  structure.pinned = pinned;

  Relaxed relaxed;
  Document description;
  {
    const py::gil_scoped_release no_gil;
    Progress progress(shows_progress ? stderr : nullptr);
    relaxed = relax_structure(structure, relaxation, interruptible_host(threads, device, progress));
    description = {{"space_group", find_space_group(relaxed.structure, usual_symmetry_tolerance)},
                   {"enthalpy_ev", relaxed.enthalpy},
                   {"enthalpy_ev_per_atom", relaxed.enthalpy_per_atom()},
                   {"pressure_gpa", relaxation.pressure},
                   {"converged", relaxed.outcome == Outcome::converged},
                   {"evaluations", relaxed.evaluations}};
  }
  if (!relaxed.cause.empty()) description["note"] = relaxed.cause;
  if (relaxed.evaluation.details.is_object()) description.update(relaxed.evaluation.details);
  return {{arrays_of(relaxed.structure), text_of(description)}, arrays_of(relaxed.evaluation)};
}

std::vector<Described> generate_atoms(const std::string& formula, const Keywords& keywords) {
  GenerateSettings generation{.formula = formula};
  Settings settings;
  generation.declare(settings);
  keywords.assign_to(settings);
  const auto made = run_interruptibly([&](const std::atomic<bool>& is_interrupted) {
    const StructureSource source(generation);
    std::vector<StructureSource::Generated> all(generation.count);
    Team(thread_count(generation.threads)).for_each(generation.count, [&](int i) {
      if (!is_interrupted) all[i] = source.make(i);
    });
    return all;
  });
  std::vector<Described> described;
  described.reserve(made.size());
  for (const auto& [structure, group] : made) described.emplace_back(arrays_of(structure), text_of({{"group", group}}));
  return described;
}

}  // namespace druse::python
