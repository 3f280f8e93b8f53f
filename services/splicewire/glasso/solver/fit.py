"""The two ways into the solver, and the assembly of its blocks."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from splicewire.errors import InputError, OptionError
from splicewire.glasso.solver.blocks import Block, split
from splicewire.glasso.solver.control import Control
from splicewire.glasso.solver.dense import DenseProblem
from splicewire.glasso.solver.descent import Solution, Target, solve_block
from splicewire.glasso.solver.problem import Problem
from splicewire.glasso.solver.profiles import PairPenalty, ProfileProblem
from splicewire.glasso.solver.state import State
from splicewire.model.solution import GlassoFit
from splicewire.work import Progress, silent

TOLERANCE = 1e-4
_LARGEST_ERROR = 1e-3
_SMALLEST_TARGET = 1e-11


def graphical_lasso(
    covariance: Any,
    penalty: Any,
    *,
    tolerance: float = TOLERANCE,
    start: Any = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> GlassoFit:
    """Maximise log det T - tr(covariance @ T) - sum(penalty * abs(T)) over positive definite T.

    `covariance` is p x p and may be singular. `penalty` is a number or a p x p matrix, and its diagonal is
    applied too. `tolerance` bounds the optimality error, as a share of the largest variance. `start` is an
    earlier fit or precision.
    """
    return _fit(DenseProblem(covariance, penalty), tolerance, start, threads, progress)


def lasso_from_profiles(
    profiles: Any,
    penalty: PairPenalty,
    *,
    tolerance: float = TOLERANCE,
    start: Any = None,
    threads: int | None = None,
    progress: Progress = silent,
    sketch: bool = False,
) -> GlassoFit:
    """`graphical_lasso` of profiles @ profiles.T, for p x n profiles, forming neither that nor the penalty.

    A `sketch` stops once a sweep changes nothing by `tolerance`. It has nearly the right edges, and no error bound.
    """
    return _fit(ProfileProblem(profiles, penalty), tolerance, start, threads, progress, sketch)


def _as_precision(start: Any, nodes: int) -> csr_array:
    try:
        precision = csr_array(start.precision if isinstance(start, GlassoFit) else start, dtype=float)
    except (TypeError, ValueError):
        raise InputError("The start must be an earlier fit, or a precision matrix.") from None
    if precision.shape != (nodes, nodes):
        raise InputError(f"The start has shape {precision.shape}, but there are {nodes:,} nodes.")
    if not (np.isfinite(precision.data).all() and (precision.diagonal() > 0).all()):
        raise InputError("The start must be a precision matrix: finite, with a positive diagonal.")
    return precision


def _target(problem: Problem, block: Block, tolerance: float) -> Target:
    """The tolerance is relative. On large variances we go on, to a small absolute error too."""
    unit, allowed = problem.scale[block.nodes].max() ** 2, tolerance * problem.variance[block.nodes].max()
    wanted = min(allowed, max(tolerance, _LARGEST_ERROR))
    wanted, allowed = (max(float(error / unit), _SMALLEST_TARGET) for error in (wanted, allowed))
    return Target(wanted, allowed)


def _fit(
    problem: Problem,
    tolerance: float,
    start: Any,
    threads: int | None,
    progress: Progress,
    sketch: bool = False,
) -> GlassoFit:
    if not 0 < tolerance < 1:
        raise OptionError(f"The tolerance is {tolerance}, but must lie between 0 and 1.")
    if threads is not None and threads < 0:
        raise OptionError(f"The number of threads is {threads}, but must be positive.")
    scale, control = problem.scale, Control(threads)
    earlier = None if start is None else (_as_precision(start, len(scale)) * scale * scale[:, None]).tocsr()

    def solve(block: Block) -> Solution:
        own_start = None if earlier is None else earlier[block.nodes][:, block.nodes]
        target = Target(tolerance, tolerance, sketch) if sketch else _target(problem, block, tolerance)
        return solve_block(State(problem, block, control), target, own_start)

    def whole() -> GlassoFit:
        blocks, largest = split(problem.watched(control), len(scale), control)
        control.advance(0.1)
        return _assemble(scale, blocks, control.map(solve, blocks), largest)

    return control.run(whole, progress)


def _assemble(scale: np.ndarray, blocks: list[Block], solutions: list[Solution], largest: int) -> GlassoFit:
    alone = np.ones(len(scale), np.bool_)
    parts, error = [], 0.0
    for block, solution in zip(blocks, solutions, strict=True):
        alone[block.nodes] = False
        entries = solution.precision.tocoo()
        parts.append((block.nodes[entries.row], block.nodes[entries.col], entries.data))
        error = max(error, float(solution.error * scale[block.nodes].max() ** 2))
    singles = np.flatnonzero(alone).astype(np.int32)
    rows, columns, values = map(
        np.concatenate, zip(*parts, (singles, singles, np.ones(len(singles))), strict=True)
    )
    precision = csr_array((values / (scale[rows] * scale[columns]), (rows, columns)), shape=(len(scale),) * 2)
    return GlassoFit(precision, error, max((solution.sweeps for solution in solutions), default=0), largest)
