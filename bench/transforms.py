"""The band engine's fused transform beside a pruned FFTW in double precision, on one core."""

import sys

from common import print_table, run_json

GRIDS = "24 30 36x25x48 45 54x54x60 64 75x80x40 96 100x125x60 128 180x144x150 216 256"


def row(grid: str) -> list[str]:
    sides = grid.split("x")
    times = run_json("druse_transform_timer", *(sides * 3)[:3])
    cells = [grid + "³" * (len(sides) == 1)]
    for step in (0, 1):
        peer = times["fftw"][step]
        cells += [f"{peer:.0f}", *(f"{peer / times[precision][step]:.1f}x" for precision in ("double", "float"))]
    return cells


print_table(
    ["Grid", "FFTW `apply_potential`, µs/band", "Double", "Float", "FFTW `add_density`, µs/band", "Double", "Float"],
    map(row, sys.argv[1:] or GRIDS.split()),
)
