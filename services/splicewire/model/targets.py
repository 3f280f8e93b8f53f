"""The input and the result of the search for one protein's direct targets.

Coordinates are 1-based and inclusive. A strand is `+`, `-`, or `.` for both.
"""

from dataclasses import dataclass

import polars as pl

from splicewire.errors import InputError, LimitError, quoted
from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.matrix import Matrix, as_matrix, require_distinct
from splicewire.model.result import Result, stored
from splicewire.model.table import Schema, as_table

MAX_EVENTS = 2_000_000
MAX_SOURCES = 50

PLACE_COLUMNS = {"chrom": pl.String, "start": pl.Int64, "end": pl.Int64, "strand": pl.String}
MODEL_COLUMNS = {"part": pl.String, "name": pl.String, "state": pl.String, "value": pl.Float64}
_SITE_DETAILS = {"word": pl.String, "context": pl.Float64, "conservation": pl.Float64, "unpaired": pl.Float64}

# For each table of the evidence: the columns that must be filled, and those that may be null or absent.
_SCHEMAS: dict[str, tuple[Schema, Schema]] = {
    "events": ({"event": pl.String, "type": pl.String, **PLACE_COLUMNS}, EVENT_COLUMNS),
    "splicing": (
        {"event": pl.String},
        {
            "dataset": pl.String,
            "change": pl.Float64,
            "error": pl.Float64,
            "control_reads": pl.Float64,
            "depleted_reads": pl.Float64,
        },
    ),
    "clip": (PLACE_COLUMNS, {"experiment": pl.String, "height": pl.Float64}),
    "sites": (PLACE_COLUMNS, _SITE_DETAILS),
    "scores": ({"event": pl.String, "region": pl.String}, {"motif": pl.Float64, "clip": pl.Float64}),
    "signatures": ({"event": pl.String, "signature": pl.String}, {"present": pl.Boolean}),
    "known": ({}, {"event": pl.String, "direction": pl.String, **PLACE_COLUMNS}),
    "model": (MODEL_COLUMNS, {}),
    "partner_sites": (PLACE_COLUMNS, _SITE_DETAILS),
    "partner": ({"type": pl.String, **PLACE_COLUMNS, "call": pl.String}, {"bound": pl.String}),
    "gene_sets": ({"term": pl.String, "gene": pl.String}, {"name": pl.String}),
    "intervals": (PLACE_COLUMNS, {"set": pl.String}),
}


@dataclass(frozen=True, eq=False)
class TargetEvidence:
    """What is known about one protein. All but `events` may be left out.

    Attributes:
        events: EVENT_COLUMNS. An event without splicing data is scored on the rest.
        splicing: for each `dataset` and `event`, the `change` in PSI (control minus depleted, on 0-1), and
            optionally its standard `error`, `control_reads` and `depleted_reads`.
        clip: the tags or peaks of each `experiment`, with a `height` if they have one.
        sites: the motif's matches around the events, optionally with the `word` that matched, its
            `context`, its `conservation`, and the probability that it is `unpaired`.
        scores: ready-made `motif` and `clip` scores for each `event` and `region`.
        signatures: whether each `signature`, such as splicing in another species, is `present` for an `event`.
        known: validated targets, by `event` or by place, with a `direction` (inclusion, exclusion) if known.
        model: an earlier result's `model`, to apply in place of fitting.
        partner_sites: the matches of a second factor's motif.
        partner: the `targets` table of a second factor.
        gene_sets: `term`, `name` and `gene`.
        intervals: places such as phosphorylation sites, each in a `set`.
        conservation: cassette events x the bins of `targets.regions.profile_bins`.
        canonical_share: the share of the events' introns that start with GU in the genome that gave the sites.
    """

    events: pl.DataFrame
    splicing: pl.DataFrame | None = None
    clip: pl.DataFrame | None = None
    sites: pl.DataFrame | None = None
    scores: pl.DataFrame | None = None
    signatures: pl.DataFrame | None = None
    known: pl.DataFrame | None = None
    model: pl.DataFrame | None = None
    partner_sites: pl.DataFrame | None = None
    partner: pl.DataFrame | None = None
    gene_sets: pl.DataFrame | None = None
    intervals: pl.DataFrame | None = None
    conservation: Matrix | None = None
    canonical_share: float | None = None

    def __post_init__(self) -> None:
        for name, (required, optional) in _SCHEMAS.items():
            if getattr(self, name) is not None or name == "events":
                object.__setattr__(self, name, _completed(getattr(self, name), name, required, optional))
        if self.conservation is not None:
            object.__setattr__(self, "conservation", as_matrix(self.conservation, "event"))
        if self.events.height > MAX_EVENTS:
            raise LimitError(f"There are {self.events.height:,} events; the limit is {MAX_EVENTS:,}.")
        require_distinct(self.events["event"].to_list(), "Events")
        if self.splicing is not None:
            _refuse(self.splicing, "splicing", pl.col("change").abs() > 1, "a change beyond -1 to 1")
            _refuse(self.splicing, "splicing", pl.col("error") < 0, "a negative error")
            _refuse(
                self.splicing, "splicing", pl.struct("dataset", "event").is_duplicated(), "an event twice"
            )
        if self.known is not None:
            unknown = ~pl.col("direction").is_in(["inclusion", "exclusion"])
            _refuse(self.known, "known", unknown, "a direction other than inclusion or exclusion")
        for table, column in [
            (self.splicing, "dataset"),
            (self.clip, "experiment"),
            (self.signatures, "signature"),
        ]:
            if table is not None and table[column].n_unique() > MAX_SOURCES:
                raise LimitError(
                    f"There are more than {MAX_SOURCES} values of `{column}`, which is the limit."
                )


def _completed(data: object, name: str, required: Schema, optional: Schema) -> pl.DataFrame:
    table = as_table(data, name, required, optional)
    if holes := [column for column in required if table[column].has_nulls()]:
        raise InputError(f"The {name} table has missing values in {quoted(holes)}.")
    table = table.with_columns(
        pl.lit(None, kind).alias(column) for column, kind in optional.items() if column not in table.columns
    )
    if "strand" in required:
        _refuse(table, name, ~pl.col("strand").is_in(["+", "-", "."]), "a strand other than +, - or .")
        outside = (pl.col("start") < 1) | (pl.col("end") < pl.col("start")) | (pl.col("end") >= 2**32)
        _refuse(table, name, outside, "coordinates out of order or range")
    for column in (column for column, kind in {**required, **optional}.items() if kind == pl.Float64):
        _refuse(table, name, pl.col(column).is_infinite(), f"an infinite {column}")
    return table


def _refuse(table: pl.DataFrame, name: str, wrong: pl.Expr, problem: str) -> None:
    if (rows := table.filter(wrong)).height:
        raise InputError(f"The {name} table has {problem}: {quoted(rows.row(0), 6)}.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Targets(Result):
    """The direct targets of one protein. docs/targets.md describes each table.

    A table is None where the evidence that it needs was not given.
    """

    targets: pl.DataFrame = stored("targets.tsv")
    regions: pl.DataFrame = stored("target_regions.tsv")
    rna_map: pl.DataFrame = stored("rna_map.tsv")
    distributions: pl.DataFrame = stored("target_distributions.tsv")
    model: pl.DataFrame = stored("target_model.tsv")
    rankings: pl.DataFrame = stored("target_rankings.tsv")
    comparison: pl.DataFrame = stored("target_comparison.tsv")
    priors: pl.DataFrame | None = stored("priors.tsv")
    patterns: pl.DataFrame | None = stored("target_patterns.tsv")
    conservation: pl.DataFrame | None = stored("target_conservation.tsv")
    partner_motif: pl.DataFrame | None = stored("partner_motif.tsv")
    partner_map: pl.DataFrame | None = stored("partner_map.tsv")
    enrichment: pl.DataFrame | None = stored("target_enrichment.tsv")
    intervals: pl.DataFrame | None = stored("target_intervals.tsv")
