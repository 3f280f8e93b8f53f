"""`splicewire graph`: a network's modules, key regulators and enriched terms."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from splicewire.cli.arguments import add_file, add_options, add_server, options_from
from splicewire.cli.job import Job, start
from splicewire.errors import OptionError
from splicewire.options.graph import GraphOptions

if TYPE_CHECKING:
    import polars as pl

    from splicewire.model.graph import GraphAnalysis
    from splicewire.model.network import Network

_SEVERAL = {"nargs": "+", "action": "extend"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_network(parser)
    add_inputs(parser)
    add_server(parser)
    add_options(parser, GraphOptions)


def add_network(parser: argparse.ArgumentParser) -> None:
    """The arguments of a command that goes on from a network's folder."""
    add_file(parser, "--network", "output folder of `splicewire network`", metavar="DIR", required=True)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="folder to write (default: the network's)"
    )


def add_inputs(parser: argparse.ArgumentParser) -> None:
    add_gene_sets(parser)
    add_file(parser, "--interactions", "interacting genes: plain pairs, BioGRID or FlyBase", **_SEVERAL)


def add_gene_sets(parser: argparse.ArgumentParser) -> None:
    """Add `--gene-sets` and `--ontology`, unless another step of the same command already has."""
    if parser.get_default("gene_sets") is None:
        add_file(parser, "--gene-sets", "gene sets, as GMT or GAF", default=[], **_SEVERAL)
        add_file(parser, "--ontology", "OBO file through which the gene sets are propagated")


def gene_sets_from(arguments: argparse.Namespace) -> "pl.DataFrame | None":
    """The gene sets that the arguments name. They are read once, however many steps ask."""
    if not getattr(arguments, "gene_sets", None):
        if getattr(arguments, "ontology", None):
            raise OptionError("--ontology needs --gene-sets: an ontology holds no genes.")
        return None
    if not hasattr(arguments, "gene_set_table"):
        from splicewire.formats.gene_sets import read_gene_sets

        arguments.gene_set_table = read_gene_sets(arguments.gene_sets, arguments.ontology)
    return arguments.gene_set_table


def gene_set_files(arguments: argparse.Namespace) -> dict[str, Any]:
    """The files behind `gene_sets_from`, by role, for `Job.save`."""
    return {role: getattr(arguments, role, None) for role in ("gene_sets", "ontology")}


def carried_network(job: Job) -> "Network":
    """Read the network's folder, and copy it to the output if that is another."""
    from splicewire.formats.folder import Folder
    from splicewire.model.network import Network

    source = Folder(job.arguments.network)
    network = source.load("network", Network)
    job.output.carry(source)
    return network


def run(arguments: argparse.Namespace) -> None:
    arguments.output = arguments.output or arguments.network
    with start(arguments) as job:
        step(job, carried_network(job))


def step(job: Job, network: "Network") -> "GraphAnalysis":
    from splicewire.formats.graphml import write_graphml
    from splicewire.formats.interactions import read_interactions

    arguments = job.arguments
    options = options_from(arguments, GraphOptions)
    interactions = (
        read_interactions(arguments.interactions) if getattr(arguments, "interactions", None) else None
    )
    gene_sets = gene_sets_from(arguments)
    analysis = job.operations.analyse_graph(network, gene_sets, interactions, options, progress=job.progress)
    inputs = gene_set_files(arguments) | {"interactions": getattr(arguments, "interactions", None)}
    job.save("graph", analysis, options, inputs, _headline(analysis))
    write_graphml(analysis.nodes, network.edges, job.output.new_file("graph", "network.graphml"))
    return analysis


def _headline(analysis: "GraphAnalysis") -> str:
    summary = analysis.summary
    if not summary["modules"]:
        return "Graph: no edges, and so no modules."
    parts = [f"Graph: {summary['modules']:,} modules, modularity {summary['modularity']:.2f}."]
    if leaders := analysis.key_regulators["regulator"].head(5).to_list():
        parts.append(f"Key regulators: {', '.join(leaders)}.")
    if summary["enriched"] is not None:
        parts.append(f"{summary['enriched']:,} enrichments at q < 0.05.")
    return " ".join(parts)
