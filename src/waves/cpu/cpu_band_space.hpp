#pragma once

#include <algorithm>
#include <mutex>

#include "waves/cpu/products.hpp"
#include "waves/cpu/projectors.hpp"
#include "waves/cpu/row_sums.hpp"
#include "waves/cpu/transform.hpp"

namespace druse {

/// Blocks in the host's memory. A back end that takes over only some of the work derives from it.
template <class T>
class CpuBandSpace : public BandSpace {
 public:
  CpuBandSpace(const PlaneWaves& waves, std::span<const ProjectorSet> projectors, Team& team)
      : waves_(waves), team_(team), projectors_(waves, projectors, team), kinetic_(kinetic_of<T>(waves)) {}

  [[nodiscard]] BlockPtr upload(const BandMatrix& coefficients) const override {
    auto block = zeros(static_cast<int>(coefficients.rows()), static_cast<int>(coefficients.cols()));
    block->lay_out(coefficients, block->row(0));
    return block;
  }

  [[nodiscard]] BandMatrix download(const Block& block) const override {
    return own(block).matrix_of(own(block).row(0));
  }

  [[nodiscard]] BlockPtr adopt(const Block& foreign, std::span<const int> places) const override {
    const auto* single = dynamic_cast<const LaneBlock<float>*>(&foreign);
    return single != nullptr ? moved(*single, places) : moved(dynamic_cast<const LaneBlock<double>&>(foreign), places);
  }

  [[nodiscard]] BlockPtr apply_potential(const LocalPotential& potential, const Block& psi) const override {
    auto result = std::make_unique<LaneBlock<T>>(waves_.size(), psi.bands());
    const auto grid = pruned(potential.size());
    run_transform(Transform<T>{*grid, own(psi), team_, potential.scaled<T>(), kinetic_.data(), result.get()});
    return result;
  }

  void add_density(const Block& psi, std::span<const double> weights, DensitySum& density) const override {
    const auto grid = pruned(density.size());
    const LargeArray<T> points(density.size().prod());
    auto part = Eigen::ArrayX<T>::Map(points.data(), density.size().prod());
    part.setZero();
    for_each_sign(weights, [&](double sign, std::span<const double> roots) {
      const auto amplitudes = own(psi).in_lanes(roots);
      run_transform(Transform<T>{*grid, own(psi), team_, nullptr, nullptr, nullptr, amplitudes.data(), part.data()});
      if (sign < 0) part = -part;
    });
    density.add(part);
  }

  [[nodiscard]] BandMatrix overlap(const Block& a, const Block& b, bool is_hermitian) const override {
    return overlap_of(own(a), own(b), waves_.is_real, is_hermitian, team_);
  }

  [[nodiscard]] BlockPtr rotate(std::span<const Product> products) const override {
    return sum_of<T>(products, waves_.is_real, team_);
  }

  [[nodiscard]] BlockPtr select(const Block& block, std::span<const int> bands) const override {
    const LaneBlock<T>& from = own(block);
    auto chosen = std::make_unique<LaneBlock<T>>(from.rows(), static_cast<int>(bands.size()));
    if (chosen->bands() < chosen->stride()) chosen->set_zero();
    team_.for_pieces(2 * from.rows(), rows_for_a_thread, [&](int first, int end) {
      for (std::ptrdiff_t half_row = first; half_row < end; ++half_row) {
        const T* values = from.row(0) + half_row * from.stride();
        std::ranges::transform(bands, chosen->row(0) + half_row * chosen->stride(),
                               [&](int band) { return values[band]; });
      }
    });
    return chosen;
  }

  [[nodiscard]] BlockPtr scaled(const Block& block, std::span<const double> weights) const override {
    auto result = std::make_unique<LaneBlock<T>>(own(block).rows(), block.bands());
    const LaneBlock<T>& from = own(block);
    for_each_row(weights, [&](int row, T weight) { row_of(*result, row) = weight * row_of(from, row); });
    return result;
  }

  void combine(double kept, Block& to, double factor, std::span<const double> weights,
               const Block& from) const override {
    LaneBlock<T>& sum = own(to);
    const LaneBlock<T>& added = own(from);
    for_each_row(weights, [&](int row, T weight) {
      row_of(sum, row) = static_cast<T>(kept) * row_of(sum, row) + static_cast<T>(factor * weight) * row_of(added, row);
    });
  }

  [[nodiscard]] double real_trace(const Block& a, const Block& b, std::span<const double> weights) const override {
    const LaneBlock<T>& left = own(a);
    const LaneBlock<T>& right = own(b);
    Eigen::VectorXd parts(waves_.size());
    for_each_row(weights,
                 [&](int row, T weight) { parts[row] = weight * (row_of(left, row) * row_of(right, row)).sum(); });
    return parts.sum();
  }

  void set_projectors(std::span<const ProjectorSet> projectors) override { projectors_.set(projectors); }

  [[nodiscard]] BlockPtr project(const Block& psi) const override { return projectors_.project(own(psi)); }

  [[nodiscard]] BlockPtr times_strengths(const Block& projections) const override {
    return projectors_.times_strengths(own(projections));
  }

  void add_projectors(const Block& amplitudes, Block& psi) const override {
    projectors_.expand(own(amplitudes), own(psi));
  }

  [[nodiscard]] std::vector<ProjectorSlopes> projector_slopes(const Block& psi, const Block& projections,
                                                              std::span<const double> weights) const override {
    return projectors_.slopes(own(psi), pulls_of(*this, projections, weights));
  }

  [[nodiscard]] Eigen::VectorXd kinetic_energies(const Block& psi) const override {
    return row_sums(own(psi), nullptr, nullptr);
  }

  [[nodiscard]] Eigen::VectorXd wave_occupations(const Block& psi, std::span<const double> weights) const override {
    const Eigen::Map<const Eigen::RowVectorXd> by_band(weights.data(), psi.bands());
    const auto re = own(psi).part_of(own(psi).row(0), 0);
    const auto im = own(psi).part_of(own(psi).row(0), 1);
    Eigen::VectorXd occupations(waves_.size());
    for (int wave = 0; wave < waves_.size(); ++wave)
      occupations[wave] = (re.row(wave).cwiseAbs2() + im.row(wave).cwiseAbs2()).template cast<double>().dot(by_band);
    return occupations;
  }

  Eigen::VectorXd precondition(Block& residuals, const Eigen::VectorXd& kinetic_energies) const override {
    const auto levels = own(residuals).in_lanes({kinetic_energies.data(), static_cast<std::size_t>(residuals.bands())});
    return row_sums(own(residuals), levels.data(), &own(residuals));
  }

 protected:
  [[nodiscard]] const PlaneWaves& waves() const { return waves_; }

 private:
  static constexpr int rows_for_a_thread = 1024;

  static const LaneBlock<T>& own(const Block& block) { return dynamic_cast<const LaneBlock<T>&>(block); }
  static LaneBlock<T>& own(Block& block) { return dynamic_cast<LaneBlock<T>&>(block); }

  static std::unique_ptr<LaneBlock<T>> zeros(int rows, int bands) {
    auto block = std::make_unique<LaneBlock<T>>(rows, bands);
    block->set_zero();
    return block;
  }

  template <class Lanes>
  static auto row_of(Lanes& block, int row) {
    return Eigen::ArrayX<T>::Map(block.row(row), 2 * block.stride());
  }

  template <class Work>
  void for_each_row(std::span<const double> weights, const Work& work) const {
    team_.for_pieces(waves_.size(), rows_for_a_thread, [&](int first, int end) {
      for (int row = first; row < end; ++row) work(row, weights.empty() ? T{1} : static_cast<T>(weights[row]));
    });
  }

  template <class From>
  [[nodiscard]] BlockPtr moved(const LaneBlock<From>& from, std::span<const int> places) const {
    auto block = std::make_unique<LaneBlock<T>>(waves_.size(), from.bands());
    team_.for_pieces(waves_.size(), rows_for_a_thread, [&](int first, int end) {
      for (int row = first; row < end; ++row) {
        auto to = Eigen::ArrayX<T>::Map(block->row(row), 2 * from.stride());
        if (places[row] < 0) {
          to.setZero();
        } else {
          to = Eigen::ArrayX<From>::Map(from.row(places[row]), to.size()).template cast<T>();
        }
      }
    });
    return block;
  }

  Eigen::VectorXd row_sums(const LaneBlock<T>& block, const T* levels, LaneBlock<T>* scaled) const {
    Eigen::MatrixX<T> parts =
        Eigen::MatrixX<T>::Zero(padded(block.stride()) + widest_vector, block.rows() / rows_for_a_thread + 1);
    team_.for_pieces(block.rows(), rows_for_a_thread, [&](int first, int end) {
      add_row_sums(
          RowSums<T>{block, first, end, kinetic_.data(), &parts(0, first / rows_for_a_thread), levels, scaled});
    });
    return parts.topRows(block.bands()).template cast<double>().rowwise().sum();
  }

  /// The route to the grid that was last asked for is kept.
  std::shared_ptr<const PrunedGrid<T>> pruned(const IntVec3& size) const {
    const std::scoped_lock lock(mutex_);
    if (!grid_ || grid_->size != size) grid_ = std::make_shared<PrunedGrid<T>>(waves_, size);
    return grid_;
  }

  const PlaneWaves& waves_;
  Team& team_;
  Projectors<T> projectors_;
  std::vector<T> kinetic_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const PrunedGrid<T>> grid_;
};

}  // namespace druse
