"""Fuzz the BAM decoder and the counters behind it: `python -m tests.fuzz.bam_records -max_total_time=60`.

The kernels run as plain Python here, so that atheris sees their branches and a bad index raises.
"""

import os
import random
import struct
import sys
from contextlib import suppress

os.environ["NUMBA_DISABLE_JIT"] = "1"

import numpy as np
import polars as pl

from splicewire.errors import InputError
from splicewire.formats.alignments.features import FeatureCounter
from splicewire.formats.alignments.junctions import JunctionCounter
from splicewire.formats.alignments.mates import join_mates
from splicewire.formats.alignments.records import Records, References
from splicewire.model.assembly import annotated_introns
from splicewire.options.count import CountOptions

HEADER = b"BAM\1" + struct.pack("<iii2sii2si", 0, 2, 2, b"1", 1000, 2, b"2", 50)
EXONS = pl.DataFrame(
    {"chrom": "1", "start": [1, 301], "end": [200, 1000], "strand": "+", "transcript": "t", "gene": "g"}
)
FEATURES = FeatureCounter(
    EXONS, annotated_introns(EXONS), References(["1", "2"], np.array([0, 1001, 1052])), 5
)
OPTIONS = CountOptions()


def sound_record(flag, tags):
    body = struct.pack("<iiBBHHHiiii", 0, 180, 12, 255, 0, 3, flag, 2, 0, 180, 0) + b"a-read-name\0"
    body += struct.pack("<3I", 20 << 4, 100 << 4 | 3, 30 << 4) + b"\x11\x20\x20" + tags
    return struct.pack("<i", len(body)) + body


SOUND = b"".join(
    [
        sound_record(99, b"MDZ50\0jMBc\1\0\0\0\1NHC\1XSA+"),
        sound_record(147, b"tsA-NHi\1\0\0\0"),
        sound_record(256, b"NHS\2\0"),
    ]
)


def check(data):
    """`data` stands for a file's records, in two chunks, or else for its header too."""
    content = np.frombuffer(bytearray(data if data.startswith(b"BAM\1") else HEADER + data), np.uint8)
    chunks = iter(np.split(content, [len(content) * 2 // 3]))
    with suppress(InputError), np.errstate(over="ignore"):  # the name's hash is meant to wrap
        for fragments in join_mates(Records(chunks, OPTIONS), True):
            JunctionCounter(True).add(fragments)
            if content[: len(HEADER)].tobytes() == HEADER:
                FEATURES.add(fragments)


def mutations(count):
    chance = random.Random(0)
    for _ in range(count):
        data = bytearray(HEADER + SOUND)
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(len(data))] = chance.choice(
                [0, 1, 127, 128, 255, *b"BZ", chance.randrange(256)]
            )
        yield bytes(data)


if __name__ == "__main__":
    import tempfile
    from pathlib import Path

    import atheris

    for name, module in list(sys.modules.items()):
        if name.startswith("splicewire.formats.alignments."):
            for value in vars(module).values():
                if getattr(value, "__module__", None) == name and hasattr(value, "__code__"):
                    atheris.instrument_func(value)
    with tempfile.TemporaryDirectory() as corpus:
        Path(corpus, "records").write_bytes(SOUND)
        Path(corpus, "file").write_bytes(HEADER + SOUND)
        atheris.Setup([*sys.argv, corpus], check)
        atheris.Fuzz()
