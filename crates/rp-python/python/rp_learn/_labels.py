"""Labels as the text that a model file holds, and back."""

import numpy as np

from ._arrays import Array


def to_names(classes: Array) -> list[str]:
    """A whole float is written as an integer, as a data file would have it."""
    labels = classes.tolist()
    return [str(int(c) if isinstance(c, float) and c.is_integer() else c) for c in labels]


def from_names(names: list[str], kind: str | None) -> Array:
    """Labels of a NumPy `kind`. With none, they are numbers if every name is a different one."""
    if kind == "b":
        return np.array([name == "True" for name in names])
    parsers: dict[str | None, list[type]] = {"i": [int], "u": [int], "f": [float]}
    parsers[None] = [int, float]
    for parse in parsers.get(kind, []):
        try:
            labels = np.array([parse(name) for name in names])
        except ValueError:
            continue
        if labels.dtype != object and np.isfinite(labels).all() and len(set(labels)) == len(names):
            return labels
    return np.array(names)
