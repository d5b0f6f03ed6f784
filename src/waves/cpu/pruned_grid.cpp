#include "waves/cpu/pruned_grid.hpp"

#include "waves/block_layout.hpp"

namespace druse {
namespace {

IntVec3 checked_size(const PlaneWaves& waves, const IntVec3& size) {
  check_grid(waves, size);
  return size;
}

}  // namespace

template <class T>
PrunedGrid<T>::PrunedGrid(const PlaneWaves& waves, const IntVec3& grid)
    : size(checked_size(waves, grid)),
      is_real(waves.is_real),
      has_origin(waves.starts_at_origin()),
      along_x(grid.x()),
      along_y(grid.y()),
      along_z(grid.z()) {
  const auto& bounds = waves.bounds();
  const IntVec3 corner = bounds.first;
  const IntVec3 extent = bounds.second - corner + IntVec3::Ones();
  depth = extent.z();
  opposite_x = waves.opposite(corner).x() - corner.x();

  std::vector<int> slots(static_cast<std::size_t>(depth) * size.y(), -1);
  const auto slot_at = [&](const IntVec3& miller) -> int& {
    return slots[(miller.z() - corner.z()) * size.y() + miller.y() - corner.y()];
  };
  for (int row = 0; row < waves.size(); ++row) {
    const IntVec3& miller = waves.millers[row];
    if (slot_at(miller) < 0 || columns.back().slot != slot_at(miller)) {
      const int slot = slot_at(miller) = column_slots++;
      columns.push_back({row, 0, miller.x() - corner.x(), slot, slot});
    }
    ++columns.back().rows;
  }
  for (Column& column : std::span(columns).first(is_real ? columns.size() : 0)) {
    int& opposite = slot_at(waves.opposite(waves.millers[column.first_row]));
    if (opposite < 0) opposite = column_slots++;
    column.opposite_slot = opposite;
  }

  const auto add_leg = [](Legs& legs, int slot, int zeros) {
    legs.reads.push_back(slot < 0 ? zeros : slot);
    legs.writes.push_back(slot < 0 ? zeros + 1 : slot);
  };
  for (int z = 0; z < depth; ++z) {
    for (const int y : along_y.passes[0].slots) add_leg(y_legs, slots[z * size.y() + y], column_slots);
  }
  for (const int z : along_z.passes[0].slots) add_leg(z_legs, z < depth ? z : -1, depth);
  for (const int x : along_x.outputs) x_outputs.push_back(x * plane_stride());
  for (const int y : along_y.outputs) y_outputs.push_back(y * line_stride());
}

template struct PrunedGrid<float>;
template struct PrunedGrid<double>;

}  // namespace druse
