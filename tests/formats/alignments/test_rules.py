"""What counts, record by record."""

import gzip
import hashlib

import pytest

from splicewire.errors import InputError
from splicewire.formats.alignments import bgzf as reader
from splicewire.formats.alignments import count_file
from splicewire.options.count import CountOptions
from tests.formats.alignments.builders import bgzf, gene_models, record, write

GENES = gene_models(("a", "chr1", "+", (101, 200), (301, 400)), ("b", "chr1", "-", (381, 500), (601, 700)))
SPLICED = (181, "20M100N30M")


@pytest.fixture
def count(tmp_path):
    def run(*records, exons=None, **options):
        return count_file(write(tmp_path / "reads.bam", records), exons, CountOptions(**options))

    return run


@pytest.mark.parametrize(
    ("position", "cigar"),
    [
        SPLICED,
        (200, "1M100N150M"),
        (191, "5H10S10M100N10M7S"),
        (181, "5M3I5M2D8M100N30M"),
        (181, "10=1X9=100N5M1P5M"),
        (181, "10M0N10M100N30M"),
        (181, "20M40N2I60N30M"),
        (181, "20M100N30M50N"),
    ],
)
def test_clips_and_indels_do_not_move_the_intron(count, position, cigar):
    assert count(record("r", position, cigar)).junctions.rows() == [("chr1", 201, 300, ".", 1, 0)]


@pytest.mark.parametrize("names", [("r", "r"), ("r/1", "r/2"), ("a-long-read-name/1", "a-long-read-name/2")])
def test_overlapping_mates_are_one_fragment(count, names):
    counts = count(record(names[0], *SPLICED, 99), record(names[1], 191, "10M100N40M", 147), exons=GENES)
    assert counts.junctions.rows() == [("chr1", 201, 300, "+", 1, 0)]
    assert counts.genes.rows() == [("a", 1, 1, 0), ("b", 0, 0, 0)]


def test_a_record_without_its_mate_is_a_fragment(count):
    counts = count(record("lost", *SPLICED, 99), record("single", *SPLICED, 137), exons=GENES)
    assert counts.genes.row(0) == ("a", 2, 1, 1)
    assert counts.summary["without_mate"] == 1


def test_repeated_names_pair_one_to_one(count):
    counts = count(*[record("r", *SPLICED, flag) for flag in (99, 99, 99, 147, 147)])
    assert counts.junctions["unique"].to_list() == [3]


def test_a_multi_mapped_read_counts_once_for_each_intron(count):
    alignments = [(*SPLICED, 0), (191, "10M100N40M", 256), (1181, "20M100N30M", 256)]
    counts = count(
        *(record("m", *one, tags="NH:i:3") for one in alignments), record("u", 101, "50M"), exons=GENES
    )
    assert counts.junctions.select("start", "unique", "multi").rows() == [(201, 0, 1), (1201, 0, 1)]
    assert counts.genes.row(0) == ("a", 1, 1, 0)


def test_every_record_is_accounted_for(count):
    records = [record(f"r{flag}", *SPLICED, flag) for flag in (0, 4, 256, 512, 1024, 2048)]
    records += [
        record("clipped", 1, "50S"),
        record("past", 99_990, "50M"),
        record("m", 1, "9M", tags="NH:i:300"),
    ]
    counts = count(*records, duplicates=False)
    assert counts.summary["records"] == 9
    assert set(counts.summary["counted"].values()) == set(counts.summary["left_out"].values()) == {1}
    assert counts.junctions["unique"].to_list() == [1]
    assert count(*records).junctions["unique"].to_list() == [2]
    assert count(*records, unit="records").junctions["unique"].to_list() == [5]


def test_without_nh_the_mapping_quality_decides(count):
    reads = [(0, 60), (0, 10), (0, 3), (256, 60)]
    records = [
        record(f"r{n}", *SPLICED, flag, tags="", quality=quality) for n, (flag, quality) in enumerate(reads)
    ]
    counts = count(*records)
    assert counts.junctions.select("unique", "multi").row(0) == (2, 2)
    assert "4 records have no NH tag" in counts.summary["notes"][0]
    assert count(*records, unique_mapq=30).junctions.select("unique", "multi").row(0) == (1, 3)


@pytest.mark.parametrize(
    ("tags", "flag", "strand"),
    [
        ("XS:A:-", 0, "-"),
        ("MD:Z:XSA+ jM:B:c,1,2 ff:f:1.5 NH:i:1 XS:A:+", 16, "+"),
        ("XS:i:43", 0, "."),
        ("ts:A:+", 16, "-"),
    ],
)
def test_strand_from_tags(count, tags, flag, strand):
    assert count(record("r", *SPLICED, flag, tags=tags)).junctions["strand"].to_list() == [strand]


def test_strand_from_the_motif_leaves_no_index_behind(tmp_path):
    genome = tmp_path / "genome.fa"
    genome.write_text(">chr1\n" + "A" * 10 + "ct" + "A" * 16 + "ac" + "A" * 70 + "\n")
    records = [record("r", 1, "10M20N10M"), record("s", 41, "10M20N10M")]
    counts = count_file(write(tmp_path / "reads.bam", records, {"chr1": 100}), reference=genome)
    assert counts.junctions["strand"].to_list() == ["-", "."]
    assert not list(tmp_path.glob("*.fai"))
    with pytest.raises(InputError, match=r"genome\.fa is not the genome"):
        count_file(write(tmp_path / "other.bam", records), reference=genome)


def test_a_fragment_in_two_genes_counts_only_where_the_strand_decides(count):
    counts = count(record("r", 101, "50M", 99), record("r", 451, "50M", 147), exons=GENES)
    assert counts.genes.rows() == [("a", 0, 1, 0), ("b", 0, 0, 1)]
    assert counts.summary["assignment"]["unstranded"] == {"one_gene": 0, "no_gene": 0, "several_genes": 1}


def test_boundary_reads_need_the_overhang_on_both_sides(count):
    reads = [(196, "10M"), (197, "20M"), (181, "24M"), (296, "10M", 16), SPLICED, (91, "20M")]
    pair = [record("pair", 181, "50M", 99), record("pair", 191, "50M", 147)]
    counts = count(*pair, *(record(f"r{n}", *read) for n, read in enumerate(reads)), exons=GENES)
    assert counts.boundaries.rows() == [("chr1", 200, "+", 2, 2, 0), ("chr1", 300, "+", 1, 0, 1)]


@pytest.mark.parametrize(("aligned", "annotated"), [("chr1", "1"), ("2L", "chr2L"), ("chrM", "MT")])
def test_chromosomes_take_the_annotations_names(tmp_path, aligned, annotated):
    path = write(tmp_path / "reads.bam", [record("r", *SPLICED, chrom=aligned)], {aligned: 1000})
    counts = count_file(path, gene_models(("a", annotated, "+", (101, 200), (301, 400))))
    assert counts.junctions.rows() == [(annotated, 201, 300, "+", 1, 0)]
    assert counts.genes.rows() == [("a", 1, 1, 0)]


@pytest.mark.parametrize("size", [1, 7, 50, 1000])
def test_records_and_header_may_be_parted_anywhere(tmp_path, monkeypatch, size):
    path = write(tmp_path / "reads.bam", [record(f"r{n}", 181 + n % 5, "20M100N30M") for n in range(40)])
    whole = count_file(path)
    assert whole.summary["checksum"] == "sha256:" + hashlib.sha256(path.read_bytes()).hexdigest()
    path.write_bytes(bgzf(gzip.decompress(path.read_bytes()), size))
    monkeypatch.setattr(reader, "_BATCH_BYTES", 1)
    assert count_file(path).junctions.equals(whole.junctions)
    assert whole.junctions["unique"].to_list() == [8] * 5
