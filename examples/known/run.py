#!/usr/bin/env python3
"""Searches for the 15 known structures of this folder, or for those named, and prints a table of what was found."""

import argparse
import json
import subprocess
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
DRUSE = HERE.parent.parent / "druse"

Ranking = list[dict[str, Any]]


def best_is(*groups: int) -> Callable[[Ranking], bool]:
    return lambda ranking: ranking[0]["space_group"] in groups


def lists(ranking: Ranking, group: int, atoms: int, within: float) -> bool:
    highest = ranking[0]["enthalpy_ev_per_atom"] + within
    return any(
        (s["space_group"], s["atoms"]) == (group, atoms) and s["enthalpy_ev_per_atom"] < highest for s in ranking
    )


def is_graphite(ranking: Ranking) -> bool:
    """By its bond, which is 1.28 Å in chains and 1.55 Å in diamond."""
    return bool(1.41 < druse("info", ranking[0]["file"])["closest_contact_a"] < 1.44)


IS_KNOWN: dict[str, Callable[[Ranking], bool]] = {
    "li4": lambda ranking: lists(ranking, 194, 2, 0.005),
    "c4": is_graphite,
    "c8-100gpa": best_is(227),
    "mg4": lambda ranking: lists(ranking[:1], 194, 2, 1),
    "mg4-100gpa": best_is(229),
    "si8": lambda ranking: best_is(227)(ranking) and lists(ranking, 194, 4, 0.02),
    "si4-25gpa": best_is(191),
    "si2o4-20gpa": best_is(136),
    "ti2h4": best_is(139, 225),
    "ti2h4-100gpa": best_is(129),
    "si3o6-2gpa": best_is(152, 154),
    "al4o6": best_is(167),
    "si4o8-300gpa": best_is(205),
    "mg2si2o6-130gpa": best_is(63),
    "mg2al4o8": best_is(227),
}


def druse(*arguments: object) -> dict[str, Any]:
    done = subprocess.run([DRUSE, *map(str, arguments), "--json"], stdout=subprocess.PIPE, check=True)
    return dict(json.loads(done.stdout))


def row(case: str, out: Path, flags: list[str]) -> list[object]:
    file = HERE / f"{case}.toml"
    settings = tomllib.loads(file.read_text())
    result = druse("search", file, "--out", out / case, *flags)
    ranking = druse("list", out / case)["structures"]
    found = f"{ranking[0]['formula']}, {ranking[0]['space_group_symbol']} ({ranking[0]['space_group']})"
    found += "".join(f", tied with {tie['space_group']}" for tie in result["ties"][:1])
    verdict = "yes" if IS_KNOWN[case](ranking) else "no"
    return [
        settings["formula"],
        settings["pressure"],
        found,
        verdict,
        result["dft_evaluations"],
        f"{result['seconds']:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags, such as --guide=nep.txt, go to Druse.")
    parser.add_argument("cases", nargs="*", metavar="CASE", help="the name of a file, such as si8")
    parser.add_argument("--out", type=Path, default=Path("druse-known"), help="the folder for the runs, which resume")
    options, flags = parser.parse_known_args()
    if unknown := set(options.cases) - set(IS_KNOWN):
        parser.error(f"there is no case {unknown.pop()}; choose from {', '.join(IS_KNOWN)}")
    print(
        "| Cell | GPa | Found | The known structure | DFT evaluations | Seconds |\n|---|---|---|---|---|---|",
        flush=True,
    )
    for case in options.cases or IS_KNOWN:
        print("| " + " | ".join(map(str, row(case, options.out, flags))) + " |", flush=True)


if __name__ == "__main__":
    main()
