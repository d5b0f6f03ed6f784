// E = sum_n f_n sum_p strength_p |<beta_p|psi_n>|^2.
#include "engines/dft/terms/terms.hpp"

namespace druse {

std::vector<ProjectorSet> nonlocal_projectors(const Cell& cell, const PlaneWaves& waves, Team& team) {
  std::vector<ProjectorSet> sets;
  sets.reserve(cell.kinds.size());
  for (const Cell::Kind& kind : cell.kinds)
    sets.push_back(kind.species->projectors.on(waves, cell.volume, kind.positions, team));
  return sets;
}

void add_nonlocal_term(const Cell& cell, const OccupiedOrbitals& orbitals, const Block& projections, Team& team,
                       Derivatives& derivatives) {
  const BandSpace& space = orbitals.space;
  if (derivatives.wants_virial) {
    const BandMatrix energies = space.overlap(projections, *space.times_strengths(projections), true);
    for (int band = 0; band < energies.rows(); ++band)
      derivatives.energy += orbitals.electrons[band] * energies(band, band).real();
  }

  const auto slopes = space.projector_slopes(orbitals.psi, projections, orbitals.electrons);
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const Cell::Kind& kind = cell.kinds[i];
    for (int atom = kind.first_atom; const Vec3& slope : slopes[i].by_position) derivatives.gradient[atom++] += slope;
    if (derivatives.wants_virial)
      derivatives.virial += kind.species->projectors.virial(orbitals.waves, cell.volume, slopes[i].by_shape, team);
  }
}

}  // namespace druse
