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
_LINUX = sys.platform == "linux"


def limit_memory(size: int) -> int | None:
    """Have the kernel refuse allocations past `size` bytes. Returns the use at which to stop calls."""
    if not _LINUX:
        return None
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    size = size if hard == resource.RLIM_INFINITY else min(size, hard)
    resource.setrlimit(resource.RLIMIT_DATA, (size, hard))
    return int(size * _STOPPING_SHARE)


def memory_in_use() -> int:
    """The resident bytes."""
    return int(Path("/proc/self/statm").read_bytes().split()[1]) * mmap.PAGESIZE


def release_memory() -> None:
    """A failed call's arrays hang on its traceback, and glibc keeps freed blocks until it is asked."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
