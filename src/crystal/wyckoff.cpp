// Every Wyckoff position passes through points whose coordinates are multiples of 1/24. The orbits of that grid are
// walked once: the operations that fix a point give its line or plane, and all points there with as many operations
// fixing them belong to the same position.
#include "crystal/wyckoff.hpp"

#include <algorithm>
#include <array>
#include <mutex>

namespace druse {
namespace {

constexpr int grid = 24;

int grid_index(const IntVec3& point) {
  const auto wrap = [](int x) { return static_cast<unsigned>(x + 64 * grid) % grid; };
  return static_cast<int>((wrap(point.x()) * grid + wrap(point.y())) * grid + wrap(point.z()));
}

/// The shortest independent lattice vectors that all the rotations leave unchanged.
std::vector<IntVec3> fixed_directions(const std::vector<IntMat3>& rotations) {
  static const std::vector<IntVec3> short_vectors = [] {
    std::vector<IntVec3> vectors;  // half of those up to 3, as on the body diagonals of a face-centred cell
    for (int n = 172; n < 343; ++n) vectors.emplace_back(n / 49 - 3, n / 7 % 7 - 3, n % 7 - 3);
    std::ranges::stable_sort(vectors, {}, [](const IntVec3& v) { return v.squaredNorm(); });
    return vectors;
  }();
  IntMat3 total = IntMat3::Zero();
  for (const IntMat3& rotation : rotations) total += rotation;
  const int order = static_cast<int>(rotations.size());
  const int dimension = total.trace() / order;  // total / order projects on the fixed space
  std::vector<IntVec3> found;
  for (const IntVec3& v : short_vectors) {
    if (std::ssize(found) == dimension) break;
    if (total * v == order * v && (found.empty() || !found[0].cross(v).isZero())) found.push_back(v);
  }
  return found;
}

class SiteFinder {
 public:
  explicit SiteFinder(const std::vector<Operation>& operations)
      : operations_(operations), orbit_of_(grid * grid * grid, -1) {
    for (const Operation& operation : operations) {
      shifts_.emplace_back((grid * operation.translation).array().round().cast<int>());
    }
  }

  std::vector<WyckoffPosition> positions() {
    std::vector<WyckoffPosition> found = {{Vec3::Zero(), Mat3::Identity(), 3, operations_}};
    for (int index = 0; index < grid * grid * grid; ++index) {
      if (orbit_of_[index] < 0) add_orbit({index / (grid * grid), index / grid % grid, index % grid});
    }
    for (const GridOrbit& orbit : orbits_) {
      if (orbit.site_order > 1 && !orbit.is_covered) found.push_back(position_through(orbit));
    }
    return found;
  }

 private:
  struct GridOrbit {
    IntVec3 point;
    int site_order = 0;
    bool is_covered = false;
  };

  [[nodiscard]] int image(std::size_t op, const IntVec3& point) const {
    return grid_index(operations_[op].rotation * point + shifts_[op]);
  }

  void add_orbit(const IntVec3& point) {
    GridOrbit orbit{point};
    const int own = grid_index(point);
    for (std::size_t op = 0; op < operations_.size(); ++op) {
      const int index = image(op, point);
      orbit_of_[index] = static_cast<int>(orbits_.size());
      orbit.site_order += index == own ? 1 : 0;
    }
    orbits_.push_back(orbit);
  }

  WyckoffPosition position_through(const GridOrbit& orbit) {
    WyckoffPosition position{orbit.point.cast<double>() / grid, Mat3::Zero(), 0, {}};
    std::vector<IntMat3> site_rotations;
    std::vector<int> reached;
    for (std::size_t op = 0; op < operations_.size(); ++op) {
      const int index = image(op, orbit.point);
      if (index == grid_index(orbit.point)) site_rotations.push_back(operations_[op].rotation);
      if (std::ranges::find(reached, index) != reached.end()) continue;
      reached.push_back(index);
      position.images.push_back(operations_[op]);
    }
    IntMat3 steps = IntMat3::Zero();
    for (const IntVec3& direction : fixed_directions(site_rotations)) steps.col(position.freedom++) = direction;
    position.directions = steps.cast<double>();
    for (int u = 0; u < (position.freedom > 0 ? grid : 1); ++u) {
      for (int v = 0; v < (position.freedom > 1 ? grid : 1); ++v) {
        GridOrbit& other = orbits_[orbit_of_[grid_index(orbit.point + u * steps.col(0) + v * steps.col(1))]];
        if (other.site_order == orbit.site_order) other.is_covered = true;
      }
    }
    return position;
  }

  const std::vector<Operation>& operations_;
  std::vector<IntVec3> shifts_;
  std::vector<int> orbit_of_;
  std::vector<GridOrbit> orbits_;
};

}  // namespace

const PrimitiveGroup& PrimitiveGroup::get(int number) {
  static std::array<PrimitiveGroup, space_groups> groups;
  static std::array<std::once_flag, space_groups> derived;
  PrimitiveGroup& group = groups.at(number - 1);
  std::call_once(derived[number - 1], [&] {
    const GroupSetting& setting = GroupSetting::standard(number);
    group.number = number;
    group.axes = setting.primitive_axes();
    group.operations = setting.primitive_operations();
    group.positions = SiteFinder(group.operations).positions();
  });
  return group;
}

bool PrimitiveGroup::has_inversion() const {
  return std::ranges::any_of(operations, [](const Operation& operation) { return operation.rotation.trace() == -3; });
}

}  // namespace druse
