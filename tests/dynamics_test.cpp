#include <csignal>
#include <thread>

#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/structure_file.hpp"
#include "motion/dynamics/engine_system.hpp"
#include "motion/dynamics/integrator.hpp"
#include "support.hpp"

namespace druse::test {
namespace {

constexpr double warm = 300 * units::boltzmann;

/// Atoms that do not feel each other, in a cell whose energy is V0 stiffness |strain|^2 / 2.
class ElasticBox final : public Engine {
 public:
  ElasticBox(const Mat3& rest, double stiffness) : rest_(rest), stiffness_(stiffness * std::abs(rest.determinant())) {}

  const Evaluation& evaluate(const Structure& structure, const Request& /*request*/) override {
    const Mat3 deformation = structure.lattice * rest_.inverse();
    const Mat3 strain = (deformation.transpose() * deformation - Mat3::Identity()) / 2;
    return result_ = {stiffness_ * strain.squaredNorm() / 2, std::vector<Vec3>(structure.size(), Vec3::Zero()),
                      stiffness_ * deformation * strain * deformation.transpose() / structure.volume()};
  }
  void reset() override {}
  [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<ElasticBox>(*this); }
  [[nodiscard]] bool is_cheap() const override { return true; }
  void check(const Composition& /*composition*/) const override {}

 private:
  Mat3 rest_;
  double stiffness_;
  Evaluation result_;
};

Barostat barostat_of(double pressure, double compressibility, double period,
                     Barostat::Shape shape = Barostat::Shape::flexible) {
  return {Vec3::Constant(pressure), Vec3::Constant(compressibility), period, shape};
}

/// The mean and the variance of a quantity over a run.
std::pair<double, double> moments_of(Engine& engine, const Structure& start, Integrator integrator, int steps,
                                     const std::function<double(const EngineSystem&)>& quantity) {
  EngineSystem system(engine, start);
  Random random(5);
  system.mix_velocities(0, 0, warm, random);
  system.update_forces(Detail::energy);
  Eigen::ArrayXd values(steps);
  for (int step = -steps / 10; step < steps; ++step) {
    integrator.step(system, 1, 0, Detail::energy, random);
    values[std::max(step, 0)] = quantity(system);
  }
  return {values.mean(), (values - values.mean()).square().mean()};
}

TEST(Dynamics, EachThermostatGivesTheCanonicalKineticEnergy) {
  const auto engine = engine_from("Si.sw", "Si");
  const Structure silicon = diamond("Si", 5.43);
  const double half_freedoms = 1.5 * (silicon.size() - 1);
  for (const auto kind : {Thermostat::Kind::rescale, Thermostat::Kind::langevin, Thermostat::Kind::nose_hoover}) {
    const auto [mean, variance] =
        moments_of(*engine, silicon, {1, {{kind, 15, warm}}}, 200'000,
                   [](const EngineSystem& system) { return system.kinetic_energy(0) / warm; });
    EXPECT_NEAR(mean / half_freedoms, 1, 0.03) << static_cast<int>(kind);
    EXPECT_NEAR(variance / half_freedoms, 1, 0.08) << static_cast<int>(kind);
  }
}

TEST(Dynamics, AnIdealGasHasItsVolumeAndItsFluctuations) {
  const Structure gas = rutile();
  ElasticBox nothing(gas.lattice, 0);
  const double pressure = gas.size() * warm / gas.volume();
  const auto [mean, variance] = moments_of(
      nothing, gas,
      {1, {{.period = 5, .first_energy = warm}}, barostat_of(pressure, 1 / pressure, 50, Barostat::Shape::isotropic)},
      400'000, [&](const EngineSystem& system) { return system.volume() * pressure / warm; });
  // With the centre of mass at rest, the weight of a volume is V^(N - 1) exp(-PV / kT).
  EXPECT_NEAR(mean / gas.size(), 1, 0.03);
  EXPECT_NEAR(variance / gas.size(), 1, 0.1);
}

TEST(Dynamics, AFlexibleCellHasHalfOfKTInEachOfItsSixStrains) {
  const Structure solid = repeated(rutile(), 2, 1, 1);
  const double stiffness = 300 * units::gpa;
  ElasticBox box(solid.lattice, stiffness);
  const double kinetic_pressure = solid.size() * warm / solid.volume();
  const auto [mean, variance] = moments_of(
      box, solid, {1, {{.period = 5, .first_energy = warm}}, barostat_of(kinetic_pressure, 3 / stiffness, 100)},
      200'000, [](const EngineSystem& system) { return system.readings().potential / warm; });
  EXPECT_NEAR(mean, 3, 0.15);
  EXPECT_NEAR(variance, 3, 0.4);
}

TEST(Dynamics, TheErrorOfTheConservedEnergyFallsAsTheSquareOfTheStep) {
  const auto engine = engine_from("Si.tersoff", "Si");
  const Structure silicon = repeated(diamond("Si", 5.43), 2, 2, 1);
  const auto error_with = [&](Integrator integrator) {
    EngineSystem system(*engine, silicon);
    Random random(1);
    system.mix_velocities(0, 0, 3 * warm, random);
    system.update_forces(Detail::energy);
    const double first = integrator.conserved_energy(system.readings());
    double largest = 0;
    for (int step = 0; step * integrator.timestep < 200; ++step) {
      integrator.step(system, 1, 0, Detail::energy, random);
      largest = std::max(largest, std::abs(integrator.conserved_energy(system.readings()) - first));
    }
    return largest / silicon.size();
  };
  EXPECT_NEAR(error_with({1}) / error_with({0.5}), 4, 0.2);
  EXPECT_LT(error_with({0.25, {{Thermostat::Kind::nose_hoover, 20, 3 * warm}}}), 3e-5);
  EXPECT_LT(error_with({0.25, {{Thermostat::Kind::langevin, 100, 3 * warm}}, barostat_of(5 * units::gpa, 1, 200)}),
            3e-5);
}

class DynamicsProgram : public ::testing::Test {
 protected:
  [[nodiscard]] std::vector<std::string> with(const std::string& more) const {
    std::vector<std::string> all = {"md", cell, "--engine", "Si.tersoff", "--json"};
    for (const auto word : split(more)) all.emplace_back(word);
    return all;
  }

  Scratch folder;
  std::string cell = folder.file("si.vasp", format_structure(Format::poscar, diamond("Si", 5.43)));
};

TEST_F(DynamicsProgram, GoesOnToTheLastBitAfterAKill) {
  const std::string flags =
      "--repeat 6x6x5 --steps 9000 --pressure 3 --thermostat nose-hoover --final-temperature 900 --out ";
  const Document whole = run(folder, with(flags + "whole")).json();
  EXPECT_NEAR(whole["mean_temperature_k"], 600, 15);
  EXPECT_NEAR(whole["mean_pressure_gpa"], 3, 0.6);
  {
    const Process killed(folder, with(flags + "cut"));
    while (read_bytes(folder / "cut/energies.tsv").size() < read_bytes(folder / "whole/energies.tsv").size() * 0.7)
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const Document rest = run(folder, with(flags + "cut")).json();
  EXPECT_LT(rest["steps_made"], 9000);
  EXPECT_EQ(rest["conserved_drift_ev_per_atom_ps"], whole["conserved_drift_ev_per_atom_ps"]);
  for (const std::string name : {"energies.tsv", "trajectory.extxyz", "checkpoint.cbor"})
    EXPECT_TRUE(read_bytes(folder / ("cut/" + name)) == read_bytes(folder / ("whole/" + name))) << name;
  EXPECT_THAT(read_text(folder / "cut/trajectory.extxyz"), HasSubstr("pressure_gpa=3"));
  EXPECT_EQ(read_structures(folder / "cut/trajectory.extxyz").size(), 10U);
}

TEST_F(DynamicsProgram, RefusesWhatWouldGoWrongAndLosesNothing) {
  EXPECT_THAT(run(folder, with("--repeat 2 --timestep 40 --ensemble nve --out a")).errors,
              ::testing::ContainsRegex("step [0-9]+: atom [0-9]+ \\(Si\\) would move"));
  EXPECT_THAT(run(folder, with("--pressure 1 --ensemble nvt")).errors, HasSubstr("needs a cell that can change"));
  EXPECT_THAT(run(folder, with("--repeat 2x2")).errors, HasSubstr("one or three"));
  EXPECT_EQ(run(folder, with("--steps 20 --out b")).json()["steps_made"], 20);
  EXPECT_EQ(run(folder, with("--steps 50 --out b")).json()["steps_made"], 30);
  EXPECT_THAT(run(folder, with("--temperature 5 --out b")).errors, HasSubstr("with another temperature"));
  const std::string own = folder.file("energies.tsv", "mine");
  EXPECT_THAT(run(folder, with("--out .")).errors, HasSubstr("would be replaced"));
  EXPECT_EQ(read_text(own), "mine");
}

}  // namespace
}  // namespace druse::test
