"""The commands search, relax and generate. Their keywords are the keys in docs/settings.md."""

import json
import os
import shutil
import sysconfig
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

from ase import Atoms
from ase.calculators.singlepoint import SinglePointCalculator

from druse import _core, _run
from druse._atoms import arrays_of, atoms_from, moved_copy, pinned_coordinates
from druse._guests import AseEngine
from druse._keywords import Engine, Location, is_guest, keywords_from
from druse._lasting import lasting_json


def search(
    formula: Location | Atoms,
    engine: Engine | None = None,
    *,
    seeds: Atoms | Location | Sequence[Atoms | Location] | None = None,
    progress: bool = True,
    **settings: object,
) -> _run.Run:
    """Finds the stable structures of a formula or a mixture, or runs a TOML file. The same call again resumes.

    With `progress`, it tells standard error how it goes.
    """
    call = _search_call(_as_text(formula), {"engine": engine, "seeds": seeds, **settings})
    if is_guest(engine) and (not isinstance(engine, AseEngine) or engine.cheap):
        settings.setdefault("threads", 1)  # more would only wait for the calculator, and spoil its neighbour list
    with tempfile.TemporaryDirectory() as scratch:
        files = None if seeds is None else _as_files(seeds, Path(scratch))
        keywords = keywords_from({"engine": engine, "seeds": files, **settings})
        summary = json.loads(_core.search(_as_text(formula), keywords, _own_program(), call, progress))
    run = _run.open(summary["folder"])
    run.summary = summary
    return run


def relax(atoms: Atoms, engine: Engine | None = None, *, progress: bool = False, **settings: object) -> Atoms:
    """Returns a relaxed copy, with its energy, forces and stress. Warns if it does not converge.

    Without `engine`, it uses the atoms' calculator, or else DFT.
    """
    if not isinstance(atoms, Atoms):
        raise TypeError(f"relax takes Atoms, not {type(atoms).__name__}; ase.io.read makes them from a file")
    if engine is None and not isinstance(atoms.calc, SinglePointCalculator):
        engine = atoms.calc
    keywords = keywords_from({"engine": engine, **settings}, atoms)
    (arrays, description), evaluation = _core.relax(arrays_of(atoms), pinned_coordinates(atoms), keywords, progress)
    relaxed = moved_copy(atoms, arrays)
    relaxed.info = json.loads(description)
    energy, forces, stress = evaluation
    relaxed.calc = SinglePointCalculator(relaxed, energy=energy, free_energy=energy, forces=forces, stress=stress)
    if not relaxed.info["converged"]:
        warnings.warn(f"the relaxation did not converge: {relaxed.info['note']}", RuntimeWarning, stacklevel=2)
    return relaxed


def generate(formula: str | Atoms, count: int = 1, **settings: object) -> list[Atoms]:
    """Random symmetric structures, with the cell as written. Each has at least the symmetry of `info["group"]`."""
    made = _core.generate(_as_text(formula), keywords_from({"count": count, **settings}))
    return [atoms_from(arrays, json.loads(description)) for arrays, description in made]


def _as_text(formula: Location | Atoms) -> str:
    return str(formula.get_chemical_formula()) if isinstance(formula, Atoms) else os.fspath(formula)


def _search_call(formula: str, settings: dict[str, object]) -> str:
    written = [f"{key}={value!r}" for key, value in json.loads(lasting_json(settings)).items() if value is not None]
    return f"druse.search({', '.join([repr(formula), *written])})"


def _as_files(seeds: Atoms | Location | Sequence[Atoms | Location], folder: Path) -> list[Location]:
    files: list[Location] = []
    for seed in [seeds] if isinstance(seeds, Atoms | str | os.PathLike) else seeds:
        if isinstance(seed, Atoms):
            files.append(folder / f"seed-{len(files) + 1}.extxyz")
            atoms_from(arrays_of(seed)).write(files[-1])
        else:
            files.append(seed)
    return files


def _own_program() -> str:
    """The druse command that was installed with this package, or else any; or nothing."""
    return shutil.which("druse", path=sysconfig.get_path("scripts")) or shutil.which("druse") or ""
