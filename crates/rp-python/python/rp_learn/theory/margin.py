"""Margins: the cosines between a classifier and its points, `before` and `after` projection."""

from numpy.typing import ArrayLike

from ._evaluate import Counts, Reals, counts, reals


def failure_bound(k: ArrayLike, before: ArrayLike, after: ArrayLike) -> Reals:
    """A bound on the probability that one margin falls from `before` to below `after`."""
    return reals("margin.failure_bound", k=k, before=before, after=after)


def min_dim(n: ArrayLike, before: ArrayLike, after: ArrayLike, delta: ArrayLike = 0.05) -> Counts:
    """The least k at which n points all keep the margin `after`, with probability 1 − delta."""
    return counts("margin.min_dim", n=n, before=before, after=after, delta=delta)


def kept(n: ArrayLike, k: ArrayLike, before: ArrayLike, delta: ArrayLike = 0.05) -> Reals:
    """The margin that n points keep in k dimensions: the inverse of `min_dim`."""
    return reals("margin.kept", n=n, k=k, before=before, delta=delta)
