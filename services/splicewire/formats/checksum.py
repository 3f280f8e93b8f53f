"""Checksums of large files, made beside the work that reads them. It imports nothing heavy."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from splicewire.errors import InputError


@contextmanager
def checksum_meanwhile(path: Path) -> Iterator[Future[str]]:
    """The file's SHA-256, from a thread that stops when the block ends."""
    if not path.is_file():
        raise InputError(f"{path} {'is not a regular file' if path.exists() else 'does not exist'}.")
    stop = Event()

    def compute() -> str:
        # Large pieces, since the thread waits for the interpreter's lock after each.
        digest, piece = hashlib.sha256(), memoryview(bytearray(min(1 << 23, path.stat().st_size)))
        with path.open("rb") as stream:
            while not stop.is_set() and (size := stream.readinto(piece)):
                digest.update(piece[:size])
        return "sha256:" + digest.hexdigest()

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(compute)
        finally:
            stop.set()
