"""Inflating BGZF, the series of small gzip members that a BAM file is, on threads."""

import io
import struct
from collections.abc import Callable, Iterator

import numpy as np
from isal import igzip, isal_zlib

from splicewire.errors import InputError
from splicewire.work import in_threads

END_MARKER = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_HEADER = struct.Struct("<4s6x6sH")
_MAGIC = (END_MARKER[:4], END_MARKER[10:16])
_SIZE = struct.Struct("<I")
_LARGEST_BLOCK = 1 << 16
_READ_BYTES = 1 << 20
_BATCH_BYTES = 6 << 20
_MOST_THREADS = 8  # more would only wait for the one thread that counts, and hold memory meanwhile


class DamagedError(InputError):
    """The bytes are not what the format allows. The message lacks the file's name."""


def is_bgzf(head: bytes) -> bool:
    return len(head) >= _HEADER.size and _HEADER.unpack_from(head)[:2] == _MAGIC


def inflated(read: Callable[[int], bytes], threads: int) -> Iterator[np.ndarray]:
    """The content of a BGZF stream, a few megabytes at a time."""
    return in_threads(_inflate, _batches(read), min(threads, _MOST_THREADS))


def _batches(read: Callable[[int], bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Runs of whole blocks, each with its place in the stream and its size once inflated."""
    data, offset = b"", 0
    while True:
        data += read(max(0, _READ_BYTES - len(data)))
        if not data:
            return
        end = size = 0
        while end + _HEADER.size <= len(data) and size < _BATCH_BYTES:
            magic, field, last = _HEADER.unpack_from(data, end)
            if (magic, field) != _MAGIC or last + 1 < len(END_MARKER):
                raise DamagedError(f"no compressed block starts at byte {offset + end:,}")
            if end + last >= len(data):
                break
            end += last + 1
            size += min(_SIZE.unpack_from(data, end - _SIZE.size)[0], _LARGEST_BLOCK)
        if not end:
            raise DamagedError(f"it ends inside the compressed block at byte {offset:,}")
        yield data[:end], offset, size
        data, offset = data[end:], offset + end


def _inflate(batch: tuple[bytes, int, int]) -> np.ndarray:
    data, offset, size = batch
    content = np.empty(size, np.uint8)
    problem = f"a compressed block between bytes {offset:,} and {offset + len(data):,} fails its checks"
    try:
        with igzip.open(io.BytesIO(data)) as stream:
            # Reading past the end makes it verify the last block's checksum too.
            if stream.readinto(content.data) < size or stream.read(1):
                raise DamagedError(problem)
    except (OSError, EOFError, isal_zlib.error) as error:
        raise DamagedError(problem) from error
    return content
