"""What all estimators with a Rust model share."""

import inspect
import json
import warnings
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from . import _columns, _labels, _native
from ._arrays import Array, MatrixLike, Rows, borrow, new_rows, training_rows, vector
from ._base import Base
from ._settings import Impute, Preprocess, Settings, refuse_idle_family, resolve

#: Where a model file's `extra` keeps what only Python needs.
RECORD = "rp-learn"


class Estimator(Base):
    """The parameters of one learner, and once fitted its model."""

    #: The learner's name in Rust, on the command line and in model files.
    _learner: ClassVar[str]
    impute: Impute
    preprocess: Preprocess

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a model file, whole or not at all, for `rp_learn.load`, `rp` and Rust to read."""
        check_is_fitted(self)
        names, record = _columns.to_file(self)
        text = json.dumps(self._record() | record, default=lambda value: np.asarray(value).tolist())
        self._model.save(path, names, self._label_name, {RECORD: text})

    @property
    def feature_importances_(self) -> Array:
        """How far each feature, after any transforms, moves a score in one standard deviation."""
        check_is_fitted(self)
        ranked = self._model.importances()
        if ranked is None:
            raise AttributeError(f"this {type(self).__name__} is not linear, so ranks no features")
        importances = np.zeros(self.n_features_in_)
        importances[ranked[0]] = ranked[1]
        return importances

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from 0.1.0 lacks some parameters, and keeps beside its model what is now a step.
        defaults = {name: p.default for name, p in inspect.signature(type(self)).parameters.items()}
        if state.pop("_imputation_means", None) is not None:
            defaults["impute"] = "mean"
        super().__setstate__(defaults | state)

    def _settings(self, features: int, classes: Array | None) -> Settings:
        settings = resolve(parameters := self.get_params(), features)
        # An ensemble chooses its own k.
        if self._learner != "ensemble":
            refuse_idle_family(parameters)
        return settings

    def _record(self) -> Settings:
        return {"parameters": self._fitted_with}

    def _adopt(self, model: _native.Model, seed: int | None, label_name: object) -> None:
        """Becomes fitted, and passes on the model's warnings."""
        described = json.loads(model.describe())
        report, notes = described["report"], described["notes"]
        self._model = model
        self._label_name = label_name if isinstance(label_name, str) else None
        self._fitted_with = {**self.get_params(), "random_state": seed}
        self.n_features_in_: int = described["features"]
        self.n_components_: int | None = report["k"]
        # scikit-learn counts a closed form as one iteration.
        ending = report["convergence"]
        self.n_iter_: int | None = ending and max(ending["iterations"], 1)
        self.seed_ = seed
        self.report_: dict[str, Any] = {
            **{name: report[name] for name in ("learner", "rows", "groups", "k", "convergence")},
            "settings": dict(report["settings"]),
            "notes": [note["text"] for note in notes],
            "certificates": described["certificates"],
            "holds_training_rows": described["holds_training_rows"],
        }
        for note in notes:
            if note["is_warning"]:
                kind = ConvergenceWarning if note["is_convergence"] else UserWarning
                warnings.warn(note["text"], kind, stacklevel=3)

    def unusual_rows(self, X: MatrixLike) -> Array:
        """The numbers of the rows that are unlike any training row. Predicting warns of them."""
        rows = self._rows(X)
        return np.array(self._model.assess(rows, False)[1], dtype=np.intp)

    def _rows(self, X: MatrixLike) -> Rows:
        if self.impute and hasattr(self, "feature_names_in_") and hasattr(X, "reindex"):
            check_is_fitted(self)
            X = self._completed(X)
        return new_rows(self, X)

    def _completed(self, frame: MatrixLike) -> MatrixLike:
        """A frame that lacks a few of the features, with gaps in their place."""
        names = self.feature_names_in_
        (absent,) = np.nonzero(~np.isin(names, np.asarray(frame.columns, dtype=object)))
        if absent.size == 0 or absent.size == len(names):
            return frame
        lacks = f"X lacks {absent.size} of the features, such as {names[absent[0]]!r}"
        try:
            share = self._model.absent_weight(absent.tolist())
        except ValueError as error:
            # scikit-learn's own message lists the names.
            try:
                new_rows(self, frame)
            except ValueError as mismatch:
                raise ValueError(f"{mismatch}{lacks}; {error}") from None
            raise
        message = f"{lacks}; the training mean stands in for {share:.1%} of the model's weight"
        warnings.warn(message, stacklevel=5)
        return frame.reindex(columns=names)

    def _scores(self, X: MatrixLike, probabilities: bool = False) -> Array:
        rows = self._rows(X)
        scores, unusual, feature, is_shift = self._model.assess(rows, probabilities)
        if unusual:
            cause = "so X seems to be on another scale" if is_shift else f"such as row {unusual[0]}"
            if feature is not None:
                names = getattr(self, "feature_names_in_", range(self.n_features_in_))
                cause += f", above all in feature {names[feature]!r}"
            gaps = " or lack too much" if self.impute else ""
            warnings.warn(
                f"{len(unusual)} of {len(scores)} rows are unlike any training row{gaps}, {cause}; "
                "their predictions are not to be trusted, and unusual_rows(X) lists them",
                stacklevel=3,
            )
        return scores

    def _linear(self) -> tuple[Array, Array]:
        check_is_fitted(self)
        linear = self._model.linear()
        if linear is None:
            raise AttributeError(
                f"this {type(self).__name__} is not linear in its input, so it has no weights on it"
            )
        return linear[0], np.array(linear[1])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = "snv" not in np.ravel(self.preprocess or "").tolist()
        tags.input_tags.allow_nan = bool(self.impute)
        return tags


class Classifier(ClassifierMixin, Estimator):
    """Rust orders classes by their first row. Here they are sorted, as scikit-learn expects."""

    def fit(self, X: MatrixLike, y: MatrixLike, *, groups: MatrixLike = None) -> Self:
        """Learns to predict the labels `y` from the rows of `X`.

        `groups` names each row's patient or batch, whose rows then stay together in any tuning.
        Without it, near-copies do.
        """
        with self._fitting("_model"):
            label_name = getattr(y, "name", None)
            X, y = training_rows(self, X, y)
            check_classification_targets(y)
            classes, places = np.unique(y, return_inverse=True)
            settings = self._settings(X.shape[1], classes)
            model = _native.fit_classifier(
                self._learner,
                settings,
                borrow(X),
                vector(places, np.uintp),
                _labels.to_names(classes),
                _labels.group_ids(groups),
            )
            self._adopt_classes(model, _labels.to_names(classes), classes)
            self._adopt(model, settings["random_state"], label_name)
        return self

    def predict(self, X: MatrixLike) -> Array:
        """The class of each row. A tie goes to the class that came first in training."""
        winners = _winners(self._scores(X))
        return self.classes_[self._places[winners]]

    def decision_function(self, X: MatrixLike) -> Array:
        """A score for each row and class; of two classes, one that is positive for the second.

        Scores are not probabilities. `AutoClassifier` has those, and `CalibratedClassifierCV`
        makes them for any other.
        """
        original = self._scores(X)
        scores, winners = self._arranged(original.T).T, self._places[_winners(original)]
        # Sorting the classes must not change who wins a tie, so the winner gains the last bit.
        (tied,) = np.nonzero(_winners(scores) != winners)
        at = tied, winners[tied] if scores.shape[1] > 1 else 0
        scores[at] = np.nextafter(scores[at], np.inf)
        return scores.ravel() if scores.shape[1] == 1 else scores

    @property
    def coef_(self) -> Array:
        """Weights on the original features, a row for each score; none after a transform."""
        return self._arranged(self._linear()[0])

    @property
    def intercept_(self) -> Array:
        """The constant in each score, made on each request."""
        return self._arranged(self._linear()[1])

    def _adopt_classes(self, model: _native.Model, names: list[str], labels: Array) -> None:
        """`names` stand for `labels` in the model, which may know only some of them."""
        position = {name: at for at, name in enumerate(names)}
        known = labels[[position[name] for name in json.loads(model.describe())["classes"]]]
        self.classes_: Array
        self.classes_, self._places = np.unique(known, return_inverse=True)

    def _arranged(self, by_score: Array) -> Array:
        """Takes something that has an entry for each of the model's scores to `classes_` order."""
        if len(self._places) > 2:
            return by_score[np.argsort(self._places)]
        return by_score if self._places[1] == 1 else 0.0 - by_score

    def _record(self) -> Settings:
        return {**super()._record(), "label_type": self.classes_.dtype.str}


class Regressor(RegressorMixin, Estimator):
    """A linear model of one real target."""

    def fit(self, X: MatrixLike, y: MatrixLike, *, groups: MatrixLike = None) -> Self:
        """Learns to predict the targets `y` from the rows of `X`.

        `groups` names each row's patient or batch, whose rows then stay together in any tuning.
        Without it, near-copies do.
        """
        with self._fitting("_model"):
            label_name = getattr(y, "name", None)
            X, y = training_rows(self, X, y, y_numeric=True)
            settings = self._settings(X.shape[1], None)
            model = _native.fit_regressor(
                self._learner, settings, borrow(X), vector(y, np.float64), _labels.group_ids(groups)
            )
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


def _winners(scores: Array) -> Array:
    winners: Array = scores[:, 0] > 0 if scores.shape[1] == 1 else scores.argmax(axis=1)
    return winners.astype(np.intp)
