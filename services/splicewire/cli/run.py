"""`splicewire run`: every step from tables or counts to the report, on one machine."""

import argparse

from splicewire.cli import graph, network, quantify, report, validate
from splicewire.cli.arguments import add_options, add_output, add_server, options_from
from splicewire.cli.job import Job, start
from splicewire.errors import InputError, OptionError
from splicewire.options.graph import GraphOptions
from splicewire.options.network import NetworkOptions
from splicewire.options.quantify import QuantifyOptions
from splicewire.options.validate import ValidateOptions

_OPTIONS = (NetworkOptions, QuantifyOptions, GraphOptions, ValidateOptions)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for command in (network, quantify, graph, validate):
        command.add_inputs(parser)
    add_output(parser)
    add_server(parser)
    add_options(parser, *_OPTIONS)


def run(arguments: argparse.Namespace) -> None:
    if not (
        (arguments.psi and arguments.expression)
        or (not arguments.psi and arguments.samples and arguments.gtf)
    ):
        raise OptionError("Give --psi and --expression, or --samples and --gtf.")
    for kind in _OPTIONS:  # a mistyped option should not wait for the steps before it
        options_from(arguments, kind)
    with start(arguments) as job:
        steps(job)


def steps(job: Job) -> None:
    arguments, output = job.arguments, job.output
    had_results = "network" in output.sections or "quantify" in output.sections
    if quantifies := not arguments.psi:
        expression = quantify.step(job).expression
        output.write_summary()
        arguments.psi = [output.path("psi.tsv")]
        arguments.expression = arguments.expression or (expression and output.path("expression.tsv"))
    try:
        if not arguments.expression:
            raise InputError(
                "A network needs expression: add `gene_counts` to the sheet, or give --expression."
            )
        fitted = network.step(job)
    except InputError as error:
        if had_results or not quantifies:
            raise
        output.commit()
        raise InputError(f"{error} The PSI values are in {arguments.output}.") from error
    graph.step(job, fitted)
    if arguments.knockdowns or fitted.held_out_psi is not None:
        validate.step(job, fitted)
    report.step(job)
