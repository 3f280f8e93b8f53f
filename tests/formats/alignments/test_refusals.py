"""Files that must stop with their name and the cause."""

import gzip
import random
import socket
import struct
import subprocess
import sys

import pysam
import pytest

from splicewire.errors import CancelledError, InputError
from splicewire.formats.alignments import count_file
from splicewire.formats.alignments.bgzf import END_MARKER
from splicewire.formats.annotation import read_annotation
from tests.formats.alignments.builders import bgzf, gene_models, record, write

READS = [record(f"r{number}", 181, "20M100N30M") for number in range(3000)]
GENES = gene_models(("a", "chr1", "+", (101, 200), (301, 400)))


def refused(path, cause, exons=None):
    with pytest.raises(InputError, match=cause) as caught:
        count_file(path, exons)
    assert path.name in str(caught.value)


@pytest.mark.parametrize("suffix", ["bam", "cram", "sam"])
@pytest.mark.parametrize("share", [0.5, 0.9])
def test_truncated(tmp_path, suffix, share):
    path = write(tmp_path / f"reads.{suffix}", READS)
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))].rstrip(b"\n"))
    refused(path, "truncated")


@pytest.mark.parametrize(("suffix", "marker"), [("bam", 28), ("cram", 38)])
def test_truncated_between_blocks(tmp_path, suffix, marker):
    path = write(tmp_path / f"reads.{suffix}", READS)
    path.write_bytes(path.read_bytes()[:-marker])
    refused(path, "truncated")


def test_truncated_and_then_given_an_end_marker(tmp_path):
    path = write(tmp_path / "reads.bam", READS)
    data = path.read_bytes()
    for cut in (data[:-500] + END_MARKER, bgzf(gzip.decompress(data)[:-9]), bgzf(gzip.decompress(data)[:30])):
        path.write_bytes(cut)
        refused(path, "truncated")


@pytest.mark.parametrize(
    ("suffix", "place"), [("bam", 20), ("bam", 300), ("bam", -34), ("bam", -31), ("cram", -300)]
)
def test_a_changed_byte(tmp_path, suffix, place):
    path = write(tmp_path / f"reads.{suffix}", READS)
    data = bytearray(path.read_bytes())
    data[place] ^= 0x55
    path.write_bytes(data)
    refused(path, "corrupt")


def test_a_bad_sam_line_is_named(tmp_path):
    refused(write(tmp_path / "reads.sam", [*READS[:5], record("bad", 1, "20Q"), *READS]), "line 8|CIGAR")


@pytest.mark.parametrize(
    ("offset", "patch", "cause"),
    [
        (0, struct.pack("<i", -1), "length"),
        (0, struct.pack("<i", 4), "length"),
        (0, struct.pack("<i", 2**31 - 1), "length"),
        (4, struct.pack("<i", 2), "reference"),
        (4, struct.pack("<i", -2), "reference"),
        (12, b"\0", "length"),
        (16, b"\xff\xff", "length"),
        (20, struct.pack("<i", -1), "length"),
        (39, b"\x0f", "CIGAR"),
        (53, b"?", "tags"),
        (53, b"Z", "tags"),
        (53, b"B", "tags"),
        (53, b"i", "tags"),
    ],
)
def test_fields_that_point_outside_their_record(tmp_path, offset, patch, cause):
    path = write(tmp_path / "reads.bam", READS[:1])
    data = bytearray(gzip.decompress(path.read_bytes()))
    start = data.index(b"r0\0") - 36 + offset
    data[start : start + len(patch)] = patch
    path.write_bytes(bgzf(bytes(data)))
    refused(path, f"corrupt.*{cause}")


def test_random_damage_stays_in_bounds(tmp_path):
    """Without the compiler, an index out of bounds raises."""
    script = "from tests.fuzz.bam_records import mutations, check\nfor data in mutations(1500): check(data)"
    environment = {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": ":".join(sys.path)}
    subprocess.run([sys.executable, "-c", script], check=True, env=environment, cwd=tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        b"@r1\nACGT\n+\nIIII\n",
        gzip.compress(b"@r1\nACGT\n+\nIIII\n"),
        READS[0].encode() + b"\n",
        random.Random(0).randbytes(99),
    ],
    ids=["fastq", "gzip", "headerless", "noise"],
)
def test_other_formats(tmp_path, content):
    (tmp_path / "reads.bam").write_bytes(content)
    refused(tmp_path / "reads.bam", "not a BAM, CRAM or SAM")


def test_no_usable_reads(tmp_path):
    refused(write(tmp_path / "none.bam", []), "no usable reads")
    refused(write(tmp_path / "unmapped.bam", [record("r", 1, "*", 4)]), "no usable reads.*1 unmapped")
    refused(write(tmp_path / "multi.sam", [record("r", 1, "9M", tags="NH:i:2")]), "no usable reads.*1 multi")
    (tmp_path / "empty.bam").touch()
    refused(tmp_path / "empty.bam", "empty")
    refused(tmp_path / "absent.bam", "does not exist")


@pytest.mark.parametrize(
    ("name", "reads", "exons"), [("ENST00000376170.4", 1, None), ("a.t0", 1, GENES), ("x", 10_000, None)]
)
def test_transcriptome(tmp_path, name, reads, exons):
    records = [record(f"r{number}", 1, "50M", chrom=name) for number in range(reads)]
    refused(write(tmp_path / "reads.bam", records, {name: 200}), "transcriptome", exons)


def test_another_assembly(data):
    folder = data / "reads" / "human_encode_bams"
    path, exons = min(folder.glob("bams/*.bam")), read_annotation(folder / "annotation.gtf")
    assert count_file(path, exons).summary["annotated_junction_share"] > 0.9
    for shift in (1, 2000, -288_929):
        refused(path, "another assembly", exons.with_columns(exons["start"] + shift, exons["end"] + shift))
    refused(
        path, "share no chromosome.*another assembly", read_annotation(data / "reads/fly_lcdb/dm6.small.gtf")
    )


def test_a_cram_files_reference_is_never_fetched(tmp_path, monkeypatch):
    genome = tmp_path / "genome.fa"
    genome.write_text(">chr1\n" + "ACGT" * 250 + "\n")
    sam = write(
        tmp_path / "reads.sam", [READS[0].replace("\t*\t*\t", f"\t{'ACGT' * 12}AC\t*\t")], {"chr1": 1000}
    )
    path = tmp_path / "reads.cram"
    pysam.samtools.view("-C", "-T", str(genome), "-o", str(path), str(sam), catch_stdout=False)
    genome.unlink()
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("REF_PATH", f"http://127.0.0.1:{server.getsockname()[1]}/%s")
        assert count_file(path).junctions.height == 1
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("suffix", ["bam", "sam"])
def test_cancelling(tmp_path, suffix):
    def cancel(stage, done):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        count_file(write(tmp_path / f"reads.{suffix}", READS), progress=cancel)
