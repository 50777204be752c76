"""Fast random projections and learning from them, as scikit-learn estimators.

>>> import numpy as np
>>> from rp_learn import RandomProjection
>>> RandomProjection(64, family="srht").fit_transform(np.ones((5, 1000))).shape
(5, 64)

`rp_learn.theory` says what a dimension guarantees, and `rp_learn.dask` works on Dask arrays.
"""

from . import theory
from ._analysis import diagnose, evaluate
from ._discriminants import AutoClassifier, EnsembleClassifier, FldClassifier
from ._halfspaces import ErmClassifier, FlipClassifier, PerceptronClassifier, SvmClassifier
from ._least_squares import AutoRegressor, LeastSquaresRegressor
from ._load import load
from ._native import __version__
from ._neighbors import KnnClassifier, NeighborSearch
from ._projection import RandomProjection
from ._recovery import basis_pursuit
from ._threads import get_threads, set_threads, thread_limit

__all__ = [
    "AutoClassifier",
    "AutoRegressor",
    "EnsembleClassifier",
    "ErmClassifier",
    "FldClassifier",
    "FlipClassifier",
    "KnnClassifier",
    "LeastSquaresRegressor",
    "NeighborSearch",
    "PerceptronClassifier",
    "RandomProjection",
    "SvmClassifier",
    "__version__",
    "basis_pursuit",
    "diagnose",
    "evaluate",
    "get_threads",
    "load",
    "set_threads",
    "theory",
    "thread_limit",
]
