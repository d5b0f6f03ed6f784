// Counts the simulated FPGA's cycles: druse_fpga_timer steps GRID BOX BYTES_A_CYCLE, or druse_fpga_timer scf FILE
// ENGINE
#include <iostream>

#include "api/one_structure.hpp"
#include "engines/dft/dft_engine.hpp"
#include "engines/dft/random_orbitals.hpp"
#include "engines/dft/scf.hpp"
#include "formats/structure_file.hpp"
#include "waves/cpu/cpu_band_space.hpp"
#include "waves/fpga/fft_program.hpp"
#include "waves/fpga/fpga_band_engine.hpp"

namespace druse {
namespace {

/// Of one trip through the chip, whose time does not depend on the values.
Document count_steps(int grid, int box, double bytes_a_cycle) {
  Document counts;
  fpga::simulated_board(1, {.bytes_a_cycle = bytes_a_cycle})
      ->deal(fpga::Logic::fft, 1, [&](fpga::Seat& seat, int /*first*/, int /*end*/) {
        fpga::FftProgram program(seat, IntVec3::Constant(grid), IntVec3::Constant(box));
        const std::vector<fpga::Pair> zeros = program.empty_box();
        program.write_potential(std::vector<float>(IntVec3::Constant(grid).prod()));
        const auto count = [&](const char* name, const std::function<void()>& step) {
          const fpga::Accounts before = seat.accounts();
          step();
          counts[name] = {{"cycles", seat.accounts().running - before.running},
                          {"computing", seat.accounts().computing - before.computing}};
        };
        count("fft", [&] { std::ignore = program.to_real_space(zeros); });
        program.add_density(zeros, {1, 1});  // the first is spared loading the density
        count("density", [&] { program.add_density(zeros, {1, 1}); });
        count("gradient", [&] { std::ignore = program.apply_potential(zeros); });
      });
  return counts;
}

/// The CPU's engine with the FPGA's grids and precision. It notes what it would have given to the board.
class NotingEngine final : public BandEngine {
 public:
  NotingEngine(const BandEngine& board, Team& team, Document& notes) : board_(board), team_(team), notes_(notes) {}

  [[nodiscard]] bool supports(Precision precision) const override { return board_.supports(precision); }
  [[nodiscard]] IntVec3 grid_from(const IntVec3& least) const override { return board_.grid_from(least); }
  [[nodiscard]] int band_multiple() const override { return board_.band_multiple(); }
  [[nodiscard]] std::unique_ptr<BandSpace> space(const PlaneWaves& waves, std::span<const ProjectorSet> projectors,
                                                 Precision /*precision*/) const override {
    return std::make_unique<Space>(waves, projectors, team_, notes_);
  }

 private:
  class Space final : public CpuBandSpace<float> {
   public:
    Space(const PlaneWaves& waves, std::span<const ProjectorSet> projectors, Team& team, Document& notes)
        : CpuBandSpace(waves, projectors, team), notes_(notes) {}

    [[nodiscard]] BlockPtr apply_potential(const LocalPotential& potential, const Block& psi) const override {
      const Stopwatch clock;
      BlockPtr result = CpuBandSpace::apply_potential(potential, psi);
      notes_.push_back({"gradient", psi.bands(), clock.seconds()});
      return result;
    }

    void add_density(const Block& psi, std::span<const double> weights, DensitySum& density) const override {
      const Stopwatch clock;
      CpuBandSpace::add_density(psi, weights, density);
      notes_.push_back({"density", std::ssize(weights) - std::ranges::count(weights, 0.0), clock.seconds()});
    }

   private:
    Document& notes_;
  };

  const BandEngine& board_;
  Team& team_;
  Document& notes_;
};

/// Through the whole driver and with the link, on a board that holds its logic already.
Document count_calls(const PlaneWaves& waves, const IntVec3& grid, int chips, int bands, Team& team) {
  const auto board = fpga::simulated_board(chips);
  board->deal(fpga::Logic::fft, chips, [](fpga::Seat& /*seat*/, int /*first*/, int /*end*/) {});
  const auto space = band_engine_on(board, team)->space(waves, {}, Precision::single);
  Random random(1);
  const BlockPtr psi = space->upload(random_orbitals(waves, bands, bands, random));
  const auto start = board->accounts().elapsed;
  std::ignore = space->apply_potential(LocalPotential(grid, Eigen::ArrayXd::Ones(grid.prod())), *psi);
  const auto between = board->accounts().elapsed;
  DensitySum density(grid, 1e6);
  space->add_density(*psi, std::vector(bands, 1.0), density);
  return {{"gradient", between - start}, {"density", board->accounts().elapsed - between}};
}

/// An SCF at Γ on one core, and what its calls cost on a board.
Document count_scf(const Structure& structure, const Method& method) {
  Team team(1);
  Document counts = {{"calls", Document::array()}};
  const auto board = band_engine_on(fpga::simulated_board(1), team);
  const NotingEngine noting(*board, team, counts["calls"]);
  const Cell cell(structure, Mat3::Identity(), method);
  const DensityBasis basis(cell, method.cutoff, team);
  WorkClock work;
  const Workbench bench{method, noting, team, work};
  Electrons electrons(cell, std::array{KMesh::Point{Vec3::Zero(), 1}}, {}, bench);
  const std::array operations = {Operation{}};
  Scf scf(basis, operations, electrons, bench);
  const Stopwatch clock;
  const std::string failure =
      scf.converge(basis.atomic_density(1), 0.05 * cell.electrons, method.tolerance_for(cell.atoms()),
                   [](int /*iteration*/, double /*error*/) {});
  if (!failure.empty()) fail("{}", failure);
  counts.update({{"seconds", clock.seconds()}, {"iterations", scf.iterations()}, {"grid", scf.grid_size().x()}});
  const PlaneWaves waves(cell.lattice(), Vec3::Zero(), method.cutoff);
  counts["box"] = 2 * waves.bounds().second.x() + 1;
  counts["one_chip"] = count_calls(waves, scf.grid_size(), 1, 32, team);
  counts["four_chips"] = count_calls(waves, scf.grid_size(), 4, 32, team);
  return counts;
}

Document count(const std::vector<std::string>& words) {
  if (words.at(0) == "steps")
    return count_steps(std::stoi(words.at(1)), std::stoi(words.at(2)), std::stod(words.at(3)));
  const Structure structure = read_structures(words.at(1)).front();
  return count_scf(structure,
                   dynamic_cast<const DftEngine&>(*engine_for(Table(words.at(2), "ENGINE"), structure)).method());
}

}  // namespace
}  // namespace druse

int main(int argc, char** argv) try {
  std::cout << druse::count({argv + 1, argv + argc}) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
