"""`rp evaluate` and `rp diagnose`, on arrays."""

import json
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import Bunch, check_array, check_X_y
from sklearn.utils.multiclass import check_classification_targets

from . import _labels, _native
from ._arrays import (
    ACCEPTED,
    Array,
    Labels,
    MatrixLike,
    borrow,
    refuse_masked,
    refuse_missing_labels,
    vector,
)
from ._discriminants import AutoClassifier, FldClassifier
from ._estimator import Classifier, Estimator
from ._least_squares import AutoRegressor
from ._projection import RandomProjection
from ._settings import Family, Impute, Preprocess, RandomState, Settings, family_parameters, resolve


def evaluate(
    X: MatrixLike,
    y: MatrixLike,
    estimators: Estimator | Sequence[Estimator] | None = None,
    *,
    groups: MatrixLike = None,
    splits: int | None = None,
    test_size: int | float | None = None,
    folds: int | None = None,
    balanced: bool = False,
    permutations: int = 0,
    random_state: RandomState = 0,
) -> Bunch:
    """Compares estimators with each other and with a baseline, on rows they were not trained on.

    Each is fitted afresh on every split, with its imputation, transforms, scaling and tuning. The
    result has the fields of `rp evaluate --json`: `results` holds the error with its `interval`,
    and the other metrics, for each estimator and then for the baseline. Each result's `predictions`
    has the `row`, `split`, `prediction` and, for classes, `scores` of every test of a row.

    Parameters
    ----------
    estimators : estimator of this package, list of them, or None
        None is the default of `rp evaluate`. One that has no `random_state` takes this call's.
    groups : array or None
        Each row's patient or batch, whose rows stay on one side of every split. Without it,
        near-copies do, and other signs that rows are not independent give a warning.
    splits, test_size
        The number of random splits, and the test rows of each as a count or a fraction. The default
        is 25 that each test on a fifth, or 5 folds past 2,000 rows.
    folds : int or None
        Cross-validate in this many folds instead.
    balanced : bool
        Rank and test classifiers by their balanced error.
    permutations : int
        Repeat it all this many times with the labels shuffled, for `permutation_p`.
    random_state : int, RandomState, Generator or None
        Seeds the splits. An integer means the same as `rp --seed`.
    """
    refuse_masked(X=X, y=y)
    refuse_missing_labels(y)
    names = getattr(X, "columns", None)
    X, y = check_X_y(X, y, **ACCEPTED)
    if estimators is None:
        estimators = AutoRegressor() if _are_measurements(y) else AutoClassifier(balanced=balanced)
    chosen = [
        _checked(e) for e in (estimators if isinstance(estimators, Sequence) else [estimators])
    ]
    kinds = {isinstance(estimator, Classifier) for estimator in chosen}
    if len(kinds) != 1:
        raise ValueError("estimators must be one or more classifiers, or one or more regressors")
    labels, classes = _encoded(y, kinds.pop())

    plan: Settings = {
        "splits": splits,
        "test_size": test_size,
        "folds": folds,
        "permutations": permutations,
    }
    plan = resolve(plan | {"balanced": balanced, "random_state": random_state}, X.shape[1])
    for estimator in chosen:
        if estimator.get_params()["random_state"] is None:
            estimator.set_params(random_state=plan["random_state"])
    learners = [(e._learner, e._settings(X.shape[1], classes)) for e in chosen]
    text, predictions = _native.compare(
        learners, plan, borrow(X), labels, _labels.group_ids(groups)
    )
    comparison, messages = _parsed(text)
    _warn(messages + _doubts(comparison))
    if classes is not None:
        by_name = dict(zip(_labels.to_names(classes), classes, strict=True))
        comparison.classes = np.array([by_name[name] for name in comparison.classes], classes.dtype)
    for result, ((rows, splits_of, places), scores) in zip(
        comparison.results, predictions, strict=True
    ):
        result.predictions = Bunch(row=rows, split=splits_of)
        if classes is None:
            result.predictions.prediction = np.ravel(scores)
        else:
            result.predictions |= {"prediction": comparison.classes[places], "scores": scores}
            result.recall = {by_name[name]: share for name, share in dict.items(result.recall)}
        for top in result.top_features or []:
            top.feature = None if names is None else names[top.index]
    return comparison


def diagnose(
    X: MatrixLike,
    y: MatrixLike = None,
    estimator: Estimator | None = None,
    *,
    groups: MatrixLike = None,
    eps: float = 0.2,
    delta: float = 0.05,
    family: Family | None = None,
    one_in: int | None = None,
    nonzeros: int | None = None,
    impute: Impute = None,
    preprocess: Preprocess = None,
    standardized: bool | None = None,
    random_state: RandomState = 0,
) -> Bunch:
    """Finds out whether projection suits the rows of `X`, and at what k.

    The result has the fields of `rp diagnose --json`, such as `k`, `worthwhile` and `reason`. Its
    `estimator` is unfitted and does what is recommended. Where `y` can be learnt that is the
    learner, and `evaluate(X, y, found.estimator, folds=found.folds, random_state=found.seed)`, with
    the same `groups`, gives the error in `learning.expected`. Otherwise it is a `RandomProjection`.
    It is None if projection is not worthwhile, or is for rows that were filled or transformed,
    which only a learner does.

    Parameters
    ----------
    y : array or None
        Classes or real targets. Without them, distances and neighbours decide.
    estimator : estimator of this package that projects first, or None
        The learner to try at each k. None is that of `rp diagnose`.
    groups : array or None
        As in `evaluate`. Bounds then count groups.
    eps, delta : float
        The change that a squared distance may suffer, and the share of pairs that may exceed it.
    family, one_in, nonzeros
        The kind of random matrix. None chooses by the data.
    impute, preprocess, standardized
        The steps before the projection. None takes the estimator's; with no estimator, those that
        `AutoClassifier` or `AutoRegressor` would choose.
    random_state : int, RandomState, Generator or None
        Seeds the sample, the folds and the matrices.
    """
    refuse_masked(X=X, y=y)
    refuse_missing_labels(y)
    if y is None:
        if estimator is not None:
            raise ValueError("an estimator needs y")
        X = check_array(X, **ACCEPTED)
    else:
        X, y = check_X_y(X, y, **ACCEPTED)
    steps: Settings = {"impute": impute, "preprocess": preprocess, "standardized": standardized}
    if estimator is None:
        estimator = _default_learner(y).set_params(**steps)
    else:
        estimator = _checked(estimator)
        if _has_many_projections(estimator):
            raise ValueError(f"a diagnosis needs a learner of one projection, not {estimator!r}")
        if estimator.preprocess is None and not isinstance(estimator, AutoRegressor):
            estimator.set_params(preprocess="none")
        estimator.set_params(**{name: value for name, value in steps.items() if value is not None})
    labels, classes = (None, None) if y is None else _encoded(y, isinstance(estimator, Classifier))

    asked: Settings = {"eps": eps, "delta": delta, "random_state": random_state}
    if family is not None:
        asked |= {"family": family, "one_in": one_in, "nonzeros": nonzeros}
    elif (one_in, nonzeros) != (None, None):
        raise ValueError("one_in and nonzeros need their family")
    settings = estimator._settings(X.shape[1], classes) | {"family": None}
    settings |= resolve(asked, X.shape[1])
    found, folds, messages = _parsed(
        _native.diagnose(estimator._learner, settings, borrow(X), labels, _labels.group_ids(groups))
    )
    _warn(messages + _doubts(found))

    matrix: Settings = {
        "family": "gaussian",
        "one_in": None,
        "nonzeros": None,
        "random_state": found.seed,
    }
    if found.worthwhile:
        matrix |= family_parameters(found.family, found.family_parameter)
    k = found.k if found.worthwhile else None
    if found.learning and found.learning.learnable:
        steps = {"preprocess": found.transforms or "none", "standardized": found.standardized}
        found.estimator = estimator.set_params(n_components=k, **steps, **matrix)
    else:
        is_bare = k is not None and not found.transforms and not estimator.impute
        found.estimator = RandomProjection(k or 1).set_params(**matrix) if is_bare else None
    found.folds = folds
    return found


def _checked(estimator: object) -> Estimator:
    """A copy that may be changed."""
    if not isinstance(estimator, Estimator):
        raise TypeError(f"{estimator!r} is not a classifier or a regressor of rp_learn")
    copy: Estimator = clone(estimator)
    return copy


def _default_learner(y: Array | None) -> Estimator:
    if y is None or _are_measurements(y):
        return AutoRegressor()
    classes = np.unique(y, return_inverse=True)[1]
    return FldClassifier(balanced=_native.are_uneven(vector(classes, np.uintp)))


def _has_many_projections(estimator: Estimator) -> bool:
    get = estimator.get_params().get
    is_ensemble = isinstance(estimator, AutoClassifier) or estimator._learner in (
        "ensemble",
        "flip",
    )
    return is_ensemble or get("n_estimators") is not None or get("rerank") is not None


def _are_measurements(y: Array) -> bool:
    if y.dtype.kind not in "iuf":
        return False
    are_real = _native.are_measurements(vector(y, np.float64))
    if are_real is None:
        raise ValueError(
            "y has many whole numbers, which could be measurements or classes; "
            "give an estimator, such as AutoRegressor() or FldClassifier()"
        )
    # scikit-learn takes no fractions for classes.
    return are_real or bool(np.any(y % 1))


def _encoded(y: Array, are_classes: bool) -> tuple[Labels, Array | None]:
    """`y` as Rust takes it, and its classes."""
    if not are_classes:
        return vector(y, np.float64), None
    check_classification_targets(y)
    classes, places = np.unique(y, return_inverse=True)
    return (vector(places, np.uintp), _labels.to_names(classes)), classes


def _parsed(text: str) -> Any:
    return json.loads(text, object_hook=_bunch)


def _bunch(fields: dict[str, Any]) -> Bunch:
    # A class may have any name, even "self".
    bunch = Bunch()
    bunch.update(fields)
    return bunch


def _doubts(found: Bunch) -> list[str]:
    """What to say of rows that seem not to be independent."""
    if found.dependence is None:
        return []
    effect = "they were kept together" if found.groups else "the error may be too low"
    return [f"{found.dependence}, so {effect}; if rows share a patient or a batch, give groups="]


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)
