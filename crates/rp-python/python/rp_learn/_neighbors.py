"""Nearest neighbours, exactly or in a projection."""

from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._arrays import ACCEPTED, Array, MatrixLike, borrow
from ._estimator import Classifier
from ._settings import Family, RandomState, resolve


class KnnClassifier(Classifier):
    """A vote of the nearest training rows. A tie goes to the class with the nearer one.

    A class's score is its share of the votes. The model, and so its file, holds the training rows,
    or only their projections if it projects and does not re-rank.

    Parameters
    ----------
    n_neighbors : int
        The number of rows that vote.
    metric : "euclidean" or "cosine"
        The distance.
    n_components : int or None
        Search among the rows projected to this many dimensions. None is exact.
    rerank : int or None
        Take this many candidates from the projection, and order them by true distance.
    family, one_in, nonzeros
        The kind of random matrix, as in `RandomProjection`.
    standardized : bool
        Give each feature mean 0 and variance 1 before all else. Sparse rows stay sparse.
    random_state : int, RandomState, Generator or None
        Seeds the projection. An integer means the same as `rp --seed`.
    """

    _learner = "knn"

    def __init__(
        self,
        n_neighbors: int = 1,
        *,
        metric: Literal["euclidean", "cosine"] = "euclidean",
        n_components: int | None = None,
        rerank: int | None = None,
        family: Family = "gaussian",
        one_in: int | None = None,
        nonzeros: int | None = None,
        standardized: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.n_components = n_components
        self.rerank = rerank
        self.family = family
        self.one_in = one_in
        self.nonzeros = nonzeros
        self.standardized = standardized
        self.random_state = random_state


class NeighborSearch(BaseEstimator):
    """Finds the rows nearest to each query, as scikit-learn's `NearestNeighbors` does.

    Parameters
    ----------
    n_neighbors : int
        The number of rows to find, unless `kneighbors` is given another.
    metric : "euclidean" or "cosine"
        The distance.
    n_components : int or None
        Search among the rows projected to this many dimensions. None is exact.
    rerank : int or None
        Take this many candidates from the projection, and order them by true distance.
    family, one_in, nonzeros
        The kind of random matrix, as in `RandomProjection`.
    random_state : int, RandomState, Generator or None
        Seeds the projection. An integer means the same as `rp --seed`.
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        metric: Literal["euclidean", "cosine"] = "euclidean",
        n_components: int | None = None,
        rerank: int | None = None,
        family: Family = "gaussian",
        one_in: int | None = None,
        nonzeros: int | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.n_components = n_components
        self.rerank = rerank
        self.family = family
        self.one_in = one_in
        self.nonzeros = nonzeros
        self.random_state = random_state

    def fit(self, X: MatrixLike, y: object = None) -> Self:
        """Indexes a copy of the rows of `X`. It also holds on to `X`, which a pickle stores."""
        X = validate_data(self, X, **ACCEPTED)
        settings = resolve(self.get_params(), X.shape[1])
        self._index = _native.NeighborIndex(settings, borrow(X))
        self._source = settings, X
        self.n_samples_fit_: int = X.shape[0]
        self.seed_: int = settings["random_state"]
        return self

    def kneighbors(
        self, X: MatrixLike, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Array, Array] | Array:
        """For each query, the distances and numbers of its nearest rows, nearest first.

        Distances are those in the projection, if there is one and nothing is re-ranked.
        """
        check_is_fitted(self)
        top = self.n_neighbors if n_neighbors is None else n_neighbors
        check_scalar(top, "n_neighbors", Integral, min_val=1, max_val=self.n_samples_fit_)
        X = validate_data(self, X, reset=False, **ACCEPTED)
        distances, rows = self._index.search(borrow(X), top)
        rows = rows.view(np.intp).reshape(-1, top)
        return (distances.reshape(-1, top), rows) if return_distance else rows

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_index"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_source" in state:
            settings, X = self._source
            self._index = _native.NeighborIndex(settings, borrow(X))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_index")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
