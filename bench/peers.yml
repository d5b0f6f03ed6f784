channels: [conda-forge, nodefaults]
dependencies: [lammps=2025.07.22, pyxtal, ase, pymatgen, qe=7.5, gromacs=2026.3, pip, pip: [calorine==4.1, phonopy==4.14.0]]
