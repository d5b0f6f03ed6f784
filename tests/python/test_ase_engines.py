"""ASE's calculators as the engine of a search or a relaxation."""

import time

import numpy as np
import pytest
from ase import units
from ase.build import bulk
from ase.calculators.calculator import Calculator
from ase.calculators.emt import EMT
from ase.calculators.mixing import LinearCombinationCalculator
from support import POTENTIALS, TERSOFF, assert_ctrl_c_stops, shaken

import druse


class Silicon(Calculator):
    """Tersoff's silicon by way of Python. It calls `before` with the number of each calculation."""

    implemented_properties = ["energy", "forces", "stress"]
    potential = POTENTIALS / TERSOFF

    def __init__(self, before=lambda count: None):
        super().__init__()
        self.before, self.count = before, 0

    def calculate(self, atoms, properties, system_changes):
        super().calculate(atoms)
        self.count += 1
        self.before(self.count)
        inner = druse.Calculator(self.potential)  # a new one has no history that could change the last bits
        inner.calculate(self.atoms)
        self.results = inner.results


def test_emt_finds_close_packed_copper():
    run = druse.search("Cu", engine=EMT(), max_atoms=2, max_relaxations=12, finalists=1)
    assert run.best.info["space_group"] in (194, 225)
    assert run.best.get_potential_energy() == pytest.approx(EMT().get_potential_energy(run.best), abs=1e-6)


def test_it_serves_a_mixture_at_two_pressures():
    seed = bulk("CuAu", "cesiumchloride", a=3.1)
    run = druse.search("Cu-Au", EMT(), seeds=seed, max_atoms=2, max_relaxations=8, finalists=1, pressure=[0, 5])
    assert {(atoms.info["pressure_gpa"], len(set(atoms.numbers))) for atoms in run} == {(0, 1), (0, 2), (5, 1), (5, 2)}
    for atoms in run:
        assert atoms.get_potential_energy() == pytest.approx(EMT().get_potential_energy(atoms), abs=1e-6)


def test_relax_reaches_the_pressure_by_the_calculators_own_account():
    relaxed = druse.relax(shaken("Cu"), EMT(), pressure=10)
    np.testing.assert_allclose(EMT().get_stress(relaxed) / units.GPa, [-10, -10, -10, 0, 0, 0], atol=0.03)
    assert np.abs(EMT().get_forces(relaxed)).max() < 0.005


def test_relax_shows_the_calculator_the_atoms_moments():
    seen = []
    start = bulk("Si")
    start.set_initial_magnetic_moments([1, 1])
    start.calc = Silicon(lambda count: seen.append(start.calc.atoms.get_initial_magnetic_moments().sum()))
    druse.relax(start)
    assert set(seen) == {2}


def test_threads_take_turns_and_change_nothing():
    def rows(threads):
        engine = Silicon(lambda count: time.sleep(0))  # invites another thread in
        return druse.search("Si4", engine, max_atoms=4, max_relaxations=30, threads=threads, out=str(threads)).rows()

    assert rows(1) == rows(4)


def test_it_serves_as_a_later_stage():
    last = Silicon()
    run = druse.search("Si8", ["Si.sw", druse.AseEngine(last, keep=3)], max_relaxations=100)
    assert last.count > 0
    assert (run.best.info["stage"], run.best.info["space_group"]) == (2, 227)
    assert run.best.info["enthalpy_ev_per_atom"] == pytest.approx(-4.6304, abs=1e-3)


def test_a_dear_calculator_is_sampled_for_a_model():
    run = druse.search("Si2", druse.AseEngine(Silicon(), cheap=False), max_atoms=2, max_relaxations=20)
    assert "sampled" in {row["status"] for row in run.rows(candidates=True)}
    assert run.best.get_potential_energy() == pytest.approx(Silicon().get_potential_energy(run.best), abs=1e-6)


def test_a_search_resumes_with_the_same_model_and_no_other():
    def search(weight, limit):
        engine = LinearCombinationCalculator([Silicon()], [weight])  # it has no parameters
        return druse.search("Si2", engine, max_atoms=2, max_relaxations=limit, finalists=1)

    first = search(1, 4).rows(candidates=True)
    assert [row["id"] for row in search(1, 8).rows(candidates=True)][: len(first) + 1] == list(range(1, len(first) + 2))
    with pytest.raises(druse.Error, match="another engine"):
        search(1.1, 12)


@pytest.mark.parametrize("threads", [1, 3])
def test_its_exception_comes_back_and_is_not_stored(threads):
    problem = ZeroDivisionError("from the calculator")

    def fail_once(count):
        if count == 300:
            raise problem

    with pytest.raises(ZeroDivisionError) as caught:
        druse.search("Si4", Silicon(fail_once), max_relaxations=500, threads=threads, out="run")
    assert caught.value is problem
    assert not any("from the calculator" in row.get("note", "") for row in druse.open("run").rows(candidates=True))


def test_a_farm_refuses_it():
    with pytest.raises(druse.Error, match="lives in this process"):
        druse.search("Cu", EMT(), farm={"kind": "slurm"})


def test_ctrl_c_stops_it():
    assert_ctrl_c_stops(lambda: druse.search("Cu16", EMT(), time="1m", threads=2))
    finished = []
    assert_ctrl_c_stops(lambda: druse.relax(shaken(), Silicon(lambda count: finished.append(time.sleep(10)))))
    assert not finished
