"""Regression."""

from typing import Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import validate_data

from . import _native
from ._arrays import ACCEPTED, Array, MatrixLike, borrow, vector
from ._docs import with_shared_parameters
from ._estimator import Estimator
from ._settings import Family, Impute, Preprocess, RandomState, forget


@with_shared_parameters
class LeastSquaresRegressor(RegressorMixin, Estimator):
    """Least squares for one target, on the rows, on a projection, or averaged over several.

    It minimises ‖Xw + b − y‖² + alpha·‖w‖², and takes the shortest w if several do.

    Parameters
    ----------
    n_estimators : int or None
        Average the fits to this many projections, which removes the variance that one adds.
    alpha : float
        The ridge penalty.
    """

    _learner = "least-squares"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_estimators: int | None = None,
        alpha: float = 0.0,
        fit_intercept: bool = True,
        family: Family = "gaussian",
        one_in: int | None = None,
        nonzeros: int | None = None,
        impute: Impute = None,
        preprocess: Preprocess = None,
        standardized: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.n_estimators = n_estimators
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.family = family
        self.one_in = one_in
        self.nonzeros = nonzeros
        self.impute = impute
        self.preprocess = preprocess
        self.standardized = standardized
        self.random_state = random_state

    def fit(self, X: MatrixLike, y: MatrixLike) -> Self:
        """Learns to predict the targets `y` from the rows of `X`."""
        forget(self, "_model")
        label_name = getattr(y, "name", None)
        X, y = validate_data(self, X, y, y_numeric=True, **ACCEPTED)
        settings = self._settings(X.shape[1], None)
        model = _native.fit_regressor(settings, borrow(X), vector(y, np.float64))
        self._adopt(model, settings["random_state"], label_name)
        return self

    def predict(self, X: MatrixLike) -> Array:
        """The value of each row."""
        return self._scores(X).ravel()

    @property
    def coef_(self) -> Array:
        """Weights on the original features; none after a transform."""
        return self._linear()[0].ravel()

    @property
    def intercept_(self) -> float:
        """The constant b, made on each request."""
        return float(self._linear()[1][0])
