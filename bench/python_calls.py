"""What a call from Python costs, and ASE's dynamics on Tersoff's silicon beside ASE's LAMMPS calculators."""

import math
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms, units
from ase.build import bulk
from ase.calculators.lammpslib import LAMMPSlib
from ase.calculators.lammpsrun import LAMMPS
from ase.md.verlet import VelocityVerlet
from common import POTENTIALS, print_table, run_json

import druse

TERSOFF = POTENTIALS / "Si.tersoff"
REPEATS = (1, 2, 4, 8)
ROUNDS = 20


def silicon(repeat: int) -> Atoms:
    atoms = bulk("Si", cubic=True) * repeat
    atoms.rattle(0.05, seed=1)
    return atoms


def call_costs(repeat: int, folder: Path) -> list[object]:
    """As in C++, the atoms stay within their neighbour list, and the time is that of the fastest run."""
    atoms = silicon(repeat)
    atoms.write(folder / "cell.extxyz")
    atoms.calc = druse.Calculator(TERSOFF)

    def call() -> None:
        atoms.positions[0, 0] += 1e-9
        atoms.get_forces()

    native = python = math.inf
    for _ in range(ROUNDS):
        native = min(native, run_json("druse_evaluation_timer", folder / "cell.extxyz", TERSOFF, 0.1)["microseconds"])
        count = math.ceil(2e4 / (native + 10))
        python = min(python, 1e6 * min(timeit.repeat(call, number=count, repeat=5)) / count)
    return [len(atoms), f"{native:.1f}", f"{python:.1f}", f"{python - native:.1f}"]


def lammps_library() -> Any:  # noqa: ANN401
    return LAMMPSlib(lmpcmds=["pair_style tersoff", f"pair_coeff * * {TERSOFF} Si"], keep_alive=True)


def lammps_program() -> Any:  # noqa: ANN401
    return LAMMPS(command="lmp_serial", pair_style="tersoff", pair_coeff=[f"* * {TERSOFF} Si"], keep_alive=True)


def dynamics(repeat: int, make_calculator: Callable[[], Any]) -> tuple[float, Any]:
    """Microseconds for a step, in the fastest run, and the positions at the end."""
    atoms = silicon(repeat)
    atoms.calc = make_calculator()
    integrator = VelocityVerlet(atoms, units.fs)
    integrator.run(1)
    steps, times = max(3, 50 // repeat**2), []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        integrator.run(steps)
        times.append(time.perf_counter() - start)
    if hasattr(atoms.calc, "clean"):
        atoms.calc.clean()
    return 1e6 * min(times) / steps, atoms.positions


def loop_rows() -> Iterator[list[object]]:
    for repeat in REPEATS:
        ours, positions = dynamics(repeat, lambda: druse.Calculator(TERSOFF))
        (library, theirs), (program, _) = (dynamics(repeat, peer) for peer in (lammps_library, lammps_program))
        times = (f"{each:.0f}" for each in (ours, library, program))
        yield [len(positions), *times, f"{library / ours:.1f}", f"{np.abs(positions - theirs).max():.0e}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        heading = ["Atoms", "C++, µs", "`atoms.get_forces()`, µs", "More, µs"]
        print_table(heading, (call_costs(repeat, Path(scratch)) for repeat in REPEATS))
    print()
    heading = ["Atoms", "Druse, µs a step", "`LAMMPSlib`", "`LAMMPS`", "`LAMMPSlib` / Druse", "Paths differ by, Å"]
    print_table(heading, loop_rows())
