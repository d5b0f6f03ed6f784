"""Help, and completion in the real shells."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest
from support import PROGRAM, output_of

COMMANDS = re.findall(r"^## `(\w+)", output_of(PROGRAM, "--reference"), re.MULTILINE)
CASES = [("sea", "search"), ("search Si8 --max-at", "--max-atoms"), ("relax --no-sym", "--no-symmetry")]
STARTS = {
    "bash": (["bash", "--norc", "-i"], "source ./script"),
    "zsh": (["zsh", "-f", "-i"], "autoload compinit; compinit -u -D; source ./script"),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"Example: druse {command}" in output_of(PROGRAM, command, "--help")


@pytest.mark.parametrize("shell", STARTS)
@pytest.mark.parametrize(("typed", "completed"), [*CASES, ("info scr", "script"), ("energy --engine scr", "script")])
def test_the_tab_key_completes(shell, typed, completed):
    Path("script").write_text(output_of(PROGRAM, "--completion", shell))
    command, setup = STARTS[shell]
    keyboard, terminal = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "HOME": ".", "TERM": "dumb"}
    with subprocess.Popen(
        ["setsid", "--ctty", *command], stdin=terminal, stdout=terminal, stderr=terminal, env=environment
    ) as process:
        os.close(terminal)
        os.write(keyboard, f'{setup}; druse() {{ echo "$@" >words; exit; }}\ndruse {typed}\t\n'.encode())
        while process.poll() is None and select.select([keyboard], [], [], 10)[0]:
            try:
                os.read(keyboard, 4096)
            except OSError:
                break
        os.close(keyboard)
    assert Path("words").read_text().split() == [*typed.split()[:-1], completed]


@pytest.mark.parametrize(("typed", "completed"), CASES)
def test_fish_completes(typed, completed):
    Path("script").write_text(output_of(PROGRAM, "--completion", "fish"))
    offers = output_of("fish", "--no-config", "-c", f"source ./script; complete -C 'druse {typed}'")
    assert [line.split("\t")[0] for line in offers.splitlines()] == [completed]
