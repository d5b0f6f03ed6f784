#include "api/make_pseudo.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "pseudo/generated.hpp"

namespace druse {
namespace {

Document describe(const GeneratedPotential& made, const Recipe& recipe) {
  Document description = {{"element", recipe.element.symbol()},
                          {"xc", made.potential.functional},
                          {"valence", made.potential.valence},
                          {"recipe", recipe.text},
                          {"core_radius_a", recipe.core_radius() * units::bohr},
                          {"all_electron_energy_ev", made.atom.total_energy * units::hartree}};
  for (std::size_t level = 0; level < accuracy_names.size(); ++level)
    description["ecut_ev"][accuracy_names[level]] =
        cutoff_for(made.potential, static_cast<Accuracy>(level)) * units::hartree;
  for (const Atom::Orbital& orbital : made.atom.orbitals) {
    description["levels"].push_back({{"shell", orbital.label()},
                                     {"electrons", orbital.electrons},
                                     {"energy_ev", orbital.energy * units::hartree},
                                     {"is_valence", orbital.is_valence}});
  }
  for (const double error : made.level_errors) description["level_errors_ev"].push_back(error * units::hartree);
  return description;
}

}  // namespace

void PseudoSettings::declare(Settings& settings) {
  settings.add("xc", &xc, "`lda`, `pbe` or `pbesol`.");
  settings.add("set", &set, "`standard` or `soft`.");
  settings.add("recipe", &recipe, "A recipe of your own, in place of the set's; see pseudopotentials.md.");
}

MadePseudo make_pseudo(const PseudoSettings& settings) {
  const auto element = Element::find(settings.element);
  if (!element) fail("{}", Element::complaint(settings.element));
  const auto functional = choice_in<Functional>(Table(settings.xc, "--xc"), functional_names);
  const auto set = choice_in<PseudoSet>(Table(settings.set, "--set"), pseudo_set_names);
  try {
    const auto recipe = settings.recipe.empty() ? Recipe::of(*element, set) : Recipe::parse(*element, settings.recipe);
    if (!recipe) fail("there is no recipe; Druse has them for H to Rn, without Ce to Yb, which use GTH potentials");
    const GeneratedPotential made = generate_potential(*recipe, functional);
    MadePseudo result{generated_upf(made, *recipe), describe(made, *recipe)};
    result.description["hash"] = content_hash(result.upf);
    return result;
  } catch (const Error& error) {
    fail("no potential for {}: {}", element->symbol(), error.what());
  }
}

}  // namespace druse
