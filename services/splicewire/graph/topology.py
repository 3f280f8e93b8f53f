"""An undirected graph on numbered nodes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl


@dataclass(frozen=True, eq=False)
class Topology:
    """Edge k joins `first[k]` to `second[k]`. Edges are distinct and sorted, and none is a loop."""

    size: int
    first: np.ndarray
    second: np.ndarray

    @classmethod
    def of(cls, size: int, first: np.ndarray, second: np.ndarray) -> "Topology":
        """From edges in any order and direction."""
        low, high = np.minimum(first, second).astype(np.int64), np.maximum(first, second)
        codes = np.sort((low * size + high)[low != high])
        return cls(size, *np.divmod(codes[np.diff(codes, prepend=-1) > 0], max(size, 1)))

    @cached_property
    def degree(self) -> np.ndarray:
        return np.bincount(np.concatenate([self.first, self.second]), minlength=self.size)

    @cached_property
    def adjacency(self) -> tuple[np.ndarray, np.ndarray]:
        """(starts, neighbours) in compressed rows; unsigned, which spares numba a test of each index."""
        first, second = self.first, self.second
        arcs = np.sort(np.concatenate([first * self.size + second, second * self.size + first]))
        starts = np.concatenate([[0], np.cumsum(self.degree)])
        return starts.astype(np.uint32), (arcs % max(self.size, 1)).astype(np.uint32)

    def connected_part(self) -> tuple[np.ndarray, "Topology"]:
        """The nodes that have edges, and the graph on them alone."""
        kept = np.flatnonzero(self.degree)
        number = np.cumsum(self.degree > 0) - 1
        return kept, Topology(len(kept), number[self.first], number[self.second])

    def within(self, groups: np.ndarray) -> "Topology":
        """Without the edges between groups."""
        inside = groups[self.first] == groups[self.second]
        return Topology(self.size, self.first[inside], self.second[inside])


def numbered_ends(edges: pl.DataFrame, nodes: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """The place in `nodes` of each edge's source and target."""
    source, target = (
        edges[end]
        .replace_strict(nodes, np.arange(len(nodes)), return_dtype=pl.Int64)
        .cast(pl.Int64)
        .to_numpy()
        for end in ("source", "target")
    )
    return source, target
