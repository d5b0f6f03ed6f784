"""Where DFT's time goes in rattled silicon at Γ, on all cores: bench/run silicon [ATOMS...]."""

import json
import sys
import tempfile
from pathlib import Path

from ase.build import bulk
from common import DRUSE, measured, print_table

ENGINE = '[engine]\nkind = "dft"\npseudo = "gth"\nxc = "lda"\necut = "16 Ry"\nkpoints = [1, 1, 1]\n'
PARTS = ["transforms", "projectors", "products", "eigenproblems", "potential", "forces"]


def row(atoms: int) -> list[object]:
    crystal = bulk("Si", a=5.43, cubic=True).repeat(round((atoms / 8) ** (1 / 3)))
    crystal.rattle(0.04, seed=1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        crystal.write(folder / "si.extxyz")
        # Eight atoms at Γ have no gap.
        (folder / "engine.toml").write_text(ENGINE + ('smearing = "none"' if atoms > 8 else ""))
        output, seconds, memory = measured([DRUSE, "energy", "si.extxyz", "--engine", "engine.toml", "--json"], folder)
    result = json.loads(output)
    dft = result["dft"]
    shares = [f"{dft['seconds'][part] / result['seconds']:.0%}" for part in PARTS]
    estimate = dft["estimated_memory_gb"] * 1e9 / 2**20
    return [len(crystal), dft["iterations"], f"{seconds:.3g}", f"{memory:.0f} ({estimate:.0f})", *shares]


print_table(
    ["Atoms", "Iterations", "Seconds", "MiB (estimate)", *map(str.capitalize, PARTS)],
    map(row, map(int, sys.argv[1:] or ["8", "64", "216", "512"])),
)
