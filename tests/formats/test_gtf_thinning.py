"""Thinning must change nothing that the reader gives, errors included."""

import os
import random
import subprocess
import sys

import pytest

from splicewire.errors import InputError
from splicewire.formats import annotation, gtf_thinning
from splicewire.formats.text import read_bytes


def outcome(path, data, thin):
    """The rows or the message. The first piece, which is never thinned, is small."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(annotation, "read_chunks", lambda *_: [data[:2000], data[2000:90_000], data[90_000:]])
        patch.setattr(annotation, "_is_large", lambda _: thin)
        try:
            return annotation.read_annotation(path).rows()
        except InputError as error:
            return str(error)


def test_real_files(data):
    paths = [*data.glob("formats/annotation/*.gtf*"), *data.glob("reads/*/*.gtf")]
    assert len(paths) > 6
    for path in paths:
        text = read_bytes(path)
        assert outcome(path, text, True) == outcome(path, text, False)
    text, repeats = read_bytes(data / "reads/human_encode_bams/annotation.gtf"), bytearray()
    assert len(b"".join(gtf_thinning.thinned([text], 1, repeats))) < len(text) / 5
    assert len(repeats) == 12 * (146 - 15)


def damaged_files(count):
    chance = random.Random(0)
    line = '{}\ts\texon\t{}\t{}\t.\t{}\t.\tgene_id "g{}"; transcript_id "t{}"; exon_number {};\n'
    sound = [
        line.format(n // 40, n * 10 + 1, n * 10 + 5, "+-"[n // 35 % 2], n // 9, n // 4, n) for n in range(60)
    ]
    for _ in range(count):
        data = bytearray("".join(sound).encode())
        for _ in range(chance.randint(0, 4)):
            place = chance.randrange(2100, len(data))
            data[place : place + chance.randint(0, 2)] = chance.choice(
                [b"", *(b"%c" % c for c in b'\t\n"#; 09-E')]
            )
        yield bytes(data[: chance.choice([len(data), len(data) - chance.randrange(70)])])


def test_damaged_files(tmp_path):
    for data in damaged_files(150):
        assert outcome(tmp_path, data, True) == outcome(tmp_path, data, False)


def test_it_stays_in_bounds():
    """Without the compiler, an index out of bounds raises."""
    script = (
        "from tests.formats.test_gtf_thinning import damaged_files, gtf_thinning\n"
        "for data in damaged_files(150): list(gtf_thinning.thinned([data[2100:]], 1, bytearray()))"
    )
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment)
