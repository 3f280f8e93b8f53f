"""Opening a BAM, CRAM or SAM file as one stream of BAM bytes. htslib converts the last two."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np

from splicewire.errors import InputError
from splicewire.formats.alignments.bgzf import END_MARKER, DamagedError, inflated, is_bgzf

# All but the bases, their qualities and the read group: without those, htslib never looks for the reference.
_CRAM_FIELDS = ("--input-fmt-option", "required_fields=0x8ff", "--input-fmt-option", "decode_md=0")
_CONVERT = """
import sys, pysam
try:
    pysam.samtools.view(*sys.argv[1:], catch_stdout=False)
except pysam.SamtoolsError as error:
    sys.exit(error.value.partition("stderr=")[2])
"""


class Source:
    """An open file, which is read once, and checksummed on the way."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self._stream = stream
        self._digest = hashlib.sha256()
        self._size = os.fstat(stream.fileno()).st_size
        self._done = 0
        head = os.pread(stream.fileno(), 1 << 16, 0)
        tail = os.pread(stream.fileno(), 38, max(0, self._size - 38))
        self.format = _format(path, head)
        if missing := _missing_end(self.format, head, tail):
            raise InputError(f"{path} is truncated: {missing}. Copy it or make it again.")

    @property
    def checksum(self) -> str:
        return "sha256:" + self._digest.hexdigest()

    @property
    def share_done(self) -> float:
        return min(1.0, self._done / self._size)

    def read(self, count: int) -> bytes:
        data = self._stream.read(count)
        self._digest.update(data)
        self._done += len(data)
        return data

    def chunks(self, threads: int) -> Iterator[np.ndarray]:
        """The header and the records, as BAM encodes them."""
        yield from inflated(self.read, threads) if self.format == "BAM" else self._converted(threads)

    def _converted(self, threads: int) -> Iterator[np.ndarray]:
        """htslib runs in a process of its own, since it is set up through the environment and can abort."""
        with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as log:
            reading, writing = os.pipe()
            words = [
                "-u",
                "--no-PG",
                "-@",
                str(threads - 1),
                *(_CRAM_FIELDS if self.format == "CRAM" else ()),
            ]
            with open(reading, "rb") as output, open(writing, "wb") as unused, ThreadPoolExecutor(1) as pool:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _CONVERT, *words, "-o", f"/dev/fd/{writing}", "-"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    pass_fds=[writing],
                    env={**os.environ, "REF_PATH": empty, "REF_CACHE": empty, "TMPDIR": empty},
                )
                try:
                    unused.close()
                    feeding = pool.submit(self._feed, process.stdin)
                    yield from inflated(output.read, 1)
                    feeding.result()
                    if process.wait():
                        log.seek(0)
                        raise DamagedError(_complaint(log.read(2000)))
                finally:
                    process.kill()
                    process.wait()

    def _feed(self, pipe: IO[bytes] | None) -> None:
        assert pipe
        with suppress(BrokenPipeError), pipe:
            while data := self.read(1 << 20):
                pipe.write(data)


@contextmanager
def open_alignments(path: Path, threads: int) -> Iterator[tuple[Source, Iterator[np.ndarray]]]:
    """The file and its chunks. Damage that is found inside the block is reported under the file's name."""
    if not path.is_file():
        problem = "is not a regular file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}. Give a BAM, CRAM or SAM file.")
    with path.open("rb") as stream:
        source = Source(path, stream)
        try:
            with closing(source.chunks(threads)) as chunks:
                yield source, chunks
        except DamagedError as error:
            raise InputError(f"{path} is corrupt or truncated: {error}. Copy it or make it again.") from error


def _format(path: Path, head: bytes) -> str:
    """Only what looks like SAM or CRAM goes to htslib, which would follow the addresses in some other formats."""
    if not head:
        raise InputError(f"{path} is empty, so it has no usable reads.")
    if head.startswith(b"CRAM"):
        return "CRAM"
    text = head
    if head.startswith(END_MARKER[:2]):
        try:
            text = zlib.decompressobj(wbits=31).decompress(head, 4)
        except zlib.error:
            raise InputError(f"{path} is corrupt: its first block cannot be inflated.") from None
    if is_bgzf(head) and b"BAM\1".startswith(text):
        return "BAM"
    if text.startswith((b"@HD\t", b"@SQ\t", b"@RG\t", b"@PG\t", b"@CO\t")):
        return "SAM"
    raise InputError(
        f"{path} is not a BAM, CRAM or SAM file with a header. Reads must be aligned first, and "
        "`samtools view` keeps the header only with -h."
    )


def _missing_end(kind: str, head: bytes, tail: bytes) -> str | None:
    """A file that is cut between two blocks reads without a fault: only its end marker shows the loss."""
    if kind == "CRAM":
        return None if b"EOF" in tail else "it lacks the container that ends a CRAM file"
    if is_bgzf(head):
        return None if tail.endswith(END_MARKER) else f"it lacks the empty block that ends a {kind} file"
    return "its last line has no line end" if head.startswith(b"@") and not tail.endswith(b"\n") else None


def _complaint(log: bytes) -> str:
    lines = re.sub(r"(?m)^(\[.*?\]|samtools view:) *", "", log.decode(errors="replace")).strip().splitlines()
    return f"htslib cannot read it ({'; '.join(lines[:3]) or 'it stopped without a message'})"
