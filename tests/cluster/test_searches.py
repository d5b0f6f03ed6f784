import itertools
import os
import subprocess
from pathlib import Path

import pytest
from support import FARMS, PROGRAM, SERVICES, command, druse, edited, failure_of, finish, mongo, on, rows, script, start

GROUPS = {"tio2-lammps.toml": 136, "si-espresso.toml": 227}
EACH_ONCE = [
    ("si-espresso.toml", "slurm", "sqlite"),
    ("tio2-lammps.toml", "htcondor", "mongodb"),
    ("tio2-lammps.toml", "slurm+htcondor", "sqlite"),
]


@pytest.mark.parametrize(
    ("example", "farm", "store"),
    [
        pytest.param(*case, marks=[] if case in EACH_ONCE else pytest.mark.long)
        for case in itertools.product(GROUPS, FARMS, ["sqlite", "mongodb"])
    ],
)
def test_known_structure(example, farm, store):
    result = druse("search", example, "--out", "run", "--store", mongo() if store == "mongodb" else store, *on(farm))
    assert result["best"]["space_group"] == GROUPS[example]
    assert druse("list", "run")["structures"][0]["id"] == result["best"]["id"]
    own = "store.txt" if store == "mongodb" else "search.db"
    files = {"best", "generations.txt", "report.html", "run.json", "search.lock", own}
    assert {path.name for path in Path("run").iterdir()} == files


def everything_in(run):
    return rows(run, "SELECT * FROM structures"), sorted(rows(run, "SELECT * FROM evaluations"))


@pytest.mark.parametrize("farm", FARMS)
def test_a_force_field_gives_the_same_bits_as_locally(farm):
    Path("Cu.eam").write_bytes(Path("/usr/share/lammps/potentials/Cu_u3.eam").read_bytes())
    Path("Cu.eam").chmod(0o600)  # HTCondor's jobs cannot read it
    search = ["search", "Cu8", "--engine", "Cu.eam", "--max-relaxations", "150", "--finalists", "1"]
    druse(*search, "--out", "here")
    druse(*search, "--out", "there", "--store", mongo(), *on(farm))
    assert everything_in("here") == everything_in("there")


def test_a_mixture_at_two_pressures_gives_the_same_bits_as_locally():
    search = ["search", "Ni-Al", "--max-atoms", "4", "--engine", "NiAlH_jea.eam.alloy", "--max-relaxations", "100"]
    here = druse(*search, "--pressure", "0,40", "--out", "here")
    there = druse(*search, "--pressure", "0,40", "--out", "there", "--store", mongo(), *on("slurm"))
    assert (here["phases"], here["transitions"]) == (there["phases"], there["transitions"])
    assert everything_in("here/Ni-Al-40GPa") == everything_in("there/Ni-Al-40GPa")


@pytest.mark.parametrize("farm", ["slurm", "htcondor"])
def test_guided_dft_gives_the_same_bits_as_locally_and_nodes_write_no_cache(farm, monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Sandybridge")  # which no node would choose by itself
    Path("si.toml").write_text(
        'formula = "Si2"\nunits = 2\nmax_relaxations = 10\n[engine]\nkind = "dft"\naccuracy = "coarse"\nkeep = 2\n'
        "[farm]\ncores = { generate = 3, evaluate = 1, coarse = 2 }\n"
        f"setup = 'export XDG_CACHE_HOME={SERVICES}/local/../node-cache'"
    )
    druse("search", "si.toml", "--out", "here", "--farm-kind", "threads")
    druse("search", "si.toml", "--out", "there", *on(farm))
    assert everything_in("here") == everything_in("there")
    assert not (SERVICES / "node-cache").exists()


def test_inside_an_allocation_steps_fill_its_nodes_and_no_more():
    log = SERVICES / "overlaps"
    code = script(
        "lmp", f"""trap 'echo $DRUSE_NODE -1 >>{log}' EXIT; echo $DRUSE_NODE 1 >>{log}; sleep 0.1; lmp "$@" """
    )
    search = edited("tio2-lammps.toml", command(code), "max_relaxations = 24\nfinalists = 1", "cores = 2")
    batch = ["sbatch", "--wait", "--nodes=2", "--ntasks-per-node=4", "--mem=1000", "--output=job.log"]
    job = script("job", '"$@" --farm-kind slurm')
    subprocess.run([*batch, job, PROGRAM, "search", search], check=True)
    assert "Running within a job" in Path("job.log").read_text()
    busy, most = {}, {}
    for node, change in map(str.split, log.read_text().splitlines()):
        busy[node] = busy.get(node, 0) + int(change)
        most[node] = max(most.get(node, 0), busy[node])
    assert most == {"n1": 2, "n2": 2}


@pytest.mark.long
def test_an_mpi_task_spans_nodes_that_share_no_scratch():
    log = SERVICES / "ranks"
    code = script("pw.x", f'[[ -f pw.in ]] && echo "$SLURMD_NODENAME $SLURM_NTASKS" >>{log}; exec pw.x "$@"')
    Path("si.xyz").write_text('2\nLattice="0 2.7 2.7 2.7 0 2.7 2.7 2.7 0"\nSi 0 0 0\nSi 1.35 1.35 1.35\n')
    engine = command("srun", "--mpi=pmix", code) + f"\nscratch = '{SERVICES}/local'\nkeep_files = 'druse.log'"
    top = "max_relaxations = 1\nwindow = 1\nguide = 'none'\nseeds = 'si.xyz'\nfinalists = 1\nstress_tolerance = 5"
    search = edited("si-espresso.toml", engine, top, "cores = 3\noptions = ['--ntasks-per-node=2']")
    environment = os.environ | {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
    environment["OMPI_MCA_mpi_yield_when_idle"] = "1"
    assert druse("search", search, "--out", "run", *on("slurm"), env=environment)["best"]["space_group"] == 227
    assert set(log.read_text().splitlines()) == {"n1 3", "n2 3"}
    druse("export", "run", "--files", "--id", "1", "--out", "kept")
    assert "running on     3 processors" in Path("kept/1/druse.log").read_text()
    for node in ("n1", "n2"):
        assert subprocess.check_output(["srun", "-w", node, "ls", "-A", SERVICES / "local"]) == b""


@pytest.mark.parametrize("farm", FARMS)
def test_setup_lines_reach_the_code_and_a_dry_run_submits_nothing(farm, folder):
    (SERVICES / "modules").mkdir(exist_ok=True)
    script(SERVICES / "modules/lmp_site", '[[ $LOADED == "a b" ]] && exec lmp "$@"')
    setup = f"""setup = ["echo loading", "export LOADED='a b' PATH={SERVICES}/modules:$PATH"]"""
    search = edited("tio2-lammps.toml", command("lmp_site"), "max_relaxations = 8\nfinalists = 1\nwindow = 8", setup)
    plan = finish(start("search", search, "--dry-run", *on(farm)))[0]
    assert ("salloc" in plan, "queue " in plan, "LOADED" in plan) == ("slurm" in farm, "htcondor" in farm, True)
    assert not list(folder.glob("druse-*"))
    assert "lmp_site is not on the PATH" in failure_of("search", search, "--farm-setup", "true", *on(farm))
    assert druse("search", search, *on(farm))["relaxations"] >= 8


def test_the_own_pool_works_for_an_ordinary_user():
    as_user = {"user": "games", "group": "games", "extra_groups": [], "env": os.environ | {"HOME": "/nonexistent"}}
    search = ["search", "Cu4", "--engine", "Cu_u3.eam", "--max-relaxations", "40", "--finalists", "1"]
    assert druse(*search, *on("slurm+htcondor"), **as_user)["best"]["space_group"] == 225


def test_slurms_refusals_are_shown():
    search = ["search", "Cu4", "--engine", "Cu_u3.eam", *on("slurm")]
    assert "invalid partition" in failure_of(*search, "--farm-partition", "no such; $one").lower()
    assert "no node has more than 4" in failure_of(*search, "--farm-cores", "5")


@pytest.mark.parametrize("farm", ["slurm", "htcondor"])
def test_phonons_give_the_same_bits_as_locally(farm):
    Path("POSCAR").write_text("Si\n2.45\n1 0 0\n0 1 0\n0 0 1\nSi\n1\nDirect\n0 0 0\n")
    phonons = ["phonons", "POSCAR", "--engine", "Si.tersoff", "--pressure", "20", "--relax", "--follow"]
    here, there = druse(*phonons), druse(*phonons, *on(farm))
    assert here["followed"]
    assert here | {"seconds": 0} == there | {"seconds": 0}
