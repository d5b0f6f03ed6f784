#include "api/device_check.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "gpu/devices.hpp"
#include "gpu/emulator/emulator.hpp"
#include "molecular_support.hpp"

namespace druse::test {
namespace {

using gpu::emulated::run_blocks;

class EachDevice : public ::testing::TestWithParam<std::string> {};

/// For what does not depend on the width.
class OneWidth : public EachDevice {};

TEST_P(EachDevice, PassesTheCheckOfADevice) {
  int checks = 0;
  check_device(gpu::open_device(GetParam()), [&](const Agreement& agreement) {
    EXPECT_LE(agreement.error, agreement.limit) << agreement.name;
    ++checks;
  });
  EXPECT_GT(checks, 30);
}

TEST_P(EachDevice, AgreesWithQuantumEspressoSlowly) {
  const Scratch folder;
  const Path own = reference("dft-si2");
  const Document expected = Document::parse(read_text(own / "expected.json"));
  const Document got = run(folder, {"energy", own / "structure.extxyz", "--engine", own / "engine.toml", "--json",
                                    "--device", GetParam()})
                           .json();
  EXPECT_NEAR(got["energy_ev"], expected["energy_ev"], 2e-3);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(got["forces_ev_per_a"][0][axis], expected["forces_ev_per_a"][0][axis], 5e-3);
    EXPECT_NEAR(got["stress_gpa"][axis][axis], expected["stress_gpa"][axis][axis], 0.15);
  }
}

TEST_P(EachDevice, AgreesWithGromacsSlowly) {
  for (const std::string name : {"md-water-3k", "md-peptide-amber", "md-peptide-charmm", "md-peptide-opls"}) {
    const MolecularCase system(name);
    const std::string device = fmt::format("--device {}", GetParam());
    const Document expected = Document::parse(read_text(reference(name) / "expected.json"));
    const Document got = system.run("energy", device).json();
    for (const auto& [term, wanted] : expected["terms_kj_per_mol"].items())
      EXPECT_NEAR(got["terms_kj_per_mol"][term], wanted, 0.02 + 5e-5 * std::abs(wanted.get<double>()))
          << name << ", " << term;
    EXPECT_NEAR(system.run("md", "--steps 10 --out own " + device).json()["mean_temperature_k"],
                system.run("md", "--steps 10 --out plain").json()["mean_temperature_k"], 0.05)
        << name;
  }
}

TEST_P(EachDevice, ARunThatBlowsUpSaysWhenAndWhere) {
  const MolecularCase peptide("md-peptide-charmm", "coulombtype = Reaction-field");
  EXPECT_THAT(peptide.run("md", fmt::format("--timestep 7 --steps 90 --device {}", GetParam())).errors,
              ::testing::ContainsRegex("blown up, [0-9]+ steps ago: atom [0-9]+"));
}

TEST_P(EachDevice, SumsTheEnergyOfOverlappingMolecules) {
  const Scratch folder;
  std::string atoms;
  for (int atom = 0; atom < 300; ++atom) {
    const int pair = atom / 2;
    const int layer = pair / 30;
    atoms += fmt::format("{0:5}AR      AR{0:5}{1:8.3f}{2:8.3f}{3:8.3f}\n", atom + 1,
                         0.5 * (pair % 6) + 0.04 * (atom % 2), 0.5 * (pair / 6 % 5), 0.5 * layer);
  }
  const Arguments inputs = {"energy",
                            folder.file("conf.gro", "argon\n300\n" + atoms + "3 3 3\n"),
                            "--top",
                            folder.file("topol.top",
                                        "[defaults]\n1 1\n[atomtypes]\nAR 39.9 0 A 0.006 1e-5\n[moleculetype]\nAR "
                                        "1\n[atoms]\n1 AR 1 AR AR 1 0\n[system]\nargon\n[molecules]\nAR 300\n"),
                            "--mdp",
                            folder.file("md.mdp", "nsteps = 1\n"),
                            "--json"};
  Arguments on_device = inputs;
  on_device.insert(on_device.end(), {"--device", GetParam()});
  const double wanted = run(folder, inputs).json()["energy_ev"];
  EXPECT_GT(wanted, 1e11);
  EXPECT_NEAR(run(folder, on_device).json()["energy_ev"], wanted, 1e-4 * wanted);
}

TEST_P(EachDevice, KeepsThePressureAsTheCpuDoesSlowly) {
  const MolecularCase water("md-water-3k",
                            "pcoupl = C-rescale\nref-p = 5000\ncompressibility = 4.5e-5\ntau-p = 0.2\nnstpcouple = 4");
  const auto temperature = [&](const std::string& device) -> double {
    return water.run("md", fmt::format("--steps 12 --seed 1 --out {0} --device {0}", device))
        .json()["mean_temperature_k"];
  };
  EXPECT_NEAR(temperature(GetParam()), temperature("cpu"), 0.05);
}

TEST_P(OneWidth, KeepsToTheDriftToleranceFromAColdStartSlowly) {
  const auto gain = [](const std::string& lists, const std::string& device) {
    const MolecularCase water("md-water-3k",
                              "coulombtype = Reaction-field\ntcoupl = no\ngen-vel = yes\ngen-temp = 1\n"
                              "gen-seed = 1\ncontinuation = no\ncomm-mode = None\nnstenergy = 200\n" +
                                  lists);
    static_cast<void>(water.run("md", "--steps 200 --out run --device " + device).json());
    const Eigen::ArrayXd conserved = column_in(water.folder / "run", "conserved_ev");
    return (conserved[1] - conserved[0]) / units::kj_per_mol / 3162 / 0.4;
  };
  EXPECT_NEAR(gain("", GetParam()), gain("verlet-buffer-tolerance = -1\nnstlist = 1\nrlist = 0.9", "cpu"), 0.005);
}

TEST_P(OneWidth, ServesASearchOnSeveralThreadsSlowly) {
  const Scratch folder;
  const std::string file = folder.file(
      "search.toml",
      "formula = 'Li'\nunits = [1]\n[engine]\nkind = 'dft'\npseudo = 'gth'\necut = '12 Ry'\nkpoints = [2, 2, 2]\n");
  const auto enthalpy = [&](const std::string& device) -> double {
    return run(folder, {"search", file, "--max-relaxations", "2", "--threads", "2", "--device", device, "--out", device,
                        "--json"})
        .json()["best"]["enthalpy_ev_per_atom"];
  };
  EXPECT_NEAR(enthalpy(GetParam()), enthalpy("cpu"), 2e-3);
}

std::vector<std::string> cards() {
  const gpu::Hardware hardware = gpu::find_hardware();
  return hardware.cards.empty() ? std::vector<std::string>() : std::vector<std::string>{"gpu", "gpu-128"};
}

INSTANTIATE_TEST_SUITE_P(Emulated, EachDevice, ::testing::Values("emulated-32", "emulated-64", "emulated-128"));
INSTANTIATE_TEST_SUITE_P(Card, EachDevice, ::testing::ValuesIn(cards()));
INSTANTIATE_TEST_SUITE_P(Emulated, OneWidth, ::testing::Values("emulated-32"));
INSTANTIATE_TEST_SUITE_P(Card, OneWidth, ::testing::ValuesIn(cards()));

TEST(Emulator, ARecordingRunsOnlyWhenReplayed) {
  for (const int width : gpu::widths) {
    const gpu::DevicePtr device = gpu::emulated_device(width);
    const auto buffer = gpu::Buffer<int>::holding(device, std::array{7});
    const gpu::Recording recording = device->record([&] { buffer.clear(); });
    EXPECT_EQ(buffer.downloaded()[0], 7);
    recording();
    EXPECT_EQ(buffer.downloaded()[0], 0);
  }
}

TEST(Emulator, AMissingBarrierGivesWrongResults) {
  const auto errors_in_passing = [](int step, bool has_barrier) {
    int errors = 0;
    run_blocks({3, 128, 32, 128 * sizeof(int)}, [&](gpu::emulated::Thread& thread) {
      int* const shared = static_cast<int*>(thread.shared());
      shared[thread.index()] = thread.index();
      if (has_barrier) thread.barrier();
      const int other = std::clamp(thread.index() + step, 0, 127);
      errors += shared[other] == other ? 0 : 1;
    });
    return errors;
  };
  for (const int step : {-1, 1}) {
    EXPECT_EQ(errors_in_passing(step, true), 0);
    EXPECT_GT(errors_in_passing(step, false), 30);
  }
}

TEST(Emulator, RefusesAShuffleThatSomeLanesSkipAndThenGoesOn) {
  const auto shuffle_in = [](int lanes) {
    return error_of([&] {
      run_blocks({1, 64, 64, 0}, [&](gpu::emulated::Thread& thread) {
        if (thread.index() < lanes) thread.shuffle(1, 0);
      });
    });
  };
  EXPECT_THAT(shuffle_in(32), HasSubstr("do not all reach"));
  EXPECT_EQ(shuffle_in(64), "no error");
}

TEST(Devices, SayWhyTheyCannotBeUsed) {
  // A search stores an Error as a structure's own failure.
  static_assert(!std::is_base_of_v<Error, gpu::DeviceError>);
  EXPECT_THAT([] { gpu::Buffer<double>(gpu::emulated_device(32), std::size_t{1} << 44U); },
              ::testing::ThrowsMessage<gpu::DeviceError>(HasSubstr("has no room")));
  EXPECT_THAT(error_of([] { gpu::open_device("emulated-48"); }), HasSubstr("--device"));
  const gpu::Hardware hardware = gpu::find_hardware();
  const std::string trouble = hardware.cards.empty() ? "--device gpu: " + hardware.trouble : "no error";
  EXPECT_EQ(error_of([] { gpu::open_device("gpu"); }), trouble);
}

TEST(Devices, DynamicsOnOneGoesOnFromACheckpointOnAnother) {
  const Scratch folder;
  const std::string cell = reference("dft-si2") / "structure.extxyz";
  const std::string engine =
      folder.file("dft.toml", "[engine]\nkind = 'dft'\npseudo = 'gth'\necut = '9 Ry'\nkpoints = [3, 1, 1]\n");
  const auto temperature = [&](const std::string& steps, const std::string& device, const std::string& out) -> double {
    return run(folder, {"md", cell, "--engine", engine, "--steps", steps, "--device", device, "--out", out, "--json"})
        .json()["mean_temperature_k"];
  };
  temperature("2", "cpu", "mixed");
  EXPECT_NEAR(temperature("4", "emulated-128", "mixed"), temperature("4", "cpu", "plain"), 0.1);
}

TEST(Devices, VendorsAreNamedOnlyInTheirOwnFiles) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(repository() / "src")) {
    if (!entry.is_regular_file() || entry.path().parent_path().filename() == "vendors") continue;
    const std::string text = lowercase(read_text(entry.path()));
    for (const std::string_view name :
         {"cuda", "cublas", "nvidia", "hipblas", "rocm", "musa", "__global__", "__device__", "__shfl"})
      EXPECT_FALSE(holds(text, name)) << name << " is in " << entry.path();
  }
}

}  // namespace
}  // namespace druse::test
