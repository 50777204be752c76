"""The nearest-neighbour rule on n points of the unit cube, where Pr{y = 1 | x} is Lipschitz."""

from numpy.typing import ArrayLike

from ._evaluate import Reals, reals


def excess(n: ArrayLike, features: ArrayLike, lipschitz: ArrayLike) -> Reals:
    """A bound on its expected error beyond twice the Bayes error."""
    return reals("neighbor.excess", n=n, features=features, lipschitz=lipschitz)


def ln_sample_size(features: ArrayLike, lipschitz: ArrayLike, eps: ArrayLike) -> Reals:
    """The natural logarithm of an n at which `excess` is at most eps."""
    return reals("neighbor.ln_sample_size", features=features, lipschitz=lipschitz, eps=eps)
