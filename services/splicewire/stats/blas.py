"""Keeping BLAS to one thread while our own threads call it. Otherwise they fight over the cores."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

_lock, _limits = Lock(), ExitStack()
_callers = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the whole process's, so the last caller to leave restores it."""
    global _callers
    with _lock:
        if not _callers and os.environ.get("OPENBLAS_NUM_THREADS") != "1":
            from threadpoolctl import threadpool_limits

            _limits.enter_context(threadpool_limits(1, user_api="blas"))
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limits.close()
