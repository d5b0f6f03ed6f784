"""The simulated FPGA against the figures of Sasaki and others: bench/run fpga [steps|large|memory|scf]"""

import math
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import ROOT, Result, print_table, run_json

STEPS = ("fft", "density", "gradient")
ORIGINAL_MS = {(64, 27): (25, 28, 52), (128, 39): (205, 228, 432), (256, 73): (1834, 2002, 3836)}
CYCLES_IN_A_MS = 1e5
BANDS_IN_A_TRIP = 4  # real ones


def trip(grid: int, box: int, bytes_a_cycle: float = 16) -> Result:
    return run_json("druse_fpga_timer", "steps", grid, box, bytes_a_cycle)


def cell(count: Result) -> str:
    return f"{count['cycles']:,} ({count['computing'] / count['cycles']:.1%})"


def against_the_original(grids: tuple[int, ...]) -> Iterator[list[object]]:
    for (grid, box), originals in ORIGINAL_MS.items():
        if grid in grids:
            counts = trip(grid, box)
            for step, original in zip(STEPS, originals, strict=True):
                ms = counts[step]["cycles"] / CYCLES_IN_A_MS
                yield [f"{grid}³ ({box}³)", step, cell(counts[step]), f"{ms:.1f}", original, f"{2 * original / ms:.2f}"]


def variants() -> Iterator[list[object]]:
    cases = {
        "no zero lines": (64, 64, 16),
        "8 bytes a cycle": (64, 27, 8),
        "4 bytes a cycle": (64, 27, 4),
        "32³ (15³)": (32, 15, 16),
        "16³ (7³)": (16, 7, 16),
    }
    for name, case in cases.items():
        counts = trip(*case)
        yield [name, *(cell(counts[step]) for step in STEPS)]


def scf_step() -> None:
    """The CPU's own work is timed. The board's follows from simulated calls with 8 and 2 trips for each chip."""
    with tempfile.TemporaryDirectory() as folder:
        engine = Path(folder, "engine.toml")
        engine.write_text(
            '[engine]\nkind = "dft"\npseudo = "gth"\nxc = "lda"\necut = "16 Ry"\nsmearing = "none"\nkpoints = [1, 1, 1]'
        )
        (structure,) = (ROOT / "tests/reference/dft-si64-gamma").glob("structure.*")
        scf = run_json("druse_fpga_timer", "scf", structure, engine)
    one, four, steps = scf["one_chip"], scf["four_chips"], scf["iterations"]
    print(f"Grid {scf['grid']}, box {scf['box']}, {steps} steps of {scf['seconds'] / steps:.2f} s on one core.")
    print(
        "With 32 bands, four chips against one:",
        ", ".join(f"{name} {one[name] / four[name]:.2f}" for name in one),
        "\n",
    )
    on_host = (scf["seconds"] - sum(seconds for _, _, seconds in scf["calls"])) / steps

    def seconds_on(chips: int) -> float:
        cycles = sum(
            four[name] + (math.ceil(bands / BANDS_IN_A_TRIP / chips) - 2) * (one[name] - four[name]) / 6
            for name, bands, _ in scf["calls"]
        )
        return float(on_host + cycles / steps / CYCLES_IN_A_MS / 1e3)

    rows = (
        [
            chips,
            f"{seconds_on(chips):.2f}",
            f"{seconds_on(1) / seconds_on(chips):.2f}",
            f"{scf['seconds'] / steps / seconds_on(chips):.2f}",
        ]
        for chips in range(1, 9)
    )
    print_table(["Chips", "An SCF step (s)", "Against one chip", "Against one core"], rows)


parts = sys.argv[1:] or ["steps", "large", "memory", "scf"]
heading = ["Grid (box)", "Step", "Cycles for two bands (busy)", "ms", "Original's ms for one", "Times as fast"]
if sizes := (64, 128) * ("steps" in parts) + (256,) * ("large" in parts):
    print_table(heading, against_the_original(sizes))
if "memory" in parts:
    print_table(["Case", *STEPS], variants())
if "scf" in parts:
    scf_step()
