#include "engines/dft/mixer.hpp"

#include <Eigen/Cholesky>
#include <numbers>

namespace druse {
namespace {

constexpr double regularisation = 1e-4;
constexpr double magnetic_boost = 1.3;  // nothing screens a change of moment

/// (up, down) to (up + down, up - down), which is its own inverse but for a factor of 2.
Field sum_and_difference(const Field& field) {
  if (field.cols() == 1) return field;
  Field result(field.rows(), 2);
  result << field.col(0) + field.col(1), field.col(0) - field.col(1);
  return result;
}

}  // namespace

Mixer::Mixer(const DensityBasis& basis, int spins) : basis_(basis), metric_(basis.size(), spins) {
  metric_.col(0) = basis.coulomb;
  if (spins == 2) metric_.col(1) = 1 / std::numbers::pi;
  metric_.colwise() *= basis.cell.volume / 2 * basis.multiplicities;
}

double Mixer::product(const Field& a, const Field& b) const {
  return (metric_ * (a.real().array() * b.real().array() + a.imag().array() * b.imag().array())).sum();
}

double Mixer::error_of(const Field& residual) const {
  const Field parts = sum_and_difference(residual);
  return product(parts, parts);
}

void Mixer::forget() {
  break_off();
  changes_.clear();
  products_.resize(0, 0);
}

Field Mixer::next(const Field& input, const Field& output, const Settings& settings) {
  Step now{sum_and_difference(input), sum_and_difference(output - input)};
  if (last_.input.size() > 0) {
    if (changes_.size() == remembered_steps) {
      changes_.pop_front();
      products_ = products_.bottomRightCorner(remembered_steps - 1, remembered_steps - 1).eval();
    }
    const Step change{now.input - last_.input, now.residual - last_.residual};
    const double size = std::sqrt(product(change.residual, change.residual));
    if (size > 0) {
      changes_.push_back({change.input / size, change.residual / size});
      const auto newest = std::ssize(changes_) - 1;
      products_.conservativeResize(newest + 1, newest + 1);
      for (int i = 0; i <= newest; ++i)
        products_(i, newest) = products_(newest, i) = product(changes_[i].residual, changes_.back().residual);
    }
  }
  last_ = now;

  Eigen::VectorXd along(std::ssize(changes_));
  for (int i = 0; i < along.size(); ++i) along[i] = product(changes_[i].residual, now.residual);
  along =
      (products_ + regularisation * Eigen::MatrixXd::Identity(along.size(), along.size())).ldlt().solve(along).eval();
  for (int i = 0; i < along.size(); ++i) {
    now.input -= along[i] * changes_[i].input;
    now.residual -= along[i] * changes_[i].residual;
  }

  // 1 / epsilon(G), which runs from 1 / dielectric_constant at G = 0 to 1.
  const Eigen::ArrayXd squares = basis_.lengths.square();
  const double screening = square(settings.screening);
  now.input.col(0).array() += settings.share * (squares + screening / settings.dielectric_constant) /
                              (squares + screening) * now.residual.col(0).array();
  if (input.cols() == 2) now.input.col(1) += magnetic_boost * settings.share * now.residual.col(1);
  return sum_and_difference(now.input) / static_cast<double>(input.cols());
}

}  // namespace druse
