"""`splicewire count`: one sample's junction and gene counts."""

import argparse
import os
from contextlib import ExitStack
from pathlib import Path

from splicewire.cli.arguments import add_file, add_options, add_output, options_from
from splicewire.cli.job import start
from splicewire.formats.checksum import Checksummed, checksum_meanwhile
from splicewire.options.count import CountOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("alignments", type=Path, metavar="FILE", help="BAM, CRAM or SAM, in any order")
    add_file(parser, "--gtf", "gene models (GTF or GFF3), to count genes and exon-intron boundaries too")
    add_file(parser, "--reference", "the genome (FASTA), to read junctions' strands; even CRAM does without")
    add_output(parser)
    add_options(parser, CountOptions)


def run(arguments: argparse.Namespace) -> None:
    options = options_from(arguments, CountOptions)
    paths = {role: getattr(arguments, role) for role in ("alignments", "gtf", "reference")}
    # Polars would keep what it frees for a second or two, which with a human annotation is 100 MB.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:20,muzzy_decay_ms:0")
    with ExitStack() as stack:
        # First of all, since the other cores are idle while the libraries load.
        checksums = {
            role: stack.enter_context(checksum_meanwhile(path)) for role, path in paths.items() if path
        }
        job = stack.enter_context(start(arguments))
        from splicewire.formats.alignments import count_file
        from splicewire.formats.annotation import read_annotation

        counts = count_file(
            arguments.alignments,
            read_annotation(arguments.gtf) if arguments.gtf else None,
            options,
            job.progress,
            reference=arguments.reference,
            checksum=checksums["alignments"],
        )
        summary = counts.summary
        headline = (
            f"{summary['counted']['unique']:,} of {summary['records']:,} records are mapped uniquely; "
            f"{counts.junctions.height:,} junctions"
        )
        if counts.genes is not None:
            headline += (
                f"; {(counts.genes['unstranded'] > 0).sum():,} of {counts.genes.height:,} genes have reads"
            )
        inputs = {role: Checksummed(paths[role], checksum.result()) for role, checksum in checksums.items()}
        job.save("count", counts, options, inputs, headline + ".")
