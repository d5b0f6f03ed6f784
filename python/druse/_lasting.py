"""Parameters and settings in a form that can be stored."""

import json
import os

import numpy as np


def lasting_json(parameters: object) -> str:
    """The same in each process: an unknown object is named by its class, since its repr() may hold an address."""

    def plain(value: object) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, range):
            return list(value)
        return os.fspath(value) if isinstance(value, os.PathLike) else type(value).__name__

    return json.dumps(parameters, default=plain, skipkeys=True)
