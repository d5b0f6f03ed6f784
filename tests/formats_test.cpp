#include "crystal/fingerprint.hpp"
#include "crystal/symmetry_finder.hpp"
#include "crystal/wyckoff.hpp"
#include "formats/group_symbol.hpp"
#include "formats/structure_file.hpp"
#include "search/generator.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

void expect_same_crystal(const Structure& read, const Structure& expected) {
  EXPECT_EQ(read.composition().with_units(1), expected.composition().with_units(1));
  EXPECT_NEAR(read.volume_per_atom(), expected.volume_per_atom(), 1e-6);
  EXPECT_LT(distance(Fingerprint::of(read), Fingerprint::of(expected)), 1e-8);
  EXPECT_EQ(find_space_group(read, 1e-4), find_space_group(expected, 1e-4));
}

std::string refusal_of(const std::string& name, std::string_view text) {
  return error_of([&] { structure_in(name, text); });
}

std::string cif(const std::string& cell, const std::string& symmetry, const std::string& sites) {
  std::string text = "data_x\n";
  std::istringstream numbers(cell);
  for (const auto* tag : {"length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"}) {
    std::string number;
    numbers >> number;
    text += fmt::format("_cell_{} {}\n", tag, number);
  }
  return text + symmetry + "\nloop_\n_atom_site_label\n_atom_site_fract_x\n_atom_site_fract_y\n_atom_site_fract_z\n" +
         sites + "\n";
}

std::string named(const std::string& symbol) { return fmt::format("_symmetry_space_group_name_H-M '{}'", symbol); }

TEST(Formats, ReferenceFiles) {
  const Document expected = Document::parse(read_text(reference("files/expected.json")));
  for (const auto& item : expected.items()) {
    SCOPED_TRACE(item.key());
    const Document& wanted = item.value();
    const Path path = reference("files") / item.key();
    if (wanted.contains("refused_with")) {
      EXPECT_THAT(error_of([&] { read_structures(path); }), HasSubstr(wanted["refused_with"].get<std::string>()));
      continue;
    }
    const Structure structure = read_structures(path).at(0);
    EXPECT_EQ(find_space_group(structure), wanted["space_group"]);
    EXPECT_NEAR(structure.volume_per_atom(), wanted["volume_per_atom"].get<double>(), 1e-6);
  }
}

TEST(Formats, WhatIsWrittenReadsBackWithItsHand) {
  for_all(40, [](Random& random) {
    const int group = random.chance(0.3) ? 152 : random.pick(possible_groups(Composition::parse("Be6H12")));
    const Structure structure = disguised(random_crystal("Be6H12", group, random).structure, random);
    for (const Format format : {Format::poscar, Format::cif, Format::extxyz, Format::res}) {
      const std::string text = format_structure(format, structure, {.name = "a 'b'\n#c", .symmetry_tolerance = 1e-6});
      const auto both = read_structures(Scratch().file("no-extension", text + text));
      ASSERT_EQ(both.size(), 2U) << text;
      expect_same_crystal(both[1], structure);
    }
  });
}

TEST(Formats, AnyDamageGivesAnErrorOrAStructure) {
  for_all(400, [](Random& random) {
    const auto format = static_cast<Format>(random.below(4));
    std::string text = format_structure(format, rutile());
    for (int changes = 1 + random.below(3); changes > 0; --changes) {
      text.replace(random.below(text.size()), random.below(6),
                   random.pick<std::string>({"", "\n", "0", "-", "1e300", "=", "\"", " x "}));
    }
    const std::string name = fmt::format("damaged.{}", extension_of(format));
    const std::string refusal = error_of([&] { EXPECT_TRUE(structure_in(name, text).is_finite()); });
    EXPECT_THAT(refusal, ::testing::AnyOf("no error", HasSubstr(name))) << text;
  });
}

TEST(Poscar, EveryFormThatVaspTakes) {
  const std::string cell = "0 2.82 2.82\n2.82 0 2.82\n2.82 2.82 0\n";
  const std::string atoms = "Direct\n0 0 0\n.5 .5 .5\n";
  const std::vector<std::string> forms = {
      "\n1\n" + cell + "Na Cl\n1 1\n" + atoms,
      "12\n1.0D0 ! scale\n" + cell + "NA cl # names\n1 1 atoms\n\n3*0\n1/2, 5.0d-1, +0.5\n",
      "t\n2 1 1\n0 2.82 2.82\n1.41 0 2.82\n1.41 2.82 0\nNa Cl\n1 1\nKartesisch\n0 0 0\n1.41 2.82 2.82\n",
      "rock salt NaCl\n1\n" + cell + "1 1\n" + atoms,
      "t\n1\n" + cell + "1 1\nDirect\n0 0 0 Na\n.5 .5 .5 Cl\n",
      "t\n1\n" + cell + "Na\nCl\n1\n1\n" + atoms,
      "t\n1\n" + cell + "Na Cl Na\n1 1 2\n" + atoms + "1 0 0\n1 1 0.99999\n",
      "t\n1\n" + cell + "Na Cl\n1 1\n" + atoms + "Lattice velocities and vectors\n1\n" + cell + cell +
          "\n0 0 0\n0 0 0\n",
      "t\n1\n" + cell + "Na Cl\n1 1\n" + atoms + "\n0 0 0\n0 0 0\n\n1\n2.0\n1 0 0 0\n0 0 0\n",
      "t\n1\n" + cell + "Na Cl\n1 1\n" + atoms + "Cartesian\n0 0 0\n0 0 0\n",
  };
  for (const std::string& text : forms) {
    SCOPED_TRACE(text);
    const auto structures = read_structures(Scratch().file("POSCAR", text));
    ASSERT_EQ(structures.size(), 1U);
    expect_same_crystal(structures[0], rock_salt(5.64));
  }
  const Scratch scratch;
  std::ignore = scratch.file("POTCAR", " TITEL  = PAW_PBE Na_pv 19Sep2006\n TITEL  = PAW_PBE Cl 06Sep2000\n");
  expect_same_crystal(read_structures(scratch.file("POSCAR", "salt\n1\n" + cell + "1 1\n" + atoms))[0],
                      rock_salt(5.64));
  EXPECT_EQ(read_structures(scratch.file("POSCAR", "Cl Na\n1\n" + cell + "1 1\n" + atoms))[0].elements[0],
            element("Na"));
  EXPECT_THAT(refusal_of("POSCAR", "TiO2\n1\n" + cell + "2 1\n" + atoms + ".2 .2 .2\n"), HasSubstr("does not name"));
  EXPECT_EQ(
      structure_in("POSCAR", "Na Cl\n1\n" + cell + "1 1\nd\n0 0 0 F F F\n.5 .5 .5 F F F\n").composition().formula(),
      "NaCl");
  const std::string frame = "Direct configuration= 1\n0 0 0\n.5 .5 .5\n";
  EXPECT_EQ(read_structures(scratch.file("XDATCAR", "t\n1\n" + cell + "Na Cl\n1 1\n" + frame + frame + frame)).size(),
            3U);

  EXPECT_THAT(refusal_of("POSCAR", "salt\n1\n" + cell + "1 1\n" + atoms), HasSubstr("does not name its 2 elements"));
  EXPECT_THAT(refusal_of("POSCAR", "t\n1\n" + cell + "Na Cl\n1 1\n" + atoms + ".2 .2 .2\n"),
              HasSubstr("more positions"));
  EXPECT_THAT(refusal_of("POSCAR", "t\n1\n" + cell + "Na Cl\n1 1\nDirect\n0 0 0\n0 nan 0\n"), HasSubstr("line 10"));
  EXPECT_THAT(refusal_of("POSCAR", "t\n1\n1 0 0\n2 0 0\n0 0 1\nNa Cl\n1 1\n" + atoms), HasSubstr("no volume"));
  EXPECT_THAT(refusal_of("POSCAR", "t\n1\n" + cell + "Na Cl\n1 1\nDirect\n0 0 0\n1 1 1\n"), HasSubstr("same site"));
}

TEST(Cif, EverySpellingOfEverySettingIsKnown) {
  for (int hall_number = 1; hall_number <= GroupSetting::count; ++hall_number) {
    const auto setting = GroupSetting::by_hall_number(hall_number);
    for (const std::string& symbol : {setting.full_symbol, setting.short_symbol, std::to_string(setting.number)}) {
      const auto found = settings_named(symbol);
      ASSERT_FALSE(found.empty()) << symbol;
      EXPECT_EQ(found[0].number, setting.number) << symbol;
    }
  }
  for (const auto& [symbol, name] : std::map<std::string, std::string>{{"Fm3m", "F m -3 m"},
                                                                       {"P 4/m 21/b 2/m", "P 4/m b m"},
                                                                       {"I 21/m 21/m 21/a", "I m m a"},
                                                                       {"F d -3 m Z", "F d -3 m:2"},
                                                                       {"Fd3m S", "F d -3 m:1"},
                                                                       {"R -3 c R", "R -3 c:R"},
                                                                       {"P21/n", "P 1 21/n 1"},
                                                                       {"Cmce", "C m c a"},
                                                                       {"P 21/b 21/n 21/m", "P b n m"},
                                                                       {"C 2/m 2/c 21/a", "C m c a"}}) {
    EXPECT_EQ(settings_named(symbol).at(0).name, name);
  }
}

TEST(Cif, OriginComesFromTheEvidence) {
  const std::string cube = "5.43 5.43 5.43 90 90 90";
  for (const auto* site : {"Si 0 0 0", "Si .125 .125 .125"}) {
    expect_same_crystal(structure_in("a.cif", cif(cube, named("F d -3 m"), site)), diamond("Si", 5.43));
  }
  for (const auto* sites :
       {"Mg 0 0 0\nAl .625 .625 .625\nO .387 .387 .387", "Mg .125 .125 .125\nAl .5 .5 .5\nO .262 .262 .262"}) {
    const Structure spinel = structure_in("a.cif", cif("8.08 8.08 8.08 90 90 90", "_space_group_IT_number 227", sites));
    EXPECT_EQ(spinel.composition().formula(), "Mg8Al16O32");
  }
  const std::string roomy = "12 12 12 90 90 90";
  EXPECT_THAT(refusal_of("a.cif", cif(roomy, named("F d -3 m"), "Si 0 0 0")), HasSubstr("two origins"));
  EXPECT_EQ(
      structure_in("a.cif", cif(roomy, named("F d -3 m") + "\n_space_group_IT_coordinate_system_code 2", "Si 0 0 0"))
          .size(),
      16);
  EXPECT_EQ(structure_in("a.cif",
                         cif(roomy, named("Fd-3m") + "\n_chemical_formula_sum Si\n_cell_formula_units_Z 8", "Si 0 0 0"))
                .size(),
            8);
}

TEST(Cif, AxesComeFromTheCell) {
  const Structure hexagonal =
      structure_in("a.cif", cif("4.546 4.546 11.862 90 90 120", named("R -3 m"), "Bi 0 0 0.234"));
  const Structure rhombohedral = structure_in(
      "a.cif", cif("4.74582 4.74582 4.74582 57.2338 57.2338 57.2338", named("R -3 m"), "Bi .234 .234 .234"));
  EXPECT_EQ(hexagonal.size(), 6);
  EXPECT_EQ(rhombohedral.size(), 2);
  EXPECT_LT(distance(Fingerprint::of(hexagonal), Fingerprint::of(rhombohedral)), 1e-6);
  EXPECT_EQ(find_space_group(structure_in("a.cif", cif("5 6 7 90 90 105", named("P2/m"), "C .1 .2 .3"))), 10);
  EXPECT_THAT(refusal_of("a.cif", cif("5 6 7 90 90 90", named("Fm-3m"), "C 0 0 0")), HasSubstr("do not fit"));
}

TEST(Cif, ImagesRoundingAndDecimalOperations) {
  const std::string cube = "5.64 5.64 5.64 90 90 90";
  const std::string centring = "loop_\n_space_group_symop.operation_xyz\n'X+0.5, y+.5, z'\n0.5+x,+y,z-1/2";
  for (const auto& symmetry : {named("F m -3 m"), centring, named("Fm-3m") + "\n_symmetry_equiv_pos_as_xyz x,y,z"}) {
    expect_same_crystal(
        structure_in("a.cif", "A title\n" + cif(cube, symmetry, "Na1+ 0 0 0\nNa2 .5 .5 1\nCL1 .5(1) 0 0")),
        rock_salt(5.64));
  }
  const Structure rounded = structure_in("a.cif", cif("9 9 5 90 90 120", named("P63/mmc"), "Mg .333 .667 .25"));
  EXPECT_EQ(rounded.size(), 2);
  EXPECT_EQ(find_space_group(rounded, 1e-7), 194);
  EXPECT_THAT(refusal_of("a.cif", cif(cube, named("Fm-3m"), "Na 0 0 0\nK .5 .5 0")), HasSubstr("occupancy"));
  EXPECT_THAT(refusal_of("a.cif", cif(cube, named("Q 12"), "Na 0 0 0")), HasSubstr("unknown space group"));
}

TEST(Cif, TheFormulaCatchesMissingAtomsAndSettlesLabels) {
  const std::string cube = "6 6 6 90 90 90";
  EXPECT_THAT(refusal_of("a.cif", cif(cube, "_chemical_formula_sum 'Ti O2'", "Ti 0 0 0\nO .3 .3 0")),
              HasSubstr("cut short"));
  const auto formula_of = [&](const std::string& header) {
    return structure_in("a.cif", cif(cube, header, "O1 0 0 0\nHO1 .3 0 0\nHO2 0 .3 0")).composition().formula();
  };
  EXPECT_EQ(formula_of("_chemical_formula_sum H2 O"), "H2O");
  EXPECT_EQ(formula_of("_chemical_formula_sum 'Ho2 O'"), "Ho2O");
  EXPECT_EQ(formula_of(""), "H2O");
  for (const auto* symmetry : {"_symmetry_space_group_name_H-M_ I m -3 m",
                               "loop_\n_space_group_symop_magn_centering.xyz\nx+1/2,y+1/2,z+1/2,-1"}) {
    EXPECT_EQ(structure_in("a.cif", cif(cube, symmetry, "Cr 0 0 0")).size(), 2) << symmetry;
  }
}

TEST(Cif, ALargeSymmetricCellIsWrittenWithItsSymmetry) {
  Structure vacancy = repeated(diamond("Si", 5.43), 9, 9, 9);
  vacancy.elements.pop_back();
  vacancy.fractional.pop_back();
  const std::string text = format_structure(Format::cif, vacancy);
  EXPECT_THAT(text, HasSubstr("F -4 3 m"));
  expect_same_crystal(structure_in("a.cif", text), vacancy);
}

TEST(Extxyz, EveryFormOfTheHeader) {
  for (const auto* text : {
           "2\nlattice = [[0,2.82,2.82], [2.82,0,2.82], [2.82,2.82,0]] a=\"x \\\" Lattice=1\" flag pbc=[T,T,T]\nNa 0 0 "
           "0\nCl 2.82 2.82 2.82\n",
           "\n2\nLattice='0 2.82 2.82 2.82 0 2.82 2.82 2.82 0' Properties=pos:R:3:note:S:1:Z:I:1\n0 0 0 \"a b\" "
           "11\n2.82d0 2.82 2.82 c 17",
           "2\nsalt\nNa 0 0 0\nCl 2.82 2.82 2.82\nVEC1 0 2.82 2.82\nVEC2 2.82 0 2.82\nVEC3 2.82 2.82 0\n",
       }) {
    expect_same_crystal(structure_in("a.xyz", text), rock_salt(5.64));
  }
  const Structure held = structure_in(
      "a.xyz",
      "1\nLattice=\"3 0 0 -1.5 2.6 0 0 0 5\" Properties=species:S:1:pos:R:3:z:I:1:move_mask:L:3\nMg 0 0 0 3 T T F");
  EXPECT_EQ(held.elements[0], element("Mg"));
  EXPECT_EQ(held.pinned.at(0), (std::array{false, false, true}));
  EXPECT_THAT(refusal_of("a.xyz", "1\nwater\nO 0 0 0\n"), HasSubstr("no cell"));
  EXPECT_THAT(refusal_of("a.xyz", "1\nLattice=\"3 0 0 0 3 0 0 0 3\" pbc=\"T T F\"\nO 0 0 0\n"), HasSubstr("pbc"));
  EXPECT_THAT(refusal_of("a.xyz", "999999\nLattice=\"3 0 0 0 3 0 0 0 3\"\nO 0 0 0\n"), HasSubstr("cut short"));
}

TEST(Res, ShelxSymmetryAndOccupancies) {
  const std::string head =
      "TITL salt\nREM x =\nCELL 0.71 5.64 5.64 5.64 =\n 90 90 90\nZERR 4 0 0 0 0 0 0\nLATT 4\nSFAC NA CL\nUNIT 4 4\n";
  expect_same_crystal(
      structure_in("a.res", head + "NA1 1 10.0 0 0 10.5 0.02\nCL1 2 .5 .5 .5 10.5\nHKLF 4\nQ1 1 .1 .2 .3 11\nEND"),
      rock_salt(5.64));
  EXPECT_THAT(refusal_of("a.res", head + "NA1 1 0 0 0 10.3\nEND"), HasSubstr("occupancy"));
  const std::string whole = format_structure(Format::res, rutile());
  EXPECT_THAT(refusal_of("a.res", whole.substr(0, whole.rfind("\nO "))), HasSubstr("cut short"));
}

}  // namespace
}  // namespace druse::test
