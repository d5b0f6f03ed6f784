#include "api/generate.hpp"
#include "crystal/contacts.hpp"
#include "crystal/fingerprint.hpp"
#include "crystal/symmetry_finder.hpp"
#include "search/generator.hpp"
#include "search/group_schedule.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

TEST(Generation, KeepsCountsSymmetryVolumeAndDistances) {
  for_all(60, [](Random& random) {
    const GenerateSettings settings{.formula = random.pick<std::string>({"Si8", "Ti16O32", "Mg2Al4O8", "Na3Cl3", "Fe"}),
                                    .pressure = random.pick<double>({0, 100}),
                                    .seed = random.below(1000)};
    const Composition composition = Composition::parse(settings.formula);
    const Packing packing = settings.packing.estimate(composition, settings.pressure / 160.21766);
    const auto [structure, group] = StructureSource(settings).make(random.below(1000));
    EXPECT_EQ(structure.composition(), composition);
    EXPECT_EQ(FoundSymmetry(structure, 1e-6).primitive_operations().size() % PrimitiveGroup::get(group).order(), 0U);
    EXPECT_THAT(structure.volume_per_atom() / packing.volume_per_atom, AllOf(::testing::Ge(0.999), ::testing::Le(1.5)));
    EXPECT_GT((closest_by_elements(structure, 5) - packing.least_distances).minCoeff(), -1e-6);
  });
}

TEST(Generation, CentredGroupsTakePrimitiveOrConventionalCounts) {
  for (const auto* formula : {"Mg2Al4O8", "Mg8Al16O32"}) {
    const Structure spinel = StructureSource({.formula = formula, .groups = {227}}).make(0).structure;
    EXPECT_EQ(spinel.composition().formula(), formula);
    EXPECT_EQ(find_space_group(spinel), 227);
  }
  EXPECT_THAT(error_of([] { StructureSource({.formula = "Si3", .groups = {227}}); }), HasSubstr("cannot hold Si3"));
  // Fm-3m has two fixed points of one atom each, and not three.
  EXPECT_EQ(possible_groups(Composition::parse("NaCl"), {225}).size(), 1U);
  EXPECT_EQ(possible_groups(Composition::parse("NaKCl"), {225, 216}), std::vector{216});
}

TEST(Generation, OrderOfElementsDoesNotMatter) {
  EXPECT_EQ(StructureSource({.formula = "Mg2Al4O8"}).make(7).structure.fractional,
            StructureSource({.formula = "O8Mg2Al4"}).make(7).structure.fractional);
}

TEST(Generation, GoesThroughTheGroupsBeforeRepeating) {
  const StructureSource source({.formula = "Be24H24"});
  std::set<int> groups;
  for (int i = 0; i < 230; ++i) groups.insert(source.make(i).group);
  EXPECT_GE(groups.size(), 215U);
}

TEST(Generation, UsersDistancesHold) {
  GenerateSettings settings{.formula = "Si4O8"};
  settings.packing = {20, Table({{"O-Si", 2.1}}, "min_distances")};
  const StructureSource source(settings);
  for (int i = 0; i < 20; ++i) EXPECT_GE(closest_by_elements(source.make(i).structure, 5)(0, 1), 2.1);
}

TEST(GroupSchedule, SmallAndSymmetricComeFirstAndAllComeInTime) {
  GroupSchedule schedule(Blocks::parse("TiO2"), {{2, 1}, {16, 1}}, {}, Random(1));
  std::map<std::pair<int, int>, int> first_turn;
  for (int turn = 0; schedule.untried() > 0 && turn < 20'000; ++turn) {
    const auto [units, group] = schedule.next();
    first_turn.emplace(std::pair(units, group), turn);
  }
  EXPECT_EQ(schedule.untried(), 0);
  EXPECT_LT(first_turn.at({2, 136}), first_turn.at({16, 1}));
  EXPECT_LT(first_turn.at({16, 141}), first_turn.at({16, 1}));
}

TEST(Operators, KeepTheAtomsAndTheSymmetryThatTheyClaim) {
  const Composition composition = Composition::parse("Ti8O16");
  const Packing packing = PackingSettings().estimate(composition, 0);
  for_all(30, [&](Random& random) {
    const Structure parent = grown_to(rutile(), 24, random);
    EXPECT_LT(distance(Fingerprint::of(parent), Fingerprint::of(rutile())), 1e-9);
    EXPECT_EQ(cut_and_splice(parent, random_crystal("Ti8O16", 1, random).structure, packing, random).composition(),
              composition);

    Candidate child = in_random_subgroup(parent, random);
    EXPECT_LE(child.symmetry.operations().size(), 16U);
    exchange_atoms(child, random);
    follow_soft_mode(child, random);
    hop_to_holes(child, packing, random);
    rattle(child, 0.3, 0.2, random);
    push_apart(child.structure, child.symmetry, packing, 20);
    EXPECT_EQ(child.structure.composition(), composition);
    EXPECT_NEAR(child.structure.volume(), parent.volume(), 1e-6);
    EXPECT_GT(distance(Fingerprint::of(child.structure), Fingerprint::of(parent)), 0.01);
    EXPECT_EQ(error_of([&] { Symmetry(child.structure, child.symmetry.operations(), 1e-6); }), "no error");
  });
}

}  // namespace
}  // namespace druse::test
