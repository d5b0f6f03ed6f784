"""How far each accuracy is from convergence: bench/run accuracy [PSEUDO [PAIR...]].

Both crystals of a pair are relaxed at each accuracy, and with 1.5 times the cut-off of `fine` and a finer mesh.
"""

import sys
import tempfile
from pathlib import Path

from ase import Atoms
from ase.build import bulk
from common import Result, druse, print_table

BETA_TIN = Atoms(
    "Si2", [(0, 0, 0), (0, 2.4, 0.66)], cell=[(-2.4, 2.4, 1.33), (2.4, -2.4, 1.33), (2.4, 2.4, -1.33)], pbc=True
)
PAIRS = {
    "Si": (bulk("Si"), BETA_TIN),
    "Al": (bulk("Al"), bulk("Al", "bcc", 3.23)),
    "C": (bulk("C"), bulk("C", "sc", 1.77)),
    "Cu": (bulk("Cu"), bulk("Cu", "bcc", 2.88)),
    "Fe": (bulk("Fe"), bulk("Fe", "fcc", 3.64)),
    "K": (bulk("K"), bulk("K", "fcc", 6.65)),
    "CaO": (bulk("CaO", "rocksalt", 4.83), bulk("CaO", "cesiumchloride", 2.94)),
    "AlN": (bulk("AlN", "zincblende", 4.4), bulk("AlN", "rocksalt", 4.07)),
}


def relaxed(crystal: Atoms, keys: str) -> Result:
    pseudo = f'pseudo = "{sys.argv[1]}"\n' if len(sys.argv) > 1 else ""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        crystal.write(folder / "x.vasp")
        (folder / "engine.toml").write_text(f'[engine]\nkind = "dft"\n{pseudo}{keys}')
        return druse("relax", folder / "x.vasp", "--engine", folder / "engine.toml")


def difference(pair: list[Result]) -> float:
    first, second = (result["enthalpy_ev"] / result["atoms"] for result in pair)
    return float(1000 * (second - first))


def row(name: str) -> list[str]:
    levels = [
        [relaxed(crystal, f'accuracy = "{level}"') for crystal in PAIRS[name]] for level in ("coarse", "medium", "fine")
    ]
    cutoff = levels[-1][0]["dft"]["ecut_ev"]
    converged = [relaxed(crystal, f"ecut = {1.5 * cutoff}\nkspacing = 0.09") for crystal in PAIRS[name]]
    cells = [name, f"{difference(converged):.1f}"]
    for pair in levels:
        volumes = (got["volume_a3"] / wanted["volume_a3"] - 1 for got, wanted in zip(pair, converged, strict=True))
        cells.append(f"{difference(pair) - difference(converged):+.1f}, {max(volumes, key=abs):+.2%}")
    return [*cells, f"{cutoff / 13.605693:.0f}"]


print_table(
    ["Pair", "Difference, meV/atom", "`coarse`", "`medium`", "`fine`", "Ry at `fine`"], map(row, sys.argv[2:] or PAIRS)
)
