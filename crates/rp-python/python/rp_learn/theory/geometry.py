"""Distances in a set, finite or not, whose chords have a Gaussian width of at most `width`."""

from numpy.typing import ArrayLike

from ._evaluate import Counts, Reals, counts, reals


def gordon_dim(width: ArrayLike, eps: ArrayLike, delta: ArrayLike = 0.05) -> Counts:
    """A k that keeps all squared distances within 1 ± eps, with probability 1 − delta."""
    return counts("geometry.gordon_dim", width=width, eps=eps, delta=delta)


def gordon_distortion(width: ArrayLike, k: ArrayLike, delta: ArrayLike = 0.05) -> Reals:
    """The eps that k dimensions guarantee: the inverse of `gordon_dim`."""
    return reals("geometry.gordon_distortion", width=width, k=k, delta=delta)
