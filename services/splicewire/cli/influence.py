"""`splicewire influence`: which groups of genes drive which, from time courses."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from splicewire.cli.arguments import add_file, add_options, add_output, add_server, options_from
from splicewire.cli.graph import add_gene_sets, gene_set_files, gene_sets_from
from splicewire.cli.job import Job, start
from splicewire.errors import OptionError
from splicewire.options.influence import InfluenceOptions

if TYPE_CHECKING:
    from splicewire.model.influence import Influences, TimeCourses


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser, "--expression", "genes by samples: counts, TPM-like or logged")
    add_file(parser, "--samples", "sample sheet with `time`, and `series` if there are several")
    add_file(parser, "--membership", "your own groups: a table of `gene` and `group`")
    add_file(
        parser,
        "--network",
        "in place of --expression: the modules in a folder of `splicewire graph`",
        metavar="DIR",
    )
    add_gene_sets(parser)
    add_output(parser)
    add_server(parser)
    add_options(parser, InfluenceOptions)


def run(arguments: argparse.Namespace) -> None:
    if arguments.network and (arguments.expression or arguments.membership or arguments.groups):
        raise OptionError(
            "--network brings its own groups, so leave out --expression, --membership and --groups."
        )
    if not (arguments.network or (arguments.expression and arguments.samples)):
        raise OptionError("Give --expression and --samples, or else --network.")
    of_modules = {"expression_scale": "log"} if arguments.network else {}
    options = options_from(arguments, InfluenceOptions, **of_modules)
    with start(arguments) as job:
        from splicewire.formats.graphml import write_graphml

        notes: list[str] = []
        courses, inputs = _modules(job) if arguments.network else _tables(arguments, notes)
        result = job.operations.infer_influence(courses, options, progress=job.progress)
        result.summary["notes"] = notes + result.summary["notes"]
        inputs |= {"samples": arguments.samples, **gene_set_files(arguments)}
        job.save("influence", result, options, inputs, _headline(result))
        nodes = result.groups.select("group", "grouping", "size", "map_row", "map_column")
        path = job.output.new_file("influence", "influence.graphml")
        write_graphml(nodes, result.influences.filter("kept").drop("kept"), path, directed=True)


def _tables(arguments: argparse.Namespace, notes: list[str]) -> tuple["TimeCourses", dict[str, Path]]:
    from splicewire.formats.expression import read_expression
    from splicewire.formats.membership import read_membership
    from splicewire.formats.sheet import read_sheet
    from splicewire.model.influence import TimeCourses

    samples = read_sheet(arguments.samples).design
    expression = read_expression(arguments.expression, notes, samples["sample"].to_list())
    membership = read_membership(arguments.membership) if arguments.membership else None
    courses = TimeCourses(expression, samples, membership, gene_sets_from(arguments))
    return courses, {"expression": arguments.expression, "membership": arguments.membership}


def _modules(job: Job) -> tuple["TimeCourses", dict[str, Path]]:
    from splicewire.formats.folder import Folder
    from splicewire.formats.sheet import read_sheet
    from splicewire.influence.modules import module_courses
    from splicewire.model.graph import GraphAnalysis
    from splicewire.model.network import Network

    arguments, source = job.arguments, Folder(job.arguments.network)
    network, analysis = source.load("network", Network), source.load("graph", GraphAnalysis)
    job.output.carry(source)
    samples = read_sheet(arguments.samples).design if arguments.samples else None
    courses = module_courses(network, analysis, samples, gene_sets_from(arguments))
    return courses, {"modules": source.path("nodes.tsv"), "profiles": source.path("profiles.tsv")}


def _headline(result: "Influences") -> str:
    return "\n".join(
        f"Influence: {network['kept']:,} kept among {network['groups']:,} groups, "
        f"from {network['observations']:,} transitions (lag {network['lag']:g})."
        for network in result.summary["networks"]
    )
