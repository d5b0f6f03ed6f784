"""Relaxations to the answer by the genetic algorithm and by random search, with no symmetry and one size of cell."""

import tempfile
from collections.abc import Sequence

from common import ROOT, druse, print_table

SEEDS = range(101, 107)
LIMIT = 6000

# Name, file, formula units, enthalpy in eV/atom.
PROBLEMS = [
    ("Mg4Al8O16 at 100 GPa", ROOT / "examples" / "spinel-100gpa.toml", 4, -23.394763),
    ("Al8Si4O20 at 6 GPa", ROOT / "bench" / "problems" / "kyanite-32.toml", 4, -14.898488),
    ("Ti16O32", ROOT / "examples" / "tio2.toml", 16, -13.266674),
]


def effort(file: object, units: int, enthalpy: float, *options: str) -> tuple[int, int]:
    """The relaxations of all seeds together, and how many seeds found the answer."""
    relaxations = found = 0
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            limits = ["--stop-at", enthalpy + 1e-3, "--max-relaxations", LIMIT, "--finalists", 1]
            run = druse(
                "search", file, "--units", units, "--no-symmetry", "--seed", seed, "--out", folder, *limits, *options
            )
        relaxations += run["relaxations"]
        found += run["best"]["enthalpy_ev_per_atom"] <= enthalpy + 1e-3
    return relaxations, found


def row(name: str, file: object, units: int, enthalpy: float) -> Sequence[object]:
    efforts = [effort(file, units, enthalpy), effort(file, units, enthalpy, "--no-breed")]
    bred, random = (relaxations / max(found, 1) for relaxations, found in efforts)
    cells = [
        f"{'' if found else 'over '}{total / max(found, 1):.0f} ({found} of {len(SEEDS)})" for total, found in efforts
    ]
    return name, *cells, f"{'' if efforts[1][1] else 'under '}{bred / random:.2f}"


if __name__ == "__main__":
    print_table(["Problem", "Genetic algorithm", "Random search", "Ratio"], (row(*problem) for problem in PROBLEMS))
