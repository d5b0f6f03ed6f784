#pragma once

#include <array>
#include <complex>

#include "base/algebra.hpp"
#include "waves/fpga/board.hpp"

namespace druse::fpga {

inline constexpr int lanes = 2;
inline constexpr int shortest_axis = 16, longest_axis = 256;

/// The values at one point of the two functions that go through the chip together: a beat.
using Pair = std::array<std::complex<float>, lanes>;

/// The passes of the FFT logic for one grid, and where their arrays lie in a chip's memory.
///
/// Coefficients fill a box at the grid's corner, and only lines that meet them are transformed:
///   box[x][y][z] -> along z -> columns[x][y][Z] -> along y -> planes[x][Y][Z] -> along x -> grid[X][Y][Z].
/// The way to real space has exp(+i), and neither way is normalised.
class FftProgram {
 public:
  /// Sends the twiddle factors. Throws if the chip has no such grid.
  FftProgram(Seat& seat, const IntVec3& grid, const IntVec3& box);

  /// With the zeros that fill up its last bundle of lines.
  [[nodiscard]] std::vector<Pair> empty_box() const { return std::vector<Pair>(std::size_t{columns_} * box_.z()); }

  void write_potential(std::span<const float> values) { seat_.write(field_, values); }
  [[nodiscard]] std::vector<float> read_density() { return seat_.read(field_, grid_.prod()); }

  [[nodiscard]] std::vector<Pair> to_real_space(std::span<const Pair> box);

  /// The density, which starts at zero and takes the potential's place, gains the sum over the lanes of weight |psi|^2.
  void add_density(std::span<const Pair> box, const std::array<float, lanes>& weights);

  /// To real space, times the potential, and back.
  [[nodiscard]] std::vector<Pair> apply_potential(std::span<const Pair> box);

 private:
  static constexpr Address beats_of_constants = longest_axis + beats_in_a_burst;

  enum class Operation : std::uint8_t { transform = 0, density = 1, round_trip = 2, first_density = 5 };
  enum class Way : std::uint8_t { to_real, back };

  static Address constants_of(int axis, Way way);
  void to_planes(std::span<const Pair> box);
  void pass(int axis, Way way, Operation operation = Operation::transform);
  [[nodiscard]] std::vector<Pair> read_pairs(Address address, std::size_t count);

  Seat& seat_;
  IntVec3 grid_, box_;
  Address columns_;                  ///< of the box, as a whole number of bundles
  std::array<Address, 4> arrays_{};  ///< the grid, the planes, the columns and the box: each axis's pass joins two
  Address field_ = 6 * beats_of_constants;
  bool has_density_ = false;
};

}  // namespace druse::fpga
