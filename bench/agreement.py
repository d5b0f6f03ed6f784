"""Checks Druse against others' code: every packaged potential against LAMMPS, and files against ASE and pymatgen."""

import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from ase import Atoms
from ase.io import read
from common import POTENTIALS, druse, print_table
from lammps_peer import in_lammps_frame, run_lammps
from pymatgen.analysis.structure_matcher import StructureMatcher
from pymatgen.core import Structure

STYLES = {".eam": "eam", ".eam.alloy": "eam/alloy", ".eam.fs": "eam/fs", ".tersoff": "tersoff", ".sw": "sw"}
LIMITS = (2e-5, 2e-4, 2e-3)  # eV/atom, eV/Å, GPa
# One lacks entries for mixing all its elements; the other disagrees with itself, so that LAMMPS has no one answer.
LEFT_OUT = ["SiCGe.tersoff", "SiC_1994.tersoff"]
failures: list[str] = []


def elements_in(file: Path, style: str) -> list[str]:
    lines = [line.split("#")[0].split() for line in file.read_text(errors="replace").splitlines()]
    if style == "eam":
        return [Atoms(numbers=[int(lines[1][0])]).symbols[0]]
    names = lines[3][1:] if style.startswith("eam") else [words[0] for words in lines if words]
    return sorted({name for name in names if name.isalpha()})


def compare_potential(files: Sequence[Path], style: str, folder: Path) -> Sequence[object]:
    elements = sorted(element for file in files for element in elements_in(file, style))
    formula = "".join(f"{element}{12 // len(elements)}" for element in elements)
    druse("generate", formula, "--group", 1, "--out", folder / "POSCAR")
    atoms = in_lammps_frame(read(folder / "POSCAR"))
    atoms.write(folder / "POSCAR")
    (folder / "engine.toml").write_text(f"[engine]\nfile = {[str(file) for file in files]}")
    own = druse("energy", folder / "POSCAR", "--engine", folder / "engine.toml")
    if style == "eam":
        coefficients = "\n".join(f"pair_coeff {i} {i} {file}" for i, file in enumerate(files, 1))
    else:
        coefficients = f"pair_coeff * * {files[0]} {' '.join(elements)}"
    peer = run_lammps(atoms, f"pair_style {style}\n{coefficients}")
    errors = (
        abs(own["energy_ev"] - peer.energy) / len(atoms),
        np.abs(own["forces_ev_per_a"] - peer.forces).max(),
        np.abs(np.array(own["stress_gpa"]).flat[[0, 4, 8, 5, 2, 1]] - peer.stress).max(),
    )
    name = " + ".join(file.name for file in files)
    if not all(error <= limit for error, limit in zip(errors, LIMITS, strict=True)):
        failures.append(name)
    return name, *(f"{error:.0e}" for error in errors)


def potential_rows(folder: Path) -> Iterator[Sequence[object]]:
    cases = [([file], style) for ending, style in STYLES.items() for file in sorted(POTENTIALS.glob(f"*{ending}"))]
    cases = [case for case in cases if case[0][0].name not in LEFT_OUT]
    cases.append(([POTENTIALS / name for name in ["Ag_u3.eam", "Al_jnp.eam", "Ni_smf7.eam"]], "eam"))
    for files, style in cases:
        try:
            yield compare_potential(files, style, folder)
        except RuntimeError as error:
            failures.append(files[0].name)
            yield files[0].name, error, "", ""


def check_files(folder: Path) -> int:
    """Both directions, for a structure in each space group. Returns the number of files."""
    druse("generate", "Be24H24", "--count", 230, "--out", folder / "all.extxyz")
    matcher = StructureMatcher(ltol=0.01, stol=0.01, angle_tol=0.1, scale=False)
    count = 0
    for atoms in read(folder / "all.extxyz", ":"):
        structure = Structure.from_ase_atoms(atoms)
        writers: dict[str, Callable[[str], object]] = {
            f"ase.{ending}": atoms.write for ending in ["cif", "vasp", "extxyz", "res"]
        }
        writers |= dict.fromkeys(["pymatgen.cif", "pymatgen.res", "POSCAR"], structure.to)
        writers["symmetric.cif"] = partial(structure.to, symprec=1e-3)
        for name, write in writers.items():
            write(str(folder / name))
            if not druse("compare", folder / name, folder / "ase.cif")["distance"] < 1e-5:
                failures.append(f"reading {name} of {atoms.info['name']}")
        for name in ["own.cif", "own.vasp", "own.extxyz", "own.res"]:
            druse("convert", folder / "ase.extxyz", folder / name)
            copies = [Structure.from_ase_atoms(read(folder / name))]
            copies += [] if name == "own.extxyz" else [Structure.from_file(folder / name)]
            if not all(matcher.fit(structure, copy) for copy in copies):
                failures.append(f"writing {name} of {atoms.info['name']}")
        count += len(writers) + 4
    return count


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Potential", "Energy (eV/atom)", "Force (eV/Å)", "Stress (GPa)"], potential_rows(Path(scratch)))
        print(f"\n{check_files(Path(scratch))} files exchanged with ASE and pymatgen")
    print("Disagreements:", ", ".join(failures) or "none")
    sys.exit(bool(failures))
