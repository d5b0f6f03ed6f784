"""What the benchmarks share: running Druse, and printing tables."""

import json
import os
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
POTENTIALS = Path(os.environ.get("LAMMPS_POTENTIALS", "/usr/share/lammps/potentials"))
TIO2 = ROOT / "examples" / "tio2.toml"

Result = dict[str, Any]


def run_json(program: str, *arguments: object) -> Result:
    """What a program of the build prints, with `wall` added: its time as seen from outside."""
    start = time.perf_counter()
    command = [str(ROOT / "build" / program), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    result: Result = json.loads(done.stdout)
    return result | {"wall": time.perf_counter() - start}


def druse(*arguments: object) -> Result:
    return run_json("druse", *arguments, "--json")


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print("| " + " | ".join(heading) + " |\n|" + "---|" * len(heading), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
