"""Closeness, betweenness, PageRank, and their mean rank."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from splicewire.compiled import allocating_kernel
from splicewire.graph.paths import LANES, breadth_first_order, path_sums
from splicewire.graph.topology import Topology
from splicewire.work import in_threads

DAMPING = 0.85
_EDGES_IN_A_PIECE = 1_000_000  # edges times batches of sources: under a tenth of a second


class Centrality(NamedTuple):
    closeness: np.ndarray
    betweenness: np.ndarray
    pagerank: np.ndarray

    def mean_rank(self, groups: np.ndarray | None = None) -> np.ndarray:
        """1 is the most central, among all or within each group. Equal nodes share their ranks."""
        # Rounding makes nodes that are alike by symmetry tie, whatever order their sums were taken in.
        ranks = pl.col(self._fields).round_sig_figs(9).rank(descending=True)
        table = pl.DataFrame(self._asdict())
        table = table.select(ranks if groups is None else ranks.over(pl.lit(pl.Series(groups))))
        return table.to_numpy().mean(axis=1)


def centrality(
    graph: Topology,
    *,
    harmonic: bool,
    sources: np.ndarray | None = None,
    threads: int | None = 1,
    report: Callable[[float], None] = lambda done: None,
) -> Centrality:
    """The three measures of each node. `sources`, a random sample of nodes, makes the first two estimates.

    Harmonic closeness is the mean of 1 / distance to the other nodes. Classic closeness is 1 over the summed
    distance to those that can be reached.
    """
    report(0)
    starts, neighbours = graph.adjacency
    order = breadth_first_order(starts, neighbours)
    if sources is not None:
        order = order[np.isin(order, sources)]
    step = LANES * int(np.clip(_EDGES_IN_A_PIECE // max(len(graph.first), 1), 1, 12))
    pieces = [order[start : start + step] for start in range(0, len(order), step)]
    sums = np.zeros((3, graph.size))
    for done, part in enumerate(
        in_threads(lambda piece: path_sums(starts, neighbours, piece), pieces, threads)
    ):
        sums += part
        report((done + 1) / len(pieces))
    through, distance, nearness = sums * (graph.size / max(len(order), 1))
    if harmonic:
        closeness = nearness / max(graph.size - 1, 1)
    else:
        closeness = np.divide(1, distance, out=np.zeros(graph.size), where=distance > 0)
    return Centrality(
        closeness, through / 2, _pagerank(starts, neighbours, 1e-13 if sources is None else 1e-6)
    )


@allocating_kernel
def _pagerank(starts: np.ndarray, neighbours: np.ndarray, tolerance: float) -> np.ndarray:
    """Power iteration. The score of nodes without edges is lost in it, which only scales the others'."""
    size = len(starts) - 1
    score, share = np.zeros(size), np.zeros(size)
    total, change = 1.0, 1.0
    while change > tolerance * total:
        total = change = 0.0
        for node in range(size):
            received = 0.0
            for arc in range(starts[node], starts[node + 1]):
                received += share[neighbours[arc]]
            new = 1 - DAMPING + DAMPING * received
            total, change, score[node] = total + new, change + abs(new - score[node]), new
        for node in range(size):
            share[node] = score[node] / (starts[node + 1] - starts[node])
    for node in range(size):
        score[node] /= total
    return score
