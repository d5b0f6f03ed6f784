#include "waves/band_engine.hpp"

#include <fftw3.h>

#include <Eigen/Eigenvalues>
#include <numbers>

#include "gpu/devices.hpp"
#include "support.hpp"
#include "waves/dense_algebra.hpp"
#include "waves/fourier_grid.hpp"

namespace druse::test {
namespace {

constexpr std::array both_precisions = {Precision::full, Precision::single};

/// Each instruction set, and then the emulator at one width, which these kernels hardly depend on.
void on_every_back_end(const std::function<void(const gpu::DevicePtr&)>& check) {
  on_every_simd_target([&] { check(nullptr); });
  SCOPED_TRACE("emulated");
  check(gpu::emulated_device(64));
}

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
                                                                 const gpu::DevicePtr& device = nullptr) const {
    Team team(threads);
    const auto space = band_engine_on(device, team)->space(waves, {}, precision);
    const BlockPtr block = space->upload(psi);
    DensitySum density(grid, 10 * psi.squaredNorm() + 100);
    space->add_density(*block, weights, density);
    return {space->download(*space->apply_potential(LocalPotential(grid, potential), *block)), density.values()};
  }

  void expect_as_fftw() const {
    SCOPED_TRACE(testing::Message() << "grid " << grid.transpose() << ", k " << waves.k.transpose() << ", bands "
                                    << psi.cols());
    const auto wanted = by_fftw();
    on_every_back_end([&](const gpu::DevicePtr& device) {
      for (const Precision precision : both_precisions) {
        const auto got = by_engine(precision, 1, device);
        EXPECT_LT(relative_error(got.first, wanted.first), rounding_of(precision));
        EXPECT_LT(relative_error(got.second, wanted.second), 10 * rounding_of(precision));
      }
    });
  }
};

TEST(BandEngine, AgreesWithFftwOnAnyGridPointAndNumberOfBands) {
  for_all(40, [](Random& random) {
    const auto side = [&] { return smooth_size(6 + random.below(12)); };
    RandomProblem({side(), side(), side()}, 1 + random.below(44), random).expect_as_fftw();
  });
}

TEST(BandEngine, AgreesWithFftwForEveryLengthOnEveryAxis) {
  Random random(3);
  for (int length = 1, axis = 0; length <= 640; length = smooth_size(length + 1), ++axis) {
    IntVec3 grid(8, 6, 9);
    grid[axis % 3] = length;
    RandomProblem(grid, 2, random).expect_as_fftw();
  }
}

TEST(BandEngine, GivesTheSameBitsOnAnyNumberOfThreads) {
  for_all(4, [](Random& random) {
    const RandomProblem problem({40, 36, 30}, 19, random);
    for (const Precision precision : both_precisions)
      EXPECT_TRUE(problem.by_engine(precision, 1) == problem.by_engine(precision, 3));
  });
}

TEST(BandEngine, RefusesAGridThatItCannotUse) {
  Random random(1);
  RandomProblem problem({16, 16, 16}, 1, random);
  const auto error_on = [&](const IntVec3& grid) {
    problem.grid = grid;
    problem.potential.setZero(grid.prod());
    return error_of([&] { std::ignore = problem.by_engine(Precision::full, 1); });
  };
  EXPECT_THAT(error_on({21, 16, 16}), HasSubstr("factors"));
  EXPECT_THAT(error_on({16, 3, 16}), HasSubstr("do not fit"));
}

TEST(BandEngine, ProductsAreThoseOfPlainMatrices) {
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
    for (const Precision precision : both_precisions) {
      const auto space = cpu_band_engine(team)->space(problem.waves, {}, precision);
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
    }
  });
}

TEST(BandEngine, ProjectorsActAsTheirMatrix) {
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
    on_every_back_end([&](const gpu::DevicePtr& device) {
      Team team(2);
      for (const Precision precision : both_precisions) {
        const auto space = band_engine_on(device, team)->space(waves, std::array{set}, precision);
        const BlockPtr block = space->upload(problem.psi);
        space->add_projectors(*space->times_strengths(*space->project(*block)), *block);
        const BandMatrix got = space->download(*block);
        EXPECT_LT(relative_error(got, wanted), rounding_of(precision));
        EXPECT_TRUE(!waves.starts_at_origin() || got.row(0).imag().isZero(0));
      }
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
  const FourierGrid grid(waves, size);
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
