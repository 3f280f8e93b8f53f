"""The tables that go with a search for direct targets: known events, regional scores, models, other results."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.peaks import read_peaks
from splicewire.formats.rmats import RMATS_NAMES, is_rmats, parse_rmats
from splicewire.formats.structures import structures_of_names
from splicewire.formats.table import TextTable, read_table
from splicewire.model.targets import MODEL_COLUMNS, PLACE_COLUMNS

_EVENT = ("event", "event_id", "exon", "target")
_DIRECTION = ("direction", "call", "effect", "outcome", "sign")
_DIRECTIONS = {
    "inclusion": ("inclusion", "included", "include", "enhanced", "activated", "+", "1", "+1"),
    "exclusion": (
        "exclusion",
        "excluded",
        "exclude",
        "skipping",
        "skipped",
        "silenced",
        "repressed",
        "-",
        "-1",
    ),
}
_SCORE_COLUMN = re.compile(r"(m|motif|c|clip)(upstream|exon|downstream|middle|secondexon)")
_LISTED = {"event": pl.String, **PLACE_COLUMNS, "direction": pl.String}


def read_event_list(path: Path, regulator: str | None = None) -> pl.DataFrame:
    """Events by `event`, by place, or both, with a `direction` where the file has one.

    The file is a list of names, a BED file, an rMATS table, or a table with a header. Rows of another
    `regulator`, and those whose call is `none`, are left out.
    """
    table = read_table(path, (*_EVENT, *_DIRECTION, *PLACE_COLUMNS, "regulator", *RMATS_NAMES))
    if is_rmats(table):
        return _listed(parse_rmats(table).events)
    if table.find(*_EVENT) is None and table.find("start") is None:
        table = read_table(path, header=False)
        if table.cells.width >= 3 and table.is_numeric(1):
            return _listed(read_peaks(path))
        listed = _named(table.names(0))
        if table.cells.width == 2:
            listed = listed.with_columns(direction=_directions(table, 1))
        return _listed(listed.filter(~pl.col("event").str.starts_with("#")))
    listed = _named(table.names(column)) if (column := table.find(*_EVENT)) is not None else pl.DataFrame()
    if table.find("start") is not None:
        listed = pl.DataFrame(listed.to_dict() | _places(table))
    if (column := table.find(*_DIRECTION)) is not None:
        listed = listed.with_columns(direction=_directions(table, column))
    elif (column := table.find("delta_psi")) is not None:  # knock-down minus control, as for `validate`
        signs = pl.Series(np.sign(table.numbers([column])[:, 0]))
        listed = listed.with_columns(
            direction=signs.replace_strict({-1: "inclusion", 1: "exclusion"}, default=None)
        )
    if (column := table.find("regulator", "rbp")) is not None:
        regulators = table.names(column)
        if regulator not in regulators and (regulator or regulators.n_unique() > 1):
            raise InputError(
                f"{path} has targets of {quoted(regulators.unique().sort())}. Name one with --regulator."
            )
        listed = listed.filter(regulators == (regulator or regulators.first()))
    return _listed(listed).filter(pl.col("direction").ne_missing("none"))


def _named(names: pl.Series) -> pl.DataFrame:
    places = structures_of_names(names.unique()).select("event", *PLACE_COLUMNS)
    return names.to_frame("event").join(places, on="event", how="left", maintain_order="left")


def _places(table: TextTable) -> dict[str, pl.Series]:
    places = {"chrom": table.text(table.require("chrom", "chr", "chromosome"))}
    places |= {name: table.positions(table.require(name)) for name in ("start", "end")}
    return places if (column := table.find("strand")) is None else places | {"strand": table.text(column)}


def _directions(table: TextTable, column: int) -> pl.Series:
    words = table.text(column).str.to_lowercase()
    meanings = {word: name for name, spellings in _DIRECTIONS.items() for word in spellings} | {
        "none": "none"
    }
    table.refuse(
        ~words.is_in(list(meanings)), column, "is not a direction: inclusion or exclusion, by the protein."
    )
    return words.replace(meanings)


def _listed(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(
        name if name in table.columns else pl.lit(None, kind).alias(name) for name, kind in _LISTED.items()
    )


def read_scores(path: Path) -> pl.DataFrame:
    """`event`, `region`, `motif` and `clip`, from such rows or from columns such as `motif_upstream`.

    The events are those of an `event` column, or of rMATS's columns.
    """
    table = read_table(path, (*_EVENT, "region", *RMATS_NAMES))
    if is_rmats(table):
        rmats = parse_rmats(table)
        events, rows = rmats.events["event"], rmats.rows
    else:
        events, rows = table.names(table.require(*_EVENT)), np.arange(table.cells.height)
    if (column := table.find("region")) is not None:
        regions = {"": table.names(column).str.to_lowercase().gather(rows)}
        columns = {("", name): found for name in ("motif", "clip") if (found := table.find(name)) is not None}
    else:
        columns = {
            (match[2].replace("second", "second_"), "motif" if match[1][0] == "m" else "clip"): column
            for column, key in enumerate(table.keys)
            if (match := _SCORE_COLUMN.fullmatch(key))
        }
        regions = {region: pl.repeat(region, len(rows), eager=True) for region, _ in columns}
    if not columns:
        raise InputError(
            f'{path} has no scores. Name their columns like "motif_upstream", "motif_exon" and "clip_downstream".'
        )
    values = dict(zip(columns, table.numbers(list(columns.values()))[rows].T, strict=True))
    missing = np.full(len(rows), np.nan)
    return pl.concat(
        pl.DataFrame(
            {"event": events, "region": names}
            | {kind: values.get((key, kind), missing) for kind in ("motif", "clip")}
        )
        for key, names in regions.items()
    )


def read_model(path: Path) -> pl.DataFrame:
    """The target_model.tsv of an earlier run, or of that run's folder."""
    table = read_table(path / "target_model.tsv" if path.is_dir() else path, MODEL_COLUMNS)
    labels = {name: table.names(table.require(name)) for name in ("part", "name", "state")}
    return pl.DataFrame({**labels, "value": table.numbers([table.require("value")])[:, 0]})


def read_calls(path: Path) -> pl.DataFrame:
    """Each event's type, place, `call` and `bound`, from the targets.tsv of an earlier run or its folder."""
    table = read_table(path / "targets.tsv" if path.is_dir() else path, PLACE_COLUMNS)
    return pl.DataFrame(
        _places(table) | {name: table.names(table.require(name)) for name in ("type", "call", "bound")}
    )
