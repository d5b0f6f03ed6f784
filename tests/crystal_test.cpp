#include "crystal/atom_sizes.hpp"
#include "crystal/contacts.hpp"
#include "crystal/fingerprint.hpp"
#include "crystal/lattice.hpp"
#include "crystal/neighbours.hpp"
#include "search/generator.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

TEST(Formula, OrderAndSpellingDoNotMatter) {
  for (const auto* formula : {"CaO2H2", "Ca(OH)2", "H2 O2 Ca", "[HO]₂Ca", "HOCaOH"}) {
    EXPECT_EQ(Composition::parse(formula).formula(), "CaH2O2") << formula;
  }
}

TEST(Formula, MistakesAreNamed) {
  const auto refusal = [](const char* formula) { return error_of([&] { Composition::parse(formula); }); };
  EXPECT_THAT(refusal("TiOo2"), AllOf(HasSubstr("unknown element 'Oo'"), HasSubstr("did you mean")));
  EXPECT_THAT(refusal("tio2"), HasSubstr("capital"));
  EXPECT_THAT(refusal("Ti02"), HasSubstr("letter O"));
  EXPECT_THAT(refusal("Fe0.9O"), HasSubstr("whole"));
  EXPECT_THAT(refusal("Ca(OH"), HasSubstr("not closed"));
  EXPECT_THAT(refusal("((Si9999)9999)9999"), HasSubstr("over 1000000 atoms"));
}

TEST(AtomSizes, VolumesAreNearMeasuredOnes) {
  const std::map<std::string, double> volume_of_unit = {
      {"MgO", 18.7},  {"TiO2", 31.2}, {"Al2O3", 42.5}, {"SrTiO3", 59.5}, {"NaCl", 44.8},
      {"Y2O3", 74.5}, {"GaAs", 45.2}, {"Ni3Al", 45.5}, {"CaF2", 40.7},   {"ZnS", 39.6}};
  for (const auto& [formula, volume] : volume_of_unit) {
    const Composition unit = Composition::parse(formula);
    EXPECT_NEAR(estimated_volume_per_atom(unit, 0) * unit.atoms() / volume, 1, 0.25) << formula;
  }
  EXPECT_NEAR(estimated_volume_per_atom(Composition::parse("MgO"), 100 / 160.2) * 2 / 13.4, 1, 0.15);
}

TEST(Lattice, ReductionFindsTheShortestVectors) {
  for_all(50, [](Random& random) {
    const Mat3 lattice = disguised(rutile(), random).lattice;
    const Mat3 change = reducing_change(lattice);
    Vec3 lengths = (lattice * change).colwise().norm();
    std::ranges::sort(lengths);
    EXPECT_NEAR(change.determinant(), 1, 1e-9);
    EXPECT_TRUE(lengths.isApprox(Vec3(2.959, 4.594, 4.594), 1e-9));
  });
}

TEST(Lattice, SublatticesAreCountedAsInTheLiterature) {
  const std::vector<std::size_t> counts = {1, 7, 13, 35, 31, 91, 57, 155};
  for (int index = 1; index <= 8; ++index) EXPECT_EQ(sublattices(index).size(), counts[index - 1]);
}

/// The sum of r over all pairs within the cut-off, by trying every image.
double length_of_all_pairs(const Structure& given, double cutoff) {
  const Structure structure = in_reduced_cell(given);
  const int reach = static_cast<int>(cutoff / heights(structure.lattice).minCoeff()) + 1;
  const int side = 2 * reach + 1;
  double total = 0;
  for (int n = 0; n < side * side * side; ++n) {
    const Vec3 shift = IntVec3(n % side - reach, n / side % side - reach, n / side / side - reach).cast<double>();
    for (const Vec3& a : structure.fractional) {
      for (const Vec3& b : structure.fractional) {
        const double r = (structure.lattice * (a - b + shift)).norm();
        total += r < cutoff ? r / 2 : 0;
      }
    }
  }
  return total;
}

double length_in(const NeighbourList& list) {
  double total = 0;
  list.for_each_pair([&](int /*i*/, int /*j*/, const Vec3& vector, double weight) { total += weight * vector.norm(); });
  return total;
}

TEST(Neighbours, ListEveryPairOfAnyCell) {
  for_all(12, [](Random& random) {
    const std::string formula = random.pick<std::string>({"Si", "Ti2O4", "Mg4Si4O12", "C36"});
    const auto [structure, symmetry] =
        random_crystal(formula, random.pick(possible_groups(Composition::parse(formula), {1, 2, 12, 65, 148})), random);
    const double cutoff = random.uniform(2, 6);
    const double expected = length_of_all_pairs(structure, cutoff);
    on_every_simd_target([&] {
      NeighbourList once(NeighbourList::Listing::each_pair_once, 0.3);
      NeighbourList twice(NeighbourList::Listing::all_around_each_centre, 0.3);
      once.update(disguised(structure, random), cutoff);
      EXPECT_NEAR(length_in(once), expected, 1e-7);
      once.update(structure, cutoff, &symmetry);
      twice.update(structure, cutoff, &symmetry);
      EXPECT_NEAR(length_in(once), expected, 1e-7);
      EXPECT_NEAR(length_in(twice), 2 * expected, 1e-7);
    });
  });
}

TEST(Neighbours, KeptListMissesNothingAsTheCellMoves) {
  for_all(5, [](Random& random) {
    Structure structure = repeated(rutile(), 2, 2, 2);
    NeighbourList kept(NeighbourList::Listing::each_pair_once, 0.6);
    for (int step = 0; step < 40; ++step) {
      structure = jiggled(structure, 0.02, random);
      structure.lattice += 0.01 *
                           (random.normal_vector() * random.normal_vector().transpose() - 0.5 * Mat3::Identity()) *
                           structure.lattice;
      NeighbourList fresh(NeighbourList::Listing::each_pair_once, 0);
      kept.update(structure, 4.5);
      fresh.update(structure, 4.5);
      EXPECT_NEAR(length_in(kept), length_in(fresh), 1e-7);
    }
  });
}

TEST(Neighbours, AbsurdCellIsRefusedAtOnce) {
  EXPECT_THAT(error_of([] { closest_contact(rock_salt(0.01), 10); }), HasSubstr("too small"));
}

TEST(Fingerprint, IgnoresCellOriginAndVolume) {
  for_all(10, [](Random& random) {
    const auto [structure, symmetry] = random_crystal("Ti4O8", 14, random);
    Structure other = disguised(repeated(structure, 1, 2, 1), random);
    other.lattice *= 1.1;
    EXPECT_LT(distance(Fingerprint::of(structure, &symmetry), Fingerprint::of(other)), 1e-9);
    EXPECT_GT(distance(Fingerprint::of(structure), Fingerprint::of(random_crystal("Ti4O8", 14, random).structure)),
              0.01);
  });
}

TEST(Fingerprint, TellsStackingsApart) {
  const auto stacked = [](std::string_view layers) {
    Structure crystal;
    const auto count = static_cast<double>(layers.size());
    crystal.lattice = lattice_from({{2.5, 2.5, 2.5 * std::sqrt(2.0 / 3) * count}, {90, 90, 120}});
    for (const char layer : layers)
      crystal.add(element("Cu"), {(layer - 'A') / 3.0, 2 * (layer - 'A') / 3.0, crystal.size() / count});
    return Fingerprint::of(crystal);
  };
  EXPECT_GT(distance(stacked("ABC"), stacked("AB")), 10 * Fingerprint::usual_tolerance);
  EXPECT_GT(distance(stacked("ABCACB"), stacked("ABAC")), Fingerprint::usual_tolerance);
  EXPECT_LT(distance(stacked("ABC"), stacked("ACBACB")), 1e-9);
}

}  // namespace
}  // namespace druse::test
