"""A problem given as profiles, whose covariances are computed as they are needed and never held whole."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from splicewire.compiled import kernel, summing_kernel
from splicewire.errors import InputError
from splicewire.glasso.solver.control import Control, spans
from splicewire.glasso.solver.dense import as_numbers
from splicewire.glasso.solver.lanes import (
    WIDE,
    aligned_zeros,
    load_wide,
    magnitude,
    panel_of,
    peak,
    store,
    zeros_wide,
)
from splicewire.glasso.solver.problem import MARGIN, Pairs, check_nodes, gather, scale_of

_ROWS_PER_TASK = 4 * WIDE


@dataclass(frozen=True, eq=False)
class PairPenalty:
    """A penalty for every pair of nodes, without a matrix of them."""

    kinds: np.ndarray
    """Each node's kind, from 0."""
    between: np.ndarray
    """The symmetric table of penalties by kind. Infinity forbids an edge."""
    diagonal: np.ndarray
    """Each node's own penalty."""
    pairs: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None
    """Rows, columns and penalties of single pairs, in either order. Of repeats, the lowest counts."""


@kernel
def _screen(
    panels: np.ndarray,
    kinds: np.ndarray,
    between: np.ndarray,
    inverse_scale: np.ndarray,
    span: tuple[int, int],
    least: float,
    gaps: np.ndarray,
    found: np.ndarray,
) -> int:
    """List the pairs of these rows, below the diagonal, whose covariance minus penalty exceeds `least`.

    `panels` is (panel, sample, WIDE), and `between` is (kind, node), already divided by that node's scale.
    """
    samples, count = panels.shape[1], 0
    for panel in range((span[1] + WIDE - 1) // WIDE):
        for first in range(max(span[0], panel * WIDE), span[1], 4):
            own, lane = panels[panel_of(first)], np.uint64(first & (WIDE - 1))
            one = two = three = four = zeros_wide(panels)
            for sample in range(samples):
                others, ours = load_wide(panels, (panel * samples + sample) * WIDE), own[sample]
                one += ours[lane] * others
                two += ours[lane + np.uint64(1)] * others
                three += ours[lane + np.uint64(2)] * others
                four += ours[lane + np.uint64(3)] * others
            store(gaps, 0, one)
            store(gaps, WIDE, two)
            store(gaps, 2 * WIDE, three)
            store(gaps, 3 * WIDE, four)
            for row in range(first, min(first + 4, span[1])):
                at = (row - first) * WIDE
                penalty = inverse_scale[row] * load_wide(between[kinds[row]], panel * WIDE)
                excess = magnitude(load_wide(gaps, at)) - penalty
                if peak(excess) > least:
                    store(gaps, at, excess)
                    for column in range(panel * WIDE, min(panel * WIDE + WIDE, row)):
                        found[count, 0], found[count, 1] = row, column
                        count += gaps[at + column - panel * WIDE] > least
    return count


@summing_kernel
def _products(profiles: np.ndarray, rows: np.ndarray, columns: np.ndarray, products: np.ndarray) -> None:
    for pair in range(len(rows)):
        left, right, product = profiles[rows[pair]], profiles[columns[pair]], 0.0
        for sample in range(len(left)):
            product += left[sample] * right[sample]
        products[pair] = product


def _require(holds: Any, message: str) -> None:
    if not holds:
        raise InputError(message)


def _are_indices(values: np.ndarray, count: int) -> bool:
    return not values.size or bool(values.dtype.kind in "iub" and values.min() >= 0 and values.max() < count)


class ProfileProblem:
    def __init__(self, profiles: Any, penalty: PairPenalty) -> None:
        values = as_numbers(profiles, "profiles")
        _require(
            values.ndim == 2, f"The profiles must be nodes x samples, but their shape is {values.shape}."
        )
        nodes = len(values)
        check_nodes(nodes)
        kinds, diagonal = np.asarray(penalty.kinds), as_numbers(penalty.diagonal, "diagonal penalty")
        self.between = between = as_numbers(penalty.between, "penalty")
        _require(
            kinds.shape == diagonal.shape == (nodes,), "Each node needs one kind and one diagonal penalty."
        )
        _require(
            between.ndim == 2 and np.array_equal(between, between.T) and (between >= 0).all(),
            "The penalties between kinds must be a symmetric table, none of them missing or negative.",
        )
        _require(
            _are_indices(kinds, len(between)), f"Kinds must be whole numbers from 0 to {len(between) - 1}."
        )
        self.kinds = kinds.astype(np.int64)
        self.variance = np.einsum("ij,ij->i", values, values)
        self.scale = scale_of(self.variance, diagonal)
        self.profiles = np.divide(values, self.scale[:, None], order="C")
        self.single_keys, self.single_penalties = self._singles(*(penalty.pairs or ((), (), ())))

    def _key(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return np.maximum(rows, columns).astype(np.int64) * len(self.scale) + np.minimum(rows, columns)

    def _singles(self, rows: Any, columns: Any, penalties: Any) -> tuple[np.ndarray, np.ndarray]:
        rows, columns, penalties = np.asarray(rows), np.asarray(columns), as_numbers(penalties, "penalty")
        _require(
            rows.shape == columns.shape == penalties.shape == (rows.size,)
            and all(_are_indices(ends, len(self.scale)) for ends in (rows, columns))
            and (rows != columns).all()
            and (penalties >= 0).all(),
            "Each single pair needs two different nodes, and a penalty that is not missing or negative.",
        )
        order = np.argsort(penalties)
        keys, first = np.unique(self._key(rows.astype(int), columns.astype(int))[order], return_index=True)
        return keys, penalties[order][first]

    def _find_singles(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of these pairs have a penalty of their own, and its place."""
        keys = self._key(rows, columns)
        places = np.minimum(np.searchsorted(self.single_keys, keys), len(self.single_keys) - 1)
        return self.single_keys[places] == keys, places

    def look_up(self, rows: np.ndarray, columns: np.ndarray) -> Pairs:
        rows, columns = np.ascontiguousarray(rows, np.int32), np.ascontiguousarray(columns, np.int32)
        covariance = np.empty(len(rows))
        _products(self.profiles, rows, columns, covariance)
        penalty = self.between[self.kinds[rows], self.kinds[columns]]
        if len(self.single_keys):
            single, places = self._find_singles(rows, columns)
            penalty[single] = self.single_penalties[places[single]]
        return Pairs(rows, columns, covariance, penalty / (self.scale[rows] * self.scale[columns]))

    def watched(self, control: Control) -> Pairs:
        nodes, samples = self.profiles.shape
        count = -(-nodes // WIDE)
        panels = aligned_zeros(count * samples * WIDE, np.float32).reshape(count, samples, WIDE)
        for panel, (first, end) in zip(panels, spans(nodes, WIDE), strict=True):
            panel[:, : end - first] = self.profiles[first:end].T
        # Relative to the largest scale, so that single precision holds any units.
        top = self.scale.max()
        inverse_scale = (top / self.scale).astype(np.float32)
        between = np.full((len(self.between), count * WIDE), np.inf, np.float32)
        between[:, :nodes] = np.minimum(self.between[:, self.kinds] / self.scale / top, 2)
        least = -MARGIN - (samples + 10) * float(np.finfo(np.float32).eps)

        def screen(span: tuple[int, int]) -> Pairs:
            gaps, found = (
                np.empty(4 * WIDE, np.float32),
                np.empty(((span[1] - span[0]) * span[1], 2), np.int32),
            )
            listed = _screen(panels, self.kinds, between, inverse_scale, span, least, gaps, found)
            rows, columns = found[:listed].T
            if len(self.single_keys):
                rows, columns = found[:listed][~self._find_singles(rows, columns)[0]].T
            return self.look_up(rows, columns).within(MARGIN)

        singles = self.look_up(*np.divmod(self.single_keys, nodes)).within(MARGIN)
        return Pairs.joined([gather(control.each(screen, spans(nodes, _ROWS_PER_TASK))), singles])
