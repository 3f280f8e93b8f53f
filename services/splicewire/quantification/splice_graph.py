"""Exons and introns on one axis that runs in the direction of transcription.

A position is its chromosome's number times 2^33 plus its coordinate, negated on the minus strand. So `first`
is always a feature's 5' base and `last` its 3' base, and each rule about events is written for one strand.
"""

from dataclasses import dataclass

import polars as pl

_CHROMOSOME = 2**33


def low() -> pl.Expr:
    """The genomic start of a feature."""
    return pl.min_horizontal(pl.col("first", "last").abs() % _CHROMOSOME)


def high() -> pl.Expr:
    return pl.max_horizontal(pl.col("first", "last").abs() % _CHROMOSOME)


@dataclass(frozen=True)
class SpliceGraph:
    """Gene models, with the junctions that reads add to them.

    Attributes:
        chromosomes: their names, by number.
        exons: `transcript` (a number), `gene`, `first`, `last`, in each transcript's order; `donor`, the
            first base of the intron before, and `acceptor`, the last of the intron after, null at the ends.
        introns: `first`, `last`, `gene`, `novel`, `reads`; each intron once.
    """

    chromosomes: pl.Series
    exons: pl.DataFrame
    introns: pl.DataFrame

    def places(self, first: pl.Series) -> dict[str, pl.Expr]:
        """The genomic columns of a table that has this column `first`, and `last`."""
        return {
            "chrom": pl.lit(self.chromosomes.gather(first.abs() // _CHROMOSOME)),
            "start": low(),
            "end": high(),
            "strand": pl.when(pl.col("first") > 0).then(pl.lit("+")).otherwise(pl.lit("-")),
        }


def build_graph(exons: pl.DataFrame, observed: pl.DataFrame | None = None) -> SpliceGraph:
    """The annotated introns, and those `observed` (chrom, start, end, reads) that share a site with one."""
    chromosomes = exons["chrom"].unique().sort()
    placed = (
        exons.filter(pl.col("strand").is_in(["+", "-"]))
        .with_row_index("row")
        .select(
            "gene",
            transcript=pl.col("row").min().over("chrom", "strand", "gene", "transcript"),
            **_on_axis(chromosomes),
        )
        .sort("transcript", "first", "last")
        .pipe(_with_neighbours)
    )
    introns = (
        placed.drop_nulls("acceptor")
        .group_by("gene", first=pl.col("last") + 1, last="acceptor")
        .len()
        .sort("len", "gene", descending=[True, False])  # a read-through gene has few transcripts
        .unique(["first", "last"], keep="first", maintain_order=True)
        .select("first", "last", "gene", novel=False)
    )
    if observed is None:
        return SpliceGraph(chromosomes, placed, introns.with_columns(reads=0.0))
    # A junction's strand is that of the annotated site that it shares: aligners often cannot tell.
    either = pl.concat(
        observed.with_columns(strand=pl.lit(strand)).select("reads", **_on_axis(chromosomes))
        for strand in "+-"
    )
    novel = either.join(introns, on=["first", "last"], how="anti")
    for site in ("first", "last"):
        owners = introns.unique(site, keep="first").select(site, pl.col("gene").alias(f"{site}_gene"))
        novel = novel.join(owners, on=site, how="left")
    novel = novel.select("first", "last", gene=pl.coalesce("first_gene", "last_gene"), novel=True)
    known = pl.concat([introns, novel.drop_nulls()]).join(either, on=["first", "last"], how="left")
    return SpliceGraph(chromosomes, placed, known.with_columns(pl.col("reads").fill_null(0)))


def _on_axis(chromosomes: pl.Series) -> dict[str, pl.Expr]:
    offset = pl.col("chrom").cast(pl.Enum(chromosomes)).to_physical().cast(pl.Int64) * _CHROMOSOME
    start, end, is_plus = offset + pl.col("start"), offset + pl.col("end"), pl.col("strand") == "+"
    return {
        "first": pl.when(is_plus).then(start).otherwise(-end),
        "last": pl.when(is_plus).then(end).otherwise(-start),
    }


def _with_neighbours(exons: pl.DataFrame) -> pl.DataFrame:
    transcript, first, last = pl.col("transcript"), pl.col("first"), pl.col("last")
    # Exons that touch or overlap have no intron between them.
    spliced = (transcript == transcript.shift(-1)) & (first.shift(-1) > last + 1)
    return exons.with_columns(
        donor=pl.when(spliced.shift()).then(last.shift() + 1),
        acceptor=pl.when(spliced).then(first.shift(-1) - 1),
    )
