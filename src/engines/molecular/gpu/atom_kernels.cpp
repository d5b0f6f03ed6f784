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
    add_three(job.sums.forces, atom(which), force);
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
  add_three(job.sums.forces, anchor.atom, vectors_of(force));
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
  pass_on_force(site, job.positions, take_force(job.sums.forces, site.site), virial,
                [&](int atom, Point force) { add_three(job.sums.forces, atom, vectors_of(force)); });
  if (job.sums.tally != nullptr && site.c != 0) virial.add_to(job.sums.tally);
}

DRUSE_DEVICE void run(const TakeForces& job, Item item) {
  job.forces[item.index] = take_force(job.sums, item.index) + (job.more != nullptr ? job.more[item.index] : Point{});
}

DRUSE_DEVICE void run(const KickAtoms& job, Item item) {
  const std::int64_t atom = item.index;
  if (*job.fault == no_fault)
    job.velocities[atom] = job.velocities[atom] + job.time * job.inverse_masses[atom] * job.forces[atom];
}

DRUSE_DEVICE void run(const DriftAtoms& job, Item item) {
  if (*job.fault >> 32U < job.step) return;
  const Point v = job.velocities[item.index];
  if (v.x * v.x < job.fastest && v.y * v.y < job.fastest && v.z * v.z < job.fastest) {
    job.positions[item.index] = job.positions[item.index] + job.time * v;
  } else {
    atomic_min(*job.fault, job.step << 32U | static_cast<Fixed>(item.index));
  }
}

DRUSE_DEVICE void run(const SettleWaters& job, Item item) {
  if (*job.fault != no_fault) return;
  const Point* const x = job.positions + job.oxygens[item.index];
  Point* const v = job.velocities + job.oxygens[item.index];
  const std::array<Vectors, 3> corrected = settled(job.shape, vectors_of(x[1] - x[0]), vectors_of(x[2] - x[0]),
                                                   {vectors_of(v[0]), vectors_of(v[1]), vectors_of(v[2])}, job.time);
  for (int atom = 0; atom < 3; ++atom) v[atom] = point_of(corrected[atom]);
}

DRUSE_DEVICE void run(const SolveLincs& job, Block& block) {
  if (*job.fault != no_fault) return;
  const auto for_each = [&](int count, const auto& work) {
    for (int i = block.thread(); i < count; i += PerBlock::threads) work(i);
    block.barrier();
  };
  solve_lincs(job.networks[block.index()], job.positions, job.velocities, job.time, for_each);
}

}  // namespace druse::gpu::DRUSE_BACK_END

DRUSE_KERNEL(ListedTerms)
DRUSE_KERNEL(RestrainAtoms)
DRUSE_KERNEL(MoveSites)
DRUSE_KERNEL(TakeForces)
DRUSE_KERNEL(KickAtoms)
DRUSE_KERNEL(DriftAtoms)
DRUSE_KERNEL(SettleWaters)
DRUSE_KERNEL(SolveLincs)
