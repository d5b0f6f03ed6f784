#include "engines/classical/eam.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/classical/eam.cpp"
#include <hwy/foreach_target.h>

#include "engines/classical/pair_batch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

/// The first pass: densities, the pair energy, and what the second pass needs of each pair.
void eam_densities(const NeighbourList& list, int a, int b, const EamEngine::Splines& splines, int pair,
                   EamEngine::Scratch& scratch, ForceSums& sums) {
  constexpr int width = lanes<double>;
  const EamEngine::Cubics* HWY_RESTRICT table = splines.pair[pair].data();
  const auto beyond = static_cast<double>(splines.pair[pair].size() - 1);  // an entry of zeros
  const int* HWY_RESTRICT neighbours = list.neighbours();
  double* HWY_RESTRICT densities = scratch.densities.data();
  auto closest = all<double>(1e3);
  auto energy = all<double>(0);
  PairBatch<double>& batch = scratch.batch;
  for (PairSweep<double> sweep(list, a, b, batch, scratch.vectors.data()); sweep.next();) {
    const int size = padded(sweep.size(), width);
    grow(batch.indices, size);
    grow(batch.looked_up, 2 * size);
    grow(batch.columns, 3 * size);
    std::int64_t* HWY_RESTRICT intervals = batch.indices.data();
    Quad<double>* HWY_RESTRICT values = batch.looked_up.data();
    Quad<double>* HWY_RESTRICT slopes = values + size;
    double* HWY_RESTRICT fractions = batch.columns.data();
    double* HWY_RESTRICT inverse_r = fractions + size;
    double* HWY_RESTRICT weights = inverse_r + size;
    for (int i = 0; i < size; i += width) {
      const auto [vector, weight] = sweep.pairs(i);
      const auto r = hn::Sqrt(dot(vector, vector));
      closest = hn::Min(closest, r);
      const auto inside = hn::Min(r * all<double>(splines.per_distance), all<double>(beyond * (1 - 1e-15)));
      const auto position = hn::IfThenElse(r < all<double>(splines.cutoff), inside, all<double>(beyond));
      const auto shift = all<double>(rounding_shift<double>);
      store(hn::BitCast(Tag<std::int64_t>(), hn::Floor(position) + shift) - hn::BitCast(Tag<std::int64_t>(), shift),
            intervals + i);
      store(position - hn::Floor(position), fractions + i);
      store(all<double>(1) / r, inverse_r + i);
      store(weight, weights + i);
    }
    int n = 0;
    for (const NeighbourList::Row row : sweep.rows()) {
      double at_centre = 0;
      const double weight = row.weight;
      for (int entry = row.begin; entry < row.end; ++entry, ++n) {
        const double t = fractions[n];
        const EamEngine::Cubics& c = table[intervals[n]];
        const auto upper = load_quad(c[3]) * t + load_quad(c[2]);
        const auto middle = upper * t + load_quad(c[1]);
        const auto value = middle * t + load_quad(c[0]);
        store_quad<double>(value, values[n]);
        store_quad<double>((load_quad(c[3]) * t + upper) * t + middle, slopes[n]);
        at_centre += value[0];
        densities[neighbours[entry]] += weight * value[1];
      }
      densities[row.centre] += weight * at_centre;
    }
    for (; n < size; ++n) values[n] = slopes[n] = {};
    for (int i = 0; i < size; i += width) {
      std::array<Pack<double>, 4> value;
      std::array<Pack<double>, 4> slope;
      hn::LoadInterleaved4(Tag<double>(), &values[i].x, value[0], value[1], value[2], value[3]);
      hn::LoadInterleaved4(Tag<double>(), &slopes[i].x, slope[0], slope[1], slope[2], slope[3]);
      const auto per_r = load(weights + i) * load(inverse_r + i);
      const auto scale = per_r * all<double>(splines.per_distance);
      const auto phi = value[2] * per_r;
      energy += phi;
      const int entry = sweep.first_entry() + i;
      store(scale * slope[0], &scratch.slopes[0][entry]);
      store(scale * slope[1], &scratch.slopes[1][entry]);
      store((scale * slope[2] - phi * load(inverse_r + i)) * load(inverse_r + i), &scratch.slopes[2][entry]);
    }
  }
  sums.energy += sum(energy);
  sums.is_inside_core = sums.is_inside_core || least(closest) < splines.core_radii[pair];
}

/// The second pass: dE/dr = F'_i f'_ij + F'_j f'_ji + phi'.
void eam_forces(const NeighbourList& list, EamEngine::Scratch& scratch, ForceSums& sums) {
  const int* HWY_RESTRICT neighbours = list.neighbours();
  const double* HWY_RESTRICT embedding_slopes = scratch.embedding_slopes.data();
  const double* HWY_RESTRICT at_centre = scratch.slopes[0].data();
  const double* HWY_RESTRICT at_neighbour = scratch.slopes[1].data();
  const double* HWY_RESTRICT of_pair = scratch.slopes[2].data();
  const Quad<double>* HWY_RESTRICT vectors = scratch.vectors.data();
  Quad<double>* HWY_RESTRICT forces = sums.forces<double>();
  QuadRegister<double> normal = {};  // xx, yy, zz
  QuadRegister<double> shear = {};   // xy, yz, zx
  for (const NeighbourList::Row row : list.all_rows()) {
    const double centre_slope = embedding_slopes[row.centre];
    QuadRegister<double> on_centre = {};
    for (int entry = row.begin; entry < row.end; ++entry) {
      const int other = neighbours[entry];
      const auto vector = load_quad(vectors[entry]);
      const auto pull =
          vector * (of_pair[entry] + centre_slope * at_centre[entry] + embedding_slopes[other] * at_neighbour[entry]);
      on_centre += pull;
      store_quad<double>(load_quad(forces[other]) - pull, forces[other]);
      normal += pull * vector;
      shear += pull * __builtin_shufflevector(vector, vector, 1, 2, 0, 3);
    }
    store_quad<double>(load_quad(forces[row.centre]) + on_centre, forces[row.centre]);
  }
  sums.strain_derivative = {normal[0], normal[1], normal[2], shear[1], shear[2], shear[0]};
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(eam_densities);
HWY_EXPORT(eam_forces);

namespace {

using Cubic = std::array<double, 4>;

/// Hermite cubics with five-point slopes, which is how LAMMPS reads the same tables.
std::vector<Cubic> interpolate(const EamTables::Values& f) {
  const int last = static_cast<int>(f.size()) - 1;
  const auto slope = [&](int i) {
    if (i == 0 || i == last) return i == 0 ? f[1] - f[0] : f[last] - f[last - 1];
    if (i == 1 || i == last - 1) return (f[i + 1] - f[i - 1]) / 2;
    return (f[i - 2] - f[i + 2] + 8 * (f[i + 1] - f[i - 1])) / 12;
  };
  std::vector<Cubic> cubics;
  cubics.reserve(last);
  for (int i = 0; i < last; ++i) {
    const double rise = f[i + 1] - f[i];
    cubics.push_back({f[i], slope(i), 3 * rise - 2 * slope(i) - slope(i + 1), slope(i) + slope(i + 1) - 2 * rise});
  }
  return cubics;
}

/// The top of the pair term's wall. Some tables fall, or stay level, inside it.
double core_radius(const EamTables::Values& r_times_pair, double step) {
  double highest = 1;  // eV: anything lower is no wall
  double radius = least_core_radius;
  for (auto i = static_cast<std::size_t>(least_core_radius / step) + 1; i < r_times_pair.size(); ++i) {
    const double r = static_cast<double>(i) * step;
    if (r_times_pair[i] / r < highest * (1 - 1e-9)) continue;
    highest = r_times_pair[i] / r;
    radius = r;
  }
  return radius;
}

std::shared_ptr<const EamEngine::Splines> splines_of(const EamTables& tables) {
  auto splines = std::make_shared<EamEngine::Splines>();
  const int types = splines->types = static_cast<int>(tables.elements.size());
  splines->cutoff = tables.cutoff;
  splines->per_distance = 1 / tables.distance_step;
  splines->per_density = 1 / tables.density_step;
  splines->largest_density = tables.largest_density;
  for (int a = 0; a < types; ++a) {
    splines->embedding.push_back(interpolate(tables.embedding[a]));
    for (int b = 0; b < types; ++b) {
      const auto at_a = interpolate(tables.density[a * types + b]);
      const auto at_b = interpolate(tables.density[b * types + a]);
      const auto pair = interpolate(tables.r_times_pair[a * types + b]);
      auto& table = splines->pair.emplace_back(pair.size() + 1);
      for (std::size_t i = 0; i < pair.size(); ++i) {
        for (int power = 0; power < 4; ++power) table[i][power] = {at_a[i][power], at_b[i][power], pair[i][power], 0};
      }
      splines->core_radii.push_back(core_radius(tables.r_times_pair[a * types + b], tables.distance_step));
    }
  }
  return splines;
}

}  // namespace

EamEngine::EamEngine(const EamTables& tables) : ForceField(tables.elements), splines_(splines_of(tables)) {}

void EamEngine::add_terms(const Structure& structure, const Request& request, ForceSums& sums, Evaluation& result) {
  list_.update(structure, splines_->cutoff, request.symmetry);
  const auto type = types_in(list_);
  scratch_.densities.assign(structure.size(), 0);
  grow(scratch_.vectors, list_.entry_count() + widest_vector);
  for (auto& slopes : scratch_.slopes) grow(slopes, list_.entry_count() + widest_vector);
  for (int a = 0; a < list_.species_count(); ++a) {
    for (int b = a; b < list_.species_count(); ++b) {
      HWY_DYNAMIC_DISPATCH(eam_densities)(list_, a, b, *splines_, type[a] * types() + type[b], scratch_, sums);
    }
  }
  embed(request.symmetry, sums, result);
  HWY_DYNAMIC_DISPATCH(eam_forces)(list_, scratch_, sums);
}

void EamEngine::embed(const Symmetry* symmetry, ForceSums& sums, Evaluation& result) {
  const auto type = types_in(list_);
  auto& densities = scratch_.densities;
  auto& slopes = scratch_.embedding_slopes;
  slopes.resize(list_.atoms());
  const auto embed_orbit = [&](int atom, int size) {
    const auto& table = splines_->embedding[type[list_.species_of(atom)]];
    const double density = densities[atom] / size;
    const double position = std::isfinite(density) ? density * splines_->per_density : 0;
    const int interval = static_cast<int>(std::clamp(position, 0.0, static_cast<double>(table.size() - 1)));
    const double t = std::min(position - interval, 1.0);
    const Cubic& c = table[interval];
    slopes[atom] = ((3 * c[3] * t + 2 * c[2]) * t + c[1]) * splines_->per_density;
    const double excess = std::max(density - splines_->largest_density, 0.0);
    sums.energy += size * (((c[3] * t + c[2]) * t + c[1]) * t + c[0] + slopes[atom] * excess);
    if (slopes[atom] < 0 && excess > splines_->largest_density)
      result.breakdown = "the density is far past the end of the potential's table";
  };
  if (symmetry == nullptr) {
    for (int atom = 0; atom < list_.atoms(); ++atom) embed_orbit(atom, 1);
    return;
  }
  const auto representative = [&](int atom) {
    return symmetry->orbits()[symmetry->orbit_of_atom()[atom]].representative;
  };
  for (int atom = 0; atom < list_.atoms(); ++atom) {
    if (representative(atom) != atom) densities[representative(atom)] += densities[atom];
  }
  for (const auto& orbit : symmetry->orbits()) embed_orbit(orbit.representative, orbit.size);
  for (int atom = 0; atom < list_.atoms(); ++atom) slopes[atom] = slopes[representative(atom)];
}

}  // namespace druse
#endif
