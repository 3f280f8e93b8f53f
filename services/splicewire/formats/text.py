"""Files as bytes or text, compressed or not."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

from xopen import xopen

from splicewire.errors import InputError, LimitError

MAX_BYTES = 4 * 2**30
_TRUSTED_CHUNKS = 128


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """A whole file, decompressed. `limit` applies after decompression."""
    chunks = read_chunks(path, limit)
    first = list(itertools.islice(chunks, _TRUSTED_CHUNKS))
    if len(first) == _TRUSTED_CHUNKS and path.is_file():
        for _ in read_chunks(
            path, limit
        ):  # refuse a small file that inflates past the limit before holding it
            pass
    return b"".join([*first, *chunks])


def read_chunks(path: Path, limit: int = MAX_BYTES) -> Iterator[bytes]:
    """A file in pieces, decompressed."""
    size = 0
    try:
        if path.stat().st_size > limit:
            raise _too_large(path, limit)
        with (
            path.open("rb") as file,
            open(
                file.fileno(), "rb", closefd=False
            ) as nameless,  # so that the content counts, not the extension
            xopen(nameless, "rb", threads=0) as stream,
        ):
            while chunk := stream.read(2**21):
                if (size := size + len(chunk)) > limit:
                    raise _too_large(path, limit)
                yield chunk
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from error
    except (LimitError, MemoryError):
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise InputError(f"{path} is damaged or cut short ({error}). Copy it again.") from error


def decode(data: bytes, path: Path) -> str:
    """Text in UTF-8, UTF-16 or the Western code page of Windows."""
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, steps=1)
    # The library ranks readings as prose, which tables are not. Valid Unicode is no accident.
    text = min(readings, key=lambda reading: reading.could_be_from_charset == ["cp1252"], default=None)
    if text is None:
        raise InputError(f"{path} is not text. Save it as UTF-8.")
    return str(text)


def _too_large(path: Path, limit: int) -> LimitError:
    return LimitError(f"{path} holds more than the limit of {limit / 2**30:g} GiB.")
