#include "motion/phonons/band_path.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"

namespace druse::phonons {
namespace {

/// The points are those that symmetry fixes, in twelfths of the conventional cell's reciprocal axes. Γ is G.
struct Route {
  std::string_view lattice, stops, points;
};

constexpr std::array<Route, 14> routes = {{
    {"aP", "XGY|VGZ|UGT|RG", "X 6 0 0, Y 0 6 0, Z 0 0 6, V 6 6 0, U 6 0 6, T 0 6 6, R 6 6 6"},
    {"mP", "GZDBGAEZCYG", "Z 0 6 0, B 0 0 6, Y 6 0 0, C 6 6 0, D 0 6 6, A -6 0 6, E -6 6 6"},
    {"mC", "GYMAGLVG", "Y 0 12 0, A 0 0 6, M 0 12 6, V 6 6 0, L 6 6 6"},
    {"oP", "GXSYGZURTZ|XU|YT|SR", "X 6 0 0, Y 0 6 0, Z 0 0 6, S 6 6 0, U 6 0 6, T 0 6 6, R 6 6 6"},
    {"oC", "GYSGZTRZ", "Y 0 12 0, Z 0 0 6, T 0 12 6, S 6 6 0, R 6 6 6"},
    {"oF", "TGY|ZGL", "T 12 0 0, Y 0 12 0, Z 0 0 12, L 6 6 6"},
    {"oI", "XGRWSGTW", "X 0 0 12, S 0 6 6, R 6 0 6, T 6 6 0, W 6 6 6"},
    {"tP", "GXMGZRAZ|XR|MA", "X 0 6 0, M 6 6 0, Z 0 0 6, R 0 6 6, A 6 6 6"},
    {"tI", "GXPNGM", "X 6 6 0, P 6 6 6, N 6 0 6, M 0 0 12"},
    {"hR", "GTLGF", "T 0 0 18, L -6 6 6, F 0 6 12"},
    {"hP", "GMKGALHA|LM|HK", "M 6 0 0, K 4 4 0, A 0 0 6, L 6 0 6, H 4 4 6"},
    {"cP", "GXMGRX|RM", "X 0 6 0, M 6 6 0, R 6 6 6"},
    {"cF", "GXU|KGLWX", "X 0 12 0, U 3 12 3, K 9 9 0, L 6 6 6, W 6 12 0"},
    {"cI", "GHNGPH|PN", "H 0 12 0, N 6 6 0, P 6 6 6"},
}};

const Route& route_for(const GroupSetting& group) {
  constexpr std::array last_groups = {2, 15, 74, 142, 194, 230};
  const char family =
      std::string_view("amothc")[std::ranges::lower_bound(last_groups, group.number) - last_groups.begin()];
  const std::string lattice = {family, group.short_symbol[0] == 'A' ? 'C' : group.short_symbol[0]};
  return *std::ranges::find(routes, lattice, &Route::lattice);
}

std::map<char, Vec3> special_points(const Crystal& crystal) {
  Mat3 axes = crystal.conventional_axes.cast<double>();
  // On the axes b, c and a, an A lattice is a C lattice.
  if (crystal.group.short_symbol[0] == 'A') axes *= Mat3{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}};
  std::map<char, Vec3> points = {{'G', Vec3::Zero()}};
  for (const std::string_view point : split(route_for(crystal.group).points, ",")) {
    const Words words = split(point);
    Vec3 twelfths;
    for (int axis = 0; axis < 3; ++axis) twelfths[axis] = parse_number(words[axis + 1]).value_or(0);
    points[words[0][0]] = axes.inverse().transpose() * twelfths / 12;
  }
  return points;
}

}  // namespace

std::vector<PathPoint> band_path(const Crystal& crystal, int points) {
  const std::map<char, Vec3> special = special_points(crystal);
  const Words legs = split(route_for(crystal.group).stops, "|");
  const auto length_of = [&](char from, char to) {
    return crystal.cartesian(special.at(to) - special.at(from)).norm();
  };
  const auto name_of = [](char stop) { return stop == 'G' ? "Γ" : std::string(1, stop); };
  double total = 0;
  for (const std::string_view leg : legs) {
    for (std::size_t i = 1; i < leg.size(); ++i) total += length_of(leg[i - 1], leg[i]);
  }
  std::vector<PathPoint> path;
  for (const std::string_view leg : legs) {
    path.push_back({special.at(leg[0]), path.empty() ? 0 : path.back().distance, name_of(leg[0])});
    for (std::size_t i = 1; i < leg.size(); ++i) {
      const PathPoint start = path.back();
      const double length = length_of(leg[i - 1], leg[i]);
      const int steps = std::max(2, static_cast<int>(std::lround(points * length / total)));
      for (int step = 1; step <= steps; ++step) {
        const double share = static_cast<double>(step) / steps;
        path.push_back({start.q + share * (special.at(leg[i]) - start.q), start.distance + share * length});
      }
      path.back().name = name_of(leg[i]);
    }
  }
  return path;
}

}  // namespace druse::phonons
