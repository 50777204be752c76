import json
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn import metrics

import rp_learn as rl


@pytest.fixture
def patients(rng):
    ids = np.repeat(np.arange(40), 3)
    X = rng.normal(size=(40, 30))[ids] + 0.1 * rng.normal(size=(120, 30))
    return X, ids % 2, np.array([f"p{at}" for at in ids])


@pytest.mark.parametrize("classes", [2, 3])
def test_the_metrics_are_those_of_scikit_learn(problem, classes):
    X, y = problem(classes, rows=90, features=4)
    found = rl.evaluate(X, y, [rl.FldClassifier(), rl.KnnClassifier(n_neighbors=4)], splits=7)
    for result in found.results:
        tests = result.predictions
        truth = y[tests.row]
        assert_array_equal(result.confusion, metrics.confusion_matrix(truth, tests.prediction))
        recall = metrics.recall_score(truth, tests.prediction, average=None)
        assert_allclose([result.recall[name] for name in found.classes], recall)
        assert result.balanced_error == pytest.approx(1 - recall.mean())
        areas = [
            metrics.roc_auc_score(truth[tests.split == at] == name, scores[tests.split == at])
            for at in range(7)
            for name, scores in zip(found.classes[::-1], tests.scores.T[::-1], strict=False)
        ]
        assert result.auc == pytest.approx(np.mean(areas))
        interval = binomtest(int(result.error * found.tested + 0.5), found.tested).proportion_ci()
        assert_allclose(result.interval, interval)


def test_r_squared_is_that_of_scikit_learn_and_features_have_their_names(rng):
    X = pd.DataFrame(rng.normal(size=(50, 30))).add_prefix("g")
    y = 3 * X.g7.to_numpy() + rng.normal(size=50)
    result = rl.evaluate(X, y, permutations=9, splits=4).results[0]
    tests = result.predictions
    assert result.r_squared == pytest.approx(metrics.r2_score(y[tests.row], tests.prediction))
    assert (result.top_features[0].feature, result.permutation_p) == ("g7", 0.1)


def test_groups_reach_every_split(patients):
    X, y, names = patients
    given = rl.evaluate(X, y, rl.KnnClassifier(), groups=names, folds=5)
    assert given.groups == 40 and given.results[0].error > 0.25
    with pytest.warns(UserWarning, match="near-copies.*groups="):
        assert (
            rl.evaluate(X, y, rl.KnnClassifier(), folds=5).results[0].error
            == given.results[0].error
        )
    assert rl.diagnose(X, y, groups=pd.Series(names)).groups == 40
    assert rl.AutoRegressor().fit(X, y + 0.5, groups=np.arange(120) // 6).report_["groups"] == 20
    assert rl.AutoClassifier().fit(X, y, groups=list(names)).report_["groups"] == 40
    for bad, cause in (names[1:], "119 rows"), ([None, *names[1:]], "missing"), (X, "shape"):
        with pytest.raises(ValueError, match=cause):
            rl.AutoClassifier().fit(X, y, groups=bad)


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_those_of_the_command(problem, rp, tmp_path, classes):
    X, y = problem(classes)
    model = rl.AutoClassifier(random_state=0).fit(X, y)
    model.save(tmp_path / "m.rp")
    np.save(tmp_path / "x.npy", X)
    chances = model.predict_proba(X)
    assert_array_equal(model.classes_[chances.argmax(axis=1)], model.predict(X))
    assert_allclose(
        json.loads(rp("predict m.rp x.npy --probabilities --json"))["probabilities"], chances
    )
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), chances)
    assert not hasattr(rl.SvmClassifier().fit(X, y), "predict_proba")


def test_intervals_are_those_of_the_command(rng, rp, tmp_path):
    X = rng.normal(size=(40, 5))
    model = rl.AutoRegressor().fit(X, X[:, 0] + rng.normal(size=40))
    model.save(tmp_path / "m.rp")
    np.save(tmp_path / "x.npy", X)
    found = json.loads(rp("predict m.rp x.npy --interval 0.8 --json"))
    assert_allclose(model.predict_interval(X, 0.8), found["intervals"])
    with pytest.raises(ValueError, match="40 held-out rows"):
        model.predict_interval(X, 0.99)


def test_unusual_rows_and_absent_features_give_warnings(problem):
    X, y = problem()
    frame = pd.DataFrame(X).add_prefix("g")
    model = rl.AutoClassifier(impute="mean", random_state=0).fit(frame, y)
    with warnings.catch_warnings(action="error"):
        model.predict(frame)
    with pytest.warns(UserWarning, match="another scale"):
        model.predict(frame * 100)
    assert model.unusual_rows(frame.mul(np.where(frame.index == 5, 100, 1), axis=0)).tolist() == [5]
    with pytest.warns(UserWarning, match="'g3'.*% of the model's weight"):
        scores = model.decision_function(frame.drop(columns="g3"))
    assert_array_equal(scores, model.decision_function(frame.assign(g3=np.nan)))
    with pytest.raises(ValueError, match="too many"):
        model.predict(frame.iloc[:, :10])


def test_a_column_in_other_units_is_named():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(100, 10, size=(200, 25))).add_prefix("lab")
    model = rl.AutoClassifier(random_state=0).fit(frame, frame.lab3 + rng.normal(0, 5, 200) > 100)
    with pytest.warns(UserWarning, match="another scale, above all in feature 'lab3'"):
        model.predict(frame.assign(lab3=frame.lab3 / 18))


def test_nan_among_text_labels_is_no_class():
    X, y = np.arange(24.0).reshape(12, 2) % 5, ["a", "b", np.nan] * 4
    for call in rl.FldClassifier().fit, rl.evaluate, rl.diagnose:
        with pytest.raises(ValueError, match="the label of row 2 is missing"):
            call(X, y)
