"""Rows that are named by their place, `chrom:start-end`, and the annotation's names for chromosomes."""

from collections.abc import Callable, Sequence

import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.events import bare_chromosome


def place_name() -> pl.Expr:
    return pl.format("{}:{}-{}", "chrom", "start", "end")


def spelling(annotated: pl.Series) -> Callable[[str], str]:
    """Gives a chromosome as the annotation spells it, or as it was if the annotation lacks it."""
    known = annotated.unique().sort().to_frame("chrom")
    by_bare_name = dict(known.select(bare_chromosome().alias("bare"), "chrom").iter_rows())
    names = {name: name for name in known["chrom"]}

    def spelled(chrom: str) -> str:
        if chrom not in names:
            bare = pl.DataFrame({"chrom": [chrom]}).select(bare_chromosome()).item()
            names[chrom] = by_bare_name.get(bare, chrom)
        return names[chrom]

    return spelled


def annotation_names(chromosomes: pl.Series, annotated: pl.DataFrame) -> pl.Series:
    spelled = spelling(annotated["chrom"])
    return chromosomes.replace({name: spelled(name) for name in chromosomes.unique()})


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
