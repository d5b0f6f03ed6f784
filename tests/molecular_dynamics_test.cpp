#include <thread>

#include "base/units.hpp"
#include "molecular_support.hpp"

namespace druse::test {
namespace {

TEST(MolecularDynamics, WaterKeepsItsEnergyWithinTheListsTolerance) {
  const MolecularCase water("md-water-3k", "tcoupl = no, nstcalcenergy = 10, verlet-buffer-tolerance = 0.0005");
  const Document result = water.run("md", "--steps 1500").json();
  EXPECT_LT(std::abs(result["conserved_drift_ev_per_atom_ps"].get<double>()) / units::kj_per_mol, 5e-4);
  EXPECT_NEAR(result["mean_temperature_k"], 300, 10);
}

TEST(MolecularDynamics, TheFirstTemperatureAndPressureAreGromacss) {
  const MolecularCase peptide("md-peptide-amber");
  ASSERT_EQ(peptide.run("md", "--steps 1 --out run").exit_code, 0);
  // GROMACS 2026.3 at step 0, with continuation = no.
  EXPECT_NEAR(column_in(peptide.folder / "run", "temperature_k")[0], 296.67, 0.1);
  EXPECT_NEAR(column_in(peptide.folder / "run", "pressure_gpa")[0] * 1e4, -297.8, 5);
}

TEST(MolecularDynamics, EachGroupReachesItsOwnTemperatureUnderEachThermostat) {
  for (const std::string thermostat :
       {"tcoupl = v-rescale", "tcoupl = berendsen", "tcoupl = nose-hoover", "integrator = sd"}) {
    const MolecularCase droplet("md-peptide-charmm",
                                thermostat +
                                    ", tc-grps = Protein SOL, tau-t = 0.1 0.1, ref-t = 100 400, nsttcouple = 2, "
                                    "nstenergy = 10, coulombtype = Reaction-field, gen-vel = yes");
    ASSERT_EQ(droplet.run("md", "--steps 30000 --threads 1 --out run").errors.find("druse:"), std::string::npos);
    const molecular::Topology topology = droplet.input().model.topology;
    const auto peptide =
        static_cast<double>(3 * topology.molecules[0].atoms.size() - topology.molecules[0].constraints.size());
    const double water = 6 * topology.blocks[1].copies;
    EXPECT_NEAR(column_in(droplet.folder / "run", "temperature_k").tail(2900).mean(),
                (100 * peptide + 400 * water) / (peptide + water), 8)
        << thermostat;
  }
}

TEST(MolecularDynamics, EachBarostatSqueezesWaterAsGromacsDoes) {
  for (const std::string barostat :
       {"pcoupl = C-rescale, tau-p = 0.3", "pcoupl = Parrinello-Rahman, tau-p = 0.6",
        "pcoupl = Berendsen, tau-p = 0.3, pcoupltype = semiisotropic, ref-p = 2000 2000, compressibility = 0 13e-5"}) {
    const MolecularCase water("md-water-3k",
                              "ref-p = 2000, compressibility = 4.5e-5, nstenergy = 10, rvdw = 0.7, "
                              "rcoulomb = 0.7, DispCorr = EnerPres, " +
                                  barostat);
    const Document result = water.run("md", "--steps 3000 --threads 1 --out run").json();
    // GROMACS 2026.3 goes from 32.8 nm^3 to 29.5 with each.
    EXPECT_NEAR(column_in(water.folder / "run", "volume_a3").tail(120).mean(), 29'500, 250) << barostat;
    EXPECT_LT(std::abs(result["conserved_drift_ev_per_atom_ps"].get<double>()), 3e-5) << barostat;
    const Mat3 box = read_gro(water.folder / "run/last.gro").configuration.box;
    EXPECT_EQ(box(0, 0) == box(2, 2), !holds(barostat, "semi"));
  }
}

TEST(MolecularDynamics, GoesOnToTheLastBitFromACheckpoint) {
  const MolecularCase peptide("md-peptide-opls",
                              "pcoupl = C-rescale, ref-p = 1, compressibility = 1e-6, nstpcouple = 10, "
                              "refcoord-scaling = com, nstxout = 20, nstvout = 30, nstenergy = 10");
  // Both have a checkpoint at step 50. One is then killed further on.
  for (const std::string name : {"whole", "cut"})
    ASSERT_EQ(peptide.run("md", "--steps 50 --threads 2 --out " + name).exit_code, 0);
  const std::size_t size = read_bytes(peptide.folder / "cut/trajectory.trr").size();
  {
    const Process killed(peptide.folder, peptide.words("md", "--steps 1000000 --threads 2 --out cut"));
    while (read_bytes(peptide.folder / "cut/trajectory.trr").size() < 5 * size)
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  for (const std::string name : {"whole", "cut"})
    EXPECT_EQ(peptide.run("md", "--steps 200 --threads 2 --out " + name).json()["steps_made"], 150);
  for (const std::string name : {"energies.tsv", "trajectory.trr", "checkpoint.cbor", "last.gro"})
    EXPECT_TRUE(read_bytes(peptide.folder / ("cut/" + name)) == read_bytes(peptide.folder / ("whole/" + name))) << name;
  EXPECT_THAT(peptide.run("md", "--timestep 1 --out cut").errors, HasSubstr("with another timestep"));
}

TEST(MolecularDynamics, AClashBlowsUpByNameUnlessItIsMinimisedFirst) {
  MolecularCase water("md-water-3k");
  GroFile gro = read_gro(water.gro);
  Points& positions = gro.configuration.positions;
  for (int atom = 0; atom < 3; ++atom) positions[300 + atom] = positions[atom] + Point{0.02F, 0.03F, 0.02F, 0};
  water.gro = water.folder.file("clash.gro", format_gro(gro, gro.configuration));
  EXPECT_THAT(water.run("md").errors, AllOf(HasSubstr("step 0: the run has blown up"), HasSubstr("atom 1 (OW of SOL)"),
                                            HasSubstr("nm from atom 30")));

  MolecularCase descent("md-water-3k", "integrator = steep, emtol = 300, nsteps = 1000");
  descent.gro = water.gro;
  const Document low = descent.run("md").json();
  EXPECT_TRUE(low["converged"]);
  EXPECT_LT(low["potential_kj_per_mol"], -42'000);
  water.gro = descent.folder / "druse-md-md/last.gro";
  EXPECT_NEAR(water.run("energy").json()["terms_kj_per_mol"]["Potential"], low["potential_kj_per_mol"], 100);
  EXPECT_EQ(water.run("md", "--steps 50 --temperature 300 --out after").exit_code, 0);
}

TEST(MolecularDynamics, RunsThatFollowOneAnotherGetDifferentNoise) {
  MolecularCase water("md-water-3k", "integrator = sd, tau-t = 0.001");
  std::vector<Points> velocities;
  for (const std::string name : {"first", "second"}) {
    ASSERT_EQ(water.run("md", "--steps 2 --out " + name).exit_code, 0);
    water.gro = water.folder / (name + "/last.gro");
    velocities.push_back(read_gro(water.gro).configuration.velocities);
  }
  double both = 0;
  double own = 0;
  for (std::size_t atom = 0; atom < velocities[0].size(); ++atom) {
    both += dot(velocities[0][atom], velocities[1][atom]);
    own += dot(velocities[0][atom], velocities[0][atom]);
  }
  EXPECT_LT(std::abs(both / own), 0.2);
}

TEST(MolecularDynamics, NoFlagOrSlipPassesInSilence) {
  const MolecularCase water("md-water-3k");
  EXPECT_NEAR(water.run("md", "--steps 1 --ensemble nve --temperature 500 --out hot").json()["mean_temperature_k"], 500,
              15);
  EXPECT_THAT(water.run("md", "--barostat-time 100").errors, HasSubstr("need a barostat"));
  EXPECT_THAT(water.run("energy", "--index 3").errors, HasSubstr("--ndx"));
  EXPECT_THAT(MolecularCase("md-water-3k", "integrator = steep").run("md", "--temperature 5").errors,
              HasSubstr("is for dynamics"));
  EXPECT_THAT(MolecularCase("md-peptide-opls", "define = -DPOSRE").run("energy").errors,
              HasSubstr("did you mean 'POSRES'"));

  MolecularCase salt("md-water-3k");
  const auto with_ions = [&](std::string_view ions) {
    salt.files.top = salt.folder.file(
        "salt.top",
        fmt::format("#include \"oplsaa.ff/forcefield.itp\"\n#include \"oplsaa.ff/ions.itp\"\n[ molecules ]\n{}", ions));
    return salt.run("energy").errors;
  };
  salt.gro = salt.folder.file(
      "salt.gro",
      "\n2\n    1CA      CA    1   0.000   0.000   0.000\n    2CL      CL    2   1.000   0.000   0.000\n3 3 3\n");
  EXPECT_THAT(with_ions("CA 1\nCL 1"), HasSubstr("a charge of 1 e"));
  EXPECT_THAT(with_ions("CL 1\nCA 1"), HasSubstr("must be in the order of the atoms"));
  EXPECT_THAT(with_ions("NA 1\nCL 1"), HasSubstr("1 names differ"));
}

TEST(MolecularDynamics, AFolderTakesAnotherRunOnlyAfterAFalseStart) {
  const MolecularCase water("md-water-3k", "nstxout-compressed = 5");
  EXPECT_THAT(water.run("md", "--timestep 12 --steps 90").errors, HasSubstr("blown up"));
  EXPECT_EQ(water.run("md", "--steps 10").exit_code, 0);
  std::filesystem::remove(water.folder / "druse-md-md/energies.tsv");
  EXPECT_EQ(water.run("md", "--steps 20").exit_code, 0);
  EXPECT_EQ(column_in(water.folder / "druse-md-md", "step")[0], 20);
  write_text(water.files.mdp, read_text(water.files.mdp) + "compressed-x-grps = SOL\n");
  EXPECT_THAT(water.run("md", "--steps 30").errors, HasSubstr("with another compressed-x-grps"));
}

TEST(MolecularDynamics, RefusesFilesThatDoNotFit) {
  MolecularCase mixed("md-water-3k");
  mixed.files.top = reference("md-peptide-amber") / "topol.top";
  EXPECT_THAT(mixed.run("energy").errors, HasSubstr("has 3162 atoms, but the topology has 7660"));
  EXPECT_THAT(run(mixed.folder, {"md", mixed.gro}).errors, HasSubstr("--top topol.top --mdp md.mdp"));
  EXPECT_THAT(MolecularCase("md-water-3k", "rcoulomb = 1.7").run("md").errors, HasSubstr("use a larger box"));
  EXPECT_THAT(MolecularCase("md-peptide-opls", "tc-grps = Protein").run("md").errors,
              HasSubstr("in none of the groups"));
}

}  // namespace
}  // namespace druse::test
