"""Rows that are named by their place, `chrom:start-end`, and the annotation's names for chromosomes."""

from collections.abc import Sequence

import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.events import bare_chromosome


def place_name() -> pl.Expr:
    return pl.format("{}:{}-{}", "chrom", "start", "end")


def annotation_names(chromosomes: pl.Series, exons: pl.DataFrame) -> pl.Series:
    """Each chromosome as the annotation spells it, or as it was if the annotation lacks it."""
    known = exons.select(pl.col("chrom").unique().sort()).with_columns(bare=bare_chromosome())
    spelled = bare_chromosome().replace_strict(
        dict(zip(known["bare"], known["chrom"], strict=True)), default=pl.col("chrom")
    )
    is_known = pl.col("chrom").is_in(known["chrom"].implode())
    return (
        chromosomes.alias("chrom")
        .to_frame()
        .select(pl.when(is_known).then("chrom").otherwise(spelled))["chrom"]
    )


def parse_places(names: Sequence[str], exons: pl.DataFrame, what: str) -> pl.DataFrame:
    """`row`, `chrom`, `start` and `end`."""
    text = pl.Series(names, dtype=pl.String)
    places = text.str.extract_groups(
        r"^(?<chrom>.+):(?<start>\d{1,9}|[1-3]\d{9})-(?<end>\d{1,9}|[1-3]\d{9})$"
    ).struct.unnest()
    if places["chrom"].has_nulls():
        wrong = quoted(text.filter(places["chrom"].is_null()))
        raise InputError(f'Rows of {what} must be named like "chr2L:101-200", but these are not: {wrong}.')
    return places.with_columns(
        annotation_names(places["chrom"], exons), pl.col("start", "end").cast(pl.Int64)
    ).with_row_index("row")
