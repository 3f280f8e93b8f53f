"""`splicewire prepare`: the small steps between the pipeline's tasks. Each writes into the current folder."""

import argparse
import os
from pathlib import Path

from splicewire.cli.arguments import add_file, add_options, options_from
from splicewire.options.count import CountOptions
from splicewire.options.graph import GraphOptions
from splicewire.options.influence import InfluenceOptions
from splicewire.options.network import NetworkOptions
from splicewire.options.quantify import QuantifyOptions
from splicewire.options.targets import TargetsOptions
from splicewire.options.validate import ValidateOptions

OPTIONS = {
    "count": CountOptions,
    "quantify": QuantifyOptions,
    "network": NetworkOptions,
    "graph": GraphOptions,
    "validate": ValidateOptions,
    "targets": TargetsOptions,
    "influence": InfluenceOptions,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tasks = parser.add_subparsers(metavar="TASK", required=True)

    options = tasks.add_parser("options", help="check a command's settings, and run nothing")
    options.add_argument("step", choices=OPTIONS)
    options.add_argument("words", nargs=argparse.REMAINDER)
    options.set_defaults(task=_options)

    sheet = tasks.add_parser("sheet", help="check a sample sheet; write lanes.json and lanes.tsv")
    add_file(sheet, "samples", "sample sheet")
    sheet.add_argument("--home", metavar="DIR", help="what ~ means in the sheet, if not this user's home")
    sheet.set_defaults(task=_sheet)

    genome = tasks.add_parser("genome", help="write introns.tab and sizes.txt, for STAR's index")
    add_file(genome, "genome", "FASTA file, or a folder with STAR's index")
    add_file(genome, "--gtf", "gene models, as GTF or GFF3", required=True)
    genome.set_defaults(task=_genome)

    junctions = tasks.add_parser("junctions", help="pool the first pass's junctions into novel.tab")
    add_file(junctions, "folder", "holds each lane's SJ.out.tab, under any name", metavar="DIR")
    junctions.set_defaults(task=_junctions)

    quantification = tasks.add_parser("quantification", help="copy only that step's results to quantify/")
    add_file(quantification, "folder", "a result folder", metavar="DIR")
    quantification.set_defaults(task=_quantification)


def run(arguments: argparse.Namespace) -> None:
    arguments.task(arguments)


def _options(arguments: argparse.Namespace) -> None:
    parser = argparse.ArgumentParser(f"splicewire {arguments.step}", "%(prog)s ...", allow_abbrev=False)
    add_options(parser, OPTIONS[arguments.step])
    options_from(parser.parse_known_args(arguments.words)[0], OPTIONS[arguments.step])


def _sheet(arguments: argparse.Namespace) -> None:
    from splicewire.formats.lanes import write_plan

    if arguments.home:
        os.environ["HOME"] = arguments.home
    write_plan(arguments.samples, Path())


def _genome(arguments: argparse.Namespace) -> None:
    from splicewire.formats import star
    from splicewire.formats.annotation import read_annotation

    lengths = star.chromosome_lengths(arguments.genome)
    star.write_junctions(star.introns_on(lengths, read_annotation(arguments.gtf)), Path("introns.tab"))
    Path("sizes.txt").write_text(star.index_parameters(lengths))


def _junctions(arguments: argparse.Namespace) -> None:
    from splicewire.formats import star

    star.write_junctions(star.novel_junctions(sorted(arguments.folder.iterdir())), Path("novel.tab"))


def _quantification(arguments: argparse.Namespace) -> None:
    from splicewire.formats.folder import Folder
    from splicewire.formats.output import Output

    with Output(Path("quantify")) as output:
        output.carry(Folder(arguments.folder).only("quantify"))
