"""Times searches of mixtures, and compares their hulls with pymatgen's: bench/run phase_diagrams"""

import itertools
import tempfile
from pathlib import Path

from common import druse
from pymatgen.analysis.phase_diagram import PDEntry, PhaseDiagram
from pymatgen.core import Composition


def morse_potential(folder: str, elements: list[str]) -> str:
    """Unlike atoms attract more, and sizes differ, so that there are compounds of all orders."""
    pairs = itertools.combinations_with_replacement(enumerate(elements), 2)
    terms = [
        f'"{a}-{b}" = {{ D = {0.3 if a == b else 0.4}, a = 1.6, r0 = {2.5 + 0.06 * (i + j)} }}'
        for (i, a), (j, b) in pairs
    ]
    Path(folder, "morse.toml").write_text(
        '[engine]\nkind = "pair"\ncutoff = 6\nshift = true\n[engine.morse]\n' + "\n".join(terms)
    )
    return f"{folder}/morse.toml"


def compare(folder: str, formula: str, *arguments: str) -> None:
    outcome = druse("search", formula, "--out", Path(folder, formula), *arguments)
    listed = druse("list", outcome["folder"], "--top", "100000")["structures"]
    entries = [PDEntry(Composition(s["formula"]), s["enthalpy_ev_per_atom"] * s["atoms"]) for s in listed]
    diagram = PhaseDiagram(entries)
    pairs = list(zip(listed, entries, strict=True))
    height = max(abs(s["above_hull_ev_per_atom"] - diagram.get_e_above_hull(entry)) for s, entry in pairs)
    formation = max(abs(s["formation_ev_per_atom"] - diagram.get_form_energy_per_atom(entry)) for s, entry in pairs)
    own = {entry.composition.reduced_composition for s, entry in pairs if s["is_stable"]}
    theirs = {entry.composition.reduced_composition for entry in diagram.stable_entries}
    print(f"{formula}: {outcome['wall']:.1f} s, {outcome['relaxations']} relaxations, {len(listed)} entries")
    print(
        f"  {len(own)} stable:", ", ".join(f"{s['formula']} {s['space_group_symbol']}" for s in outcome["stable"][:6])
    )
    print(f"  pymatgen: {len(theirs)} stable; heights within {height:.1e}, formation within {formation:.1e} eV/atom")
    if own != theirs or max(height, formation) > 5e-6:
        raise SystemExit("the hulls differ")


with tempfile.TemporaryDirectory() as scratch:
    compare(scratch, "Ni-Al", "--max-atoms", "16", "--engine", "NiAlH_jea.eam.alloy")
    for mixture in ("Ni-Al-Cu", "Ni-Al-Cu-Fe"):
        engine = morse_potential(scratch, mixture.split("-"))
        compare(scratch, mixture, "--max-atoms", "8", "--engine", engine, "--max-relaxations", "10000")
