import gzip

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from splicewire.errors import InputError
from splicewire.formats import count_scanner
from splicewire.formats.probes import read_probes
from splicewire.formats.sample_counts import RowFile, read_gene_counts, read_junctions

STAR = "2L\t101\t200\t1\t1\t1\t7\t3\t38\n"
BED = "2L\t80\t230\tJUNC1\t7\t?\t80\t230\t255,0,0\t2\t20,30\t0,120\n"


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "file"

    return saved


@pytest.mark.parametrize(
    "text",
    [
        STAR,
        STAR.strip(),
        gzip.compress(STAR.encode()),
        "\ufeff" + STAR.replace("\n", "\r\n") + "\r\n",
        BED,
        'track name=junctions description="TopHat"\n' + BED,
        "chrom\tstart\tend\tstrand\tunique\tmulti\n2L\t101\t200\t.\t7\t3\n",
        "chrom\tstart\tend\tname\tscore\tstrand\tsplice_site\n2L\t100\t201\tJUNC1\t7\t+\tGT-AG\n",
    ],
)
def test_every_format_gives_the_same_intron(saved, text):
    assert read_junctions(RowFile(saved(text))).rows() == [("2L", 101, 200, 7)]


def test_multi_mapped_reads_are_added_on_request(saved):
    assert read_junctions(RowFile(saved(STAR)), multi=True)["reads"].to_list() == [10]


def test_real_regtools_files_of_both_kinds_give_introns_with_their_motif(data):
    folder = data / "oracles/regtools"
    genome = "".join((folder / "test_chr22.fa").read_text().splitlines()[1:]).upper()
    extracted = read_junctions(RowFile(folder / "test_hcc1395_junctions.bed"))
    motifs = [genome[start - 1 : start + 1] + genome[end - 2 : end] for _, start, end, _ in extracted.rows()]
    assert sum(motif in ("GTAG", "CTAC") for motif in motifs) > 0.9 * len(motifs)
    assert sorted(read_junctions(RowFile(folder / "expected-annotate.out")).rows()) == sorted(
        extracted.rows()
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no usable reads"),
        ("gene\t1\t2\t3\n", "not a junction file"),
        (STAR + STAR[:-6], "middle of a line"),
        (STAR + STAR.replace("\t7", "\tx"), "line 2: a value is missing or is not a number"),
        (STAR + STAR.replace("\t7", "\t-7"), "line 2: `unique` is out of range"),
        (STAR + STAR.replace("200", "100"), "line 2: the intron must"),
        (BED.replace("20,30", "20,5,30"), "line 1: a junction must have two blocks"),
    ],
)
def test_bad_junction_files(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_junctions(RowFile(saved(text)))


def test_the_scanner_takes_sound_files(data):
    text = (data / "formats/star/made_here/GSM461177.SJ.out.tab").read_bytes()
    names, numbers = count_scanner.scan_counts(text, 0, 9, [1, 6])
    rows = [line.split("\t") for line in text.decode().splitlines()]
    assert list(zip(names, *numbers.tolist(), strict=True)) == [
        (row[0], int(row[1]), int(row[6])) for row in rows
    ]


@settings(max_examples=60)
@example(True, [])
@given(st.booleans(), st.lists(st.tuples(st.integers(0, 120), st.text("\t\n\r2L-9", max_size=2)), max_size=3))
def test_the_scanner_agrees_with_the_general_parser_and_stays_in_bounds(tmp_path_factory, is_star, edits):
    def outcome(**how):
        try:
            return read_junctions(RowFile(path, **how)).rows()
        except InputError as error:
            return str(error)

    head, line = ("", STAR[2:]) if is_star else ("chrom\tstart\tend\tunique\tmulti\n", "\t5\t9\t1\t0\n")
    text = head + "".join(chrom + line for chrom in ("2L", "2L", "2", "2LHet"))
    for place, replacement in edits:
        text = text[:place] + replacement + text[place + 1 :]
    path = tmp_path_factory.getbasetemp() / "scanned"
    path.write_bytes(text.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(count_scanner, "_scan", count_scanner._scan.py_func)  # here a bad index raises
        assert outcome(one_of_many=True) == outcome()
    assert outcome(one_of_many=True) == outcome()


def test_the_totals_of_star_are_not_genes(saved):
    totals = "".join(
        f"N_{name}\t9\t9\t9\n" for name in ("unmapped", "multimapping", "noFeature", "ambiguous")
    )
    genes = read_gene_counts(RowFile(saved(totals + "nan\t5\t1\t4\nNA\t2\t0\t2\n001\t0\t0\t0\n")))
    assert genes.rows() == [("nan", 5, 1, 4), ("NA", 2, 0, 2), ("001", 0, 0, 0)]
    with pytest.raises(InputError, match="not a file of gene counts"):
        read_gene_counts(RowFile(saved(STAR)))


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("2L\t139\t-2\n2L\t101\t1.5\n", 1),
        ("2L 101  1\r\n2L 101 2\r\n2L 139 -2\r\n", 1),
        ("track type=bedGraph\n2L\t100\t125\t1.5\n2L\t138\t163\t-2\n", 25),
        ("track type=wiggle_0\nvariableStep chrom=2L span=25\n101 1.5\n139\t-2\n", 25),
        ("fixedStep chrom=2L start=101 step=38\n1.5\n-2\n", 1),
        ("fixedStep chrom=2L start=101 step=5\n1.5\nvariableStep chrom=2L\n139 -2\n", 1),
    ],
)
def test_every_format_gives_the_same_probes(saved, text, length):
    assert read_probes(saved(text))[0].rows() == [
        ("2L", 101, 100 + length, 1.5),
        ("2L", 139, 138 + length, -2),
    ]


def test_a_real_sgr_file(data):
    path = data / "formats/tiling/1.sgr"
    rows = [line.split() for line in path.read_text().splitlines()]
    assert read_probes(path)[0]["start"].to_list() == sorted(int(row[1]) for row in rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no probe"),
        ("a b\n", "not a file of probe"),
        ("2L 1 1\n2L 2\n", "line 2"),
        ("fixedStep\n1\n", "line 2"),
    ],
)
def test_bad_probe_files(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_probes(saved(text))
