"""The table of splicing events."""

import polars as pl

from splicewire.model.columns import shaped

EVENT_TYPES = (
    "cassette",
    "tandem_cassette",
    "mutually_exclusive",
    "alternative_5",
    "alternative_3",
    "polya_5",  # alternative poly(A) sites, chosen with a 5' splice site
    "last_exon",  # alternative poly(A) sites, chosen with a 3' splice site
    "first_exon",
    "retained_intron",
)

# `start` and `end` bound the alternative segment, whose inclusion PSI measures. The last two columns list
# the introns of the form with it and the form without it, as "101-200,261-400". All are 1-based and inclusive.
EVENT_COLUMNS = {
    "event": pl.String,
    "type": pl.String,
    "gene": pl.String,
    "chrom": pl.String,
    "start": pl.Int64,
    "end": pl.Int64,
    "strand": pl.String,
    "inclusion_introns": pl.String,
    "skipping_introns": pl.String,
}


def bare_chromosome(column: str = "chrom") -> pl.Expr:
    """The name under which `chr2L` and `2L`, or `chrM` and `MT`, compare equal."""
    return pl.col(column).str.replace(r"^(?i:chr)", "").replace("M", "MT")


def match_events(table: pl.DataFrame, names: pl.Series, places: pl.DataFrame) -> pl.DataFrame:
    """The table's `event`, its `match`, and a `tier`: 0 among `names`; in `places`, 1 by introns and 2 by segment."""
    named = table.select(pl.col("event").unique()).filter(pl.col("event").is_in(names.implode()))
    named = named.with_columns(match="event", tier=0)
    if "chrom" not in table.columns:
        return named
    given, ours = (
        shaped(side, EVENT_COLUMNS)
        .unique()
        .with_columns(bare_chromosome(), pl.col("strand").replace(".", None))
        for side in (table, places)
    )

    def same(name: str) -> pl.Expr:
        return pl.col(name) == pl.col(f"{name}_right")

    located = given.join(ours, on=["chrom", "start", "end"]).filter(
        same("strand").fill_null(True), same("type").fill_null(True), ~same("event")
    )
    tier = pl.when(same("inclusion_introns") & same("skipping_introns")).then(1).otherwise(2)
    return pl.concat([named, located.select("event", match="event_right", tier=tier).unique()])
