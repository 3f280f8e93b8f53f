"""Inflating BGZF, the series of small gzip members that a BAM file is, on threads."""

import struct
from collections.abc import Generator, Iterator
from io import BufferedIOBase
from typing import NamedTuple

import numpy as np
from isal import isal_zlib

from splicewire.errors import InputError
from splicewire.work import in_threads

END_MARKER = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_HEADER = struct.Struct("<4s6x6sH")
_MAGIC = (END_MARKER[:4], END_MARKER[10:16])
_SIZE = struct.Struct("<I")
_LARGEST_BLOCK = 1 << 16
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
    return len(head) >= _HEADER.size and _HEADER.unpack_from(head)[:2] == _MAGIC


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
        end = size = 0
        while end + _HEADER.size <= filled and size < _BATCH_BYTES:
            magic, field, last = _HEADER.unpack_from(data, end)
            if (magic, field) != _MAGIC or last + 1 < len(END_MARKER):
                raise DamagedError(f"no compressed block starts at byte {offset + end:,}")
            if end + last >= filled:
                break
            end += last + 1
            size += min(_SIZE.unpack_from(data, end - _SIZE.size)[0], _LARGEST_BLOCK)
        if not end:
            raise DamagedError(f"it ends inside the compressed block at byte {offset:,}")
        rest = bytes(data[end:filled])
        yield _Batch(buffer, data[:end], buffer[_READ_BYTES : _READ_BYTES + size], offset)
        offset += end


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
