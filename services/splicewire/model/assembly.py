"""Annotated introns, and whether a sample's junctions come from the same assembly."""

import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.events import bare_chromosome

_LEAST_SHARE = 0.1  # real samples have over 0.9, and another assembly gives about 0
_ENOUGH_READS = 20
_ENOUGH_JUNCTIONS = 10


def annotated_introns(exons: pl.DataFrame) -> pl.DataFrame:
    """The distinct introns: `chrom`, `start`, `end` (first and last base) and `strand`."""
    # Sorting by one number is several times faster than by four names.
    transcript = pl.struct("chrom", "strand", "gene", "transcript").hash()
    ordered = exons.select("chrom", "start", "end", "strand", transcript=transcript).sort(
        "transcript", "start"
    )
    return (
        ordered.with_columns(start=pl.col("end").shift() + 1, end=pl.col("start") - 1)
        .filter(pl.col("transcript") == pl.col("transcript").shift(), pl.col("start") <= pl.col("end"))
        .drop("transcript")
        .unique()
        .sort("start", "end", "chrom", "strand")
    )


def require_same_assembly(junctions: pl.DataFrame, introns: pl.DataFrame, what: str) -> float:
    """The share of unique junction reads that skip an annotated intron. Stops if it shows another assembly.

    An annotation may cover only part of the genome, so it is judged on the junctions that reach into its
    introns. Assemblies may agree on whole chromosomes, as dm3 and dm6 do, so each is judged alone.
    """
    place = ["chrom", "start", "end"]
    known = introns.select(bare_chromosome(), "start", "end").unique().sort("start")
    seen = junctions.filter(pl.col("unique") > 0).select(bare_chromosome(), "start", "end", reads="unique")
    if seen.is_empty() or known.is_empty():
        return 0.0
    reach = known.select("chrom", opening="start", reach=pl.col("end").cum_max().over("chrom"))
    chromosomes = (
        seen.join(known.with_columns(matched=True), on=place, how="left")
        .sort("end")
        .join_asof(reach, left_on="end", right_on="opening", by="chrom", check_sortedness=False)
        .filter(pl.col("start") <= pl.col("reach"))
        .group_by("chrom")
        .agg(pl.len(), pl.col("reads").sum(), matched=pl.col("reads").filter("matched").sum())
        .sort("chrom")
    )
    total, inside, matched = (
        int(part.sum()) for part in (seen["reads"], chromosomes["reads"], chromosomes["matched"])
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
    if wrong["len"].sum() > _LEAST_SHARE * chromosomes["len"].sum():
        raise InputError(
            f"{what}: almost no junction read on {quoted(wrong['chrom'])} matches an annotated intron, so the "
            f"annotation is of another assembly. {advice}"
        )
    return matched / total
