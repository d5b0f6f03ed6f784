#include <numbers>
#include <regex>

#include "base/units.hpp"
#include "engines/dft/harmonics.hpp"
#include "pseudo/form_factor.hpp"
#include "pseudo/gth.hpp"
#include "pseudo/library.hpp"
#include "pseudo/upf.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

using std::numbers::pi;

std::string packaged_upf(const std::string& name) { return read_text(espresso_pseudo(name)); }

std::string with_first(const std::string& text, const std::string& pattern, const std::string& replacement) {
  std::string changed =
      std::regex_replace(text, std::regex(pattern), replacement, std::regex_constants::format_first_only);
  EXPECT_NE(changed, text) << pattern;
  return changed;
}

std::string refusal_of(const std::string& text) {
  return error_of([&] { read_upf(text, "X.upf"); });
}

TEST(FormFactor, OfAGaussianIsAGaussian) {
  const RadialGrid grid = gth_potential(element("H"), Functional::lda).grid;
  for_all(20, [&](Random& random) {
    const int l = random.below(highest_l + 1);
    const double width = random.uniform(0.15, 1.2);
    const double q = random.uniform(0, 4 / width);
    const FormFactor form(grid, {l, grid.r.pow(l + 1) * (-(grid.r / width).square() / 2).exp(), 0}, q);
    const double peak = std::pow(2 * pi, 1.5) * std::pow(width, 2 * l + 3);
    const double wanted = peak * std::exp(-square(q * width) / 2);
    EXPECT_NEAR(form.at(q).value, wanted, 1e-6 * peak);
    EXPECT_NEAR(form.at(q).slope * q, -q * width * width * wanted, 1e-5 * peak);
  });
}

TEST(Harmonics, ObeyTheAdditionTheorem) {
  for_all(10, [](Random& random) {
    const Vec3 a = random.normal_vector();
    const Vec3 b = random.normal_vector();
    std::array<double, 16> at_a{};
    std::array<double, 16> at_b{};
    solid_harmonics(a.x(), a.y(), a.z(), highest_l, at_a);
    solid_harmonics(b.x(), b.y(), b.z(), highest_l, at_b);
    for (int l = 0; l <= highest_l; ++l) {
      double sum = 0;
      for (int m = 0; m <= 2 * l; ++m) sum += at_a[l * l + m] * at_b[l * l + m];
      const double lengths = a.norm() * b.norm();
      EXPECT_NEAR(sum / std::pow(lengths, l), (2 * l + 1) / (4 * pi) * std::legendre(l, a.dot(b) / lengths), 1e-13);
    }
  });
}

TEST(Gth, EveryElementToRadonHasANeutralAtomAndRisingCutoffs) {
  for (int z = 1; z <= 86; ++z) {
    const Pseudopotential pseudo = gth_potential(Element(z), z % 2 == 0 ? Functional::lda : Functional::pbe);
    SCOPED_TRACE(pseudo.source);
    EXPECT_NEAR((pseudo.grid.weights * pseudo.valence_density).sum(), pseudo.valence, 1e-3);
    EXPECT_LE(cutoff_for(pseudo, Accuracy::coarse), cutoff_for(pseudo, Accuracy::fine));
    EXPECT_LT(cutoff_for(pseudo, Accuracy::fine), 900);
  }
  EXPECT_THAT(error_of([] { gth_potential(element("U"), Functional::pbe); }),
              AllOf(HasSubstr("U with pbe"), HasSubstr("UPF")));
}

TEST(Upf, IsReadAsItComes) {
  const std::string clean = packaged_upf("Si.pz-vbc.UPF");
  const Pseudopotential wanted = read_upf(clean, "X.upf");
  EXPECT_EQ(wanted.element, element("Si"));
  EXPECT_EQ(wanted.functional, "lda");
  EXPECT_EQ(wanted.core_density.size(), 0);
  std::string one_line = clean;
  std::ranges::replace(std::span(&one_line[clean.find("<PP_HEADER")], &one_line[clean.find("<PP_MESH")]), '\n', ' ');
  for (const std::string& text : {"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + clean, one_line,
                                  with_first(clean, "Author:", "&input a < b & </c> /"),
                                  with_first(clean, "author=\"\"", "author=\"von Barth & Car <1984>\""),
                                  with_first(clean, "core_correction=\"false\"", "core_correction=\".F.\""),
                                  std::regex_replace(clean, std::regex("\n"), "\r\n")}) {
    const Pseudopotential got = read_upf(text, "X.upf");
    EXPECT_TRUE((got.short_range == wanted.short_range).all());
    EXPECT_EQ(got.projectors.at(1).weight, wanted.projectors[1].weight);
  }
}

TEST(Upf, WithoutOrbitalsGetsThoseOfItsAtom) {
  const std::string clean = packaged_upf("Si.pz-vbc.UPF");
  const Pseudopotential given = read_upf(clean, "X.upf");
  const Pseudopotential solved = read_upf(with_first(clean, "number_of_wfc=\"2\"", "number_of_wfc=\"0\""), "X.upf");
  ASSERT_EQ(solved.orbitals.size(), 2);
  const auto normalised = [](const Pseudopotential& pseudo, int l) -> Eigen::VectorXd {
    return (pseudo.grid.weights.sqrt() * pseudo.orbitals[l].r_times_f).matrix().normalized();
  };
  for (int l = 0; l < 2; ++l) EXPECT_GT(std::abs(normalised(given, l).dot(normalised(solved, l))), 0.995);
}

TEST(Upf, CutShortAnywhereIsRefusedByName) {
  for (const auto* name : {"Mg.pz-n-vbc.UPF", "C.UPF"}) {
    const std::string text = packaged_upf(name);
    for_all(40, [&](Random& random) {
      const std::size_t anywhere = random.below(text.rfind("</PP_RHOATOM>"));
      for (const std::size_t end :
           {anywhere, std::min(text.find(">\n", anywhere), text.rfind("</PP_RHOATOM>") - 1) + 1})
        EXPECT_THAT(refusal_of(text.substr(0, end)), AllOf(HasSubstr("X.upf"), HasSubstr("cut short")));
    });
  }
}

TEST(Upf, DamageAndOtherKindsAreRefusedByName) {
  const std::string clean = packaged_upf("Si.pz-vbc.UPF");
  EXPECT_THAT(refusal_of(with_first(clean, "(<PP_LOCAL[^>]*>\\s*)\\S+", "$1inf")),
              AllOf(HasSubstr("PP_LOCAL"), HasSubstr("'inf'")));
  EXPECT_THAT(refusal_of(with_first(clean, "(<PP_BETA.2[^>]*>\\s*)\\S+", "$1NaN")), HasSubstr("PP_BETA.2"));
  EXPECT_THAT(refusal_of(with_first(clean, "z_valence=\"4", "z_valence=\"5")), HasSubstr("charge of 5"));
  EXPECT_THAT(refusal_of(with_first(clean, "mesh_size=\"431", "mesh_size=\"43100000")), HasSubstr("mesh_size"));
  EXPECT_THAT(refusal_of(packaged_upf("O.pbe-rrkjus.UPF")), HasSubstr("ultrasoft"));
  EXPECT_THAT(refusal_of(packaged_upf("Rh.pbe-rrkjus_lb.UPF")), HasSubstr("ultrasoft"));
  EXPECT_THAT(refusal_of(packaged_upf("O.pbe-kjpaw.UPF")), HasSubstr("PAW"));
  EXPECT_THAT(refusal_of(packaged_upf("Si_r.upf")), HasSubstr("fully relativistic"));
  EXPECT_THAT(refusal_of(packaged_upf("Si.rel-pbe-rrkj.UPF")), HasSubstr("fully relativistic"));
  EXPECT_THAT(refusal_of(packaged_upf("H.coulomb-ae.UPF")), HasSubstr("1/r"));
}

TEST(Upf, OncvLocalPotentialEndsAtSixBohr) {
  const std::string clean = packaged_upf("Si.pz-vbc.UPF");
  const auto reach_of = [](const Pseudopotential& pseudo) {
    return (pseudo.short_range != 0).select(pseudo.grid.r, 0).maxCoeff();
  };
  EXPECT_GT(reach_of(read_upf(clean, "X.upf")), 9);
  EXPECT_NEAR(reach_of(read_upf(with_first(clean, "Author:", "using the code ONCVPSP"), "X.upf")), 5.9, 0.1);
}

TEST(PseudoFolder, GivesTheOneFileOfAnElementAndItsHints) {
  const Scratch folder;
  const std::string silicon = packaged_upf("Si.pz-vbc.UPF");
  const auto find = [&](const char* symbol) {
    return find_pseudopotential(Table(folder / "", "pseudo"), element(symbol), Functional::lda, PseudoSet::soft)
        .potential;
  };
  std::ignore = folder.file("si_lda_v1.UPF", silicon);
  EXPECT_LT(cutoff_for(find("Si"), Accuracy::fine), 30);
  EXPECT_THAT(error_of([&] { find("S"); }), HasSubstr("no file S.upf"));
  std::ignore = folder.file(
      "table.djson",
      R"({"pseudos_metadata": {"Si": {"hints": {"low": {"ecut": 31}, "normal": {"ecut": 32}, "high": {"ecut": 33.5}}}}})");
  EXPECT_EQ(cutoff_for(find("Si"), Accuracy::coarse), 31);
  EXPECT_EQ(cutoff_for(find("Si"), Accuracy::fine), 33.5);
  std::ignore = folder.file("table.djson", R"({"pseudos_metadata": {"Si": {"basename": "Si.psp8", "hints": {}}}})");
  EXPECT_LT(cutoff_for(find("Si"), Accuracy::fine), 30);
  std::ignore = folder.file("Si.other.upf", silicon);
  EXPECT_THAT(error_of([&] { find("Si"); }), AllOf(HasSubstr("several"), HasSubstr("Si.other.upf")));
  std::ignore = folder.file("C.upf", silicon);
  EXPECT_THAT(error_of([&] { find("C"); }), HasSubstr("for Si, not for C"));
}

}  // namespace
}  // namespace druse::test
