"""The results of a search."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from ase import Atoms
from ase.calculators.singlepoint import SinglePointCalculator

from druse import _core
from druse._atoms import atoms_from
from druse._error import Error
from druse._keywords import Location, keywords_from

if TYPE_CHECKING:
    import pandas


class Run(Sequence[Atoms]):
    """The ranked structures of a search, best first; with several pressures, those of each in turn.

    The `info` of each holds what `druse list --json` says of it.
    """

    location: str
    """The run's folder, or its address."""
    summary: dict[str, Any]
    """From `search`, what `druse search --json` prints. From `open`, empty."""

    def __init__(self, location: str, selection: _core.Keywords) -> None:
        self.location = location
        self.summary = {}
        self._ranked = _structures_in(_core.read_ranking(location, selection))

    @overload
    def __getitem__(self, index: int) -> Atoms: ...
    @overload
    def __getitem__(self, index: slice) -> list[Atoms]: ...
    def __getitem__(self, index: int | slice) -> Atoms | list[Atoms]:
        return self._ranked[index]

    def __len__(self) -> int:
        return len(self._ranked)

    def __repr__(self) -> str:
        return f"<druse.Run of {len(self)} ranked structures>"

    @property
    def best(self) -> Atoms:
        """The first of the ranking."""
        if not self._ranked:
            raise Error("no structure has been ranked yet")
        return self._ranked[0]

    def candidates(self) -> list[Atoms]:
        """Every stored structure, ranked or not, in the order of storing. They are read now."""
        return _structures_in(_core.read_candidates(self.location))

    def rows(self, *, candidates: bool = False) -> list[dict[str, Any]]:
        """A dict for each ranked structure; or for every candidate, failures included."""
        if candidates:
            return [json.loads(description) for description, _, _ in _core.read_candidates(self.location)]
        return [dict(atoms.info) for atoms in self._ranked]

    def to_pandas(self, *, candidates: bool = False) -> pandas.DataFrame:
        """The rows as a table."""
        import pandas

        return pandas.DataFrame(self.rows(candidates=candidates))

    def transitions(self) -> list[dict[str, Any]]:
        """Those between the pressures of a series, as `druse list --json` prints them. They are read now."""
        return list(json.loads(_core.read_transitions(self.location)))


def _structures_in(entries: Iterable[_core.RecordEntry]) -> list[Atoms]:
    structures = []
    for description, arrays, energy in entries:
        if arrays is not None:
            atoms = atoms_from(arrays, json.loads(description))
            atoms.calc = SinglePointCalculator(atoms, energy=energy, free_energy=energy)
            structures.append(atoms)
    return structures


def open(run: Location, *, top: int | None = None, stage: int | None = None) -> Run:
    """Reads a search, finished or not: a folder, or an address in MongoDB. The keywords are those of `druse list`."""
    location = os.fspath(run)
    if Path(location).exists():
        location = str(Path(location).resolve())
    return Run(location, keywords_from({"top": top, "stage": stage}))
