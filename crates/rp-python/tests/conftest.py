import os
import subprocess

import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def problem(rng):
    """Makes overlapping classes in unequal units, whose labels first appear out of order."""

    def make(classes=2, rows=60, features=20):
        places = (np.arange(rows) + 1) % classes
        X = rng.normal(size=(rows, features)) + 0.7 * rng.normal(size=(classes, features))[places]
        return X * rng.uniform(0.5, 2, features) + 1, np.array(["a", "b", "c"])[places]

    return make


@pytest.fixture
def rp(tmp_path):
    """Runs the command-line tool in the test's folder: RP names it, or else it is on the path."""

    def run(arguments):
        command = [os.environ.get("RP", "rp"), *arguments.split()]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
