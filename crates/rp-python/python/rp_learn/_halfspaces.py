"""Learners of one halfspace. Each of more than two classes is fitted against the rest."""

from typing import Any, Literal

from ._arrays import Array
from ._docs import with_shared_parameters
from ._estimator import Classifier
from ._settings import Family, Impute, Preprocess, RandomState, Settings


@with_shared_parameters
class SvmClassifier(Classifier):
    """The linear support vector machine, on the rows or on their projection.

    With an intercept the rows are centred, so shifting the data changes nothing.

    Parameters
    ----------
    C : float
        The price of the loss; a smaller one regularises more.
    loss : "hinge" or "squared_hinge"
        What a row pays for a margin below 1.
    class_weight : dict, "balanced" or None
        A factor on `C` for each label, 1 for those left out. "balanced" weighs classes alike.
    tol : float
        The duality gap to stop at, as a share of the optimum.
    max_iter : int
        The most passes over the rows.
    """

    _learner = "svm"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        C: float = 1.0,
        loss: Literal["hinge", "squared_hinge"] = "hinge",
        fit_intercept: bool = True,
        class_weight: dict[Any, float] | Literal["balanced"] | None = None,
        tol: float = 1e-4,
        max_iter: int = 2000,
        family: Family = "gaussian",
        one_in: int | None = None,
        nonzeros: int | None = None,
        impute: Impute = None,
        preprocess: Preprocess = None,
        standardized: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.C = C
        self.loss = loss
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.family = family
        self.one_in = one_in
        self.nonzeros = nonzeros
        self.impute = impute
        self.preprocess = preprocess
        self.standardized = standardized
        self.random_state = random_state

    def _settings(self, features: int, classes: Array | None) -> Settings:
        settings = super()._settings(features, classes)
        if isinstance(self.class_weight, dict) and classes is not None:
            labels = classes.tolist()
            unknown = self.class_weight.keys() - labels
            # A fold may lack a class, but then every class that it has should be named.
            if unknown and labels - self.class_weight.keys():
                raise ValueError(f"class_weight names {unknown}, but the classes are {labels}")
            settings["class_weight"] = [self.class_weight.get(label, 1.0) for label in labels]
        return settings

    def _record(self) -> Settings:
        record = super()._record()
        if isinstance(weights := record["parameters"]["class_weight"], dict):
            # The keys of a JSON object could only be text.
            record["parameters"] = {**record["parameters"], "class_weight": list(weights.items())}
        return record


@with_shared_parameters
class PerceptronClassifier(Classifier):
    """The perceptron, on rows scaled to unit length. It warns if they stay unseparated.

    Parameters
    ----------
    keep : "pocket", "average" or "last"
        The weights to keep: those with the fewest training errors, their mean, or the last.
    max_iter : int
        The most passes over the rows.
    """

    _learner = "perceptron"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        keep: Literal["pocket", "average", "last"] = "pocket",
        fit_intercept: bool = True,
        max_iter: int = 200,
        family: Family = "gaussian",
        one_in: int | None = None,
        nonzeros: int | None = None,
        impute: Impute = None,
        preprocess: Preprocess = None,
        standardized: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.keep = keep
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.family = family
        self.one_in = one_in
        self.nonzeros = nonzeros
        self.impute = impute
        self.preprocess = preprocess
        self.standardized = standardized
        self.random_state = random_state


@with_shared_parameters
class ErmClassifier(Classifier):
    """The halfspace with the fewest training errors, which the compressive bounds are about.

    The search is exact in a few dimensions and local otherwise; `report_` says which.

    Parameters
    ----------
    max_iter : int
        The most line searches of the local search.
    """

    _learner = "erm"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        max_iter: int = 2000,
        family: Family = "gaussian",
        one_in: int | None = None,
        nonzeros: int | None = None,
        impute: Impute = None,
        preprocess: Preprocess = None,
        standardized: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self.n_components = n_components
        self.max_iter = max_iter
        self.family = family
        self.one_in = one_in
        self.nonzeros = nonzeros
        self.impute = impute
        self.preprocess = preprocess
        self.standardized = standardized
        self.random_state = random_state


@with_shared_parameters
class FlipClassifier(Classifier):
    """The halfspace least likely to err after a Gaussian projection. Nothing is projected.

    Parameters
    ----------
    k : int, "least-bound" or None
        That projection's dimension, from 2; a smaller one regularises more. None chooses among
        2, 4, …, 256 by cross-validation, and "least-bound" by the PAC-Bayes flip bound.
    max_iter : int
        The most L-BFGS iterations at each dimension.
    """

    _learner = "flip"

    def __init__(
        self,
        k: int | Literal["least-bound"] | None = None,
        *,
        fit_intercept: bool = True,
        max_iter: int = 300,
        impute: Impute = None,
        preprocess: Preprocess = None,
        standardized: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self.k = k
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.impute = impute
        self.preprocess = preprocess
        self.standardized = standardized
        self.random_state = random_state
