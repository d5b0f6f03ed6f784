#include "api/farm_plan.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/changed_settings.hpp"
#include "base/text.hpp"
#include "gpu/devices.hpp"
#include "search/worker.hpp"

namespace druse {
namespace {

constexpr int usual_dear_cores = 4;
constexpr int usual_generating_cores = 8;

/// Up to this many, a farm leaves the defaults as they are on a laptop, and so gives the same results.
constexpr int slots_of_a_small_farm = 16;

int cores_in(const Table& written) {
  int cores = 0;
  Setting{"cores", &cores}.range(1, 1e6).assign(written);
  return cores;
}

void assign_stages(const Table& written, std::vector<TaskSize>& stages) {
  std::vector<int> listed;
  for (const Table& item : written.items()) {
    const std::string text = item.value().is_string() ? item.text() : "";
    for (const auto word : split(text, ", ")) listed.push_back(cores_in(item.holding(word)));
    if (text.empty()) listed.push_back(cores_in(item));
  }
  if (listed.size() != 1 && listed.size() != stages.size())
    written.fail("there are {} numbers, but the search has {} stages", listed.size(), stages.size());
  for (std::size_t i = 0; i < stages.size(); ++i) stages[i].cores = listed[listed.size() == 1 ? 0 : i];
}

/// A stage of DFT goes by its accuracy, and any other by its place.
void assign_named_stages(const Table& table, const std::vector<LoadedEngine>& engines, std::vector<TaskSize>& stages) {
  const auto accuracy_of = [](const LoadedEngine& engine) { return lowercase(engine.identity.value("accuracy", "")); };
  const bool has_dft = std::ranges::any_of(engines, [&](const auto& engine) { return !accuracy_of(engine).empty(); });
  for (std::size_t place = 0; const std::string name : {"coarse", "medium", "fine"}) {
    bool is_used = false;
    for (std::size_t i = 0; i < engines.size() && table.has(name); ++i) {
      if (has_dft ? accuracy_of(engines[i]) != name : i != place) continue;
      stages[i].cores = cores_in(table.at(name));
      is_used = true;
    }
    if (table.has(name) && !is_used) table.at(name).fail("the search has no such stage; use `relax` for all");
    ++place;
  }
}

TaskSizes sizes_as_written(const PreparedSearch& search) {
  const Table& cores = search.problem.settings.farm.cores;
  TaskSizes sizes;
  for (const LoadedEngine& engine : search.engines) sizes.stages.push_back({0, engine.needs.starts_steps});
  if (cores.value().is_object()) {
    cores.refuse_keys_other_than({"generate", "evaluate", "relax", "coarse", "medium", "fine"});
    if (cores.has("generate")) sizes.generate = cores_in(cores.at("generate"));
    if (cores.has("evaluate")) sizes.evaluate = cores_in(cores.at("evaluate"));
    if (cores.has("relax")) assign_stages(cores.at("relax"), sizes.stages);
    assign_named_stages(cores, search.engines, sizes.stages);
  } else if (!cores.value().is_null()) {
    assign_stages(cores, sizes.stages);
  }
  return sizes;
}

std::vector<std::pair<std::string, TaskSize>> named_sizes(const PreparedSearch& search, const TaskSizes& sizes) {
  std::vector<std::pair<std::string, TaskSize>> named;
  if (search.problem.is_guided) {
    named = {{"Generating candidates on the guide", {sizes.generate}},
             {"Evaluating samples", {sizes.evaluate, sizes.stages[0].starts_steps}}};
  }
  for (std::size_t i = 0; i < sizes.stages.size(); ++i)
    named.emplace_back("Relaxing with " + search.engines[i].name, sizes.stages[i]);
  return named;
}

}  // namespace

TaskSizes task_sizes(const PreparedSearch& search, const Nodes& nodes) {
  const FarmKind kind = search.problem.settings.farm.chosen_kind();
  TaskSizes sizes = sizes_as_written(search);
  int largest = nodes.empty() ? usual_generating_cores : 1;
  for (const auto& node : nodes) largest = std::max(largest, node.second);
  for (std::size_t i = 0; i < sizes.stages.size(); ++i) {
    const LoadedEngine& engine = search.engines[i];
    TaskSize& size = sizes.stages[i];
    if (size.starts_steps && (kind == FarmKind::htcondor || kind == FarmKind::slurm_and_htcondor))
      fail("{} starts with srun, which cannot work within HTCondor's jobs; use mpirun -np {{cores}}", engine.name);
    if (size.cores == 0 && (engine.prototype->is_cheap() || !engine.needs.uses_cores)) size.cores = 1;
    if (size.cores == 0 && kind != FarmKind::threads) size.cores = std::min(usual_dear_cores, largest);
  }
  if (sizes.evaluate == 0) sizes.evaluate = sizes.stages[0].cores;
  if (sizes.generate == 0 && kind != FarmKind::threads) sizes.generate = std::min(usual_generating_cores, largest);
  for (const auto& [name, size] : named_sizes(search, sizes)) {
    if (nodes.empty() || slots_on(nodes, size) > 0) continue;
    fail("{} is to take {} cores, but {}; change farm.cores", name, size.cores,
         size.starts_steps ? "the nodes have fewer in all"
                           : fmt::format("no node has more than {}, and only a command that starts with srun may span "
                                         "nodes",
                                         largest));
  }
  return sizes;
}

std::string describe_farm(const PreparedSearch& search) {
  const FarmSettings& farm = search.problem.settings.farm;
  const TaskSizes sizes = task_sizes(search, {});
  if (farm.chosen_kind() == FarmKind::threads) return "Nothing would be submitted: the search runs on this machine.\n";
  return describe_submissions(farm, named_sizes(search, sizes));
}

void size_to_farm(PreparedSearch& search, const Document& stored, int slots) {
  SearchSettings& settings = search.problem.settings;
  const FarmKind kind = settings.farm.chosen_kind();
  const bool is_cheap = search.problem.workshop.stages[0]->is_cheap();
  const bool is_in_order = search.problem.takes_results_in_order;
  if (stored.is_object()) {
    if (!search.has_given_window) settings.window = stored.at("window");
    if (settings.batch == 0) settings.batch = stored.at("batch");
  } else if (kind != FarmKind::threads && (slots > slots_of_a_small_farm || !is_in_order)) {
    // In order, the others must go on for as long as the slowest takes. HTCondor needs short tasks in batches.
    int for_each_slot = is_in_order ? 8 : 2;
    if (is_cheap && (is_in_order || kind != FarmKind::slurm)) for_each_slot = 40;
    if (!search.has_given_window) settings.window = std::clamp(for_each_slot * slots, settings.window, 40'000);
    if (settings.batch == 0 && search.problem.is_guided)
      settings.batch = std::min(slots, SearchSettings::largest_batch);
  }
  search.identity.update({{"window", settings.window}, {"batch", settings.batch}});
}

Document worker_setup(const PreparedSearch& search) {
  Document setup = {{"settings", Document::object()}, {"contents", Document::object()}};
  for_each_changed_setting(search.problem.settings, [&](const Setting& setting) {
    const bool is_local = setting.is_free_on_resume && setting.key != "device";
    if (is_local || std::ranges::count(split("engine guide seeds"), setting.key) > 0) return;
    setup["settings"][Document::json_pointer("/" + replaced(setting.key, ".", "/"))] = setting.value();
  });
  for (const LoadedEngine& engine : search.engines) setup["engines"].push_back(engine.pack(setup["contents"]));
  if (search.guide) setup["guide"] = search.guide->pack(setup["contents"]);
  return setup;
}

Worker worker_from(const Document& setup) {
  SearchSettings settings;
  Settings declared;
  settings.declare(declared);
  declared.assign(Table(setup.at("settings"), "the setup"));
  const auto problem = std::make_shared<Problem>(problem_without_engines(settings));
  const auto load = [&](const Document& packed) {
    return load_packed_engine(packed, setup.at("contents"), {problem->written, problem->workshop.pressure}).prototype;
  };
  for (const Document& packed : setup.at("engines")) problem->workshop.stages.push_back(load(packed));
  if (setup.contains("guide")) problem->given_guide = load(setup.at("guide"));
  gpu::start_turns_at(getpid());
  return [problem, worker = make_worker(*problem, 1)](const Task& task, const TaskLink& link) {
    return worker(task, link);
  };
}

}  // namespace druse
