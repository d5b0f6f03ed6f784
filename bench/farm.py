"""Searches on the schedulers of tests/cluster/services: farm.py load [KIND [TASKS [SECONDS]]], or farm.py rate."""

import os
import subprocess
import sys
import time
from pathlib import Path

from common import DRUSE, druse, print_table

SERVICES = Path(os.environ["SERVICES"])
NODES, CORES = int(os.environ.get("NODES", "3")), int(os.environ.get("CORES", "4"))


def usage_of(process: int) -> tuple[float, float]:
    """The processor's seconds and the resident MiB of that process alone."""
    fields = Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(fields[21]) / 256


def load(kind: str, tasks: int, seconds: float) -> list[object]:
    """Slots are busy while their client sleeps. The count is from the command's start to the end of the last task."""
    folder = SERVICES / f"load-{tasks}"
    folder.mkdir()
    log = folder / "log"
    log.touch()
    log.chmod(0o666)
    (folder / "client.py").write_text(Path(__file__).with_name("sleeping_client.py").read_text())
    slots = min(tasks, NODES * CORES)
    (folder / "search.toml").write_text(
        f"formula = 'Ti4O8'\nmax_relaxations = {tasks}\nfinalists = 1\nout = 'run'\n[engine]\nkind = 'ipi'\n"
        f"any_atoms = true\ncommand = '/usr/bin/python3 -IS client.py {{socket}} {seconds} {log}'\n"
        f"[farm]\nkind = '{kind}'\nnodes = {NODES}\n" + (f"tasks = {slots}" if tasks == slots else "")
    )
    start = time.time()
    samples = []
    with subprocess.Popen([DRUSE, "search", folder / "search.toml"], stdout=subprocess.DEVNULL) as search:
        while search.poll() is None:
            samples.append(usage_of(search.pid))
            time.sleep(0.5)
    assert search.returncode == 0
    spans = sorted((tuple(map(float, line.split())) for line in log.read_text().splitlines()), key=lambda span: span[1])
    end = spans[min(tasks, len(spans)) - 1][1]
    busy = sum(max(0, min(stop, end) - begin) for begin, stop in spans) / (slots * (end - start))
    memory = [samples[int((len(samples) - 1) * share)][1] for share in (0.2, 0.5, 0.9)]
    files = sum(len(names) for _, _, names in os.walk(folder / "run"))
    cores = samples[-1][0] / (time.time() - start)
    return [kind, tasks, slots, f"{end - start:.0f}", f"{busy:.1%}", f"{cores:.2f}", [round(m) for m in memory], files]


def seconds_for(script: str) -> float:
    start = time.perf_counter()
    subprocess.run(script, shell=True, check=True, cwd=SERVICES / "plain", stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def rate(kind: str) -> list[object]:
    """Short relaxations through Druse, against tasks that do nothing with a step or a job for each."""
    count = 60
    if kind == "slurm":
        steps = f"seq {count} | xargs -P {NODES * CORES} -I. srun -Q --exact --mem=0 -N1 -n1 true"
        plain = seconds_for(f"salloc -Q --exclusive --nodes={NODES} sh -c '{steps}'")
    else:
        plain = seconds_for(
            f"condor_submit executable=/bin/true log=log -queue {count} </dev/null && condor_wait -wait 300 log"
        )
    search = ["search", "Cu8", "--engine", "Cu_u3.eam", "--max-relaxations", 20000, "--window", 4000, "--finalists", 1]
    result = druse(*search, "--out", SERVICES / f"rate-{kind}", "--farm-kind", kind, "--farm-nodes", NODES)
    own = result["relaxations"] / result["wall"]
    return [kind, f"{own:.0f}", f"{count / plain:.1f}", f"{own * plain / count:.0f}"]


def main() -> None:
    if sys.argv[1:] == ["rate"]:
        (SERVICES / "plain").mkdir()
        (SERVICES / "plain").chmod(0o777)
        print_table(["Farm", "Druse, tasks/s", "One each, tasks/s", "Ratio"], map(rate, ["slurm", "htcondor"]))
        return
    kind, tasks, seconds = [*sys.argv[2:], *["slurm", "50000", "5"][len(sys.argv[2:]) :]]
    heading = ["Farm", "Tasks", "Slots", "Seconds", "Busy", "Search's cores", "MiB at 20, 50 and 90%", "Files"]
    print_table(heading, (load(kind, count, float(seconds)) for count in (10, int(tasks))))


if __name__ == "__main__":
    main()
