#include <spglib.h>

#include "crystal/contacts.hpp"
#include "crystal/symmetry_finder.hpp"
#include "crystal/wyckoff.hpp"
#include "search/generator.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays): spglib's interface
int group_by_spglib(Structure structure) {
  Eigen::Matrix<double, 3, 3, Eigen::RowMajor> lattice = structure.lattice;
  std::vector<int> types(structure.size());
  std::ranges::transform(structure.elements, types.begin(), &Element::number);
  char symbol[11];
  return spg_get_international(symbol, reinterpret_cast<double(*)[3]>(lattice.data()),
                               reinterpret_cast<double(*)[3]>(structure.fractional.data()), types.data(),
                               structure.size(), 1e-5);
}
// NOLINTEND(modernize-avoid-c-arrays)

/// Three orbits in general position leave no room for more symmetry.
Structure crystal_of_exactly(int group, Random& random) {
  const PrimitiveGroup& primitive = PrimitiveGroup::get(group);
  Structure structure;
  structure.lattice = random_crystal(fmt::format("Cs{}", primitive.order()), group, random).structure.lattice;
  const auto fill = [&] {
    structure.elements.clear();
    structure.fractional.clear();
    for (const int number : {1, 2, 3}) {
      const Vec3 site = random.uniform_vector();
      for (const Operation& operation : primitive.operations) structure.add(Element(number), operation(site));
    }
  };
  do fill();
  while (closest_contact(structure, 0.3).first >= 0);
  return structure;
}

TEST(Wyckoff, AllPositionsOfTheInternationalTablesAreFound) {
  std::size_t total = 0;
  for (int group = 1; group <= space_groups; ++group) total += PrimitiveGroup::get(group).positions.size();
  EXPECT_EQ(total, 1731U);
  const auto multiplicities = [](int number) {
    std::multiset<int> found;
    const PrimitiveGroup& group = PrimitiveGroup::get(number);
    for (const WyckoffPosition& position : group.positions) found.insert(position.multiplicity() * group.centring());
    return found;
  };
  EXPECT_EQ(multiplicities(227), (std::multiset{8, 8, 16, 16, 32, 48, 96, 96, 192}));
  EXPECT_EQ(multiplicities(230), (std::multiset{16, 16, 24, 24, 32, 48, 48, 96}));
  EXPECT_EQ(multiplicities(167), (std::multiset{6, 6, 12, 18, 18, 36}));
  EXPECT_EQ(multiplicities(47).size(), 27U);
}

TEST(SpaceGroup, EveryGroupIsRecognisedInAnyCellAndWithNoise) {
  Random random(1);
  for (int group = 1; group <= space_groups; ++group) {
    const Structure structure = crystal_of_exactly(group, random);
    ASSERT_EQ(group_by_spglib(structure), group);
    EXPECT_EQ(find_space_group(jiggled(disguised(repeated(structure, 1, 1 + group % 3, 1), random), 3e-4, random)),
              group);
  }
}

TEST(SpaceGroup, AgreesWithSpglibOnSpecialPositions) {
  for_all(150, [](Random& random) {
    const std::string formula = random.pick<std::string>({"C2", "C4", "C6", "B2N2", "Be2H4"});
    const Structure structure =
        random_crystal(formula, random.pick(possible_groups(Composition::parse(formula))), random).structure;
    EXPECT_EQ(find_space_group(disguised(structure, random), 1e-5), group_by_spglib(structure));
  });
}

TEST(SpaceGroup, LargeSupercellsFoldAndDefectsDoNot) {
  Structure large = repeated(diamond("Si", 5.43), 12, 10, 14);
  EXPECT_EQ(FoundSymmetry(large, 0.01).primitive().size(), 2);
  EXPECT_EQ(find_space_group(large), 227);
  large = repeated(diamond("Si", 5.43), 9, 9, 9);
  large.elements.pop_back();
  large.fractional.pop_back();
  EXPECT_EQ(find_space_group(large), 216);
}

TEST(SpaceGroup, NoiseAtTheToleranceGivesSomeSubgroup) {
  for_all(100, [](Random& random) {
    const Structure noisy = jiggled(repeated(rutile(), 2, 1, 2), random.log_uniform(1e-3, 1e-2), random);
    const FoundSymmetry found(noisy, 0.01);
    EXPECT_EQ(16 % found.primitive_operations().size(), 0U);
    EXPECT_EQ(group_by_spglib(found.ideal_primitive().structure), found.space_group());
  });
}

TEST(SpaceGroup, NonsenseIsAnErrorAndNoCrash) {
  Structure broken = rutile();
  broken.fractional[0].x() = std::nan("");
  EXPECT_THAT(error_of([&] { find_space_group(broken); }), HasSubstr("not a valid crystal"));
  Structure overlapping = rutile();
  overlapping.fractional[1] = overlapping.fractional[0];
  EXPECT_THAT(error_of([&] { standard_cell(overlapping, std::vector<Operation>(16)); }), HasSubstr("spglib"));
}

}  // namespace
}  // namespace druse::test
