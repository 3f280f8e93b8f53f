import bz2
import gzip
import lzma
import unicodedata

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from splicewire.errors import InputError, LimitError
from splicewire.formats import table as tables
from splicewire.formats.table import read_table
from splicewire.formats.text import read_bytes

CLEAN = "gene\tMüller\t001\tc\nnan\t0.5\t-1.25\t3\nna\tNA\t2\t4\n007\t1e-3\t\t5\n"
VALUES = [[0.5, -1.25, 3], [np.nan, 2, 4], [0.001, np.nan, 5]]
SAVED = {
    "clean": CLEAN.encode(),
    "compressed": gzip.compress(CLEAN.encode()),
    "commas": CLEAN.replace("\t", ",").encode(),
    "decimal commas": CLEAN.replace("\t", ";").replace(".", ",").encode(),
    "both marks": CLEAN.replace("0.5", "0,5").encode(),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "typeset minus": CLEAN.replace("-1.25", "\u22121.25").encode(),
    "title": ("Table S1\n\n" + CLEAN).encode(),
    "comments": ('# made by "x, y, z\n' + CLEAN + "# end\n").encode(),
    "empty rows": CLEAN.replace("\n", "\n\t\t\t\n\n").encode(),
    "quoted": ('"' + CLEAN.replace("\t", '","').replace("\n", '"\n"')[:-1]).encode(),
    "padded": CLEAN.replace("\t", " \t\xa0").replace("\n", "\t\n").encode(),
    "header again": CLEAN.replace("na\tNA", "gene\tMüller\t001\tc\nna\tNA").encode(),
    "total": (CLEAN + "Total\t0.501\t0.75\t12\n").encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(content, *known, **options):
        path = tmp_path / "table.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, known, **options)

    return read


@pytest.mark.parametrize("floats", [False, True])
@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(read, way, floats):
    table = read(SAVED[way], floats=floats)
    assert table.header == ["gene", "Müller", "001", "c"]
    assert table.names(0).to_list() == ["nan", "na", "007"]
    np.testing.assert_array_equal(table.numbers([1, 2, 3]), VALUES)


def test_unicode_is_not_taken_for_a_windows_code_page(read):
    assert read("a\tb\nx\t\u22120.013\ny\t\u22120.4\n").numbers([1]).tolist() == [[-0.013], [-0.4]]


def test_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "table.dat") as book:
        book.add_worksheet().write(0, 0, "Read me")
        sheet = book.add_worksheet()
        for place, row in enumerate([["Table 1"], [], ["gene", 1, "b"], ["nan", 0.5, 2], [7157, 1, 3]]):
            sheet.write_row(place, 1, row)
    table = read_table(tmp_path / "table.dat")
    assert (table.header, table.names(0).to_list()) == (["gene", "1", "b"], ["nan", "7157"])
    assert table.numbers([1, 2]).tolist() == [[0.5, 2], [1, 3]]


@pytest.mark.parametrize(("content", "header"), [("a b\nx 1 2\ny 3 4\n", "ab"), ("a\nx\t1\ny\t3\n", "a")])
def test_header_one_cell_short(read, content, header):
    assert read(content).header == ["", *header]


def test_sample_of_total_rna_stays(read):
    assert read("sample\ttime\nNucleus\t1\nCytosol\t1\nTotal\t1\n").cells.height == 3


def test_numeric_labels_stay_text_in_any_column(read):
    assert read("a\tb\tid\n1\t2\t007\n1\t2\t8\n", "id", floats=True).names(2).to_list() == ["007", "8"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("g\ta\tb\n\n" + "x\t1\t2\n" * 150 + "y\t1\tabout 2\n", 'line 153, column "b": "about 2" is not a'),
        ("g\ta\tb\n" + "x\t1\t2\n" * 150 + "y\t1\t2\t3\nz\t1\n", "line 152: more cells"),
        ('g\ta\tb\nx\t1\t2\n"y\t1\t2\nz\t1\t2\n', "line 3: a quotation mark is never closed"),
        ("g\ta\tb\nx\t1,234\t2\n", "decimal comma or a thousands separator"),
        ("g;a;b\n" + "x;1.234;847\n" * 8, "decimal point or a thousands separator"),
        ("g\ta\tb\nx\t0,5\t0.5\ny\t1,234\t1\n", "other cells have a point"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (b"BAM\1\0\0\0\xff\x81", "text"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, floats=True).numbers([1, 2])


def test_limits(read, tmp_path, monkeypatch):
    (tmp_path / "inflating.gz").write_bytes(gzip.compress(b"0" * 10_000))
    with pytest.raises(LimitError):
        read_bytes(tmp_path / "inflating.gz", limit=1000)
    monkeypatch.setattr(tables, "MAX_CELLS", 10)
    for way in ("clean", "empty rows"):
        with pytest.raises(LimitError, match="3 rows"):
            read(SAVED[way])


@given(st.lists(st.lists(st.sampled_from(["1.5", "NA", "", " 2 ", '"3"', "nan"]), min_size=3, max_size=4)))
def test_quick_and_careful_paths_agree(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("paths") / "table.tsv"
    lines = [
        "g\ta\tb\tc\td",
        *["x\t1\t2\t3\t4"] * 30,
        *("\t".join(["y", *row]) for row in rows),
        "z\t1\t2\t3\t4",
    ]
    found = []
    for gap in ("\n", "\n\n"):  # empty lines rule out the quick path
        path.write_text(gap.join(lines))
        table = read_table(path, floats=True)
        found.append((table.numbers([1, 2, 3, 4]), len(table.short_lines)))
    np.testing.assert_equal(*found)
    assert found[0][1] == sum(len(row) == 3 for row in rows)


def test_stray_cell_in_the_far_corner_of_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "table.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "gene")
        sheet.write("XFD1048576", "x")
    with pytest.raises(LimitError, match="stray cells"):
        read_table(tmp_path / "table.xlsx")


@pytest.mark.parametrize("name", ["table.tsv", "table.gz", "table.xlsx"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_extension_does_not_matter(tmp_path, name, compress):
    (tmp_path / name).write_bytes(compress(CLEAN.encode()))
    assert read_table(tmp_path / name).cells.shape == (3, 4)


def test_damaged_zstandard(read):
    with pytest.raises(InputError, match="damaged"):
        read(b"\x28\xb5\x2f\xfd" + b"damage" * 5)


def test_grouped_thousands_beside_symbols(read):
    with pytest.raises(InputError, match="thousands separator"):
        read("id;symbol;a;b\n" + "x;A;1.234;847\n" * 8, floats=True).numbers([2, 3])
