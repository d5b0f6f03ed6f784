#include "store/record.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/error.hpp"

namespace druse {
namespace {

static_assert(std::endian::native == std::endian::little, "stores hold little-endian numbers");

constexpr std::array<std::string_view, 5> status_names = {"relaxed", "rough", "abandoned", "sampled", "failed"};
constexpr std::size_t lattice_bytes = 9 * sizeof(double);
constexpr std::size_t atom_bytes = 1 + 3 * sizeof(double);

}  // namespace

std::string_view name_of(Status status) { return status_names[static_cast<int>(status)]; }

Status status_named(std::string_view name) {
  const auto* found = std::ranges::find(status_names, name);
  if (found == status_names.end()) fail("a stored structure has an unknown status");
  return static_cast<Status>(found - status_names.begin());
}

std::vector<std::uint8_t> packed(const Structure& structure) {
  if (structure.size() == 0) return {};
  std::vector<std::uint8_t> bytes(lattice_bytes + atom_bytes * structure.size());
  std::memcpy(bytes.data(), structure.lattice.data(), lattice_bytes);
  for (int atom = 0; atom < structure.size(); ++atom) {
    std::uint8_t* at = &bytes[lattice_bytes + atom_bytes * atom];
    *at = structure.elements[atom].number();
    std::memcpy(at + 1, structure.fractional[atom].data(), atom_bytes - 1);
  }
  return bytes;
}

Structure unpacked_structure(std::span<const std::uint8_t> bytes) {
  Structure structure;
  if (bytes.empty()) return structure;
  if (bytes.size() < lattice_bytes || (bytes.size() - lattice_bytes) % atom_bytes != 0)
    fail("a stored structure is damaged");
  std::memcpy(structure.lattice.data(), bytes.data(), lattice_bytes);
  for (std::size_t at = lattice_bytes; at < bytes.size(); at += atom_bytes) {
    if (bytes[at] < 1 || bytes[at] > Element::heaviest) fail("a stored structure is damaged");
    Vec3 position;
    std::memcpy(position.data(), &bytes[at + 1], atom_bytes - 1);
    structure.add(Element(bytes[at]), position);
  }
  return structure;
}

std::vector<std::uint8_t> packed(const Fingerprint& fingerprint) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(fingerprint.values.data());
  return {first, first + fingerprint.values.size() * sizeof(float)};
}

Fingerprint unpacked_fingerprint(std::span<const std::uint8_t> bytes) {
  Fingerprint fingerprint{std::vector<float>(bytes.size() / sizeof(float))};
  std::copy_n(bytes.data(), fingerprint.values.size() * sizeof(float),
              reinterpret_cast<std::uint8_t*>(fingerprint.values.data()));
  return fingerprint;
}

std::vector<std::uint8_t> packed_derivatives(const Observation& observation) {
  std::vector<std::uint8_t> bytes(sizeof(Vec3) * observation.forces.size() + sizeof(Mat3));
  for (std::size_t atom = 0; atom < observation.forces.size(); ++atom)
    std::memcpy(&bytes[atom * sizeof(Vec3)], observation.forces[atom].data(), sizeof(Vec3));
  std::memcpy(&bytes[bytes.size() - sizeof(Mat3)], observation.stress.data(), sizeof(Mat3));
  return bytes;
}

void unpack_derivatives(std::span<const std::uint8_t> bytes, Observation& observation) {
  observation.forces.resize(observation.structure.size());
  if (bytes.size() != sizeof(Vec3) * observation.forces.size() + sizeof(Mat3)) fail("a stored evaluation is damaged");
  for (std::size_t atom = 0; atom < observation.forces.size(); ++atom)
    std::memcpy(observation.forces[atom].data(), &bytes[atom * sizeof(Vec3)], sizeof(Vec3));
  std::memcpy(observation.stress.data(), bytes.last(sizeof(Mat3)).data(), sizeof(Mat3));
}

}  // namespace druse
