"""Random symmetric structures in random space groups, beside PyXtal. Druse's time is the whole command's."""

import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from ase import Atoms
from ase.formula import Formula
from common import druse, print_table
from pyxtal import pyxtal
from pyxtal.symmetry import Group

FORMULAS = ["Si8", "Ti16O32", "Mg4Al8O16", "Y12Al20O48"]


def pyxtal_structures(formula: str) -> Iterator[Atoms]:
    """Groups that cannot hold the atoms are ruled out beforehand, so that PyXtal spends no time on them."""
    warnings.simplefilter("ignore")
    counts = Formula(formula).count()
    groups = [group for group in map(Group, range(1, 231)) if group.check_compatible(list(counts.values()))[0]]
    random = np.random.default_rng(1)

    def make() -> Iterator[Atoms]:
        while True:
            crystal = pyxtal()
            try:
                crystal.from_random(
                    3, groups[random.integers(len(groups))], list(counts), list(counts.values()), random_state=random
                )
            except RuntimeError:
                continue
            yield crystal.to_ase()

    return make()


def measure(formula: str) -> Sequence[object]:
    structures = pyxtal_structures(formula)
    start = time.perf_counter()
    peer_count = 150
    for _ in range(peer_count):
        next(structures)
    peer = (time.perf_counter() - start) / peer_count
    count = 10_000
    with tempfile.TemporaryDirectory() as folder:
        own = (
            druse("generate", formula, "--count", count, "--threads", 1, "--out", Path(folder, "all.extxyz"))["wall"]
            / count
        )
    return formula, f"{1e3 * own:.3f}", f"{1e3 * peer:.1f}", f"{peer / own:.0f}"


if __name__ == "__main__":
    print_table(["Cell", "Druse (ms)", "PyXtal (ms)", "Ratio"], map(measure, FORMULAS))
