"""Crystal structure prediction, for ASE's atoms and calculators."""

from druse import _core
from druse._calculator import Calculator
from druse._error import Error
from druse._guests import AseEngine
from druse._keywords import Engine
from druse._operations import generate, relax, search
from druse._run import Run, open

__version__ = _core.version
__all__ = ["AseEngine", "Calculator", "Engine", "Error", "Run", "generate", "open", "relax", "search"]
