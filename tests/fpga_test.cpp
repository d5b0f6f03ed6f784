// These need the simulator, and are run by scripts/test --fpga.
#include "engines/dft/random_orbitals.hpp"
#include "formats/structure_file.hpp"
#include "support.hpp"
#include "waves/band_engine.hpp"
#include "waves/fpga/fft_program.hpp"
#include "waves/fpga/gram_schmidt.hpp"

namespace druse::test {
namespace {

void on_one_chip(fpga::Logic logic, const std::function<void(fpga::Seat&)>& work) {
  fpga::simulated_board(1)->deal(logic, 1, [&](fpga::Seat& seat, int /*first*/, int /*end*/) { work(seat); });
}

TEST(Fpga, TurnsOneCoefficientIntoItsWaveInHalfTheOriginalsCycles) {
  on_one_chip(fpga::Logic::fft, [](fpga::Seat& seat) {
    fpga::FftProgram program(seat, {64, 64, 64}, {27, 27, 27});
    std::vector<fpga::Pair> box = program.empty_box();
    box[(26 * 27 + 5) * 27 + 13][1] = 1;
    const std::vector<fpga::Pair> values = program.to_real_space(box);
    double error = 0;
    for (int point = 0; point < std::ssize(values); ++point) {
      const int turns = 26 * (point / 4096) + 5 * (point / 64) + 13 * point;
      error = std::max({error, std::abs(Complex(values[point][0])),
                        std::abs(Complex(values[point][1]) - std::polar(1.0, std::numbers::pi * (turns % 64) / 32))});
    }
    EXPECT_LT(error, 1e-6);
    EXPECT_LT(seat.accounts().running, 0.5 * 25e-3 * fpga::clock_hz);
    EXPECT_GT(10 * seat.accounts().computing, 9 * seat.accounts().running);
  });
}

TEST(Fpga, RefusesATransformThatOutgrowsItsMemory) {
  on_one_chip(fpga::Logic::fft, [](fpga::Seat& seat) {
    fpga::FftProgram program(seat, {256, 256, 256}, {256, 256, 256});
    EXPECT_THAT(error_of([&] { std::ignore = program.to_real_space({}); }), HasSubstr("do not fit"));
  });
}

TEST(Fpga, OrthonormalisesVectorsThatAreLongerThanItsFactors) {
  on_one_chip(fpga::Logic::gram_schmidt, [](fpga::Seat& seat) {
    Random random(1);
    Eigen::MatrixXf columns(17'001, 3);
    for (float& entry : columns.reshaped()) entry = static_cast<float>(random.uniform(-1, 2));
    const Eigen::MatrixXd q = gram_schmidt(seat, columns).cast<double>();
    EXPECT_LT((q.transpose() * q - Eigen::Matrix3d::Identity()).norm(), 3e-6);
    columns.col(2) = columns.col(0);
    EXPECT_THAT(error_of([&] { gram_schmidt(seat, columns); }), HasSubstr("not independent"));
  });
}

TEST(Fpga, ChipsShareTheBandsAndALogicIsLoadedOnlyWhenItChanges) {
  const PlaneWaves waves(Mat3::Identity() * 10, Vec3::Zero(), 2);
  const LocalPotential potential({16, 16, 16}, Eigen::ArrayXd::LinSpaced(4096, -1, 1));
  Random random(1);
  const BandMatrix psi = random_orbitals(waves, 32, 32, random);
  Team team(1);
  const auto on = [&](int chips) {
    const auto board = fpga::simulated_board(chips);
    const auto space = band_engine_on(board, team)->space(waves, {}, Precision::single);
    const BlockPtr block = space->upload(psi);
    std::ignore = space->apply_potential(potential, *block);
    const fpga::Accounts before = board->accounts();
    EXPECT_EQ(before.switches, chips);
    const BandMatrix applied = space->download(*space->apply_potential(potential, *block));
    const std::int64_t cycles = board->accounts().elapsed - before.elapsed;
    std::ignore = space->apply_potential(potential, *space->orthonormalised(*block));
    EXPECT_EQ(board->accounts().switches, chips + 2);
    EXPECT_EQ(board->accounts().switching * chips, before.switching * (chips + 2));
    return std::pair(applied, static_cast<double>(cycles));
  };
  const auto [by_one, cycles_of_one] = on(1);
  const auto [by_four, cycles_of_four] = on(4);
  EXPECT_EQ(by_one, by_four);
  EXPECT_GT(cycles_of_one / cycles_of_four, 3.8);
}

class FpgaSilicon : public ::testing::Test {
 protected:
  Document on(const char* device, std::vector<std::string> arguments, const std::string& more = "") const {
    Structure silicon = diamond("Si", 5.43);
    silicon.fractional[1].x() += 0.01;
    const std::string engine =
        "[engine]\nkind = 'dft'\npseudo = 'gth'\nxc = 'lda'\nkpoints = [1, 1, 1]\nsmearing = 'none'\n";
    arguments.insert(arguments.end(), {folder_.file("si.vasp", format_structure(Format::poscar, silicon)), "--engine",
                                       folder_.file("dft.toml", engine + (more.empty() ? "ecut = '9 Ry'" : more)),
                                       "--device", device, "--json"});
    const Finished finished = run(folder_, arguments);
    return finished.exit_code == 0 ? finished.json() : Document(finished.errors);
  }

 private:
  Scratch folder_;
};

TEST_F(FpgaSilicon, HasTheCpusEnergyEvenIfAskedForMoreThanSinglePrecisionHolds) {
  const Document wanted = on("cpu", {"energy"}, "ecut = '12 Ry'\ntolerance = 1e-14");
  const Document got = on("fpga-sim", {"energy"}, "ecut = '12 Ry'\ntolerance = 1e-14");
  ASSERT_TRUE(got.is_object()) << got;
  EXPECT_NEAR(got["energy_ev"], wanted["energy_ev"], 2e-3);
  EXPECT_NEAR(got["forces_ev_per_a"][1][1], wanted["forces_ev_per_a"][1][1], 2e-3);
  EXPECT_GT(got["fpga"]["running_cycles"], 1e6);
}

TEST_F(FpgaSilicon, TenCarParrinelloStepsFollowTheCpus) {
  const auto steps_on = [&](const char* device) {
    return on(device, {"md", "--method", "car-parrinello", "--steps", "10", "--temperature", "1000", "--out", device});
  };
  const Document wanted = steps_on("cpu");
  const Document got = steps_on("fpga-sim-2");
  ASSERT_TRUE(got.is_object()) << got;
  EXPECT_NEAR(got["mean_temperature_k"], wanted["mean_temperature_k"], 0.05);
  EXPECT_GT(got["fpga"]["switches"], 2);
}

TEST_F(FpgaSilicon, WhatItCannotDoIsNamed) {
  EXPECT_THAT(on("fpga-sim-0", {"energy"}).dump(), HasSubstr("1 to 64 chips"));
  EXPECT_THAT(on("fpga-sim", {"energy"}, "ecut = '3100 Ry'").dump(), HasSubstr("the FPGA has up to 256"));
}

}  // namespace
}  // namespace druse::test
