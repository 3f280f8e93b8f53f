"""Inflating BGZF, the series of small gzip members that a BAM file is, on threads."""

from collections.abc import Generator, Iterator
from io import BufferedIOBase
from typing import NamedTuple

import numpy as np
from isal import isal_zlib

from splicewire.compiled import kernel, words_at
from splicewire.errors import InputError
from splicewire.work import in_threads

END_MARKER = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
# Every block starts as that empty one does: gzip's mark, and later the extra field that ends with its length.
_GZIP, _FIELD = (int.from_bytes(part, "little") for part in (END_MARKER[:4], END_MARKER[10:16]))
_HEADER_BYTES = 18
_SMALLEST_BLOCK, _LARGEST_BLOCK = len(END_MARKER), 1 << 16
_READ_BYTES = 2 << 20
_BATCH_BYTES = 8 << 20
_MOST_THREADS = 4  # more would only wait for the one thread that counts, and hold memory meanwhile


class DamagedError(InputError):
    """The bytes are not what the format allows. The message lacks the file's name."""


class _Batch(NamedTuple):
    """A run of whole blocks at `offset` in the stream, and the room for their content, both in `buffer`."""

    buffer: np.ndarray
    blocks: memoryview
    content: np.ndarray
    offset: int


def is_bgzf(head: bytes) -> bool:
    return head[:4] == END_MARKER[:4] and head[10:16] == END_MARKER[10:16]


def inflated(stream: BufferedIOBase, threads: int) -> Generator[np.ndarray, None, None]:
    """The content of a BGZF stream, in pieces that are each valid until the next is asked for."""
    spare: list[np.ndarray] = []  # buffers are used again, since fresh memory costs page faults
    for batch in in_threads(_inflate, _batches(stream, spare), min(threads, _MOST_THREADS)):
        yield batch.content
        spare.append(batch.buffer)


def _batches(stream: BufferedIOBase, spare: list[np.ndarray]) -> Iterator[_Batch]:
    rest, offset = b"", 0
    while True:
        buffer = spare.pop() if spare else np.empty(_READ_BYTES + _BATCH_BYTES + _LARGEST_BLOCK, np.uint8)
        data = buffer[:_READ_BYTES].data
        data[: len(rest)] = rest
        filled = len(rest) + stream.readinto(data[len(rest) :])
        if not filled:
            return
        end, size, damaged = _whole_blocks(words_at(buffer), filled, _BATCH_BYTES)
        if damaged:
            raise DamagedError(f"no compressed block starts at byte {offset + end:,}")
        if not end:
            raise DamagedError(f"it ends inside the compressed block at byte {offset:,}")
        rest = bytes(data[end:filled])
        yield _Batch(buffer, data[:end], buffer[_READ_BYTES : _READ_BYTES + size], offset)
        offset += end


@kernel
def _whole_blocks(words: np.ndarray, filled: int, room: int) -> tuple[int, int, bool]:
    """Where the whole blocks end that about fill `room`, the size of their content, and whether damage follows."""
    end = size = 0
    while end + _HEADER_BYTES <= filled and size < room:
        extra = words[end + 10]
        length = 1 + ((extra >> 48) & 0xFFFF)
        if words[end] & 0xFFFFFFFF != _GZIP or extra & 0xFFFFFFFFFFFF != _FIELD or length < _SMALLEST_BLOCK:
            return end, size, True
        if end + length > filled:
            break
        end += length
        size += min(words[end - 4] & 0xFFFFFFFF, _LARGEST_BLOCK)
    return end, size, False


def _inflate(batch: _Batch) -> _Batch:
    _, data, content, offset = batch
    problem = f"a compressed block between bytes {offset:,} and {offset + len(data):,} fails its checks"
    try:
        # The reader behind isal's `open`, which given bytes needs no copy and takes the lock only once.
        stream = isal_zlib._GzipReader(data)  # type: ignore[arg-type]
        # Reading past the end makes it verify the last block's checksum too.
        if stream.readinto(content.data) < len(content) or stream.read(1):
            raise DamagedError(problem)
    except (OSError, EOFError, isal_zlib.error) as error:  # type: ignore[misc]
        raise DamagedError(problem) from error
    return batch
