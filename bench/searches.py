"""The time to the lowest known enthalpy, on all cores, over several seeds: bench/run searches [SEEDS]"""

import json
import statistics
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from common import ROOT, druse, print_table

LIMIT = 60  # seconds

# The structure, and its enthalpy in eV/atom. These are the lowest that long searches have found.
PROBLEMS = {
    "grossular-80": ("garnet, Ia-3d", -13.298577),
    "pyrochlore-44": ("pyrochlore, Fd-3m", -32.034574),
    "silica-48": ("I4_1/amd", -19.385789),
    "kyanite-32": ("C2/c", -14.898488),
    "si-40": ("Pa-3", -2.624404),
    "diopside-40": ("P2/c", -14.079017),
    "cu10zr7-34": ("Amm2", -4.718229),
}


def cases() -> Iterator[tuple[str, Path, str, float]]:
    for folder in sorted((ROOT / "tests" / "reference").glob("search-*")):
        known = json.loads((folder / "expected.json").read_text())
        yield (
            folder.name.removeprefix("search-"),
            folder / "search.toml",
            known["structure"],
            known["enthalpy_ev_per_atom"],
        )
    for name, (structure, enthalpy) in PROBLEMS.items():
        yield name, ROOT / "bench" / "problems" / f"{name}.toml", structure, enthalpy


def rows(seeds: int) -> Iterator[Sequence[object]]:
    for name, file, structure, enthalpy in cases():
        runs = []
        for seed in range(101, 101 + seeds):
            with tempfile.TemporaryDirectory() as folder:
                runs.append(
                    druse(
                        "search", file, "--seed", seed, "--stop-at", enthalpy + 1e-3, "--time", LIMIT, "--out", folder
                    )
                )
        found = sum(run["best"]["enthalpy_ev_per_atom"] <= enthalpy + 1e-3 for run in runs)
        times = [run["wall"] for run in runs]
        relaxations = statistics.median(run["relaxations"] for run in runs)
        yield (
            name,
            structure,
            f"{found} of {seeds}",
            f"{relaxations:.0f}",
            f"{statistics.median(times):.1f}",
            f"{max(times):.1f}",
        )


if __name__ == "__main__":
    heading = ["Problem", "Structure", "Found", "Median relaxations", "Median (s)", "Longest (s)"]
    print_table(heading, rows(int(sys.argv[1]) if len(sys.argv) > 1 else 7))
