"""Damaged tables give a result or an InputError, and nothing else."""

import io
import random
import re
from contextlib import suppress

import pytest
import xlsxwriter

from splicewire.errors import InputError
from splicewire.formats.expression import read_expression
from splicewire.formats.pairs import read_knockdowns, read_names, read_priors
from splicewire.formats.psi import read_psi
from splicewire.formats.rmats import read_rmats
from splicewire.formats.sheet import read_sheet
from splicewire.formats.study import read_study

READERS = [
    lambda path: read_psi([path], ["a"]),
    lambda path: read_study(path, path),
    read_expression,
    read_rmats,
    read_sheet,
    read_names,
    read_knockdowns,
    read_priors,
]
TABLES = [
    "event gene a b\nchr2:1-5:+ A 0.1 0.2\nB;SE:4:1-5:9-20:- B NA 1\nx_A_chr1_+_5_9_1_2_20_30 C 0 1\n",
    "event x y\ngene A B\na 0.1 20\nb 30 40\n",
    "A;A3:4:1-5:1-9:+ 0.5 -1\nB;RI:4:1:5-9:20:+ nan 1\n",
    "#1.3\n2 2 1 1\nid symbol a b\ndose na 5 10\n1 A 3 4\n1 B 5 6\nTotal  8 10\n",
    "GENE EVENT COORD FullCO COMPLEX a a-Q\nA HsaEX01 c:5-9 c:1,5-9,20 S 80 OK,S@8,2\n",
    "GeneID chr strand exonStart_0base exonEnd upstreamES upstreamEE downstreamES downstreamEE IC_SAMPLE_1 "
    "SC_SAMPLE_1 IncFormLen SkipFormLen IncLevel1 IncLevel2\nA 4 + 5 9 1 2 20 30 2,0 1,0 2 1 0.5,NA \n",
    "sample bam time knockdown batch age\na x 1h A 1 5\na y 1h A 1 5\nb z 0 control 2 6\n",
    "regulator event delta_psi weight start\nA x 0.5 2 7\nA y -0.5 3 9\n",
]
PIECES = [
    "",
    "",
    "\t",
    "\n",
    "\r",
    '"',
    ",",
    ";",
    " ",
    "#",
    "NA",
    "inf",
    "1e308",
    "-1",
    "9" * 30,
    "\u0663",
    "\xa0",
]
PIECES += ["\x1c", "\x85", "%", "'", "a", "gene", "sample", "Total", "^.*$", "*", "{}", "1,5", "\n\n", "\t\t"]


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.add_worksheet().write_column(0, 0, ["gene", "A", 2])
    return content.getvalue()


def damaged(chance):
    if chance.random() < 0.05:
        content = bytearray(workbook())
        content[chance.randrange(len(content))] = chance.randrange(256)
        return bytes(content)
    parts = re.split(r"([\t\n:,])", chance.choice(TABLES).replace(" ", "\t"))
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(parts))
        parts[start : start + chance.choice([0, 1, 1, 1, 2, 8, 99])] = [chance.choice(PIECES)]
    return "".join(parts).encode(chance.choice(["utf-8"] * 8 + ["utf-16", "cp1252"]), "replace")


@pytest.mark.parametrize("seed", range(3))
def test_only_input_errors_come_out(tmp_path, seed):
    chance, path, read = random.Random(seed), tmp_path / "table.txt", 0
    for _ in range(60):
        path.write_bytes(damaged(chance))
        for reader in READERS:
            with suppress(InputError):
                reader(path)
                read += 1
    assert 20 < read < 300
