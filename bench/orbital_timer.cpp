// Times Car-Parrinello steps from random orbitals, which cost the same as any: druse_orbital_timer FILE ENGINE THREADS
// STEPS
#include <iostream>

#include "api/one_structure.hpp"
#include "base/memory.hpp"
#include "engines/dft/dft_engine.hpp"
#include "engines/dft/random_orbitals.hpp"
#include "formats/structure_file.hpp"
#include "motion/car_parrinello/car_parrinello_system.hpp"

namespace druse {
namespace {

Document time_steps(const std::vector<std::string>& arguments) {
  const Structure structure = read_structures(arguments.at(0)).front();
  const auto engine = engine_for(Table(arguments.at(1), "ENGINE"), structure);
  Team team(std::stoi(arguments.at(2)));
  const int steps = std::stoi(arguments.at(3));
  OrbitalFunctional functional(dynamic_cast<const DftEngine&>(*engine).method(), structure, team);
  const BandSpace& space = functional.space();
  Random random(1);
  Orbitals psi;
  for (const int bands : functional.bands()) {
    const BlockPtr rough = space.upload(random_orbitals(functional.waves(), bands, bands, random));
    psi.push_back(space.orthonormalised(*space.orthonormalised(*rough)));
  }
  MovingOrbitals orbitals(functional, ElectronSettings().mass_cutoff);
  orbitals.mass = 400;
  orbitals.place(std::move(psi));
  const Stopwatch clock;
  for (int step = 0; step < steps; ++step) {
    Evaluation evaluation;
    functional.move_atoms(structure);
    {
      const Orbitals h_psi = functional.apply(orbitals.psi(), &evaluation);
      for (int half = 0; half < 2; ++half) orbitals.kick(h_psi, 1);
    }
    orbitals.drift(2);
  }
  return {{"seconds", clock.seconds() / steps}};
}

}  // namespace
}  // namespace druse

int main(int argc, char** argv) try {
  druse::keep_freed_memory();
  std::cout << druse::time_steps({argv + 1, argv + argc}) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
