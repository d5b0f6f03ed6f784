#include "crystal/lattice.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace druse {
namespace {

/// Subtracts whole multiples of the other two vectors from vector i, if that shortens it.
bool shorten(Mat3& basis, Mat3& change, int i) {
  const int j = (i + 1) % 3;
  const int k = (i + 2) % 3;
  const auto try_step = [&](double along_j, double along_k) {
    const Vec3 shorter = basis.col(i) - along_j * basis.col(j) - along_k * basis.col(k);
    if (!(shorter.squaredNorm() < (1 - 1e-9) * basis.col(i).squaredNorm())) return false;
    basis.col(i) = shorter;
    change.col(i) -= along_j * change.col(j) + along_k * change.col(k);
    return true;
  };
  const auto projection = [&](int on) {
    const double multiple = basis.col(i).dot(basis.col(on)) / basis.col(on).squaredNorm();
    return multiple - centred(multiple);
  };
  return try_step(projection(j), 0) || try_step(0, projection(k)) || try_step(1, 1) || try_step(1, -1) ||
         try_step(-1, 1) || try_step(-1, -1);
}

}  // namespace

CellParameters cell_parameters(const Mat3& lattice) {
  CellParameters cell{lattice.colwise().norm(), {}};
  for (int i = 0; i < 3; ++i) {
    const Vec3 u = lattice.col((i + 1) % 3);
    const Vec3 v = lattice.col((i + 2) % 3);
    cell.angles[i] = std::atan2(u.cross(v).norm(), u.dot(v)) / units::degree;
  }
  return cell;
}

Mat3 lattice_from(const CellParameters& cell) {
  const Vec3 cos = cell.angles.unaryExpr([](double angle) { return std::sin((90 - angle) * units::degree); });
  const double sin_gamma = std::sin(cell.angles[2] * units::degree);
  const double c_y = (cos[0] - cos[1] * cos[2]) / sin_gamma;
  const Mat3 unit{{1, cos[2], cos[1]}, {0, sin_gamma, c_y}, {0, 0, std::sqrt(1 - square(cos[1]) - square(c_y))}};
  return unit * cell.lengths.asDiagonal();
}

Vec3 heights(const Mat3& lattice) { return lattice.inverse().rowwise().norm().cwiseInverse(); }

Mat3 reducing_change(const Mat3& lattice) {
  Mat3 basis = lattice;
  Mat3 change = Mat3::Identity();
  for (int round = 0; round < 10'000; ++round) {
    if (!shorten(basis, change, 2) && !shorten(basis, change, 1) && !shorten(basis, change, 0)) break;
  }
  return change;
}

std::vector<IntMat3> sublattices(int index) {
  std::vector<IntMat3> forms;
  for (int a = 1; a <= index; ++a) {
    for (int b = 1; a * b <= index; ++b) {
      if (index % (a * b) != 0) continue;
      const int c = index / (a * b);
      for (int n = 0; n < b * c * c; ++n) {
        forms.emplace_back() << a, 0, 0, n % b, b, 0, n / b % c, n / b / c, c;
      }
    }
  }
  return forms;
}

std::vector<Vec3> lattice_points_in(const IntMat3& multiple) {
  // Made triangular by column operations, the multiple has a box of those points on its diagonal.
  IntMat3 triangle = multiple;
  for (const auto& [row, other] : {std::pair(0, 1), std::pair(0, 2), std::pair(1, 2)}) {
    while (triangle(row, other) != 0) {
      triangle.col(row) -= triangle(row, row) / triangle(row, other) * triangle.col(other);
      triangle.col(row).swap(triangle.col(other));
    }
  }
  const IntVec3 box = triangle.diagonal().cwiseAbs();
  const Mat3 inverse = multiple.cast<double>().inverse();
  std::vector<Vec3> points;
  points.reserve(box.prod());
  for (int n = 0; n < box.prod(); ++n) {
    const IntVec3 point(n / box.z() / box.y(), n / box.z() % box.y(), n % box.z());
    points.emplace_back(inverse * point.cast<double>());
  }
  return points;
}

Stretch stretch_between(const Mat3& inverse_reference, const Mat3& lattice) {
  // Gershgorin's circles bound the eigenvalues of the Cauchy-Green tensor.
  const Mat3 deformation = lattice * inverse_reference;
  const Mat3 metric = deformation.transpose() * deformation;
  const Vec3 radii = metric.cwiseAbs().rowwise().sum() - metric.diagonal();
  return {std::sqrt(std::max(0.0, (metric.diagonal() - radii).minCoeff())),
          std::sqrt((metric.diagonal() + radii).maxCoeff())};
}

NearestImage::NearestImage(const Mat3& lattice, double range) {
  const Mat3 change = reducing_change(lattice);
  reduced_ = lattice * change;
  to_reduced_ = change.inverse();
  // Rounding finds the image unless the range passes half a height; in a reduced cell one more step then suffices.
  const IntVec3 reach = (heights(reduced_).array() < 2 * range).cast<int>();
  for (int x = -reach.x(); x <= reach.x(); ++x) {
    for (int y = -reach.y(); y <= reach.y(); ++y) {
      for (int z = -reach.z(); z <= reach.z(); ++z) {
        if (x != 0 || y != 0 || z != 0) shifts_.emplace_back(reduced_ * Vec3(x, y, z));
      }
    }
  }
}

}  // namespace druse
