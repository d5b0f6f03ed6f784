import shutil
import subprocess

import pytest
from support import PROGRAM, ROOT, SERVICES, described_leftovers, leftovers, wait_until


@pytest.fixture(scope="session", autouse=True)
def program():
    PROGRAM.parent.mkdir(exist_ok=True)
    shutil.copy(ROOT / "build/druse", PROGRAM)


@pytest.fixture(autouse=True)
def folder(request, monkeypatch):
    """Each test works beside the examples, in a folder whose name a shell would trip over, and must leave nothing."""
    path = SERVICES / f'{request.node.name} it\'s "$(here)" $HOME'
    shutil.copytree(ROOT / "examples/cluster", path)
    path.chmod(0o777)
    monkeypatch.chdir(path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(SERVICES / "cache"))
    monkeypatch.setenv("DRUSE_TEST_DATABASE", f"db{abs(hash(request.node.name))}")
    before = set(leftovers())
    yield path
    try:
        wait_until(lambda: set(leftovers()) <= before, 25, described_leftovers)
    finally:
        subprocess.run(["pkill", "-KILL", "-x", "druse"])
        subprocess.run(["scancel", "--user=root"])
        subprocess.run(["scontrol", "update", "nodename=n[1-3]", "state=resume"], capture_output=True)
