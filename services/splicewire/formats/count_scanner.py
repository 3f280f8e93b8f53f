"""A scanner for files of a name and some counts on each line, over twice as fast as a general parser.

It pays for loading the compiler only over hundreds of megabytes. It takes sound files alone, and leaves any
other to the general parser, which says what is wrong.
"""

from functools import lru_cache

import numpy as np
import polars as pl

from splicewire.compiled import kernel

_TAB, _NEWLINE, _ZERO = 9, 10, 48


def scan_counts(
    data: bytes, first: int, width: int, places: list[int]
) -> tuple[pl.Series, np.ndarray] | None:
    """From byte `first` on, column 0 as text and the columns at `places`, in order, as rows of integers."""
    if not data.endswith(b"\n"):  # this also ends every loop of the kernel
        return None
    text = np.frombuffer(data, dtype=np.uint8)[first:]
    slots = np.full(width, -1)
    slots[places] = np.arange(len(places))
    lines = np.count_nonzero(text == _NEWLINE)
    numbers, runs = np.empty((len(places), lines), dtype=np.int64), np.empty(lines, dtype=np.uint32)
    names = np.empty(len(text), dtype=np.uint8)
    size = _scan(text, slots, numbers, runs, names)
    return (_names(names[: size - 1].tobytes()).gather(runs), numbers) if size > 0 else None


@lru_cache(maxsize=4)  # each sample lists the same genes
def _names(joined: bytes) -> pl.Series:
    return pl.Series(joined.decode(errors="replace").split("\n"))


@kernel
def _scan(
    text: np.ndarray, slots: np.ndarray, numbers: np.ndarray, runs: np.ndarray, names: np.ndarray
) -> int:
    """Fills `names` with the name of each run of lines, and returns their length; or -1 at anything unusual."""
    # Unsigned positions spare numba its check for negative indices.
    one, at, size, last, run = np.uint64(1), np.uint64(0), np.uint64(0), np.uint64(0), -1
    for line in range(len(runs)):
        end, same = size, line > 0
        while text[at] > _NEWLINE:
            names[end] = text[at]
            same = same and names[last + end - size] == text[at]
            at, end = at + one, end + one
        if end == size:
            return -1
        if not (same and names[last + end - size] == _NEWLINE):
            names[end] = _NEWLINE
            last, size, run = size, end + one, run + 1
        runs[line] = run
        for slot in slots[1:]:
            if text[at] != _TAB:
                return -1
            start = at = at + one
            if slot < 0:
                while text[at] > _NEWLINE:
                    at += one
                continue
            value = np.int64(0)
            while _ZERO <= text[at] < _ZERO + 10:
                value = 10 * value + np.int64(text[at]) - _ZERO
                at += one
            if at == start or at - start > 9:
                return -1
            numbers[slot, line] = value
        if text[at] != _NEWLINE:
            return -1
        at += one
    return int(np.int64(size))
