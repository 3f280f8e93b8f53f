"""Gene models, as one table of exons."""

import polars as pl

# One row for each exon of each transcript, 1-based and inclusive. `gene` is the annotation's ID, by which
# reads are counted; `name` is its symbol, or the ID again.
EXON_COLUMNS = {
    "chrom": pl.String,
    "start": pl.Int64,
    "end": pl.Int64,
    "strand": pl.String,
    "transcript": pl.String,
    "gene": pl.String,
    "name": pl.String,
}
