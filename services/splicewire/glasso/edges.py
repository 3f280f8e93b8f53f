"""The graphical lasso on the nodes: its penalty for each pair, its edges, and their stability."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from splicewire.glasso.priors import Priors
from splicewire.glasso.profiles import Profiles
from splicewire.glasso.solver import PairPenalty, lasso_from_profiles
from splicewire.model.network import EDGE_COLUMNS, RESAMPLED_COLUMNS
from splicewire.model.solution import GlassoFit
from splicewire.options.network import NetworkOptions
from splicewire.work import Progress, in_threads, usable_threads

_PAIRS_AT_ONCE = 4096
_BYTES_ABREAST, _MOST_ABREAST = 4 * 10**9, 8
_EXACT = 1e-3  # of the largest variance. It is a bound, which the true error stays far below
_SKETCHED = 0.01  # about one edge in a hundred then differs from the exact fit's; a bootstrap moves far more


@dataclass(frozen=True)
class Problem:
    """`favoured` marks the nodes whose links to the rest get the regulator penalty."""

    nodes: Profiles
    favoured: np.ndarray
    priors: Priors

    def solve(
        self,
        penalties: tuple[float, float],
        threads: int | None,
        progress: Progress,
        *,
        sketch: bool = False,
        resample: np.ndarray | None = None,
    ) -> GlassoFit:
        regulator, other = penalties
        scaled = self.nodes.scaled if resample is None else resample
        kinds, between = self.favoured.astype(int), np.array([[other, regulator], [regulator, other]])
        first, second = self.priors.regulators, self.priors.events
        lowered = between[kinds[first], kinds[second]] * self.priors.penalty_factors
        # A row that is short because of its gaps still has a variance of 1.
        diagonal = other + 1 - (scaled**2).sum(axis=1)
        penalty = PairPenalty(kinds, between, diagonal, (first, second, lowered) if len(first) else None)
        tolerance = _SKETCHED if sketch else _EXACT
        return lasso_from_profiles(
            scaled, penalty, tolerance=tolerance, threads=threads, progress=progress, sketch=sketch
        )


def links(fit: GlassoFit) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each edge's two rows, the lower first, and its partial correlation."""
    upper = sparse.triu(fit.precision, k=1, format="coo")
    first, second = upper.row.astype(np.int64), upper.col.astype(np.int64)
    scale = np.sqrt(fit.precision.diagonal())
    return first, second, -upper.data / (scale[first] * scale[second])


def resample_edges(
    problem: Problem, penalties: tuple[float, float], block: int, options: NetworkOptions, progress: Progress
) -> pl.DataFrame:
    """Rows `first` and `second` of every edge of any bootstrap fit, with a bit for each fit that has it.

    `block` is the size of the largest block in the fit to all samples.
    """
    design = problem.nodes.design
    found: list[pl.DataFrame] = []
    assert design is not None

    def alive(stage: str = "", done: float = 0) -> None:
        progress("Resampling", len(found) / options.resamples)

    def refit(draw: int) -> pl.DataFrame:
        scaled = design.resample(problem.nodes.scaled, np.random.default_rng([options.seed, 2, draw]))
        fit = problem.solve(
            penalties, options.threads if abreast == 1 else 1, alive, sketch=True, resample=scaled
        )
        first, second, _ = links(fit)
        return pl.DataFrame({"first": first, "second": second, "resamples": np.full(len(first), 1 << draw)})

    # Fits side by side use the threads best, until their matrices crowd the memory.
    abreast = min(usable_threads(options.threads), max(1, _BYTES_ABREAST // (6 * block**2)), _MOST_ABREAST)
    for edges in in_threads(refit, range(options.resamples), abreast):
        found.append(edges)
        alive()
    return pl.concat(found).group_by("first", "second").agg(pl.col("resamples").sum())


def edge_tables(
    nodes: Profiles,
    regulator: np.ndarray,
    fit: GlassoFit | None,
    resampled: pl.DataFrame | None,
    resamples: int,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The edges, and the resampled edges, by name."""
    if fit is None:
        return pl.DataFrame(schema=EDGE_COLUMNS), pl.DataFrame(schema=RESAMPLED_COLUMNS)
    first, second, partial = links(fit)
    edges = pl.DataFrame(
        {
            "first": first,
            "second": second,
            "correlation": _products(nodes.adjusted, first, second).clip(-1, 1).round(6),
            "partial_correlation": np.float32(partial).astype(str).astype(float),
            "observed": _products(nodes.observed.astype(np.float32), first, second).astype(np.int64),
            "same_gene": nodes.gene_codes[first] == nodes.gene_codes[second],
        }
    )
    if resampled is None:
        resampled = edges.select("first", "second", resamples=pl.lit(0, pl.Int64)).clear()
    share = (
        pl.col("resamples").bitwise_count_ones().fill_null(0) / resamples
        if resamples
        else pl.lit(None, pl.Float64)
    )
    edges = edges.join(resampled, on=["first", "second"], how="left").with_columns(stability=share.round(4))

    def named(table: pl.DataFrame, columns: dict) -> pl.DataFrame:
        names, lower, higher = (
            pl.Series(nodes.shown.rows),
            table["first"].to_numpy(),
            table["second"].to_numpy(),
        )
        swap = regulator[higher] & ~regulator[lower]
        ends = {
            "source": names[np.where(swap, higher, lower)],
            "target": names[np.where(swap, lower, higher)],
        }
        return table.with_columns(**ends).select(list(columns)).sort("source", "target")

    return named(edges, EDGE_COLUMNS), named(resampled, RESAMPLED_COLUMNS)


def _products(rows: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    pieces = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(first) + 1, _PAIRS_AT_ONCE))
    return np.concatenate(
        [np.einsum("ij,ij->i", rows[first[piece]], rows[second[piece]]) for piece in pieces]
    )
