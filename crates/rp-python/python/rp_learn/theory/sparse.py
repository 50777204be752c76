"""Vectors with `sparsity` non-zeros among `features` entries, and their recovery."""

from numpy.typing import ArrayLike

from ._evaluate import Counts, FamilyLike, Reals, counts, reals


def transition(sparsity: ArrayLike, features: ArrayLike) -> Reals:
    """The k near which the chance that basis pursuit succeeds passes ½."""
    return reals("sparse.transition", sparsity=sparsity, features=features)


def recovery_dim(sparsity: ArrayLike, features: ArrayLike, delta: ArrayLike = 0.05) -> Counts:
    """A k at which basis pursuit recovers one given vector, with probability 1 − delta."""
    return counts("sparse.recovery_dim", sparsity=sparsity, features=features, delta=delta)


def max_sparsity(k: ArrayLike, features: ArrayLike, delta: ArrayLike = 0.05) -> Counts:
    """The most non-zeros that k dimensions recover: the inverse of `recovery_dim`."""
    return counts("sparse.max_sparsity", k=k, features=features, delta=delta)


def uniform_recovery_dim(
    sparsity: ArrayLike,
    features: ArrayLike,
    delta: ArrayLike = 0.05,
    *,
    family: FamilyLike = "gaussian",
) -> Counts:
    """A k at which one matrix recovers every such vector, with probability 1 − delta."""
    return counts(
        "sparse.uniform_recovery_dim", family, sparsity=sparsity, features=features, delta=delta
    )


def rip_dim(
    sparsity: ArrayLike,
    features: ArrayLike,
    eps: ArrayLike,
    delta: ArrayLike = 0.05,
    *,
    family: FamilyLike = "gaussian",
) -> Counts:
    """A k at which the restricted isometry property holds, with probability 1 − delta."""
    return counts(
        "sparse.rip_dim", family, sparsity=sparsity, features=features, eps=eps, delta=delta
    )


def rip_distortion(
    sparsity: ArrayLike,
    features: ArrayLike,
    k: ArrayLike,
    delta: ArrayLike = 0.05,
    *,
    family: FamilyLike = "gaussian",
) -> Reals:
    """The eps that k dimensions guarantee, or infinity: the inverse of `rip_dim`."""
    return reals(
        "sparse.rip_distortion", family, sparsity=sparsity, features=features, k=k, delta=delta
    )
