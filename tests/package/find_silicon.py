"""Uses the installed package, and prints what `druse search --json` does."""

import json
from importlib.resources import files

from ase.build import bulk
from ase.calculators.emt import EMT

import druse

assert (files("druse") / "py.typed").is_file()
assert (files("druse") / "_core.pyi").is_file()
assert druse.relax(bulk("Cu"), EMT()).info["converged"]
assert druse.Calculator("dft:coarse").get_potential_energy(bulk("Si")) < 0
print(json.dumps(druse.search("Si8", engine="Si.tersoff", max_relaxations=200).summary))
