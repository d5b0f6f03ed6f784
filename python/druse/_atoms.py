"""Between ASE's atoms and the arrays that the library takes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from ase import Atoms
from ase.constraints import FixAtoms, FixScaled

from druse._error import Error

if TYPE_CHECKING:
    from druse._core import StructureArrays


def arrays_of(atoms: Atoms) -> StructureArrays:
    if 0 in atoms.pbc.tobytes():  # a tenth of the cost of all()
        raise Error("the atoms must be periodic along all three axes; give them a cell with vacuum, and pbc=True")
    return atoms.numbers, atoms.positions, atoms.cell.array


def atoms_from(arrays: StructureArrays, info: dict[str, Any] | None = None) -> Atoms:
    numbers, positions, cell = arrays
    return Atoms(numbers=numbers, positions=positions, cell=cell, pbc=True, info=info)


def moved_copy(atoms: Atoms, arrays: StructureArrays) -> Atoms:
    """With their moments, tags and so on, but in the places and the cell of the arrays."""
    moved: Atoms = atoms.copy()
    _, moved.positions[:], moved.cell[:] = arrays
    return moved


def pinned_coordinates(atoms: Atoms) -> list[list[bool]]:
    """The fractional coordinates that constraints hold; empty if none do."""
    pinned = np.zeros((len(atoms), 3), dtype=bool)
    for constraint in atoms.constraints:
        if isinstance(constraint, FixAtoms):
            pinned[constraint.index] = True
        elif isinstance(constraint, FixScaled):
            pinned[constraint.index] |= constraint.mask
        else:
            raise Error(
                f"relax knows FixAtoms and FixScaled, but not {type(constraint).__name__}; "
                "use one of ASE's optimisers with druse.Calculator"
            )
    return pinned.tolist() if pinned.any() else []
