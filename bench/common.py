"""What the benchmarks share: running Druse, and printing tables."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DRUSE = ROOT / "build" / "druse"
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


def measured(command: Sequence[object], folder: Path | None = None) -> tuple[str, float, float]:
    """The output, the seconds and the peak resident MiB of a command."""
    with tempfile.TemporaryDirectory() as scratch:
        # One MPI rank then opens no port.
        environment = os.environ | {"ESPRESSO_TMPDIR": scratch, "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}
        start = time.perf_counter()
        with subprocess.Popen(
            list(map(str, command)), cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            assert process.stdout
            output = process.stdout.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(f"{command} failed")
        return output, time.perf_counter() - start, usage.ru_maxrss / 1024


def druse(*arguments: object) -> Result:
    return run_json("druse", *arguments, "--json")


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as soon as it is measured."""
    print("| " + " | ".join(heading) + " |\n|" + "---|" * len(heading), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
