#include "waves/fourier_grid.hpp"

namespace druse {
namespace {

auto rows_of(RealTransform& transform) {
  const IntVec3& size = transform.size();
  return Eigen::ArrayXXd::Map(transform.values().data(), size.z(), Eigen::Index{size.x()} * size.y(),
                              Eigen::OuterStride<>(transform.row_length()));
}

Complex* coefficients_of(RealTransform& transform) { return reinterpret_cast<Complex*>(transform.values().data()); }

}  // namespace

FourierGrid::FourierGrid(const PlaneWaves& waves, const IntVec3& size, Team& team)
    : size_(size), team_(team), places_(waves.size(), -1) {
  const int row_length = borrow()->row_length() / 2;
  const auto place_of = [&](const IntVec3& m) {
    return ((m.x() < 0 ? m.x() + size.x() : m.x()) * size.y() + (m.y() < 0 ? m.y() + size.y() : m.y())) * row_length +
           m.z();
  };
  for (int wave = 0; wave < waves.size(); ++wave) {
    const IntVec3& miller = waves.millers[wave];
    if ((2 * miller.array().abs() >= size.array()).any()) continue;
    places_[wave] = place_of(miller);
    if (miller.z() == 0) opposites_.emplace_back(wave, place_of(-miller));
  }
}

std::shared_ptr<RealTransform> FourierGrid::borrow() const {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<RealTransform>(size_, 0));
  RealTransform* transform = idle_.back().release();
  idle_.pop_back();
  return {transform, [this](RealTransform* returned) {
            const std::scoped_lock again(mutex_);
            idle_.emplace_back(returned);
          }};
}

Eigen::ArrayXd FourierGrid::values(const Eigen::VectorXcd& coefficients) const {
  const auto transform = borrow();
  std::ranges::fill(transform->values(), 0.0);
  Complex* grid = coefficients_of(*transform);
  for (int wave = 0; wave < coefficients.size(); ++wave) {
    if (places_[wave] >= 0) grid[places_[wave]] = coefficients[wave];
  }
  for (const auto& [wave, place] : opposites_) grid[place] = std::conj(coefficients[wave]);
  transform->to_values(team_);
  Eigen::ArrayXd values(size_.prod());
  Eigen::ArrayXXd::Map(values.data(), size_.z(), values.size() / size_.z()) = rows_of(*transform);
  return values;
}

Eigen::VectorXcd FourierGrid::coefficients(const Eigen::ArrayXd& values) const {
  const auto transform = borrow();
  rows_of(*transform) = Eigen::ArrayXXd::Map(values.data(), size_.z(), values.size() / size_.z());
  transform->to_coefficients(team_);
  const Complex* grid = coefficients_of(*transform);
  const double normaliser = 1.0 / size_.prod();
  Eigen::VectorXcd coefficients(std::ssize(places_));
  for (int wave = 0; wave < coefficients.size(); ++wave)
    coefficients[wave] = places_[wave] < 0 ? 0 : normaliser * grid[places_[wave]];
  return coefficients;
}

}  // namespace druse
