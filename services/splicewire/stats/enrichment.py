"""Over-representation of gene sets in groups of genes: Fisher's one-sided test."""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from splicewire.errors import quoted
from splicewire.model.genes import resolve_genes
from splicewire.stats.fdr import benjamini_hochberg


def hypergeometric_tail(overlap: ArrayLike, first: ArrayLike, second: ArrayLike, total: int) -> np.ndarray:
    """The chance that random sets of `first` and `second` out of `total` things share `overlap` or more."""
    shared, one, other = (
        np.array(part, dtype=np.int64, ndmin=1) for part in np.broadcast_arrays(overlap, first, second)
    )
    log_factorial = np.concatenate([[0], np.cumsum(np.log(np.arange(1, total + 1)))])
    margins = sum(log_factorial[size] + log_factorial[total - size] for size in (one, other))
    tail = np.zeros(len(shared))
    shared = np.maximum(shared, one + other - total)
    going = np.flatnonzero(shared <= np.minimum(one, other))
    while len(going):
        k, a, b = shared[going], one[going], other[going]
        cells = sum(log_factorial[cell] for cell in (k, a - k, b - k, total - a - b + k, total))
        term = np.exp(np.asarray(margins)[going] - cells)
        tail[going] += term
        shared[going] += 1
        going = going[(k < np.minimum(a, b)) & ((k * total <= a * b) | (term > 1e-16 * tail[going]))]
    return np.minimum(tail, 1)


def within_background(
    gene_sets: pl.DataFrame, background: Iterable[str], aliases: Mapping[str, str] | None = None
) -> pl.DataFrame:
    """The rows whose `gene`, or else `gene_id`, is in the background, under the background's name for it."""
    known = list(background)
    names = [
        resolve_genes(gene_sets[name], known, aliases) for name in ("gene", "gene_id") if name in gene_sets
    ]
    return gene_sets.with_columns(gene=pl.coalesce(names)).drop("gene_id", strict=False).drop_nulls("gene")


def mismatch_note(what: str, given: pl.Series, matched: pl.Series, background: Iterable[str]) -> list[str]:
    """A sentence if next to none of the `given` genes were `matched` to the background, and else none."""
    known = sorted(set(background))
    if matched.n_unique() > 0.02 * min(given.n_unique(), len(known)):
        return []
    return [
        f"Only {matched.n_unique():,} of the {len(known):,} background genes are in the {what}, so "
        f"enrichment says little. The {what} have {quoted(given.drop_nulls().unique().sort())}; the study "
        f"has {quoted(known)}. Check the species, and that both use symbols or both use IDs."
    ]


def enrich(
    groups: pl.DataFrame,
    background: Iterable[str],
    gene_sets: pl.DataFrame,
    *,
    smallest: int = 5,
    largest: int = 2000,
    max_p: float = 1.0,
) -> pl.DataFrame:
    """Test every term in every group, and correct across both. Each gene counts once.

    Args:
        groups: `gene`, and the columns that name its group. Genes outside the background are ignored.
        gene_sets: `gene` (and perhaps `gene_id`), and the columns that name its term.
        smallest, largest: how many background genes a term may have.
        max_p: rows above it are left out, as are those without overlap. All count as tests.

    Returns:
        The groups' and terms' columns, then `overlap`, `size`, `term_size`, `background`, `fold`, `p`,
        `q` and `genes`, the surest row first.
    """
    known = sorted(set(background))
    sets, terms = _numbered(within_background(gene_sets, known), "_term", "term_size")
    members, sizes = _numbered(groups.filter(pl.col("gene").is_in(known)), "_group", "size")
    terms = terms.filter(pl.col("term_size").is_between(smallest, largest))
    hits = members.join(sets.join(terms, on="_term", how="semi"), on="gene")
    table = hits.group_by("_group", "_term").len("overlap").join(sizes, on="_group").join(terms, on="_term")
    counts = ["overlap", "size", "term_size"]
    table = table.with_columns(pl.col(counts).cast(pl.Int64), background=pl.lit(len(known), pl.Int64))
    cases = table.select(counts).unique()
    cases = cases.with_columns(p=hypergeometric_tail(*cases.to_numpy().T, total=len(known)))  # type: ignore[misc]
    table = table.join(cases, on=counts)
    table = table.with_columns(
        q=benjamini_hochberg(table["p"], tests=sizes.height * terms.height),
        fold=pl.col("overlap") * pl.col("background") / (pl.col("size") * pl.col("term_size")),
    ).filter(pl.col("p") <= max_p)
    pair = ["_group", "_term"]
    genes = (
        hits.join(table, on=pair, how="semi").group_by(pair).agg(genes=pl.col("gene").sort().str.join(", "))
    )
    names = [*sizes.columns[1:-1], *terms.columns[1:-1]]
    return (
        table.join(genes, on=pair)
        .sort("p", *pair)
        .select(*names, *counts, "background", "fold", "p", "q", "genes")
    )


def _numbered(table: pl.DataFrame, number: str, size: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The distinct (number, gene) pairs; and for each number its naming columns and its count of genes."""
    keys = [name for name in table.columns if name != "gene"]
    sets = table.group_by(keys).agg(pl.col("gene").unique()).sort(keys).with_row_index(number)
    return sets.select(number, "gene").explode("gene"), sets.select(
        number, *keys, pl.col("gene").list.len().alias(size)
    )
