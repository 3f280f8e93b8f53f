"""`splicewire count` against featureCounts, as whole commands on two threads.

    python -m benchmarks.count [--full] [--keep FOLDER]

The input is twelve ENCODE samples' reads around ABI1, repeated on made-up contigs. `--full` adds other
orders and formats, an annotation of human size, and a file ten times as large (10 GB of inputs; several minutes).
"""

import argparse
import gzip
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import DATA, SPLICEWIRE, measure, show

SOURCE = DATA / "reads" / "human_encode_bams"
CONTIG_LENGTH = 135_534_747
COPIES = 75


def samtools(*words):
    return subprocess.run(["samtools", *map(str, words)], check=True, stdout=subprocess.PIPE).stdout


def real_records():
    """The samples' records in coordinate order, as BAM bytes, and where each starts."""
    data = gzip.decompress(samtools("merge", "-u", "-o", "-", *sorted(SOURCE.glob("bams/*.bam"))))
    place = 12 + struct.unpack_from("<i", data, 4)[0]
    for _ in range(struct.unpack_from("<i", data, place - 4)[0]):
        place += 8 + struct.unpack_from("<i", data, place)[0]
    data, starts = data[place:], [0]
    while starts[-1] < len(data):
        starts.append(starts[-1] + 4 + struct.unpack_from("<i", data, starts[-1])[0])
    return np.frombuffer(data, np.uint8).copy(), np.array(starts[:-1])


def write_bam(path, copies, level=6):
    """Each copy has its own contig and read names."""
    records, starts = real_records()
    names = [f"copy{copy}".encode() for copy in range(copies)]
    text = b"@HD\tVN:1.6\tSO:coordinate\n" + b"".join(
        b"@SQ\tSN:%s\tLN:%d\n" % (n, CONTIG_LENGTH) for n in names
    )
    header = b"BAM\1" + struct.pack("<i", len(text)) + text + struct.pack("<i", copies)
    header += b"".join(struct.pack(f"<i{len(n) + 1}si", len(n) + 1, n, CONTIG_LENGTH) for n in names)
    words = ["samtools", "view", "-@2", "--output-fmt", f"bam,level={level}", "-o", path, "-"]
    with subprocess.Popen(words, stdin=subprocess.PIPE) as writer:
        writer.stdin.write(header)
        for copy in range(copies):
            for offset, value in (
                (4, struct.pack("<i", copy)),
                (24, struct.pack("<i", copy)),
                (36, b"%03d" % copy),
            ):
                records[starts[:, None] + offset + np.arange(len(value))] = list(value)
            writer.stdin.write(records.data)


def write_apart(path, bam):
    """All first reads, then all second reads: the worst order for a counter's memory."""
    halves = [path.with_name(f"half{number}.bam") for number in (1, 2)]
    samtools("view", "-@2", "-f", 64, "-o", halves[0], "-U", halves[1], bam)
    samtools("cat", "-o", path, *halves)


def write_annotation(path, copies, genes_each=1):
    """ABI1 on each contig, and further copies of it that no read touches."""
    rows = [line.split("\t", 5) for line in (SOURCE / "annotation.gtf").read_text().splitlines()]
    with path.open("w") as stream:
        for copy in range(copies):
            for gene in range(genes_each):
                shift = gene * 200_000
                text = "".join(
                    f"copy{copy}\t{source}\t{kind}\t{int(start) + shift}\t{int(end) + shift}\t{rest}\n"
                    for _, source, kind, start, end, rest in rows
                )
                stream.write(text.replace('"ENS', f'"{copy}_{gene}_ENS'))


def feature_counts(folder, alignments, annotation, repeats=1):
    words = ("-p", "--countReadPairs", "-J", "-T", 2, "-a", annotation, "-o", folder / "peer.txt")
    return measure("featureCounts", *words, alignments, repeats=repeats)


def compare(folder, label, alignments, annotation, repeats=3):
    words = ("--gtf", annotation, "--threads", 2, "-o", folder / "ours")
    ours = measure(SPLICEWIRE, "count", alignments, *words, repeats=repeats)
    if alignments.suffix == ".cram":  # which featureCounts cannot read
        return label, ours.seconds, ours.megabytes, "", "", ""
    peer = feature_counts(folder, alignments, annotation, repeats)
    return label, ours.seconds, ours.megabytes, peer.seconds, peer.megabytes, peer.seconds / ours.seconds


def cases(folder, full):
    def made(name, write):
        if not (folder / name).exists():
            write(folder / name)
        return folder / name

    small = SOURCE / "bams" / "ENCFF960BQV.chr10_27035000_27050000.bam"
    yield compare(folder, "14,000 records", small, SOURCE / "annotation.gtf")
    bam = made("sorted.bam", lambda path: write_bam(path, COPIES))
    genes = made("genes.gtf", lambda path: write_annotation(path, COPIES))
    yield compare(folder, "6.2 million records, by coordinate", bam, genes)
    if not full:
        return
    whole = made("whole.gtf", lambda path: write_annotation(path, COPIES, 130))
    yield compare(folder, "the same, with 1.4 million exons", bam, whole)
    for label, name, words in [
        ("unsorted, mates together", "collated.bam", ["collate", "-@2", "-l", 6]),
        ("SAM", "sorted.sam", ["view", "-h"]),
        ("CRAM", "sorted.cram", ["view", "-@2", "--output-fmt", "cram,no_ref"]),
    ]:
        yield compare(
            folder, label, made(name, lambda path, words=words: samtools(*words, "-o", path, bam)), genes
        )
    yield compare(
        folder, "mates as far apart as can be", made("apart.bam", lambda path: write_apart(path, bam)), genes
    )
    large = made("large.bam", lambda path: write_bam(path, 10 * COPIES, level=1))
    genes = made("large.gtf", lambda path: write_annotation(path, 10 * COPIES))
    yield compare(folder, "62 million records", large, genes, repeats=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the inputs for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        show(
            ["input", "count (s)", "MB", "featureCounts (s)", "MB", "times faster"],
            cases(folder, arguments.full),
        )


if __name__ == "__main__":
    main()
