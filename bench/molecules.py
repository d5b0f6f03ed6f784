"""Molecular dynamics beside GROMACS: bench/run molecules agreement|speed|scaling|drift|density|gpu [FOLDER]

Systems are kept in the folder, if one is given, and are not built again.
"""

import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import gromacs_peer as peer
from common import DRUSE, measured, print_table
from gromacs_peer import Options

KJ_PER_MOL_IN_EV = 96.485332
CHARMM = {"rvdw": 1.2, "rcoulomb": 1.2, "vdw-modifier": "Force-switch", "rvdw-switch": 1.0}
USUAL = {"rvdw": 1.0, "rcoulomb": 1.0, "DispCorr": "EnerPres"}
PEPTIDES: list[tuple[str, str, str, Options]] = [
    ("charmm27", "tips3p", "dodecahedron", CHARMM),
    ("oplsaa", "tip4p", "octahedron", USUAL),
    ("amber19sb", "opc", "dodecahedron", USUAL),
    ("amber14sb", "tip3p", "triclinic", USUAL),
    ("amber03", "tip5p", "dodecahedron", USUAL),
    ("gromos54a7", "spc", "dodecahedron", USUAL),
]
VARIATIONS: list[Options] = [
    {"DispCorr": "AllEnerPres", "constraints": "none", "define": "-DFLEXIBLE"},
    {"vdw-modifier": "Potential-switch", "DispCorr": "EnerPres", "constraints": "all-bonds"},
    {"vdw-modifier": "None", "coulomb-modifier": "None", "DispCorr": "EnerPres", "rvdw": 1.1},
    {"coulombtype": "Reaction-field", "epsilon-rf": 60, "epsilon-r": 2},
    {"coulombtype": "Cut-off"},
    {"pme-order": 6, "ewald-rtol": 1e-7, "fourierspacing": 0.1},
    {"pme-order": 5, "fourier-nx": 44, "fourier-ny": 45, "fourier-nz": 39},
]
Row = Sequence[object]


def peptide(root: Path, force_field: str, water: str, box: str, options: Options) -> Path:
    folder = root / force_field
    if not folder.exists():
        peer.solvated_peptide(folder, force_field, water, box, options)
    peer.write_mdp(folder, options)
    return folder


def water(root: Path, copies: str, options: Options) -> Path:
    folder = root / f"water-{copies}"
    if not folder.exists():
        peer.water_box(folder, copies)
    peer.write_mdp(folder, options)
    return folder


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder / "run", ignore_errors=True)
    return folder / "run"


def compared(name: str, folder: Path, options: Options) -> Row:
    peer.write_mdp(folder, {**options, "nstfout": 1})
    own = peer.run_druse(folder, "energy")
    peer.run_gromacs(folder, "-nt 1 -rerun conf.gro")
    terms = peer.gromacs_series(folder, list(own["terms_kj_per_mol"]))
    peer.gmx(folder, "-nobackup traj -f traj.trr -s topol.tpr -of forces.xvg -fp", "0\n")
    forces = [10 * KJ_PER_MOL_IN_EV * part for force in own["forces_ev_per_a"] for part in force]
    force_error = max(abs(a - b) for a, b in zip(forces, peer.table_in(folder / "forces.xvg")[0][1:], strict=True))
    error, worst = max((abs(value - terms[term][0]), term) for term, value in own["terms_kj_per_mol"].items())
    if abs(sum(terms[term][0] for term in own["terms_kj_per_mol"]) - 2 * terms["Potential"][0]) > 1:
        raise RuntimeError(f"{name}: GROMACS has a term that Druse lacks")
    return [name, len(forces) // 3, f"{error:.2f} ({worst})", f"{force_error:.2f}"]


def agreement(root: Path) -> Iterator[Row]:
    yield ["System", "Atoms", "Largest error of a term, kJ/mol", "Of a force, kJ/mol/nm"]
    for case in PEPTIDES:
        yield compared(", ".join(case[:3]), peptide(root, *case), case[3])
    for options in VARIATIONS:
        name = ", ".join(f"{key} = {value}" for key, value in options.items())
        yield compared(name, peptide(root, *PEPTIDES[0]), {**CHARMM, **options})


def timed(name: str, folder: Path, steps: int, threads: int) -> Row:
    inputs = [folder / "conf.gro", "--top", folder / "topol.top", "--mdp", folder / "md.mdp"]
    flags = ["--steps", steps, "--threads", threads, "--out", fresh(folder)]
    text, _, own_memory = measured([DRUSE, "md", *inputs, *flags])
    peer.gmx(folder, "-nobackup grompp -f md.mdp -c conf.gro -r conf.gro -p topol.top -maxwarn 5")
    flags = ["-ntmpi", 1, "-ntomp", threads, "-nsteps", steps, "-noconfout"]
    _, _, memory = measured(["gmx", "-nobackup", "mdrun", *flags], folder)
    own = float(re.findall(r"([\d.]+) ns/day", text)[0])
    other = float(re.findall(r"Performance:\s+([\d.]+)", (folder / "md.log").read_text())[0])
    atoms = int((folder / "conf.gro").read_text().splitlines()[1])
    return [
        name,
        atoms,
        threads,
        f"{own:.3g}",
        f"{other:.3g}",
        f"{own / other:.1f}",
        f"{own_memory:.0f}",
        f"{memory:.0f}",
    ]


TIMED = ["System", "Atoms", "Threads", "Druse, ns/day", "GROMACS, ns/day", "Ratio", "Druse, MiB", "GROMACS, MiB"]


def speed(root: Path) -> Iterator[Row]:
    yield TIMED
    for threads in (1, 2):
        yield timed("water", water(root, "1x1x1", {}), 5000, threads)
        yield timed("water", water(root, "2x2x2", {}), 1000, threads)
        for case in PEPTIDES[:2]:
            yield timed(", ".join(case[:2]), peptide(root, *case), 1000, threads)
    squeezed = {"pcoupl": "C-rescale", "ref-p": 1, "compressibility": 4.5e-5, "nstpcouple": 10}
    yield timed("water, NPT", water(root, "2x2x2", squeezed), 1000, 1)
    yield timed("water, sd", water(root, "2x2x2", {"integrator": "sd", "tcoupl": "no"}), 1000, 1)


def scaling(root: Path) -> Iterator[Row]:
    yield TIMED
    for copies, steps in [("3x3x4", 300), ("7x7x7", 100)]:
        for threads in (1, 2):
            yield timed("water", water(root, copies, {}), steps, threads)


def gpu(root: Path) -> Iterator[Row]:
    """Medians of three, with eight threads. The peer must be a build of GROMACS for the same card."""
    yield ["System", "Atoms", "Druse, ns/day", "GROMACS, ns/day", "Ratio"]
    folders = [water(root, "2x2x2", {})]
    for margin in (0.8, 4.3):
        folders.append(root / f"peptide-{margin}")
        if not folders[-1].exists():
            peer.solvated_peptide(folders[-1], "amber14sb", "tip3p", "cubic", USUAL, margin)
    for folder, steps in zip(folders, (20_000, 20_000, 4000), strict=True):
        flags = ["--device", "gpu", "--threads", 8, "--steps", steps]
        runs = [peer.run_druse(folder, "md", *flags, "--out", fresh(folder)) for _ in range(3)]
        own = statistics.median(run["ns_per_day"] for run in runs)
        resident = f"-ntmpi 1 -ntomp 8 -nb gpu -pme gpu -update gpu -nstlist 100 -notunepme -nsteps {steps} -resethway"
        logs = [peer.run_gromacs(folder, resident + " -noconfout") for _ in range(3)]
        other = statistics.median(float(re.findall(r"Performance:\s+([\d.]+)", log)[0]) for log in logs)
        yield [folder.name, runs[0]["atoms"], f"{own:.4g}", f"{other:.4g}", f"{own / other:.2f}"]


def own_series(folder: Path, name: str) -> list[float]:
    heading, *rows = (line.split("\t") for line in (folder / "run" / "energies.tsv").read_text().splitlines())
    return [float(row[heading.index(name)]) for row in rows]


def drift(root: Path) -> Iterator[Row]:
    yield ["verlet-buffer-tolerance", "Druse, kJ/mol/ps for each atom", "GROMACS"]
    for tolerance in (5e-3, 1e-5):
        options = {"tcoupl": "no", "continuation": "no", "nsteps": 25_000, "verlet-buffer-tolerance": tolerance}
        folder = water(root, "1x1x1", {**options, "nstenergy": 100})
        own = peer.run_druse(folder, "md", "--threads", 1, "--out", fresh(folder))
        peer.run_gromacs(folder, "-noconfout -nt 1")
        series = peer.gromacs_series(folder, ["Total Energy"])
        other = statistics.linear_regression(series["time"], series["Total Energy"]).slope / own["atoms"]
        yield [tolerance, f"{own['conserved_drift_ev_per_atom_ps'] * KJ_PER_MOL_IN_EV:.1e}", f"{other:.1e}"]


def with_error(values: Sequence[float], blocks: int = 9) -> str:
    """The mean of all but the first of so many blocks and one, and its standard error."""
    size = len(values) // (blocks + 1)
    means = [statistics.fmean(values[i * size : (i + 1) * size]) for i in range(1, blocks + 1)]
    return f"{statistics.fmean(means):.1f} ± {statistics.stdev(means) / blocks**0.5:.1f}"


def density(root: Path) -> Iterator[Row]:
    yield ["Program", "Density, kg/m³", "Temperature, K", "Potential, kJ/mol"]
    squeezed = {"pcoupl": "C-rescale", "ref-p": 1, "compressibility": 4.5e-5, "tau-p": 1, "nstpcouple": 10}
    folder = water(root, "1x1x1", {**squeezed, "DispCorr": "EnerPres", "nsteps": 100_000, "nstenergy": 100})
    own = peer.run_druse(folder, "md", "--threads", 1, "--out", fresh(folder))
    mass = own["mean_density_kg_per_m3"] * own["mean_volume_a3"]
    densities = [mass / volume for volume in own_series(folder, "volume_a3")]
    yield [
        "Druse",
        *map(with_error, [densities, *(own_series(folder, name) for name in ("temperature_k", "Potential"))]),
    ]
    peer.run_gromacs(folder, "-noconfout -nt 1")
    series = peer.gromacs_series(folder, names := ["Density", "Temperature", "Potential"])
    yield ["GROMACS", *(with_error(series[name]) for name in names)]


if __name__ == "__main__":
    modes: dict[str, Callable[[Path], Iterator[Row]]] = {
        mode.__name__: mode for mode in (agreement, speed, scaling, drift, density, gpu)
    }
    if len(sys.argv) < 2 or sys.argv[1] not in modes:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        rows = modes[sys.argv[1]](Path(sys.argv[2] if len(sys.argv) > 2 else scratch).resolve())
        print_table(list(map(str, next(rows))), rows)
