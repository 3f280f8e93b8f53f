"""One sample's counts."""

from dataclasses import dataclass

import polars as pl

from splicewire.model.result import Result, stored
from splicewire.model.table import as_table

# `start` and `end` are the intron's first and last base, 1-based. `strand` is "." if unknown.
JUNCTION_COLUMNS = {
    "chrom": pl.String,
    "start": pl.Int64,
    "end": pl.Int64,
    "strand": pl.String,
    "unique": pl.Int64,
    "multi": pl.Int64,
}
# Unique fragments: all of them, those whose first read is on the feature's strand, and those on the other.
STRANDED_COLUMNS = {"unstranded": pl.Int64, "forward": pl.Int64, "reverse": pl.Int64}
GENE_COLUMNS = {"gene": pl.String, **STRANDED_COLUMNS}
# A boundary lies between `position` and the next base, so an intron's two are at start - 1 and at end.
BOUNDARY_COLUMNS = {"chrom": pl.String, "position": pl.Int64, "strand": pl.String, **STRANDED_COLUMNS}


@dataclass(frozen=True, eq=False, kw_only=True)
class Counts(Result):
    """Junction counts, and with an annotation gene and boundary counts.

    Attributes:
        junctions: one row for each intron that a read skips.
        genes: every annotated gene, by its ID.
        boundaries: the annotated exon-intron boundaries that an unspliced stretch of a read crosses.
    """

    junctions: pl.DataFrame = stored("junctions.tsv")
    genes: pl.DataFrame | None = stored("genes.tsv")
    boundaries: pl.DataFrame | None = stored("boundaries.tsv")

    def __post_init__(self) -> None:
        layouts = {"junctions": JUNCTION_COLUMNS, "genes": GENE_COLUMNS, "boundaries": BOUNDARY_COLUMNS}
        for name, columns in layouts.items():
            if (table := getattr(self, name)) is not None:
                object.__setattr__(self, name, as_table(table, name, columns))
