"""Druse's own pseudopotentials against references. One of:

bench/run pseudo atoms [ELEMENT...]                          all-electron levels and energies against ld1.x
bench/run pseudo dojo DOJO REFERENCES [ELEMENT...]           fcc equations of state against PseudoDojo's files
bench/run pseudo settle DOJO REFERENCES [ELEMENT...]         both of those against all-electron ones, converged
bench/run pseudo all-electron DOJO REFERENCES [CRYSTAL...]   volumes against all-electron ones
bench/run pseudo export                                      pw.x on exported files
bench/run pseudo stress                                      `fine` stress against a much higher cut-off
bench/run pseudo soft                                        the cost of `soft`, and its order of polymorphs

DOJO is PseudoDojo's folder with standard.djson. REFERENCES holds unaries.json and oxides.json of Bosoni et al.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy as np
from ase import Atoms
from ase.build import bulk
from ase.data import chemical_symbols
from ase.spacegroup import crystal as from_sites
from common import druse, measured, print_table
from equations_of_state import RY, crystal, volume_and_modulus, with_dft

GPA_PER_EV_A3 = 160.21766
ELEMENTS = chemical_symbols[1:58] + chemical_symbols[71:87]
AS_REFERENCES = 'spin = false\nsmearing = "fermi-dirac"\nsmearing_width = "0.0045 Ry"\n'
SOLIDS = (
    "Li-X/BCC C-X/Diamond Al-X/FCC Si-X/Diamond K-X/BCC Fe-X/BCC Cu-X/FCC Ge-X/Diamond Mo-X/BCC Ag-X/FCC W-X/BCC "
    "Pb-X/FCC Li-X2O Mg-XO Si-XO2 Ti-XO2 Zn-XO Zr-XO2 Ba-XO Hf-XO2"
)


def table_of(heading: Sequence[str], row: Callable[[str], Sequence[object]], names: Iterable[str]) -> None:
    with ThreadPoolExecutor(2) as pool:
        print_table(heading, pool.map(row, names))


def reference_fits(folder: str) -> dict[str, dict[str, float]]:
    files = (json.loads((Path(folder) / name).read_text()) for name in ("unaries.json", "oxides.json"))
    return {name: fit for data in files for name, fit in data["BM_fit_data"].items() if fit}


def atoms(*elements: str) -> None:
    def row(element: str) -> list[str]:
        cells = [element]
        for xc, name in (("lda", "PZ"), ("pbe", "PBE")):
            made = druse("pseudo", element, "--xc", xc)
            shells = " ".join(f"{level['shell']}{level['electrons']:g}" for level in made["levels"])
            text = f"&input atom='{element}', dft='{name}', rel=1, config='{shells}', xmin=-9, dx=0.006 /\n"
            with tempfile.TemporaryDirectory() as scratch:
                log = subprocess.run(
                    ["ld1.x"], input=text, cwd=scratch, capture_output=True, text=True, check=True
                ).stdout
            levels = [float(value) for value in re.findall(r"^ +\d \d +\d[SPDF] .* (\S+)$", log, re.MULTILINE)]
            errors = [abs(got["energy_ev"] - wanted) for got, wanted in zip(made["levels"], levels, strict=True)]
            valence = [error for error, level in zip(errors, made["levels"], strict=True) if level["is_valence"]]
            total = RY * float(re.findall(r"Etot += +(\S+) Ry", log)[0])
            cells += [f"{made['all_electron_energy_ev'] / total - 1:.0e}", f"{1000 * max(valence):.1f}"]
        return cells

    table_of(["Atom", "LDA energy, relative", "Valence levels, meV", "PBE energy", "Levels"], row, elements or ELEMENTS)


def dojo(folder: str, references: str, *elements: str) -> None:
    fits = reference_fits(references)
    hints = json.loads((Path(folder) / "standard.djson").read_text())["pseudos_metadata"]

    def row(element: str) -> list[str]:
        name = f"{element}-X/FCC"
        hint = {level: 2 * RY * value["ecut"] for level, value in hints[element]["hints"].items()}
        mesh = [9 if element == "Hg" else 6] * 3  # on the coarser, mercury has no minimum nearby
        # A higher cut-off than either needs, so that the potentials alone differ.
        keys = f"ecut = {1.2 * hint['high']}\nkpoints = {mesh}\nspin = false\nsmearing_width = 0.5\n"
        own, peer = (
            volume_and_modulus(name, fits[name]["min_volume"], f'{keys}pseudo = "{p}"') for p in ("standard", folder)
        )
        cutoff = druse("pseudo", element)["ecut_ev"]["fine"]
        return [
            element,
            f"{own[0] / peer[0] - 1:+.2%}",
            f"{own[1] / peer[1] - 1:+.1%}",
            f"{cutoff / hint['normal']:.2f}",
        ]

    table_of(
        ["Element", "Volume", "Bulk modulus", "`fine` cut-off / normal hint"],
        row,
        elements or (e for e in ELEMENTS if e in hints),
    )


def settle(folder: str, references: str, *elements: str) -> None:
    fits = reference_fits(references)

    def row(element: str) -> list[str]:
        name = f"{element}-X/FCC"
        is_gas = element in ("He", "Ne", "Ar", "Kr", "Xe", "Rn")
        # A solid gas has a bulk modulus of 1 GPa, so its stress must be good to 0.001 GPa.
        cutoff = (3 if is_gas else 1.2) * druse("pseudo", element)["ecut_ev"]["fine"]
        keys = f"{AS_REFERENCES}ecut = {cutoff}\n"
        keys += "kspacing = 0.3\ntolerance = 1e-10\n" if is_gas else "kspacing = 0.1\n"
        cells = [element]
        for pseudo in ("standard", folder) if (Path(folder) / f"{element}.upf").exists() else ("standard",):
            volume, modulus = volume_and_modulus(name, fits[name]["min_volume"], f'{keys}pseudo = "{pseudo}"')
            wanted = GPA_PER_EV_A3 * fits[name]["bulk_modulus_ev_ang3"]
            cells += [f"{volume / fits[name]['min_volume'] - 1:+.2%}", f"{modulus / wanted - 1:+.1%}"]
        return cells

    heading = ["Element", "`standard`, volume", "Bulk modulus", "PseudoDojo, volume", "Bulk modulus"]
    table_of(heading, row, elements or ["He", "Ne", "Ar", "Pd", "Cd", "Hg", "Rn", "At"])


def all_electron(folder: str, references: str, *names: str) -> None:
    fits = reference_fits(references)

    def error(name: str, pseudo: str) -> str:
        """The pressure at the all-electron volume, over the bulk modulus."""
        keys = f'{AS_REFERENCES}pseudo = "{pseudo}"'
        pressure = -np.trace(with_dft("energy", crystal(name, fits[name]["min_volume"]), keys)["stress_gpa"]) / 3
        return f"{pressure / GPA_PER_EV_A3 / fits[name]['bulk_modulus_ev_ang3']:+.2%}"

    def row(name: str) -> list[str]:
        return [name, f"{fits[name]['min_volume']:.2f}", error(name, "standard"), error(name, folder)]

    table_of(["Crystal", "All-electron, Å³", "`standard`", "PseudoDojo"], row, names or SOLIDS.split())


def export() -> None:
    def row(case: str) -> list[str]:
        name, volume, xc, chosen = case.split()
        cell = crystal(name, float(volume))
        cell.set_cell(cell.cell @ np.array([[1, 0.02, 0], [0, 1.03, 0.01], [0, 0, 0.98]]), scale_atoms=True)
        cell.rattle(0.05)
        symbols = sorted(set(cell.symbols))
        keys = f'pseudo = "{chosen}"\nxc = "{xc}"\necut = "60 Ry"\nkpoints = [2, 2, 2]\n'
        keys += 'spin = false\nsmearing = "gaussian"'
        with tempfile.TemporaryDirectory() as scratch:
            for symbol in symbols:
                druse("pseudo", symbol, "--xc", xc, "--set", chosen, "--out", f"{scratch}/{symbol}.upf")
            system = {
                "ecutwfc": 60,
                "occupations": "smearing",
                "degauss": 0.2 / RY,
                "pseudo_dir": ".",
                "conv_thr": 1e-9,
            }
            files = {symbol: f"{symbol}.upf" for symbol in symbols}
            cell.write(f"{scratch}/pw.in", "espresso-in", input_data=system, pseudopotentials=files, kpts=(2, 2, 2))
            log = measured(["pw.x", "-in", "pw.in"], Path(scratch))[0]
        error = with_dft("energy", cell, keys)["energy_ev"] - RY * float(
            re.findall(r"^!.*= *(\S+)", log, re.MULTILINE)[0]
        )
        return [name, xc, chosen, f"{1000 * error / len(cell):+.3f}"]

    cases = [
        "Si-X/Diamond 40 pbesol standard",
        "Mg-XO 19 lda standard",
        "Fe-X/BCC 11 pbe standard",
        "W-X/BCC 16 pbe standard",
        "Ti-XO2 28 pbe soft",
    ]
    table_of(["Crystal", "Functional", "Set", "Druse - pw.x, meV/atom"], row, cases)


def stress() -> None:
    cells = {"MgO": bulk("MgO", "rocksalt", 4.25), "TiH2": bulk("TiH2", "fluorite", 4.43), "Li": bulk("Li", "fcc", 4.3)}

    def row(case: str) -> list[str]:
        name, pressure = case.split()
        relaxed = with_dft("relax", cells[name], "", "--pressure", pressure)
        cell = cells[name].copy()
        cell.set_cell(relaxed["lattice_a"], scale_atoms=True)
        spacing = 0.2 if name == "MgO" else 0.09
        converged = with_dft("energy", cell, f"ecut = {2 * relaxed['dft']['ecut_ev']}\nkspacing = {spacing}")
        error = np.abs(np.array(relaxed["stress_gpa"]) - converged["stress_gpa"]).max()
        return [name, pressure, f"{relaxed['dft']['ecut_ev'] / RY:.0f}", f"{error:.2f}"]

    table_of(["Crystal", "GPa", "Cut-off, Ry", "Error, GPa"], row, (f"{name} {p}" for name in cells for p in (0, 150)))


def polymorphs(metal: str, oxygens: int, bond: float) -> list[Atoms]:
    """Common structure types of a monoxide or a dioxide, to start relaxations from."""

    def built(sites: list[tuple[float, float, float]], group: int, a: float, c: float) -> Atoms:
        cell = [a * bond, a * bond, c * bond, 90, 90, 120 if 143 <= group <= 194 else 90]
        return from_sites([metal, "O"], sites, spacegroup=group, cellpar=cell, primitive_cell=True)

    if oxygens == 1:
        cubic = [
            bulk(metal + "O", kind, a * bond)
            for kind, a in (("rocksalt", 2), ("zincblende", 2.17), ("cesiumchloride", 1.25))
        ]
        return [
            *cubic,
            built([(0, 0, 0), (1 / 3, 2 / 3, 0.25)], 194, 1.4, 2.4),
            built([(1 / 3, 2 / 3, 0), (1 / 3, 2 / 3, 0.38)], 186, 1.55, 2.45),
        ]
    return [
        built([(0, 0, 0), (0.305, 0.305, 0)], 136, 2.35, 1.51),
        built([(0, 0, 0), (0, 0, 0.208)], 141, 1.93, 4.9),
        built([(0, 0, 0), (0.25, 0.25, 0.25)], 225, 2.5, 2.5),
        built([(0, 0, 0), (0.09, 0.25, 0.125)], 122, 2.85, 4.15),
    ]


def soft() -> None:
    oxides = {
        "MgO": ("Mg", 1, 2.12),
        "ZnO": ("Zn", 1, 2.16),
        "CaO": ("Ca", 1, 2.41),
        "SiO2": ("Si", 2, 1.79),
        "TiO2": ("Ti", 2, 1.97),
    }

    def row(name: str) -> list[object]:
        cells = polymorphs(*oxides[name])
        keys = ['accuracy = "coarse"\npseudo = "soft"', 'accuracy = "coarse"\npseudo = "standard"']
        rattled = cells[-1].copy()
        rattled.rattle(0.05)
        seconds = [with_dft("energy", rattled, key)["seconds"] for key in keys]
        low, high = (
            np.array([1000 * with_dft("relax", cell, key)["enthalpy_ev"] / len(cell) for cell in cells]) for key in keys
        )
        pairs = [(i, j) for i, j in combinations(range(len(cells)), 2) if abs(high[i] - high[j]) >= 50]
        kept = sum((low[i] < low[j]) == (high[i] < high[j]) for i, j in pairs)
        energies = [", ".join(f"{value - values[0]:.0f}" for value in values[1:]) for values in (high, low)]
        return [name, f"{seconds[1] / seconds[0]:.1f}x", *energies, f"{kept} of {len(pairs)}"]

    print_table(["Oxide", "Cheaper", "`standard`, meV/atom", "`soft`", "Orders kept"], map(row, oxides))


PARTS: dict[str, Callable[..., None]] = {
    "atoms": atoms,
    "dojo": dojo,
    "settle": settle,
    "all-electron": all_electron,
    "export": export,
    "stress": stress,
    "soft": soft,
}
if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in PARTS:
        sys.exit(__doc__)
    PARTS[sys.argv[1]](*sys.argv[2:])
