"""Evidence that a precision T is the optimum, without inverting it.

With E = TW - I, the inverse of T is W - inverse(T) E. So no entry of it is further from W than the longest
row of W times the longest column of E, over 1 - |E|.
"""

import numpy as np
from scipy.sparse import csr_array

from splicewire.compiled import kernel
from splicewire.glasso.solver.control import Control, spans
from splicewire.glasso.solver.lanes import WIDE, load_wide, panel_of, store, zeros_wide
from splicewire.glasso.solver.sweep import Estimate, Regressions

_PANELS_PER_TASK = 8


@kernel
def _column_squares(
    estimate: Estimate,
    starts: np.ndarray,
    partners: np.ndarray,
    entries: np.ndarray,
    identity: np.ndarray,
    panels: tuple[int, int],
    squares: np.ndarray,
) -> None:
    """The squared lengths of the columns of W and of E, in these panels."""
    values = estimate.values
    for panel in range(panels[0], panels[1]):
        corner = panel * estimate.stride
        of_estimate = of_residual = zeros_wide(values)
        for node in range(estimate.nodes):
            residual = zeros_wide(values)
            for at in range(starts[node], starts[node + 1]):
                residual += entries[at] * load_wide(values, corner + partners[at] * WIDE)
            if panel_of(node) == panel:
                residual -= load_wide(identity, (node & (WIDE - 1)) * WIDE)
            row = load_wide(values, corner + node * WIDE)
            of_estimate += row * row
            of_residual += residual * residual
        store(squares[0], panel * WIDE, of_estimate)
        store(squares[1], panel * WIDE, of_residual)


def distance_to_inverse(estimate: Estimate, precision: csr_array, control: Control) -> float:
    """A bound on every entry of inverse(precision) - W."""
    dtype = estimate.values.dtype
    rows = (
        precision.indptr.astype(np.uint32),
        precision.indices.astype(np.uint32),
        precision.data.astype(dtype),
    )
    identity, squares = np.eye(WIDE, dtype=dtype), np.zeros((2, estimate.panels * WIDE), dtype)
    control.map(
        lambda panels: _column_squares(estimate, *rows, identity, panels, squares),
        spans(estimate.panels, _PANELS_PER_TASK),
    )
    whole = np.sqrt(squares[1].sum(dtype=float))
    if not whole < 1:
        return np.inf
    length, residual = np.sqrt(squares.max(axis=1).astype(float))
    rounding = np.finfo(dtype).eps * (1 + precision.diagonal().max())
    return float(length * (residual + rounding) / (1 - whole))


def violation(difference: np.ndarray, penalty: np.ndarray, precision: np.ndarray) -> float:
    """The optimality conditions: W - S is penalty * sign(T) on an edge, and within the penalty elsewhere."""
    on_edges = np.abs(difference - np.copysign(penalty, precision))
    return float(np.where(precision != 0, on_edges, np.abs(difference) - penalty).max(initial=0))


@kernel
def _list_large(
    estimate: Estimate,
    starts: np.ndarray,
    partners: np.ndarray,
    groups: tuple[int, int],
    least: float,
    watched: np.ndarray,
    found: np.ndarray,
) -> int:
    count = 0
    for node in range(groups[0] * WIDE, min(groups[1] * WIDE, estimate.nodes)):
        for pair in range(starts[node], starts[node + 1]):
            watched[partners[pair]] = node
        for panel in range((panel_of(node)) + 1):
            row = panel * estimate.stride + node * WIDE
            if estimate.sizes[node, panel] > least:
                for other in range(panel * WIDE, min(panel * WIDE + WIDE, node)):
                    found[count, 0], found[count, 1] = node, other
                    count += (abs(estimate.values[row + other - panel * WIDE]) > least) & (
                        watched[other] != node
                    )
    return count


def large_unwatched(
    estimate: Estimate, lassos: Regressions, groups: tuple[int, int], least: float
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs outside the regressions where abs(W) > least, in these groups' part of the lower triangle."""
    found = np.empty(((groups[1] - groups[0]) * WIDE * estimate.nodes, 2), np.int32)
    watched = np.full(estimate.nodes, -1, np.int32)
    count = _list_large(estimate, lassos.starts, lassos.partners, groups, least, watched, found)
    return found[:count, 0], found[:count, 1]


def is_positive_definite(precision: csr_array, control: Control) -> bool:
    """Conjugate gradients cannot solve for a random vector without meeting any negative curvature there is."""
    nodes = precision.shape[0]
    residual = np.random.default_rng(0).standard_normal(nodes)
    direction, size = residual.copy(), np.square(residual).sum()
    for _ in range(20 * nodes + 100):
        if size < 1e-8:  # each eigenvector started with a share of about 1
            return True
        control.check()
        product = precision @ direction
        curvature = (direction * product).sum()
        if not curvature > 0:
            return False
        residual -= size / curvature * product
        before, size = size, np.square(residual).sum()
        direction = residual + size / before * direction
    return False  # or too near singular to tell
