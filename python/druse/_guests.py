"""ASE's calculators as Druse's engines."""

from __future__ import annotations

import threading
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from ase import Atoms
from ase.calculators.calculator import BaseCalculator
from ase.data import covalent_radii

from druse._atoms import atoms_from, moved_copy
from druse._error import Error
from druse._lasting import lasting_json

if TYPE_CHECKING:
    from druse._core import EvaluationArrays, StructureArrays

# A calculator holds the state of one structure, and may stand in several stages, so threads take turns with each.
_turns: WeakKeyDictionary[BaseCalculator, threading.Lock] = WeakKeyDictionary()


@dataclass(frozen=True)
class AseEngine:
    """A calculator, with what Druse cannot tell about it. A bare one gets these defaults."""

    calculator: BaseCalculator
    _: KW_ONLY
    cheap: bool = True
    """Whether thousands of relaxations are affordable. If not, a search learns a model from single evaluations."""
    keep: int = 10
    """The most structures that a guide or the stage before gives it to relax."""
    name: str | None = None
    """What stands for the model when a search is resumed, in place of its class, parameters and a trial energy."""

    def __post_init__(self) -> None:
        if not 1 <= self.keep <= 2000:
            raise Error(f"keep: {self.keep} is out of range; use a value from 1 to 2000")


class Guest:
    """What the library calls, from any of its threads. With `start`, all structures are those atoms, moved."""

    def __init__(self, engine: AseEngine, start: Atoms | None) -> None:
        self.engine = engine
        self.name = engine.name or type(engine.calculator).__name__
        self._start = start
        self._turn = _turns.setdefault(engine.calculator, threading.Lock())

    def evaluate(self, arrays: StructureArrays) -> EvaluationArrays:
        atoms = atoms_from(arrays) if self._start is None else moved_copy(self._start, arrays)
        atoms.set_constraint()
        with self._turn:
            atoms.calc = calculator = self.engine.calculator
            # The dearest first: a calculator that gives it has the rest too.
            stress, forces = atoms.get_stress(), atoms.get_forces()
            results = getattr(calculator, "results", {})
            energy = results["free_energy"] if "free_energy" in results else atoms.get_potential_energy()
            return float(energy), np.array(forces), np.array(stress)

    def signature(self, numbers: list[int]) -> str:
        """What tells this model from others, the same in each process."""
        if self.engine.name is not None:
            return ""
        # Learned models and sums of calculators have no parameters to show.
        trial = f"{self.evaluate(_trial_structure(numbers))[0]:.4g}" if self.engine.cheap else ""
        return lasting_json([getattr(self.engine.calculator, "parameters", None), trial])


def _trial_structure(numbers: list[int]) -> StructureArrays:
    """A column with one atom of each element."""
    spacing = 2 * covalent_radii[numbers].max()
    positions = np.outer(np.arange(len(numbers)), [0, 0, spacing])
    return np.array(numbers), positions, spacing * np.diag([1.1, 1.2, len(numbers)])
