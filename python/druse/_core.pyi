from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from druse._guests import Guest

# Atomic numbers, positions and cell.
StructureArrays: TypeAlias = tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]
# Energy, forces and stress.
EvaluationArrays: TypeAlias = tuple[float, NDArray[np.float64], NDArray[np.float64]]
# A structure, and JSON about it.
Described: TypeAlias = tuple[StructureArrays, str]
# JSON, the structure unless the candidate failed, and its energy.
RecordEntry: TypeAlias = tuple[str, StructureArrays | None, float]

version: str

class Keywords:
    def add_guest(self, guest: Guest, /) -> str: ...
    def set(self, json: str, /) -> None: ...

class Evaluator:
    def __init__(self, keywords: Keywords, /) -> None: ...
    def evaluate(self, structure: StructureArrays, /) -> tuple[EvaluationArrays, str]: ...

def search(formula: str, keywords: Keywords, program: str, call: str, shows_progress: bool, /) -> str: ...
def relax(
    start: StructureArrays, pinned: list[list[bool]], keywords: Keywords, shows_progress: bool, /
) -> tuple[Described, EvaluationArrays]: ...
def generate(formula: str, keywords: Keywords, /) -> list[Described]: ...
def read_ranking(run: str, keywords: Keywords, /) -> list[RecordEntry]: ...
def read_candidates(run: str, /) -> list[RecordEntry]: ...
def read_transitions(run: str, /) -> str: ...
