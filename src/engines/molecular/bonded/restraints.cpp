#include "engines/molecular/bonded/restraints.hpp"

namespace druse::molecular {

Restraints::Restraints(const Topology& topology, const Configuration& start, const Configuration& reference,
                       ReferenceScaling scaling) {
  Vec3 centre = Vec3::Zero();
  double mass = 0;
  topology.for_each_molecule([&](const Molecule& molecule, int first) {
    for (const auto& [atom, k] : molecule.restraints) {
      anchors_.push_back({first + atom, Point{k[0], k[1], k[2], 0}, reference.positions[first + atom], Point{}});
      centre += molecule.atoms[atom].mass * widened(anchors_.back().fixed);
      mass += molecule.atoms[atom].mass;
    }
  });
  // As in GROMACS, a centre is placed in the box that the run starts with.
  const Mat3 to_fractional = (scaling == ReferenceScaling::centre ? start : reference).box.inverse();
  const Box box(start.box);
  for (Anchor& anchor : anchors_) {
    Point scaled = scaling == ReferenceScaling::all ? anchor.fixed : Point{};
    if (scaling == ReferenceScaling::centre && mass > 0) scaled = narrowed(centre / mass);
    anchor.fixed -= scaled;
    anchor.fractional = narrowed(to_fractional * widened(scaled));
    anchor.fractional +=
        box.turns_to_origin(anchor.fixed + box.vector(anchor.fractional) - start.positions[anchor.atom]);
  }
}

void Restraints::add_forces(const Configuration& now, std::span<Point> forces, Tally& tally) const {
  const Box box(now.box);
  OuterProducts virial;
  for (const Anchor& anchor : anchors_) {
    const Point from_scaled = now.positions[anchor.atom] - box.vector(anchor.fractional);
    const Point force = anchor.stiffness * (anchor.fixed - from_scaled);
    forces[anchor.atom] += force;
    tally.energies[Term::restraint] += dot(force, anchor.fixed - from_scaled) / 2;
    virial.add(from_scaled, force);
  }
  tally.virial += virial.sum();
}

}  // namespace druse::molecular
