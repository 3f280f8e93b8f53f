"""Against STAR, regtools, and a slow counter that is easy to read."""

import gzip
import random
import subprocess
from collections import Counter, defaultdict

import polars as pl
import pysam
import pytest

from splicewire.formats.alignments import count_file, mates
from splicewire.formats.annotation import read_annotation
from splicewire.options.count import CountOptions
from tests.formats.alignments.builders import bgzf, gene_models, record, write

# STAR leaves weak junctions out of its table, though not out of its BAM, unless told not to.
UNFILTERED = (
    "--outSJfilterOverhangMin 1 1 1 1 --outSJfilterCountUniqueMin 1 1 1 1 --outSJfilterCountTotalMin 1 1 1 1 "
    "--outSJfilterDistToOtherSJmin 0 0 0 0 --outSJfilterIntronMaxVsReadN 9999999"
)
ENCODE = (
    "--outFilterType BySJout --outFilterMultimapNmax 20 --alignSJoverhangMin 8 --alignSJDBoverhangMin 1 "
    "--outFilterMismatchNmax 999 --outFilterMismatchNoverReadLmax 0.04 --alignIntronMin 20 "
    "--alignIntronMax 1000000 --alignMatesGapMax 1000000"
)


def run(*words, **more):
    subprocess.run([str(word) for word in words], check=True, **{"stdout": subprocess.DEVNULL, **more})


@pytest.fixture(scope="module", params=["paired", "single"])
def library(request, data, program, tmp_path_factory):
    """The genome, its annotation, and a function that aligns the reads with given options."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "paired":
        source = data / "reads" / "fly_lcdb"
        genome, annotation = source / "dm6.small.fa", source / "dm6.small.gtf"
        reads = [folder / "1.fastq", folder / "2.fastq"]
        for mate, path in enumerate(reads, 1):
            path.write_bytes(gzip.decompress((source / f"sample3.tiny_R{mate}.fastq.gz").read_bytes()))
    else:
        source = data / "reads" / "human_chrZ"
        genome, annotation, reads = source / "genome.fa", source / "transcripts.gtf", [folder / "1.fastq"]
        with reads[0].open("wb") as stream:
            run(program("samtools"), "fastq", "-v", 30, source / "02H025.bam", stdout=stream)
    star = [program("STAR"), "--genomeDir", folder / "index"]
    build = ["--runMode", "genomeGenerate", "--genomeSAindexNbases", 7, "--genomeChrBinNbits", 14]
    run(*star, *build, "--genomeFastaFiles", genome, "--sjdbGTFfile", annotation, cwd=folder)

    def align(options, output):
        words = f"--outSAMtype BAM Unsorted --outSAMunmapped Within --quantMode GeneCounts {options}".split()
        run(*star, "--readFilesIn", *reads, *words, cwd=output)
        return output / "Aligned.out.bam"

    return genome, read_annotation(annotation), align


@pytest.mark.parametrize("options", [UNFILTERED, ENCODE], ids=["unfiltered", "encode"])
def test_counts_equal_stars(library, options, tmp_path):
    genome, exons, align = library
    bam = align(options, tmp_path)
    counts = count_file(bam, exons, reference=genome)

    table = pl.read_csv(tmp_path / "SJ.out.tab", separator="\t", has_header=False).rows()
    expected = [
        (chrom, start, end, ".+-"[strand], *reads) for chrom, start, end, strand, _, _, *reads, _ in table
    ]
    assert len(expected) > 80
    assert counts.junctions.rows() == expected

    genes = pl.read_csv(tmp_path / "ReadsPerGene.out.tab", separator="\t", has_header=False).rows()
    assert counts.genes.rows() == sorted(genes[4:])
    assert counts.genes["unstranded"].sum() > 1000
    fates = counts.summary["assignment"].values()
    assert tuple(fate["no_gene"] for fate in fates) == genes[2][1:]
    assert tuple(fate["several_genes"] for fate in fates) == genes[3][1:]

    pysam.samtools.sort("-o", str(tmp_path / "sorted.bam"), str(bam))
    others = {
        "sorted.cram": ["-C", "-T", str(tmp_path / "genome.fa")],
        "sorted.sam": ["-h"],
        "sorted.sam.gz": ["-h"],
    }
    (tmp_path / "genome.fa").write_bytes(genome.read_bytes())
    for name, words in others.items():
        pysam.samtools.view(
            *words, "-o", str(tmp_path / name), str(tmp_path / "sorted.bam"), catch_stdout=False
        )
    (tmp_path / "genome.fa").unlink()
    for name in ["sorted.bam", *(others if options == ENCODE else ())]:
        again = count_file(tmp_path / name, exons, CountOptions(threads=1), reference=genome)
        assert again.summary["left_out"] == counts.summary["left_out"]
        for part in ("junctions", "genes", "boundaries"):
            assert getattr(again, part).equals(getattr(counts, part))


def test_every_record_counts_as_in_regtools(data):
    folder = data / "oracles" / "regtools"
    expected = Counter()
    for line in (folder / "expected-a.out").read_text().splitlines():
        cells = line.split("\t")
        left, right = map(int, cells[10].split(","))
        expected[cells[0], int(cells[1]) + left + 1, int(cells[2]) - right] += int(cells[4])
    counts = count_file(folder / "test_hcc1395.bam", options=CountOptions(unit="records"))
    ours = {row[:3]: row[4] + row[5] for row in counts.junctions.rows()}
    assert len(expected) == 25
    assert {intron: ours.get(intron) for intron in expected} == expected


def slow_counts(path, exons, overhang=5):
    """Junctions, genes and boundaries, from all the records of each name at once."""
    by_name = defaultdict(list)
    with pysam.AlignmentFile(path) as reads:
        for read in reads:
            by_name[read.query_name].append(read)
    edges = {
        (chrom, position, strand)
        for (chrom, strand, _), own in exons.sort("start").group_by("chrom", "strand", "transcript")
        for position in [*own["end"][:-1], *(own["start"][1:] - 1)]
    }
    introns, genes, boundaries = Counter(), Counter(), Counter()
    models = exons.rows()
    for reads in by_name.values():
        blocks = [(read.reference_name, *block) for read in reads for block in read.get_blocks()]
        multi = reads[0].get_tag("NH") > 1
        skipped = {
            (read.reference_name, left[1] + 1, right[0])
            for read in reads
            for left, right in zip(read.get_blocks(), read.get_blocks()[1:], strict=False)
        }
        introns.update((*intron, multi) for intron in skipped)
        if multi:
            continue
        same, other = "-+" if reads[0].is_reverse != reads[0].is_read2 else "+-"
        for column, strands in enumerate(["+-.", same + ".", other + "."]):
            found = {
                gene
                for chrom, start, end, strand, _, gene, _ in models
                if strand in strands
                and any(on == chrom and low < end and high >= start for on, low, high in blocks)
            }
            genes.update((gene, column) for gene in found if len(found) == 1)
            boundaries.update(
                (chrom, position, strand, column)
                for chrom, position, strand in edges
                if strand in strands
                and any(
                    on == chrom and low + overhang <= position <= high - overhang for on, low, high in blocks
                )
            )
    return introns, genes, boundaries


def random_library(chance):
    records = []
    for number in range(1500):
        hits, chrom = chance.choice([1, 1, 1, 2, 3]), chance.choice(["chr1", "chr2"])
        start = chance.randrange(1, 3000, 50)
        for hit in range(hits):
            for flag in chance.choice([(99, 147), (83, 163), (0,), (16,), (99,), (163,)]):
                cigar = chance.choice(["50M", "50M50N50M", "50M200N50M"]) + chance.choice(["", "50N3M"])
                position = start + chance.choice([0, 0, 50, 100, 104, 105])
                records.append(
                    record(
                        f"read{number}", position, cigar, flag | (256 if hit else 0), chrom, f"NH:i:{hits}"
                    )
                )
    return records


@pytest.mark.parametrize("order", ["name", "coordinate", "random"])
@pytest.mark.parametrize("batch", [16, 1 << 16])
def test_any_order_and_any_spilling_give_the_slow_counters_result(tmp_path, monkeypatch, order, batch):
    chance = random.Random(1)
    genes = []
    for number in range(12):
        ends = sorted(chance.sample(range(start := chance.randrange(1, 2500), start + 700, 3), 6))
        place = chance.choice(["chr1", "chr2"]), chance.choice("++--")
        genes.append((f"gene{number % 10}", *place, *zip(ends[::2], ends[1::2], strict=True)))
    exons = gene_models(*genes, ("either", "chr1", ".", (3050, 3100)))
    records = random_library(chance)
    if order == "coordinate":
        records.sort(key=lambda line: (line.split("\t")[2], int(line.split("\t")[3])))
    if order == "random":
        chance.shuffle(records)
    path = write(tmp_path / "reads.bam", records)
    path.write_bytes(bgzf(gzip.decompress(path.read_bytes()), 500))
    monkeypatch.setattr("splicewire.formats.alignments.bgzf._BATCH_BYTES", 1)
    monkeypatch.setattr("splicewire.formats.alignments.count.require_same_assembly", lambda *_: 0.0)
    monkeypatch.setattr(mates, "BATCH_ROWS", batch)

    counts = count_file(path, exons)

    def cells(table, width, labels):
        return +Counter(
            {
                (*row[:width], label): n
                for row in table.rows()
                for label, n in zip(labels, row[-len(labels) :], strict=True)
            }
        )

    expected = slow_counts(path, exons)
    assert min(map(len, expected)) > 20
    assert cells(counts.junctions, 3, [False, True]) == expected[0]
    assert cells(counts.genes, 1, range(3)) == expected[1]
    assert cells(counts.boundaries, 3, range(3)) == expected[2]
