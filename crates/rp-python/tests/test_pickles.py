"""Pickles from earlier releases. Run this file to write the missing ones; none is ever replaced."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import rp_learn as rl

FOLDER = Path(__file__).parent / "pickles"
#: The first pickle of each class is in that folder, and those of later releases below it.
FOLDERS = [FOLDER, FOLDER / "0.2.0"]
NAMES = [name for name in rl.__all__ if name[0].isupper()]
X = np.sin(np.arange(24 * 10.0).reshape(24, 10) ** 2) + np.arange(24)[:, np.newaxis] % 2
Y = np.arange(24) % 2


def answers(estimator):
    if isinstance(estimator, rl.NeighborSearch):
        return estimator.kneighbors(X + 0.1)[0]
    if isinstance(estimator, rl.RandomProjection):
        return estimator.transform(X + 0.1)
    return getattr(estimator, "decision_function", estimator.predict)(X + 0.1)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("name", NAMES)
def test_an_earlier_pickle_answers_as_it_did_and_can_be_fitted_again(name, folder):
    stored = (folder / f"{name}.pickle").read_bytes()
    if b"numpy._core" in stored and np.__version__.startswith("1."):
        pytest.skip("NumPy 1 cannot read the arrays that NumPy 2 pickled")
    estimator, expected = pickle.loads(stored)
    assert_allclose(answers(estimator), expected, rtol=1e-12, atol=1e-12)
    assert answers(clone(estimator).fit(X, Y)).shape == np.shape(expected)


if __name__ == "__main__":
    for name in NAMES:
        if not (path := FOLDERS[-1] / f"{name}.pickle").exists():
            estimator = getattr(rl, name)()
            wanted = {"n_components": 3, "random_state": 0}
            estimator.set_params(**{k: v for k, v in wanted.items() if k in estimator.get_params()})
            path.write_bytes(pickle.dumps((estimator.fit(X, Y), answers(estimator).tolist()), 5))
