// Bonded terms, constraints and the update.
#include "engines/molecular/gpu/points-inl.hpp"

namespace druse::gpu::DRUSE_BACK_END {

#include "engines/molecular/bonded/lincs_formulas.hpp"
#include "engines/molecular/bonded/listed_formulas.hpp"
#include "engines/molecular/bonded/map_formula.hpp"
#include "engines/molecular/bonded/settle_formula.hpp"
#include "engines/molecular/bonded/site_formulas.hpp"

/// One interaction.
struct ListedMember {
  const ListedTerms& job;
  std::int64_t index;
  Virial virial;

  [[nodiscard]] DRUSE_DEVICE std::int64_t place(int each, int which) const {
    return (index / job.batch * each + which) * job.batch + index % job.batch;
  }
  [[nodiscard]] DRUSE_DEVICE int atom(int which) const { return job.atoms[place(atoms_of(job.form), which)]; }
  [[nodiscard]] DRUSE_DEVICE Vectors position(int which) const { return vectors_of(job.positions[atom(which)]); }
  [[nodiscard]] DRUSE_DEVICE float parameter(int which) const {
    return job.parameters[place(job.parameters_each, which)];
  }

  DRUSE_DEVICE void push(int which, Vectors force) {
    push_atom(job.sums, atom(which), force);
    if (job.sums.tally != nullptr) virial.add(position(which) - position(0), force);
  }

  [[nodiscard]] DRUSE_DEVICE Vectors on_map(float first, float second) const {
    const std::array<float, 3> value = map_value(job.maps[static_cast<int>(parameter(0))], first, second);
    return {value[0], value[1], value[2]};
  }
};

DRUSE_DEVICE void run(const ListedTerms& job, Item item) {
  ListedMember member{job, item.index, {}};
  float coulomb = 0;
  const float energy =
      ListedFormulas<ListedMember>(member, job.form, job.parameters_each, job.coulomb_factor).evaluate(coulomb);
  if (job.sums.tally == nullptr) return;
  add_energy(job.sums.tally, job.term, energy);
  add_energy(job.sums.tally, Term::coulomb_14, coulomb);
  member.virial.add_to(job.sums.tally);
}

DRUSE_DEVICE void run(const RestrainAtoms& job, Item item) {
  const DeviceAnchor anchor = job.anchors[item.index];
  const Point from_scaled = job.positions[anchor.atom] - along(job.box, anchor.fractional);
  const Point back = anchor.fixed - from_scaled;
  const Point force{anchor.stiffness.x * back.x, anchor.stiffness.y * back.y, anchor.stiffness.z * back.z, 0};
  push_atom(job.sums, anchor.atom, vectors_of(force));
  if (job.sums.tally == nullptr) return;
  add_energy(job.sums.tally, Term::restraint, dot(force, back) / 2);
  Virial virial;
  virial.add(from_scaled, force);
  virial.add_to(job.sums.tally);
}

DRUSE_DEVICE void run(const MoveSites& job, Item item) {
  const VirtualSite site = job.sites[item.index];
  if (job.sums.forces == nullptr) {
    job.positions[site.site] = position_of(site, job.positions);
    return;
  }
  Virial virial;
  pass_on_force(site, job.positions, take_force(job.sums, site.site), virial,
                [&](int atom, Point force) { push_atom(job.sums, atom, vectors_of(force)); });
  if (job.sums.tally != nullptr && site.c != 0) virial.add_to(job.sums.tally);
}

DRUSE_DEVICE void run(const TakeForces& job, Item item) {
  job.forces[item.index] = take_force(job.sums, item.index) + (job.more != nullptr ? job.more[item.index] : Point{});
}

DRUSE_DEVICE Point kicked(const MoveAtoms& job, int atom) {
  return job.velocities[atom] + job.kick_time * job.inverse_masses[atom] * job.forces[atom];
}

DRUSE_DEVICE void drift(const MoveAtoms& job, int atom, Point position, Point v) {
  job.velocities[atom] = v;
  if (job.drift_time == 0) return;
  if (v.x * v.x < job.fastest && v.y * v.y < job.fastest && v.z * v.z < job.fastest) {
    job.positions[atom] = position + job.drift_time * v;
  } else {
    atomic_min(*job.fault, job.step << 32U | static_cast<Fixed>(atom));
  }
}

DRUSE_DEVICE void move(const MoveAtoms& job, Mover mover) {
  const int first = mover.first_atom;
  if (mover.shape < 0) return drift(job, first, job.positions[first], kicked(job, first));
  const std::array<Point, 3> x = {job.positions[first], job.positions[first + 1], job.positions[first + 2]};
  std::array<Vectors, 3> v = {vectors_of(kicked(job, first)), vectors_of(kicked(job, first + 1)),
                              vectors_of(kicked(job, first + 2))};
  if (job.drift_time != 0)
    v = settled(job.shapes[mover.shape], vectors_of(x[1] - x[0]), vectors_of(x[2] - x[0]), v, job.drift_time);
  DRUSE_UNROLL
  for (int atom = 0; atom < 3; ++atom) drift(job, first + atom, x[atom], point_of(v[atom]));
}

DRUSE_DEVICE void move(const MoveAtoms& job, LincsView<Point> network, Block& block) {
  const auto for_each = [&](int count, const auto& work) {
    for (int i = block.thread(); i < count; i += PerBlock::threads) work(i);
    block.barrier();
  };
  if (job.shared_bytes > 0) {
    network.directions = block.shared<Point>();
    network.terms = reinterpret_cast<float*>(network.directions + network.bond_count);
    network.values = network.terms + std::ptrdiff_t{3} * network.bond_count;
  }
  for_each(network.atom_count,
           [&](int i) { job.velocities[network.atoms[i].atom] = kicked(job, network.atoms[i].atom); });
  if (job.drift_time == 0) return;
  solve_lincs(network, job.positions, job.velocities, job.drift_time, for_each);
  for_each(network.atom_count, [&](int i) {
    const int atom = network.atoms[i].atom;
    drift(job, atom, job.positions[atom], job.velocities[atom]);
  });
}

DRUSE_DEVICE void run(const MoveAtoms& job, Block& block) {
  if (*job.fault >> 32U < job.step) return;
  if (block.index() < job.network_count) return move(job, job.networks[block.index()], block);
  const int mover = (block.index() - job.network_count) * PerBlock::threads + block.thread();
  if (mover < job.mover_count) move(job, job.movers[mover]);
}

}  // namespace druse::gpu::DRUSE_BACK_END

DRUSE_KERNEL(ListedTerms)
DRUSE_KERNEL(RestrainAtoms)
DRUSE_KERNEL(MoveSites)
DRUSE_KERNEL(TakeForces)
DRUSE_KERNEL(MoveAtoms)
