// Between atoms and the mesh. A block of lanes is four points along x.
#include "engines/molecular/mesh/mesh.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/molecular/mesh/interpolation.cpp"
#include <hwy/foreach_target.h>

#include "engines/molecular/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::molecular::HWY_NAMESPACE {
namespace {

/// Where a vector of atoms is on the mesh.
struct Places {
  Floats charge;
  std::array<Floats, 3> within;  ///< their cells, from 0 to 1
  std::array<int, lanes> offsets, planes;
};

/// Order is 0 if it is known only at run time.
template <int Order>
class Interpolator {
 public:
  explicit Interpolator(const MeshState& mesh)
      : layout_(mesh.layout), splines_(mesh.splines), reciprocal_(mesh.reciprocal) {}

  void spread(std::span<const Cluster> clusters, ChargeMesh& mesh) const {
    float* const values = mesh.values.get();
    std::uint8_t* const has_atoms = mesh.has_atoms.data();
    // Atoms that follow one another are from far apart, so that none waits for the last one's stores.
    const int count = static_cast<int>(clusters.size());
    const int points = order();
    const int stride = (count + blocks - 1) / blocks;
    for (int first = 0; first < stride; ++first) {
      const Places places = places_of(clusters, first, stride);
      for (const int plane : places.planes) has_atoms[plane] = 1;
      alignas(64) std::array<std::array<float, lanes>, most> along_y;
      alignas(64) std::array<std::array<float, lanes>, most> along_z;
      for (int k = 0; k < order(); ++k) {
        write(places.charge * weight(splines_.weights, k, places.within[1]), along_y[k].data());
        write(weight(splines_.weights, k, places.within[2]), along_z[k].data());
      }
      for (int x = 0; x < order(); x += 4) {
        std::array<Floats, 4> rows;
#pragma GCC unroll 4
        for (int k = 0; k < 4; ++k) rows[k] = weight(splines_.weights, x + k, places.within[0]);
        alignas(64) std::array<Point, lanes> along_x;
        write(transposed(rows), along_x.data());
        for (int i = 0; i < lanes; ++i) {
          const int lane = i % blocks * 4 + i / blocks;
          float* const corner = values + places.offsets[lane] + x;
#pragma GCC unroll 4
          for (int y = 0; y < points; ++y) {
            const Point row = along_x[i] * along_y[y][lane];
#pragma GCC unroll 4
            for (int z = 0; z < points; ++z) {
              float* const at = corner + z * layout_.plane + y * layout_.row;
              write(read<Point>(at) + row * along_z[z][lane], at);
            }
          }
        }
      }
    }
  }

  void add_forces(const float* potential, std::span<const Cluster> clusters, Cluster* forces) const {
    const Eigen::Matrix3f scale = layout_.size.cast<float>().asDiagonal() * reciprocal_;
    Cluster spare{};
    for (int first = 0; first < std::ssize(clusters); first += blocks) {
      const Places places = places_of(clusters, first, 1);
      Weights weights;
      for (int k = 0; k < order(); ++k) {
        for (int axis = 1; axis < 3; ++axis) {
          weights.values[axis - 1][k] = weight(splines_.weights, k, places.within[axis]);
          weights.slopes[axis - 1][k] = weight(splines_.slopes, k, places.within[axis], 1);
        }
      }
      Vectors slope{};
      for (int x = 0; x < order(); x += 4) {
        const std::array sums = {rows_of<0>(potential + x, places, weights), rows_of<1>(potential + x, places, weights),
                                 rows_of<2>(potential + x, places, weights),
                                 rows_of<3>(potential + x, places, weights)};
        const auto plain = transposed({sums[0].x, sums[1].x, sums[2].x, sums[3].x});
        const auto by_y = transposed({sums[0].y, sums[1].y, sums[2].y, sums[3].y});
        const auto by_z = transposed({sums[0].z, sums[1].z, sums[2].z, sums[3].z});
#pragma GCC unroll 4
        for (int k = 0; k < 4; ++k) {
          const Floats value = weight(splines_.weights, x + k, places.within[0]);
          slope = slope + Vectors{weight(splines_.slopes, x + k, places.within[0], 1) * plain[k], value * by_y[k],
                                  value * by_z[k]};
        }
      }
      slope = -places.charge * slope;
      add_four_blocks(std::array{scale(0, 0) * slope.x, scale(0, 1) * slope.x + scale(1, 1) * slope.y,
                                 scale(0, 2) * slope.x + scale(1, 2) * slope.y + scale(2, 2) * slope.z, Floats{}},
                      [&](int block) HWY_ATTR {
                        return (first + block < std::ssize(clusters) ? forces[first + block] : spare).data();
                      });
    }
  }

 private:
  static constexpr int most = Order > 0 ? Order : highest_mesh_order;

  /// Along y and z.
  struct Weights {
    std::array<std::array<Floats, most>, 2> values, slopes;
  };

  [[nodiscard]] HWY_INLINE int order() const {
    if constexpr (Order > 0) return Order;
    return layout_.order;
  }

  [[nodiscard]] HWY_INLINE Floats weight(const Splines::Table& table, int point, Floats t, int derivative = 0) const {
    Floats value = splat(table[order() - 1 - derivative][point]);
#pragma GCC unroll 4
    for (int power = order() - 2 - derivative; power >= 0; --power) value = value * t + table[power][point];
    return value;
  }

  /// Of the clusters first, first + stride, ... Those past the end are the first again, without its charges.
  [[nodiscard]] HWY_INLINE Places places_of(std::span<const Cluster> clusters, int first, int stride) const {
    const auto is_there = [&](int block) { return first + block * stride < std::ssize(clusters); };
    const auto cluster = [&](int block) -> const Cluster& {
      return clusters[first + (is_there(block) ? block * stride : 0)];
    };
    const auto [x, y] = read_two_blocks([&](int block) HWY_ATTR { return cluster(block).data(); });
    const Floats z = joined<blocks>([&](int block) HWY_ATTR { return cluster(block).z; });
    Places places;
    places.charge =
        joined<blocks>([&](int block) HWY_ATTR { return is_there(block) ? cluster(block).charge : Point{}; });
    std::array<Integers, 3> cells;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      constexpr float shifter = 12582912;
      Floats turns = reciprocal_(axis, 0) * x + reciprocal_(axis, 1) * y + reciprocal_(axis, 2) * z;
      turns -= (turns + shifter) - shifter;
      const Floats point = (turns < 0 ? turns + 1 : turns) * static_cast<float>(layout_.size[axis]);
      cells[axis] = __builtin_convertvector(point, Integers);
      places.within[axis] = point - __builtin_convertvector(cells[axis], Floats);
      cells[axis] = cells[axis] > 0 && cells[axis] < layout_.size[axis] ? cells[axis] : 0;
    }
    write(cells[0] + cells[1] * static_cast<int>(layout_.row) + cells[2] * static_cast<int>(layout_.plane),
          places.offsets.data());
    write(cells[2], places.planes.data());
    return places;
  }

  /// For one atom of each cluster: four points along x, summed over y and z, and their slopes along those.
  template <int Atom>
  HWY_INLINE Vectors rows_of(const float* potential, const Places& places, const Weights& weights) const {
    const int points = order();
    const auto own = [](Floats v) HWY_ATTR { return shuffled<in_blocks<Atom, Atom, Atom, Atom>>(v, v); };
    Vectors sums{};
#pragma GCC unroll 4
    for (int z = 0; z < points; ++z) {
      Floats plain{};
      Floats by_y{};
#pragma GCC unroll 4
      for (int y = 0; y < points; ++y) {
        const float* const origin = potential + z * layout_.plane + y * layout_.row;
        const Floats row =
            joined<blocks>([&](int block) HWY_ATTR { return read<Point>(origin + places.offsets[4 * block + Atom]); });
        plain += row * own(weights.values[0][y]);
        by_y += row * own(weights.slopes[0][y]);
      }
      const Floats value = own(weights.values[1][z]);
      sums = sums + Vectors{plain * value, by_y * value, plain * own(weights.slopes[1][z])};
    }
    return sums;
  }

  const MeshLayout layout_;
  const Splines splines_;
  const Eigen::Matrix3f reciprocal_;
};

}  // namespace

void spread_charges(MeshState& mesh, int piece, std::span<const Cluster> clusters) {
  mesh.layout.order == 4 ? Interpolator<4>(mesh).spread(clusters, mesh.charges[piece])
                         : Interpolator<0>(mesh).spread(clusters, mesh.charges[piece]);
}

void add_mesh_forces(const MeshState& mesh, std::span<const Cluster> clusters, Cluster* forces) {
  mesh.layout.order == 4 ? Interpolator<4>(mesh).add_forces(mesh.potential.data(), clusters, forces)
                         : Interpolator<0>(mesh).add_forces(mesh.potential.data(), clusters, forces);
}

}  // namespace druse::molecular::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse::molecular {

HWY_EXPORT(spread_charges);
HWY_EXPORT(add_mesh_forces);

void spread_charges(MeshState& mesh, int piece, std::span<const Cluster> clusters) {
  HWY_DYNAMIC_DISPATCH(spread_charges)(mesh, piece, clusters);
}

void add_mesh_forces(const MeshState& mesh, std::span<const Cluster> clusters, Cluster* forces) {
  HWY_DYNAMIC_DISPATCH(add_mesh_forces)(mesh, clusters, forces);
}

}  // namespace druse::molecular
#endif
