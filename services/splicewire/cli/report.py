"""`splicewire report`: write report.html from result folders."""

import argparse
from pathlib import Path

from splicewire.cli.job import Job, start


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="folders of results")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="folder to write (default: the first)"
    )


def run(arguments: argparse.Namespace) -> None:
    from splicewire.formats.folder import Folder

    arguments.output = arguments.output or arguments.folders[0]
    with start(arguments) as job:
        for directory in arguments.folders:
            job.output.carry(Folder(directory))
        step(job)


def step(job: Job) -> None:
    from splicewire.model.graph import GraphAnalysis
    from splicewire.model.network import Network
    from splicewire.model.result import Result
    from splicewire.options.base import Options
    from splicewire.report.page import render
    from splicewire.report.results import Results, Step

    folder = job.output
    steps: dict = {
        name: Step(folder.load(name, kind), folder.section(name))
        for name, kind in [("network", Network), ("graph", GraphAnalysis)]
        if name in folder.sections
    }
    job.save("report", Result(summary={}), Options(), {}, "Report: report.html.")
    folder.new_file("report", "report.html").write_text(render(Results(**steps)), encoding="utf-8")
