"""Phonons on one core against phonopy with LAMMPS as a library: the same supercell, path, mesh and temperatures.

phonopy chooses its own displacements. Its time leaves out starting Python, while Druse's is the whole command's.
"""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ase import Atoms
from ase.build import bulk
from ase.io import read, write
from ase.spacegroup import crystal
from common import POTENTIALS, TIO2, Result, druse, print_table
from lammps import lammps
from lammps_peer import tio2_commands
from numpy.typing import NDArray
from phonopy import Phonopy
from phonopy.structure.atoms import PhonopyAtoms

REPEATS = 3


def lammps_forces(cell: PhonopyAtoms, moves: list[Result], commands: str, folder: Path) -> NDArray[np.float64]:
    """One instance serves all the displacements."""
    atoms = Atoms(cell.symbols, cell=cell.cell, scaled_positions=cell.scaled_positions, pbc=True)
    upright, rotation = atoms.cell.standard_form()
    atoms.set_cell(upright, scale_atoms=True)
    order = sorted(set(cell.symbols))
    write(folder / "data", atoms, format="lammps-data", atom_style="charge", specorder=order, masses=True)
    peer = lammps(cmdargs=["-screen", "none", "-log", "none"])
    peer.commands_string(f"units metal\natom_style charge\natom_modify map yes\nread_data {folder}/data\n{commands}")
    forces = []
    for move in moves:
        vector = rotation @ move["displacement"]
        peer.commands_string(f"group moved id {move['number'] + 1}")
        peer.commands_string("displace_atoms moved move {} {} {} units box\nrun 0 post no".format(*vector))
        forces.append(np.reshape(peer.gather_atoms("f", 1, 3), (-1, 3)) @ rotation)
        peer.commands_string("displace_atoms moved move {} {} {} units box\ngroup moved delete".format(*-vector))
    peer.close()
    return np.array(forces)


def by_phonopy(atoms: Atoms, own: Result, commands: str, folder: Path) -> Phonopy:
    """The atoms are a primitive cell, in Druse's frame but on other axes."""
    axes = np.array(own["lattice_a"])
    positions = atoms.positions @ np.linalg.inv(axes)
    cell = PhonopyAtoms(atoms.get_chemical_symbols(), cell=axes, scaled_positions=positions, masses=atoms.get_masses())
    peer = Phonopy(cell, np.transpose(own["supercell_axes"]), primitive_matrix="P")
    peer.generate_displacements(distance=own["displacement_a"])
    peer.forces = lammps_forces(peer.supercell, peer.dataset["first_atoms"], commands, folder)
    peer.produce_force_constants(calculate_full_force_constants=False)
    peer.symmetrize_force_constants()
    peer.run_qpoints(own["dispersion"]["wave_vectors"])
    peer.run_mesh(own["mesh"], is_gamma_center=True)
    peer.run_total_dos(sigma=own["highest_thz"] / 100)
    peer.run_thermal_properties(temperatures=[row["temperature_k"] for row in own["thermal"]], cutoff_frequency=1e-3)
    return peer


def measure(name: str, atoms: Atoms, engine: object, commands: str) -> Sequence[object]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        atoms.write(file := folder / "cell.extxyz")
        runs = [druse("phonons", file, "--engine", engine, "--threads", 1) for _ in range(REPEATS)]
        own = min(runs, key=lambda run: run["wall"])
        seconds = np.inf
        for _ in range(REPEATS):
            start = time.perf_counter()
            peer = by_phonopy(atoms, own, commands, folder)
            seconds = min(seconds, time.perf_counter() - start)
    miss = np.abs(peer.qpoints.frequencies - own["dispersion"]["frequencies_thz"]).max()
    free_energies = peer.thermal_properties.thermal_properties[1] / 96.48533212 / len(atoms)
    free_miss = np.abs(free_energies - [row["free_energy_ev_per_atom"] for row in own["thermal"]]).max()
    sizes = [len(atoms), own["supercell_atoms"], f"{own['displacements']} / {len(peer.displacements)}"]
    times = [f"{own['wall']:.3f}", f"{seconds:.3f}", f"{seconds / own['wall']:.1f}"]
    return [name, *sizes, own["verdict"], f"{miss:.4f}", f"{1e3 * free_miss:.3f}", *times]


def relaxed(atoms: Atoms, engine: object) -> Atoms:
    with tempfile.TemporaryDirectory() as folder:
        atoms.write(file := Path(folder, "cell.extxyz"))
        druse("relax", file, "--engine", engine, "--out", file)
        return read(file)


def cases() -> list[tuple[str, Atoms, object, str]]:
    def potential(file: str, style: str, elements: str) -> tuple[str, str]:
        return file, f"pair_style {style}\npair_coeff * * {POTENTIALS / file} {elements}"

    tersoff = potential("Si.tersoff", "tersoff", "Si")
    stillinger_weber = potential("Si.sw", "sw", "Si")
    carbide = potential("SiC.tersoff", "tersoff", "C Si")
    alloy = potential("NiAlH_jea.eam.alloy", "eam/alloy", "Al Ni")
    ni3al = crystal(["Al", "Ni"], [(0, 0, 0), (0, 0.5, 0.5)], spacegroup=221, cellpar=[3.57] * 3 + [90] * 3)
    rutile = crystal(["Ti", "O"], [(0, 0, 0), (0.305, 0.305, 0)], spacegroup=136, cellpar=[4.5, 4.5, 3, 90, 90, 90])
    vacancy = (bulk("Si", cubic=True) * (2, 2, 1))[1:]
    vacancy.rattle(0.05, seed=1)
    disordered = bulk("Si", cubic=True)
    disordered.rattle(0.05, seed=1)
    return [
        ("Diamond Si, Tersoff", bulk("Si", a=5.432), *tersoff),
        ("Simple cubic Si, SW", bulk("Si", "sc", a=2.612), *stillinger_weber),
        ("Wurtzite SiC, Tersoff", relaxed(bulk("SiC", "wurtzite", a=3.06), carbide[0]), *carbide),
        ("Ni3Al, EAM", relaxed(ni3al, alloy[0]), *alloy),
        ("Rutile, Ewald", relaxed(rutile, TIO2), TIO2, tio2_commands("pppm 1e-8")),
        ("Si8 in P1, Tersoff", disordered, *tersoff),
        ("Si31 in P1, SW", vacancy, *stillinger_weber),
    ]


if __name__ == "__main__":
    heading = ["Crystal", "Atoms", "Supercell", "Displacements, Druse / phonopy", "Verdict"]
    heading += ["Largest difference, THz", "In the free energy, meV/atom", "Druse, s", "phonopy, s", "Ratio"]
    print_table(heading, (measure(*case) for case in cases()))
