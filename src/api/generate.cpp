#include "api/generate.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "search/generator.hpp"

namespace druse {

void GenerateSettings::declare(Settings& settings) {
  settings.add("count", &count, "How many structures.").range(1, 1e8);
  settings
      .add("group", &groups, "The space groups, such as `227` or `16-74,227`. By default, all that can hold the atoms.")
      .range(1, space_groups);
  declare_pressure(settings, pressure);
  packing.declare(settings);
  declare_seed(settings, seed);
  declare_threads(settings, threads);
}

StructureSource::StructureSource(const GenerateSettings& settings)
    : composition_(Composition::parse(settings.formula)),
      packing_(settings.packing.estimate(composition_, settings.pressure * units::gpa)),
      streams_(settings.seed) {
  settings.packing.check(composition_);
  if (composition_.atoms() > most_searched_atoms)
    fail("{} is over the limit of {} atoms", composition_.formula(), most_searched_atoms);
  const int units = composition_.formula_units();
  for (int group = 1; group <= space_groups; ++group) {
    if (!settings.groups.empty() && !std::ranges::binary_search(settings.groups, group)) continue;
    const int centring = PrimitiveGroup::get(group).centring();
    const auto fits = [&](int cell_units) {
      return !possible_groups(composition_.with_units(cell_units), {group}).empty();
    };
    const Option option{group, fits(units), centring > 1 && units % centring == 0 && fits(units / centring)};
    if (option.fits_primitive || option.fits_conventional) options_.push_back(option);
  }
  if (options_.empty()) {
    fail("the Wyckoff positions of space group {} cannot hold {}; change the group or the numbers of atoms",
         excerpt(fmt::to_string(fmt::join(settings.groups, ", "))), composition_.formula());
  }
  streams_.stream(0).shuffle(options_);
}

std::optional<Structure> StructureSource::try_option(const Option& option, Random& random) const {
  const PrimitiveGroup& group = PrimitiveGroup::get(option.group);
  const bool is_conventional = !option.fits_primitive || (option.fits_conventional && random.chance(0.5));
  const int units = composition_.formula_units() / (is_conventional ? group.centring() : 1);
  auto structure = random_structure(composition_.with_units(units), group, packing_, random, 60);
  if (structure && is_conventional) return supercell(*structure, rounded(group.axes.inverse()));
  return structure;
}

StructureSource::Generated StructureSource::make(int index) const {
  Random random = streams_.stream(index + 1);
  const Option* option = &options_[index % options_.size()];
  for (int attempt = 0; attempt < 500; ++attempt) {
    if (auto structure = try_option(*option, random)) return {std::move(*structure), option->group};
    if (attempt > 0) option = &random.pick(options_);
  }
  fail(
      "{} does not fit in {} at {:.3g} Å³ for each atom; try another group, a larger --volume or smaller "
      "--min-distances",
      composition_.formula(),
      options_.size() == 1 ? fmt::format("space group {}", option->group) : "these space groups",
      packing_.volume_per_atom);
}

}  // namespace druse
