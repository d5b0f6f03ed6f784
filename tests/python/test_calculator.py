import copy
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ase import Atoms, units
from ase.build import bulk
from ase.calculators.calculator import PropertyNotImplementedError
from ase.calculators.eam import EAM
from ase.db import connect
from ase.filters import FrechetCellFilter
from ase.io import read
from ase.optimize import BFGS
from support import POTENTIALS, REFERENCE, TERSOFF, assert_ctrl_c_stops, command_line, shaken

import druse


def energy_of(atoms, engine=TERSOFF):
    return druse.Calculator(engine).get_potential_energy(atoms)


@pytest.mark.parametrize("case", ["ff-si-sw", "ff-sic-tersoff", "ff-cuni-eam-alloy", "ff-tio2-buckingham", "dft-si2"])
def test_it_agrees_with_the_command_line(case):
    structure, engine = REFERENCE / case / "structure.extxyz", REFERENCE / case / "engine.toml"
    expected = command_line("energy", structure, "--engine", engine)
    atoms = read(structure)
    atoms.calc = druse.Calculator(engine=engine)
    assert atoms.get_potential_energy() == pytest.approx(expected["energy_ev"], abs=1e-6)
    np.testing.assert_allclose(atoms.get_forces(), expected["forces_ev_per_a"], atol=1e-5)
    np.testing.assert_allclose(atoms.get_stress(voigt=False) / units.GPa, expected["stress_gpa"], atol=1e-3)
    assert ("dft" in atoms.calc.details) == ("dft" in expected)


def test_it_agrees_with_ases_own_eam():
    atoms = shaken("Ni", (2, 1, 1))
    atoms.symbols[:3] = "Al"
    file = str(POTENTIALS / "NiAlH_jea.eam.alloy")
    ours, theirs = druse.Calculator({"kind": "eam", "file": file}), EAM(potential=file)
    assert ours.get_potential_energy(atoms) == pytest.approx(theirs.get_potential_energy(atoms), abs=1e-4)
    np.testing.assert_allclose(ours.get_forces(atoms), theirs.get_forces(atoms), atol=1e-3)
    np.testing.assert_allclose(ours.get_stress(atoms), theirs.get_stress(atoms), atol=1e-4)


def test_it_gives_the_moment_of_a_spin_polarised_cell():
    case = REFERENCE / "dft-c2-spin"
    moment = druse.Calculator(case / "engine.toml").get_magnetic_moment(read(case / "structure.extxyz"))
    assert moment == pytest.approx(json.loads((case / "expected.json").read_text())["magnetization_bohr"], abs=0.02)


def test_the_atoms_moments_can_be_given_to_dft():
    atoms = bulk("Fe", cubic=True)
    atoms.set_initial_magnetic_moments([2, -2])
    engine = {"kind": "dft", "accuracy": "coarse", "moments": atoms.get_initial_magnetic_moments()}
    assert druse.Calculator(engine).get_magnetic_moment(atoms) == pytest.approx(0, abs=0.05)


def test_it_follows_every_change_of_the_atoms():
    atoms = shaken(repeat=2)
    atoms.calc = druse.Calculator("SiC.tersoff")
    changes = [
        lambda: atoms.rattle(1e-3),
        lambda: atoms.rattle(0.2),
        lambda: atoms.translate([30, -7, 3]),
        atoms.wrap,
        lambda: atoms.set_cell(atoms.cell * 1.1),
        lambda: atoms.rotate(40, "x", rotate_cell=True),
        atoms.pop,
        lambda: atoms.numbers.put(0, 6),
        lambda: atoms.numbers.put([0, 1], [14, 6]),
    ]
    for change in changes:
        atoms.get_forces()[:] = 0  # the caller's own copy
        assert atoms.get_forces().any()
        assert not atoms.calc.calculation_required(atoms, ["energy"])
        change()
        assert atoms.calc.get_property("energy", atoms, allow_calculation=False) is None
        assert atoms.get_potential_energy() == pytest.approx(energy_of(atoms, "SiC.tersoff"), abs=1e-8)


def test_ases_optimiser_finds_diamond_and_writes_its_trajectory():
    atoms = shaken()
    atoms.calc = druse.Calculator(TERSOFF)
    assert BFGS(FrechetCellFilter(atoms), logfile=None, trajectory="path.traj").run(fmax=1e-3, steps=200)
    assert read("path.traj").get_potential_energy() / len(atoms) == pytest.approx(-4.6304, abs=1e-4)


def test_ases_database_stores_its_results_and_engine():
    atoms = shaken()
    atoms.calc = druse.Calculator(POTENTIALS / TERSOFF)
    energy = atoms.get_potential_energy()
    database = connect("results.db")
    row = database.get(database.write(atoms))
    assert (row.energy, row.calculator) == (energy, "druse")
    assert row.calculator_parameters == {"engine": str(POTENTIALS / TERSOFF)}


def test_it_can_be_changed_copied_and_pickled():
    atoms, calculator = shaken(), druse.Calculator(TERSOFF)
    calculator.get_potential_energy(atoms)
    calculator.set(engine="Si.sw")
    for each in calculator, copy.deepcopy(calculator), pickle.loads(pickle.dumps(calculator)):
        assert each.get_potential_energy(atoms) == energy_of(atoms, "Si.sw") != energy_of(atoms)


def test_threads_each_get_their_own_result():
    cells = [shaken(repeat=(n, 3, 3)) for n in range(1, 9)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(energy_of, cells)) == list(map(energy_of, cells))


@pytest.mark.parametrize(
    ("atoms", "engine", "message"),
    [
        (bulk("Si"), "Si.tersof", "not a known kind of engine"),
        (bulk("Si"), {"kind": "dft", "ecutt": 300}, "engine.ecutt: unknown key.*ecut"),
        (bulk("Cu"), TERSOFF, "Cu"),
        (Atoms("Si", cell=[3, 3, 3]), TERSOFF, "periodic"),
        (Atoms("Si", pbc=True), TERSOFF, "no volume"),
        (Atoms(cell=[3, 3, 3], pbc=True), TERSOFF, "0 atoms"),
        (Atoms("X", cell=[3, 3, 3], pbc=True), TERSOFF, "not of any element"),
        (Atoms("Si", [[np.nan, 0, 0]], cell=[3, 3, 3], pbc=True), TERSOFF, "not finite"),
        (Atoms("Si2", cell=[3, 3, 3], pbc=True), TERSOFF, "check the structure"),
    ],
)
def test_bad_input_is_an_exception(atoms, engine, message):
    with pytest.raises(druse.Error, match=message):
        energy_of(atoms, engine)


def test_a_property_that_the_engine_lacks_is_ases_exception():
    for name in "magmom", "dipole":
        with pytest.raises(PropertyNotImplementedError):
            druse.Calculator(TERSOFF).get_property(name, bulk("Si"))


def test_ctrl_c_stops_dft_and_leaves_the_calculator_usable():
    calculator = druse.Calculator("dft:medium")
    assert_ctrl_c_stops(lambda: calculator.get_potential_energy(shaken(repeat=(2, 2, 1))))
    assert calculator.get_potential_energy(bulk("Si")) == pytest.approx(energy_of(bulk("Si"), "dft:medium"), abs=1e-6)
