"""`splicewire validate`: test a network against knock-downs."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from splicewire.cli.arguments import add_file, add_options, add_server, options_from
from splicewire.cli.graph import add_network, carried_network
from splicewire.cli.job import Job, start
from splicewire.options.validate import ValidateOptions

if TYPE_CHECKING:
    from splicewire.model.network import Network
    from splicewire.model.validation import Validation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_network(parser)
    add_inputs(parser)
    add_server(parser)
    add_options(parser, ValidateOptions)


def add_inputs(parser: argparse.ArgumentParser) -> None:
    add_file(
        parser,
        "--knockdowns",
        "a table of regulator, event and delta_psi; GENE=PATH for output of rMATS; or a folder with such "
        "output in a subfolder for each gene (default: the samples marked in the sheet)",
        type=str,
        metavar="[GENE=]PATH",
        nargs="+",
        action="extend",
    )
    parser.add_argument(
        "--control", type=int, choices=(1, 2), help="the group of rMATS that holds the controls"
    )


def run(arguments: argparse.Namespace) -> None:
    arguments.output = arguments.output or arguments.network
    with start(arguments) as job:
        step(job, carried_network(job))


def step(job: Job, network: "Network") -> "Validation":
    from splicewire.formats.knockdowns import knockdown_files, read_knockdown_files

    arguments = job.arguments
    options = options_from(arguments, ValidateOptions)
    files = knockdown_files([str(source) for source in arguments.knockdowns or ()])
    notes: list[str] = []
    control = getattr(arguments, "control", None)
    knockdowns = read_knockdown_files(files, control, notes) if files else None
    # The resamples are most of a network's size, and a server would be sent them for nothing.
    network = replace(network, resampled_edges=network.resampled_edges.clear())
    result = job.operations.validate(network, knockdowns, options, progress=job.progress)
    result = replace(
        result, summary=result.summary | {"control": control, "notes": notes + result.summary["notes"]}
    )
    inputs = {
        "knockdowns" + (f" {place}" if len(files) > 1 else "") + (f" ({gene})" if gene else ""): path
        for place, (gene, path) in enumerate(files, 1)
    }
    job.save("validate", result, options, inputs, _headline(result))
    return result


def _headline(result: "Validation") -> str:
    summary = result.summary
    line = (
        f"Validation: {summary['tested']:,} of {summary['knockdowns']:,} knock-downs could be tested, "
        f"and {summary['validated']:,} reach q < 0.1."
    )
    if summary["sign_error"] is not None:
        line += (
            f" Signs agree in {summary['sign_agreement']:.0%} of targets, "
            f"against {summary['sign_control']:.0%} with the wrong knock-downs "
            f"(standard error of the gap: {summary['sign_error']:.0%})."
        )
    return line
