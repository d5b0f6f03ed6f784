// A group is told by whole numbers that depend on neither the axes nor the origin. For an operation (R, t) of order n,
// let N = 1 + R + ... + R^(n-1). Its n-th power is the lattice translation w = N t, which matters only up to the
// columns of N. Greatest common divisors of the entries and minors of N and w, alone and after 1 - S for each other
// rotation S, tell centrings, screws and glides and their directions. The few groups that share all of these are left
// to spglib.
#include "crystal/group_signature.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/random.hpp"
#include "crystal/space_group.hpp"

namespace druse {
namespace {

template <class Matrix>
int common_divisor(const Matrix& numbers, int divisor = 0) {
  for (int i = 0; i < numbers.size() && divisor != 1; ++i) divisor = std::gcd(divisor, numbers.coeff(i));
  return divisor;
}

/// The lattice that the columns span, and how far a vector is outside it: the divisors of their entries and minors.
std::uint64_t span_of(const IntMat3& columns, const IntVec3& vector) {
  int minors = 0;
  for (int i = 0; i < 3; ++i) minors = common_divisor(IntVec3(columns.col(i).cross(columns.col((i + 1) % 3))), minors);
  int minors_with_vector = minors;
  for (int i = 0; i < 3; ++i)
    minors_with_vector = common_divisor(IntVec3(columns.col(i).cross(vector)), minors_with_vector);
  const int entries = common_divisor(columns);
  return ((entries * 64 + common_divisor(vector, entries)) * 256 + minors) * 256 + minors_with_vector;
}

struct Power {
  int order = 1;
  IntMat3 sum = IntMat3::Identity();  ///< N
  IntVec3 shift;                      ///< w
  std::uint64_t kind = 0;
};

/// The advance of a screw along its axis, taken so that the rotation is right-handed: this tells 4_1 from 4_3.
int pitch_of(const Operation& screw, const Power& power, int hand) {
  int column = 0;
  power.sum.cwiseAbs().colwise().sum().maxCoeff(&column);
  IntVec3 axis = power.sum.col(column) / common_divisor(IntVec3(power.sum.col(column)));
  int turn = 0;
  for (int i = 0; i < 3 && turn == 0; ++i) turn = axis.dot(IntVec3::Unit(i).cross(screw.rotation.col(i)));
  if (turn * hand < 0) axis = -axis;
  const int period = common_divisor(power.sum);
  return (power.shift.dot(axis) / axis.squaredNorm() % period + period) % period;
}

/// Zero if the operations cannot be a space group's.
std::uint64_t signature_of(std::span<const Operation> operations, int hand) {
  std::vector<Power> powers(operations.size());
  for (std::size_t i = 0; i < operations.size(); ++i) {
    const Operation& operation = operations[i];
    Power& power = powers[i];
    for (IntMat3 repeated = operation.rotation; !repeated.isIdentity(); repeated = repeated * operation.rotation) {
      if (++power.order > 6) return 0;
      power.sum += repeated;
    }
    power.shift = (power.sum.cast<double>() * operation.translation).array().round().cast<int>();
    const int determinant = operation.rotation.determinant();
    const int pitch = determinant > 0 && power.order > 2 ? pitch_of(operation, power, hand) : 0;
    power.kind = Random(span_of(power.sum, power.shift))
                     .stream(100 * pitch + 10 * determinant + operation.rotation.trace())
                     .bits();
  }
  std::uint64_t signature = 0;
  for (const Power& power : powers) {
    std::uint64_t relations = 0;
    for (std::size_t other = 0; other < operations.size() && power.order == 2 && !power.sum.isZero(); ++other) {
      const IntMat3 difference = IntMat3::Identity() - operations[other].rotation;
      relations += Random(powers[other].kind).stream(span_of(difference * power.sum, difference * power.shift)).bits();
    }
    signature += Random(power.kind).stream(relations).bits();
  }
  return signature;
}

}  // namespace

int identify_group(std::span<const Operation> operations, const Mat3& lattice) {
  if (operations.size() == 1) return 1;
  static const auto groups_by_signature = [] {
    std::multimap<std::uint64_t, int> groups;
    for (int number = 1; number <= space_groups; ++number) {
      groups.emplace(signature_of(GroupSetting::standard(number).primitive_operations(), 1), number);
    }
    return groups;
  }();
  const auto [first, end] =
      groups_by_signature.equal_range(signature_of(operations, lattice.determinant() > 0 ? 1 : -1));
  if (first == end) return 0;
  if (std::next(first) == end) return first->second;
  const int number = group_of_operations(operations, lattice);
  return std::any_of(first, end, [&](const auto& entry) { return entry.second == number; }) ? number : 0;
}

}  // namespace druse
