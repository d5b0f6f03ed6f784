#include "search/search_settings.hpp"

#include <algorithm>
#include <numeric>

#include "crystal/space_group.hpp"

namespace druse {

void declare_pressure(Settings& settings, double& pressure_gpa) {
  settings.add("pressure", &pressure_gpa, "The pressure, in GPa.").range(-100, 1e5).measures(Quantity::pressure);
}

void declare_seed(Settings& settings, std::int64_t& seed) {
  settings.add("seed", &seed, "One seed gives one result, whatever the number of threads.").range(0, 9e15);
}

Setting& declare_threads(Settings& settings, int& threads) {
  return settings.add("threads", &threads, "How many threads to use. By default, one for each core.")
      .range(1, 4096)
      .free_on_resume();
}

Setting& declare_device(Settings& settings, std::string& device) {
  return settings
      .add("device", &device,
           "Where DFT and molecular force fields run: `cpu`, the default, `gpu`, or `emulated-32`, `emulated-64` or "
           "`emulated-128`. DFT also has `fpga-sim`, and `fpga-sim-N` for N chips.")
      .free_on_resume();
}

void SearchSettings::declare(Settings& settings) {
  settings.add("formula", &formula,
               "The composition. As written, it also sets the largest cell if it has 8 atoms or more. "
               "`Ni-Al` or `MgO-SiO2` means all mixtures of two to four elements or blocks.");
  settings
      .add("pressure", &pressures,
           "The pressure in GPa, by default 0. Several, as in `0,50,100`, are each searched, and give the transitions.")
      .range(-100, 1e5)
      .measures(Quantity::pressure);
  settings.add("engine", &engine,
               "`dft`, a potential file, a TOML file with an `[engine]` table, or that table itself. Several make "
               "stages. By default, `dft`.");
  settings.add(
      "guide", &guide,
      "`learn`: search on a model that is learned from the first engine. A potential: learn only the difference from "
      "it. `none`: relax every candidate with the engine. By default, `learn` for DFT and else `none`.");
  settings.add("out", &out, "The run's folder. By default it is named after the formula and the pressure.")
      .free_on_resume();
  declare_seed(settings, seed);
  declare_threads(settings, threads);
  declare_device(settings, device);
  settings.add("store", &store, "`mongodb://host/database` keeps the results there, and not in the run's folder.")
      .free_on_resume();

  settings.add("time", &time, "Stop after this long, such as `90s`, `10m` or `2h`. Each resumption gets the time anew.")
      .range(0.001, 1e9)
      .measures(Quantity::time)
      .free_on_resume();
  settings.add("max_relaxations", &max_relaxations, "Stop after this many candidates in all; with a guide, samples.")
      .range(1, 1e15)
      .free_on_resume();
  settings.add("stop_at", &stop_at, "Stop on reaching this enthalpy, in eV/atom.").free_on_resume();
  settings
      .add("repeats", &repeats,
           "With neither `time` nor `max_relaxations`: how often the best must be found before the search may stop. "
           "With a guide, the samples for each atom of the largest cell.")
      .range(1, 1e6)
      .free_on_resume();

  settings
      .add("max_atoms", &max_atoms,
           "The largest cell. By default the formula as written if it has 8 atoms or more, else 12, and at least two "
           "formula units.")
      .range(1, most_searched_atoms);
  settings
      .add("units", &units,
           "The numbers of formula units to search, such as `4` or `1,2,4-6`, in place of all up to `max_atoms`.")
      .range(1, most_searched_atoms);
  settings.add("symmetry", &symmetry, "Generate and mutate within space groups.");
  settings.add("groups", &groups, "The space groups of random structures, such as `16-74,227`. By default, all.")
      .range(1, space_groups);
  packing.declare(settings);
  settings.add("seeds", &seeds, "Files, or folders of files, with structures to start from.");

  settings.add("population", &population, "Parents kept for each size of cell, and candidates in a generation.")
      .range(2, 2000);
  settings
      .add("window", &window,
           "Candidate n is bred from results up to n - window, so this many can run at once. By default 32, and more "
           "on a large farm.")
      .range(1, 1e5);
  settings
      .add("order", &order,
           "Take results as `planned`, which is repeatable, or as `finished`, which never waits for a slow one. By "
           "default `planned`, but not with an outside engine.")
      .free_on_resume();
  settings.add("batch", &batch, "With a guide: the least number of samples in a round, which can be evaluated at once.")
      .range(1, largest_batch);
  settings.add("breed", &breed, "Breed from the best. Without it the search is purely random.");
  constexpr std::array<std::string_view, shared_operators> descriptions = {
      "fresh random structures",        "cut-and-splice crossover",      "lattice mutation",
      "exchange of unlike atoms",       "displacement along soft modes", "moving atoms into holes",
      "distortion in a subgroup",       "adding atoms, in a mixture",    "removing atoms, in a mixture",
      "changing elements, in a mixture"};
  for (int i = 0; i < shared_operators; ++i) {
    settings
        .add(fmt::format("shares.{}", operator_names[i]), &shares[i],
             fmt::format("The relative share of {}.", descriptions[i]))
        .range(0, 1e6);
  }
  settings.add("adapt", &adapt, "Let the shares of breeding follow each operator's success.");
  settings
      .add("enthalpy_window", &enthalpy_window,
           "Structures within this of the best, in eV/atom, are fully relaxed and ranked; the best 20 always are.")
      .range(0, 1e3);
  settings
      .add("duplicate_distance", &duplicate_distance,
           "Structures whose fingerprints are closer than this are the same.")
      .range(0, 0.5);
  settings
      .add("finalists", &finalists,
           "How many of the best are shaken and relaxed without symmetry at the end. With a guide, only the best is.")
      .range(1, 1000);
  settings
      .add("phonons", &phonons, "Compute the phonons of so many of the best, and follow any imaginary mode downhill.")
      .range(0, 1000)
      .free_on_resume();
  convergence.declare(settings);
  farm.declare(settings);
}

std::vector<int> SearchSettings::cell_sizes(const Composition& written) const {
  const int unit = written.with_units(1).atoms();
  const int usual = std::max(written.atoms() >= 8 ? written.atoms() : 12, 2 * unit);
  std::vector<int> sizes = units;
  if (sizes.empty()) {
    sizes.resize((max_atoms > 0 ? max_atoms : usual) / unit);
    std::iota(sizes.begin(), sizes.end(), 1);
  }
  if (sizes.empty())
    fail("max_atoms is {}, but one unit of {} has {} atoms", max_atoms, written.with_units(1).formula(), unit);
  const long largest = static_cast<long>(sizes.back()) * unit;
  if (max_atoms > 0 && largest > max_atoms)
    fail("units asks for {} atoms, but max_atoms is {}; give only one of them", largest, max_atoms);
  if (largest > most_searched_atoms)
    fail("cells of {} atoms are over the limit of {} for a search", largest, most_searched_atoms);
  return sizes;
}

std::vector<int> SearchSettings::mixed_cells(const Blocks& blocks) const {
  if (!units.empty() || stop_at)
    fail("{} is for one composition, but {} is a mixture", stop_at ? "stop_at" : "units", blocks.name());
  const int usual = std::clamp(3 * blocks.sum().atoms(), 12, Blocks::most_mixed_atoms);
  return blocks.cells_up_to(max_atoms > 0 ? max_atoms : usual);
}

}  // namespace druse
