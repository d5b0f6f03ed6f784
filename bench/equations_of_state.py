"""Equations of state of cubic crystals, which the benchmarks of pseudopotentials share."""

import tempfile
from pathlib import Path

import numpy as np
from ase import Atoms
from ase.build import bulk
from common import Result, druse

RY = 13.605693122994
CRYSTALS = {"X/FCC": "fcc", "X/BCC": "bcc", "X/SC": "sc", "X/Diamond": "diamond"}


def crystal(name: str, volume: float) -> Atoms:
    """A primitive cell, named as by Bosoni et al.: Al-X/FCC, Mg-XO, Ti-XO2 or Li-X2O."""
    symbol, kind = name.split("-")
    if kind in CRYSTALS:
        atoms = bulk(symbol, CRYSTALS[kind], a=1)
    else:
        formula = {"XO": symbol + "O", "XO2": symbol + "O2", "X2O": f"O{symbol}2"}[kind]
        atoms = bulk(formula, "rocksalt" if kind == "XO" else "fluorite", a=1)
    atoms.set_initial_magnetic_moments(None)
    atoms.set_cell(atoms.cell * (volume / atoms.get_volume()) ** (1 / 3), scale_atoms=True)
    return atoms


def with_dft(command: str, atoms: Atoms, keys: str, *flags: object) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        atoms.write(folder / "x.vasp")
        (folder / "engine.toml").write_text(f'[engine]\nkind = "dft"\n{keys}')
        return druse(command, folder / "x.vasp", "--engine", folder / "engine.toml", "--threads", 1, *flags)


def volume_and_modulus(name: str, volume: float, keys: str) -> tuple[float, float]:
    """From the pressure at 96, 100 and 104% of a volume near the minimum, by Birch and Murnaghan's equation."""
    volumes = volume * np.array([0.96, 1, 1.04])
    pressures = [-np.trace(with_dft("energy", crystal(name, v), keys)["stress_gpa"]) / 3 for v in volumes]
    # With x = V^(-2/3) the energy is a cubic, so P / x^(5/2) is a parabola.
    x = (volumes / volume) ** (-2 / 3)
    parabola = np.polynomial.Polynomial.fit(x, pressures / x**2.5, 2)
    root = min(parabola.roots().real, key=lambda candidate: abs(candidate - 1))
    return float(volume * root**-1.5), float(2 / 3 * root**3.5 * parabola.deriv()(root))
