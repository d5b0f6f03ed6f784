from pathlib import Path

import numpy as np
import pytest
from ase import units
from ase.build import bulk
from ase.constraints import FixAtoms, FixBondLength
from ase.io import read, write
from support import TERSOFF, assert_ctrl_c_stops, command_line, shaken

import druse


def test_a_search_is_the_command_lines():
    run = druse.search("Si8", engine=TERSOFF, max_relaxations=100, pressure="20 kbar", shares={"random": 1}, seed=3)
    flags = ["--max-relaxations", 100, "--pressure", 2, "--shares-random", 1, "--seed", 3, "--out", "other"]
    expected = command_line("search", "Si8", "--engine", TERSOFF, *flags)
    assert run.summary["relaxations"] == expected["relaxations"]
    assert run.best.info["space_group"] == 227
    listed = command_line("list", "other")["structures"]
    assert run.rows() == [{k: v for k, v in row.items() if k != "file"} | {"pressure_gpa": 2} for row in listed]
    for atoms in run:
        assert atoms.get_potential_energy() == pytest.approx(druse.Calculator(TERSOFF).get_potential_energy(atoms))
    write("ranking.extxyz", run)
    assert [atoms.info["id"] for atoms in read("ranking.extxyz", ":")] == [row["id"] for row in listed]


def test_open_reads_a_run_for_pandas():
    command_line("search", "Si4", "--engine", TERSOFF, "--max-relaxations", 60, "--out", "run")
    run = druse.open(Path("run"), top=3)
    assert len(run) == 3
    assert run.to_pandas()["enthalpy_ev_per_atom"].round(4).is_monotonic_increasing
    table = run.to_pandas(candidates=True)
    assert list(table["id"]) == list(range(1, command_line("list", "run")["relaxations"] + 1))
    assert [atoms.info["id"] for atoms in run.candidates()] == list(table[table["status"] != "failed"]["id"])


def test_a_series_gives_each_pressure_in_turn_and_the_transitions():
    run = druse.search("Si2", TERSOFF, max_atoms=2, max_relaxations=100, pressure=[50, 0], out="series")
    assert len(run.summary["searches"]) == 2
    low, high = druse.open("series", top=1)
    assert (low.info["pressure_gpa"], high.info["pressure_gpa"]) == (0, 50)
    assert low.info["space_group"] == 227 != high.info["space_group"]
    assert high.get_potential_energy() == pytest.approx(druse.Calculator(TERSOFF).get_potential_energy(high))
    assert run.transitions() == command_line("list", "series")["transitions"] != []
    assert set(run.to_pandas(candidates=True)["pressure_gpa"]) == {0, 50}


def test_a_mixture_gives_its_hull():
    run = druse.search("Ni-Al", "NiAlH_jea.eam.alloy", max_atoms=4, max_relaxations=300)
    stable = druse.open(run.location).to_pandas().query("is_stable")
    assert list(stable["id"]) == [entry["id"] for entry in run.summary["stable"]]
    assert {("AlNi", 221), ("AlNi3", 221)} <= set(zip(stable["formula"], stable["space_group"], strict=True))
    assert run.transitions() == []
    write("hull.extxyz", run)
    assert [atoms.info["is_stable"] for atoms in read("hull.extxyz", ":")] == [row["is_stable"] for row in run.rows()]


def test_the_report_has_the_call():
    run = druse.search("Si2", TERSOFF, units=range(1, 3), max_relaxations=5, breed=False)
    call = "druse.search('Si2', engine='Si.tersoff', units=[1, 2], max_relaxations=5, breed=False)"
    assert call in Path(run.summary["report"]).read_text()


def test_keywords_override_a_file():
    Path("search.toml").write_text(f'formula = "Si2"\nengine = "{TERSOFF}"\npressure = 1\nmax_relaxations = 10\n')
    assert druse.search(Path("search.toml"), pressure=np.float64(3), units=range(1, 3)).best.info["pressure_gpa"] == 3


def test_atoms_serve_as_formula_and_seed():
    run = druse.search(bulk("Si"), TERSOFF, seeds=bulk("Si"), max_relaxations=1)
    assert (run.best.info["operator"], run.best.info["space_group"]) == ("seed", 227)


def test_a_farm_is_told_to_start_the_command_and_not_python(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.raises(druse.Error, match="farm.program"):
        druse.search("Si2", TERSOFF, farm={"kind": "slurm"})


def test_ctrl_c_stops_a_search_which_then_resumes():
    assert_ctrl_c_stops(lambda: druse.search("Si16", TERSOFF, time="1m", out="run"))
    stored = len(druse.open("run").rows(candidates=True))
    assert stored > 0
    assert druse.search("Si16", TERSOFF, max_relaxations=stored + 5, out="run").summary["relaxations"] >= stored + 5


@pytest.mark.parametrize(
    "work",
    [
        lambda: druse.search("Si8"),
        lambda: druse.relax(shaken(repeat=(2, 1, 1)), "dft"),
        lambda: druse.generate("Mg8Al16O32", 300_000),
    ],
    ids=["search", "relax", "generate"],
)
def test_ctrl_c_stops_long_work(work):
    assert_ctrl_c_stops(work)


def test_relax_is_the_command_lines():
    shaken().write("start.extxyz")
    start = read("start.extxyz")
    expected = command_line("relax", "start.extxyz", "--engine", TERSOFF, "--pressure", 5)
    relaxed = druse.relax(start, TERSOFF, pressure=5)
    assert start == read("start.extxyz")
    assert relaxed.info["enthalpy_ev"] == pytest.approx(expected["enthalpy_ev"], abs=1e-6)
    assert (relaxed.info["converged"], relaxed.info["space_group"]) == (True, 227)
    np.testing.assert_allclose(relaxed.cell, expected["lattice_a"], atol=1e-3)
    np.testing.assert_allclose(relaxed.get_stress() / units.GPa, [-5, -5, -5, 0, 0, 0], atol=0.01)
    np.testing.assert_allclose(relaxed.get_forces(), druse.Calculator(TERSOFF).get_forces(relaxed), atol=1e-8)


def test_relax_keeps_fixed_atoms_and_refuses_other_constraints():
    start = shaken()
    start.calc = druse.Calculator(TERSOFF)
    start.set_tags(range(8))
    start.set_constraint(FixAtoms([0, 3]))
    relaxed = druse.relax(start, fixed_cell=True)
    assert list(np.flatnonzero(np.linalg.norm(relaxed.positions - start.positions, axis=1) < 1e-9)) == [0, 3]
    assert list(relaxed.get_tags()) == list(range(8))
    start.set_constraint(FixBondLength(0, 1))
    with pytest.raises(druse.Error, match="FixBondLength"):
        druse.relax(start)


def test_relax_refuses_a_file_name():
    with pytest.raises(TypeError, match="ase.io.read"):
        druse.relax("POSCAR", TERSOFF)


def test_relax_warns_if_it_does_not_converge():
    with pytest.warns(RuntimeWarning, match="did not converge"):
        assert not druse.relax(shaken(), TERSOFF, max_evaluations=3).info["converged"]


def test_generate_is_the_command_lines():
    command_line("generate", "Ti2O4", "--count", 5, "--group", "136,141", "--seed", 2, "--out", "made.extxyz")
    made = druse.generate("Ti2O4", count=5, group=[136, 141], seed=2)
    for ours, theirs in zip(made, read("made.extxyz", ":"), strict=True):
        assert ours.info["group"] in (136, 141)
        assert list(ours.numbers) == list(theirs.numbers)
        np.testing.assert_allclose(ours.get_all_distances(mic=True), theirs.get_all_distances(mic=True), atol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: druse.search("Si8", TERSOFF, presure=1), "presure: unknown key.*pressure"),
        (lambda: druse.search("Si8", TERSOFF, pressure=float("nan")), "finite"),
        (lambda: druse.search("Qq8", TERSOFF), "unknown element"),
        (lambda: druse.generate("Si8", count=0), "count: 0 is out of range"),
        (lambda: druse.open("nothing"), "nothing"),
        (lambda: druse.open("."), "search"),
    ],
)
def test_errors_are_exceptions(call, message):
    with pytest.raises(druse.Error, match=message):
        call()
