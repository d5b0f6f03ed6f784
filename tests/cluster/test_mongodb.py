import os
import subprocess
from pathlib import Path

import pymongo
import pytest
from support import (
    FARMS,
    ROOT,
    SERVICES,
    command,
    druse,
    edited,
    failure_of,
    finish,
    mongo,
    on,
    rows,
    script,
    start,
    stored,
    wait_until,
)

COPPER = ["search", "Cu8", "--engine", "Cu_u3.eam"]
PASSWORD = "s3cret-Pa55"


def database():
    return pymongo.MongoClient(mongo()).get_default_database()


def test_the_suite_of_the_stores():
    result = subprocess.run([ROOT / "build/druse_tests", "--gtest_filter=MongoDB/*"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert "[       OK ] MongoDB/" in result.stdout


def test_a_database_holds_many_searches_and_its_indexes_serve():
    druse(*COPPER, "--max-relaxations", "100", "--store", mongo())
    squeezed = druse(*COPPER, "--max-relaxations", "100", "--store", mongo() + "#squeezed", "--pressure", "50")
    assert [search["name"] for search in druse("list", mongo())["searches"]] == ["druse-Cu8-0GPa", "squeezed"]
    assert druse("list", mongo() + "#squeezed")["structures"][0] == squeezed["best"] | {"file": None}
    structures = database().structures
    for query in ({"formula": "Cu", "pressure_gpa": 50}, {"space_group": 225, "formula": "Cu"}):
        plan = str(structures.find(query).sort("enthalpy_ev_per_atom").explain()["queryPlanner"]["winningPlan"])
        assert "IXSCAN" in plan
        assert "'SORT'" not in plan


def test_folders_of_one_name_keep_apart_and_a_refused_one_points_nowhere():
    for place, count in (("a/run", 40), ("b/run", 50), ("b/run", 60)):
        druse(*COPPER, "--max-relaxations", str(count), "--out", place, "--store", mongo())
    assert database().structures.count_documents({"search": "run", "job": ""}) == 40
    assert database().structures.count_documents({"search": "run-2", "job": ""}) == 60
    assert "#run holds a search with seed" in failure_of(
        *COPPER, "--seed", "2", "--out", "c", "--store", mongo() + "#run"
    )
    assert "does not exist" in failure_of("list", "c")


def test_a_run_goes_on_after_a_copy_in_either_direction():
    druse(*COPPER, "--max-relaxations", "200", "--out", "whole")
    druse(*COPPER, "--max-relaxations", "60", "--out", "first")
    druse("export", "first", "--store", mongo())
    assert "holds a search already" in failure_of("export", "whole", "--store", mongo() + "#first")
    druse(*COPPER, "--max-relaxations", "120", "--out", "second", "--store", mongo() + "#first")
    druse("export", "second", "--store", "third")
    druse(*COPPER, "--max-relaxations", "200", "--out", "third")
    query = "SELECT plan, enthalpy_ev_per_atom FROM structures WHERE job = ''"
    assert rows("third", query) == rows("whole", query)


def test_a_batch_that_was_cut_off_does_not_count():
    search = [*COPPER, "--out", "run", "--store", mongo(), "--max-relaxations"]
    druse(*search, "60")
    count = stored("run")
    stray = database().structures.find_one({"is_ranked": True}, {"_id": 0})
    database().structures.insert_one(stray | {"id": count + 1, "enthalpy_ev_per_atom": -99.0})
    assert druse("list", "run")["structures"][0]["enthalpy_ev_per_atom"] > -4
    assert druse(*search, "90")["best"]["enthalpy_ev_per_atom"] > -4
    assert database().structures.count_documents({}) == stored("run")


def test_two_searches_cannot_write_under_one_name():
    process = start(*COPPER, "--time", "1m", "--threads", "1", "--out", "one", "--store", mongo() + "#name")
    wait_until(lambda: stored("one") > 0)
    assert "is being written by the search in" in failure_of(*COPPER, "--out", "two", "--store", mongo() + "#name")
    process.terminate()
    finish(process, 2)
    druse(*COPPER, "--time", "0.1s", "--out", "two", "--store", mongo() + "#name")


@pytest.fixture(scope="module")
def guarded_server():
    folder = SERVICES / "guarded"
    folder.mkdir()
    arguments = ["--dbpath", folder, "--port", "27018", "--auth", "--nounixsocket", "--logpath", folder / "log"]
    with subprocess.Popen([os.environ["MONGOD"], *arguments]) as server:
        client = pymongo.MongoClient("mongodb://127.0.0.1:27018")
        client.admin.command("createUser", "ada", pwd=PASSWORD, roles=["root"])
        yield "127.0.0.1:27018/druse?authSource=admin"
        server.kill()


@pytest.mark.parametrize("farm", FARMS)
def test_a_password_reaches_no_log_no_folder_and_no_node(farm, guarded_server, monkeypatch):
    seen = SERVICES / f"seen-{farm}"
    seen.write_text("")
    seen.chmod(0o666)
    address = f"mongodb://ada:{PASSWORD}@{guarded_server}#{farm}"
    monkeypatch.setenv("MY_STORE", address)
    monkeypatch.setenv("MY_PASSWORD", PASSWORD)
    code = script("lmp", f'{{ env; cat ./* "$_CONDOR_SCRATCH_DIR"/{{setup,*.in,*.sh,.job.ad}}; }} >>{seen}; lmp "$@"')
    top = f"max_relaxations = 6\nwindow = 6\nfinalists = 1\nstore = '{address}'"
    search = ["search", edited("tio2-lammps.toml", command(code), top), "--out", "run", *on(farm)]
    said = "".join(finish(start(*search, "--dry-run")) + finish(start(*search)))
    said += failure_of("list", "run")
    assert "DRUSE_MONGO_PASSWORD" in said
    monkeypatch.setenv("DRUSE_MONGO_PASSWORD", PASSWORD)
    said += "".join(finish(start("export", "run", "--store", "run/copy")))
    wrong = failure_of("list", address.replace(PASSWORD, PASSWORD + "x"))
    assert "Authentication failed" in wrong
    assert b"DRUSE_NODE" in seen.read_bytes()
    assert PASSWORD not in said + wrong
    for path in [seen, *Path("run").rglob("*.*")]:
        assert PASSWORD.encode() not in path.read_bytes(), path
