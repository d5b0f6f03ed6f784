#include "waves/gpu/device_matrices.hpp"
#include "waves/gpu/device_projectors.hpp"
#include "waves/gpu/device_transform.hpp"
#include "waves/real_transform.hpp"

namespace druse::gpu {
namespace {

template <class T>
class DeviceSpace final : public BandSpace {
 public:
  DeviceSpace(DevicePtr device, const PlaneWaves& waves, std::span<const ProjectorSet> projectors)
      : device_(std::move(device)),
        waves_(waves),
        projectors_(device_, waves),
        kinetic_(Buffer<T>::holding(device_, kinetic_of<T>(waves))) {
    projectors_.set(projectors);
  }

  [[nodiscard]] BlockPtr upload(const BandMatrix& coefficients) const override {
    auto block = made(static_cast<int>(coefficients.rows()), static_cast<int>(coefficients.cols()));
    std::vector<T> values(block->size());
    block->lay_out(coefficients, values.data());
    device_->upload(block->row(0), values.data(), values.size() * sizeof(T));
    return block;
  }

  [[nodiscard]] BandMatrix download(const Block& block) const override {
    return own(block).matrix_of(own(block).values.downloaded().data());
  }

  [[nodiscard]] BlockPtr adopt(const Block& foreign, std::span<const int> places) const override {
    const auto* single = dynamic_cast<const DeviceBlock<float>*>(&foreign);
    return single != nullptr ? moved(*single, places) : moved(DeviceBlock<double>::of(foreign), places);
  }

  [[nodiscard]] BlockPtr apply_potential(const LocalPotential& potential, const Block& psi) const override {
    auto result = made(waves_.size(), psi.bands());
    const auto values = Buffer<T>::holding(device_, std::span(potential.scaled<T>(), potential.size().prod()));
    transform_to(potential.size())->apply_potential(own(psi), values.data(), kinetic_.data(), *result);
    return result;
  }

  void add_density(const Block& psi, std::span<const double> weights, DensitySum& density) const override {
    const Buffer<T> points(device_, density.size().prod());
    for_each_sign(weights, [&](double sign, std::span<const double> roots) {
      points.clear();
      transform_to(density.size())
          ->add_density(own(psi), uploaded<T>(device_, roots).data(), static_cast<int>(roots.size()), points.data());
      density.add(static_cast<T>(sign) * Eigen::ArrayX<T>::Map(points.downloaded().data(), points.size()));
    });
  }

  [[nodiscard]] BandMatrix overlap(const Block& a, const Block& b, bool is_hermitian) const override {
    const int parts = waves_.is_real ? 1 : 2;
    const std::vector<T> product = real_product(device_, own(a), own(b), waves_.is_real).downloaded();
    return overlap_from(
        RowMajor<T>::Map(product.data(), parts * own(a).stride(), parts * own(b).stride()).template cast<double>(),
        own(a), own(b), waves_.is_real, is_hermitian);
  }

  [[nodiscard]] std::unique_ptr<SubspaceMatrices> subspace_matrices(
      const SubspaceMatrices::Shape& shape) const override {
    return std::make_unique<DeviceMatrices<T>>(device_, shape);
  }

  [[nodiscard]] BlockPtr rotate(std::span<const Product> products) const override {
    return sum_on<T>(device_, products, waves_.is_real);
  }

  [[nodiscard]] BlockPtr select(const Block& block, std::span<const int> bands) const override {
    auto chosen = made(own(block).rows(), static_cast<int>(bands.size()));
    std::vector<int> columns(chosen->stride(), -1);
    std::ranges::copy(bands, columns.begin());
    mix(*chosen, own(block), {.factor = 1, .bands = Buffer<int>::holding(device_, columns).data()});
    return chosen;
  }

  [[nodiscard]] BlockPtr scaled(const Block& block, std::span<const double> weights) const override {
    auto result = made(own(block).rows(), block.bands());
    combine(0, *result, 1, weights, block);
    return result;
  }

  void combine(double kept, Block& to, double factor, std::span<const double> weights,
               const Block& from) const override {
    const Buffer<T> own_weights = weights.empty() ? Buffer<T>() : uploaded<T>(device_, weights);
    mix(own(to), own(from),
        {.kept = static_cast<T>(kept), .factor = static_cast<T>(factor), .weights = own_weights.data()});
  }

  [[nodiscard]] double real_trace(const Block& a, const Block& b, std::span<const double> weights) const override {
    const Eigen::VectorXd sums = along_rows(own(a), own(b), nullptr);
    return weights.empty() ? sums.sum() : sums.dot(Eigen::VectorXd::Map(weights.data(), sums.size()));
  }

  void set_projectors(std::span<const ProjectorSet> projectors) override { projectors_.set(projectors); }

  [[nodiscard]] BlockPtr project(const Block& psi) const override {
    auto projections = made(projectors_.count(), psi.bands());
    projectors_.apply(own(psi), *projections, false);
    return projections;
  }

  [[nodiscard]] BlockPtr times_strengths(const Block& projections) const override {
    auto result = made(projectors_.count(), projections.bands());
    mix(*result, own(projections), {.factor = 1, .weights = projectors_.strengths()});
    return result;
  }

  void add_projectors(const Block& amplitudes, Block& psi) const override {
    projectors_.apply(own(psi), own(amplitudes), true);
  }

  [[nodiscard]] std::vector<ProjectorSlopes> projector_slopes(const Block& psi, const Block& projections,
                                                              std::span<const double> weights) const override {
    return projectors_.slopes(own(psi), pulls_of(*this, projections, weights));
  }

  [[nodiscard]] Eigen::VectorXd kinetic_energies(const Block& psi) const override {
    return down_rows(own(psi), nullptr);
  }

  [[nodiscard]] Eigen::VectorXd wave_occupations(const Block& psi, std::span<const double> weights) const override {
    return along_rows(own(psi), own(psi), uploaded<T>(device_, weights, own(psi).stride()).data());
  }

  Eigen::VectorXd precondition(Block& residuals, const Eigen::VectorXd& kinetic_energies) const override {
    const std::span levels(kinetic_energies.data(), residuals.bands());
    return down_rows(own(residuals), uploaded<T>(device_, levels, own(residuals).stride()).data());
  }

 private:
  static const DeviceBlock<T>& own(const Block& block) { return DeviceBlock<T>::of(block); }

  [[nodiscard]] std::unique_ptr<DeviceBlock<T>> made(int rows, int bands) const {
    return std::make_unique<DeviceBlock<T>>(device_, rows, bands);
  }

  template <class From>
  void mix(const DeviceBlock<T>& to, const DeviceBlock<From>& from, MixRows<T, std::type_identity_t<From>> job) const {
    job.to = to.to_write();
    job.from = from.to_read();
    launch(*device_, job, to.size());
  }

  template <class From>
  [[nodiscard]] BlockPtr moved(const DeviceBlock<From>& from, std::span<const int> places) const {
    auto block = made(waves_.size(), from.bands());
    mix(*block, from, {.factor = 1, .places = Buffer<int>::holding(device_, places).data()});
    return block;
  }

  [[nodiscard]] Eigen::VectorXd along_rows(const DeviceBlock<T>& a, const DeviceBlock<T>& b, const T* weights) const {
    const Buffer<T> sums(device_, a.rows());
    launch(*device_, SumAlongRows<T>{a.to_read(), b.to_read(), weights, sums.data()}, a.rows());
    return Eigen::VectorX<T>::Map(sums.downloaded().data(), a.rows()).template cast<double>();
  }

  [[nodiscard]] Eigen::VectorXd down_rows(const DeviceBlock<T>& block, const T* levels) const {
    const Buffer<T> sums(device_,
                         std::size_t{1} * block.stride() * (block.rows() / SumDownRows<T>::rows_in_a_piece + 1));
    launch(*device_, SumDownRows<T>{block.to_write(), block.rows(), kinetic_.data(), levels, sums.data()}, sums.size());
    Eigen::VectorXd totals = Eigen::VectorXd::Zero(block.stride());
    for (int i = 0; const T part : sums.downloaded()) totals[i++ % block.stride()] += part;
    return totals.head(block.bands());
  }

  /// The route to the grid that was last asked for is kept.
  [[nodiscard]] std::shared_ptr<const DeviceTransform<T>> transform_to(const IntVec3& size) const {
    const std::scoped_lock lock(mutex_);
    if (!transform_ || transform_->size() != size)
      transform_ = std::make_shared<DeviceTransform<T>>(device_, waves_, size);
    return transform_;
  }

  DevicePtr device_;
  const PlaneWaves& waves_;
  DeviceProjectors<T> projectors_;
  Buffer<T> kinetic_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const DeviceTransform<T>> transform_;
};

class DeviceBandEngine final : public BandEngine {
 public:
  explicit DeviceBandEngine(DevicePtr device) : device_(std::move(device)) {}

  [[nodiscard]] bool supports(Precision /*precision*/) const override { return true; }
  [[nodiscard]] IntVec3 grid_from(const IntVec3& least) const override { return least.unaryExpr(&smooth_size); }
  [[nodiscard]] int band_multiple() const override { return lane_multiple; }

  [[nodiscard]] std::unique_ptr<BandSpace> space(const PlaneWaves& waves, std::span<const ProjectorSet> projectors,
                                                 Precision precision) const override {
    if (precision == Precision::single) return std::make_unique<DeviceSpace<float>>(device_, waves, projectors);
    return std::make_unique<DeviceSpace<double>>(device_, waves, projectors);
  }

 private:
  DevicePtr device_;
};

}  // namespace
}  // namespace druse::gpu

std::unique_ptr<druse::BandEngine> druse::gpu_band_engine(gpu::DevicePtr device) {
  return std::make_unique<gpu::DeviceBandEngine>(std::move(device));
}
