"""Solve one block: sweep until the certificate holds.

The quick way takes short cuts that could cost W its positive definiteness. If they do, the careful way starts
again from S, and takes none. Either way a result is returned only with its certificate.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from splicewire.errors import ConvergenceError
from splicewire.glasso.solver.certificate import is_positive_definite
from splicewire.glasso.solver.state import State
from splicewire.glasso.solver.sweep import Effort

MAX_SWEEPS = 2000
_PATIENCE = 100  # sweeps without progress
_SINGLE_PRECISION_FLOOR = 2e-6  # changes below this are mostly rounding
_NEAR_BOUND = 5e-3  # an unwatched pair this near its bound is watched from then on
_SETTLED = 3e-2  # a change small enough to tell which unwatched pairs will matter
_LOOSENESS = 20.0  # the usual ratio of the certificate to the change still to come
_REPORTED_FROM = 1000  # smaller blocks are over too soon to show as progress
_MOST_RELAXATION = 1.8


class Target(NamedTuple):
    """Errors in the units that give W a unit diagonal."""

    wanted: float
    enough: float  # if rounding allows no better
    sketch: bool = False  # stop once no entry of W moves by `wanted` in a sweep, and certify nothing


class Solution(NamedTuple):
    precision: csr_array
    error: float
    sweeps: int


class _Breakdown(Exception):
    def __str__(self) -> str:
        return "its estimate is not positive definite"


class _Stall(Exception):
    pass


class _Pace:
    """How fast the sweeps converge, and so how exact the next one need be."""

    def __init__(self, careful: bool, change: float) -> None:
        self.careful, self.change, self.rate, self.relaxation = careful, change, 0.3, 1.0
        self.best, self.idle, self.count = np.inf, 0, 0
        self.ceiling = _MOST_RELAXATION
        self.rates: list[float] = []  # under the present relaxation

    def record(self, change: float) -> None:
        self.rates.append(change / self.change)
        self.rate = min(max(self.rates[-1], 0.05), 0.9)
        self.change, self.count = max(change, 1e-16), self.count + 1
        self.best, self.idle = (change, 0) if change < 0.9 * self.best else (self.best, self.idle + 1)
        if self.count >= 3 and self.rate > 0.25:  # overshooting helps a slow descent, and hinders a fast one
            self._relax(1.4 if self.rate > 0.55 else 1.2)
        last = self.rates[-3:]
        if len(last) == 3 and self.relaxation - 1 < min(last) <= max(last) < min(min(last) + 0.06, 1):
            # A steady rate tells the best relaxation, by Young's theory. Hubs with hundreds of edges need it.
            plain = (last[-1] + self.relaxation - 1) ** 2 / (last[-1] * self.relaxation**2)
            self._relax(min(2 / (1 + np.sqrt(max(1 - plain, 0))), self.ceiling))
        elif len(last) == 3 and min(last) > 1 and self.relaxation > 1.4:  # that theory is for linear problems
            self.ceiling = self.relaxation = max(self.relaxation - 0.2, 1.4)
            self.rates = []

    def _relax(self, relaxation: float) -> None:
        if relaxation > self.relaxation + 0.02:
            self.relaxation, self.rates = float(relaxation), []

    @property
    def remaining(self) -> float:
        """The change still to come. A fast rate seldom lasts, so it is not trusted."""
        return self.change * max(self.rate / (1 - self.rate), 0.17)

    def effort(self, rounding: float) -> Effort:
        expected = self.change * min(self.rate, 0.3)
        if self.careful:
            return Effort(False, -np.inf, np.inf, max(1e-3 * expected, rounding), 1.0, 0.0)
        slack, tolerance = 0.1 * expected + 100 * rounding, max(0.15 * expected, rounding)
        early = self.count < 3 or (self.count < 20 and self.change > _NEAR_BOUND)
        return Effort(False, 0.0 if early else -np.inf, slack, tolerance, self.relaxation, 0.005 * expected)


def _sweep(state: State, effort: Effort) -> float:
    change = state.sweep(effort)
    if not np.isfinite(change):
        raise _Breakdown
    return change


def _report(state: State, change: float, target: Target) -> None:
    if len(state.nodes) >= _REPORTED_FROM:
        share = np.log(change) / np.log(target.wanted / _LOOSENESS)
        state.control.advance(min(0.1 + 0.85 * share, 0.95))


def _descend(state: State, target: Target, pace: _Pace) -> Solution:
    retry_below, widen_below = None, _SETTLED if target.wanted < _NEAR_BOUND and not target.sketch else 0.0
    while True:
        pace.record(_sweep(state, pace.effort(float(np.finfo(state.dtype).eps))))
        _report(state, pace.change, target)
        if target.sketch and pace.change < target.wanted:
            return Solution(state.implied()[0], np.inf, state.sweeps)
        if pace.change < widen_below:
            close, excess = state.near_their_bounds(_NEAR_BOUND)
            state.watch(close)
            widen_below = pace.change / 10 if excess > 0 and pace.change > _NEAR_BOUND else 0.0
        single = state.dtype == np.float32
        at_floor = single and (pace.change < _SINGLE_PRECISION_FLOOR or pace.idle > 8)
        stuck = pace.idle > _PATIENCE or pace.count >= MAX_SWEEPS
        due = (
            pace.remaining * _LOOSENESS < target.wanted if retry_below is None else pace.change < retry_below
        )
        if not (due or at_floor or stuck):
            continue
        precision, error = state.certify()
        allowed = target.enough if stuck else target.wanted
        if error <= allowed:
            close, excess = state.near_their_bounds(_NEAR_BOUND)
            if error + excess <= allowed:
                if not is_positive_definite(precision, state.control):
                    raise _Breakdown
                return Solution(precision, error + excess, state.sweeps)
            state.watch(close)
            pace.change, pace.best, pace.idle = _NEAR_BOUND, np.inf, 0
        elif stuck:
            raise _Stall(f"it had not converged after {state.sweeps} sweeps")
        else:
            retry_below = 0.8 * pace.change * max(target.wanted / error, 1e-3)
            if at_floor:
                state.double_precision()


def solve_block(state: State, target: Target, start: csr_array | None) -> Solution:
    try:
        state.reset(np.float32)
        least = state.least_unexplained
        _sweep(
            state,
            Effort(growing=True, least=least, slack=0.0, tolerance=0.1, relaxation=1.0, negligible=1e-3),
        )
        if start is not None:
            state.take_weights_from(start)
        return _descend(state, target, _Pace(careful=False, change=0.1))
    except (_Breakdown, _Stall):
        pass
    while True:
        watched = len(state.pairs.rows)
        try:
            state.reset(np.float64)
            # W's smallest eigenvalue may be as small as the shrinkage, and the lassos must resolve it.
            shrinkage = state.fill_with_covariance()
            return _descend(state, target, _Pace(careful=True, change=min(shrinkage, 0.1) + 1e-6))
        except (_Breakdown, _Stall) as failure:
            # A pair that is watched late can break W. Watched from the start, it cannot.
            if isinstance(failure, _Stall) or len(state.pairs.rows) == watched:
                raise ConvergenceError(
                    f"The graphical lasso failed on a block of {len(state.nodes):,} nodes: {failure}. The "
                    "covariance is probably indefinite, or singular with too small a penalty. Raise the penalty."
                ) from None
