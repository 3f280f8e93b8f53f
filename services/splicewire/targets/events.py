"""Gathering the events to score: those of several tables, and an annotation's other internal exons."""

from collections.abc import Sequence

import polars as pl

from splicewire.model.events import EVENT_COLUMNS, bare_chromosome

_STRUCTURE = ("type", "bare", "start", "end", "strand", "inclusion_introns", "skipping_introns")


def unite(tables: Sequence[pl.DataFrame]) -> tuple[pl.DataFrame, list[pl.Series]]:
    """The distinct events, each named as in the first table that has it; and those names for each table's rows."""
    stacked = pl.concat(
        table.select(*EVENT_COLUMNS, bare=bare_chromosome(), table=pl.lit(number))
        for number, table in enumerate(tables)
    )
    # Events of one table that differ only in the outer ends of their flanking exons stay apart.
    stacked = stacked.with_columns(copy=pl.col("event").rank().over("table", *_STRUCTURE))
    earliest = stacked.group_by("event").agg(pl.col("table").min().alias("named"))
    stacked = stacked.join(earliest, on="event", maintain_order="left")
    adopted = pl.col("event").first().over("copy", *_STRUCTURE)
    # A name that an earlier table uses, or that this table gives to another event, is not exchanged.
    stacked = stacked.with_columns(adopted=adopted).with_columns(
        event=pl.when(
            (pl.col("named") == pl.col("table"))
            & ~pl.col("adopted").is_in(pl.col("event").implode()).over("table")
        )
        .then("adopted")
        .otherwise("event")
    )
    names = [stacked.filter(pl.col("table") == number)["event"] for number in range(len(tables))]
    return stacked.unique("event", keep="first", maintain_order=True).select(*EVENT_COLUMNS), names


def internal_exons(exons: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    """As cassette events between their nearest neighbours, the internal exons that `events` lack."""
    transcript = ["chrom", "strand", "transcript"]
    flanked = exons.sort("start").with_columns(
        left=pl.col("end").shift().over(transcript) + 1, right=pl.col("start").shift(-1).over(transcript) - 1
    )
    flanked = flanked.filter(pl.col("left") < pl.col("start"), pl.col("right") > pl.col("end"))
    place = ["chrom", "start", "end", "strand"]
    found = flanked.group_by(place).agg(
        pl.col("left").max(), pl.col("right").min(), gene=pl.col("name").min()
    )
    present = events.filter(pl.col("type") == "cassette").select(*place[1:], bare=bare_chromosome())
    found = found.with_columns(bare=bare_chromosome()).join(present, on=["bare", *place[1:]], how="anti")
    return found.with_columns(
        event=pl.format("{}:{}-{}:{}", *place),
        type=pl.lit("cassette"),
        inclusion_introns=pl.format("{}-{},{}-{}", "left", pl.col("start") - 1, pl.col("end") + 1, "right"),
        skipping_introns=pl.format("{}-{}", "left", "right"),
    ).select(*EVENT_COLUMNS)
