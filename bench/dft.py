"""DFT beside pw.x, whole runs as seen from outside: bench/run dft [FOLDER...].

A folder holds structure.extxyz, engine.toml, pw.in and expected.json, which gives `pressure_gpa` for a relaxation.
"""

import json
import statistics
import sys
from pathlib import Path

from common import DRUSE, ROOT, measured, print_table

ratios = []


def row(case: Path) -> list[str]:
    pressure = json.loads((case / "expected.json").read_text()).get("pressure_gpa")
    command = [DRUSE, *(["energy"] if pressure is None else ["relax", "--pressure", pressure])]
    command += ["structure.extxyz", "--engine", "engine.toml", "--threads"]
    _, peer_seconds, peer_memory = measured(["pw.x", "-in", "pw.in"], case)
    runs = [[measured([*command, threads], case) for threads in (1, 2)] for _ in range(3)]
    one, two = (statistics.median(run[i][1] for run in runs) for i in (0, 1))
    ratios.append(peer_seconds / one)
    times = [f"{peer_seconds:.1f}", f"{one:.2f}", f"{ratios[-1]:.1f}x", f"{one / two:.2f}x"]
    return [case.name.removeprefix("dft-"), *times, f"{peer_memory:.0f}", f"{runs[0][0][2]:.0f}"]


cases = [Path(name) for name in sys.argv[1:]] or sorted(path.parent for path in ROOT.glob("tests/reference/*/pw.in"))
print_table(["Case", "pw.x, s", "Druse, s", "Ratio", "Two threads", "pw.x, MiB", "Druse, MiB"], map(row, cases))
print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}x")
