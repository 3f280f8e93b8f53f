"""One block's estimate W and regressions, and the operations that the descent applies to them."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from splicewire.glasso.solver.blocks import Block, both_ways
from splicewire.glasso.solver.certificate import distance_to_inverse, large_unwatched, violation
from splicewire.glasso.solver.control import Control, spans
from splicewire.glasso.solver.lanes import WIDE
from splicewire.glasso.solver.problem import MARGIN, Pairs, Problem, gather
from splicewire.glasso.solver.sweep import Effort, Estimate, Regressions, Scratch, sweep

_NODE_PANELS_PER_TASK = 100_000


class State:
    def __init__(self, problem: Problem, block: Block, control: Control) -> None:
        self.problem, self.control = problem, control
        self.nodes, self.pairs = block
        self.sweeps = 0

    @property
    def dtype(self) -> np.dtype:
        return self.estimate.values.dtype

    @property
    def least_unexplained(self) -> float:
        """Half the diagonal penalty's share of the variance. An early regression that leaves less has overshot."""
        return float(
            0.5 * (1 - self.problem.variance[self.nodes] / self.problem.scale[self.nodes] ** 2).min()
        )

    def reset(self, dtype: Any) -> None:
        self.estimate = Estimate.identity(len(self.nodes), dtype)
        self._lay_out(np.zeros((2, len(self.pairs.rows))))

    def double_precision(self) -> None:
        single, self.estimate = self.estimate, Estimate.identity(len(self.nodes), np.float64)
        self.estimate.values[:], self.estimate.sizes[:] = single.values, single.sizes
        self._lay_out(self._weights())

    def fill_with_covariance(self) -> float:
        """Start from S, shrunk towards its diagonal as far as every penalty allows. Gives the share lost."""
        count, panels = len(self.nodes), self.estimate.by_panel()
        joining = self.pairs.within(0)
        kept = 1 - (joining.penalty / np.abs(joining.covariance)).min()

        def fill(span: tuple[int, int]) -> None:
            rows, columns = np.mgrid[:count, slice(*span)].reshape(2, -1)
            covariance = np.where(rows == columns, 1, kept * self._look_up(rows, columns).covariance)
            panels[span[0] // WIDE, :count, : span[1] - span[0]] = covariance.reshape(count, -1)

        self.control.map(fill, spans(count, WIDE))
        self.estimate.sizes[:] = 1
        return float(1 - kept)

    def take_weights_from(self, precision: csr_array) -> None:
        rows = np.repeat(np.arange(len(self.nodes)), np.diff(self.lassos.starts))
        self.lassos.weight[:] = np.clip(
            -precision[rows, self.lassos.partners] / precision.diagonal()[rows], -1, 1
        )

    def sweep(self, effort: Effort) -> float:
        """The largest change in W, or infinity if W cannot be kept positive definite."""
        change = sweep(self.estimate, self.lassos, self.scratch, effort)
        self.control.check()
        self.sweeps += 1
        return change

    def near_their_bounds(self, gap: float) -> tuple[Pairs, float]:
        """The unwatched pairs where W is within `gap` of its bound, and the most by which one is past it."""

        def excess(pairs: Pairs) -> np.ndarray:
            return np.abs(pairs.covariance - self._estimated(pairs)) - pairs.penalty

        def close(groups: tuple[int, int]) -> Pairs:
            pairs = self._look_up(*large_unwatched(self.estimate, self.lassos, groups, MARGIN))
            return pairs.take(excess(pairs) > -gap)

        found = gather(
            self.control.each(
                close, spans(self.estimate.panels, _NODE_PANELS_PER_TASK // len(self.nodes) + 1)
            )
        )
        return found, float(excess(found).max(initial=0))

    def watch(self, added: Pairs) -> None:
        if len(added.rows):
            self.pairs = gather([self.pairs, added])
            self._lay_out(np.pad(self._weights(), ((0, 0), (0, len(added.rows)))))

    def implied(self) -> tuple[csr_array, np.ndarray]:
        """The precision that the regressions imply, and its entry for each watched pair."""
        pairs, diagonal = self.pairs, 1 / self.lassos.unexplained
        forward, backward = self._weights()
        entries = -(forward * diagonal[pairs.rows] + backward * diagonal[pairs.columns]) / 2
        edges = np.flatnonzero(entries)
        precision = both_ways(pairs.rows[edges], pairs.columns[edges], entries[edges], len(self.nodes))
        return precision + diags_array(diagonal), entries

    def certify(self) -> tuple[csr_array, float]:
        """That precision, and a bound on its error if no unwatched pair violates."""
        pairs, (precision, entries) = self.pairs, self.implied()
        error = violation(self._estimated(pairs) - pairs.covariance, pairs.penalty, entries)
        return precision, error + distance_to_inverse(self.estimate, precision, self.control)

    def _lay_out(self, weights: np.ndarray) -> None:
        """Sort the pairs by node. `weights` has a row for each of the two directions."""
        count, numbers = len(self.pairs.rows), np.arange(weights.size, dtype=np.int32)
        layout = both_ways(self.pairs.rows, self.pairs.columns, numbers, len(self.nodes))
        order, self.places = layout.data, np.empty_like(numbers)
        self.places[order] = numbers
        self.control.check()
        self.lassos = Regressions(
            layout.indptr.astype(np.int64),
            layout.indices.astype(np.int32),
            self.pairs.covariance.astype(self.dtype).take(order, mode="wrap"),
            self.pairs.penalty.astype(self.dtype).take(order, mode="wrap"),
            weights.astype(self.dtype).take(order),
            np.roll(self.places, count).take(order),
            np.ones(len(self.nodes)),
        )
        self.scratch = Scratch.sized_for(self.estimate, self.lassos, self.control.stop)

    def _weights(self) -> np.ndarray:
        return self.lassos.weight.take(self.places).reshape(2, -1)

    def _look_up(self, rows: np.ndarray, columns: np.ndarray) -> Pairs:
        return Pairs(rows, columns, *self.problem.look_up(self.nodes[rows], self.nodes[columns])[2:])

    def _estimated(self, pairs: Pairs) -> np.ndarray:
        return self.estimate.by_panel()[pairs.columns // WIDE, pairs.rows, pairs.columns % WIDE]
