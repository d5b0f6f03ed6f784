"""One evaluation of NEP models on one core, beside NEP_CPU: bench/run nep MODEL ELEMENT... (repeated after a comma)

The cells are rattled diamond for C, Si and Ge, and else fcc with the elements in turn. NEP_CPU is calorine's copy.
"""

import contextlib
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import _nepy
import numpy as np
from ase import Atoms
from ase.build import bulk
from common import print_table, run_json


@contextlib.contextmanager
def without_output() -> Iterator[None]:
    """NEP_CPU describes each model that it reads."""
    kept = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def cell_of(elements: Sequence[str], atoms: int) -> Atoms:
    is_diamond = elements[0] in ("C", "Si", "Ge") and len(elements) == 1
    unit = bulk(elements[0], cubic=True) if is_diamond else bulk("Cu", a=3.9, cubic=True).repeat((2, 1, 1))
    cell = unit.repeat(round((atoms / 8) ** (1 / 3)))
    cell.set_chemical_symbols(sorted(elements[i % len(elements)] for i in range(len(cell))))
    cell.positions = cell.positions[np.random.default_rng(1).permutation(len(cell))]
    cell.rattle(0.08, seed=1)
    return cell


def row(model: str, elements: Sequence[str], atoms: int) -> list[object]:
    cell = cell_of(elements, atoms)
    with tempfile.TemporaryDirectory() as folder:
        cell.write(Path(folder, "POSCAR"))
        own = run_json("druse_evaluation_timer", Path(folder, "POSCAR"), model, 1)
    with without_output():
        layout = cell.cell[:].T.ravel(), cell.get_chemical_symbols(), cell.positions.T.ravel(), cell.get_masses()
        peer = _nepy.NEPY(model, len(cell), *layout)
    seconds = []
    for _ in range(max(3, 4000 // atoms)):
        start = time.perf_counter()
        energies, forces, _ = peer.get_potential_forces_and_virials()
        seconds.append(time.perf_counter() - start)
    errors = (
        abs(sum(energies) - own["energy_ev"]) / len(cell),
        np.abs(np.reshape(forces, (3, -1)).T - own["forces_ev_per_a"]).max(),
    )
    if max(errors) > 1e-6:
        raise RuntimeError(f"{model} differs from NEP_CPU by {errors[0]:.1e} eV/atom and {errors[1]:.1e} eV/Å")
    times = [own["microseconds_from_scratch"] / len(cell), 1e6 * min(seconds) / len(cell)]
    return [Path(model).stem, "".join(elements), len(cell), *(f"{t:.1f}" for t in times), f"{times[1] / times[0]:.1f}"]


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    cases = [part.split() for part in " ".join(sys.argv[1:]).split(",")]
    rows = (row(model, elements, atoms) for model, *elements in cases for atoms in (8, 4096))
    print_table(["Model", "Elements", "Atoms", "Druse, µs/atom", "NEP_CPU", "Ratio"], rows)
