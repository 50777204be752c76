"""NumPy's product and scikit-learn's projectors."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

from .exchange import Exchange, require
from .measure import Peer, measure


def given_matrix(exchange: Exchange) -> Peer:
    x, r = exchange.matrix("x"), exchange.matrix("r")
    peer, y = measure("NumPy X @ R.T, R given", lambda: x @ r.T)
    check(x, r, y)
    return peer


def gaussian_projector(exchange: Exchange) -> Peer:
    return _project(GaussianRandomProjection, exchange.matrix("x"), exchange)


def faster_projector(exchange: Exchange) -> Peer:
    x = exchange.matrix("x")
    kinds = GaussianRandomProjection, SparseRandomProjection
    return min((_project(kind, x, exchange) for kind in kinds), key=lambda peer: peer.seconds)


def sparse_projector(exchange: Exchange) -> Peer:
    return _project(SparseRandomProjection, exchange.sparse("x"), exchange)


def _project(kind: type, x: Any, exchange: Exchange) -> Peer:
    projector = kind(n_components=int(exchange.integers("k")[0]), random_state=0)
    peer, y = measure(kind.__name__, lambda: projector.fit_transform(x))
    r = projector.components_
    check(x, r, y)
    if issparse(x):
        ignored = 1 - len(np.unique(r.indices)) / r.shape[1]
        peer.note = f"the peer ignores {ignored:.0%} of the columns"
    return peer


def check(x: Any, r: Any, y: Any) -> None:
    """Holds three rows to the product in float64, by the Rust side's rule."""
    for row in 0, x.shape[0] // 2, x.shape[0] - 1:
        values, got = _row(x, row), _row(y, row)
        allowed = np.sqrt(np.count_nonzero(values)) * np.finfo(np.float32).eps
        error = np.linalg.norm(r @ values - got)
        require(error <= allowed * np.linalg.norm(values), f"row {row} is off by {error:e}")


def _row(matrix: Any, row: int) -> Any:
    return np.ravel(matrix[row].toarray() if issparse(matrix) else matrix[row]).astype(np.float64)
