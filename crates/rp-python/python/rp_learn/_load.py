"""From a model file to a fitted estimator."""

import json
import re
from os import PathLike
from typing import Any

import numpy as np

from . import _labels, _native
from ._discriminants import AutoClassifier, EnsembleClassifier, FldClassifier
from ._estimator import RECORD, Classifier, Estimator
from ._halfspaces import ErmClassifier, FlipClassifier, PerceptronClassifier, SvmClassifier
from ._least_squares import LeastSquaresRegressor
from ._neighbors import KnnClassifier
from ._settings import Settings

_ESTIMATORS: list[type[Estimator]] = [
    AutoClassifier,
    EnsembleClassifier,
    ErmClassifier,
    FldClassifier,
    FlipClassifier,
    KnnClassifier,
    LeastSquaresRegressor,
    PerceptronClassifier,
    SvmClassifier,
]
#: The settings in a report that scikit-learn calls something else.
_RENAMED = {
    "cost": "C",
    "intercept": "fit_intercept",
    "members": "n_estimators",
    "neighbors": "n_neighbors",
    "seed": "random_state",
}


def load(path: str | PathLike[str]) -> Any:
    """The fitted estimator in a file from `save`, `rp fit` or Rust. The file holds no code.

    Labels from `rp fit` become numbers or booleans if they all are, and the parameters are those
    in the model's report. A model that was fitted with `--impute mean` fills in NaN.
    """
    model = _native.Model.load(path)
    described = json.loads(model.describe())
    learner = described["report"]["learner"]
    kind = next((kind for kind in _ESTIMATORS if kind._learner == learner), None)
    if kind is None:
        raise ValueError(f"{path} holds a {learner!r} model, for which rp_learn has no estimator")

    record = json.loads(described["extra"].get(RECORD, "{}"))
    parameters = record.get("parameters") or _reported_parameters(described)
    if isinstance(parameters.get("class_weight"), list):
        parameters["class_weight"] = dict(parameters["class_weight"])
    estimator = kind()
    estimator.set_params(**{n: parameters[n] for n in estimator.get_params() if n in parameters})

    if isinstance(estimator, Classifier):
        names = described["classes"]
        estimator._adopt_classes(model, names, _labels.from_names(names, record.get("label_type")))
    if described["feature_names"] is not None:
        estimator.feature_names_in_ = np.array(described["feature_names"], dtype=object)
    estimator._adopt(model, parameters["random_state"], described["label_name"])
    return estimator


def _reported_parameters(described: Settings) -> Settings:
    """What a file from another program tells of the parameters. Some belong to other learners."""
    report = described["report"]
    found = {_RENAMED.get(name, name): _parsed(text) for name, text in report["settings"]}
    found["n_components"] = found["k"] = report["k"]
    found["standardized"] = described["standardized"]
    found["alpha"] = found.get("ridge", 0.0)
    found["loss"] = found.get("loss", "").replace("-", "_")
    found["class_weight"] = "balanced" if found.get("balanced") else None
    found.setdefault("random_state", json.loads(described["extra"].get("rp", "{}")).get("seed"))
    if projection := described["projection"]:
        found |= _family(projection["family"], projection["parameter"])
        found["random_state"] = projection["seed"]
    elif shown := re.fullmatch(r"(\S+) \(\D*(\d+)\D*\)", found.get("family", "")):
        found |= _family(shown[1], int(shown[2]))
    return found


def _family(name: str, parameter: int | None) -> Settings:
    return {"family": name, "one_in" if name == "very-sparse" else "nonzeros": parameter}


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
