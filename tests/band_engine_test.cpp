#include "waves/band_engine.hpp"

#include <fftw3.h>

#include <Eigen/Eigenvalues>
#include <numbers>

#include "gpu/devices.hpp"
#include "support.hpp"
#include "waves/dense_algebra.hpp"
#include "waves/fourier_grid.hpp"
#include "waves/fpga/board.hpp"

namespace druse::test {
namespace {

constexpr std::array both_precisions = {Precision::full, Precision::single};

struct RandomProblem;

enum class BackEnds : std::uint8_t { of_the_host, fpga, stalling_fpgas };

class BandEngineOn : public ::testing::TestWithParam<BackEnds> {
 protected:
  using Check = std::function<void(const BandDevice&, Precision)>;

  /// The CPU, or the board. Three chips get unequal shares.
  static BandDevice first_device() {
    if (GetParam() == BackEnds::of_the_host) return {};
    return GetParam() == BackEnds::fpga
               ? fpga::simulated_board(1)
               : fpga::simulated_board(3, {.latency = 7, .bytes_a_cycle = 13, .stall_chance = 0.3});
  }

  static void in_each_precision(const BandDevice& device, const Check& check) {
    Team team(1);
    for (const Precision precision : both_precisions) {
      if (band_engine_on(device, team)->supports(precision)) check(device, precision);
    }
  }

  /// On the host: each instruction set, and then the emulator at one width, which these kernels hardly depend on.
  static void on_each(const Check& check) {
    if (GetParam() != BackEnds::of_the_host) return in_each_precision(first_device(), check);
    on_every_simd_target([&] { in_each_precision({}, check); });
    SCOPED_TRACE("emulated");
    in_each_precision(gpu::emulated_device(64), check);
  }

  static IntVec3 grid_from(const IntVec3& least) {
    Team team(1);
    return band_engine_on(first_device(), team)->grid_from(least);
  }

  static void expect_as_fftw(const RandomProblem& problem);
};

INSTANTIATE_TEST_SUITE_P(Host, BandEngineOn, ::testing::Values(BackEnds::of_the_host));
INSTANTIATE_TEST_SUITE_P(Fpga, BandEngineOn, ::testing::Values(BackEnds::fpga, BackEnds::stalling_fpgas));

double rounding_of(Precision precision) { return precision == Precision::full ? 1e-13 : 3e-6; }

template <class Matrix>
double relative_error(const Matrix& got, const Matrix& wanted) {
  return (got - wanted).norm() / wanted.norm();
}

BandMatrix random_bands(Eigen::Index rows, int bands, bool is_real, Random& random) {
  BandMatrix matrix(rows, bands);
  for (Complex& entry : matrix.reshaped()) entry = {random.uniform(-1, 1), is_real ? 0 : random.uniform(-1, 1)};
  return matrix;
}

/// Orbitals on a skewed sphere that fits in the grid, at Γ, at another real point, or anywhere.
struct RandomProblem {
  IntVec3 grid;
  PlaneWaves waves;
  BandMatrix psi;
  Eigen::ArrayXd potential;
  std::vector<double> weights;

  static PlaneWaves waves_for(const IntVec3& grid, Random& random) {
    Mat3 lattice;
    for (int axis = 0; axis < 3; ++axis) {
      const double reach = std::max(0.3, (grid[axis] - 2) / 2.0 * random.uniform(0.45, 0.98));
      lattice.col(axis) =
          2 * std::numbers::pi * reach * (Vec3::Unit(axis) + 0.25 * random.normal_vector()).normalized();
    }
    const std::vector<Vec3> points = {Vec3::Zero(), (2 * random.uniform_vector()).array().floor() / 2,
                                      centred(random.uniform_vector())};
    const Vec3 k = (grid.array() > 5).select(random.pick(points), Vec3::Zero());
    return {lattice, k, 0.5};
  }

  RandomProblem(const IntVec3& size, int bands, Random& random)
      : grid(size),
        waves(waves_for(size, random)),
        psi(random_bands(waves.size(), bands, false, random)),
        potential(size.prod()),
        weights(bands) {
    if (waves.starts_at_origin()) psi.row(0).imag().setZero();
    for (double& value : potential) value = random.uniform(-3, 3);
    for (double& weight : weights) weight = random.chance(0.2) ? 0 : random.uniform(-0.3, 1);
    weights[0] = 1;
  }

  [[nodiscard]] int place_of(const IntVec3& miller) const {
    const IntVec3 index = (miller + grid).binaryExpr(grid, std::modulus<>());
    return (index.x() * grid.y() + index.y()) * grid.z() + index.z();
  }

  void transform(Eigen::ArrayXcd& values, int sign) const {
    auto* data = reinterpret_cast<fftw_complex*>(values.data());
    fftw_plan plan = fftw_plan_dft_3d(grid.x(), grid.y(), grid.z(), data, data, sign, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
  }

  /// (q^2 / 2 + V) psi and the density, by FFTW on the whole grid.
  [[nodiscard]] std::pair<BandMatrix, Eigen::VectorXd> by_fftw() const {
    BandMatrix applied = psi;
    Eigen::ArrayXd density = Eigen::ArrayXd::Zero(grid.prod());
    for (int band = 0; band < psi.cols(); ++band) {
      Eigen::ArrayXcd values = Eigen::ArrayXcd::Zero(grid.prod());
      for (int wave = 0; wave < waves.size(); ++wave) {
        const Complex coefficient = values[place_of(waves.millers[wave])] =
            psi(wave, band) / std::sqrt(waves.multiplicity(wave));
        if (waves.is_real) values[place_of(waves.opposite(waves.millers[wave]))] = std::conj(coefficient);
      }
      transform(values, FFTW_BACKWARD);
      density += weights[band] * values.abs2();
      values *= potential / grid.prod();
      transform(values, FFTW_FORWARD);
      for (int wave = 0; wave < waves.size(); ++wave) {
        applied(wave, band) *= waves.vector(wave).squaredNorm() / 2;
        applied(wave, band) += std::sqrt(waves.multiplicity(wave)) * values[place_of(waves.millers[wave])];
      }
    }
    return {applied, density};
  }

  [[nodiscard]] std::pair<BandMatrix, Eigen::VectorXd> by_engine(Precision precision, int threads,
                                                                 const BandDevice& device) const {
    Team team(threads);
    const auto space = band_engine_on(device, team)->space(waves, {}, precision);
    const BlockPtr block = space->upload(psi);
    DensitySum density(grid, 10 * psi.squaredNorm() + 100);
    space->add_density(*block, weights, density);
    return {space->download(*space->apply_potential(LocalPotential(grid, potential), *block)), density.values()};
  }
};

void BandEngineOn::expect_as_fftw(const RandomProblem& problem) {
  SCOPED_TRACE(testing::Message() << "grid " << problem.grid.transpose() << ", k " << problem.waves.k.transpose()
                                  << ", bands " << problem.psi.cols());
  const auto wanted = problem.by_fftw();
  on_each([&](const BandDevice& device, Precision precision) {
    const auto got = problem.by_engine(precision, 1, device);
    EXPECT_LT(relative_error(got.first, wanted.first), rounding_of(precision));
    EXPECT_LT(relative_error(got.second, wanted.second), 10 * rounding_of(precision));
  });
}

TEST_P(BandEngineOn, AgreesWithFftwOnAnyGridPointAndNumberOfBands) {
  for_all(40, [](Random& random) {
    const auto side = [&] { return 6 + random.below(12); };
    expect_as_fftw({grid_from({side(), side(), side()}), 1 + random.below(44), random});
  });
}

TEST_P(BandEngineOn, AgreesWithFftwForEveryLengthOnEveryAxis) {
  Random random(3);
  const bool is_host = GetParam() == BackEnds::of_the_host;
  for (int length = 0, axis = 0; length < (is_host ? 640 : 256);) {
    length = grid_from(IntVec3::Constant(length + 1)).x();
    for (int turn = 0; turn < (is_host ? 1 : 3); ++turn) {
      IntVec3 grid(8, 6, 9);
      grid[axis++ % 3] = length;
      expect_as_fftw({grid_from(grid), 2, random});
    }
  }
}

TEST_P(BandEngineOn, GivesTheSameBitsOnAnyNumberOfThreads) {
  for_all(4, [](Random& random) {
    const RandomProblem problem(GetParam() == BackEnds::of_the_host ? IntVec3(40, 36, 30) : IntVec3(16, 16, 16), 19,
                                random);
    in_each_precision(first_device(), [&](const BandDevice& device, Precision precision) {
      EXPECT_TRUE(problem.by_engine(precision, 1, device) == problem.by_engine(precision, 3, device));
    });
  });
}

TEST_P(BandEngineOn, RefusesAGridThatItCannotUse) {
  Random random(1);
  RandomProblem problem({16, 16, 16}, 1, random);
  const auto error_on = [&](const IntVec3& grid) {
    problem.grid = grid;
    problem.potential.setZero(grid.prod());
    return error_of([&] { std::ignore = problem.by_engine(Precision::single, 1, first_device()); });
  };
  EXPECT_THAT(error_on({21, 16, 16}), HasSubstr("factors"));
  EXPECT_THAT(error_on({16, 3, 16}), HasSubstr("do not fit"));
  EXPECT_THAT(error_on({16, 20, 16}), HasSubstr(GetParam() == BackEnds::of_the_host ? "no error" : "powers of two"));
}

TEST_P(BandEngineOn, OrthonormalisesAsGramAndSchmidt) {
  for_all(6, [](Random& random) {
    const PlaneWaves waves(Mat3::Identity() * random.uniform(8, 12), Vec3::Zero(), 5);
    BandMatrix psi = random_bands(waves.size(), 1 + random.below(40), false, random);
    psi.row(0).imag().setZero();
    BandMatrix wanted = psi;
    for (int j = 0; j < psi.cols(); ++j) {
      for (int i = 0; i < j; ++i) wanted.col(j) -= wanted.col(i).dot(wanted.col(j)).real() * wanted.col(i);
      wanted.col(j).normalize();
    }
    on_each([&](const BandDevice& device, Precision precision) {
      Team team(1);
      const auto space = band_engine_on(device, team)->space(waves, {}, precision);
      EXPECT_LT(relative_error(space->download(*space->orthonormalised(*space->upload(psi))), wanted),
                rounding_of(precision));
    });
  });
}

TEST_P(BandEngineOn, ProductsAreThoseOfPlainMatrices) {
  for_all(12, [](Random& random) {
    const RandomProblem problem({24, 20, 27}, 1 + random.below(50), random);
    const bool is_real = problem.waves.is_real;
    const BandMatrix& a = problem.psi;
    const BandMatrix mixing = random_bands(a.cols(), 1 + random.below(20), is_real, random);
    const BandMatrix b = a * mixing;
    const auto seen = [&](const BandMatrix& product) -> BandMatrix {
      return is_real ? product.real().cast<Complex>() : product;
    };
    Team team(2);
    in_each_precision(first_device(), [&](const BandDevice& device, Precision precision) {
      const auto space = band_engine_on(device, team)->space(problem.waves, {}, precision);
      const BlockPtr block_a = space->upload(a);
      const BlockPtr block_b = space->upload(b);
      const double limit = rounding_of(precision);
      EXPECT_LT(relative_error(space->overlap(*block_a, *block_b, false), seen(a.adjoint() * b)), limit);
      EXPECT_LT(relative_error(space->overlap(*block_a, *block_a, true), seen(a.adjoint() * a)), limit);
      const BlockPtr sum = space->rotate(std::array{Product{block_b.get(), {}}, Product{block_a.get(), mixing}});
      EXPECT_LT(relative_error<BandMatrix>(space->download(*sum), 2 * b), limit);
      const std::vector chosen = {static_cast<int>(a.cols()) - 1, 0};
      EXPECT_LT(relative_error<BandMatrix>(space->download(*space->select(*block_a, chosen)), a(Eigen::all, chosen)),
                limit);
    });
  });
}

TEST_P(BandEngineOn, ProjectorsActAsTheirMatrix) {
  for_all(10, [](Random& random) {
    const RandomProblem problem({20, 24, 18}, 1 + random.below(44), random);
    const PlaneWaves& waves = problem.waves;
    ProjectorSet set;
    const int shapes = 1 + random.below(30);
    set.positions.resize(1 + random.below(shapes < 5 ? 80 : 3));
    for (Vec3& position : set.positions) position = random.uniform_vector();
    set.shapes = random_bands(shapes, waves.size(), true, random).real();
    set.even_shapes = random.below(shapes + 1);
    if (waves.starts_at_origin()) set.shapes.col(0).tail(shapes - set.even_shapes).setZero();
    set.strengths = random_bands(shapes, 1, true, random).real();

    BandMatrix beta(waves.size(), shapes * std::ssize(set.positions));
    for (int column = 0; column < beta.cols(); ++column) {
      for (int wave = 0; wave < waves.size(); ++wave) {
        const double turns = (waves.millers[wave].cast<double>() + waves.k).dot(set.positions[column / shapes]);
        beta(wave, column) =
            std::sqrt(waves.multiplicity(wave)) * set.shapes(column % shapes, wave) *
            std::polar(1.0, -2 * std::numbers::pi * (turns + (column % shapes < set.even_shapes ? 0 : 0.25)));
      }
    }
    BandMatrix projections = beta.adjoint() * problem.psi;
    if (waves.is_real) projections.imag().setZero();
    const BandMatrix wanted =
        problem.psi + beta * (set.strengths.replicate(std::ssize(set.positions), 1).asDiagonal() * projections);
    on_each([&](const BandDevice& device, Precision precision) {
      Team team(2);
      const auto space = band_engine_on(device, team)->space(waves, std::array{set}, precision);
      const BlockPtr block = space->upload(problem.psi);
      space->add_projectors(*space->times_strengths(*space->project(*block)), *block);
      const BandMatrix got = space->download(*block);
      EXPECT_LT(relative_error(got, wanted), rounding_of(precision));
      EXPECT_TRUE(!waves.starts_at_origin() || got.row(0).imag().isZero(0));
    });
  });
}

TEST(Eigenproblem, PassesOverDependentVectorsAndKeepsTheFirst) {
  for_all(8, [](Random& random) {
    const bool is_real = random.chance(0.5);
    const BandMatrix root = random_bands(12, 12, is_real, random);
    const BandMatrix hamiltonian = root + root.adjoint();
    BandMatrix basis(12, 16);
    basis << BandMatrix::Identity(12, 4), BandMatrix::Identity(12, 4) * random_bands(4, 3, is_real, random),
        BandMatrix::Zero(12, 1), BandMatrix::Identity(12, 12).rightCols(8) * 1e-6;
    const Eigenpairs pairs = lowest_eigenpairs(basis.adjoint() * hamiltonian * basis, basis.adjoint() * basis, 5, 1e-8,
                                               is_real, Precision::full);
    ASSERT_EQ(pairs.values.size(), 5);
    EXPECT_LT(relative_error<Eigen::VectorXd>(pairs.values,
                                              hamiltonian.selfadjointView<Eigen::Lower>().eigenvalues().head(5)),
              1e-12);
    EXPECT_LT((hamiltonian * basis * pairs.vectors - basis * pairs.vectors * pairs.values.asDiagonal()).norm(), 1e-11);
    EXPECT_TRUE(pairs.vectors.middleRows(4, 4).isZero(0));
  });
}

TEST(Eigenproblem, IsSolvedInSinglePrecisionWhereAFloatCannotHoldTheSizeOfTheWorkspace) {
  prepare_blas();
  constexpr int size = 2900;
  const BandMatrix hamiltonian = Eigen::VectorXcd::LinSpaced(size, size, 1).asDiagonal();
  const Eigenpairs pairs =
      lowest_eigenpairs(hamiltonian, BandMatrix::Identity(size, size), 2, 1e-4, true, Precision::single);
  ASSERT_EQ(pairs.values.size(), 2);
  EXPECT_NEAR(pairs.values[1], 2, 1e-4);
}

TEST(FourierGrid, SumsTheSeriesAndUndoesIt) {
  Random random(5);
  const PlaneWaves waves(Mat3::Identity() * 5 + Mat3::Ones(), Vec3::Zero(), 9);
  const IntVec3 size(9, 10, 12);
  Eigen::VectorXcd coefficients = random_bands(waves.size(), 1, false, random);
  coefficients[0].imag(0);
  Team team(2);
  const FourierGrid grid(waves, size, team);
  const Eigen::ArrayXd values = grid.values(coefficients);
  double sum = 0;
  for (int wave = 0; wave < waves.size(); ++wave) {
    const double turns = waves.millers[wave].cast<double>().dot(Vec3(2.0 / 9, 3.0 / 10, 7.0 / 12));
    sum += waves.multiplicity(wave) * (coefficients[wave] * std::polar(1.0, 2 * std::numbers::pi * turns)).real();
  }
  EXPECT_NEAR(values[(2 * 10 + 3) * 12 + 7], sum, 1e-12);
  EXPECT_LT(relative_error(grid.coefficients(values), coefficients), 1e-14);
}

}  // namespace
}  // namespace druse::test
