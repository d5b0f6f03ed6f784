"""Builds molecular systems with GROMACS's tools, and runs GROMACS and Druse on them."""

import math
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from common import ROOT, Result, druse

REFERENCE = ROOT / "tests" / "reference"
Options = Mapping[str, object]


def gmx(folder: Path, arguments: str, answers: str = "") -> str:
    done = subprocess.run(["gmx", *arguments.split()], cwd=folder, input=answers, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"gmx {arguments}: {done.stderr[-1500:]}")
    return done.stdout + done.stderr


def write_mdp(folder: Path, options: Options) -> None:
    """The reference water's options, with these in their place."""
    lines = (REFERENCE / "md-water-3k" / "md.mdp").read_text().splitlines()
    usual = dict(line.split(" = ") for line in lines if not line.startswith("fourier-n"))
    (folder / "md.mdp").write_text("".join(f"{key} = {value}\n" for key, value in (usual | dict(options)).items()))


def run_gromacs(folder: Path, flags: str = "-nt 1") -> str:
    gmx(folder, "-nobackup grompp -f md.mdp -c conf.gro -r conf.gro -p topol.top -maxwarn 5")
    return gmx(folder, f"-nobackup mdrun {flags}") + (folder / "md.log").read_text()


def run_druse(folder: Path, command: str, *flags: object) -> Result:
    return druse(command, folder / "conf.gro", "--top", folder / "topol.top", "--mdp", folder / "md.mdp", *flags)


def table_in(file: Path) -> list[list[float]]:
    return [[float(word) for word in line.split()] for line in file.read_text().splitlines() if line[0] not in "#@"]


def gromacs_series(folder: Path, names: list[str]) -> dict[str, list[float]]:
    """Terms of the last run's energy file, with "time" too."""
    gmx(folder, "-nobackup energy -o terms.xvg", "".join(name.replace(" ", "-") + "\n" for name in names) + "0\n")
    legends = re.findall(r'@ s\d+ legend "(.*)"', (folder / "terms.xvg").read_text())
    return dict(zip(["time", *legends], map(list, zip(*table_in(folder / "terms.xvg"), strict=True)), strict=True))


def water_box(folder: Path, copies: str) -> None:
    """The reference box of 1,054 molecules, so many times along each axis, as in "3x3x4"."""
    folder.mkdir(parents=True)
    source = REFERENCE / "md-water-3k"
    (folder / "unit.gro").write_bytes((source / "conf.gro").read_bytes())
    gmx(folder, f"genconf -f unit.gro -o conf.gro -nbox {copies.replace('x', ' ')}")
    molecules = 1054 * math.prod(map(int, copies.split("x")))
    (folder / "topol.top").write_text((source / "topol.top").read_text().replace("1054", str(molecules)))


def solvated_peptide(
    folder: Path, force_field: str, water: str, box: str, options: Options, margin: float = 0.8
) -> None:
    """The reference peptide under another force field, in water with some salt, minimised and warmed by GROMACS."""
    folder.mkdir(parents=True)
    lines = (REFERENCE / "md-peptide-amber" / "conf.gro").read_text().splitlines()
    own = [line[:44] for line in lines[2:-1] if line[5:10].strip() not in ("SOL", "NA", "CL")]
    (folder / "peptide.gro").write_text("\n".join(["peptide", str(len(own)), *own, lines[-1]]) + "\n")
    gmx(folder, f"pdb2gmx -f peptide.gro -o made.gro -ff {force_field} -water {water} -ignh")
    gmx(folder, f"editconf -f made.gro -o boxed.gro -bt {box} -d {margin}")
    solvent = {"tip4p": "tip4p", "opc": "tip4p", "tip5p": "tip5p"}.get(water, "spc216")
    gmx(folder, f"solvate -cp boxed.gro -cs {solvent}.gro -p topol.top -o wet.gro")
    write_mdp(folder, {**options, "integrator": "steep", "nsteps": 150, "continuation": "no"})
    gmx(folder, "grompp -f md.mdp -c wet.gro -r wet.gro -p topol.top -maxwarn 5")
    gmx(folder, "genion -p topol.top -o conf.gro -np 2 -nn 2 -seed 1", "SOL\n")
    run_gromacs(folder, "-c conf.gro")
    warming = {"nsteps": 1000, "gen-vel": "yes", "gen-seed": 1, "continuation": "no", "tau-t": 0.05, "nsttcouple": 5}
    write_mdp(folder, {**options, **warming})
    run_gromacs(folder, "-c conf.gro")
    write_mdp(folder, options)
