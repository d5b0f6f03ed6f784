#pragma once

// Inside Druse, energies are in eV, lengths in Å, and pressures and stresses in eV/Å^3. Constants are CODATA 2018.
namespace druse::units {

inline constexpr double gpa = 1 / 160.2176634;
inline constexpr double bohr = 0.529177210903;
inline constexpr double hartree = 27.211386245988;
inline constexpr double kcal_per_mol = 0.0433641042;
inline constexpr double kj_per_mol = 0.010364269656262;
inline constexpr double nm = 10;
inline constexpr double ps = 1000;  ///< in fs
inline constexpr double bar = 1e-4 * gpa;
inline constexpr double degree = 0.017453292519943295;
inline constexpr double coulomb = 14.3996454784;     ///< e^2 / (4 pi eps0), in eV Å
inline constexpr double boltzmann = 8.617333262e-5;  ///< eV/K
inline constexpr double planck = 4.135667696e-3;     ///< eV/THz
inline constexpr double dalton = 103.642696562;      ///< u, in eV fs^2/Å^2
inline constexpr double gram_per_cm3 = 0.602214076;  ///< in u/Å^3

}  // namespace druse::units
