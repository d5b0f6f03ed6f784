"""Runs LAMMPS on ASE's atoms."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ase import Atoms
from ase.io import write
from numpy.typing import NDArray

ONE_CORE = {**os.environ, "OMP_NUM_THREADS": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}
GPA_PER_BAR = 1e-4


@dataclass
class PeerResult:
    energy: float
    forces: NDArray[np.float64]
    stress: NDArray[np.float64]  # GPa, tension positive, in Voigt order
    loop_seconds: float  # of the last run


def in_lammps_frame(atoms: Atoms) -> Atoms:
    turned = atoms.copy()
    turned.set_cell(atoms.cell.standard_form()[0], scale_atoms=True)
    return turned


def tio2_commands(kspace: str) -> str:
    """examples/tio2.toml for the types O, Ti. LAMMPS has no bare r^-12, so that is a Lennard-Jones term."""
    return f"""
        set type 1 charge -1.098
        set type 2 charge 2.196
        pair_style hybrid/overlay buck/coul/long 15.0 lj/cut 4.5
        pair_coeff 1 1 buck/coul/long 11782.7 0.234 30.22
        pair_coeff 1 2 buck/coul/long 16957.5 0.194 12.59
        pair_coeff 2 2 buck/coul/long 31120.1 0.154 5.25
        pair_coeff * * lj/cut 2.5e-25 100.0
        kspace_style {kspace}
    """


def run_lammps(atoms: Atoms, potential: str, action: str = "run 0", options: tuple[str, ...] = ()) -> PeerResult:
    """The atoms must be in LAMMPS's frame. Types are the elements in alphabetical order."""
    with tempfile.TemporaryDirectory() as folder:
        order = sorted(set(atoms.get_chemical_symbols()))
        write(Path(folder, "data"), atoms, format="lammps-data", atom_style="charge", specorder=order, masses=True)
        script = f"""
            units metal
            atom_style charge
            read_data data
            {potential}
            thermo_style custom step pe pxx pyy pzz pyz pxz pxy
            {action}
            write_dump all custom forces id fx fy fz modify sort id format float %.12g
            print "RESULT $(pe) $(pxx) $(pyy) $(pzz) $(pyz) $(pxz) $(pxy)"
        """
        command = ["lmp_serial", "-log", "none", *options]
        done = subprocess.run(
            command, input=script, cwd=folder, env=ONE_CORE, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RuntimeError(done.stdout[-300:])
        energy, *pressures = map(float, re.findall(r"^RESULT (.*)$", done.stdout, re.MULTILINE)[-1].split())
        return PeerResult(
            energy,
            np.loadtxt(Path(folder, "forces"), skiprows=9, ndmin=2)[:, 1:],
            -GPA_PER_BAR * np.array(pressures),
            float(re.findall(r"Loop time of (\S+)", done.stdout)[-1]),
        )
