"""Outside engines against the real programs, and their readers against real outputs."""

import json
import sys
from pathlib import Path

import ase.io
import numpy as np
import pytest
from ase.build import bulk
from ase.calculators.emt import EMT
from ase.units import GPa
from support import command, druse, edited, failure_of, rows, script

ASE_DATA = Path(ase.__file__).parent / "test/testdata"


def disordered(atoms, name="cell.xyz"):
    """In a skewed, turned and left-handed cell, with the elements mixed."""
    atoms = atoms[np.random.default_rng(1).permutation(len(atoms))]
    atoms.rattle(0.05, seed=2)
    a, b, c = atoms.cell
    atoms.cell = [b, a + 2 * b, c - a]
    atoms.set_cell(atoms.cell @ np.array([[1, 0.02, 0], [0, 1.01, -0.03], [0, 0, 0.98]]), scale_atoms=True)
    atoms.rotate(37, (1, 2, 3), rotate_cell=True)
    ase.io.write(name, atoms)
    return ase.io.read(name)


def assert_agree(result, energy, forces, stress, within):
    assert result["energy_ev"] == pytest.approx(energy, abs=within)
    assert np.array(result["forces_ev_per_a"]) == pytest.approx(np.array(forces), abs=within)
    assert np.array(result["stress_gpa"]) == pytest.approx(np.array(stress), abs=20 * within)


def by_druse(engine):
    result = druse("energy", "cell.xyz", "--engine", engine)
    return result["energy_ev"], result["forces_ev_per_a"], result["stress_gpa"]


@pytest.mark.parametrize("launcher", ["lmp", "mpirun -np {cores} lmp"])
def test_lammps_agrees_with_the_built_in_potential(launcher):
    atoms = bulk("Ni", cubic=True)
    atoms.symbols[1] = "Al"
    disordered(atoms)
    potential = Path("my potentials/Ni Al.eam.alloy")
    potential.parent.mkdir()
    potential.write_bytes(Path("/usr/share/lammps/potentials/NiAlH_jea.eam.alloy").read_bytes())
    Path("in").write_text(f'atom_style atomic\npair_style eam/alloy\npair_coeff * * &\n "{potential}" Ni Al\nrun 10\n')
    engine = f"[engine]\nkind = 'lammps'\ntemplate = 'in'\nelements = 'Ni Al'\ncommand = '{launcher}'\n"
    Path("e.toml").write_text(engine)
    assert_agree(druse("energy", "cell.xyz", "--engine", "e.toml"), *by_druse(str(potential)), 1e-5)
    relax = ["relax", "cell.xyz", "--pressure", "20", "--engine"]
    own = druse(*relax, str(potential))["enthalpy_ev"]
    assert druse(*relax, "e.toml")["enthalpy_ev"] == pytest.approx(own, abs=1e-4)
    Path("e.toml").write_text(engine + "relax = 'druse'")
    assert druse(*relax, "e.toml", "--threads", "1")["enthalpy_ev"] == pytest.approx(own, abs=1e-4)


def test_pw_agrees_with_the_built_in_dft():
    disordered(bulk("Si"))
    template = Path("si.pwi").read_text().replace("occupations = 'smearing', degauss = 0.02", "nosym = .true.")
    Path("si.pwi").write_text(template.replace("14", "24") + "K_POINTS automatic\n2 2 2 0 0 0\n")
    Path("pw.toml").write_text("[engine]\nkind = 'espresso'\ntemplate = 'si.pwi'")
    Path("own.toml").write_text(
        "[engine]\nkind = 'dft'\necut = '24 Ry'\nkpoints = [2, 2, 2]\nsmearing = 'none'\n"
        "pseudo = '/usr/share/espresso/pseudo/Si.pz-vbc.UPF'"
    )
    assert_agree(druse("energy", "cell.xyz", "--engine", "pw.toml"), *by_druse("own.toml"), 3e-3)


def test_pw_relaxes_by_itself_to_where_druse_takes_it():
    ase.io.write("cell.xyz", bulk("Si", a=5.6))
    Path("si.pwi").write_text(Path("si.pwi").read_text().replace("14", "30"))
    results = []
    for driver in ("itself", "druse"):
        engine = edited("si-espresso.toml", f"relax = '{driver}'\nkspacing = 0.6")
        results.append(druse("relax", "cell.xyz", "--engine", engine, "--pressure", "10"))
        assert np.trace(results[-1]["stress_gpa"]) / 3 == pytest.approx(-10, abs=0.4)
    assert results[0]["enthalpy_ev"] == pytest.approx(results[1]["enthalpy_ev"], abs=2e-3)


def test_pws_relaxed_energy_is_on_the_mesh_of_the_cell_that_it_reached():
    ase.io.write("cell.xyz", bulk("Si", a=6.3))
    relaxed = druse("relax", "cell.xyz", "--engine", "si-espresso.toml", "--out", "end.xyz")
    again = druse("energy", "end.xyz", "--engine", "si-espresso.toml")
    assert relaxed["energy_ev"] == pytest.approx(again["energy_ev"], abs=1e-4)


@pytest.mark.parametrize(
    ("flaw", "runs"), [("/\n&electrons\n electron_maxstep = 2\n/", 2), (" nbnd = 2\n/", 2), ("/", 1)]
)
def test_pws_known_failures_are_remedied(flaw, runs, folder):
    ase.io.write("cell.xyz", bulk("Si"))
    sound = druse("energy", "cell.xyz", "--engine", "si-espresso.toml")["energy_ev"]
    Path("si.pwi").write_text(Path("si.pwi").read_text().replace("/\nATOMIC", flaw + "\nATOMIC"))
    engine = edited("si-espresso.toml", command(script("pw", 'echo >>"$0.runs"; exec pw.x "$@"')))
    assert druse("energy", "cell.xyz", "--engine", engine)["energy_ev"] == pytest.approx(sound, abs=1e-5)
    assert len(Path("pw.runs").read_text()) == runs


PLAIN_CLIENT = """import sys
from ase.calculators.emt import EMT
from ase.calculators.socketio import SocketClient
from ase.io import read
atoms = read("start.xyz")
atoms.calc = EMT()
SocketClient(unixsocket=sys.argv[1]).run(atoms, use_stress={})
"""


@pytest.mark.parametrize("any_atoms", [False, True])
def test_an_ase_client(any_atoms):
    Path("plain.py").write_text(PLAIN_CLIENT.format(True))
    client = "ase_client.py" if any_atoms else "plain.py"
    engine = edited(
        "cu-ase.toml", command(sys.executable, client, "{socket}") + f"\nany_atoms = {json.dumps(any_atoms)}"
    )
    atoms = bulk("Cu", cubic=True)
    atoms.symbols[2] = "Au"
    atoms = disordered(atoms)
    atoms.calc = EMT()
    expected = atoms.get_potential_energy(), atoms.get_forces(), atoms.get_stress(voigt=False) / GPa
    assert_agree(druse("energy", "cell.xyz", "--engine", engine), *expected, 1e-6)
    druse(
        "search",
        engine,
        "--out",
        "run",
        "--finalists",
        "1",
        "--max-relaxations",
        "12",
        "--farm-kind",
        "slurm",
        "--farm-tasks",
        "2",
    )
    assert druse("list", "run")["structures"][0]["space_group"] in (194, 225)
    assert len(rows("run", "SELECT DISTINCT units FROM structures WHERE status = 'relaxed'")) > 1


def test_a_client_that_sends_no_stress_is_refused():
    Path("plain.py").write_text(PLAIN_CLIENT.format(False))
    engine = edited("cu-ase.toml", command(sys.executable, "plain.py", "{socket}") + "\nany_atoms = false")
    assert "use_stress=True" in failure_of("search", engine)


def test_a_real_output_of_vasp_under_pressure_reads_as_ase_reads_it():
    output = ASE_DATA / "vasp/vasprun_pstress.xml"
    atoms = ase.io.read(output)
    ase.io.write("cell.vasp", atoms)
    Path("INCAR").write_text("ENCUT = 400\n")
    symbols = dict.fromkeys(atoms.get_chemical_symbols())
    Path("POTCAR").write_text("".join(f" TITEL = PAW_PBE {symbol} 01Jan2000\n End of Dataset\n" for symbol in symbols))
    Path("e.toml").write_text("[engine]\nkind = 'vasp'\ntemplate = '.'\n" + command("cp", str(output), "vasprun.xml"))
    expected = (
        atoms.get_potential_energy(force_consistent=True),
        atoms.get_forces(),
        atoms.get_stress(voigt=False) / GPa,
    )
    assert_agree(druse("energy", "cell.vasp", "--engine", "e.toml"), *expected, 1e-6)
