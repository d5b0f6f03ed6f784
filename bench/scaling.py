"""Time and memory for each candidate as the store grows."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from common import ROOT, druse, print_table

SEARCH = [
    "search",
    "Cu10Zr6",
    "--engine",
    "CuZr_mm.eam.fs",
    "--units",
    "2",
    "--no-symmetry",
    "--finalists",
    "1",
    "--threads",
    "1",
]
STEP = 3000


def search(folder: str, limit: int) -> tuple[float, float]:
    """Seconds, and peak memory in MiB."""
    command = [str(ROOT / "build" / "druse"), *SEARCH, "--out", folder, "--max-relaxations", str(limit), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        seconds = json.load(process.stdout)["seconds"]
        return seconds, os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def rows() -> Iterator[Sequence[object]]:
    with tempfile.TemporaryDirectory() as folder:
        for stored in [1000, 10_000, 100_000]:
            search(folder, stored)
            resuming, _ = search(folder, stored)
            seconds, memory = search(folder, stored + STEP)
            size = Path(folder, "search.db").stat().st_size / (stored + STEP)
            listing = druse("list", folder)["wall"]
            yield (
                stored,
                f"{1e3 * (seconds - resuming) / STEP:.2f}",
                f"{memory:.0f}",
                f"{size / 1024:.1f}",
                f"{resuming:.2f}",
                f"{listing:.3f}",
            )


if __name__ == "__main__":
    print_table(
        ["Stored", "ms/candidate", "Memory (MiB)", "KiB/candidate on disk", "Resuming (s)", "`list` (s)"], rows()
    )
