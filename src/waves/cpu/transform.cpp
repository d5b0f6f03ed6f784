// The fused, pruned 3D transform. See PrunedGrid for the route.
#include "waves/cpu/transform.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "waves/cpu/transform.cpp"
#include <hwy/foreach_target.h>

#include "waves/cpu/lines-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {
namespace {

constexpr int columns_in_a_piece = 32;

constexpr std::size_t cached_bytes = 2e6;  // columns that take more are fetched ahead

enum class Use : std::uint8_t { columns, plane };

template <class T, Use>
T* scratch(std::size_t count) {
  thread_local LargeArray<T> space;
  if (space.size() < count) {
    space = {};
    space = LargeArray<T>(count);
    std::fill_n(space.data(), count, T{0});
  }
  return space.data();
}

/// Takes one vector of complex bands, or two of real ones as a + i b, to real space.
template <class D, class T = hn::TFromD<D>>
class Trip {
 public:
  /// Where real bands run out, `second_band` equals `band`, and b is zero.
  Trip(const Transform<T>& job, int band, int second_band)
      : job_(job),
        grid_(job.grid),
        band_(band),
        second_(second_band - band),
        is_large_(sizeof(Wave<D>) * grid_.size.x() * grid_.plane_stride() > cached_bytes),
        columns_(scratch<T, Use::columns>(slot * grid_.size.x() * grid_.plane_stride())) {}

  void run() const {
    const int columns = static_cast<int>(grid_.columns.size());
    job_.team.for_pieces(columns, columns_in_a_piece, [this](int first, int end) { spread_columns(first, end); });
    job_.team.for_each(grid_.size.x(), [this](int x) { visit_plane(x); });
    if (job_.result == nullptr) return;
    job_.team.for_pieces(columns, columns_in_a_piece, [this](int first, int end) { collect_columns(first, end); });
  }

 private:
  using Column = typename PrunedGrid<T>::Column;
  static constexpr std::ptrdiff_t slot = Wave<D>::slot;
  static constexpr T root_half = std::numbers::sqrt2_v<T> / 2;

  /// The scratch lines of a column and of its opposite, which on the x axis are the same.
  [[nodiscard]] std::pair<T*, T*> lines_of(const Column& column, T* space) const {
    return {space, column.slot == column.opposite_slot ? space : space + slot * grid_.size.x()};
  }

  [[nodiscard]] Route<T> spread_route(int column_slot) const {
    return {columns_ + slot * column_slot, grid_.x_outputs.data(), is_large_ ? 2 : 0};
  }

  void spread_columns(int first, int end) const {
    T* space = scratch<T, Use::plane>(2 * slot * grid_.size.x());
    const int stride = job_.psi.stride();
    const bool is_weighted = job_.amplitudes != nullptr;
    const auto weight_a = is_weighted ? hn::LoadU(D(), job_.amplitudes + band_) : hn::Set(D(), 1);
    auto weight_b = is_weighted ? hn::LoadU(D(), job_.amplitudes + band_ + second_) : hn::Set(D(), 1);
    if (second_ == 0) weight_b = hn::Zero(D());
    for (const Column& column : std::span(grid_.columns).subspan(first, end - first)) {
      const auto [own, opposite] = lines_of(column, space);
      for (T* at = own; at < opposite + slot * grid_.size.x(); at += slot) Wave<D>::zero().store(at);
      for (int i = 0, x = column.first_x; i < column.rows; ++i, ++x) {
        const T* row = job_.psi.row(column.first_row + i) + band_;
        if (!grid_.is_real) {
          (Wave<D>::at(row, stride) * weight_a).store(own + slot * x);
          continue;
        }
        const T share = column.first_row + i == 0 && grid_.has_origin ? 1 : root_half;
        const auto a = Wave<D>::at(row, stride) * weight_a * share;
        const auto b = Wave<D>::at(row + second_, stride) * weight_b * share;
        a.plus_i(b).store(own + slot * x);
        Wave<D>{a.re + b.im, b.re - a.im}.store(opposite + slot * (grid_.opposite_x - x));
      }
      const Line<D> line(grid_.along_x, own);
      line.forward(line.inside(), spread_route(column.slot));
      if (own == opposite) continue;
      const Line<D> opposite_line(grid_.along_x, opposite);
      opposite_line.forward(opposite_line.inside(), spread_route(column.opposite_slot));
    }
  }

  void collect_columns(int first, int end) const {
    T* space = scratch<T, Use::plane>(2 * slot * grid_.size.x());
    const int stride = job_.psi.stride();
    for (const Column& column : std::span(grid_.columns).subspan(first, end - first)) {
      const auto [own, opposite] = lines_of(column, space);
      const Line<D> line(grid_.along_x, own);
      line.backward(spread_route(column.slot), line.inside());
      const Line<D> opposite_line(grid_.along_x, opposite);
      if (own != opposite) opposite_line.backward(spread_route(column.opposite_slot), opposite_line.inside());
      for (int i = 0, x = column.first_x; i < column.rows; ++i, ++x) {
        const int row = column.first_row + i;
        const T* psi = job_.psi.row(row) + band_;
        T* result = job_.result->row(row) + band_;
        auto a = Wave<D>::at(own + slot * x);
        if (grid_.is_real) {
          const T share = row == 0 && grid_.has_origin ? T{0.5} : root_half;
          const auto other = Wave<D>::at(opposite + slot * (grid_.opposite_x - x));
          const auto b = Wave<D>{a.im + other.im, other.re - a.re} * share;
          (b + Wave<D>::at(psi + second_, stride) * job_.kinetic[row]).store(result + second_, stride);
          a = Wave<D>{a.re + other.re, a.im - other.im} * share;
        }
        (a + Wave<D>::at(psi, stride) * job_.kinetic[row]).store(result, stride);
      }
    }
  }

  void visit_plane(int x) const {
    const int ny = grid_.size.y();
    const int nz = grid_.size.z();
    const std::ptrdiff_t line_stride = slot * grid_.line_stride();
    const std::ptrdiff_t longest = slot * padded(std::max(ny, nz));
    T* line_space = scratch<T, Use::plane>(2 * longest + ny * line_stride);
    T* squares = line_space + longest;
    T* plane = squares + longest;
    T* columns = columns_ + slot * x * grid_.plane_stride();
    const Line<D> along_y(grid_.along_y, line_space);
    const Line<D> along_z(grid_.along_z, line_space);

    Wave<D>::zero().store(columns + slot * grid_.column_slots);
    for (int z = 0; z < grid_.depth; ++z)
      along_y.forward({columns, &grid_.y_legs.reads[z * ny], is_large_ ? ny : 0},
                      {plane + slot * z, grid_.y_outputs.data()});
    for (int y = 0; y < ny; ++y) {
      T* line = plane + y * line_stride;
      const std::size_t point = (static_cast<std::size_t>(x) * ny + y) * nz;
      Wave<D>::zero().store(line + slot * grid_.depth);
      if (job_.result != nullptr) {
        along_z.through_potential({line, grid_.z_legs.reads.data()}, job_.potential + point,
                                  {line, grid_.z_legs.writes.data()});
      } else {
        along_z.to_squares({line, grid_.z_legs.reads.data()}, squares);
        add_lane_sums(squares, nz, job_.density + point);
      }
    }
    for (int z = 0; z < grid_.depth && job_.result != nullptr; ++z)
      along_y.backward({plane + slot * z, grid_.y_outputs.data()}, {columns, &grid_.y_legs.writes[z * ny]});
  }

  /// The sums over the lanes of `Points` vectors, side by side in one vector.
  template <int Points>
  static HWY_INLINE hn::Vec<D> lane_sums(const T* vectors) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (Points > 1) {
      const auto low = lane_sums<Points / 2>(vectors);
      const auto high = lane_sums<Points / 2>(vectors + Points / 2 * width<D>);
      return hn::ConcatEven(D(), high, low) + hn::ConcatOdd(D(), high, low);
    }
#endif
    return hn::LoadU(D(), vectors);
  }

  static HWY_INLINE void add_lane_sums(const T* squares, int points, T* sums) {
    int point = 0;
    for (; point + width<D> <= points; point += width<D>)
      hn::StoreU(hn::LoadU(D(), sums + point) + lane_sums<width<D>>(squares + point * width<D>), D(), sums + point);
    if (point == points) return;
    std::array<T, width<D>> last;
    hn::StoreU(lane_sums<width<D>>(squares + point * width<D>), D(), last.data());
    for (int i = 0; point + i < points; ++i) sums[point + i] += last[i];
  }

  const Transform<T>& job_;
  const PrunedGrid<T>& grid_;
  int band_;
  int second_;
  bool is_large_;
  T* columns_;
};

template <class T>
void transform(const Transform<T>& job) {
  int end = job.psi.stride();
  while (job.amplitudes != nullptr && end > 0 && job.amplitudes[end - 1] == 0) --end;
  end = padded(end, width<RowTag<T>>);
  const int vectors = job.grid.is_real ? 2 : 1;
  int band = 0;
  for (; band + vectors * lanes<T> <= end; band += vectors * lanes<T>)
    Trip<Tag<T>>(job, band, band + (vectors - 1) * lanes<T>).run();
  for (constexpr int narrow = width<RowTag<T>>; band < end; band += vectors * narrow)
    Trip<RowTag<T>>(job, band, std::min(band + (vectors - 1) * narrow, end - narrow)).run();
}

}  // namespace

void transform_float(const Transform<float>& job) { transform(job); }
void transform_double(const Transform<double>& job) { transform(job); }

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(transform_float);
HWY_EXPORT(transform_double);

void run_transform(const Transform<float>& transform) { HWY_DYNAMIC_DISPATCH(transform_float)(transform); }
void run_transform(const Transform<double>& transform) { HWY_DYNAMIC_DISPATCH(transform_double)(transform); }

}  // namespace druse
#endif
