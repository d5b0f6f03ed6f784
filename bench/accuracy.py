"""How far each accuracy is from convergence: bench/run accuracy [PAIR...].

Both crystals of a pair are relaxed at each accuracy, and with 1.5 times the cut-off of `fine` and a finer mesh.
"""

import sys

from ase import Atoms
from ase.build import bulk
from common import Result, print_table
from equations_of_state import RY, with_dft

BETA_TIN = Atoms(
    "Si2", [(0, 0, 0), (0, 2.4, 0.66)], cell=[(-2.4, 2.4, 1.33), (2.4, -2.4, 1.33), (2.4, 2.4, -1.33)], pbc=True
)
METALS = {"Si", "Al", "Li"}  # in one form at least
PAIRS = {
    "Si": (bulk("Si"), BETA_TIN),
    "Al": (bulk("Al"), bulk("Al", "bcc", 3.23)),
    "Li": (bulk("Li"), bulk("Li", "fcc", 4.32)),
    "CaO": (bulk("CaO", "rocksalt", 4.83), bulk("CaO", "cesiumchloride", 2.94)),
    "AlN": (bulk("AlN", "zincblende", 4.4), bulk("AlN", "rocksalt", 4.07)),
}


def relaxed(crystal: Atoms, keys: str) -> Result:
    return with_dft("relax", crystal, keys)


def difference(pair: list[Result]) -> float:
    first, second = (result["enthalpy_ev"] / result["atoms"] for result in pair)
    return float(1000 * (second - first))


def row(name: str) -> list[str]:
    levels = [
        [relaxed(crystal, f'accuracy = "{level}"') for crystal in PAIRS[name]] for level in ("coarse", "medium", "fine")
    ]
    cutoff = levels[-1][0]["dft"]["ecut_ev"]
    spacing = 0.09 if name in METALS else 0.18
    converged = [relaxed(crystal, f"ecut = {1.5 * cutoff}\nkspacing = {spacing}") for crystal in PAIRS[name]]
    cells = [name, f"{difference(converged):.1f}"]
    for pair in levels:
        volumes = (got["volume_a3"] / wanted["volume_a3"] - 1 for got, wanted in zip(pair, converged, strict=True))
        cells.append(f"{difference(pair) - difference(converged):+.1f}, {max(volumes, key=abs):+.2%}")
    return [*cells, f"{cutoff / RY:.0f}"]


print_table(
    ["Pair", "Difference, meV/atom", "`coarse`", "`medium`", "`fine`", "Ry at `fine`"], map(row, sys.argv[1:] or PAIRS)
)
