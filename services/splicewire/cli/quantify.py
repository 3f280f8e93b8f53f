"""`splicewire quantify`: counts, alignments or probes to PSI and expression."""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from splicewire.cli.arguments import add_file, add_options, add_output, add_server, options_from
from splicewire.cli.job import Job, start
from splicewire.errors import OptionError
from splicewire.options.count import CountOptions
from splicewire.options.quantify import QuantifyOptions

if TYPE_CHECKING:
    from splicewire.model.quantification import Quantification


def add_inputs(parser: argparse.ArgumentParser) -> None:
    add_file(parser, "--gtf", "gene models, as GTF or GFF3")
    add_file(parser, "--compare", "a PSI table or result folder of the same samples, to check agreement with")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(parser, "--samples", "sample sheet, with `bam`, `junctions` or `probes` files", required=True)
    add_inputs(parser)
    add_output(parser)
    add_server(parser)
    add_options(parser, QuantifyOptions)


def run(arguments: argparse.Namespace) -> None:
    with start(arguments) as job:
        step(job)


def step(job: Job) -> "Quantification":
    arguments, options = job.arguments, options_from(job.arguments, QuantifyOptions)
    if not (arguments.samples and arguments.gtf):
        raise OptionError("Quantifying needs both --samples and --gtf.")
    from splicewire.formats.annotation import read_annotation
    from splicewire.formats.checksum import checksum
    from splicewire.formats.count_cache import CountCache
    from splicewire.formats.measurements import read_measurements
    from splicewire.formats.sheet import read_sheet

    sheet, compared = read_sheet(arguments.samples), _compared(arguments.compare)
    job.progress("Reading the annotation", 0)
    exons = read_annotation(arguments.gtf)
    with TemporaryDirectory(prefix="splicewire-") as scratch:
        cache = CountCache(
            job.output, Path(scratch), checksum(arguments.gtf), CountOptions(threads=options.threads)
        )
        measurements, checksums = read_measurements(sheet.lanes, exons, options, cache, job.progress)
        if compared:
            measurements = replace(measurements, **compared)
        result = job.operations.quantify(measurements, options, progress=job.progress)
        del measurements
        job.progress("Writing PSI", 0)
        inputs = {
            "samples": arguments.samples,
            "gtf": arguments.gtf,
            "compare": arguments.compare,
            **checksums,
        }
        job.save("quantify", result, options, inputs, _headline(result.summary, cache.reused))
        cache.save(partial(job.output.new_file, "quantify"))
    return result


def _compared(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    from splicewire.formats.psi import read_psi

    table = read_psi([path])
    return {"other_psi": table.psi, "other_events": table.events}


def _headline(summary: dict[str, Any], reused: int) -> str:
    text = (
        f"{summary['measured_events']:,} of {summary['events']:,} events and {summary['genes']:,} genes "
        f"are measured in {summary['samples']:,} samples."
    )
    if reused:
        text += f" The counts of {reused:,} alignment files were reused."
    if (agreement := summary.get("agreement")) and agreement["correlation"] is not None:
        text += f" {agreement['events']:,} compared events correlate at {agreement['correlation']:.2f}."
    return text
