"""Opening a BAM, CRAM or SAM file as one stream of BAM bytes. htslib converts the last two."""

import os
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

import numpy as np

from splicewire.errors import InputError, LimitError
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


class Source(NamedTuple):
    format: str
    chunks: Iterator[np.ndarray]  # the header and the records, as BAM encodes them
    share_done: Callable[[], float]


@contextmanager
def open_alignments(path: Path, threads: int) -> Iterator[Source]:
    """Damage that is found inside the block is reported under the file's name."""
    with path.open("rb") as stream:
        descriptor, size = stream.fileno(), path.stat().st_size
        head, tail = os.pread(descriptor, 1 << 16, 0), os.pread(descriptor, 38, max(0, size - 38))
        kind = _format(path, head)
        if missing := _missing_end(kind, head, tail):
            raise InputError(f"{path} is truncated: {missing}. Copy it or make it again.")
        chunks = inflated(stream, threads) if kind == "BAM" else _converted(stream, kind, threads)
        try:
            with closing(chunks):
                yield Source(kind, chunks, lambda: min(1.0, os.lseek(descriptor, 0, os.SEEK_CUR) / size))
        except DamagedError as error:
            raise InputError(f"{path} is corrupt or truncated: {error}. Copy it or make it again.") from error
        except LimitError as error:
            raise LimitError(f"{path}: {error}") from error


def _converted(stream: BufferedReader, kind: str, threads: int) -> Generator[np.ndarray, None, None]:
    """htslib runs in a process of its own, since it is set up through the environment and can abort."""
    spare = max(0, threads - 2)  # it takes one thread itself, and so does the counting
    words = ["-u", "--no-PG", f"-@{spare}", *(_CRAM_FIELDS if kind == "CRAM" else ())]
    reading, writing = os.pipe()
    with (
        os.fdopen(reading, "rb") as output,
        os.fdopen(writing, "wb") as our_copy,
        tempfile.TemporaryDirectory() as empty,
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-P", "-c", _CONVERT, *words, "-o", f"/dev/fd/{writing}", "-"],
            stdin=stream,
            stdout=subprocess.DEVNULL,
            stderr=log,
            pass_fds=[writing],
            env={**os.environ, "REF_PATH": empty, "REF_CACHE": empty, "TMPDIR": empty},
        ) as process,
    ):
        try:
            our_copy.close()
            yield from inflated(output, 1)
            if process.wait():
                log.seek(0)
                raise DamagedError(_complaint(log.read(2000)))
        finally:
            process.kill()


def _format(path: Path, head: bytes) -> str:
    """Only what looks like SAM or CRAM goes to htslib, which follows addresses in some other formats."""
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
