import gzip
import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicewire.errors import InputError
from splicewire.formats.annotation import read_annotation
from splicewire.model.annotation import EXON_COLUMNS


def row(start, end, attributes, feature="exon", strand="+", chrom="2L"):
    return f"{chrom}\tsource\t{feature}\t{start}\t{end}\t.\t{strand}\t.\t{attributes}\n"


@pytest.fixture
def read(tmp_path):
    def read(*rows):
        (tmp_path / "genes").write_bytes("".join(rows).encode())
        return read_annotation(tmp_path / "genes")

    return read


@pytest.mark.parametrize(
    "name",
    [
        "formats/annotation/dm3_subset_BDGP5.78.gtf.gz",
        "formats/annotation/ensembl_grch37.head.gtf.gz",
        "formats/annotation/gencode.real.head.gtf",
        "formats/annotation/gencode.vM25.small.gtf.gz",
        "formats/annotation/refseq_DmelanDM6_4.gtf.gz",
        "reads/fly_lcdb/dm6.small.gtf",
    ],
)
def test_real_gtf_files_agree_with_a_plain_reader(data, name):
    path, expected = data / name, []
    text = gzip.decompress(path.read_bytes()).decode() if name.endswith("gz") else path.read_text()
    for cells in (line.split("\t") for line in text.splitlines()):
        if cells[2:3] == ["exon"]:
            tags = dict(re.findall(r'(\w+) "([^"]*)"', cells[8]))
            symbol = tags.get("gene_name") or tags.get("gene_symbol") or tags["gene"]
            place = cells[0], int(cells[3]), int(cells[4]), cells[6]
            expected.append((*place, tags["transcript_id"], tags["gene_id"], symbol))
    exons = read_annotation(path)
    assert exons.schema == pl.Schema(EXON_COLUMNS)
    assert exons.rows() == expected


def test_refseq_gff3_holds_the_same_models_as_its_gtf(data):
    gtf, gff = (
        read_annotation(data / f"formats/annotation/refseq_DmelanDM6_4.{end}.gz") for end in ("gtf", "gff")
    )
    coding = pl.col("transcript").str.starts_with("NM_")
    assert gtf.filter(coding).height > 2000
    assert sorted(gff.filter(coding).rows()) == sorted(gtf.filter(coding).rows())


def test_a_flybase_exon_has_a_row_for_each_parent(data):
    exons = read_annotation(data / "formats/annotation/dm3-chr2L-5M.gff.gz").filter(start=7529)
    assert exons.select("transcript", "gene", "name").rows() == [
        ("FBtr0300689", "FBgn0031208", "CG11023"),
        ("FBtr0300690", "FBgn0031208", "CG11023"),
    ]


def test_ucsc_transcripts_are_grouped_by_overlapping_exons_on_one_strand(read, data):
    def transcript(name, *exons, **more):
        return "".join(row(*exon, f'gene_id "{name}"; transcript_id "{name}";', **more) for exon in exons)

    exons = read(
        transcript("B", (1, 10), (100, 110)),
        transcript("A", (105, 120), (200, 210)),
        transcript("nested", (30, 40)),
        transcript("antisense", (1, 10), strand="-"),
    )
    genes = dict(exons.select("transcript", "gene").rows())
    assert genes == {"A": "A", "B": "A", "nested": "nested", "antisense": "antisense"}
    real = read_annotation(data / "formats/annotation/refseq.ucsc.small.gtf")
    assert (real["gene"].n_unique(), real["transcript"].n_unique()) == (1, 2)


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('gene_id "nan"; transcript_id "001"; gene_name "NA";', ("001", "nan", "NA")),
        ("gene_id 7; transcript_id 8; level 2;", ("8", "7", "7")),
        ('ref_gene_id "no"; gene_id "g";transcript_id "t"', ("t", "g", "g")),
        ('gene_id "g"; transcript_id "t"; note "a; gene b"; gene "fl(2)d";', ("t", "g", "fl(2)d")),
        ('transcript_id "t"; gene_id "g;1"; gene_symbol "β-Man";\r', ("t", "g;1", "β-Man")),
        ('gene_id "g"; transcript_id "";', ("g", "g", "g")),
    ],
)
def test_gtf_attributes(read, attributes, expected):
    assert read("#!comment\n\n", row(1, 9, attributes)).select("transcript", "gene", "name").rows() == [
        expected
    ]


def test_a_symbol_is_taken_from_the_gene_row(read):
    exons = read(
        row(1, 9, 'gene_id "g"; gene_name "Dl";', "gene"), row(1, 9, 'gene_id "g"; transcript_id "t";')
    )
    assert exons["name"].to_list() == ["Dl"]


def test_ensembl_gff3_with_escapes_and_sequences(read):
    exons = read(
        "##gff-version 3\n",
        row(1, 9, "Parent=transcript:t"),
        row(1, 9, "ID=transcript:t;Parent=gene:g;Name=other", "mRNA"),
        row(1, 9, "ID=gene:g;Name=a%3Bb", "gene"),
        "##FASTA\n>2L\nACGT\n",
    )
    assert exons.rows() == [("2L", 1, 9, "+", "t", "g", "a;b")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no exon rows"),
        (">2L\nACGT\n", "no exon rows"),
        ("2L\t1\t100\tname\t0\t+\n", "no exon rows"),
        ("# a\n\n" + row(9, 1, 'gene_id "g";'), "line 3: an exon needs"),
        (row("x", 1, 'gene_id "g";'), "line 1: an exon needs"),
        (row(1, 9, 'gene_id "g";') + "2L\tsource\texon\t1", "line 2: an exon needs"),
        (row(1, 9, 'gene_id "g";') + row(1, 9, 'colour "red";'), "line 2: the exon has no transcript_id"),
        (row(1, 9, "ID=e"), "line 1: the exon has no Parent"),
    ],
)
def test_bad_files_are_named_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    path = tmp_path / "genes.gtf.gz"
    path.write_bytes(
        gzip.compress("".join(row(n, n, f'gene_id "{n}";') for n in range(1, 999)).encode())[:-50]
    )
    with pytest.raises(InputError, match="cut short"):
        read_annotation(path)


@given(st.lists(st.tuples(st.integers(0, 150), st.binary(max_size=4)), max_size=4), st.booleans())
def test_damage_gives_exons_or_a_message(tmp_path_factory, edits, is_gff):
    attributes = "ID=e;Parent=t" if is_gff else 'gene_id "g"; transcript_id "t";'
    text = bytearray((row(1, 9, attributes) + row(20, 29, attributes)).encode())
    for place, replacement in edits:
        text[place : place + 1] = replacement
    path = tmp_path_factory.mktemp("damaged") / "genes"
    path.write_bytes(text)
    try:
        exons = read_annotation(path)
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert not any(exons.null_count().row(0))
        assert (exons["start"] <= exons["end"]).all()
