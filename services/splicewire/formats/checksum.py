"""Checksums of files. It imports nothing heavy."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import NamedTuple

from splicewire.errors import InputError


class Checksummed(NamedTuple):
    """An input file whose checksum is already known."""

    path: Path
    checksum: str


def checksum(path: Path, stop: Event | None = None) -> str:
    # Large pieces, since a thread waits for the interpreter's lock after each.
    digest, piece = hashlib.sha256(), memoryview(bytearray(min(1 << 23, path.stat().st_size)))
    with path.open("rb") as stream:
        while not (stop and stop.is_set()) and (size := stream.readinto(piece)):
            digest.update(piece[:size])
    return "sha256:" + digest.hexdigest()


@contextmanager
def checksum_meanwhile(path: Path) -> Iterator[Future[str]]:
    """The file's checksum, from a thread that stops when the block ends."""
    if not path.is_file():
        raise InputError(f"{path} {'is not a regular file' if path.exists() else 'does not exist'}.")
    stop = Event()
    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(checksum, path, stop)
        finally:
            stop.set()
