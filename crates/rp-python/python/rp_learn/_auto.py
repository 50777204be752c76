"""The default learners, which choose their own steps and settings."""

from ._docs import with_shared_parameters
from ._estimator import Classifier, Regressor
from ._settings import Family, Impute, Preprocess, RandomState


@with_shared_parameters
class AutoClassifier(Classifier):
    """A linear classifier that tunes itself on the training rows; `report_` says what it chose.

    It blends converged ensembles and an SVM by cross-validation, and is the default of `rp fit`.

    Parameters
    ----------
    preprocess : str, list of str or None
        None chooses among "tf-idf", "log-cpm" and no transform, by the values. Otherwise as in
        `SvmClassifier`, with "none" for none.
    standardized : bool or None
        Whether to give each feature mean 0 and variance 1. None does, except after "tf-idf".
    """

    _learner = "auto"

    def __init__(
        self,
        *,
        balanced: bool = False,
        n_components: int | None = None,
        family: Family = "gaussian",
        one_in: int | None = None,
        nonzeros: int | None = None,
        impute: Impute = None,
        preprocess: Preprocess = None,
        standardized: bool | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.balanced = balanced
        self.n_components = n_components
        self.family = family
        self.one_in = one_in
        self.nonzeros = nonzeros
        self.impute = impute
        self.preprocess = preprocess
        self.standardized = standardized
        self.random_state = random_state


@with_shared_parameters
class AutoRegressor(Regressor):
    """A linear regressor that tunes itself on the training rows; `report_` says what it chose.

    It blends ridge regressions by their leave-one-out errors, and is the default of `rp fit`.

    Parameters
    ----------
    preprocess : str, list of str or None
        None chooses among "tf-idf", "log-cpm" and no transform, by the values. Otherwise as in
        `SvmClassifier`, with "none" for none.
    standardized : bool or None
        Whether to give each feature mean 0 and variance 1. None blends both.
    """

    _learner = "auto"

    def __init__(
        self,
        *,
        n_components: int | None = None,
        family: Family = "gaussian",
        one_in: int | None = None,
        nonzeros: int | None = None,
        impute: Impute = None,
        preprocess: Preprocess = None,
        standardized: bool | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.family = family
        self.one_in = one_in
        self.nonzeros = nonzeros
        self.impute = impute
        self.preprocess = preprocess
        self.standardized = standardized
        self.random_state = random_state
