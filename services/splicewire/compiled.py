"""Compiling kernels: once after installing, and so that they start quickly ever after."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from splicewire.work import COMPILER_LOG

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = numba.njit  # its annotations lack the options that leave out wrappers and reference counts
_ALWAYS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_log = logging.getLogger(COMPILER_LOG)


class _QuickCache(FunctionCache):
    """Loads machine code without first setting up the compiler, which takes a third of a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            if loaded := self._load_overload(sig, target_context):
                return loaded
        _log.info("Compiling for this processor, which is needed only once")
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next run's time
            super().save_overload(sig, data)


def _cached(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        dispatcher = _njit(nogil=True, **_ALWAYS, **options)(function)
        try:
            dispatcher._cache = _QuickCache(function)
        except RuntimeError:  # neither the package's folder nor the home folder can be written
            _log.info("Compiling; set NUMBA_CACHE_DIR to a folder that you can write, to do so only once")
        return dispatcher

    return decorate


# Without reference counts a kernel can make no array, but passing one is free.
kernel = _cached(_nrt=False)
summing_kernel = _cached(_nrt=False, fastmath={"reassoc", "contract"})
allocating_kernel = _cached()


def inlined(function: Function) -> Function:
    """A part of a kernel, which Python must not call. The cache notices changes only in the kernel's file."""
    return _njit(_nrt=False, forceinline=True, no_cpython_wrapper=True, **_ALWAYS)(function)


def words_at(data: np.ndarray) -> np.ndarray:
    """The eight bytes from each place as one integer, so that a kernel gets them with one load."""
    return np.ndarray(max(0, len(data) - 7), "<i8", data.data, strides=(1,))
