"""What `splicewire targets` takes from the genome and its tracks: motif sites, and conservation profiles."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.genome import read_sequences, read_track
from splicewire.model.matrix import Matrix
from splicewire.options.targets import TargetsOptions
from splicewire.targets.motifs import find_sites, unpaired_shares
from splicewire.targets.regions import (
    PROFILE_STEP,
    Geometry,
    introns_of,
    lay_out,
    profile_bins,
    profile_starts,
    reaches,
    scanned_windows,
    scorable,
)
from splicewire.work import Progress

_CHECKED_INTRONS = 2000
_SCANNED_WINDOWS = 2000


def read_along_genome(
    arguments: argparse.Namespace,
    events: pl.DataFrame,
    options: TargetsOptions,
    progress: Progress,
    notes: list[str],
) -> dict[str, Any]:
    """The fields of the evidence that need the genome or a track."""
    if (events := scorable(events)).is_empty():
        return {}
    geometry, found = lay_out(events), {}
    if arguments.genome:
        found = _scan(arguments, events, geometry, options, progress, notes)
    progress("Reading tracks", 0)
    for column, path in [("conservation", arguments.conservation), ("unpaired", arguments.accessibility)]:
        if path and "sites" in found:
            found["sites"] = found["sites"].with_columns(pl.Series(column, read_track(path, found["sites"])))
    if arguments.conservation:
        found["conservation"] = _profiles(arguments.conservation, events, geometry)
    return found


def _scan(
    arguments: argparse.Namespace,
    events: pl.DataFrame,
    geometry: Geometry,
    options: TargetsOptions,
    progress: Progress,
    notes: list[str],
) -> dict[str, Any]:
    windows = scanned_windows(events, geometry, reaches(options)[-1]).select(
        "chrom", "start", "end", "strand"
    )
    places = pl.concat([windows, _donors(events)])
    motifs = {
        name: motif
        for name, motif in [("sites", options.motif), ("partner_sites", options.partner_motif)]
        if motif
    }
    sites: dict[str, list[pl.DataFrame]] = {name: [] for name in motifs}
    read, canonical = np.zeros(places.height, bool), []
    for rows, length, sequences in read_sequences(arguments.genome, places):
        own = places[rows]
        last = events.filter(pl.col("chrom").is_in(own["chrom"].unique().implode()))["end"].to_numpy().max()
        if last > length and options.checks:
            raise InputError(
                f'An event ends at {last:,} on "{own["chrom"][0]}", which has only {length:,} bases in '
                f"{arguments.genome}. Is the genome another assembly?"
            )
        count = int((rows < windows.height).sum())
        canonical += [
            bases.upper().replace("U", "T") == ("GT" if strand == "+" else "AC")
            for bases, strand in zip(sequences[count:], own["strand"][count:], strict=True)
        ]
        for first in range(0, count, _SCANNED_WINDOWS):
            part = slice(first, min(first + _SCANNED_WINDOWS, count))
            read[rows[part]] = True
            progress("Looking for motifs", done := float(read.sum() / windows.height))
            for name, motif in motifs.items():
                table = find_sites(own[part], sequences[part], motif)
                if arguments.fold_rna and name == "sites":
                    shares = unpaired_shares(
                        table, own[part], sequences[part], partial(progress, "Folding RNA", done)
                    )
                    table = table.with_columns(unpaired=shares)
                sites[name].append(table)
    if absent := windows.filter(~read[: windows.height])["chrom"].unique().sort().to_list():
        notes.append(f"{arguments.genome} lacks {quoted(absent)}, so the events there have no motif score.")
    found: dict[str, Any] = {name: pl.concat(tables) for name, tables in sites.items()}
    return found | {"canonical_share": float(np.mean(canonical)) if len(canonical) >= 20 else None}


def _donors(events: pl.DataFrame) -> pl.DataFrame:
    """The first two bases of some of the introns."""
    introns = introns_of(events, "skipping_introns").filter(
        pl.col("start") > 0, pl.col("end") > pl.col("start")
    )
    introns = introns.gather_every(introns.height // _CHECKED_INTRONS + 1)
    introns = introns.hstack(events.select("chrom", "strand")[introns["row"]])
    first = pl.when(pl.col("strand") == "+").then("start").otherwise(pl.col("end") - 1)
    return introns.select("chrom", start=first, end=first + 1, strand="strand")


def _profiles(track: Path, events: pl.DataFrame, geometry: Geometry) -> Matrix:
    rows = np.flatnonzero((events["type"] == "cassette").to_numpy())
    starts = profile_starts(geometry, rows)
    event, column = np.nonzero(starts)
    first = starts[event, column]
    places = pl.DataFrame(
        {"chrom": events["chrom"].gather(rows[event]), "start": first, "end": first + PROFILE_STEP - 1}
    )
    values = np.full(starts.shape, np.nan, np.float32)
    values[event, column] = read_track(track, places)
    names = tuple(f"{zone} {offset}" for zone, offset in profile_bins())
    return Matrix(values, tuple(events["event"].gather(rows)), names)
