#include "crystal/site_index.hpp"

#include <algorithm>
#include <cmath>

#include "crystal/lattice.hpp"

namespace druse {

SiteIndex::SiteIndex(const Mat3& lattice, double tolerance, int expected_sites) : tolerance_(tolerance) {
  const Mat3 change = reducing_change(lattice);
  reduced_ = lattice * change;
  to_reduced_ = change.inverse();
  const Vec3 height = heights(reduced_);
  margin_ = (tolerance * height.cwiseInverse()).cwiseMin(0.49);
  const double width = std::max(4 * tolerance, std::cbrt(height.prod() / std::max(expected_sites, 1)));
  bins_ = (height / width).cwiseMax(1).cwiseMin(256).cast<int>();
  last_in_bin_.assign(bins_.prod(), -1);
}

int SiteIndex::bin(const IntVec3& cell) const {
  return (cell.x() % bins_.x() * bins_.y() + cell.y() % bins_.y()) * bins_.z() + cell.z() % bins_.z();
}

void SiteIndex::add(const Vec3& fractional) {
  const Vec3& site = sites_.emplace_back(wrapped(to_reduced_ * fractional));
  int& last = last_in_bin_[bin(site.cwiseProduct(bins_.cast<double>()).cast<int>())];
  previous_in_bin_.push_back(last);
  last = static_cast<int>(sites_.size()) - 1;
}

int SiteIndex::find(const Vec3& fractional) const {
  const Vec3 point = wrapped(to_reduced_ * fractional) + Vec3::Ones();  // one cell up, so that no bin is negative
  const IntVec3 low = (point - margin_).cwiseProduct(bins_.cast<double>()).cast<int>();
  const IntVec3 high =
      (point + margin_).cwiseProduct(bins_.cast<double>()).cast<int>().cwiseMin(low + bins_ - IntVec3::Ones());
  int nearest = -1;
  double least = square(tolerance_);
  for (int x = low.x(); x <= high.x(); ++x) {
    for (int y = low.y(); y <= high.y(); ++y) {
      for (int z = low.z(); z <= high.z(); ++z) {
        for (int site = last_in_bin_[bin({x, y, z})]; site >= 0; site = previous_in_bin_[site]) {
          const double distance_squared = (reduced_ * centred(point - sites_[site])).squaredNorm();
          if (distance_squared > least) continue;
          least = distance_squared;
          nearest = site;
        }
      }
    }
  }
  return nearest;
}

}  // namespace druse
