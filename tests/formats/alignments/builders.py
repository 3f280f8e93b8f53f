"""Alignments and gene models from the few fields that matter."""

import struct
import zlib

import polars as pl
import pysam

from splicewire.formats.alignments.bgzf import END_MARKER
from splicewire.model.annotation import EXON_COLUMNS

LENGTHS = {"chr1": 100_000, "chr2": 100_000}


def record(name, position, cigar, flag=0, chrom="chr1", tags="NH:i:1", quality=255):
    """A SAM line without bases. A mate is on the same chromosome."""
    mate = ["=", 1] if flag & 1 else ["*", 0]
    return "\t".join(
        map(str, [name, flag, chrom, position, quality, cigar, *mate, 0, "*", "*", *tags.split()])
    )


def write(path, records, lengths=LENGTHS, header=""):
    """A SAM, BAM or CRAM file, as the suffix says."""
    text = "".join(f"@SQ\tSN:{name}\tLN:{length}{header}\n" for name, length in lengths.items())
    text += "".join(line + "\n" for line in records)
    sam = path.with_suffix(".sam")
    sam.write_text(text)
    if path != sam:
        kind = {".bam": "bam", ".cram": "cram,no_ref"}[path.suffix]
        pysam.samtools.view("--no-PG", "-O", kind, "-o", str(path), str(sam), catch_stdout=False)
    return path


def bgzf(content, size=60_000):
    """Blocks of `size` bytes, which part records anywhere."""
    blocks = []
    for start in range(0, len(content), size):
        piece = content[start : start + size]
        packed = zlib.compress(piece, 1, wbits=-15)
        trailer = struct.pack("<II", zlib.crc32(piece), len(piece))
        blocks.append(END_MARKER[:16] + struct.pack("<H", len(packed) + 25) + packed + trailer)
    return b"".join(blocks) + END_MARKER


def gene_models(*genes):
    """Each gene is (name, chromosome, strand, exon, exon, ...), and has one transcript."""
    rows = [
        (chrom, start, end, strand, f"{name}.t{number}", name, name)
        for number, (name, chrom, strand, *exons) in enumerate(genes)
        for start, end in exons
    ]
    return pl.DataFrame(rows, schema=EXON_COLUMNS, orient="row")
