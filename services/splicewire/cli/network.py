"""`splicewire network`: fit the network of events and regulators."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from splicewire.cli.arguments import add_file, add_options, add_output, add_server, options_from
from splicewire.cli.graph import add_gene_sets, gene_set_files, gene_sets_from
from splicewire.cli.job import Job, start
from splicewire.errors import OptionError
from splicewire.options.network import NetworkOptions

if TYPE_CHECKING:
    from splicewire.model.network import Network


def add_inputs(parser: argparse.ArgumentParser, *, required: bool = False) -> None:
    tables = "PSI table, or the output of rMATS, SUPPA or vast-tools"
    add_file(parser, "--psi", tables, nargs="+", action="extend", required=required)
    add_file(parser, "--expression", "gene expression: counts, TPM-like or logged", required=required)
    add_file(parser, "--regulators", "candidate regulators, a gene per line (default: every gene)")
    parser.add_argument(
        "--regulator-terms",
        nargs="+",
        action="extend",
        metavar="TERM",
        help="take the genes of these terms of --gene-sets as regulators, such as GO:0008380",
    )
    add_file(parser, "--samples", "sample sheet")
    add_file(parser, "--priors", "table of regulator, event and weight", nargs="+", action="extend")
    add_gene_sets(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser, required=True)
    add_output(parser)
    add_server(parser)
    add_options(parser, NetworkOptions)


def run(arguments: argparse.Namespace) -> None:
    with start(arguments) as job:
        step(job)


def step(job: Job) -> "Network":
    arguments, options = job.arguments, options_from(job.arguments, NetworkOptions)
    if arguments.regulator_terms and not arguments.gene_sets:
        raise OptionError("--regulator-terms needs --gene-sets, in which the terms are looked up.")
    job.progress("Reading the tables", 0)
    import polars as pl

    from splicewire.formats.gene_sets import genes_of_terms
    from splicewire.formats.pairs import read_priors
    from splicewire.formats.psi import psi_files
    from splicewire.formats.study import read_study

    notes: list[str] = []
    study = read_study(
        arguments.psi, arguments.expression, arguments.regulators, arguments.samples, notes=notes
    )
    inputs = {role: getattr(arguments, role) for role in ("expression", "regulators", "samples")}
    inputs = {"psi": psi_files(arguments.psi), **inputs, "priors": arguments.priors}
    if arguments.priors:
        study = replace(study, priors=pl.concat(map(read_priors, arguments.priors), how="diagonal_relaxed"))
    if (gene_sets := gene_sets_from(arguments) if arguments.regulator_terms else None) is not None:
        study = replace(
            study, regulators=study.regulators + genes_of_terms(gene_sets, arguments.regulator_terms)
        )
        inputs |= gene_set_files(arguments)
    network = job.operations.fit_network(study, options, progress=job.progress)
    chosen = {"regulator_terms": arguments.regulator_terms, "notes": network.summary["notes"] + notes}
    network = replace(network, summary=network.summary | chosen)
    job.save("network", network, options, inputs, _headline(network.summary))
    return network


def _headline(summary: dict[str, Any]) -> str:
    line = (
        f"Network: {summary['edges']:,} edges among {summary['nodes']:,} nodes "
        f"({summary['regulators']:,} regulators), from {summary['samples']:,} samples."
    )
    if summary["chance"] and (chance := summary["chance"][0])["edges"]:
        line += f" {chance['edges']:,} join a regulator to an event; "
        line += f"about {chance['expected']:,.0f} of those are chance."
    return line
