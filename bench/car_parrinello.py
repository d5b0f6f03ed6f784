"""Car-Parrinello dynamics of silicon on one core: bench/run car_parrinello steps [ATOMS...] | quality

`steps` times a step beside Quantum ESPRESSO's cp.x, up to 216 atoms, and `quality` measures the drift and the forces.
"""

import itertools
import json
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from common import ROOT, druse, measured, print_table

PSEUDO = Path("/usr/share/espresso/pseudo/Si.pz-vbc.UPF")
ENGINE = f"""[engine]
kind = "dft"
pseudo = {{ Si = "{PSEUDO}" }}
ecut = "16 Ry"
kpoints = [1, 1, 1]
smearing = "none"
"""
EDGE = 5.43
HARTREE = 27.211386
SILICON_MASS = 28.085 * 103.6427  # eV fs²/Å²
STEPS = {8: 400, 64: 20, 216: 2}
Positions = list[list[float]]


def silicon(atoms: int, folder: Path) -> Positions:
    """Writes the crystal and the engine's file."""
    cells = round((atoms / 8) ** (1 / 3))
    basis = [[x + s, y + s, z + s] for x, y, z in [(0, 0, 0), (0, 2, 2), (2, 0, 2), (2, 2, 0)] for s in (0, 1)]
    positions = [
        [EDGE * (origin + part / 4) for origin, part in zip(cell, site, strict=True)]
        for cell in itertools.product(range(cells), repeat=3)
        for site in basis
    ]
    edge = EDGE * cells
    heading = f'Lattice="{edge} 0 0 0 {edge} 0 0 0 {edge}"'
    (folder / "si.extxyz").write_text(f"{atoms}\n{heading}\n{rows_of(positions)}")
    (folder / "engine.toml").write_text(ENGINE)
    return positions


def rows_of(positions: Positions) -> str:
    return "".join(f"Si {x} {y} {z}\n" for x, y, z in positions)


def peer_seconds(positions: Positions, steps: int, folder: Path) -> float:
    """For one step of its main loop, from random orbitals, with forces and without stress."""
    (folder / "cp.in").write_text(f"""&control calculation='cp', restart_mode='from_scratch', nstep={steps}, dt=0.5,
        iprint=100000, isave=100000, ndw=-1, pseudo_dir='{PSEUDO.parent}', outdir='{folder}' /
        &system ibrav=1, a={EDGE * round((len(positions) / 8) ** (1 / 3))}, nat={len(positions)}, ntyp=1, ecutwfc=16 /
        &electrons emass=400, emass_cutoff=2.5, electron_dynamics='verlet', ortho_max=100 /
        &ions ion_dynamics='verlet' /
        ATOMIC_SPECIES
        Si 28.085 {PSEUDO.name}
        ATOMIC_POSITIONS angstrom
        {rows_of(positions)}""")
    log = measured(["cp.x", "-in", "cp.in"], folder)[0]
    seconds, calls = re.findall(r"main_loop\s*:.*CPU\s+([\d.]+)s WALL \(\s*(\d+) calls", log)[0]
    return float(seconds) / int(calls)


def dynamics(folder: Path, start: str, steps: int, *flags: object) -> dict[str, float]:
    method = ["--method", "car-parrinello", "--ensemble", "nve", "--engine", folder / "engine.toml"]
    return druse("md", folder / start, *method, "--steps", steps, "--out", folder / "run", *flags)


def step_row(atoms: int) -> Sequence[object]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, steps = Path(scratch), STEPS.get(atoms, 1)
        positions = silicon(atoms, folder)
        output, _, memory = measured([ROOT / "build/druse_orbital_timer", "si.extxyz", "engine.toml", 1, steps], folder)
        own = json.loads(output)["seconds"]
        whole = dynamics(folder, "si.extxyz", 250, "--threads", 1)["seconds"] / 250 if atoms <= 64 else 0
        peer = peer_seconds(positions, steps, folder) if atoms in STEPS else 0
    shown = [f"{value:.3g}" if value else "" for value in (own, whole, peer, peer / max(own, whole))]
    return [atoms, *shown, f"{memory:.0f}"]


def quality_row(atoms: int, steps: int) -> Sequence[object]:
    """The atoms' accelerations, from the last three frames, against the ground state's forces at the middle one."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        silicon(atoms, folder)
        start, engine = "si.extxyz", ["--engine", folder / "engine.toml"]
        if atoms == 8:
            # At Γ alone, diamond is not a minimum for so few atoms.
            druse("md", folder / start, *engine, "--steps", 60, "--thermostat-time", 5, "--out", folder / "fall")
            druse("relax", folder / "fall/last.extxyz", *engine, "--fixed-cell", "--out", folder / (start := "low.xyz"))
        run = dynamics(folder, start, steps, "--temperature", 600, "--frame-every", 5, "--threads", 1)
        lines = (folder / "run/trajectory.extxyz").read_text().splitlines(keepends=True)
        frames = [lines[len(lines) - (atoms + 2) * age :][: atoms + 2] for age in (3, 2, 1)]
        (folder / "middle.extxyz").write_text("".join(frames[1]))
        forces = list(itertools.chain(*druse("energy", folder / "middle.extxyz", *engine)["forces_ev_per_a"]))
    places = [[float(word) for line in frame[2:] for word in line.split()[1:4]] for frame in frames]
    own = [SILICON_MASS * (a - 2 * b + c) / (5 * run["timestep_fs"]) ** 2 for a, b, c in zip(*places, strict=True)]
    error = (sum((a - b) ** 2 for a, b in zip(own, forces, strict=True)) / sum(b * b for b in forces)) ** 0.5
    drift = run["conserved_drift_ev_per_atom_ps"] / HARTREE
    return [atoms, f"{steps * run['timestep_fs'] / 1000:.2f}", f"{drift:.1e}", f"{error:.1%}"]


if __name__ == "__main__":
    if sys.argv[1:2] == ["steps"]:
        heading = ["Atoms", "Druse, s", "In a whole run, s", "cp.x, s", "Ratio", "MiB"]
        print_table(heading, map(step_row, map(int, sys.argv[2:] or ["8", "64", "216", "512", "1000"])))
    elif sys.argv[1:] == ["quality"]:
        heading = ["Atoms", "ps", "Drift, Hartree/atom/ps", "Forces against Born-Oppenheimer's, rms"]
        print_table(heading, (quality_row(*case) for case in [(8, 10_000), (64, 4000)]))
    else:
        sys.exit(__doc__)
