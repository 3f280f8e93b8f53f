"""`splicewire targets`: the direct targets of one protein."""

import argparse
from typing import Any

from splicewire.cli.arguments import add_file, add_options, add_output, add_server, options_from
from splicewire.cli.graph import add_gene_sets, gene_set_files
from splicewire.cli.job import start
from splicewire.errors import OptionError
from splicewire.options.base import flag
from splicewire.options.targets import TargetsOptions

_SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
_SMALL_INPUTS = (
    "splicing",
    "samples",
    "clip",
    "gtf",
    "known",
    "conserved",
    "scores",
    "model",
    "partner",
    "intervals",
)
_NEEDS = {
    "motif": "genome",
    "partner_motif": "genome",
    "accessibility": "motif",
    "fold_rna": "motif",
    "control": "splicing",
    "samples": "splicing",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file(
        parser,
        "--splicing",
        "knock-down comparisons: rMATS tables or folders, or a result of quantify",
        **_SEVERAL,
    )
    parser.add_argument(
        "--control",
        type=int,
        choices=(1, 2),
        help="which of rMATS's two groups is the control: once for all comparisons, or once for each",
        **_SEVERAL,
    )
    add_file(parser, "--samples", "for a result of quantify: a sample sheet with a `knockdown` column")
    add_file(
        parser, "--clip", "CLIP tags or peaks, as BED or narrowPeak; one file for each experiment", **_SEVERAL
    )
    add_file(parser, "--genome", "FASTA file in which to look for --motif")
    add_file(parser, "--conservation", "bigWig track that weighs motif sites and gives conservation profiles")
    add_file(parser, "--accessibility", "bigWig track of the probability that a base is unpaired")
    parser.add_argument("--fold-rna", action="store_true", help="compute accessibility with ViennaRNA (slow)")
    add_file(parser, "--gtf", "annotation whose internal exons are scored too")
    add_file(parser, "--known", "validated targets, with their directions if known")
    add_file(
        parser, "--conserved", "events that are alternative in another species; one file for each", **_SEVERAL
    )
    add_file(parser, "--scores", "ready-made motif and CLIP scores for each event's regions")
    add_file(parser, "--model", "target_model.tsv of an earlier run, to apply in place of fitting")
    add_file(parser, "--partner", "targets.tsv of a second factor, for the overlap and the joint map")
    add_file(parser, "--intervals", "BED files of places such as phosphorylation sites", **_SEVERAL)
    add_gene_sets(parser)
    add_output(parser)
    add_server(parser)
    add_options(parser, TargetsOptions)


def run(arguments: argparse.Namespace) -> None:
    options = options_from(arguments, TargetsOptions)
    _check_together(arguments)
    with start(arguments) as job:
        from splicewire.cli.target_inputs import read_evidence

        notes: list[str] = []
        evidence = read_evidence(arguments, options, job.progress, notes)
        result = job.operations.find_targets(evidence, options, progress=job.progress)
        summary = result.summary
        summary["notes"] = notes + summary["notes"]
        summary["control"] = arguments.control
        inputs = {name: getattr(arguments, name) for name in _SMALL_INPUTS} | gene_set_files(arguments)
        # A checksum of a whole genome or track would take longer than the run.
        for name in ("genome", "conservation", "accessibility"):
            inputs[name] = (path := getattr(arguments, name)) and f"size:{path.stat().st_size}:{path.name}"
        headline = (
            f"{summary['targets']:,} of {summary['events']:,} events are direct targets"
            f"{f' of {options.regulator}' if options.regulator else ''} at an FDR of {options.fdr:g}: "
            f"{summary['included']:,} included and {summary['excluded']:,} excluded."
        )
        job.save("targets", result, options, inputs, headline)


def _check_together(arguments: argparse.Namespace) -> None:
    for name, needed in _NEEDS.items():
        if getattr(arguments, name) and not getattr(arguments, needed):
            raise OptionError(f"{flag(name)} needs {flag(needed)}.")
    if not (arguments.splicing or arguments.gtf):
        raise OptionError("There are no events to score. Give --splicing, --gtf or both.")
    if arguments.genome and not (arguments.motif or arguments.partner_motif):
        raise OptionError("--genome needs --motif, such as YCAY.")
    if arguments.fold_rna and arguments.accessibility:
        raise OptionError("Give either --accessibility or --fold-rna.")
    if len(arguments.control) not in (0, 1, len(arguments.splicing)):
        raise OptionError("Give --control once, or once for each --splicing.")
