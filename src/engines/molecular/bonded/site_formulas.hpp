// A back end includes this inside its own namespace, with DRUSE_FORMULA and its Point.

DRUSE_FORMULA Point position_of(const VirtualSite& site, const Point* positions) {
  const Point ij = positions[site.j] - positions[site.i];
  const Point ik = positions[site.k] - positions[site.i];
  Point offset = site.a * ij + site.b * ik;
  if (site.c != 0) offset = offset + site.c * cross(ij, ik);
  return positions[site.i] + offset;
}

/// Calls push(atom, force) for the site's three atoms. Out of their plane, that changes the virial.
template <class Virial, class Push>
DRUSE_FORMULA void pass_on_force(const VirtualSite& site, const Point* positions, Point force, Virial& virial,
                                 const Push& push) {
  Point on_j = site.a * force;
  Point on_k = site.b * force;
  if (site.c != 0) {
    const Point ij = positions[site.j] - positions[site.i];
    const Point ik = positions[site.k] - positions[site.i];
    on_j = on_j + site.c * cross(ik, force);
    on_k = on_k + site.c * cross(force, ij);
    virial.add(ij, on_j);
    virial.add(ik, on_k);
    virial.add(positions[site.i] - positions[site.site], force);
  }
  push(site.i, force - on_j - on_k);
  push(site.j, on_j);
  push(site.k, on_k);
}
