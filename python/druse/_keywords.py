"""Keyword arguments become a table of settings, which the library checks as it does a TOML file."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from ase import Atoms
from ase.calculators.calculator import BaseCalculator

from druse import _core
from druse._error import Error
from druse._guests import AseEngine, Guest

Location: TypeAlias = str | os.PathLike[str]
Stage: TypeAlias = Location | Mapping[str, Any] | BaseCalculator | AseEngine
Engine: TypeAlias = Stage | Sequence[Stage]
"""`"dft"`, a potential file, a TOML file, its `[engine]` table as a dict, or an ASE calculator; or a list of stages."""


class BuiltIn:
    """A calculator that stands for an engine of the library, which is then used without a detour through Python."""

    parameters: Any


def is_guest(value: object) -> bool:
    is_calculator = hasattr(value, "get_forces") and not isinstance(value, Atoms | type | BuiltIn)
    return is_calculator or isinstance(value, AseEngine)


def keywords_from(settings: Mapping[str, object], start: Atoms | None = None) -> _core.Keywords:
    """None leaves a setting at its default. `start` is the one structure that calculators will be given, if known."""
    keywords = _core.Keywords()

    def plain(value: Any) -> object:  # noqa: ANN401
        if isinstance(value, BuiltIn):
            return value.parameters.get("engine") or "dft"
        if is_guest(value):
            return keywords.add_guest(Guest(value if isinstance(value, AseEngine) else AseEngine(value), start))
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, range | set | frozenset):
            return sorted(value)
        if isinstance(value, Mapping):
            return dict(value)
        raise TypeError(f"a setting cannot be {value!r}")

    table = {key: value for key, value in settings.items() if value is not None}
    try:
        keywords.set(json.dumps(table, default=plain, allow_nan=False))
    except ValueError as error:
        raise Error(f"the settings must hold finite numbers: {table}") from error
    return keywords
