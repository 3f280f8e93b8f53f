"""Reading the files of `splicewire targets` into its evidence."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from splicewire.cli.graph import gene_sets_from
from splicewire.errors import InputError, OptionError, quoted
from splicewire.formats.peaks import read_peaks
from splicewire.formats.psi import psi_files, read_psi
from splicewire.formats.rmats import RMATS_NAMES, is_rmats, parse_rmats
from splicewire.formats.table import read_table
from splicewire.formats.target_tables import read_calls, read_event_list, read_model, read_scores
from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.study import CONTROL
from splicewire.model.targets import TargetEvidence
from splicewire.options.targets import TargetsOptions
from splicewire.targets.events import internal_exons, unite
from splicewire.targets.observations import matches
from splicewire.targets.splicing import compare_groups
from splicewire.work import Progress


def read_evidence(
    arguments: argparse.Namespace, options: TargetsOptions, progress: Progress, notes: list[str]
) -> TargetEvidence:
    progress("Reading the evidence", 0)
    events, splicing = pl.DataFrame(schema=EVENT_COLUMNS), None
    if comparisons := list(_comparisons(arguments, options, notes)):
        events, names = unite([table for _, table, _ in comparisons])
        labels = _labels([path for path, _, _ in comparisons])
        splicing = pl.concat(
            changes.with_columns(event=own, dataset=pl.lit(label))
            for (_, _, changes), own, label in zip(comparisons, names, labels, strict=True)
        )
    if arguments.gtf:
        from splicewire.formats.annotation import read_annotation

        events = pl.concat([events, internal_exons(read_annotation(arguments.gtf), events)])
        events = events.unique("event", keep="first", maintain_order=True)
    given: dict[str, Any] = {
        "clip": _stacked(arguments.clip, "experiment"),
        "signatures": _signatures(arguments.conserved, events),
        "known": arguments.known and read_event_list(arguments.known, options.regulator),
        "scores": arguments.scores and read_scores(arguments.scores),
        "model": arguments.model and read_model(arguments.model),
        "partner": arguments.partner and read_calls(arguments.partner),
        "intervals": _stacked(arguments.intervals, "set"),
        "gene_sets": gene_sets_from(arguments),
    }
    if arguments.genome or arguments.conservation:
        from splicewire.cli.target_sites import read_along_genome

        given |= read_along_genome(arguments, events, options, progress, notes)
    return TargetEvidence(events, splicing, **given)


def _labels(paths: Sequence[Path]) -> list[str]:
    """The files' names, with as many of their folders as tell them apart."""
    parts = [path.resolve().parts for path in paths]
    if repeated := [path for path, own in zip(paths, parts, strict=True) if parts.count(own) > 1]:
        raise OptionError(f"{repeated[0]} is given twice, and would count twice.")
    depth = 1
    while len({own[-depth:] for own in parts}) < len(parts):
        depth += 1
    return ["/".join(own[-depth:]) for own in parts]


def _stacked(paths: Sequence[Path], column: str) -> pl.DataFrame | None:
    named = zip(paths, _labels(paths), strict=True)
    return (
        pl.concat(read_peaks(path).with_columns(pl.lit(name).alias(column)) for path, name in named)
        if paths
        else None
    )


def _signatures(paths: Sequence[Path], events: pl.DataFrame) -> pl.DataFrame | None:
    tables = []
    for path, name in zip(paths, _labels(paths), strict=True):
        rows = matches(events, read_event_list(path))["row"]
        if rows.is_empty():
            raise InputError(
                f"{path} lists none of the events. Give their places on the events' own assembly."
            )
        present = pl.int_range(pl.len()).is_in(rows.cast(pl.Int64).implode())
        tables.append(events.select("event", signature=pl.lit(name), present=present))
    return pl.concat(tables) if tables else None


def _comparisons(
    arguments: argparse.Namespace, options: TargetsOptions, notes: list[str]
) -> Iterator[tuple[Path, pl.DataFrame, pl.DataFrame]]:
    """Each table's file, its events, and their changes."""
    for number, given in enumerate(arguments.splicing):
        for path in psi_files([given]):
            table = read_table(path, RMATS_NAMES)
            if not is_rmats(table):
                yield path, *_from_samples(path, arguments.samples, options.regulator, notes)
                continue
            if not arguments.control:
                raise OptionError(
                    f"Say with --control 1 or --control 2 which group of {path} is the control."
                )
            rmats, control = parse_rmats(table), arguments.control[number % len(arguments.control)]
            if set(rmats.groups) != {1, 2}:
                raise InputError(f"{path} does not compare two groups of samples in any event.")
            first, second = (
                rmats.psi.select(
                    columns=[
                        name
                        for name, own in zip(rmats.psi.columns, rmats.groups, strict=True)
                        if own == group
                    ]
                )
                for group in (control, 3 - control)
            )
            yield path, rmats.events, compare_groups(first, second, rmats.reads)


def _from_samples(
    path: Path, sheet: Path | None, regulator: str | None, notes: list[str]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The events of a PSI table, and their changes between the sheet's controls and the protein's knock-downs."""
    from splicewire.formats.sheet import read_sheet

    if sheet is None:
        raise InputError(
            f"{path} is not an rMATS table. For a table of PSI by sample, add --samples with a `knockdown` column."
        )
    design = read_sheet(sheet).design
    if "knockdown" not in design.columns:
        raise InputError(f"{sheet} has no `knockdown` column, which holds the depleted gene or `control`.")
    table = read_psi([path], design["sample"].to_list())
    notes += table.notes
    design = design.filter(pl.col("sample").is_in(table.psi.columns)).drop_nulls("knockdown")
    depleted = sorted(set(design["knockdown"]) - {CONTROL})
    regulator = regulator or (depleted[0] if len(depleted) == 1 else None)
    if regulator not in depleted or CONTROL not in design["knockdown"]:
        raise InputError(
            f"The samples of {path} must include controls and knock-downs of one protein, named by --regulator. "
            f"For those samples, {sheet} has {quoted(design['knockdown'].unique().sort(), 8) or 'nothing'}."
        )
    if table.events is None:
        raise InputError(f"{path} does not say where its events lie. Give the folder that `quantify` wrote.")
    control, knocked_down = (
        table.psi.select(columns=design.filter(pl.col("knockdown") == name)["sample"].sort())
        for name in (CONTROL, regulator)
    )
    changes = compare_groups(control, knocked_down, table.reads)
    placed = table.events["start"].is_not_null()
    if not placed.all():
        notes.append(f"{(~placed).sum():,} events of {path} were left out for want of coordinates.")
    events = table.events.with_columns(pl.col("type").fill_null("cassette"), pl.col("strand").fill_null("."))
    return events.filter(placed), changes.filter(placed)
