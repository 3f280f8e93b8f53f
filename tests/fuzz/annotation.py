"""Fuzz the annotation reader and the events behind it: `python -m tests.fuzz.annotation -max_total_time=60`.

Most of the parsing is done by polars, whose branches atheris cannot see, so it starts from sound files and
edits them. Any outcome but a table or an InputError is a fault.
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from splicewire.errors import InputError
from splicewire.formats.annotation import read_annotation
from splicewire.model.matrix import Matrix
from splicewire.model.quantification import Measurements
from splicewire.quantification.quantify import quantify

FORMS = {"a": (100, 300, 500), "b": (100, 500), "c": (100, 400, 520)}
JUNCTIONS = Matrix([[30], [30], [20]], ["1:151-299", "1:351-499", "1:151-499"], ["sample"])
PIECES = [*(bytes([byte]) for byte in b'\t\n\r ";=,%#.-+0179\0\xff'), b"", b"exon", b"Parent=", b"9" * 11]


def sound_file(attributes, head=""):
    rows = (
        f"1\tx\texon\t{start}\t{start + 50}\t.\t+\t.\t{attributes.format(name)}\n"
        for name, starts in FORMS.items()
        for start in starts
    )
    return (head + "".join(rows)).encode()


SEEDS = [
    sound_file('gene_id "g"; transcript_id "{0}"; gene_name "n";'),
    sound_file('gene_id "{0}"; transcript_id "{0}";'),
    sound_file("Parent={0}", "".join(f"1\tx\tmRNA\t1\t999\t.\t+\t.\tID={name};Parent=g\n" for name in FORMS)),
]


def edited(data):
    """The first byte picks a file, and each further three an edit."""
    text = bytearray(SEEDS[data[0] % len(SEEDS)] if data else b"")
    for high, low, piece in zip(data[1::3], data[2::3], data[3::3], strict=False):
        place = (256 * high + low) % (len(text) + 1)
        text[place : place + 1 + piece // 128] = PIECES[piece % len(PIECES)]
    return text


def read(path, as_large):
    """In two chunks, since a large file is thinned from its second one on."""
    text = path.read_bytes()
    with (
        patch("splicewire.formats.annotation._is_large", return_value=as_large),
        patch("splicewire.formats.annotation.read_chunks", return_value=iter([text[:150], text[150:]])),
        suppress(InputError),
    ):
        return read_annotation(path)


def check(data, path):
    path.write_bytes(edited(data))
    exons, thinned = read(path, as_large=False), read(path, as_large=True)
    if exons is None:
        assert thinned is None
        return
    assert thinned is not None
    assert exons.equals(thinned)
    measurements = Measurements(exons, JUNCTIONS, JUNCTIONS)  # what the reader accepts must be a valid model
    with suppress(InputError):
        quantify(measurements)


if __name__ == "__main__":
    import atheris

    atheris.instrument_func(edited)
    with tempfile.TemporaryDirectory() as folder:
        atheris.Setup(
            [*sys.argv, "-max_len=25", "-len_control=0"], lambda data: check(data, Path(folder, "genes"))
        )
        atheris.Fuzz()
