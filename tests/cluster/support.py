"""What the tests on real services share. They run under the script `services`."""

import json
import os
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SERVICES = Path(os.environ["SERVICES"])
PROGRAM = SERVICES / 'a b\'c "$d"' / "druse"
FARMS = ["slurm", "htcondor", "slurm+htcondor"]


def mongo():
    return f"{os.environ['DRUSE_TEST_MONGO']}/{os.environ['DRUSE_TEST_DATABASE']}"


def on(farm, nodes=2):
    return ["--farm-kind", farm, "--farm-nodes", str(nodes)]


def start(*arguments, **options):
    return subprocess.Popen([PROGRAM, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def finish(process, code=0):
    try:
        output, errors = process.communicate(timeout=400)
    finally:
        process.kill()
    assert process.returncode == code, errors
    return output, errors


def druse(*arguments, **options):
    return json.loads(finish(start(*arguments, "--json", **options))[0])


def failure_of(*arguments):
    return finish(start(*arguments), 2)[1]


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def wait_until(condition, seconds=60, explain=lambda: "timed out"):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, explain()
        time.sleep(0.1)


def stored(run):
    """How many structures a run holds so far."""
    return json.loads(output_of(PROGRAM, "list", run, "--json") or "{}").get("relaxations", 0)


def rows(run, query):
    """From either store, by way of a copy."""
    with tempfile.TemporaryDirectory() as copy:
        druse("export", run, "--store", copy)
        return sqlite3.connect(f"{copy}/search.db").execute(query).fetchall()


def workers(node=""):
    """The process ids of `druse task`."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cmdline").read_bytes().endswith(b"druse\0task\0") and (
                f"DRUSE_NODE={node}".encode() in (process / "environ").read_bytes()
            ):
                found.append(int(process.name))
        except OSError:
            pass
    return found


def leftovers():
    folders = [path for place in ("/tmp", "/dev/shm") for path in Path(place).glob("*druse-[sp][co][ro]*")]
    jobs = output_of("squeue", "--noheader") + output_of("condor_q", "-allusers", "-autoformat", "ClusterId")
    return folders + jobs.split() + workers()


def described_leftovers():
    return " ".join(str(part) for left in leftovers() for part in [left, *Path(str(left)).glob("**/*")][:12])


def script(name, text):
    path = Path(name)
    path.write_text("#!/bin/bash\n" + text + "\n")
    path.chmod(0o755)
    return str(path.resolve())


def edited(name, engine="", top="", farm=""):
    """An example with more keys."""
    replaced = {line.split()[0] for line in (top + "\n" + engine).splitlines() if line}
    kept = [line for line in Path(name).read_text().splitlines() if line.split(" ")[0] not in replaced]
    Path("search.toml").write_text("\n".join([top, *kept, engine, "[farm]", farm]))
    return "search.toml"


def command(*words):
    return f"command = {json.dumps(words)}"
