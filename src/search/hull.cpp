#include "search/hull.hpp"

#include <libqhull_r/libqhull_r.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"

namespace druse {
namespace {

constexpr double unknown_enthalpy = 1e5;  // eV/atom
constexpr std::int64_t unknown = -1;
constexpr double least_depth = 1e-9;

/// The simplices that face down along the last axis, as indices of the points.
std::vector<std::vector<int>> lower_simplices(std::vector<double> coordinates, int dimension) {
  const auto release = [](qhT* own) {
    qh_freeqhull(own, False);
    int blocks = 0;
    int bytes = 0;
    qh_memfreeshort(own, &blocks, &bytes);
    delete own;
  };
  const std::unique_ptr<qhT, decltype(release)> qh(new qhT, release);
  qh_zero(qh.get(), stderr);
  std::string options = "qhull Qt Pp";  // triangulated, and silent about flat hulls
  const int count = static_cast<int>(coordinates.size()) / dimension;
  if (qh_new_qhull(qh.get(), dimension, count, coordinates.data(), False, options.data(), nullptr, stderr) != 0)
    fail("Qhull found no convex hull");
  std::vector<std::vector<int>> simplices;
  for (facetT* facet = qh->facet_list; facet->next != nullptr; facet = facet->next) {
    if (facet->normal[dimension - 1] >= 0) continue;
    std::vector<int>& corners = simplices.emplace_back();
    for (int i = 0; i < dimension; ++i)
      corners.push_back(qh_pointid(qh.get(), SETelemt_(facet->vertices, i, vertexT)->point));
  }
  return simplices;
}

}  // namespace

Hull::Hull(int blocks) : blocks_(blocks) {
  for (int i = 0; i < blocks; ++i) points_.push_back({Fractions::Unit(i), unknown_enthalpy, unknown});
  potentials_ = {of_pure_blocks()};
}

Fractions Hull::of_pure_blocks() const {
  Fractions enthalpies = Fractions::Zero();
  for (int i = 0; i < blocks_; ++i) enthalpies[i] = points_[i].enthalpy;
  return enthalpies;
}

double Hull::floor_at(const Fractions& fractions) const {
  double floor = potentials_[0].dot(fractions);
  for (const Fractions& potentials : potentials_) floor = std::max(floor, potentials.dot(fractions));
  return floor;
}

bool Hull::is_complete() const { return std::ranges::count(points_, unknown, &Point::name) == 0; }

std::optional<double> Hull::formation_enthalpy(const Fractions& fractions, double enthalpy) const {
  for (int i = 0; i < blocks_; ++i) {
    if (fractions[i] > 0 && points_[i].name == unknown) return std::nullopt;
  }
  return enthalpy - of_pure_blocks().dot(fractions);
}

std::vector<Hull::Point> Hull::vertices() const {
  std::vector<Point> known = points_;
  const Fractions pure = of_pure_blocks();
  std::ranges::stable_sort(known, {}, [&](const Point& point) { return point.enthalpy - pure.dot(point.fractions); });
  std::erase_if(known, [](const Point& point) { return point.name == unknown; });
  return known;
}

double Hull::add(const Point& point) {
  const double depth = floor_at(point.fractions) - point.enthalpy;
  if (!(depth > least_depth)) return 0;
  const auto same =
      std::ranges::find_if(points_, [&](const Point& other) { return other.fractions.isApprox(point.fractions); });
  (same == points_.end() ? points_.emplace_back() : *same) = point;
  rebuild();
  return depth;
}

void Hull::rebuild() {
  const Fractions pure = of_pure_blocks();
  if (blocks_ == 1) {
    potentials_ = {pure};
    return;
  }
  // The last fraction gives way to the formation enthalpy, and a point on top gives the hull a volume.
  std::vector<double> coordinates;
  double deepest = 1;
  for (const Point& point : points_) {
    coordinates.insert(coordinates.end(), point.fractions.data(), point.fractions.data() + blocks_);
    coordinates.back() = point.enthalpy - pure.dot(point.fractions);
    deepest = std::max(deepest, -coordinates.back());
  }
  for (std::size_t i = blocks_ - 1; i < coordinates.size(); i += blocks_) coordinates[i] /= deepest;
  coordinates.insert(coordinates.end(), blocks_, 1.0 / blocks_);

  potentials_.clear();
  facets_.clear();
  std::vector<bool> is_vertex(points_.size());
  for (const std::vector<int>& corners : lower_simplices(std::move(coordinates), blocks_)) {
    if (std::ranges::max(corners) == std::ssize(points_)) continue;
    Eigen::Matrix4d fractions = Eigen::Matrix4d::Identity();
    Fractions formations = Fractions::Zero();
    std::vector<std::int64_t> names;
    for (int i = 0; i < blocks_; ++i) {
      const Point& corner = points_[corners[i]];
      fractions.row(i) = corner.fractions;
      formations[i] = corner.enthalpy - pure.dot(corner.fractions);
      names.push_back(corner.name);
    }
    if (std::abs(fractions.determinant()) < 1e-9) continue;  // an upright one, over an edge
    potentials_.emplace_back(pure + fractions.inverse() * formations);
    for (const int corner : corners) is_vertex[corner] = true;
    if (std::ranges::min(names) != unknown) facets_.push_back(std::move(names));
  }
  // The hull only ever sinks, so the others never come back.
  for (int i = static_cast<int>(points_.size()) - 1; i >= blocks_; --i) {
    if (!is_vertex[i]) points_.erase(points_.begin() + i);
  }
}

}  // namespace druse
