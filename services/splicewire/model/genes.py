"""Telling that two files mean the same gene."""

from collections.abc import Iterable, Mapping

import polars as pl

# Only Ensembl-like IDs lose a suffix: in `AC004556.1` and `SPAC25B8.17` it is part of the name.
VERSIONED_ID = r"^(ENS[A-Z]*G\d+)\.\d+$"


def resolve_genes(
    names: pl.Series, known: Iterable[str], aliases: Mapping[str, str] | None = None
) -> pl.Series:
    """Each name as `known` spells it, or null. Versions of IDs are ignored; letter case is not.

    `aliases` pairs IDs with symbols, and is read in both directions.
    """
    own = {gene: gene for gene in sorted(known, reverse=True)}
    pairs = sorted((aliases or {}).items(), reverse=True)
    spellings = pl.DataFrame(
        [*pairs, *(pair[::-1] for pair in pairs), *own.items()],
        schema={"spelling": pl.String, "gene": pl.String},
        orient="row",
    ).with_columns(pl.all().str.replace(VERSIONED_ID, "$1"))
    bare = pl.Series(list(own), dtype=pl.String).str.replace(VERSIONED_ID, "$1")
    genes = dict(zip(bare, own, strict=True))
    lookup = {spelling: genes[gene] for spelling, gene in spellings.iter_rows() if gene in genes}
    if not lookup:
        return pl.Series(names.name, [None] * len(names), dtype=pl.String)
    return names.str.replace(VERSIONED_ID, "$1").replace_strict(lookup, default=None, return_dtype=pl.String)
