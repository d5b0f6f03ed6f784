import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import (
    FARMS,
    SERVICES,
    command,
    druse,
    edited,
    failure_of,
    finish,
    mongo,
    on,
    output_of,
    rows,
    script,
    start,
    stored,
    wait_until,
    workers,
)

LONG = ["search", "Cu16", "--engine", "Cu_u3.eam", "--out", "run"]


def restart_mongodb():
    subprocess.run(["pkill", "-KILL", "mongod"], check=True)
    time.sleep(2)
    subprocess.run([SERVICES / "start-mongod"], check=True)


@pytest.mark.parametrize(("farm", "count"), [("slurm", 16000), ("slurm+htcondor", 5000)])
def test_every_result_is_stored_once_through_four_disasters(farm, count):
    """The store ends the same, to the bit, as that of a search that nothing disturbed."""
    search = ["search", str(Path(__file__).parents[2] / "examples/tio2.toml"), "--max-relaxations", str(count)]
    search += ["--window", "200", "--finalists", "1"]
    druse(*search, "--out", "calm")
    search += ["--out", "run", "--store", mongo(), *on(farm, 3), "--farm-cores", "2"]

    def after_more():
        before = stored("run")
        wait_until(lambda: stored("run") > before + 20 or process.poll() is not None)
        assert process.poll() is None

    process = start(*search)
    after_more()
    doomed = [path.parent for path in Path("/tmp").glob("druse-pool-*/config") if '"n1"' in path.read_text()]
    subprocess.run(["scontrol", "update", "nodename=n1", "state=down", "reason=test"], check=True)
    after_more()
    wait_until(lambda: subprocess.run(["kill", "-KILL", *map(str, workers("n2")[:1])]).returncode == 0)
    after_more()
    restart_mongodb()
    after_more()
    process.kill()
    errors = finish(process, -signal.SIGKILL)[1]
    assert "Waiting up to" in errors
    assert "n1" in errors
    assert stored("run") < count
    druse(*search, "--farm-nodes", "2")
    subprocess.run(["rm", "-rf", *doomed])  # a dead node cannot clean up
    assert rows("run", "SELECT * FROM structures") == rows("calm", "SELECT * FROM structures")


def test_results_that_come_as_they_finish_are_stored_once_through_kills():
    search = ["search", edited("tio2-lammps.toml", top="finalists = 1"), "--out", "run", *on("slurm", 1)]
    for reached in (15, 50):
        process = start(*search)
        wait_until(lambda: stored("run") > reached)  # noqa: B023
        subprocess.run(["pkill", "-KILL", "-x", "lmp"])
        process.kill()
        finish(process, -signal.SIGKILL)
    assert druse(*search)["best"]["space_group"] == 136
    assert rows("run", "SELECT count(*), count(DISTINCT plan) FROM structures WHERE job = ''") == [(100, 100)]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGUSR1, signal.SIGKILL])
@pytest.mark.parametrize("farm", FARMS)
def test_a_signal_leaves_no_job_no_code_and_no_scratch(farm, ending):
    search = edited("tio2-lammps.toml", command(script("lmp", "exec -a sleeping-code sleep 600")))
    process = start("search", search, *on(farm))
    wait_until(lambda: output_of("pgrep", "-f", "^sleeping-code"))
    assert list(Path("/dev/shm").glob("druse-scratch-*/run/druse.in"))
    process.send_signal(ending)
    errors = finish(process, -ending if ending == signal.SIGKILL else 2)[1]
    assert ending == signal.SIGKILL or "the same command resumes" in errors
    wait_until(lambda: not output_of("pgrep", "-f", "^sleeping-code"), 30)


def test_the_own_pool_removes_the_scratch_of_jobs_that_are_killed_with_their_janitors():
    search = edited("tio2-lammps.toml", command(script("lmp", "exec -a sleeping-code sleep 600")))
    process = start("search", search, *on("slurm+htcondor", 1))
    wait_until(lambda: output_of("pgrep", "-f", "^sleeping-code"))
    for pattern in ("janitor /dev/shm/druse-scratch", "druse task$"):
        subprocess.run(["pkill", "-KILL", "-f", pattern], check=True)
    assert list(Path("/dev/shm").glob("druse-scratch-*"))
    process.kill()
    finish(process, -signal.SIGKILL)
    wait_until(lambda: not list(Path("/dev/shm").glob("druse-scratch-*")), 30)


def test_the_wall_time_stops_the_search_and_the_same_command_resumes():
    process = start(*LONG, *on("slurm", 1), "--farm-time", "1m", "--farm-tasks", "1", "--time", "1h")
    assert "is up; the same command resumes" in finish(process, 2)[1]
    before = stored("run")
    assert before > 0
    assert druse(*LONG, *on("slurm", 1), "--time", "1s")["relaxations"] > before


def test_a_request_that_still_waits_is_withdrawn():
    subprocess.run(["sbatch", "--exclusive", "--nodes=3", "--job-name=busy", "--wrap", "sleep 300"], check=True)
    for ending in (signal.SIGTERM, signal.SIGKILL):
        process = start(*LONG, *on("slurm"))
        wait_until(lambda: "druse-" in output_of("squeue", "--format=%j"))
        process.send_signal(ending)
        process.wait()
        wait_until(lambda: "druse-" not in output_of("squeue", "--format=%j"), 20)
    subprocess.run(["scancel", "--name=busy"], check=True)


def test_a_node_that_hangs_is_excluded():
    process = start(*LONG, *on("slurm"), "--farm-patience", "3", "--farm-cores", "4", "--time", "12s")
    wait_until(lambda: stored("run") > 0)
    os.kill(workers("n2")[0], signal.SIGSTOP)
    time.sleep(1.5)
    stuck_at = stored("run")
    assert "Node n2 gets no more tasks, because it has been silent" in finish(process)[1]
    assert stored("run") > stuck_at + 200


@pytest.mark.parametrize("farm", ["slurm", "slurm+htcondor"])
def test_a_node_where_the_code_fails_is_excluded_and_costs_no_candidate(farm):
    code = script("lmp", '[[ $DRUSE_NODE == n2 ]] && { sleep 0.2; echo "no licence here"; exit 7; }; exec lmp "$@"')
    search = edited("tio2-lammps.toml", command(code), "max_relaxations = 60\nfinalists = 1\nwindow = 16")
    assert "Node n2 gets no more tasks" in finish(start("search", search, "--out", "run", *on(farm)))[1]
    assert rows("run", "SELECT note FROM structures WHERE note LIKE '%licence%'") == []


def test_a_node_where_no_worker_starts_is_excluded():
    setup = ["--farm-setup", '[ "$DRUSE_NODE" != n1 ]']
    errors = finish(start(*LONG, *on("slurm", 3), *setup, "--max-relaxations", "300"))[1]
    assert "Node n1 gets no more tasks, because no worker starts there" in errors


@pytest.mark.parametrize("farm", FARMS)
def test_what_fails_everywhere_stops_the_search_and_can_be_mended(farm):
    errors = failure_of(*LONG, *on(farm), "--farm-program", "/no/druse")
    assert "no worker could be started" in errors
    assert "/no/druse: No such file" in errors
    template = Path("tio2.lammps").read_text()
    Path("tio2.lammps").write_text(template.replace("buck/", "bucket/"))
    search = ["search", edited("tio2-lammps.toml", top="max_relaxations = 10\nfinalists = 1\nwindow = 16"), *on(farm)]
    assert "Unrecognized pair style 'bucket/coul/long'" in failure_of(*search)
    Path("tio2.lammps").write_text(template)
    assert druse(*search)["relaxations"] >= 10


def test_one_slow_task_does_not_idle_the_rest():
    code = script("lmp", f'mkdir {SERVICES}/slow 2>/dev/null && sleep 600; exec lmp "$@"')
    search = edited("tio2-lammps.toml", command(code), "max_relaxations = 60\nfinalists = 1\nwindow = 8")
    assert druse("search", search, *on("slurm", 1))["relaxations"] >= 60


def test_a_task_that_runs_out_of_memory_gets_more_cores():
    code = script("lmp", '(($1 < 2)) && { echo "ERROR on proc 0: Failed to allocate 9 bytes"; exit 1; }; lmp "${@:2}"')
    search = edited("tio2-lammps.toml", command(code, "{cores}"), "max_relaxations = 6\nfinalists = 1\nwindow = 4")
    druse("search", search, "--out", "run", *on("slurm", 1))
    assert rows("run", "SELECT note FROM structures WHERE note LIKE '%memory%'") == []


@pytest.mark.parametrize("victim", ["worker", "search"])
@pytest.mark.parametrize("farm", ["slurm", "htcondor"])
def test_a_relaxation_goes_on_from_its_last_geometry(farm, victim):
    log = SERVICES / f"cells-{farm}-{victim}"
    log.write_text("")
    log.chmod(0o666)
    # The first run hangs after three steps.
    code = script(
        "pw.x",
        f"""grep -A1 CELL_PARAMETERS pw.in | tail -1 >>{log}
        (($(wc -l <{log}) > 1)) && exec pw.x "$@"
        pw.x "$@" | awk '/^CELL_PARAMETERS/ && ++steps == 3 {{ exit }} {{ print }}'; exec -a hung-code sleep 600""",
    )
    Path("si.xyz").write_text('2\nLattice="0 2.9 2.9 2.9 0 2.9 2.9 2.9 0"\nSi 0 0 0\nSi 1.45 1.45 1.45\n')
    top = "max_relaxations = 1\nwindow = 1\nguide = 'none'\nseeds = 'si.xyz'\nfinalists = 1"
    search = ["search", edited("si-espresso.toml", command(code), top), "--out", "run", *on(farm, 1)]
    process = start(*search)
    wait_until(lambda: output_of("pgrep", "-f", "^hung-code"))
    time.sleep(3)
    if victim == "worker":
        os.kill(workers()[0], signal.SIGKILL)
    else:
        process.kill()
        process.wait()
        process = start(*search)
    finish(process)
    lengths = [sum(float(x) ** 2 for x in line.split()) ** 0.5 for line in log.read_text().splitlines()]
    assert lengths[0] == pytest.approx(2.9 * 2**0.5)
    assert lengths[1] < lengths[0] - 0.1
