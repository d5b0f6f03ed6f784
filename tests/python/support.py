import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest
from ase.build import bulk

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "druse"
REFERENCE = ROOT / "tests" / "reference"
POTENTIALS = Path(os.environ.get("LAMMPS_POTENTIALS", "/usr/share/lammps/potentials"))
TERSOFF = "Si.tersoff"


def output_of(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def command_line(*arguments):
    return json.loads(output_of(PROGRAM, *arguments, "--json"))


def shaken(element="Si", repeat=1):
    atoms = bulk(element, cubic=True) * repeat
    atoms.set_cell(atoms.cell @ [[1.02, 0.01, 0.03], [0, 0.99, -0.02], [0.01, 0, 1]], scale_atoms=True)
    atoms.rattle(0.05, seed=1)
    return atoms


def assert_ctrl_c_stops(work):
    """The signal comes from a Python thread, which can send it only if the work has released the GIL.

    That the work was cut short shows in the processor time, which other programs' load does not change.
    """
    timer = threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT))
    start = time.process_time()
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        timer.cancel()
    assert time.process_time() - start < 6 * len(os.sched_getaffinity(0))
