#include "api/one_structure.hpp"

#include "base/text.hpp"
#include "base/threads.hpp"
#include "base/units.hpp"
#include "crystal/lattice.hpp"
#include "crystal/space_group.hpp"
#include "crystal/symmetry_finder.hpp"
#include "formats/structure_file.hpp"
#include "search/search_settings.hpp"

namespace druse {
namespace {

Document numbers_of(const Vec3& v) { return {v.x(), v.y(), v.z()}; }

Document columns_of(const Mat3& m) { return {numbers_of(m.col(0)), numbers_of(m.col(1)), numbers_of(m.col(2))}; }

Relaxed relax_with(const LoadedEngine& loaded, const Structure& structure, const RelaxSettings& settings,
                   const Host& host) {
  const auto engine = loaded.prototype->clone();
  engine->attach(host);
  Candidate start = without_symmetry(structure);
  if (settings.symmetry && structure.pinned.empty()) {
    Candidate symmetric = with_own_symmetry(engine->as_distinguished(structure), 1e-3);
    symmetric.structure.elements = structure.elements;
    // A fixed cell stays exactly as given, even if that is only nearly symmetric.
    if (!settings.fixed_cell || symmetric.structure.lattice.isApprox(structure.lattice, 1e-9))
      start = std::move(symmetric);
  }
  Relaxed relaxed = relax(*engine, start.structure, start.symmetry,
                          {.pressure = settings.pressure * units::gpa,
                           .is_cell_fixed = settings.fixed_cell,
                           .convergence = settings.convergence,
                           .report = [&](const Structure& reached, std::string_view status) {
                             if (host.report) host.report(status);
                             if (settings.on_step) settings.on_step(reached);
                           }});
  if (relaxed.outcome == Outcome::broke_down) fail("the relaxation broke down: {}", relaxed.cause);
  return relaxed;
}

}  // namespace

void FrameChoice::declare(Settings& settings) {
  settings.add("index", &index, "Which structure of a file that holds several: from 1, or from -1 for the last.")
      .range(-1e9, 1e9);
}

Structure FrameChoice::read(const Path& path) const {
  auto structures = read_structures(path);
  const auto count = std::ssize(structures);
  if (index == 0 && count > 1) fail("{} holds {} structures; choose one with --index", path.string(), count);
  if (std::abs(index) > count) fail("--index is {}, but {} holds only {}", index, path.string(), count);
  return std::move(structures[index < 0 ? count + index : std::max(index - 1, 0)]);
}

Vec3 repeat_counts(std::string_view written) {
  const Words words = split(written, "xX,* ");
  Vec3 counts = Vec3::Zero();
  for (int axis = 0; axis < 3 && (words.size() == 1 || words.size() == 3); ++axis)
    counts[axis] = static_cast<double>(parse_integer(words[words.size() == 1 ? 0 : axis]).value_or(0));
  if (counts.minCoeff() < 1)
    fail("--repeat: expected one or three whole numbers, as in 4x4x2, found '{}'", excerpt(written));
  return counts;
}

Document describe(const Structure& structure, double symmetry_tolerance) {
  const Composition composition = structure.composition();
  const CellParameters cell = cell_parameters(structure.lattice);
  const int group = find_space_group(structure, symmetry_tolerance);
  Document counts;
  double mass = 0;
  for (const auto& [element, count] : composition.counts) {
    counts[element.symbol()] = count;
    mass += count * element.mass();
  }
  return {{"formula", composition.formula()},
          {"counts", counts},
          {"atoms", structure.size()},
          {"volume_a3", structure.volume()},
          {"density_g_per_cm3", mass / structure.volume() / units::gram_per_cm3},
          {"lattice_a", columns_of(structure.lattice)},
          {"lengths_a", numbers_of(cell.lengths)},
          {"angles_deg", numbers_of(cell.angles)},
          {"space_group", group},
          {"space_group_symbol", GroupSetting::standard(group).short_symbol}};
}

Document describe(const Evaluation& evaluation) {
  Document forces = Document::array();
  for (const Vec3& force : evaluation.forces) forces.push_back(numbers_of(force));
  Document description = evaluation.details;
  description.update({{"energy_ev", evaluation.energy},
                      {"forces_ev_per_a", std::move(forces)},
                      {"stress_gpa", columns_of(evaluation.stress / units::gpa)}});
  return description;
}

void declare_engine(Settings& settings, Table& engine) {
  settings.add("engine", &engine,
               "`dft`, `dft:coarse`, `dft:medium`, a potential file, or a TOML file with an `[engine]` table. Of "
               "several stages, the last is used. By default, `dft`.");
}

Host host_with(int threads, std::string_view device, Progress& progress) {
  return {thread_count(threads), 1, [&progress](std::string_view status) { progress.show(status); },
          open_band_device(device)};
}

LoadedEngine runnable_engine(const Table& setting, const Purpose& purpose) {
  LoadedEngine loaded = load_last_engine(setting, purpose);
  FarmSettings().check(loaded.needs.programs);
  return loaded;
}

std::unique_ptr<Engine> engine_for(const Table& setting, const Structure& structure, const Host& host) {
  auto engine = runnable_engine(setting, {structure.composition(), 0, &structure}).prototype->clone();
  engine->attach(host);
  return engine;
}

void RelaxSettings::declare(Settings& settings) {
  declare_engine(settings, engine);
  declare_pressure(settings, pressure);
  settings.add("symmetry", &symmetry, "Keep the symmetry that the structure has to within 0.001 Å.");
  settings.add("fixed_cell", &fixed_cell, "Move only the atoms.");
  convergence.declare(settings);
}

Relaxed relax_structure(const Structure& structure, const RelaxSettings& settings, const Host& host) {
  const auto load_for = [&](const Structure& held) {
    return runnable_engine(settings.engine, {held.composition(), settings.pressure * units::gpa, &held});
  };
  const LoadedEngine first = load_for(structure);
  Relaxed relaxed = relax_with(first, structure, settings, host);
  if (first.prototype->is_cheap() || first.needs.is_outside) return relaxed;
  // The structure that it came to may call for harder pseudopotentials.
  const LoadedEngine second = load_for(relaxed.structure);
  if (!(second.identity["ecut"] >= first.identity["ecut"]) || second.name == first.name) return relaxed;
  if (host.report) host.report(fmt::format("Going on with {}.\n", second.name));
  const int evaluations = relaxed.evaluations;
  relaxed = relax_with(second, relaxed.structure, settings, host);
  relaxed.evaluations += evaluations;
  return relaxed;
}

}  // namespace druse
