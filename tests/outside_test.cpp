// Outside engines with shell scripts in the codes' place. tests/cluster has those with the real programs.
#include <fmt/ranges.h>

#include "base/fault.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "engines/external/code.hpp"
#include "motion/relax.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

constexpr const char* potcar =
    " TITEL  = PAW_PBE Ti_pv 07Sep2000\n End of Dataset\n TITEL  = PAW_PBE O 08Apr2002\n End of Dataset\n";
constexpr const char* pw_template =
    "A title\n&CONTROL title = 'a/b, c = d!', outdir='/x' /\n &system ecutwfc=30,ibrav = 2, celldm(1) = 10 ! old\n"
    "  Hubbard_J( 1, 2) = 3\n occupations = \"smearing\",\n/\nATOMIC_SPECIES\nTi 47.9 Ti.upf\nO1 16 O.upf\n"
    "K_POINTS {automatic}\n4 4 4 1 1 1\nATOMIC_POSITIONS alat\nTi 0 0 0\n";

/// A folder with a template of each kind, and a stand-in for the code.
class OutsideCodes : public ::testing::Test {
 protected:
  OutsideCodes() {
    for (const auto& [name, text] : NamedFiles{{"INCAR", "Title\nencut = 500; ISMEAR=0 # note\nNSW = 40\nISTART = 1"},
                                               {"POTCAR", potcar},
                                               {"pw.in", pw_template},
                                               {"Ti.upf", "x"},
                                               {"O.upf", "y"},
                                               {"g.gjf",
                                                "%chk=/a/b\n%Mem=2GB\n#p\nPBEPBE/Gen/Auto geom=connectivity guess=read "
                                                "Opt=(Tight, CalcFC)\n SCF=Tight\n\nTitle\n\n0 1\n"
                                                "H 0 0 0\nTV 1 0 0\n\n 1\n\nTi O 0\n6-31G\n****\n"}})
      std::ignore = folder.file(name, text);
  }

  std::unique_ptr<Engine> engine(const std::string& keys, const std::string& script = "",
                                 const Structure* structure = nullptr) {
    const std::string code =
        folder.file("the \"code\" $1.sh", fmt::format("here={}\n{}", shell_quoted(folder / ""), script));
    const std::string text =
        fmt::format("[engine]\ncommand = ['sh', '{}']\nscratch = '{}'\n{}", code, scratch / "", keys);
    return engine_from(folder.file("engine.toml", text), "TiO2", structure);
  }

  /// An input file of the first run.
  std::string input_of(const std::string& keys, const std::string& name, const Structure* structure = nullptr) {
    const auto made = engine(keys, fmt::format("cp {} \"$here/seen\"", name), structure);
    error_of([&] { relax(*made, mixed, Symmetry(6), {.pressure = keys.ends_with("0 GPa") ? 0 : 5 * units::gpa}); });
    return read_text(folder / "seen");
  }

  static Structure with_elements_mixed() {
    Structure structure = rutile();
    std::swap(structure.elements[1], structure.elements[5]);
    std::swap(structure.fractional[1], structure.fractional[5]);
    return structure;
  }

  Scratch folder, scratch;
  const Structure mixed = with_elements_mixed();
  const std::string vasp = "kind = 'vasp'\ntemplate = '.'\n";
};

/// In the layout of VASP's manual, for atoms by species. The force on each is its number, along x.
std::string vasprun(const Structure& structure, int iterations, bool is_whole = true) {
  std::string cell;
  std::string positions;
  std::string forces;
  for (const auto& vector : structure.lattice.colwise()) cell += fmt::format("<v> {} </v>", fmt::join(vector, " "));
  for (int row = 0; const int atom : atoms_by_species(structure, std::array{element("Ti"), element("O")})) {
    positions += fmt::format("<v> {} </v>", fmt::join(structure.fractional[atom], " "));
    forces += fmt::format("<v> {} 0 0 </v>", 1e-4 * ++row);
  }
  return fmt::format(
      R"(<modeling><parameters><separator><i name="NELM"> 3</i><i name="NBANDS"> 20</i></separator></parameters>
<calculation>{}<structure><crystal><varray name="basis">{}</varray></crystal><varray name="positions">{}</varray>
</structure><varray name="forces">{}</varray><varray name="stress"><v>1 0 0</v><v>0 1 0</v><v>0 0 1</v></varray>
<energy><i name="e_fr_energy"> -50.5 </i></energy></calculation>{})",
      replaced(std::string(iterations, 'x'), "x", "<scstep/>"), cell, positions, forces,
      is_whole ? "</modeling>" : "<calculation><scstep><ener");
}

TEST_F(OutsideCodes, VaspGetsTheUsersTagsAndAtomsInThePotcarsOrder) {
  EXPECT_THAT(input_of(vasp + "moments = { Ti = 2 }", "INCAR"),
              AllOf(HasSubstr("ENCUT = 500\n"), HasSubstr("ISMEAR = 0\n"), HasSubstr("NSW = 40\n"),
                    HasSubstr("ISIF = 3\n"), HasSubstr("PSTRESS = 50.0"), HasSubstr("KSPACING = 0.25"),
                    HasSubstr("MAGMOM = 2 2 0 0 0 0\n"), ::testing::Not(HasSubstr("ISTART"))));
  EXPECT_THAT(split(input_of(vasp, "POSCAR"), " \n"), ::testing::IsSupersetOf({"Ti", "O", "2", "4"}));
  std::ignore = folder.file("KPOINTS", "mesh\n0\nGamma\n3 3 3\n");
  EXPECT_THAT(input_of(vasp, "INCAR"), HasSubstr("KSPACING"));  // one mesh cannot suit a search
  EXPECT_THAT(input_of(vasp, "KPOINTS", &mixed), HasSubstr("3 3 3"));

  std::ignore = folder.file("out.xml", vasprun(mixed, 2));
  const auto made = engine(vasp, "cp \"$here/out.xml\" vasprun.xml");
  const Evaluation& result = made->evaluate(mixed, {});
  EXPECT_EQ(result.energy, -50.5);
  EXPECT_NEAR(result.stress(1, 1) / units::gpa, -0.1, 1e-12);
  EXPECT_EQ(std::pair(result.forces[5].x(), result.forces[1].x()), std::pair(2e-4, 1e-4 * 3));
}

TEST_F(OutsideCodes, VaspIsGivenOnlyTheSpeciesThatACellHas) {
  std::ignore = folder.file("INCAR", "LDAUU = 4 1\n");
  const auto made = engine(vasp, "cat INCAR POTCAR >\"$here/seen\"");
  error_of([&] { made->evaluate(diamond("O", 4), {}); });
  EXPECT_THAT(read_text(folder / "seen"),
              AllOf(HasSubstr("LDAUU = 1\n"), HasSubstr("PAW_PBE O "), ::testing::Not(HasSubstr("Ti_pv"))));
}

TEST_F(OutsideCodes, WhatCannotWorkIsFoundBeforeAnyRun) {
  const auto complaint = [&](const std::string& keys, const std::string& name, const std::string& text) {
    const std::string before = read_bytes(folder / name);
    std::ignore = folder.file(name, text);
    std::string error = error_of([&] { engine(keys); });
    std::ignore = folder.file(name, before);
    return error;
  };
  EXPECT_THAT(complaint(vasp, "POTCAR", "\n"), HasSubstr("POTCAR beside it is empty"));
  EXPECT_THAT(complaint(vasp, "POTCAR", std::string(potcar, 60)), HasSubstr("not a whole POTCAR"));
  EXPECT_THAT(complaint(vasp, "POTCAR", std::string(potcar, 51)), HasSubstr("no potential for O"));
  EXPECT_THAT(complaint(vasp, "INCAR", "MAGMOM = 6*1"), HasSubstr("fits one cell"));
  EXPECT_THAT(complaint(vasp, "INCAR", "NELECT = 48"), HasSubstr("NELECT fits one cell"));
  EXPECT_THAT(complaint(vasp + "elements = 'O Ti'", "INCAR", "LDAUU = 0 4"), HasSubstr("in the POTCAR's order"));
  EXPECT_THAT(complaint("kind = 'gaussian'\ntemplate = 'g'", "g", "# HF\n\nt\n\n0 1\n\n--Link1--"),
              HasSubstr("several jobs"));
  const std::string pw = "kind = 'espresso'\ntemplate = 'pw.in'";
  EXPECT_THAT(complaint(pw, "pw.in", replaced(pw_template, "ibrav", "tot_charge")),
              HasSubstr("tot_charge fits one cell"));
  EXPECT_THAT(complaint(pw, "O.upf", ""), HasSubstr("O.upf is missing or empty"));
  EXPECT_THAT(complaint(pw, "pw.in", "&system ecutwfc = 3\nATOMIC_SPECIES"),
              HasSubstr("line 2: &system is not closed"));
  const std::string lammps = "kind = 'lammps'\ntemplate = 'in'\n";
  EXPECT_THAT(complaint(lammps, "in", "pair_style eam"), HasSubstr("has no atom type"));
  EXPECT_THAT(complaint(lammps + "elements = 'Ti O'", "in", "pair_style buck/coul/long 8"), HasSubstr("no charges"));
  EXPECT_THAT(complaint(lammps + "elements = 'O Ti'", "in", "pair_coeff * * a.eam Ti O"), HasSubstr("in their order"));
  EXPECT_THAT(complaint(lammps, "in", "include in"), HasSubstr("nested over 8 deep"));
  EXPECT_THAT(complaint(lammps, "in", "units lj"), HasSubstr("metal or real"));
  EXPECT_THAT(complaint(lammps + "kspacing = 0.2", "in", "x"), HasSubstr("no use for this key"));

  const auto search_with = [&](const std::string& command) {
    return run(folder, {"search", folder.file("s.toml", "formula = 'TiO2'\n[engine]\n" + vasp + command)}).errors;
  };
  EXPECT_THAT(search_with("command = 'vasp_nowhere'"), HasSubstr("vasp_nowhere is not on the PATH"));
  EXPECT_THAT(search_with("command = 'mpirun -np $N vasp'"), HasSubstr("no shell reads the command"));
  EXPECT_FALSE(std::filesystem::exists(folder / "druse-TiO2-0GPa"));
}

TEST_F(OutsideCodes, PwsTemplateKeepsItsPhysicsAndLosesItsCellHoweverItIsSaved) {
  const std::string pw = "kind = 'espresso'\ntemplate = 'pw.in'\nkspacing = 0.5";
  const std::string input = input_of(pw, "pw.in");
  EXPECT_THAT(input, AllOf(HasSubstr("title = 'a/b, c = d!'\n"), HasSubstr("hubbard_j(1,2) = 3\n"),
                           HasSubstr("occupations = \"smearing\"\n"), HasSubstr("ibrav = 0\n"), HasSubstr("press = 50"),
                           HasSubstr("K_POINTS AUTOMATIC\n3 3 5 0 0 0\n"), HasSubstr("\nO1 0."),
                           ::testing::Not(::testing::ContainsRegex("celldm|/x|ALAT"))));
  std::ignore =
      folder.file("pw.in", "\xEF\xBB\xBF" + replaced(replaced(pw_template, "\n", " \r\n\r\n"), "&system", "&SYSTEM"));
  EXPECT_EQ(input_of(pw, "pw.in"), input);
}

TEST_F(OutsideCodes, AWholeInputOfLammpsGivesItsPotentialAndNothingElse) {
  std::ignore = folder.file("a.eam", "numbers");
  std::ignore = folder.file("init.mod", "units real\r\nvariable file string a.eam\r\n");
  std::ignore = folder.file("in",
                            "clear\ninclude init.mod\nread_data x\npair_style eam/alloy # why\n"
                            "pair_coeff * * &\n ${file} O Ti\ndisplace_atoms all random 1 1 1 1\nfix 1 all nve\nrun 9\n"
                            "variable e equal $(pe)\n");
  const std::string lammps = "kind = 'lammps'\ntemplate = 'in'";
  EXPECT_THAT(
      input_of(lammps, "druse.in"),
      ::testing::StartsWith("units real\natom_style charge\nboundary p p p\nvariable file string 1_a.eam \n"
                            "read_data druse.data\npair_style eam/alloy \npair_coeff * * ${file} O Ti \nthermo_"));
  EXPECT_EQ(input_of(lammps, "1_a.eam"), "numbers");
  EXPECT_THAT(input_of(lammps, "druse.data"), HasSubstr("Atoms\n\n1 2 0 "));
}

TEST_F(OutsideCodes, GaussiansStressIsTheDerivativeOfTheEnergy) {
  const std::string keys = "kind = 'gaussian'\ntemplate = 'g.gjf'\n";
  EXPECT_THAT(input_of(keys, "input.gjf"),
              AllOf(::testing::StartsWith(
                        "%Mem=2GB\n%NProcShared=1\n#P PBEPBE/Gen/Auto\n SCF=Tight\n Force\n\nDruse\n\n0 1\nTi "),
                    ::testing::ContainsRegex("\nTV [^\n]*\n\nTi O 0\n6-31G\n\\*{4}\n\n$")));
  EXPECT_THAT(input_of(keys + "relax = 'itself' # 0 GPa", "input.gjf"), HasSubstr("Opt=("));

  // A log in Gaussian's layout, of a force field in a turned frame. Its forces are differences of the energy.
  Random random(3);
  Structure structure = jiggled(mixed, 0.1, random);
  structure.elements.assign(6, element("Si"));
  structure.lattice *= 1.2;
  const auto model = engine_from("Si.sw", "Si");
  const Mat3 turn = Eigen::AngleAxisd(1, Vec3(1, 2, 3).normalized()).toRotationMatrix();
  std::vector<Vec3> centres;
  centres.reserve(9);
  for (int i = 0; i < 9; ++i)
    centres.emplace_back(turn * (i < 6 ? structure.position(i) : structure.lattice.col(i - 6)));
  const auto energy_at = [&](std::vector<Vec3> moved, int centre, int axis, double step) {
    moved[centre][axis] += step;
    Structure trial = structure;
    trial.lattice << moved[6], moved[7], moved[8];
    for (int atom = 0; atom < 6; ++atom) trial.fractional[atom] = trial.lattice.inverse() * moved[atom];
    return model->evaluate(trial, {}).energy / units::hartree;
  };
  std::string places;
  std::string forces;
  for (int i = 0; i < 9; ++i) {
    Vec3 force;
    for (int axis = 0; axis < 3; ++axis)
      force[axis] = (energy_at(centres, i, axis, -1e-5) - energy_at(centres, i, axis, 1e-5)) / 2e-5 * units::bohr;
    places += fmt::format(" {} {} 0 {:.6f}\n", i + 1, i < 6 ? 8 : -2, fmt::join(centres[i], " "));
    forces += fmt::format(" {} {:.9f}\n", i < 6 ? fmt::format("{} 8", i + 1) : "-2", fmt::join(force, " "));
  }
  std::ignore = folder.file(
      "log", fmt::format("  Input orientation:  \n-\n Center\n Number\n-\n{} SCF Done:  E(RPBE-PBE) =  {}  A.U.\n"
                         " Center Atomic Forces (Hartrees/Bohr)\n Number\n-\n{} Normal termination\n",
                         places, energy_at(centres, 0, 0, 0), forces));
  const auto made = engine(keys, "cat \"$here/log\"");
  const Evaluation& read = made->evaluate(structure, {});
  const Evaluation& exact = model->evaluate(structure, {});
  EXPECT_NEAR(read.energy, exact.energy, 1e-6);
  EXPECT_LT(largest_difference(read.forces, exact.forces), 1e-3);
  EXPECT_LT((read.stress - exact.stress).norm() / units::gpa, 0.02);
}

TEST_F(OutsideCodes, EachKnownFailureGetsItsOwnRemedyAndABoundedRetry) {
  std::ignore = folder.file("good.xml", vasprun(mixed, 2));
  std::ignore = folder.file("unconverged.xml", vasprun(mixed, 3));
  const auto outcome = [&](const std::string& failure, const std::string& cure, const std::string& keys = "") {
    std::ignore = folder.file("runs", "");
    const auto made = engine(vasp + keys, fmt::format(R"(echo >>"$here/runs"; cp "$here/unconverged.xml" vasprun.xml
if grep -q '{}' INCAR; then cp "$here/good.xml" vasprun.xml; else {}; fi)",
                                                      cure, failure));
    const std::string error = error_of([&] { made->evaluate(mixed, {}); });
    return fmt::format("{} runs, {}", read_bytes(folder / "runs").size(), error);
  };
  const std::string stops = "sed -i '/<calculation>/,$d' vasprun.xml; ";
  EXPECT_EQ(outcome("true", "ALGO = All"), "3 runs, no error");
  EXPECT_EQ(outcome("echo last words", "never"), "3 runs, VASP: SCF not converged\nlast words");
  EXPECT_EQ(outcome(stops + "echo TOO FEW BANDS", "NBANDS = 26"), "2 runs, no error");
  EXPECT_EQ(outcome(stops + "echo internal error in subroutine SGRCON", "ISYM = 0"), "3 runs, no error");
  EXPECT_EQ(outcome("kill -KILL $$", "NSIM = 1"), "2 runs, no error");
  EXPECT_THAT(outcome("sleep 100", "never", "time_limit = 0.3"), ::testing::StartsWith("1 runs, VASP: out of time"));
  EXPECT_THAT(outcome(stops + "seq 100; exit 9", "never"),
              ::testing::MatchesRegex("1 runs, VASP: .* code was 9\n81\n.*100"));
  EXPECT_EQ(outcome(stops + "echo Our Own Problem", "LREAL = .FALSE.",
                    "[[engine.remedies]]\nmatch = 'own problem'\ntries = [{ set = { lreal = false } }]"),
            "2 runs, no error");
  EXPECT_TRUE(std::filesystem::is_empty(scratch / ""));
}

TEST_F(OutsideCodes, ARelaxationThatFailsGoesOnFromItsLastStepWithMoreRoom) {
  Structure shrunk = mixed;
  shrunk.lattice *= 0.9;
  std::ignore = folder.file("cut.xml", vasprun(shrunk, 2, false));
  std::ignore = folder.file("good.xml", vasprun(mixed, 2));
  const auto made = engine(vasp + "keep_files = ['POSCAR']", R"(
if mkdir "$here/once"; then cp "$here/cut.xml" vasprun.xml; echo The distance between some ions is very small; exit; fi
[ -e "$here/second.vasp" ] || cp POSCAR "$here/second.vasp"; cp "$here/good.xml" vasprun.xml)");
  const Relaxed relaxed = relax(*made, mixed, Symmetry(6), {});
  EXPECT_EQ(std::pair(relaxed.outcome, relaxed.evaluations), std::pair(Outcome::converged, 3));
  EXPECT_NEAR(structure_in("x.vasp", read_text(folder / "second.vasp")).volume(), 1.2 * shrunk.volume(), 1e-6);
  EXPECT_THAT(made->kept_files().at("POSCAR"), HasSubstr("Direct"));
}

}  // namespace
}  // namespace druse::test
