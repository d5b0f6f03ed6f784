#include <arpa/inet.h>

#include <bit>

#include "formats/gromacs/trajectory.hpp"

namespace druse {

std::string trr_frame(const TrajectoryFrame& frame) {
  std::string bytes;
  const auto add_integer = [&](std::uint64_t value) {
    const std::uint32_t big_endian = htonl(static_cast<std::uint32_t>(value));
    bytes.append(reinterpret_cast<const char*>(&big_endian), sizeof big_endian);
  };
  const auto add_real = [&](double value) { add_integer(std::bit_cast<std::uint32_t>(static_cast<float>(value))); };

  constexpr std::string_view signature = "GMX_trn_file";
  for (const std::size_t value : {std::size_t{1993}, signature.size() + 1, signature.size()}) add_integer(value);
  bytes += signature;
  // The bytes of seven blocks, of which only the box is still in use, and then those of the three arrays.
  for (const int size : {0, 0, 36, 0, 0, 0, 0}) add_integer(size);
  const std::array arrays = {frame.positions, frame.velocities, frame.forces};
  for (const auto& array : arrays) add_integer(12 * array.size());
  add_integer(std::max({frame.positions.size(), frame.velocities.size(), frame.forces.size()}));
  add_integer(frame.step);
  add_integer(0);  // energies
  add_real(frame.time);
  add_real(0);  // lambda
  for (int i = 0; i < 9; ++i) add_real(frame.box(i % 3, i / 3));
  for (const auto& array : arrays) {
    for (const Point point : array) {
      for (int axis = 0; axis < 3; ++axis) add_real(point[axis]);
    }
  }
  return bytes;
}

}  // namespace druse
