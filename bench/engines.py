"""One evaluation of energy, forces and stress, beside LAMMPS at its fastest setting that is as accurate."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from ase import Atoms
from ase.build import bulk
from ase.spacegroup import crystal
from common import POTENTIALS, TIO2, print_table, run_json
from lammps_peer import in_lammps_frame, run_lammps, tio2_commands

SECONDS = 0.5
FORCE_TOLERANCE = 2e-4  # eV/Å
RUTILE = crystal(["Ti", "O"], [(0, 0, 0), (0.305, 0.305, 0)], spacegroup=136, cellpar=[4.49, 4.49, 3.01, 90, 90, 90])
NI3AL = crystal(["Al", "Ni"], [(0, 0, 0), (0, 0.5, 0.5)], spacegroup=221, cellpar=3.57)
EIGHT_ATOM_REPEATS = [(1, 1, 1), (2, 2, 2), (4, 4, 4), (8, 8, 8)]
FOUR_ATOM_REPEATS = [(2, 1, 1), (2, 2, 3), (5, 5, 5), (10, 10, 10)]

# Name, cell, repeats, LAMMPS's pair style and its file.
MANY_BODY = [
    ("Si, Tersoff", bulk("Si", cubic=True), EIGHT_ATOM_REPEATS, "tersoff", "Si.tersoff"),
    ("SiC, Tersoff", bulk("SiC", "zincblende", 4.32, cubic=True), EIGHT_ATOM_REPEATS, "tersoff", "SiC.tersoff"),
    ("Si, SW", bulk("Si", cubic=True), EIGHT_ATOM_REPEATS, "sw", "Si.sw"),
    ("Cu, EAM", bulk("Cu", cubic=True), FOUR_ATOM_REPEATS, "eam", "Cu_u3.eam"),
    ("Ni3Al, EAM", NI3AL, FOUR_ATOM_REPEATS, "eam/alloy", "NiAlH_jea.eam.alloy"),
]


def lammps_microseconds(atoms: Atoms, potential: str, forces: object, guess: float) -> float:
    """The best of its plain and `opt` styles. The atoms stand still, so its neighbour list is built only once."""
    steps = max(3, int(SECONDS / (guess * 1e-6)))
    action = f"""
        neighbor 0.5 bin
        neigh_modify one 10000 page 1000000
        fix wanted all ave/time 1 1 1 c_thermo_pe c_thermo_press
        run {steps}
    """
    results = [run_lammps(atoms, potential, action, options) for options in [(), ("-sf", "opt")]]
    accurate = [r for r in results if np.abs(r.forces - np.array(forces)).max() < FORCE_TOLERANCE]
    return min((1e6 * r.loop_seconds / steps for r in accurate), default=np.inf)


def measure(name: str, cell: Atoms, repeat: Sequence[int], engine: Path, peers: Sequence[str]) -> Sequence[object]:
    atoms = in_lammps_frame(cell.repeat(repeat))
    atoms.rattle(0.05, seed=1)
    with tempfile.TemporaryDirectory() as folder:
        atoms.write(Path(folder, "POSCAR"))
        own = run_json("druse_evaluation_timer", Path(folder, "POSCAR"), engine, SECONDS)
    time = own["microseconds"]
    peer = min(lammps_microseconds(atoms, commands, own["forces_ev_per_a"], 8 * time) for commands in peers)
    return (
        name,
        len(atoms),
        f"{time:.1f}",
        f"{own['microseconds_from_scratch']:.1f}",
        f"{peer:.1f}",
        f"{peer / time:.1f}",
    )


def rows(wanted: str) -> Iterator[Sequence[object]]:
    if wanted in "TiO2":
        solvers = [tio2_commands(f"{style} {error}") for style in ["ewald", "pppm"] for error in [1e-5, 1e-6]]
        for repeat in [(1, 1, 2), (2, 2, 2), (4, 4, 5), (8, 7, 12)]:
            yield measure("TiO2, Buckingham and Ewald", RUTILE, repeat, TIO2, solvers)
    for name, cell, repeats, style, file in MANY_BODY:
        elements = "" if style == "eam" else " ".join(sorted(set(cell.get_chemical_symbols())))
        commands = f"pair_style {style}\npair_coeff * * {POTENTIALS / file} {elements}"
        for repeat in repeats if wanted in name else []:
            yield measure(name, cell, repeat, POTENTIALS / file, [commands])


if __name__ == "__main__":
    heading = ["System", "Atoms", "Druse (µs)", "with a new list (µs)", "LAMMPS (µs)", "Ratio"]
    print_table(heading, rows(sys.argv[1] if len(sys.argv) > 1 else ""))
