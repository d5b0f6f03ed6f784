import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from ase import Atoms
from ase.calculators import calculator

from druse import _core
from druse._atoms import arrays_of
from druse._error import Error
from druse._keywords import BuiltIn, Engine, keywords_from
from druse._lasting import lasting_json


def _state_of(atoms: Atoms) -> tuple[bytes, ...]:
    return atoms.positions.tobytes(), atoms.cell.array.tobytes(), atoms.numbers.tobytes(), atoms.pbc.tobytes()


class Calculator(BuiltIn, calculator.Calculator):
    """Any engine of Druse as an ASE calculator. By default, DFT.

    ASE's base class copies and compares the atoms at each call, which takes longer than a force field does. So this
    one compares their bytes, and its `atoms` are the caller's own.
    """

    implemented_properties = ["energy", "free_energy", "forces", "stress", "magmom"]

    details: dict[str, Any]
    """What else the engine told of the last structure, as `druse energy --json` prints it."""

    def __init__(self, engine: Engine | None = None, *, threads: int | None = None, device: str | None = None) -> None:
        super().__init__(engine=engine, threads=threads, device=device)

    def set(self, **settings: object) -> dict[str, object]:
        parameters = {key: value for key, value in {**self.parameters, **settings}.items() if value is not None}
        self._evaluator = _core.Evaluator(keywords_from(parameters))
        self.parameters = calculator.Parameters(parameters)
        self.reset()
        return settings

    def reset(self) -> None:
        super().reset()
        self.details = {}
        self._state: tuple[bytes, ...] = ()

    def check_state(self, atoms: Atoms, tol: float = 0) -> list[str]:
        return [] if _state_of(atoms) == self._state else list(calculator.all_changes)

    def calculate(
        self, atoms: Atoms | None = None, properties: Sequence[str] = (), system_changes: Sequence[str] = ()
    ) -> None:
        atoms = self._given_or_last(atoms)
        self._evaluate(atoms, _state_of(atoms))

    def get_property(self, name: str, atoms: Atoms | None = None, allow_calculation: bool = True) -> Any:  # noqa: ANN401
        if name not in self.implemented_properties:
            raise calculator.PropertyNotImplementedError(f"{name} is not among {self.implemented_properties}")
        atoms = self._given_or_last(atoms)
        if (state := _state_of(atoms)) != self._state:
            if not allow_calculation:
                return None
            self._evaluate(atoms, state)
        if name not in self.results:
            raise calculator.PropertyNotImplementedError(f"the engine gave no {name}")
        value = self.results[name]
        return value if isinstance(value, float) else value.copy()

    def todict(self, skip_default: bool = True) -> dict[str, Any]:
        """For ASE's trajectories and databases, which can store neither a path nor a calculator."""
        return dict(json.loads(lasting_json(self.parameters)))

    def __reduce__(self) -> tuple[object, ...]:
        return partial(type(self), **self.parameters), ()

    def _get_name(self) -> str:
        return "druse"

    def _evaluate(self, atoms: Atoms, state: tuple[bytes, ...]) -> None:
        self._state, self.results = (), {}
        (energy, forces, stress), details = self._evaluator.evaluate(arrays_of(atoms))
        self.atoms, self._state = atoms, state
        self.details = json.loads(details) if details else {}
        self.results = {"energy": energy, "free_energy": energy, "forces": forces, "stress": stress}
        if "magnetization_bohr" in self.details:
            self.results["magmom"] = self.details["magnetization_bohr"]

    def _given_or_last(self, atoms: Atoms | None) -> Atoms:
        atoms = self.atoms if atoms is None else atoms
        if atoms is None:
            raise Error("the calculator has not been given any atoms")
        return atoms
