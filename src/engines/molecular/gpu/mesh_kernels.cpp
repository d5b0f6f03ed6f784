#include "engines/molecular/gpu/points-inl.hpp"

namespace druse::gpu::DRUSE_BACK_END {

/// Where an atom is along one axis.
struct MeshAxis {
  int cell, size, order;
  float within;

  DRUSE_DEVICE MeshAxis(int points, int spline_order, Point reciprocal, Point position)
      : size(points), order(spline_order) {
    const float turns = dot(reciprocal, position);
    const float point = (turns - std::floor(turns)) * static_cast<float>(size);
    cell = static_cast<int>(point);
    within = point - static_cast<float>(cell);
  }

  [[nodiscard]] DRUSE_DEVICE int point(int k) const { return cell + k < size ? cell + k : cell + k - size; }

  [[nodiscard]] DRUSE_DEVICE float weight(const Splines::Table& table, int k) const {
    float value = table[order - 1][k];
    for (int power = order - 2; power >= 0; --power) value = value * within + table[power][k];
    return value;
  }
};

template <int Order, int Width>
DRUSE_DEVICE void run(const InterpolateMesh<Order>& job, Warp<Width>& warp) {
  constexpr int side = InterpolateMesh<Order>::side;
  constexpr int together = side * side;
  static_assert(Width % together == 0);
  const MeshShape& mesh = job.mesh;
  const Splines& splines = *mesh.splines;
  const int order = Order > 0 ? Order : mesh.order;
  const int atom = warp.index() * (Width / together) + warp.lane() / together;
  const float charge = atom < job.atoms ? job.atom_charges[atom] : 0;
  const Point position = job.positions[atom < job.atoms ? atom : 0];
  const MeshAxis x(mesh.size[0], order, mesh.reciprocal.a, position);
  const MeshAxis y(mesh.size[1], order, mesh.reciprocal.b, position);
  const MeshAxis z(mesh.size[2], order, mesh.reciprocal.c, position);
  // Neighbouring lanes take neighbouring points along x, which lie side by side in memory.
  Vectors slope{};
  for (int i = warp.lane() % side; i < order && charge != 0; i += side) {
    for (int j = warp.lane() / side % side; j < order; j += side) {
      const float along_x = x.weight(splines.weights, i);
      const float along_y = y.weight(splines.weights, j);
      const auto point = [&](int k) { return (z.point(k) * y.size + y.point(j)) * x.size + x.point(i); };
      if (job.charges != nullptr) {
        std::array<float, Order == 0 ? highest_mesh_order : Order> along_z;
        for (int k = 0; k < order; ++k) along_z[k] = z.weight(splines.weights, k);
        for (int k = 0; k < order; ++k) add_fixed(job.charges[point(k)], charge * along_x * along_y * along_z[k]);
        continue;
      }
      float plain = 0;
      float by_z = 0;
      for (int k = 0; k < order; ++k) {
        plain += z.weight(splines.weights, k) * job.potential[point(k)];
        by_z += z.weight(splines.slopes, k) * job.potential[point(k)];
      }
      slope = slope + Vectors{x.weight(splines.slopes, i) * along_y * plain,
                              along_x * y.weight(splines.slopes, j) * plain, along_x * along_y * by_z};
    }
  }
  if (job.charges != nullptr) return;
  const Vectors total = -charge * warp.template sum<1, together>(slope);
  const Point force =
      along(mesh.reciprocal, {total.x * static_cast<float>(x.size), total.y * static_cast<float>(y.size),
                              total.z * static_cast<float>(z.size), 0});
  if (warp.lane() % together == 0 && charge != 0) push_atom(job.sums, atom, vectors_of(force));
}

DRUSE_DEVICE void run(const TakeCharges& job, Item item) { job.charges[item.index] = take_fixed(job.sums[item.index]); }

template <int Width>
DRUSE_DEVICE void run(const SolveMesh& job, Warp<Width>& warp) {
  const int* const size = job.mesh.size;
  const int y = warp.index() % size[1];
  const int z = warp.index() / size[1];
  const int half = size[0] / 2 + 1;
  const auto frequency = [&](int axis, int m) { return static_cast<float>(2 * m < size[axis] ? m : m - size[axis]); };
  const float across = job.factor * job.inverse_moduli[size[0] + y] * job.inverse_moduli[size[0] + size[1] + z];
  float energy = 0;
  Virial virial;
  for (int x = warp.lane(); x < half; x += Width) {
    const Point m = along(job.mesh.reciprocal, {frequency(0, x), frequency(1, y), frequency(2, z), 0});
    const float squared = larger(dot(m, m), 1e-20F);
    const float influence =
        x + y + z == 0 ? 0 : across * job.inverse_moduli[x] * std::exp(-job.decay * squared) / squared;
    float* const value = job.spectrum + 2 * (std::int64_t{warp.index()} * half + x);
    const float term =
        (x == 0 || 2 * x == size[0] ? 0.5F : 1) * influence * (value[0] * value[0] + value[1] * value[1]);
    value[0] *= influence;
    value[1] *= influence;
    energy += term;
    virial.add(m, -2 * term * (1 / squared + job.decay) * m);
  }
  if (job.sums.tally == nullptr) return;
  energy = warp.sum(energy);
  virial = warp.sum(virial) + Virial{{energy, 0, 0}, {0, energy, 0}, {0, 0, energy}};
  if (warp.lane() > 0) return;
  add_energy(job.sums.tally, Term::reciprocal, energy);
  virial.add_to(job.sums.tally);
}

}  // namespace druse::gpu::DRUSE_BACK_END

DRUSE_KERNEL(InterpolateMesh<0>)
DRUSE_KERNEL(InterpolateMesh<4>)
DRUSE_KERNEL(TakeCharges)
DRUSE_KERNEL(SolveMesh)
