// E = sum_n f_n sum_q |c_n(q)|^2 q^2 / 2.
#include "engines/dft/terms/terms.hpp"

namespace druse {

void add_kinetic_term(const OccupiedOrbitals& orbitals, Derivatives& derivatives) {
  const Eigen::VectorXd occupations = orbitals.space.wave_occupations(orbitals.psi, orbitals.electrons);
  Mat3 moment = Mat3::Zero();
  for (int wave = 0; wave < orbitals.waves.size(); ++wave) {
    const Vec3 q = orbitals.waves.vector(wave);
    moment += occupations[wave] * q * q.transpose();
  }
  derivatives.energy += moment.trace() / 2;
  derivatives.virial -= moment;
}

}  // namespace druse
