#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/team.hpp"
#include "waves/band_device.hpp"
#include "waves/grid_fields.hpp"
#include "waves/plane_waves.hpp"

// All that touches orbitals. Callers hold them as opaque blocks, and never learn what hardware does the work.
namespace druse {

enum class Precision : std::uint8_t { single, full };

/// Small matrices over bands. They are real where the orbitals are.
using BandMatrix = Eigen::MatrixXcd;

/// Columns of coefficients, one for each band: of orbitals on plane waves, or of their projections on projectors.
/// For real orbitals, a coefficient includes the root of its wave's multiplicity, so that norms are plain sums.
class Block {
 public:
  virtual ~Block() = default;
  [[nodiscard]] virtual int bands() const = 0;
};
using BlockPtr = std::unique_ptr<Block>;

/// The functions beta(q) = (-i)^l shape(q) exp(-i q.r) on the atoms of one species, and the separable operator
/// sum |beta> strength <beta|. Projections are listed by species, then by atom, then by shape.
struct ProjectorSet {
  std::vector<Vec3> positions;  ///< fractional
  Eigen::MatrixXd shapes;       ///< (shape, wave), real; those of even l come first
  int even_shapes = 0;
  Eigen::VectorXd strengths;
};

/// How the separable operator's energy changes with one ProjectorSet.
struct ProjectorSlopes {
  std::vector<Vec3> by_position;  ///< Cartesian
  Eigen::MatrixXd by_shape;
};

/// One term of a linear combination: block * matrix. An empty matrix is the identity.
struct Product {
  const Block* block;
  BandMatrix matrix;
};

/// H and the overlap on the span of some blocks, and the lowest solutions of H c = e S c.
class SubspaceMatrices {
 public:
  enum class Matrix : std::uint8_t { hamiltonian, overlap, vectors, identity };

  /// block * matrix(the block's rows, chosen columns) * diag(factors). The identity takes no choice and no factors.
  struct Term {
    const Block* block;
    Matrix matrix;
    int first_row;
    Eigen::VectorXd factors;
  };

  struct Shape {
    int most_vectors;
    bool is_real;
    int at_once;  ///< how many such problems the host's threads would solve side by side
  };

  virtual ~SubspaceMatrices() = default;

  /// By so many rows and columns of zeros.
  virtual void extend(int count) = 0;

  /// Adds a^H b to those last columns, from this row on, and keeps the matrix Hermitian.
  virtual void add_overlap(Matrix matrix, int first_row, const Block& a, const Block& b) = 0;

  [[nodiscard]] virtual Eigen::VectorXd diagonal_of_hamiltonian() const = 0;

  /// As lowest_eigenpairs(), but it keeps the vectors.
  virtual Eigen::VectorXd solve(int count, double least_overlap, Precision precision) = 0;

  /// To the span of the vectors, whose values these are.
  virtual void collapse(const Eigen::VectorXd& values) = 0;

  [[nodiscard]] virtual BlockPtr sum(std::span<const Term> terms, std::span<const int> columns) const = 0;
};

/// The orbitals of one k-point, in one precision. Several threads may use it at once.
class BandSpace {
 public:
  virtual ~BandSpace() = default;

  /// From and to a matrix with a column for each band.
  [[nodiscard]] virtual BlockPtr upload(const BandMatrix& coefficients) const = 0;
  [[nodiscard]] virtual BandMatrix download(const Block& block) const = 0;

  /// A block of another space of the same engine. Row i comes from its row places[i], or is zero if that is -1.
  [[nodiscard]] virtual BlockPtr adopt(const Block& foreign, std::span<const int> places) const = 0;

  /// (q^2 / 2 + V(r)) psi.
  [[nodiscard]] virtual BlockPtr apply_potential(const LocalPotential& potential, const Block& psi) const = 0;

  /// Adds sum_n weight_n |sum_q c_n(q) exp(i q.r)|^2.
  virtual void add_density(const Block& psi, std::span<const double> weights, DensitySum& density) const = 0;

  /// a^H b. If the caller knows it to be Hermitian, half of the work may be saved.
  [[nodiscard]] virtual BandMatrix overlap(const Block& a, const Block& b, bool is_hermitian) const = 0;

  /// The sum of the products.
  [[nodiscard]] virtual BlockPtr rotate(std::span<const Product> products) const = 0;
  [[nodiscard]] virtual BlockPtr select(const Block& block, std::span<const int> bands) const = 0;

  /// They are empty, and on the host unless a back end keeps its own. The space must outlive them.
  [[nodiscard]] virtual std::unique_ptr<SubspaceMatrices> subspace_matrices(const SubspaceMatrices::Shape& shape) const;

  /// Gram and Schmidt's orthonormal set, for real orbitals.
  [[nodiscard]] virtual BlockPtr orthonormalised(const Block& psi) const;

  /// In these three, each wave has a weight, which is 1 if none are given. First: weights * block.
  [[nodiscard]] virtual BlockPtr scaled(const Block& block, std::span<const double> weights) const = 0;

  /// to = kept * to + factor * weights * from.
  virtual void combine(double kept, Block& to, double factor, std::span<const double> weights,
                       const Block& from) const = 0;

  /// The real part of the trace of a^H weights b.
  [[nodiscard]] virtual double real_trace(const Block& a, const Block& b, std::span<const double> weights) const = 0;

  /// For atoms that have moved. No other thread may be using the space.
  virtual void set_projectors(std::span<const ProjectorSet> projectors) = 0;

  /// <beta|psi>.
  [[nodiscard]] virtual BlockPtr project(const Block& psi) const = 0;
  [[nodiscard]] virtual BlockPtr times_strengths(const Block& projections) const = 0;

  /// psi += sum |beta> amplitude.
  virtual void add_projectors(const Block& amplitudes, Block& psi) const = 0;

  /// Of sum_n weight_n <psi_n|operator|psi_n>, for each ProjectorSet.
  [[nodiscard]] virtual std::vector<ProjectorSlopes> projector_slopes(const Block& psi, const Block& projections,
                                                                      std::span<const double> weights) const = 0;

  [[nodiscard]] virtual Eigen::VectorXd kinetic_energies(const Block& psi) const = 0;

  /// sum_n weight_n |c_n(q)|^2, for each wave.
  [[nodiscard]] virtual Eigen::VectorXd wave_occupations(const Block& psi, std::span<const double> weights) const = 0;

  /// Multiplies residuals by K, which is about 1 / (H - energy) for a band of the given kinetic energy. Returns r^H K
  /// r.
  virtual Eigen::VectorXd precondition(Block& residuals, const Eigen::VectorXd& kinetic_energies) const = 0;
};

class BandEngine {
 public:
  virtual ~BandEngine() = default;

  [[nodiscard]] virtual bool supports(Precision precision) const = 0;

  /// The smallest grid that it supports from this one up.
  [[nodiscard]] virtual IntVec3 grid_from(const IntVec3& least) const = 0;

  /// Bands cost the same as the next multiple of this.
  [[nodiscard]] virtual int band_multiple() const = 0;

  /// The waves must outlive the space.
  [[nodiscard]] virtual std::unique_ptr<BandSpace> space(const PlaneWaves& waves,
                                                         std::span<const ProjectorSet> projectors,
                                                         Precision precision) const = 0;
};

/// Its results do not depend on the size of the team, to the last bit.
std::unique_ptr<BandEngine> cpu_band_engine(Team& team);

/// Blocks stay on the device.
std::unique_ptr<BandEngine> gpu_band_engine(gpu::DevicePtr device);

/// Blocks may outlive the engine.
std::unique_ptr<BandEngine> band_engine_on(const BandDevice& device, Team& team);

}  // namespace druse
