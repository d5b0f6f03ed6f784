#include "waves/gpu/device_projectors.hpp"

namespace druse::gpu {
namespace {

constexpr double most_matrix_bytes = 4e8;

std::uint64_t fixed_turns(double turns) {
  return static_cast<std::uint64_t>(std::llround(0x1p62 * centred(turns))) * 4;
}

}  // namespace

template <class T>
DeviceProjectors<T>::DeviceProjectors(DevicePtr device, const PlaneWaves& waves)
    : device_(std::move(device)),
      waves_(waves),
      millers_(Buffer<int>::holding(device_, std::span(waves.millers[0].data(), 3 * waves.millers.size()))) {}

template <class T>
void DeviceProjectors<T>::set(std::span<const ProjectorSet> sets) {
  kinds_.clear();
  std::vector<double> strengths;
  for (const ProjectorSet& set : sets) {
    const int shapes = static_cast<int>(set.shapes.rows());
    const int first_row = static_cast<int>(strengths.size());
    std::vector<std::uint64_t> turns;
    for (const Vec3& position : set.positions) {
      for (const double part : {position.x(), position.y(), position.z(), waves_.k.dot(position)})
        turns.push_back(fixed_turns(part));
      strengths.insert(strengths.end(), set.strengths.begin(), set.strengths.end());
    }
    kinds_.push_back({shapes > 0 ? static_cast<int>(set.positions.size()) : 0, shapes, set.even_shapes, first_row,
                      Buffer<std::uint64_t>::holding(device_, turns),
                      Buffer<T>::holding(device_, weighted_shapes<T>(set, waves_))});
  }
  strengths_ = uploaded<T>(device_, strengths);
}

template <class T>
template <class Visit>
void DeviceProjectors<T>::for_each_batch(const Kind& kind, const Visit& visit) const {
  const int most =
      1 + static_cast<int>(most_matrix_bytes / (4.0 * sizeof(T) * waves_.size() * std::max(kind.shapes, 1)));
  for (int first = 0; first < kind.atoms; first += most) {
    visit(AtomProjectors<T>{waves_.size(), kind.shapes, kind.even_shapes, std::min(most, kind.atoms - first),
                            waves_.is_real, millers_.data(), kind.turns.data() + std::ptrdiff_t{4} * first,
                            kind.shape_values.data()},
          first);
  }
}

template <class T>
void DeviceProjectors<T>::apply(const DeviceBlock<T>& psi, const DeviceBlock<T>& projections,
                                bool is_to_orbitals) const {
  const int parts = waves_.is_real ? 1 : 2;
  const int halves = 2 * waves_.size();
  const int stride = psi.stride();
  if (!is_to_orbitals) projections.values.clear();
  for (const Kind& kind : kinds_) {
    for_each_batch(kind, [&](const AtomProjectors<T>& some, int first) {
      const int columns = parts * some.atoms * some.shapes;
      const Buffer<T> matrix(device_, std::size_t{1} * halves * columns);
      launch(*device_, FillProjectors<T>{some, matrix.data()}, std::int64_t{some.waves} * some.atoms * some.shapes);
      T* const own = projections.row(kind.first_row + first * kind.shapes);
      const int own_stride = 2 * stride / parts;
      device_->multiply(is_to_orbitals ? MatrixProduct<T>{false, halves, stride, columns, matrix.data(), columns, own,
                                                          own_stride, 1, psi.row(0), stride}
                                       : MatrixProduct<T>{true, columns, stride, halves, matrix.data(), columns,
                                                          psi.row(0), stride, 0, own, own_stride});
    });
  }
}

template <class T>
std::vector<ProjectorSlopes> DeviceProjectors<T>::slopes(const DeviceBlock<T>& psi, const BandMatrix& pulls) const {
  constexpr int pieces = PositionSlopes<T>::pieces;
  std::vector<double> own_indices;
  for (const IntVec3& miller : waves_.millers) {
    for (int axis = 0; axis < 3; ++axis) own_indices.push_back(miller[axis] + waves_.k[axis]);
  }
  const Buffer<T> indices = uploaded<T>(device_, own_indices);
  std::vector<ProjectorSlopes> all;
  for (const Kind& kind : kinds_) {
    const Buffer<T> by_shape(device_, kind.shape_values.size());
    const Buffer<T> by_position(device_, std::size_t{3} * pieces * kind.atoms);
    by_shape.clear();
    for_each_batch(kind, [&](const AtomProjectors<T>& some, int first) {
      const std::array product = {
          Product{&psi, pulls.middleCols(kind.first_row + first * kind.shapes, some.atoms * kind.shapes)}};
      const auto pulled = sum_on<T>(device_, product, waves_.is_real);
      launch(*device_, ShapeSlopes<T>{some, pulled->to_read(), by_shape.data()}, by_shape.size());
      launch(*device_,
             PositionSlopes<T>{some, pulled->to_read(), indices.data(), by_position.data() + 3 * pieces * first},
             pieces * some.atoms);
    });
    ProjectorSlopes& own = all.emplace_back(
        ProjectorSlopes{std::vector<Vec3>(kind.atoms, Vec3::Zero()), Eigen::MatrixXd(kind.shapes, waves_.size())});
    for (int i = 0; const T value : by_shape.downloaded()) {
      own.by_shape.data()[i] = 2 * std::sqrt(waves_.multiplicity(i / kind.shapes)) * value;
      ++i;
    }
    for (int i = 0; const T value : by_position.downloaded()) {
      own.by_position[i / (3 * pieces)] -= 2 * double{value} * waves_.reciprocal.col(i % 3);
      ++i;
    }
  }
  return all;
}

template class DeviceProjectors<float>;
template class DeviceProjectors<double>;

}  // namespace druse::gpu
