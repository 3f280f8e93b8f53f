"""Solve one block: sweep until the certificate holds, falling back on slower and safer ways."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from splicewire.errors import ConvergenceError
from splicewire.glasso.solver.blocks import Block, both_ways
from splicewire.glasso.solver.certificate import (
    distance_to_inverse,
    is_positive_definite,
    large_unwatched,
    violation,
)
from splicewire.glasso.solver.control import Control, spans
from splicewire.glasso.solver.lanes import WIDE
from splicewire.glasso.solver.problem import MARGIN, Pairs, Problem, gather
from splicewire.glasso.solver.sweep import Estimate, Regressions, Scratch, sweep

MAX_SWEEPS = 2000
_PATIENCE = 30
_SINGLE_PRECISION_FLOOR = 2e-6


class Solution(NamedTuple):
    """In the units that give W a unit diagonal."""

    precision: csr_array
    error: float
    sweeps: int


class _Failure(Exception):
    """This way of solving did not work. Another may."""


class _Stalled(_Failure):
    pass


class _Descent:
    def __init__(self, problem: Problem, block: Block, target: float, control: Control) -> None:
        self.problem, self.nodes, self.pairs = problem, block.nodes, block.pairs
        self.target, self.control = target, control
        self.sweeps = 0

    def solve(self, dtype: Any, careful: bool, start: csr_array | None) -> Solution:
        """A careful descent starts from S, which is feasible, and never leaves a watched pair out of a lasso."""
        self.estimate = Estimate.identity(len(self.nodes), dtype)
        self._set_up(np.zeros(2 * len(self.pairs.rows)))
        if careful:
            self._fill_with_covariance()
        else:
            self._sweep(growing=True, slack=0.0, tolerance=1e-2, relaxation=1.0)
        if start is not None:
            ends = self._ends()
            self.lassos.weight[:] = (-start[ends] / start.diagonal()[ends[0]])[self.slots]
        floor = float(np.finfo(dtype).eps)
        change, best, best_at = 0.1, np.inf, self.sweeps
        looseness, widened, relaxation = 1.0, False, 1.0
        while True:
            slack = np.inf if careful else 2 * change
            before = change
            change = self._sweep(
                False, slack, max(floor, 0.03 * change * (0.01 if careful else 1)), relaxation
            )
            rate = min(change / before, 1.0)
            self._report(change)
            if change < best * 0.9:
                best, best_at = change, self.sweeps
            stuck = self.sweeps - best_at > (10 * _PATIENCE if dtype == np.float64 else _PATIENCE)
            due = change * max(rate, 0.05) * looseness < self.target or stuck
            if (due or (not widened and change < 3e-3)) and self._widen(
                0.0 if widened else 2e-3 + 3 * change
            ):
                widened = True
                continue
            widened = widened or change < 3e-3
            if due:
                precision, error = self._certify()
                if error <= self.target:
                    if not is_positive_definite(precision):
                        raise _Failure("its result is not positive definite")
                    return Solution(precision, error, self.sweeps)
                looseness = min(error, 1.0) / max(change * max(rate, 0.05), floor)
            if stuck or self.sweeps >= MAX_SWEEPS:
                raise _Stalled(f"it had not converged after {self.sweeps} sweeps")

    def _report(self, change: float) -> None:
        if len(self.nodes) > 1000:
            share = np.log(min(max(change, self.target), 1)) / np.log(min(self.target, 0.1))
            self.control.done = max(self.control.done, min(0.1 + 0.85 * share, 0.95))

    def _ends(self) -> tuple[np.ndarray, np.ndarray]:
        rows, columns = self.pairs[:2]
        return np.concatenate([rows, columns]), np.concatenate([columns, rows])

    def _set_up(self, weights: np.ndarray) -> None:
        """Lay the pairs out by node. `weights` holds each pair one way, then each pair the other way."""
        count, dtype = len(self.pairs.rows), self.estimate.values.dtype
        layout = both_ways(*self.pairs[:2], np.arange(2 * count, dtype=np.int32), len(self.nodes))
        self.slots = layout.data
        self.lassos = Regressions(
            layout.indptr.astype(np.int64),
            layout.indices.astype(np.int64),
            self.pairs.covariance.astype(dtype).take(self.slots, mode="wrap"),
            self.pairs.penalty.astype(dtype).take(self.slots, mode="wrap"),
            weights.astype(dtype)[self.slots],
            np.ones(len(self.nodes)),
        )
        self.scratch = Scratch.sized_for(self.estimate, self.lassos)

    def _weights(self) -> np.ndarray:
        weights = np.empty(len(self.slots))
        weights[self.slots] = self.lassos.weight
        return weights.reshape(2, -1)

    def _sweep(self, growing: bool, slack: float, tolerance: float, relaxation: float) -> float:
        change = sweep(
            self.estimate, self.lassos, self.scratch, growing, slack, tolerance, relaxation, self.control.stop
        )
        self.control.check()
        self.sweeps += 1
        if not np.isfinite(change):
            raise _Failure("its estimate of the covariance is not positive definite")
        return change

    def _look_up(self, rows: np.ndarray, columns: np.ndarray) -> Pairs:
        return Pairs(rows, columns, *self.problem.look_up(self.nodes[rows], self.nodes[columns])[2:])

    def _estimated(self, pairs: Pairs) -> np.ndarray:
        return self.estimate.by_panel()[pairs.columns // WIDE, pairs.rows, pairs.columns % WIDE]

    def _fill_with_covariance(self) -> None:
        count, panels = len(self.nodes), self.estimate.by_panel()

        def fill(span: tuple[int, int]) -> None:
            rows, columns = np.mgrid[:count, slice(*span)].reshape(2, -1)
            covariance = np.where(rows == columns, 1, self._look_up(rows, columns).covariance)
            panels[span[0] // WIDE, :count, : span[1] - span[0]] = covariance.reshape(count, -1)

        self.control.map(fill, spans(count, WIDE))

    def _widen(self, gap: float) -> bool:
        """Watch also the pairs where W has come within `gap` of its bound. Says whether there were any."""

        def close(groups: tuple[int, int]) -> Pairs:
            pairs = self._look_up(*large_unwatched(self.estimate, *self.lassos[:2], groups, MARGIN))
            return pairs.take(pairs.penalty - np.abs(pairs.covariance - self._estimated(pairs)) < gap)

        added = gather(self.control.each(close, spans(self.estimate.panels, 8)))
        if len(added.rows):
            weights = np.pad(self._weights(), ((0, 0), (0, len(added.rows))))
            self.pairs = gather([self.pairs, added])
            self._set_up(weights.ravel())
        return len(added.rows) > 0

    def _certify(self) -> tuple[csr_array, float]:
        """The precision that the regressions imply, and a bound on its optimality error."""
        pairs, diagonal = self.pairs, 1 / self.lassos.unexplained
        forward, backward = self._weights()
        entries = -(forward * diagonal[pairs.rows] + backward * diagonal[pairs.columns]) / 2
        edges = np.flatnonzero(entries)
        precision = both_ways(pairs.rows[edges], pairs.columns[edges], entries[edges], len(self.nodes))
        precision = precision + diags_array(diagonal)
        error = violation(self._estimated(pairs) - pairs.covariance, pairs.penalty, entries)
        return precision, error + distance_to_inverse(self.estimate, precision, self.control)


def solve_block(
    problem: Problem, block: Block, target: float, start: csr_array | None, control: Control
) -> Solution:
    descent = _Descent(problem, block, target, control)
    dtype: Any = np.float32 if target >= _SINGLE_PRECISION_FLOOR else np.float64
    careful = False
    while True:
        watched = len(descent.pairs.rows)
        try:
            return descent.solve(dtype, careful, None if careful else start)
        except _Failure as failure:
            # A pair that is watched late can break W. Watched from the start, it cannot.
            if careful and len(descent.pairs.rows) > watched and not isinstance(failure, _Stalled):
                continue
            if careful and dtype == np.float64:
                raise ConvergenceError(
                    f"The graphical lasso failed on a block of {len(block.nodes):,} nodes: {failure}. The covariance "
                    "is probably indefinite, or singular with too small a penalty. Raise the penalty."
                ) from None
            if careful or isinstance(failure, _Stalled):
                dtype = np.float64
            careful = True
