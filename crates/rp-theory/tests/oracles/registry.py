"""The list of tables, and the format of their cells."""

import sys
from collections.abc import Callable, Iterator
from typing import TypeAlias

import mpmath as mp
from mpmath import mpf

Cell: TypeAlias = int | float | str | mpf
Rows: TypeAlias = Iterator[tuple[Cell, ...]]
Generator: TypeAlias = Callable[[], Rows]

TABLES: dict[str, tuple[list[str], Generator]] = {}


def table(header: str) -> Callable[[Generator], Generator]:
    """Register a row generator."""

    def register(rows: Generator) -> Generator:
        TABLES[rows.__name__] = (header.split(), rows)
        return rows

    return register


def cell(x: Cell) -> str:
    if isinstance(x, (int, str)):
        return str(x)
    if isinstance(x, float):
        return repr(x)
    if mp.isinf(x):
        return "inf" if x > 0 else "-inf"
    if abs(x) < sys.float_info.min:
        return "0"
    return mp.nstr(x, 17, strip_zeros=False, min_fixed=0, max_fixed=0, show_zero_exponent=True)
