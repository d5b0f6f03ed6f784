"""NVE dynamics of about 32,000 atoms on one core, against the faster of LAMMPS's plain and `opt` styles."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from ase import Atoms
from ase.build import bulk
from common import POTENTIALS, druse, print_table
from lammps_peer import run_lammps

STEPS, KELVIN = 500, 1000


def measure(atoms: Atoms, file: str, commands: str) -> Sequence[object]:
    action = f"""velocity all create {KELVIN} 1 mom yes dist gaussian
        neighbor 1.0 bin
        neigh_modify every 1 delay 0 check yes
        timestep 0.002
        fix 1 all nve
        run {STEPS}"""
    potential = commands.format(POTENTIALS / file)
    peer = min(run_lammps(atoms, potential, action, options).loop_seconds for options in [(), ("-sf", "opt")])
    with tempfile.TemporaryDirectory() as folder:
        atoms.write(cell := Path(folder, "cell.xyz"))
        flags = ["--ensemble", "nve", "--temperature", KELVIN, "--timestep", 2, "--steps", STEPS, "--threads", 1]
        own = druse("md", cell, "--engine", file, *flags, "--out", Path(folder, "run"))
    rates = [f"{STEPS * 2e-6 * 86400 / seconds:.1f}" for seconds in (own["seconds"], peer)]
    return [file, len(atoms), *rates, f"{peer / own['seconds']:.1f}", f"{own['conserved_drift_ev_per_atom_ps']:.0e}"]


if __name__ == "__main__":
    cases = [
        (bulk("Si", cubic=True) * 16, "Si.tersoff", "pair_style tersoff\npair_coeff * * {} Si"),
        (bulk("Cu", a=3.615, cubic=True) * 20, "Cu_u3.eam", "pair_style eam\npair_coeff 1 1 {}"),
    ]
    heading = ["Potential", "Atoms", "Druse, ns/day", "LAMMPS, ns/day", "Ratio", "Drift, eV/atom/ps"]
    print_table(heading, (measure(*case) for case in cases))
