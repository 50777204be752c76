"""The arrays that the Rust side saved."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

Array = NDArray[Any]


@dataclass
class Exchange:
    folder: Path

    def matrix(self, name: str) -> Array:
        values: Array = np.load(self.folder / f"{name}.npy")
        return values

    def vector(self, name: str) -> Array:
        return self.matrix(name).ravel()

    def integers(self, name: str) -> Array:
        return self.vector(name).astype(np.int64)

    def sparse(self, name: str) -> csr_matrix:
        starts = np.concatenate([[0], np.cumsum(self.integers(f"{name}.counts"))])
        parts = self.vector(f"{name}.values"), self.integers(f"{name}.columns"), starts
        return csr_matrix(parts, shape=tuple(self.integers(f"{name}.shape")))


def require(holds: bool | np.bool_, fault: str) -> None:
    """Fails the benchmark: the time of a wrong result means nothing."""
    if not holds:
        raise SystemExit(f"wrong result: {fault}")
