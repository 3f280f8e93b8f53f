"""Compiling kernels so that they start quickly."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import config, njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _QuickCache(FunctionCache):
    """Loads machine code without first setting up the compiler, which takes a third of a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Function) -> Function:
    """Like `njit(cache=True, nogil=True)`, for a function that makes no array and so counts no references."""
    dispatcher = njit(nogil=True, _nrt=False)(function)
    if not config.DISABLE_JIT:
        dispatcher._cache = _QuickCache(function)
    return dispatcher


def words_at(data: np.ndarray) -> np.ndarray:
    """The eight bytes from each place as one integer, so that a kernel gets them with one load."""
    return np.ndarray(max(0, len(data) - 7), "<i8", data.data, strides=(1,))


def helper(function: Function) -> Function:
    """A part of a kernel, which must be in the same file for the cache to notice its changes."""
    return njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)
