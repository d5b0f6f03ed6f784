#include "api/device_check.hpp"
#include "base/text.hpp"
#include "gpu/devices.hpp"
#include "gpu/emulator/emulator.hpp"
#include "molecular_support.hpp"

namespace druse::test {
namespace {

using gpu::emulated::run_blocks;

class EmulatedWidth : public ::testing::TestWithParam<int> {};

TEST_P(EmulatedWidth, PassesTheCheckOfADevice) {
  int checks = 0;
  check_device(gpu::emulated_device(GetParam()), [&](const Agreement& agreement) {
    EXPECT_LE(agreement.error, agreement.limit) << agreement.name;
    ++checks;
  });
  EXPECT_GT(checks, 30);
}

TEST_P(EmulatedWidth, AgreesWithQuantumEspressoSlowly) {
  const Scratch folder;
  const Path own = reference("dft-si2");
  const Document expected = Document::parse(read_text(own / "expected.json"));
  const Document got = run(folder, {"energy", own / "structure.extxyz", "--engine", own / "engine.toml", "--json",
                                    "--device", fmt::format("emulated-{}", GetParam())})
                           .json();
  EXPECT_NEAR(got["energy_ev"], expected["energy_ev"], 2e-3);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(got["forces_ev_per_a"][0][axis], expected["forces_ev_per_a"][0][axis], 5e-3);
    EXPECT_NEAR(got["stress_gpa"][axis][axis], expected["stress_gpa"][axis][axis], 0.15);
  }
}

TEST_P(EmulatedWidth, AgreesWithGromacsSlowly) {
  for (const std::string name : {"md-water-3k", "md-peptide-amber", "md-peptide-charmm", "md-peptide-opls"}) {
    const MolecularCase system(name);
    const std::string device = fmt::format("--device emulated-{}", GetParam());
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

TEST_P(EmulatedWidth, ARunThatBlowsUpSaysWhenAndWhere) {
  const MolecularCase peptide("md-peptide-charmm", "coulombtype = Reaction-field");
  EXPECT_THAT(peptide.run("md", fmt::format("--timestep 7 --steps 90 --device emulated-{}", GetParam())).errors,
              ::testing::ContainsRegex("blown up, [0-9]+ steps ago: atom [0-9]+"));
}

INSTANTIATE_TEST_SUITE_P(Gpu, EmulatedWidth, ::testing::ValuesIn(gpu::widths));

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
  EXPECT_THAT(error_of([] { gpu::Buffer<double>(gpu::emulated_device(32), std::size_t{1} << 44U); }),
              HasSubstr("has no room"));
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
