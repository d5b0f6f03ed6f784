#pragma once

#include <span>

#include "base/point.hpp"
#include "engines/molecular/topology.hpp"

namespace druse::molecular {

inline Point position_of(const VirtualSite& site, std::span<const Point> positions) {
  const Point ij = positions[site.j] - positions[site.i];
  const Point ik = positions[site.k] - positions[site.i];
  Point offset = site.a * ij + site.b * ik;
  if (site.c != 0) offset += site.c * cross(ij, ik);
  return positions[site.i] + offset;
}

/// Passes a site's force on to its atoms. Out of their plane, that changes the virial.
inline void pass_on_force(const VirtualSite& site, std::span<const Point> positions, std::span<Point> forces,
                          OuterProducts& virial) {
  const Point force = std::exchange(forces[site.site], Point{});
  Point on_j = site.a * force;
  Point on_k = site.b * force;
  if (site.c != 0) {
    const Point ij = positions[site.j] - positions[site.i];
    const Point ik = positions[site.k] - positions[site.i];
    on_j += site.c * cross(ik, force);
    on_k += site.c * cross(force, ij);
    virial.add(ij, on_j);
    virial.add(ik, on_k);
    virial.add(positions[site.i] - positions[site.site], force);
  }
  forces[site.i] += force - on_j - on_k;
  forces[site.j] += on_j;
  forces[site.k] += on_k;
}

}  // namespace druse::molecular
