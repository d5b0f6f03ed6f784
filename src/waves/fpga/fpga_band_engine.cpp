#include "waves/fpga/fpga_band_engine.hpp"

#include <bit>
#include <numeric>

#include "base/error.hpp"
#include "waves/cpu/cpu_band_space.hpp"
#include "waves/fpga/fft_program.hpp"
#include "waves/fpga/gram_schmidt.hpp"

namespace druse::fpga {
namespace {

/// What one lane carries through the chip: a band, or two real ones as first + i ratio second.
struct Load {
  int first, second = -1;
  double ratio = 1;
  float weight = 0;
};

/// The box that bounds a sphere of plane waves. Moving it to the grid's corner multiplies the orbitals by a phase,
/// which neither V psi nor |psi|^2 notices.
class Box {
 public:
  Box(const PlaneWaves& waves, const IntVec3& grid)
      : waves_(waves), size_(waves.bounds().second - waves.bounds().first + IntVec3::Ones()) {
    check_grid(waves, grid);
  }

  [[nodiscard]] const IntVec3& size() const { return size_; }

  void put(const BandMatrix& psi, const Load& load, int lane, std::vector<Pair>& box) const {
    for (int wave = 0; wave < waves_.size(); ++wave) {
      const double scale = 1 / std::sqrt(waves_.multiplicity(wave));
      const Complex a = scale * psi(wave, load.first);
      const Complex i_b = load.second < 0 ? 0 : Complex(0, scale * load.ratio) * psi(wave, load.second);
      box[place_of(waves_.millers[wave])][lane] = a + i_b;
      if (waves_.is_real) box[place_of(waves_.opposite(waves_.millers[wave]))][lane] = std::conj(a - i_b);
    }
  }

  void add_from(const std::vector<Pair>& box, const Load& load, int lane, BandMatrix& sum) const {
    for (int wave = 0; wave < waves_.size(); ++wave) {
      const double scale = std::sqrt(waves_.multiplicity(wave)) / 2;
      const Complex here = box[place_of(waves_.millers[wave])][lane];
      const Complex mirrored =
          waves_.is_real ? Complex(std::conj(box[place_of(waves_.opposite(waves_.millers[wave]))][lane])) : here;
      sum(wave, load.first) += scale * (here + mirrored);
      if (load.second >= 0) sum(wave, load.second) += Complex(0, -scale) * (here - mirrored);
    }
  }

 private:
  [[nodiscard]] int place_of(const IntVec3& miller) const {
    const IntVec3 index = miller - waves_.bounds().first;
    return (index.x() * size_.y() + index.y()) * size_.z() + index.z();
  }

  const PlaneWaves& waves_;
  IntVec3 size_;
};

/// The loads that go through a chip together.
using Trip = std::vector<Load>;

/// Bands without weight stay behind. Two real ones share a lane if their weights have one sign.
std::vector<Trip> trips_for(std::span<const double> weights, bool is_real) {
  std::vector<Trip> trips;
  for (const double sign : {-1.0, 1.0}) {
    std::vector<int> bands(weights.size());
    std::iota(bands.begin(), bands.end(), 0);
    std::erase_if(bands, [&](int band) { return !(sign * weights[band] > 0); });
    std::ranges::stable_sort(bands, {}, [&](int band) { return -sign * weights[band]; });
    for (std::size_t i = 0; i < bands.size(); ++i) {
      Load load{.first = bands[i], .weight = static_cast<float>(weights[bands[i]])};
      if (is_real && i + 1 < bands.size()) {
        load.second = bands[++i];
        load.ratio = std::sqrt(weights[load.second] / weights[load.first]);
      }
      if (trips.empty() || trips.back().size() == lanes) trips.emplace_back();
      trips.back().push_back(load);
    }
  }
  return trips;
}

std::vector<Pair> packed_for(const Trip& trip, const BandMatrix& psi, const Box& box, const FftProgram& program) {
  std::vector<Pair> pairs = program.empty_box();
  for (int lane = 0; lane < std::ssize(trip); ++lane) box.put(psi, trip[lane], lane, pairs);
  return pairs;
}

class FpgaBandSpace final : public CpuBandSpace<float> {
 public:
  FpgaBandSpace(std::shared_ptr<Board> board, const PlaneWaves& waves, std::span<const ProjectorSet> projectors,
                Team& team)
      : CpuBandSpace(waves, projectors, team), board_(std::move(board)) {}

  [[nodiscard]] BlockPtr apply_potential(const LocalPotential& potential, const Block& block) const override {
    const BandMatrix psi = download(block);
    const Box box(waves(), potential.size());
    const auto trips = trips_for(std::vector(block.bands(), 1.0), waves().is_real);
    BandMatrix result = download(*scaled(block, kinetic_of<double>(waves())));
    board_->deal(Logic::fft, static_cast<int>(trips.size()), [&](Seat& seat, int first, int end) {
      FftProgram program(seat, potential.size(), box.size());
      program.write_potential({potential.scaled<float>(), static_cast<std::size_t>(potential.size().prod())});
      for (const Trip& trip : std::span(trips).subspan(first, end - first)) {
        const std::vector<Pair> applied = program.apply_potential(packed_for(trip, psi, box, program));
        for (int lane = 0; lane < std::ssize(trip); ++lane) box.add_from(applied, trip[lane], lane, result);
      }
    });
    return upload(result);
  }

  void add_density(const Block& block, std::span<const double> weights, DensitySum& density) const override {
    const BandMatrix psi = download(block);
    const Box box(waves(), density.size());
    const auto trips = trips_for(weights, waves().is_real);
    board_->deal(Logic::fft, static_cast<int>(trips.size()), [&](Seat& seat, int first, int end) {
      FftProgram program(seat, density.size(), box.size());
      for (const Trip& trip : std::span(trips).subspan(first, end - first))
        program.add_density(packed_for(trip, psi, box, program),
                            {trip[0].weight, trip.size() > 1 ? trip[1].weight : 0});
      density.add(Eigen::ArrayXf::Map(program.read_density().data(), density.size().prod()));
    });
  }

  /// Each band needs all before it, so one chip does them.
  [[nodiscard]] BlockPtr orthonormalised(const Block& block) const override {
    Eigen::MatrixXcf psi = download(block).cast<std::complex<float>>();
    auto as_floats = Eigen::MatrixXf::Map(reinterpret_cast<float*>(psi.data()), 2 * psi.rows(), psi.cols());
    board_->deal(Logic::gram_schmidt, 1,
                 [&](Seat& seat, int /*first*/, int /*end*/) { as_floats = gram_schmidt(seat, as_floats); });
    return upload(psi.cast<Complex>());
  }

 private:
  std::shared_ptr<Board> board_;
};

class FpgaBandEngine final : public BandEngine {
 public:
  FpgaBandEngine(std::shared_ptr<Board> board, Team& team) : board_(std::move(board)), team_(team) { prepare_blas(); }

  [[nodiscard]] bool supports(Precision precision) const override { return precision == Precision::single; }
  [[nodiscard]] int band_multiple() const override { return 2 * lanes; }

  [[nodiscard]] IntVec3 grid_from(const IntVec3& least) const override {
    if (least.maxCoeff() > longest_axis)
      fail(
          "this cell needs a grid of {} points along one axis, but the FPGA has up to {}; use a lower ecut or another "
          "device",
          least.maxCoeff(), longest_axis);
    return least.unaryExpr(
        [](int length) { return static_cast<int>(std::bit_ceil<unsigned>(std::max(length, shortest_axis))); });
  }

  [[nodiscard]] std::unique_ptr<BandSpace> space(const PlaneWaves& waves, std::span<const ProjectorSet> projectors,
                                                 Precision precision) const override {
    if (!supports(precision)) fail("the FPGA works in single precision");
    return std::make_unique<FpgaBandSpace>(board_, waves, projectors, team_);
  }

 private:
  std::shared_ptr<Board> board_;
  Team& team_;
};

}  // namespace

std::unique_ptr<BandEngine> fpga_band_engine(std::shared_ptr<Board> board, Team& team) {
  return std::make_unique<FpgaBandEngine>(std::move(board), team);
}

}  // namespace druse::fpga
