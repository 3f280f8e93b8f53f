"""`splicewire report`: write report.html from result folders."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from splicewire.cli.job import Job, start
from splicewire.errors import InputError
from splicewire.options.base import Options

if TYPE_CHECKING:
    from splicewire.formats.folder import Folder
    from splicewire.report.results import Results

    Sources = dict[str, list[Folder]]  # for each step, the folders that hold a result of it to show

_SINGLE = ("quantify", "network", "graph", "validate")
_SEVERAL = ("targets", "influence")
_UNUSED = ("expression.tsv", "inclusion.tsv", "skipping.tsv", "reads.tsv", "agreement.tsv")  # and large


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", nargs="+", type=Path, metavar="DIR", help="folders of results, shown together"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="folder to write (default: the first)"
    )


def run(arguments: argparse.Namespace) -> None:
    from splicewire.formats.folder import Folder

    folders = [Folder(directory) for directory in arguments.folders]
    for folder in folders:
        if not folder.sections.keys() & {*_SINGLE, *_SEVERAL}:
            raise InputError(
                f"{folder.directory} holds no result to report. Give the output folder of `run`, `quantify`, "
                "`network`, `targets` or `influence`."
            )
    sources, notes = _choose(folders)
    arguments.output = arguments.output or arguments.folders[0]
    with start(arguments) as job:
        results = _load(sources, notes)
        if arguments.output.resolve() not in [directory.resolve() for directory in arguments.folders]:
            for name, (first, *others) in sources.items():
                job.output.carry(first.only(name))
                if others:
                    notes.append(
                        f"A folder holds one result of `{name}`, so only {first.directory}'s was copied."
                    )
        _write(job, results, notes)


def step(job: Job) -> None:
    sources, notes = _choose([job.output])
    _write(job, _load(sources, notes), notes)


def _write(job: Job, results: "Results", notes: list[str]) -> None:
    job.progress("Writing the report", 0)
    from splicewire.model.result import Result
    from splicewire.report.page import render

    page = render(results)
    summary = {"steps": [name for name, _ in results.records()], "notes": notes}
    headline = f"Report: open {job.output.directory / 'report.html'} in a browser."
    job.save("report", Result(summary=summary), Options(), {}, headline)
    job.output.new_file("report", "report.html").write_bytes(page)


def _choose(folders: list["Folder"]) -> tuple["Sources", list[str]]:
    """A page never mixes two runs: it has one network, and only the quantification behind it."""
    sources: Sources = {}
    for name in (*_SINGLE, *_SEVERAL):
        for folder in folders:
            known = [other.sections[name] for other in sources.get(name, [])]
            if name in folder.sections and folder.sections[name] not in known:
                sources.setdefault(name, []).append(folder)
    notes = []
    if "quantify" in sources and "network" in sources:
        from splicewire.formats.checksum import checksum

        fitted_on = [
            source["checksum"] for source in sources["network"][0].sections["network"]["inputs"].values()
        ]
        matching = [one for one in sources["quantify"] if checksum(one.path("psi.tsv")) in fitted_on]
        if len(matching) < len(sources["quantify"]):
            notes.append("A quantification is left out, because the network was fitted on other PSI values.")
        sources["quantify"] = matching[:1]
    for name in _SINGLE:
        if len(several := sources.get(name, [])) > 1:
            raise InputError(
                f"{several[0].directory} and {several[1].directory} hold different results of `splicewire {name}`, "
                "and a report shows one. Make a report of each."
            )
    return {name: found for name, found in sources.items() if found}, notes


def _load(sources: "Sources", notes: list[str]) -> "Results":
    from splicewire.model.graph import GraphAnalysis
    from splicewire.model.influence import Influences
    from splicewire.model.network import Network
    from splicewire.model.quantification import Quantification
    from splicewire.model.targets import Targets
    from splicewire.model.validation import Validation
    from splicewire.report.results import Results, Step

    classes = (Quantification, Network, GraphAnalysis, Validation, Targets, Influences)
    kinds = dict(zip((*_SINGLE, *_SEVERAL), classes, strict=True))

    def load(folder: "Folder", name: str) -> Step:
        return Step(folder.only(name, without=_UNUSED).load(name, kinds[name]), folder.sections[name])

    steps: dict[str, Any] = {
        name: load(found[0], name) if name in _SINGLE else tuple(load(folder, name) for folder in found)
        for name, found in sources.items()
    }
    return Results(**steps, notes=tuple(notes))
