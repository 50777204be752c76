"""Nearest neighbours, exactly or in a projection."""

from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._arrays import ACCEPTED, Array, MatrixLike, borrow
from ._docs import with_shared_parameters
from ._estimator import Classifier
from ._settings import Family, Impute, Preprocess, RandomState, Settings, forget, resolve


@with_shared_parameters
class KnnClassifier(Classifier):
    """A vote of the nearest training rows. A tie goes to the class with the nearer one.

    A class's score is its share of the votes. The model, and so its file, holds the training rows,
    or only their projections if it projects and does not re-rank.

    Parameters
    ----------
    n_neighbors : int
        The number of rows that vote.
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
        impute: Impute = None,
        preprocess: Preprocess = None,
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
        self.impute = impute
        self.preprocess = preprocess
        self.standardized = standardized
        self.random_state = random_state


@with_shared_parameters
class NeighborSearch(BaseEstimator):
    """Finds the rows nearest to each query, as scikit-learn's `NearestNeighbors` does.

    Parameters
    ----------
    n_neighbors : int
        The number of rows to find, unless `kneighbors` is given another.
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
        """Indexes the rows of `X`. A pickle stores `X` itself, so it must not change until then."""
        forget(self, "_index")
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        X = validate_data(self, X, **ACCEPTED)
        self._build(resolve(self.get_params(), X.shape[1]), X)
        return self

    def kneighbors(
        self, X: MatrixLike = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Array, Array] | Array:
        """For each query, the distances and numbers of its nearest rows, nearest first.

        Without `X` the queries are the indexed rows, and none is its own neighbour. Distances are
        those in the projection, if there is one and nothing is re-ranked.
        """
        check_is_fitted(self)
        top, own = self.n_neighbors if n_neighbors is None else n_neighbors, int(X is None)
        check_scalar(top, "n_neighbors", Integral, min_val=1, max_val=self.n_samples_fit_ - own)
        X = self._indexed() if own else validate_data(self, X, reset=False, **ACCEPTED)
        distances, rows = self._index.search(borrow(X), top + own)
        rows = rows.view(np.intp)
        if own:
            others = rows.reshape(-1, top + 1) != np.arange(X.shape[0])[:, np.newaxis]
            # A row with many duplicates may not have found itself.
            others[others.all(axis=1), -1] = False
            distances, rows = distances[others.ravel()], rows[others.ravel()]
        rows = rows.reshape(-1, top)
        return (distances.reshape(-1, top), rows) if return_distance else rows

    def _build(self, settings: Settings, X: MatrixLike) -> None:
        self._index = _native.NeighborIndex(settings, borrow(X))
        self._settings, self._rows, self._sketch = settings, X, _sketch(X)
        self.n_samples_fit_: int = X.shape[0]
        self.seed_: int = settings["random_state"]

    def _indexed(self) -> MatrixLike:
        if not np.array_equal(_sketch(self._rows), self._sketch):
            raise ValueError("the array given to fit has changed since; fit again, or fit a copy")
        return self._rows

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        state["_rows"] = self._indexed() if state.pop("_index", None) else None
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        rows = state.pop("_rows")
        super().__setstate__(state)
        if rows is not None:
            self._build(self._settings, rows)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_index")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _sketch(X: MatrixLike) -> Array:
    """One number for each row, which shows a change to it without the cost of a second copy."""
    settings = {"family": ("gaussian", None), "n_components": 1, "random_state": 0}
    return _native.Projection(settings, X.shape[1]).apply(borrow(X))
