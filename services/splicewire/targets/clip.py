"""CLIP tags or peaks: clustered, summed by region, and ranked."""

from typing import NamedTuple

import numpy as np
import polars as pl

from splicewire.targets.regions import Line, Pieces, merged

CLASSES = 5  # no cluster, then four classes of rank; the number itself stands for missing
_RANKS = (0.5, 0.75, 0.9)
_MOST_WITH_SIGNAL = 0.4


class Clusters(NamedTuple):
    """Disjoint stretches of the line, in order."""

    low: np.ndarray
    high: np.ndarray
    height: np.ndarray


def cluster(tags: pl.DataFrame, line: Line) -> Clusters:
    """Join overlapping tags of one strand. A cluster's height is that of their highest pile."""
    placed = line.place(tags)
    low, high = placed["low"].to_numpy(), placed["high"].to_numpy()
    if not len(low):
        return Clusters(low, high, np.empty(0))
    weights = np.ones(len(low))
    if placed["height"].n_unique() > 1:
        weights = placed["height"].fill_null(placed["height"].median()).to_numpy()
        # A peak is a peak even where its score is zero or less, and then ranks last.
        weights = np.maximum(weights, weights[weights > 0].min(initial=1))
    by_end = np.argsort(high, kind="stable")
    ended = np.concatenate([[0], np.cumsum(weights[by_end])])[np.searchsorted(high[by_end], low)]
    piles = np.cumsum(weights) - ended
    starts, ends = merged(low, high)
    return Clusters(starts, ends, np.maximum.reduceat(piles, np.searchsorted(low, starts)).round(4))


def summed_heights(clusters: Clusters, pieces: Pieces, cells: int) -> np.ndarray:
    """Each cell's total height. A cluster counts if it covers half of the piece, or has half of itself there."""
    if not len(clusters.low):
        return np.zeros(cells)
    first = np.searchsorted(clusters.high, pieces.low)
    last = np.searchsorted(clusters.low, pieces.high, "right") - 1

    def grazes(index: np.ndarray) -> np.ndarray:
        low, high = clusters.low.take(index, mode="clip"), clusters.high.take(index, mode="clip")
        shared = np.minimum(high, pieces.high) - np.maximum(low, pieces.low) + 1
        return (first <= last) & (2 * shared < np.minimum(high - low, pieces.high - pieces.low) + 1)

    begin = first + grazes(first)
    stop = np.maximum(last + 1 - grazes(last), begin)
    running = np.concatenate([[0], np.cumsum(clusters.height)])
    return np.bincount(pieces.cell, running[stop] - running[begin], cells).round(4)


def class_edges(scores: np.ndarray) -> np.ndarray:
    """The scores above which each class of rank begins.

    Deep libraries leave a tag nearly everywhere, so the weakest regions then count as having none.
    """
    scores = scores[~np.isnan(scores)]
    floor = max(np.quantile(scores, 1 - _MOST_WITH_SIGNAL, method="lower"), 0) if len(scores) else 0
    above = scores[scores > floor]
    ranks = np.quantile(above, _RANKS, method="lower") if len(above) else [floor] * len(_RANKS)
    return np.array([floor, *ranks], float)


def classify(scores: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(scores), CLASSES, np.searchsorted(edges, scores))
