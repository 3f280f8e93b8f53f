"""`splicewire count`: one sample's junction and gene counts."""

import argparse
from pathlib import Path

from splicewire.cli.arguments import add_file, add_options, add_output, options_from
from splicewire.cli.job import start
from splicewire.options.count import CountOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("alignments", type=Path, metavar="FILE", help="BAM, CRAM or SAM, in any order")
    add_file(parser, "--gtf", "gene models (GTF or GFF3), to count genes and exon-intron boundaries too")
    add_file(parser, "--reference", "the genome (FASTA), to read junctions' strands; even CRAM does without")
    add_output(parser)
    add_options(parser, CountOptions)


def run(arguments: argparse.Namespace) -> None:
    options = options_from(arguments, CountOptions)
    with start(arguments) as job:
        from splicewire.formats.alignments import count_file
        from splicewire.formats.annotation import read_annotation

        exons = read_annotation(arguments.gtf) if arguments.gtf else None
        counts = count_file(arguments.alignments, exons, options, job.progress, reference=arguments.reference)
        summary = counts.summary
        headline = (
            f"{summary['counted']['unique']:,} of {summary['records']:,} records are mapped uniquely; "
            f"{counts.junctions.height:,} junctions"
        )
        if counts.genes is not None:
            headline += (
                f"; {(counts.genes['unstranded'] > 0).sum():,} of {counts.genes.height:,} genes have reads"
            )
        inputs = {"alignments": summary["checksum"], "gtf": arguments.gtf, "reference": arguments.reference}
        job.save("count", counts, options, inputs, headline + ".")
