"""LIBLINEAR through scikit-learn's LinearSVC, at its quickest setting that is accurate enough."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.svm import LinearSVC

from .exchange import Array, Exchange, require
from .measure import Peer, measure

TOLERANCES = 3, 1, 0.5, 0.3, 0.2, 0.1, 0.05, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5, 1e-6


@dataclass
class Problem:
    x: Any
    signs: Array
    power: int
    cost: float
    free_optimum: float
    penalised_optimum: float
    accuracy: float

    def is_solved_by(self, weights: Array, intercept: float, is_free: bool = False) -> bool:
        shortfalls = np.maximum(0, 1 - self.signs * (self.x @ weights + intercept))
        penalty = self.cost * np.sum(shortfalls**self.power)
        objective = weights @ weights / 2 + penalty
        if is_free:
            excess = objective / self.free_optimum - 1
        else:
            excess = (objective + intercept**2 / 2) / self.penalised_optimum - 1
        require(excess > -1e-12, f"an objective is {-excess:e} below the supposed optimum")
        return bool(excess <= self.accuracy)


def dense(exchange: Exchange) -> Peer:
    return _compare(exchange.matrix("x"), exchange, intercept=True)


def sparse(exchange: Exchange) -> Peer:
    return _compare(exchange.sparse("x"), exchange, intercept=False)


def _compare(x: Any, exchange: Exchange, intercept: bool) -> Peer:
    signs, (power,) = 2 * exchange.integers("labels") - 1, exchange.integers("power")
    problem = Problem(x, signs, power, *exchange.vector("goal"))
    ours = exchange.vector("weights"), exchange.vector("intercept")[0]
    require(problem.is_solved_by(*ours, is_free=True), "our objective is too high")
    # Only the squared hinge has a primal solver too.
    peers = [_quickest(problem, dual, intercept) for dual in [True, False][:power]]
    return min(peers, key=lambda peer: peer.seconds)


def _quickest(problem: Problem, dual: bool, intercept: bool) -> Peer:
    for tolerance in TOLERANCES:
        model = LinearSVC(
            loss="hinge" if problem.power == 1 else "squared_hinge",
            C=problem.cost,
            dual=dual,
            tol=tolerance,
            fit_intercept=intercept,
            max_iter=1_000_000,
            random_state=0,
        )
        fit = partial(model.fit, problem.x, problem.signs)
        if problem.is_solved_by(fit().coef_[0], np.ravel(model.intercept_)[0]):
            peer, _ = measure("LinearSVC", fit)
            peer.note = f"its {'dual' if dual else 'primal'} solver at tol = {tolerance}"
            return peer
    raise SystemExit("wrong result: LinearSVC never came near the supposed optimum")
