"""`splicewire demo`: simulate a small study and run everything on it."""

import argparse

from splicewire.cli import run as chain
from splicewire.cli import simulate
from splicewire.cli.arguments import add_options, add_output, add_server, options_from
from splicewire.cli.job import start
from splicewire.options.base import Options
from splicewire.options.simulate import SimulateOptions

_STUDY = "study/"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output(parser, "demo")
    add_server(parser)
    add_options(parser, Options)


def run(arguments: argparse.Namespace) -> None:
    with start(arguments) as job:
        simulate.step(job, options_from(arguments, SimulateOptions, series=2), _STUDY)
        names = [
            "psi.tsv",
            "expression.tsv",
            "regulators.txt",
            "samples.tsv",
            "knockdowns.tsv",
            "gene_sets.gmt",
        ]
        words = [
            f"--{name.split('.')[0].replace('_', '-')}={job.output.path(_STUDY + name)}" for name in names
        ]
        parser = argparse.ArgumentParser()
        chain.add_arguments(parser)
        parser.parse_args(words, namespace=arguments)
        chain.steps(job)
