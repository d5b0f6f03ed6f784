#pragma once

#include "api/dynamics/dynamics_settings.hpp"
#include "engines/molecular/gromacs/run_parameters.hpp"
#include "engines/molecular/molecular_field.hpp"
#include "report/progress.hpp"

namespace druse {

/// GROMACS's files, read and checked against one another.
struct MolecularInput {
  molecular::RunParameters run;
  GroFile gro;  ///< for its labels; the configuration is the model's
  molecular::Model model;
  Document identity;
  std::vector<std::string> notes;  ///< that the user should see

  MolecularInput(const Path& gro_file, const MolecularFiles& files);
};

/// All goes to the device, but for the parts that are named.
molecular::Placement placement_for(const gpu::DevicePtr& device, std::string_view on_cpu);

/// In kJ/mol, by GROMACS's names, with "Potential" last.
std::vector<std::pair<std::string, double>> terms_of(const molecular::MolecularField& field);

/// One evaluation of the positions as they are.
struct MolecularEnergy {
  std::vector<std::pair<std::string, double>> terms;
  double energy;             ///< eV
  std::vector<Vec3> forces;  ///< eV/Å
  Mat3 stress;               ///< eV/Å^3, without the constraints' part
  double volume;             ///< Å^3
  double seconds;
};

MolecularEnergy molecular_energy(const MolecularInput& input, int threads, const molecular::Placement& placement = {});

}  // namespace druse
