#include "waves/fpga/fft_program.hpp"

#include <bit>
#include <numbers>
#include <utility>

#include "base/error.hpp"
#include "base/simd.hpp"

namespace druse::fpga {
namespace {

constexpr Address bundle = beats_in_a_burst;  // lines

std::span<const float> floats_of(std::span<const Pair> pairs) {
  return {reinterpret_cast<const float*>(pairs.data()), pairs.size() * floats_in_a_beat};
}

}  // namespace

FftProgram::FftProgram(Seat& seat, const IntVec3& grid, const IntVec3& box)
    : seat_(seat), grid_(grid), box_(box), columns_(padded(box.x() * box.y(), bundle)) {
  for (const int length : grid) {
    if (length < shortest_axis || length > longest_axis || !std::has_single_bit(static_cast<unsigned>(length)))
      fail("the FPGA transforms powers of two from {} to {}, and not {} points", shortest_axis, longest_axis, length);
  }
  arrays_[3] = field_ + grid.prod() / floats_in_a_beat;
  arrays_[2] = arrays_[3] + columns_ * box.z();
  arrays_[1] = arrays_[2] + columns_ * grid.z();
  arrays_[0] = arrays_[1] + box.x() * grid.y() * grid.z();
  for (int axis = 0; axis < 3; ++axis) {
    for (const Way way : {Way::to_real, Way::back}) {
      // This way's N / 2 factors, then the other's for a round trip, and a burst for the weights.
      const int points = grid[axis];
      std::vector<Pair> constants(points + beats_in_a_burst);
      for (int k = 0; k < points / 2; ++k) {
        constants[k][0] = std::polar(1.0, (way == Way::to_real ? 2 : -2) * std::numbers::pi * k / points);
        constants[points / 2 + k][0] = std::conj(constants[k][0]);
      }
      seat_.write(constants_of(axis, way), floats_of(constants));
    }
  }
}

Address FftProgram::constants_of(int axis, Way way) { return (2 * axis + static_cast<int>(way)) * beats_of_constants; }

void FftProgram::pass(int axis, Way way, Operation operation) {
  const bool is_along = axis == 2;
  const Address planes = axis == 1 ? box_.x() : 1;
  const Address lines = is_along ? columns_ : axis == 1 ? grid_.z() : grid_.y() * grid_.z();
  struct Array {
    Address points, base, stride, bundle_step, plane_step;
  };
  const auto array = [&](Address base, Address points) {
    return is_along ? Array{points, base, bundle, bundle * points, 0}
                    : Array{points, base, lines, bundle, points * lines};
  };
  Array source = array(arrays_[axis + 1], box_[axis]);
  Array target = array(arrays_[axis], grid_[axis]);
  const Array field{target.points, field_, lines / floats_in_a_beat, bundle / floats_in_a_beat, 0};
  if (way == Way::back) std::swap(source, target);
  if (operation == Operation::round_trip) target = source;
  if (operation == Operation::density || operation == Operation::first_density) target = field;
  seat_.run(
      std::to_array<std::uint32_t>({static_cast<std::uint32_t>(operation), is_along ? 1U : 0U,
                                    static_cast<std::uint32_t>(std::countr_zero(field.points)), source.points,
                                    target.points, planes * lines / bundle, lines / bundle, constants_of(axis, way),
                                    source.base, source.stride, source.bundle_step, source.plane_step, target.base,
                                    target.stride, target.bundle_step, target.plane_step, field.base, field.stride}));
}

void FftProgram::to_planes(std::span<const Pair> box) {
  seat_.write(arrays_[3], floats_of(box));
  pass(2, Way::to_real);
  pass(1, Way::to_real);
}

std::vector<Pair> FftProgram::read_pairs(Address address, std::size_t count) {
  std::vector<Pair> pairs(count);
  std::ranges::copy(seat_.read(address, count * floats_in_a_beat), reinterpret_cast<float*>(pairs.data()));
  return pairs;
}

std::vector<Pair> FftProgram::to_real_space(std::span<const Pair> box) {
  if (arrays_[0] + grid_.prod() > beats_in_memory) fail("this box and its whole grid do not fit in the FPGA's memory");
  to_planes(box);
  pass(0, Way::to_real);
  return read_pairs(arrays_[0], grid_.prod());
}

void FftProgram::add_density(std::span<const Pair> box, const std::array<float, lanes>& weights) {
  to_planes(box);
  seat_.write(constants_of(0, Way::to_real) + grid_.x(), weights);
  pass(0, Way::to_real, std::exchange(has_density_, true) ? Operation::density : Operation::first_density);
}

std::vector<Pair> FftProgram::apply_potential(std::span<const Pair> box) {
  to_planes(box);
  pass(0, Way::to_real, Operation::round_trip);
  pass(1, Way::back);
  pass(2, Way::back);
  return read_pairs(arrays_[3], box.size());
}

}  // namespace druse::fpga
