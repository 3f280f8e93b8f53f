"""What the solver needs of its input, and its limits."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from splicewire.errors import InputError, LimitError
from splicewire.glasso.solver.control import Control

MAX_NODES = 60_000
MAX_BLOCK = 30_000
MAX_PAIRS = 20_000_000

MARGIN = 0.02
"""A pair is watched if its covariance is within this of its penalty, or above it, once W has a unit diagonal.
Any other pair can become an edge only where abs(W) exceeds the margin, which spares checking most of them."""


class Pairs(NamedTuple):
    """Pairs of nodes, each once, with their covariance and penalty in units that give W a unit diagonal."""

    rows: np.ndarray
    columns: np.ndarray
    covariance: np.ndarray
    penalty: np.ndarray

    def take(self, which: np.ndarray | slice) -> "Pairs":
        return Pairs(*(field[which] for field in self))

    def within(self, gap: float) -> "Pairs":
        return self.take(np.flatnonzero(self.penalty - np.abs(self.covariance) < gap))

    @classmethod
    def joined(cls, parts: "list[Pairs]") -> "Pairs":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Problem(Protocol):
    variance: np.ndarray
    scale: np.ndarray
    """The root of variance plus diagonal penalty, which is the diagonal of W at the optimum."""

    def watched(self, control: Control) -> Pairs:
        """Every pair within MARGIN of its penalty or above it."""

    def look_up(self, rows: np.ndarray, columns: np.ndarray) -> Pairs: ...


def scale_of(variance: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    for wrong, what in (
        (~np.isfinite(variance), "a missing or infinite variance. Remove or impute missing values first"),
        (~np.isfinite(penalty) | (penalty < 0), "a diagonal penalty that is negative or not finite"),
        (variance < 0, "a negative variance, which no covariance matrix has"),
        ((variance == 0) & (penalty == 0), "no variance and no diagonal penalty. Remove it, or penalise it"),
    ):
        if wrong.any():
            raise InputError(f"Node {wrong.argmax()} (counting from 0) has {what}.")
    return np.sqrt(variance + penalty)


def check_nodes(nodes: int) -> None:
    if nodes == 0:
        raise InputError("There are no nodes to fit.")
    if nodes > MAX_NODES:
        raise LimitError(
            f"There are at least {nodes:,} nodes, and the limit is {MAX_NODES:,}. Filter them more strictly, "
            "as with --min-spread or --max-missing."
        )


def check_pairs(count: int) -> None:
    if count > MAX_PAIRS:
        raise LimitError(
            f"More than {MAX_PAIRS:,} pairs have a covariance near or above their penalty, which is the limit. "
            "Raise the penalty, or use fewer nodes."
        )


def gather(parts: Iterable[Pairs]) -> Pairs:
    """Join the pairs as they come, refusing as soon as they are too many."""
    kept, count = [], 0
    for part in parts:
        kept.append(part)
        count += len(part.rows)
        check_pairs(count)
    return Pairs.joined(kept)
