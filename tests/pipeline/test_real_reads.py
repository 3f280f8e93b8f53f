"""Real reads and alignments, under awkward names. They are too few for a network."""

import csv
import gzip
import shutil
import subprocess
from types import SimpleNamespace

import polars as pl
import pytest

from splicewire.formats.psi import read_psi

SMALL = ("--max_cpus", "1", "--max_memory", "2.GB")
NAMES = ["wild type", 'it\'s "$(touch made)"; `touch made`', "naïve"]


def write_sheet(path, header, rows):
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([header.split(), *rows])
    return path


@pytest.fixture(scope="module")
def fly(nextflow, data, program):
    """Four lanes of paired reads, in three samples."""
    program("STAR")
    launcher, source = nextflow("strict"), data / "reads/fly_lcdb"
    folder = launcher.folder / "Ann's reads (new)"
    folder.mkdir()
    rows = []
    for number, sample in enumerate([*NAMES, NAMES[0]], 1):
        mates = [f"lane {number}'s R{mate}.fastq.gz" for mate in (1, 2)]
        for mate, name in enumerate(mates, 1):
            shutil.copyfile(source / f"sample{number}.tiny_R{mate}.fastq.gz", folder / name)
        rows.append([sample, *mates, "auto"])
    (folder / "the genome.fa.gz").write_bytes(gzip.compress((source / "dm6.small.fa").read_bytes(), 1))
    header = "sample fastq_1 fastq_2 strandedness"
    sheet, gtf = write_sheet(folder / "my sheet.csv", header, rows), source / "dm6.small.gtf"
    words = ("--input", sheet, "--gtf", gtf, "--fasta", folder / "the genome.fa.gz", "--save_index", *SMALL)
    run = launcher.run(*words)
    return SimpleNamespace(**locals())


def test_psi_is_published_with_the_reason_for_stopping(fly):
    assert "stopped after the PSI values. Too few samples for a network: the study has 3" in fly.run.output
    psi = read_psi([fly.launcher.results]).psi
    assert sorted(psi.columns) == sorted(NAMES)
    assert (psi.values >= 0).any()
    quality = pl.read_csv(fly.launcher.results / "quality.tsv", separator="\t")
    assert dict(quality.select("sample", "lanes").rows()) == dict(zip(NAMES, (2, 1, 1), strict=True))
    assert (fly.launcher.results / "report.html").exists()
    assert not list(fly.launcher.folder.rglob("made"))


def test_shuffling_the_sheet_changes_nothing(fly):
    def published():
        return {path.name: path.read_bytes() for path in fly.launcher.results.glob("*.tsv")}

    before = published()
    write_sheet(fly.sheet, fly.header, fly.rows[::-1])
    run = fly.launcher.run(*fly.words, "-resume")
    assert run.processes() == {"CHECK_SHEET", "QUANTIFY", "NETWORK", "REPORT"}
    assert published() == before


@pytest.mark.parametrize("damage", ["cut between records", "a short quality line"])
def test_a_corrupt_fastq_fails_once_and_names_its_sample(fly, nextflow, damage):
    launcher = nextflow("oldest")
    record = b"@read\nACGTACGTACGTACGTACGTACGTACGT\n+\nIIIIIIIIIIIIIIIIIIIIIIIIIIII\n"
    # STAR itself takes the first of these for a whole file.
    content = gzip.compress(record * 50)[:-8] if damage.startswith("cut") else record + record[:-9] + b"\n"
    (launcher.folder / "bad.fastq.gz").write_bytes(content)
    sheet = write_sheet(launcher.folder / "sheet.csv", "sample fastq_1", [["Ann's", "bad.fastq.gz"]])
    index = fly.launcher.results / "star_index"
    run = launcher.run("--samples", sheet, "--gtf", fly.gtf, "--star_index", index, *SMALL, status=1)
    assert 'Sample "Ann\'s" could not be aligned from bad.fastq.gz.' in run.output
    assert run.output.count("process > MEASURE:ALIGN:FIRST_PASS") == 1
    assert not (launcher.results / "psi.tsv").exists()


def test_human_reads_agree_with_another_aligners_alignments(nextflow, data, program):
    program("STAR")
    launcher, source, rows = nextflow("oldest"), data / "reads/human_chrZ", []
    for bam in sorted(source.glob("*.bam")):
        with (launcher.folder / f"{bam.stem}.fastq").open("wb") as stream:
            subprocess.run([program("samtools"), "fastq", "-v", "30", bam], stdout=stream, check=True)
        rows += [[f"reads {bam.stem}", f"{bam.stem}.fastq", ""], [f"aligned {bam.stem}", "", bam]]
    sheet = write_sheet(launcher.folder / "sheet.csv", "sample fastq_1 bam", rows)
    references = ("--fasta", source / "genome.fa", "--gtf", source / "transcripts.gtf")
    launcher.run("--samples", sheet, *references, "--save_bam", "--min-reads", "50", *SMALL)
    psi = pl.read_csv(launcher.results / "psi.tsv", separator="\t", null_values="NA")
    gaps = (psi["reads 02H025"] - psi["aligned 02H025"]).drop_nulls().abs()
    assert len(gaps) >= 8
    assert gaps.median() < 0.02
    assert len(list(launcher.results.glob("alignments/*.bam"))) == 2
