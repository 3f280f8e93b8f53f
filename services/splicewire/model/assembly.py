"""Annotated introns, and whether a sample's junctions come from the same assembly."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.events import bare_chromosome

SLICE_ROWS = 1 << 16
_LEAST_SHARE = 0.1  # real samples have over 0.9, and another assembly gives about 0
_ENOUGH_READS = 20
_ENOUGH_JUNCTIONS = 10


def annotated_introns(exons: pl.DataFrame) -> pl.DataFrame:
    """The distinct introns: `chrom`, `start`, `end` (first and last base) and `strand`."""
    # The work is done on numbers, and in slices: sorting a human annotation by its names takes 250 MB.
    names = ["chrom", "strand", "gene", "transcript"]
    changes = (pl.col(name).ne_missing(pl.col(name).shift()) for name in names)
    opens = exons.select(pl.any_horizontal(changes)).to_series()
    first = pl.col("run").first()
    runs = (
        exons.select(names)
        .filter(opens)
        .with_row_index("run")
        .select(
            "chrom", "strand", owner=first.over(pl.struct(names).hash()), side=first.over("chrom", "strand")
        )
    )
    owner, sides = runs["owner"].gather(opens.cum_sum() - 1).to_numpy(), runs["side"].to_numpy()
    starts, ends = exons["start"].to_numpy(), exons["end"].to_numpy()
    order = (owner.astype(np.int64) << 32 | starts).argsort(kind="stable")

    def between(rows: np.ndarray) -> pl.DataFrame:
        before, after = rows[:-1], rows[1:]
        gap = (owner[before] == owner[after]) & (ends[before] + 1 < starts[after])
        before, after = before[gap], after[gap]
        return pl.DataFrame(
            {"start": ends[before] + 1, "end": starts[after] - 1, "side": sides[owner[after]]}
        )

    slices = (order[start : start + SLICE_ROWS + 1] for start in range(0, len(order) + 1, SLICE_ROWS))
    introns = distinct_rows(map(between, slices))
    named = runs.select("chrom", "strand")[introns["side"]].hstack(introns)
    return named.select("chrom", "start", "end", "strand")


def distinct_rows(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Like `unique` of them all, in a quarter of the memory, as neighbouring transcripts share most exons."""

    def distinct(table: pl.DataFrame) -> pl.DataFrame:
        return table.filter(table.hash_rows().is_first_distinct())

    return distinct(pl.concat(map(distinct, parts)))


def require_same_assembly(junctions: pl.DataFrame, introns: pl.DataFrame, what: str) -> float:
    """The share of unique junction reads that skip an annotated intron. Stops if it shows another assembly.

    An annotation may cover only part of the genome, so it is judged on the junctions that reach into its
    introns. Assemblies may agree on whole chromosomes, as dm3 and dm6 do, so each is judged alone.
    """
    seen = junctions.filter(pl.col("unique") > 0)
    if seen.is_empty() or introns.is_empty():
        return 0.0
    # With the chromosome's number in the high bits, a place is one integer, and no table is joined.
    spelled = pl.concat([seen["chrom"].unique(), introns["chrom"].unique()]).unique().sort()
    bare = spelled.to_frame().select(bare_chromosome()).to_series()
    numbers = bare.rank("dense").cast(pl.Int64) * 2**32
    offset = pl.col("chrom").replace_strict(spelled, numbers)
    span = {side: pl.col(side).cast(pl.Int64) + offset for side in ("start", "end")}
    known, places = introns.select(**span).sort("start"), seen.select(**span)
    reach = np.append(0, known["end"].cum_max())[
        known["start"].to_numpy().searchsorted(places["end"], side="right")
    ]
    chromosomes = (
        seen.select("chrom", reads="unique", matched=places.hash_rows().is_in(known.hash_rows().implode()))
        .filter(places["start"] <= pl.Series(reach))
        .group_by("chrom")
        .agg(pl.len(), pl.col("reads").sum(), matched=(pl.col("reads") * pl.col("matched")).sum())
        .sort("chrom")
    )
    total, inside, matched = (
        int(part.sum()) for part in (seen["unique"], chromosomes["reads"], chromosomes["matched"])
    )
    advice = "Use the annotation of the assembly that the reads were aligned to."
    if total >= _ENOUGH_READS and matched <= _LEAST_SHARE * inside:
        raise InputError(
            f"{what}: only {matched:,} of {total:,} junction reads match an annotated intron, so the "
            f"annotation is of another assembly. {advice}"
        )
    wrong = chromosomes.filter(
        pl.col("len") >= _ENOUGH_JUNCTIONS, pl.col("matched") < _LEAST_SHARE * pl.col("reads")
    )
    if wrong["len"].sum() > _LEAST_SHARE * int(chromosomes["len"].sum()):
        raise InputError(
            f"{what}: almost no junction read on {quoted(wrong['chrom'])} matches an annotated intron, so "
            f"the annotation is of another assembly. {advice}"
        )
    return matched / total
