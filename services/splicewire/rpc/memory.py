"""Holds a server to its limit on memory, and hands back what it has freed. Linux only; elsewhere, nothing."""

import ctypes
import gc
import mmap
import resource
import sys
from pathlib import Path

# Calls are stopped at this share of the limit, because an allocation that the kernel refuses is an error
# in numpy, but ends the process in some other libraries.
_STOPPING_SHARE = 0.8
_M_ARENA_MAX = -8  # from malloc.h


def limit_memory(size: int) -> int | None:
    """Have the kernel refuse allocations past `size` bytes. Returns the use at which to stop calls."""
    if sys.platform != "linux":
        return None
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    size = size if hard == resource.RLIM_INFINITY else min(size, hard)
    resource.setrlimit(resource.RLIMIT_DATA, (size, hard))
    return int(size * _STOPPING_SHARE)


def memory_in_use() -> int:
    """The resident bytes."""
    return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE


def use_one_heap() -> None:
    """Call before threads start. glibc would give each a heap, whose free end it does not return."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """Cycles wait for a collection, and glibc keeps freed blocks until it is asked."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
