#include "engines/molecular/pairs/cluster_grid.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "engines/molecular/topology.hpp"

namespace druse::molecular {
namespace {

constexpr int farthest_shift = 3;  // enough for a reach of up to the box's edges
constexpr int shifts_on_an_axis = 2 * farthest_shift + 1;
constexpr float unbounded = std::numeric_limits<float>::max();
constexpr ClusterGrid::Bounds no_bounds = {Point{unbounded, unbounded, unbounded, 0},
                                           Point{-unbounded, -unbounded, -unbounded, 0}};

void widen(ClusterGrid::Bounds& bounds, Point low, Point high) {
  bounds = {low < bounds.low ? low : bounds.low, high > bounds.high ? high : bounds.high};
}

int code_of_shift(Point shift) {
  return static_cast<int>(dot(shift + farthest_shift, Point{1, shifts_on_an_axis, square(shifts_on_an_axis), 0}));
}

/// Where part `part` of `parts` equal ones starts.
int part_start(int count, int parts, int part) { return static_cast<int>(std::int64_t{count} * part / parts); }

}  // namespace

/// A counting sort, with about one entry in a bin. The order within a bin is left as it is.
void ClusterGrid::sort_along(int axis, int first, int end, float edge) {
  end = std::min(end, static_cast<int>(entries_.size()));
  const int bins = 2 * (end - first);
  const float scale = static_cast<float>(bins) / edge;
  const auto bin_of = [&](const Entry& entry) {
    return std::clamp(static_cast<int>(entry.position[axis] * scale), 0, bins - 1);
  };
  std::vector<int> starts(bins + 1);
  for (int i = first; i < end; ++i) ++starts[bin_of(entries_[i]) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (int i = first; i < end; ++i) spare_entries_[first + starts[bin_of(entries_[i])]++] = entries_[i];
  std::copy(spare_entries_.begin() + first, spare_entries_.begin() + end, entries_.begin() + first);
}

void ClusterGrid::sort(std::span<const Point> positions, std::span<const int> ranks, const Mat3& box, float reach,
                       Team& team) {
  const int count = static_cast<int>(positions.size());
  const Box periodic(box);
  const Point edges = periodic.edges();
  real_clusters = clusters = (count + size - 1) / size;
  entries_.resize(count);
  spare_entries_.resize(count);
  turns.resize(count);
  slots.resize(count);
  atoms.resize(padded(real_clusters * size));
  column_of_.resize(real_clusters);
  for (Extents* both : {&extents[0], &extents[1], &extents[2], &envelope}) {
    grow(both->low, clusters + widest_vector);
    grow(both->high, clusters + widest_vector);
  }
  team.for_pieces(count, atoms_for_a_thread, [&](int first, int end) {
    for (int atom = first; atom < end; ++atom) {
      turns[atom] = periodic.turns_into_brick(positions[atom]);
      const Point inside = positions[atom] + periodic.vector(turns[atom]);
      entries_[atom] = {{inside[0], inside[1], inside[2]}, atom};
    }
  });
  sort_along(2, 0, count, edges[2]);

  const double side = 1.08 * std::cbrt(box.determinant() / real_clusters);
  const int slab_count = std::clamp(static_cast<int>(std::lround(edges[2] / side)), 1, real_clusters);
  const int across = std::clamp(static_cast<int>(std::lround(edges[1] / side)), 1, real_clusters / slab_count);
  real_columns = slab_count * across;
  columns.resize(real_columns);
  slabs.resize(slab_count);
  const auto first_cluster = [&](int column) { return part_start(real_clusters, real_columns, column); };
  team.for_each(slab_count, [&](int slab) {
    sort_along(1, size * first_cluster(slab * across), size * first_cluster((slab + 1) * across), edges[1]);
    Bounds bounds = no_bounds;
    for (int i = slab * across; i < (slab + 1) * across; ++i) {
      columns[i] = {first_cluster(i), first_cluster(i + 1), no_bounds, first_cluster(i), 0};
      sort_along(0, size * columns[i].first, size * columns[i].end, edges[0]);
      fill_column(columns[i], ranks);
      std::fill(column_of_.begin() + columns[i].first, column_of_.begin() + columns[i].end, i);
      widen(bounds, columns[i].bounds.low, columns[i].bounds.high);
    }
    slabs[slab] = {slab * across, (slab + 1) * across, bounds.low[2], bounds.high[2]};
  });
  std::fill(atoms.begin() + count, atoms.end(), atoms[count - 1]);
  add_images(box, reach);
}

void ClusterGrid::fill_column(Column& column, std::span<const int> ranks) {
  for (int cluster = column.first; cluster < column.end; ++cluster) {
    const int first = cluster * size;
    const int end = std::min(first + size, static_cast<int>(entries_.size()));
    Bounds bounds = no_bounds;
    for (int i = first; i < end; ++i) {
      const auto& [position, atom] = entries_[i];
      const Point point{position[0], position[1], position[2], 0};
      widen(bounds, point, point);
      int slot = first;
      for (int other = first; other < end; ++other)
        slot += 2 * ranks[entries_[other].atom] + (other < i ? 1 : 0) > 2 * ranks[atom] ? 1 : 0;
      atoms[slot] = atom;
      slots[atom] = slot;
    }
    for (int axis = 0; axis < 3; ++axis) {
      extents[axis].low[cluster] = bounds.low[axis];
      extents[axis].high[cluster] = bounds.high[axis];
    }
    widen(column.bounds, bounds.low, bounds.high);
    envelope.high[cluster] = column.bounds.high[0];
  }
  float lowest = unbounded;
  for (int cluster = column.end - 1; cluster >= column.first; --cluster)
    envelope.low[cluster] = lowest = std::min(lowest, extents[0].low[cluster]);
}

void ClusterGrid::add_images(const Mat3& box, float reach) {
  const Box periodic(box);
  const Point margin{reach, reach, reach, 0};
  const Bounds near{-margin, periodic.edges() + margin};
  const int real_slabs = static_cast<int>(slabs.size());
  const int none = code_of_shift(Point{});
  shifts = {Point{}};
  shift_index_.assign(2 * none + 1, -1);
  image_column_.assign(real_columns, -1);
  for (int code = none + 1; code <= 2 * none; ++code) {
    const IntVec3 digits(code % shifts_on_an_axis, code / shifts_on_an_axis % shifts_on_an_axis,
                         code / square(shifts_on_an_axis));
    const Point shift = narrowed(digits.cast<double>().array() - farthest_shift);
    const Point offset = periodic.vector(shift);
    if ((widened(offset).cwiseAbs() - widened(near.high)).maxCoeff() > 0) continue;
    shift_index_[code] = static_cast<int>(shifts.size());
    shifts.push_back(shift);
    for (int real = 0; real < real_slabs; ++real) {
      const Slab source = slabs[real];
      const int first = static_cast<int>(columns.size());
      for (int column = source.first; column < source.end; ++column) add_image(column, offset, near);
      if (first < std::ssize(columns))
        slabs.push_back({first, static_cast<int>(columns.size()), source.low + offset[2], source.high + offset[2]});
    }
  }
}

void ClusterGrid::add_image(int real_column, Point offset, const Bounds& near) {
  image_column_.push_back(-1);
  const Column source = columns[real_column];
  const Bounds bounds{source.bounds.low + offset, source.bounds.high + offset};
  for (int axis = 0; axis < 3; ++axis) {
    if (bounds.low[axis] > near.high[axis] || bounds.high[axis] < near.low[axis]) return;
  }
  int first = source.first;
  int end = source.end;
  while (first < end && envelope.high[first] + offset[0] < near.low[0]) ++first;
  while (first < end && envelope.low[end - 1] + offset[0] > near.high[0]) --end;
  image_column_.back() = static_cast<int>(columns.size());
  columns.push_back({clusters, clusters + end - first, bounds, first, static_cast<int>(shifts.size()) - 1});
  for (int axis = 0; axis < 4; ++axis) {
    Extents& both = axis < 3 ? extents[axis] : envelope;
    for (auto* values : {&both.low, &both.high}) {
      grow(*values, clusters + end - first + widest_vector);
      std::transform(values->begin() + first, values->begin() + end, values->begin() + clusters,
                     [by = offset[axis % 3]](float value) { return value + by; });
    }
  }
  clusters += end - first;
}

int ClusterGrid::image_of(int cluster, Point shift) const {
  if (dot(shift, shift) == 0) return cluster;
  if (widened(shift).cwiseAbs().maxCoeff() > farthest_shift) return -1;
  const int index = shift_index_[code_of_shift(shift)];
  const int column = index < 0 ? -1 : image_column_[index * real_columns + column_of_[cluster]];
  if (column < 0) return -1;
  const int image = columns[column].first + cluster - columns[column].source;
  return image >= columns[column].first && image < columns[column].end ? image : -1;
}

}  // namespace druse::molecular
