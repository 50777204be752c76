"""The ensemble typed into NumPy, and one fit of scikit-learn's linear SVM."""

import numpy as np
from scipy.optimize import brentq
from sklearn.svm import LinearSVC

from .exchange import Array, Exchange, require
from .measure import Peer, measure


def explicit_members(exchange: Exchange) -> Peer:
    x, y = exchange.matrix("x"), exchange.integers("y")
    (k,), (members,) = exchange.integers("k"), exchange.integers("members")

    def fit() -> Array:
        within, delta = _statistics(x, y)
        rng, total = np.random.default_rng(0), np.zeros(x.shape[1])
        for _ in range(members):
            r = rng.standard_normal((k, x.shape[1]))
            projected = within @ r.T
            total += np.linalg.solve(projected.T @ projected, r @ delta) @ r
        return total / int(members)

    peer, weights = measure("NumPy, explicit matrices", fit)
    limit = _ridge_limit(x, y, k)
    ours, theirs = _cosine(exchange.vector("ours"), limit), _cosine(weights, limit)
    peer.note = f"cosine to the limit: ours {ours:.3f}, the peer's {theirs:.3f}"
    # Both are draws from one distribution, over which this cosine varies by under 0.01.
    require(theirs > 0.5 and abs(ours - theirs) < 0.04, peer.note)
    return peer


def one_svm(exchange: Exchange) -> Peer:
    x, y = exchange.matrix("x"), exchange.integers("y")
    peer, svm = measure("LinearSVC", lambda: LinearSVC(random_state=0).fit(x, y))
    require(svm.score(x, y) == 1, "the SVM does not separate rows that are separable")
    cosine = _cosine(exchange.vector("ours"), _ridge_limit(x, y, exchange.integers("k")[0]))
    require(cosine > 0.999, f"our cosine to the ridge form of the limit is {cosine}")
    return peer


def _statistics(x: Array, y: Array) -> tuple[Array, Array]:
    """The rows less their class means, and the difference of those means."""
    means = np.array([x[y == label].mean(axis=0) for label in (0, 1)])
    return x - means[y], means[1] - means[0]


def _ridge_limit(x: Array, y: Array, k: int) -> Array:
    """Ridge FLD with k effective degrees of freedom, which the ensemble nearly converges to."""
    within, delta = _statistics(x, y)
    _, singular, basis = np.linalg.svd(within, full_matrices=False)
    values = singular**2
    ridge = brentq(lambda g: np.sum(values / (values + g)) - k, 1e-9 * values[0], values.sum())
    weights: Array = delta - (basis @ delta * values / (values + ridge)) @ basis
    return weights


def _cosine(a: Array, b: Array) -> float:
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))
