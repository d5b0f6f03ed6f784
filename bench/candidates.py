"""Fully relaxed random Ti16O32 candidates each second, beside PyXtal with LAMMPS; and two threads against one."""

import sqlite3
import tempfile
from pathlib import Path
from time import perf_counter

from common import TIO2, druse, print_table
from generation import pyxtal_structures
from lammps_peer import in_lammps_frame, run_lammps, tio2_commands

RELAXATION = """
    neigh_modify one 10000 page 1000000
    fix cell all box/relax tri 0.0 vmax 0.001
    minimize 0 1e-3 1000 2000
"""


def peer_rate(count: int) -> float:
    """Counts PyXtal's time and LAMMPS's minimisation loop, not its start-up. Runs that LAMMPS aborts are left out."""
    structures = pyxtal_structures("Ti16O32")
    seconds, done = 0.0, 0
    while done < count:
        start = perf_counter()
        atoms = in_lammps_frame(next(structures))
        generating = perf_counter() - start
        try:
            seconds += generating + run_lammps(atoms, tio2_commands("ewald 1e-5"), RELAXATION).loop_seconds
        except RuntimeError:
            continue
        done += 1
    return count / seconds


def own_rate(*options: object) -> float:
    """Converged candidates over the whole command's time."""
    with tempfile.TemporaryDirectory() as folder:
        wall: float = druse("search", TIO2, "--out", folder, *options)["wall"]
        with sqlite3.connect(Path(folder, "search.db")) as store:
            query = "SELECT count(*) FROM structures WHERE status = 'relaxed' AND job = ''"
            count: int = store.execute(query).fetchone()[0]
    return count / wall


def seconds_on(threads: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        wall: float = druse("search", TIO2, "--out", folder, "--max-relaxations", 15_000, "--threads", threads)["wall"]
    return wall


if __name__ == "__main__":
    peer = peer_rate(25)
    no_shortcuts = ["--units", 16, "--no-breed", "--enthalpy-window", 1000, "--threads", 1, "--max-relaxations", 1500]
    rates = {
        "in random space groups": own_rate(*no_shortcuts),
        "without symmetry": own_rate(*no_shortcuts, "--no-symmetry"),
    }
    print_table(
        ["Candidates", "Druse (1/s)", "PyXtal with LAMMPS (1/s)", "Ratio"],
        ([name, f"{rate:.0f}", f"{peer:.2f}", f"{rate / peer:.0f}"] for name, rate in rates.items()),
    )
    one, two = (min(times) for times in zip(*[(seconds_on(1), seconds_on(2)) for _ in range(3)], strict=True))
    print(f"\n15000 candidates: {one:.1f} s on one thread, {two:.1f} s on two: {one / two:.2f} times")
