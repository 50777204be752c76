"""Handing arrays to Rust."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, csr_matrix, issparse
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _columns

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
_FLOATS = frozenset(map(np.dtype, ACCEPTED["dtype"]))


def refuse_masked(**arrays: object) -> None:
    """NumPy's conversions drop a mask, which would expose the values that it hides."""
    for name, array in arrays.items():
        parts = array if isinstance(array, list | tuple) else [array]
        if any(isinstance(part, np.ma.MaskedArray) and np.ma.is_masked(part) for part in parts):
            remedy = ', or give X.filled(np.nan) to a learner with impute="mean"' * (name == "X")
            raise ValueError(f"{name} has masked values; leave out or fill them{remedy}")


def refuse_missing_labels(y: object = None) -> None:
    """In a list of text, NumPy would make NaN the class "nan"."""
    for row, label in enumerate(y if isinstance(y, list | tuple) else ()):
        if isinstance(label, float) and np.isnan(label):
            raise ValueError(f"Input y contains NaN: the label of row {row} is missing")


def training_rows(estimator: Any, X: MatrixLike, *y: MatrixLike, **checks: Any) -> Any:
    """`X`, and any `y`, as scikit-learn validates them. The estimator notes the columns."""
    refuse_masked(X=X, y=y[0] if y else None)
    refuse_missing_labels(*y)
    validated = validate_data(estimator, X, *y, **ACCEPTED, **checks)
    _columns.remember(estimator, X)
    return validated


def new_rows(estimator: Any, X: MatrixLike) -> Rows:
    """The memory of rows for a fitted estimator, checked as scikit-learn checks them.

    Those checks take far longer than a small call, so input that they would pass as it is, with no
    warning, skips them.
    """
    kind = type(X)
    if (
        (kind is np.ndarray or kind is csr_matrix or kind is csr_array)
        and X.dtype in _FLOATS
        and estimator.__sklearn_is_fitted__()
        and len(shape := X.shape) == 2
        and shape[0] > 0
        and shape[1] == estimator.n_features_in_
        and not hasattr(estimator, "feature_names_in_")
    ):
        return X if kind is np.ndarray and X.flags.aligned else borrow(X)
    check_is_fitted(estimator)
    refuse_masked(X=X)
    _columns.check(estimator, X)
    return borrow(validate_data(estimator, X, reset=False, **ACCEPTED))


def borrow(X: MatrixLike) -> Rows:
    """The memory of a validated array or CSR matrix. Only what is misaligned is copied."""
    if not issparse(X):
        aligned: Array = np.require(X, requirements="A")
        return aligned
    index = np.int32 if X.indptr.dtype == X.indices.dtype == np.int32 else np.int64
    return (vector(X.indptr, index), vector(X.indices, index)), vector(X.data, X.dtype), X.shape[1]


def vector(values: Array, dtype: type[np.generic]) -> Array:
    """The values as one contiguous run, copied only if they are not one already."""
    if type(values) is np.ndarray and values.dtype == dtype and values.flags.carray:
        return values
    return np.require(values, dtype, ["C", "A"])
