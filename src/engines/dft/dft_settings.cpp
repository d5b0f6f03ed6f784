#include "engines/dft/dft_settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/units.hpp"
#include "crystal/atom_sizes.hpp"
#include "crystal/element_table.hpp"
#include "engines/dft/core_overlap.hpp"
#include "pseudo/library.hpp"

namespace druse {
namespace {

struct AccuracyLevel {
  double k_spacing;  ///< 1/Å
  double gapped_k_spacing;
  double smearing_width;  ///< eV
  double tolerance;       ///< eV/atom
  Resolution resolution;
};

constexpr std::array<AccuracyLevel, 3> accuracy_levels = {{{0.4, 0.4, 0.3, 1e-6, {0.04, 0.3, 0.04, 0.04}},
                                                           {0.22, 0.4, 0.2, 1e-7, {0.02, 0.1, 0.01, 0.01}},
                                                           {0.12, 0.25, 0.2, 1e-8, {0.01, 0.05, 0.003, 0.005}}}};

template <class Choice, std::size_t Count>
Choice choice_of(const Table& table, const std::string& key, const std::string& value,
                 const std::array<std::string_view, Count>& names) {
  return choice_in<Choice>((table.has(key) ? table.at(key) : table).holding(value), names);
}

/// High spin, for the elements that are magnetic by default; else 0.
double usual_moment(Element element, const Composition& composition) {
  constexpr int oxygen = 8;
  constexpr int vanadium = 23;
  constexpr int lanthanum = 57;
  constexpr int lutetium = 71;
  constexpr std::array<double, 6> from_vanadium = {3, 4, 4, 4, 3, 2};
  const int z = element.number();
  if (z >= vanadium && z < vanadium + std::ssize(from_vanadium)) return from_vanadium[z - vanadium];
  if (z >= lanthanum && z <= lutetium) return std::max(1, 7 - std::abs(z - lanthanum - 7));
  return z == oxygen && composition.counts.size() == 1 ? 1 : 0;
}

double moment_in(const Table& item) {
  if (std::abs(item.number()) > 30) item.fail("{} is out of range; a moment is in Bohr magnetons", item.number());
  return item.number();
}

void choose_spin(const DftSettings& settings, const Purpose& purpose, Method& method) {
  const Composition& composition = purpose.composition;
  bool is_magnetic = false;
  for (const Element element : composition.elements()) {
    method.moments_by_element[element] = usual_moment(element, composition);
    is_magnetic = is_magnetic || method.moments_by_element[element] != 0;
  }
  const Document& spin = settings.spin.value();
  const Document& moments = settings.moments.value();
  if (!spin.is_null() && !spin.is_boolean()) settings.spin.fail("expected true or false, without quotes");
  if (spin == false && !moments.is_null())
    settings.moments.fail("moments are given, but spin is off; drop one of the two");
  method.spins = (spin.is_null() ? is_magnetic || !moments.is_null() : spin == true) ? 2 : 1;
  if (moments.is_array()) {
    for (const Table& item : settings.moments.items()) method.moments_by_atom.push_back(moment_in(item));
    if (purpose.structure == nullptr)
      settings.moments.fail("a search changes the number and the order of the atoms; give moments by element");
    if (std::ssize(moments) != composition.atoms())
      settings.moments.fail("{} moments are listed for {} atoms", moments.size(), composition.atoms());
  } else if (!moments.is_null()) {
    const auto is_present = [&](const auto& entry) { return composition.counts.contains(entry.first); };
    if (std::ranges::none_of(by_element(settings.moments), is_present))
      settings.moments.fail("none of its elements is in {}", composition.formula());
    for (const auto& [element, item] : by_element(settings.moments))
      method.moments_by_element[element] = moment_in(item);
  } else if (!is_magnetic) {
    // Spins that start equal stay equal.
    for (const Species& species : method.species)
      method.moments_by_element[species.element] = std::min(1.0, species.valence);
  }
}

std::optional<IntVec3> mesh_in(const Table& written) {
  if (written.value().is_null()) return std::nullopt;
  const auto items = written.items();
  IntVec3 mesh;
  for (int axis = 0; axis < 3; ++axis) {
    const double count = items.size() == 3 ? items[axis].number() : 0;
    if (count < 1 || count > 1000 || count != std::floor(count))
      written.fail("expected three whole numbers from 1 to 1000, such as [4, 4, 4]");
    mesh[axis] = static_cast<int>(count);
  }
  return mesh;
}

/// The functional that was asked for, or else the one that the potentials were made with.
Functional agreed_functional(const DftSettings& settings, std::span<const Pseudopotential> potentials, std::string name,
                             const Table& table) {
  if (settings.xc.empty()) name = potentials.front().functional;
  for (const Pseudopotential& potential : potentials) {
    const bool is_known = std::ranges::count(functional_names, name) > 0;
    if (is_known && (potential.functional == name || (settings.mix_functionals && !settings.xc.empty()))) continue;
    table.fail("{} was made with the functional {}{}; use potentials that match, or set xc and mix_functionals = true",
               potential.source, potential.functional,
               is_known ? fmt::format(", not {}", name) : ", which Druse does not have");
  }
  return choice_of<Functional>(table, "xc", name, functional_names);
}

}  // namespace

void DftSettings::declare(Settings& settings) {
  settings.add("accuracy", &accuracy,
               "`coarse`, `medium` or `fine`. It sets `ecut`, `kspacing`, `smearing_width` and `tolerance` where they "
               "are not given.");
  settings.add("xc", &xc, "`lda` (Perdew-Zunger), `pbe` or `pbesol`. By default that of the UPF files, or else `pbe`.");
  settings.add("pseudo", &pseudo,
               "`standard`, `soft`, `gth`, a folder of UPF files, or a table by element: `{ Si = \"Si.upf\", O = "
               "\"standard\" }`. By default `standard`, and for `coarse`, `soft`.");
  settings.add("mix_functionals", &mix_functionals,
               "Allow pseudopotentials that were made with a functional other than `xc`.");
  settings
      .add("ecut", &ecut, "The orbitals' cut-off, in eV or with a unit: `\"60 Ry\"`. The density's is four times that.")
      .range(20, 6e4)
      .measures(Quantity::energy);
  settings.add("kpoints", &kpoints, "A Γ-centred mesh on the cell as given, such as `[4, 4, 4]`.");
  settings.add("kspacing", &kspacing, "In place of `kpoints`: the longest step of the mesh, in 1/Å, with the 2π.")
      .range(0.01, 100);
  settings.add("smearing", &smearing,
               "`cold`, `gaussian`, `methfessel-paxton`, `fermi-dirac`, or `none` for fixed occupations.");
  settings.add("smearing_width", &smearing_width, "In eV, or with a unit.").range(1e-4, 10).measures(Quantity::energy);
  settings.add("spin", &spin,
               "Collinear spin. By default it is on with V to Ni, the lanthanides, pure oxygen, or `moments`.");
  settings.add("moments", &moments,
               "Starting moments in Bohr magnetons, by element (`{ Fe = 4 }`) or as a list with one for each atom.");
  settings.add("symmetry", &symmetry, "Use the structure's symmetry to save k-points. Results are the same without.");
  settings
      .add("tolerance", &tolerance,
           "The SCF ends when the cell's estimated error is below this, in eV or with a unit. It is pw.x's `conv_thr`.")
      .range(1e-16, 1)
      .measures(Quantity::energy);
  settings.add("max_iterations", &max_iterations, "Of each of the SCF's three attempts.").range(1, 1e4);
  settings.add("mixing", &mixing, "The share of the density's residual that the first attempt mixes in.")
      .range(0.01, 1.5);
  settings.add("memory", &memory, "Refuse a structure that needs more than this, in GB. By default, what is free.")
      .range(1e-3, 1e6);
}

Method DftSettings::method_for(const Purpose& purpose, const Table& table, Document& identity) const {
  const Composition& composition = purpose.composition;
  if (kspacing && !kpoints.value().is_null()) table.at("kspacing").fail("kpoints is given too; drop one of the two");
  const auto level = choice_of<Accuracy>(table, "accuracy", accuracy, accuracy_names);
  const AccuracyLevel& usual = accuracy_levels[static_cast<int>(level)];
  Functional asked = xc.empty() ? Functional::pbe : choice_of<Functional>(table, "xc", xc, functional_names);

  Method method;
  method.k_mesh = mesh_in(kpoints);
  method.k_spacing = kspacing.value_or(usual.k_spacing) * units::bohr;
  method.gapped_k_spacing = kspacing || method.k_mesh ? method.k_spacing : usual.gapped_k_spacing * units::bohr;
  // Small, symmetric cells of a metal have the worst errors of the mesh, and the cheapest cure.
  const bool has_anions =
      std::ranges::any_of(composition.elements(), [](Element element) { return electronegativity(element) > 3; });
  method.refines_cheap_meshes = level == Accuracy::coarse && purpose.structure == nullptr && !kspacing && !has_anions;
  method.smearing = {choice_of<Smearing::Kind>(table, "smearing", smearing, Smearing::names),
                     smearing_width.value_or(usual.smearing_width) / units::hartree};
  method.uses_symmetry = symmetry;
  if (tolerance) method.tolerance = *tolerance / units::hartree;
  method.tolerance_per_atom = usual.tolerance / units::hartree;
  method.most_iterations = max_iterations;
  method.mixing = mixing;
  method.resolution = usual.resolution;
  if (memory) method.memory = *memory * 1e9;

  std::vector<Pseudopotential> potentials;
  identity["pseudo"] = Document::object();
  const Table named =
      pseudo.value().is_null() ? table.holding(level == Accuracy::coarse ? "soft" : "standard") : pseudo;
  const PseudoSet softest = soft_set_serves(purpose) ? PseudoSet::soft : PseudoSet::standard;
  for (const Element element :
       xc.empty() && named.value().is_object() ? composition.elements() : std::vector<Element>()) {
    // Files among Druse's own potentials say what those are to be made with.
    const std::string made_with = find_pseudopotential(named, element, asked, softest).potential.functional;
    if (std::ranges::count(functional_names, made_with) > 0)
      asked = choice_of<Functional>(table, "xc", made_with, functional_names);
  }
  std::set<std::string> origins;
  for (const Element element : composition.elements()) {
    auto found = find_pseudopotential(named, element, asked, softest);
    origins.insert(found.identity["origin"]);
    if (found.core_radius > 0) method.core_radii[element] = found.core_radius * units::bohr;
    method.cutoff = ecut ? *ecut / units::hartree : std::max(method.cutoff, cutoff_for(found.potential, level));
    if (ecut && table.at("ecut").value().is_number() &&
        method.cutoff < cutoff_for(found.potential, Accuracy::coarse) / 2)
      table.at("ecut").fail(
          R"({0:g} eV is far too low for {1}; write "{0:g} Ry" if that was meant, or "{0:g} eV" to insist)", *ecut,
          element.symbol());
    identity["pseudo"][element.symbol()] = found.identity;
    potentials.push_back(std::move(found.potential));
  }
  method.potentials = fmt::format("{} potentials", fmt::join(origins, " and "));
  if (named.value().is_string() && lowercase(named.text()) == "soft" && softest != PseudoSet::soft)
    method.potentials += ", forced by the density or by short bonds";
  method.functional = agreed_functional(*this, potentials, std::string(name_of(asked)), table);
  for (const Pseudopotential& potential : potentials) method.species.emplace_back(potential, method.cutoff);
  choose_spin(*this, purpose, method);
  identity["ecut"] = method.cutoff;
  identity.erase("memory");
  return method;
}

}  // namespace druse
