#include "engines/molecular/gromacs/groups.hpp"
#include "formats/gromacs/trajectory.hpp"
#include "molecular_support.hpp"

namespace druse::test {
namespace {

constexpr std::string_view four_atoms = R"([ atomtypes ]
A  6 12 0 A 0.3 0.4
B  b 6 12 0 A 0.5 0.1
[ moleculetype ]
M 1
[ atoms ]
1 A 1 R C1 1
2 B 1 R C2 1
3 B 1 R C3 1
4 A 1 R C4 1 0.5 14
)";

class Topologies : public ::testing::Test {
 protected:
  [[nodiscard]] molecular::Topology read(std::string_view before, std::string_view within, int rule = 2) const {
    const std::string text =
        fmt::format("[ defaults ]\n1 {} yes 0.5 0.8\n{}\n{}{}\n[ system ]\nx\n[ molecules ]\nm 2\n", rule, before,
                    four_atoms, within);
    return molecular::read_topology(folder.file("topol.top", text), {{{"GIVEN", "0.11 7"}}});
  }

  [[nodiscard]] std::vector<double> first_parameters(std::string_view before, std::string_view within) const {
    return read(before, within).molecules[0].interactions.at(0).parameters;
  }

  [[nodiscard]] std::string error(std::string_view before, std::string_view within = "") const {
    return error_of([&] { static_cast<void>(read(before, within)); });
  }

  Scratch folder;
};

TEST_F(Topologies, FollowMacrosBranchesAndIncludes) {
  static_cast<void>(folder.file("more.itp", "#define LONG 0.2 \\\n STIFF ; two words\r\n#define STIFF 9"));
  const std::string bonds =
      "[ BONDS ]\n#ifdef GIVEN\n#ifndef LONG\n1 2 1 GIVEN\n#else\n1 2 1 LONG\n#endif\n#else\n#error no\n#endif\n";
  EXPECT_EQ(first_parameters("", bonds), (std::vector{0.11, 7.0}));
  EXPECT_EQ(first_parameters("#include \"more.itp\"", bonds), (std::vector{0.2, 9.0}));
  EXPECT_THAT(error("#undef GIVEN", bonds), HasSubstr("#error no"));
  EXPECT_THAT(error("#include \"topol.top\""), HasSubstr("comes twice"));
  static_cast<void>(folder.file("loop.itp", "#include \"loop.itp\""));
  EXPECT_THAT(error("#include \"loop.itp\""), HasSubstr("include itself"));
  EXPECT_THAT(error("#include \"none.itp\""), AllOf(HasSubstr("line 3"), HasSubstr("GMXLIB")));
  EXPECT_THAT(error("#define A A A"), HasSubstr("without end"));
  EXPECT_THAT(error("#ifdef GIVEN"), HasSubstr("no #endif"));
}

TEST_F(Topologies, CombineByEachRuleAndGeneratePairs) {
  const auto c6_with = [&](int rule, std::string_view before = "") {
    const molecular::Topology topology = read(before, "", rule);
    return topology.lennard_jones[topology.molecules[0].atoms[0].kind][topology.molecules[0].atoms[1].kind].c6;
  };
  EXPECT_DOUBLE_EQ(c6_with(1), std::sqrt(0.15));
  EXPECT_DOUBLE_EQ(c6_with(2), 0.8 * std::pow(0.4, 6));
  EXPECT_DOUBLE_EQ(c6_with(3), 0.8 * std::pow(0.15, 3));
  EXPECT_DOUBLE_EQ(c6_with(2, "[ nonbond_params ]\nB A 1 1 2"), 8);
  EXPECT_DOUBLE_EQ(first_parameters("", "[ pairs ]\n1 2")[0], 0.4 * std::pow(0.4, 6));
  EXPECT_DOUBLE_EQ(first_parameters("[ pairtypes ]\nB A 1 1 3", "[ pairs ]\n1 2 1")[0], 12);
}

TEST_F(Topologies, TakeTheDihedralWithTheFewestWildcardsAndAllItsTerms) {
  const std::string_view dihedral = "[ dihedrals ]\n1 2 3 4 9";
  const std::string wild = "[ dihedraltypes ]\nb b 9 0 1 1\n";
  EXPECT_EQ(first_parameters(wild, dihedral), (std::vector<double>{1, 0, 1, 0}));
  EXPECT_EQ(first_parameters(wild + "X b b A 9 0 2 1\nX b b A 9 0 3 2\nX b b A 9 0 3 2", dihedral),
            (std::vector<double>{5, 0, 2, 0, 3, 0}));
  EXPECT_THAT(error("", dihedral), HasSubstr("no parameters of function 9 for A-b-b-A"));
}

TEST_F(Topologies, OrderImpropersAsLeapDoesWhereTheForceFieldAsks) {
  const std::string types = "[ dihedraltypes ]\nX X b A 4 180 1 2\n";
  const auto second_improper = [&](const std::string& before) {
    return read(before, "[ dihedrals ]\n1 2 3 4 4\n1 3 2 4 4\n4 3 2 1 4").molecules[0].interactions.back().atoms;
  };
  EXPECT_EQ(second_improper(types), (std::array{3, 2, 1, 0, 0}));
  EXPECT_EQ(second_improper("#define _FF_AMBER_LEAP_ATOM_REORDERING\n" + types), (std::array{2, 3, 1, 0, 0}));
}

TEST_F(Topologies, RefuseByNameWhatIsNotSupportedWhereItIsUsed) {
  EXPECT_THAT(error("", "[ distance_restraints ]\n1 2 1"), HasSubstr("[ distance_restraints ] is not supported"));
  EXPECT_THAT(error("", "[ intermolecular_interactions ]"), HasSubstr("[ intermolecular_interactions ] is not"));
  EXPECT_THAT(error("", "[ bonds ]\n1 2 3 1 1 1"), HasSubstr("function 3 of [ bonds ]"));
  EXPECT_THAT(error("", "[ bonds ]\n1 5 1 1 1"), HasSubstr("from 1 to 4"));
  EXPECT_THAT(error("", "[ virtual_sites2 ]\n1 2 3 1 0.5"), HasSubstr("is a virtual site, but has a mass"));
  EXPECT_EQ(error("[ moleculetype ]\nunused 1\n[ polarization ]\n1 2 1 1"), "no error");
}

TEST(RunParameters, AreReadInAnySpellingOrRefusedByName) {
  const Scratch folder;
  const auto read = [&](std::string_view text) { return molecular::read_run_parameters(folder.file("a.mdp", text)); };
  const molecular::RunParameters run =
      read("; title\r\nVDW_Type = cutoff\nvdw_modifier=force-switch ; why\nrvdw =\npull-ncoords = 2\nDT=0.004");
  EXPECT_EQ(run.nonbonded.modifier, molecular::Modifier::force_switch);
  EXPECT_EQ(run.nonbonded.lennard_jones_cutoff, 1);
  EXPECT_EQ(run.timestep, 0.004);
  for (const std::string_view line :
       {"pull = yes", "free-energy = yes", "freezegrps = Protein", "integrator = md-vv", "vdwtype = PME", "pbc = no",
        "electric-field-z = 1 0 0 0", "annealing = single", "constraints = h-angles", "nwall = 2",
        "comm-mode = angular", "tcoupl = andersen", "rcolumb = 1", "dt = fast", "mass-repartition-factor = 3"}) {
    EXPECT_THAT(error_of([&] { read(line); }), HasSubstr("line 1: " + std::string(line)));
  }
  EXPECT_THAT(error_of([&] { read("dt = 0.001\ndt = 0.002"); }), HasSubstr("on line 1 already"));
  EXPECT_THAT(error_of([&] { read("tcoupl = v-rescale\ntc-grps = a b\ntau-t = 1 1\nref-t = 300"); }),
              HasSubstr("expected 2"));
}

TEST(GroFiles, KeepAnyPrecisionAndOverAHundredThousandAtoms) {
  const Scratch folder;
  for_all(3, [&](Random& random) {
    GroFile file{"many", std::vector<GroFile::Label>(100'003), 3 + random.below(3)};
    for (GroFile::Label& label : file.labels) std::string_view("99999SOL    HW1").copy(label.data(), label.size());
    Configuration& made = file.configuration;
    made.box = Mat3{{9, 1, -2}, {0, 8, 3}, {0, 0, 7}};
    for (float x = -9; made.positions.size() < file.labels.size(); x += 1e-4F)
      made.positions.push_back(Point{x, 1, -x, 0});
    made.velocities = made.positions;
    const GroFile read = read_gro(folder.file("a.gro", format_gro(file, made)));
    EXPECT_EQ(read.decimals, file.decimals);
    EXPECT_EQ(read.configuration.box, made.box);
    EXPECT_EQ(read.atom_name(100'002), "HW1");
    EXPECT_LT(widened(read.configuration.positions.back() - made.positions.back()).norm(),
              std::pow(0.1, file.decimals));
    EXPECT_LT(widened(read.configuration.velocities[7] - made.velocities[7]).norm(),
              0.1 * std::pow(0.1, file.decimals) + 1e-6);
  });
  const std::string atom = "    1SOL     OW    1   0.126   1.624   1.679\n";
  const auto error = [&](const std::string& text) { return error_of([&] { read_gro(folder.file("b.gro", text)); }); };
  EXPECT_THAT(error("t\n2\n" + atom + "3 3 3\n"), HasSubstr("line 4"));
  EXPECT_THAT(error("t\n1\n" + atom + atom + "3 3 3\n"), HasSubstr("number of atoms on line 2"));
  EXPECT_THAT(error("t\n1\n" + atom + "3 3 3\nt\n"), HasSubstr("one frame"));
}

TEST(Groups, ComeFromTheResiduesOrAnIndexFile) {
  const MolecularCase peptide("md-peptide-amber");
  const MolecularInput input = peptide.input();
  const molecular::Groups groups(input.model.topology, peptide.folder.file("a.ndx", "[ Mine ]\n1 2\n\n7660\n"));
  EXPECT_EQ(groups.atoms_in("protein").size(), 306U);
  EXPECT_EQ(groups.atoms_in("Non-Protein"), groups.atoms_in("Water_and_ions"));
  EXPECT_EQ(groups.atoms_in("Backbone").size(), 3 * groups.atoms_in("C-alpha").size());
  EXPECT_EQ(groups.atoms_in("MINE"), (std::vector{0, 1, 7659}));
  EXPECT_THAT(error_of([&] { static_cast<void>(groups.atoms_in("Protien")); }), HasSubstr("'protein'"));
  const std::vector<std::string> overlapping = {"Mine", "Protein"};
  EXPECT_THAT(error_of([&] { static_cast<void>(groups.division(overlapping, "tc-grps")); }), HasSubstr("in both"));
}

TEST(Trajectories, ATrrFrameHasTheBytesOfTheFormat) {
  const Points positions = {Point{1, -2, 0.5, 0}};
  std::string hex;
  for (const char byte : trr_frame({7, 2, Mat3{{1, 2, 0}, {0, 1, 0}, {0, 0, 1}}, positions}))
    hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  const auto words = [](std::string_view text) {
    std::string all;
    for (const std::string_view word : split(text)) all += fmt::format("{:0>8}", word);
    return all;
  };
  EXPECT_EQ(hex, words("7c9 d c 474d585f 74726e5f 66696c65 0 0 24 0 0 0 0 c 0 0 1 7 0 40000000 0 "
                       "3f800000 0 0 40000000 3f800000 0 0 0 3f800000 3f800000 c0000000 3f000000"));
}

}  // namespace
}  // namespace druse::test
