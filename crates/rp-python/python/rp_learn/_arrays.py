"""Handing arrays to Rust."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

Array: TypeAlias = NDArray[Any]
#: An array, a nested list, a data frame or a SciPy sparse matrix, with a sample in each row.
MatrixLike: TypeAlias = Any
Rows: TypeAlias = Array | tuple[tuple[Array, Array], Array, int]
#: Places in a list of classes, or real values.
Labels: TypeAlias = tuple[Array, list[str]] | Array

#: For scikit-learn's validation. Rust finds NaN and infinity as it works, which saves a pass.
ACCEPTED: dict[str, Any] = {
    "accept_sparse": "csr",
    "dtype": [np.float64, np.float32],
    "ensure_all_finite": False,
}


def borrow(X: MatrixLike) -> Rows:
    """The memory of a validated array or CSR matrix. Only what is misaligned is copied."""
    if not issparse(X):
        aligned: Array = np.require(X, requirements="A")
        return aligned
    index = np.int32 if X.indptr.dtype == X.indices.dtype == np.int32 else np.int64
    return (vector(X.indptr, index), vector(X.indices, index)), vector(X.data, X.dtype), X.shape[1]


def vector(values: Array, dtype: type[np.generic]) -> Array:
    """The values as one contiguous run, copied only if they are not one already."""
    return np.require(values, dtype, ["C", "A"])
