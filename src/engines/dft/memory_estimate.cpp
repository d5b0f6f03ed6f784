#include "engines/dft/memory_estimate.hpp"

#include <algorithm>
#include <numbers>

#include "base/simd.hpp"
#include "engines/dft/mixer.hpp"

namespace druse {

double estimated_memory(const Cell& cell, const Method& method, std::span<const KMesh::Point> mesh, int threads) {
  using std::numbers::pi;
  const double reach = std::sqrt(2 * method.cutoff);
  const double waves = cell.volume * std::pow(reach, 3) / (6 * pi * pi);
  const double points = (2 * reach / pi * cell.lattice().colwise().norm().array() + 2).prod();
  const double bands = padded(bands_to_start_with(cell, method, 0), 8);
  const auto is_real = [](const KMesh::Point& point) { return centred(2 * point.k).isZero(0); };
  const auto real_points = static_cast<double>(std::ranges::count_if(mesh, is_real));
  const auto all_points = static_cast<double>(mesh.size());
  const double at_once = std::min<double>(threads, all_points);
  const double rows = real_points == all_points ? waves / 2 : waves;

  const double coefficient = needs_full_precision(method.tolerance_for(cell.atoms()), cell) ? 16 : 8;
  const double stored = (all_points - real_points / 2) * waves * (12 + coefficient * bands * method.spins);
  const double solver = rows * coefficient * (8 * bands + 2 * cell.atoms()) + 9 * bands * bands * 80 + 32 * points;
  const double fields = 4 * waves * (16 * method.spins * (2 * Mixer::remembered_steps + 12) + 150) +
                        points * 8 * (6 * method.spins + 2 * at_once);
  return stored + at_once * solver + fields;
}

}  // namespace druse
