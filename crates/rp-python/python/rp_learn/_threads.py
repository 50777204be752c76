"""How many threads a call may use. The number never changes a bit of a result."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral

from sklearn.utils import check_scalar

from . import _native

_MOST = 1024
_PROCESSORS = _native.processors()

_process_limit: int | None = None
_block_limit: ContextVar[int | None] = ContextVar("rp_learn_threads", default=None)


def get_threads() -> int:
    """The number of threads that a call made here would use.

    It is the first that is set of `thread_limit`, `set_threads`, RAYON_NUM_THREADS and
    OMP_NUM_THREADS (which joblib sets in its workers), or else one for each processor.
    """
    if limit := _block_limit.get() or _process_limit:
        return limit
    for name in "RAYON_NUM_THREADS", "OMP_NUM_THREADS":
        text = os.environ.get(name, "")
        if text.isdecimal() and int(text) > 0:
            return min(int(text), _MOST)
    return _PROCESSORS


def set_threads(threads: int | None) -> None:
    """Sets the number of threads for the whole process. None restores the default."""
    global _process_limit
    _process_limit = None if threads is None else _checked(threads)


@contextmanager
def thread_limit(threads: int) -> Iterator[None]:
    """Sets the number of threads for the calls that this thread makes within a `with` block."""
    token = _block_limit.set(_checked(threads))
    try:
        yield
    finally:
        _block_limit.reset(token)


def _checked(threads: int) -> int:
    return int(check_scalar(threads, "threads", Integral, min_val=1, max_val=_MOST))
