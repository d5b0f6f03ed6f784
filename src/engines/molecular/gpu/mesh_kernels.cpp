#include "engines/molecular/gpu/points-inl.hpp"

namespace druse::gpu::DRUSE_BACK_END {

/// Where an atom is along one axis.
struct MeshAxis {
  int cell, size, order;
  float within;

  DRUSE_DEVICE MeshAxis(const MeshShape& mesh, int axis, Point reciprocal, Point position)
      : size(mesh.size[axis]), order(mesh.order) {
    const float turns = dot(reciprocal, position);
    const float point = (turns - std::floor(turns)) * static_cast<float>(size);
    cell = static_cast<int>(point);
    within = point - static_cast<float>(cell);
  }

  [[nodiscard]] DRUSE_DEVICE int point(int k) const { return cell + k < size ? cell + k : cell + k - size; }

  [[nodiscard]] DRUSE_DEVICE float weight(const Splines::Table& table, int k) const {
    float value = 0;
    for (int power = order - 1; power >= 0; --power) value = value * within + table[power][k];
    return value;
  }
};

template <int Width>
DRUSE_DEVICE void run(const InterpolateMesh& job, Warp<Width>& warp) {
  constexpr int together = InterpolateMesh::lanes_for_an_atom;
  static_assert(Width % together == 0);
  const MeshShape& mesh = job.mesh;
  const Splines& splines = *mesh.splines;
  const int atom = (warp.index() * Width + warp.lane()) / together;
  const float charge = atom < job.atoms ? job.atom_charges[atom] : 0;
  const Point position = job.positions[atom < job.atoms ? atom : 0];
  const MeshAxis x(mesh, 0, mesh.reciprocal.a, position);
  const MeshAxis y(mesh, 1, mesh.reciprocal.b, position);
  const MeshAxis z(mesh, 2, mesh.reciprocal.c, position);
  // Neighbouring lanes take neighbouring points along x, which lie side by side in memory.
  Point slope{};
  for (int i = warp.lane() % together; i < mesh.order && charge != 0; i += together) {
    const float along_x = x.weight(splines.weights, i);
    const float by_x = x.weight(splines.slopes, i);
    for (int j = 0; j < mesh.order; ++j) {
      const float along_y = y.weight(splines.weights, j);
      float plain = 0;
      float by_z = 0;
      for (int k = 0; k < mesh.order; ++k) {
        const std::int64_t point = (std::int64_t{z.point(k)} * y.size + y.point(j)) * x.size + x.point(i);
        const float along_z = z.weight(splines.weights, k);
        if (job.charges != nullptr) {
          add_fixed(job.charges[point], charge * along_x * along_y * along_z);
        } else {
          plain += along_z * job.potential[point];
          by_z += z.weight(splines.slopes, k) * job.potential[point];
        }
      }
      slope = slope +
              Point{by_x * along_y * plain, along_x * y.weight(splines.slopes, j) * plain, along_x * along_y * by_z, 0};
    }
  }
  if (job.charges != nullptr) return;
  const Vectors total = -charge * warp.template sum<1, together>(vectors_of(slope));
  const Point force =
      along(mesh.reciprocal, {total.x * static_cast<float>(x.size), total.y * static_cast<float>(y.size),
                              total.z * static_cast<float>(z.size), 0});
  if (warp.lane() % together == 0 && charge != 0) add_three(job.sums.forces, atom, vectors_of(force));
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

DRUSE_KERNEL(InterpolateMesh)
DRUSE_KERNEL(TakeCharges)
DRUSE_KERNEL(SolveMesh)
