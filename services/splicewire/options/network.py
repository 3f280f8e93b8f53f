"""Options of the network step."""

from dataclasses import dataclass
from typing import Literal

from splicewire.options.base import Options, Preset, option

ExpressionScale = Literal["auto", "counts", "linear", "log"]

PAPER_PENALTIES = (0.75, 0.85)
MIN_SAMPLES = 6
MAX_SAMPLES = 5_000
MAX_REGULATORS = 3_000
COUNTED_NODES = (
    10_000  # the solver's time grows with edges times linked nodes, and nobody reads a larger graph
)


@dataclass(frozen=True, kw_only=True)
class NetworkOptions(Options):
    preset: Preset = option("default", "the calibrated method, or the published one")
    regulator_penalty: float | None = option(
        None,
        "penalty between a regulator and an event; chosen from the null, or 0.75 in the paper",
        low=0.01,
        high=1,
    )
    other_penalty: float | None = option(
        None, "penalty for all other pairs; chosen from the null, or 0.85 in the paper", low=0.01, high=1
    )
    chance_share: float = option(
        0.05, "largest share of each kind of edge expected by chance", low=0.001, high=0.5
    )
    edges_per_node: float = option(
        3.0,
        f"most edges of each kind for each node, counting up to {COUNTED_NODES:,} nodes",
        low=0.1,
        high=50,
    )
    adjust: tuple[str, ...] = option((), "columns of the sample sheet to regress out, besides batch")
    expression_scale: ExpressionScale = option("auto", "what the expression table holds")
    max_missing: float = option(0.5, "largest share of missing values in a row", low=0, high=0.9)
    min_spread: float = option(0.03, "least standard deviation of an event's PSI", low=0, high=0.5)
    min_expression_spread: float = option(
        0.1, "least standard deviation of a regulator's log2 expression", low=0
    )
    min_cv: float = option(0.2, "paper: keep rows whose coefficient of variation exceeds this", low=0)
    neighbours: int = option(10, "paper: rows from which a missing value is imputed", low=1, high=1000)
    cluster_correlation: float = option(
        0.6, "events of one gene that correlate above this get one representative", low=0, high=1
    )
    permutations: int = option(100, "permutations in the null", low=20, high=2000)
    resamples: int = option(20, "bootstrap fits behind each edge's stability; 0 for none", low=0, high=62)
