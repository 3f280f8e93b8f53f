"""The table of splicing events."""

import polars as pl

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
