"""Evaluations until the answer, with a learned guide and without: bench/run guidance [si8|tio2] [SEEDS]

They are counted until the search is within a few meV/atom of the known enthalpy. For a guided search the relaxation of
its best structure is added, since a sample is no result.
"""

import sqlite3
import sys
import tempfile
from contextlib import closing

from common import TIO2, druse, print_table

# The search, the answer's space group, and the enthalpy in eV/atom that counts as reaching it.
PROBLEMS: dict[str, tuple[list[object], int, float]] = {
    "si8": (["Si8", "--engine", "dft:coarse"], 227, -113.765),
    "tio2": ([TIO2], 136, -13.26),
}


def evaluations(problem: str, guide: str, seed: int) -> int:
    search, group, enthalpy = PROBLEMS[problem]
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--guide", guide, "--seed", seed, "--stop-at", enthalpy, "--repeats", 1000, "--finalists", 1]
        result = druse("search", *search, *flags, "--out", folder)
        if result["best"]["space_group"] != group:
            raise RuntimeError(f"seed {seed} with --guide {guide} ended in group {result['best']['space_group']}")
        with closing(sqlite3.connect(f"{folder}/search.db")) as store:
            first_finalist = "SELECT min(id) FROM structures WHERE operator = 'guide'"
            query = f"SELECT sum(evaluations) FROM structures WHERE generation > 0 OR id = ({first_finalist})"
            return int(store.execute(query).fetchone()[0])


def row(problem: str, seeds: int) -> list[object]:
    guided, plain = ([evaluations(problem, guide, seed + 1) for seed in range(seeds)] for guide in ("learn", "none"))
    return [problem, *(", ".join(map(str, counts)) for counts in (guided, plain)), f"{sum(plain) / sum(guided):.1f}"]


if __name__ == "__main__":
    rows = (row(problem, int(sys.argv[2]) if len(sys.argv) > 2 else 5) for problem in sys.argv[1:2] or PROBLEMS)
    print_table(["Problem", "Guided", "`--guide none`", "Ratio of the sums"], rows)
