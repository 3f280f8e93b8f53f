"""Joining the records of a fragment, in any order of the file and in bounded memory.

Mates that lie near each other in the file meet within a batch. The others, and multi-mapped reads, wait
in a temporary file, sorted into piles by their key, and meet at the end, a few piles at a time.
"""

import tempfile
from collections.abc import Generator, Iterable, Iterator
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np

from splicewire.compiled import kernel
from splicewire.formats.alignments.records import BLOCKS_SHIFT, FIRST, INFO, KEY, MULTI, SECOND

BATCH_ROWS = 1 << 16
_PILES = 256
_ROW_BYTES = 32
_DONE, _WAITING, _SHELVED = range(3)


class Fragments(NamedTuple):
    """All alignments of a multi-mapped read follow each other in one batch, each as a fragment of its own."""

    rows: np.ndarray
    mates: np.ndarray  # for each fragment, the first rows of its two records; -1 if there is no second
    orphans: int  # records whose mate should be in the file, but is not
    share_done: float | None  # of what has waited, once the file has been read


def join_mates(blocks: Iterable[np.ndarray], by_name: bool) -> Generator[Fragments, None, None]:
    """Without `by_name`, multi-mapped records need not meet, and do not wait."""
    with tempfile.SpooledTemporaryFile(64 * BATCH_ROWS) as file:
        shelf, batch, count = _Shelf(file), [], 0
        for part in blocks:
            batch.append(part)
            count += len(part)
            if count < BATCH_ROWS:
                continue
            rows = np.concatenate(batch)
            mates, states, _ = _pair(rows, not by_name)
            yield Fragments(rows, mates, 0, None)
            waiting = np.compress(states == _WAITING, rows, axis=0)
            crowded = len(waiting) > BATCH_ROWS // 2
            shelf.add(np.compress(states != _DONE if crowded else states == _SHELVED, rows, axis=0))
            batch, count = [] if crowded else [waiting], 0
        for part in batch:
            shelf.add(part)
        for rows, share in shelf.take():
            mates, _, orphans = _pair(rows, True)
            by_key = rows[:, KEY][mates[:, 0]].argsort()
            yield Fragments(rows, mates.take(by_key, axis=0), orphans, share)


class _Shelf:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._loose = [np.empty((0, 4), np.int64)]
        self._count = 0
        self._bounds: list[np.ndarray] = []  # for each write, the byte at which each pile starts

    def add(self, rows: np.ndarray) -> None:
        if len(rows):
            self._loose.append(rows)
            self._count += len(rows)
        if self._count >= 2 * BATCH_ROWS:
            self._write()

    def take(self) -> Iterator[tuple[np.ndarray, float]]:
        """Everything, in parts that share no key, each with the share given out so far."""
        self._write()
        parts = min(_PILES, 1 + self._file.tell() // (2 * BATCH_ROWS * _ROW_BYTES))
        for low, high in pairwise(np.linspace(0, _PILES, parts + 1).astype(int)):
            data = bytearray()
            for bounds in self._bounds:
                self._file.seek(bounds[low])
                data += self._file.read(bounds[high] - bounds[low])
            yield np.frombuffer(data, np.int64).reshape(-1, 4), high / _PILES

    def _write(self) -> None:
        rows = np.concatenate(self._loose)
        piles = (rows[:, KEY] >> 56).astype(np.uint8)
        sizes = np.bincount(piles, minlength=_PILES) * _ROW_BYTES
        self._bounds.append(self._file.tell() + np.append(0, np.cumsum(sizes)))
        # A stable sort keeps the rows of a record together.
        self._file.write(rows.take(np.argsort(piles, kind="stable"), axis=0).reshape(-1).data)
        self._loose, self._count = self._loose[:1], 0


def _pair(rows: np.ndarray, last: bool) -> tuple[np.ndarray, np.ndarray, int]:
    """The complete fragments, the state of each row, and the number of orphans.

    If this is the `last` chance to meet, a record without its mate is a fragment too.
    """
    slots = np.zeros(2 << len(rows).bit_length(), np.int32)
    tops, below = np.empty((2, len(rows)), np.int32)
    mates, states = np.empty((len(rows), 2), np.int32), np.zeros(len(rows), np.uint8)
    count, orphans = _match_keys(rows, last, slots, tops, below, mates, states)
    return mates[:count], states, orphans


@kernel
def _match_keys(
    rows: np.ndarray,
    last: bool,
    slots: np.ndarray,
    tops: np.ndarray,
    below: np.ndarray,
    mates: np.ndarray,
    states: np.ndarray,
) -> tuple[int, int]:
    """A hash table with open addressing. A slot holds one more than the first row seen with its key.

    At that row, `tops` holds a stack, linked through `below`, of the records that wait under the key, since
    names do repeat in merged files.
    """
    size = len(slots)
    count = row = orphans = 0
    while row < len(rows):
        key, info = rows[row, KEY], rows[row, INFO]
        if info & (FIRST | SECOND):
            slot = key & (size - 1)
            while slots[slot] and rows[slots[slot] - 1, KEY] != key:
                slot = (slot + 1) & (size - 1)
            if not slots[slot]:
                slots[slot], tops[row] = row + 1, -1
            owner = slots[slot] - 1
            top = tops[owner]
            if top >= 0 and (rows[top, INFO] ^ info) & FIRST:
                tops[owner], states[top] = below[top], _DONE
                mates[count, 0], mates[count, 1] = (row, top) if info & FIRST else (top, row)
                count += 1
            else:
                tops[owner], below[row], states[row] = row, top, _WAITING
        elif info & MULTI and not last:
            states[row] = _SHELVED
        else:
            mates[count, 0], mates[count, 1] = row, -1
            count += 1
        row += info >> BLOCKS_SHIFT
    row = 0
    while row < len(rows):
        end = row + (rows[row, INFO] >> BLOCKS_SHIFT)
        if last and states[row] == _WAITING:
            mates[count, 0], mates[count, 1] = row, -1
            count, orphans, states[row] = count + 1, orphans + 1, _DONE
        for later in range(row + 1, end):
            states[later] = states[row]
        row = end
    return count, orphans
