#include "engines/learned/landmarks.hpp"

#include <algorithm>
#include <cmath>

#include "base/matrices.hpp"

namespace druse {
namespace {

constexpr int most_components = 24;
constexpr int most_landmarks = 192;
constexpr double variance_of_places = 0.6;
constexpr double weight_of_radial_part = 3;
constexpr double least_unexplained = 1e-4;

}  // namespace

Landmarks::Landmarks(const Eigen::MatrixXd& descriptors, const Eigen::VectorXd& importance, std::span<const int> parts)
    : spreads(descriptors.rows()) {
  const Eigen::VectorXd shares = importance / importance.sum();
  const Eigen::VectorXd mean = matrix_product(descriptors, shares);
  Eigen::MatrixXd deviations = (descriptors.colwise() - mean) * shares.cwiseSqrt().asDiagonal();
  const double total_weight = weight_of_radial_part + static_cast<double>(parts.size() - 1);
  Eigen::VectorXd scales(descriptors.rows());
  for (int first = 0; const int count : parts) {
    // Where the examples are few or alike, the size of the part stands in for its spread.
    const double spread = std::sqrt(deviations.middleRows(first, count).squaredNorm() +
                                    1e-3 * mean.segment(first, count).squaredNorm() + 1e-8);
    const double weight = (first == 0 ? weight_of_radial_part : 1) / total_weight;
    spreads.segment(first, count).setConstant(spread);
    scales.segment(first, count).setConstant(std::sqrt(variance_of_places * weight) / spread);
    first += count;
  }
  Eigen::MatrixXd axes = gram_of_rows(scales.asDiagonal() * deviations);
  const Eigen::VectorXd variances = diagonalise_symmetric(axes);
  const auto kept = std::clamp<Eigen::Index>((variances.array() > 1e-9).count(), 1, most_components);
  projection = axes.rightCols(kept).transpose() * scales.asDiagonal();
  shift = -matrix_product(projection, mean);
  choose_centres(matrix_product(projection, descriptors).colwise() + shift, importance);
}

/// By a pivoted Cholesky factorisation: the next is the one that the others explain least.
void Landmarks::choose_centres(const Eigen::MatrixXd& places, const Eigen::VectorXd& importance) {
  const auto most = std::min<Eigen::Index>(most_landmarks, places.cols());
  Eigen::MatrixXd factor(places.cols(), most);
  Eigen::ArrayXd left = Eigen::ArrayXd::Ones(places.cols());
  std::vector<Eigen::Index> chosen;
  for (Eigen::Index count = 0; count < most; ++count) {
    Eigen::Index next = 0;
    if (((left - least_unexplained) * importance.array()).maxCoeff(&next) <= 0) break;
    const Eigen::VectorXd likeness =
        (-0.5 * (places.colwise() - places.col(next)).colwise().squaredNorm()).array().exp();
    const Eigen::VectorXd own = factor.row(next).head(count);
    factor.col(count) = (likeness - matrix_product(factor.leftCols(count), own)) / std::sqrt(left[next]);
    left -= factor.col(count).array().square();
    chosen.push_back(next);
  }
  centres = places(Eigen::all, chosen).transpose();
  kernel = gram_of_rows(Eigen::MatrixXd(factor(chosen, Eigen::seqN(0, chosen.size()))));
  inverse_root = inverse_root_of(kernel);
}

Eigen::VectorXd Landmarks::place_of(const Eigen::VectorXd& descriptor) const {
  return matrix_product(projection, descriptor) + shift;
}

Eigen::VectorXd Landmarks::likeness_at(const Eigen::VectorXd& place) const {
  return (-0.5 * (centres.rowwise() - place.transpose()).rowwise().squaredNorm()).array().exp();
}

double Landmarks::unexplained(const Eigen::VectorXd& likeness) const {
  return std::max(0.0, 1 - matrix_product(inverse_root, likeness).squaredNorm());
}

std::vector<NepLayer> Landmarks::as_layers() const {
  return {{projection, shift, NepLayer::Activation::none},
          {centres, -0.5 * centres.rowwise().squaredNorm(), NepLayer::Activation::gaussian}};
}

}  // namespace druse
