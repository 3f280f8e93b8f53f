"""One pass of block coordinate descent over the estimated covariance W.

W is stored in panels of WIDE columns, so that a group of WIDE nodes reads and writes whole tiles. A node's
step solves its lasso, and replaces its row and column by the weighted sum of its neighbours' rows. Only the
panels that hold the group's neighbours must be current for the next node; the rest are replayed afterwards,
a panel at a time, while their rows are in cache.
"""

from typing import Any, NamedTuple

import numpy as np

from splicewire.glasso.solver.lanes import (
    NARROW,
    WIDE,
    aligned_zeros,
    larger,
    load_wide,
    magnitude,
    peak,
    store,
    transpose_square,
    zeros_narrow,
    zeros_wide,
)
from splicewire.glasso.solver.lasso import EXCESS, LOWER, UPPER, VECTORS, WEIGHT, kernel, solve_lasso


class Estimate(NamedTuple):
    """W, with a unit diagonal. Entry (i, j) is values[j // WIDE * stride + i * WIDE + j % WIDE]."""

    values: np.ndarray
    stride: int
    nodes: int
    panels: int

    @classmethod
    def identity(cls, nodes: int, dtype: Any) -> "Estimate":
        panels = -(-nodes // WIDE)
        stride = (panels * WIDE + 1) * WIDE  # the spare row keeps panels out of each other's cache sets
        estimate = cls(aligned_zeros(panels * stride, dtype), stride, nodes, panels)
        every = np.arange(nodes)
        estimate.by_panel()[every // WIDE, every, every % WIDE] = 1
        return estimate

    def by_panel(self) -> np.ndarray:
        return self.values.reshape(self.panels, -1, WIDE)


class Regressions(NamedTuple):
    """Each node's lasso on its watched pairs, as compressed sparse rows."""

    starts: np.ndarray
    partners: np.ndarray
    covariance: np.ndarray
    penalty: np.ndarray
    weight: np.ndarray
    unexplained: np.ndarray


class Scratch(NamedTuple):
    gram: np.ndarray
    work: np.ndarray
    chosen: np.ndarray  # the pairs in the current lasso
    columns: np.ndarray  # and where their columns start in W
    term_starts: np.ndarray  # the group's nonzero weights, as compressed sparse rows
    term_rows: np.ndarray
    term_weights: np.ndarray
    near: np.ndarray  # for each panel: does it hold a partner of the group?
    copied: np.ndarray  # for each row: the node up to which it has the group's new columns

    @classmethod
    def sized_for(cls, estimate: Estimate, regressions: Regressions) -> "Scratch":
        width = (int(np.diff(regressions.starts).max()) // NARROW + 1) * NARROW
        dtype = estimate.values.dtype
        return cls(
            aligned_zeros(width * width, dtype),
            aligned_zeros(VECTORS * width, dtype).reshape(VECTORS, width),
            np.zeros(width, np.uint64),
            np.zeros(width, np.uint64),
            np.zeros(WIDE + 1, np.uint64),
            np.zeros(WIDE * width, np.uint32),
            np.zeros(WIDE * width, dtype),
            np.zeros(estimate.panels, np.bool_),
            np.zeros(estimate.nodes, np.int64),
        )


@kernel
def column_start(estimate: Estimate, node: int) -> int:
    return (node >> 6) * estimate.stride + (node & (WIDE - 1))


@kernel
def _choose(
    estimate: Estimate, lassos: Regressions, scratch: Scratch, node: int, end: int, slack: float
) -> int:
    """List the partners below `end` that are in the node's regression, or within `slack` of entering it."""
    values, work = estimate.values, scratch.work
    first = node - node % WIDE
    own = column_start(estimate, first)
    count = 0
    for pair in range(lassos.starts[node], lassos.starts[node + 1]):
        partner = lassos.partners[pair]
        if partner >= end:
            continue
        column = column_start(estimate, partner)
        gap = lassos.penalty[pair] - abs(lassos.covariance[pair] - values[column + node * WIDE])
        if lassos.weight[pair] == 0 and gap > slack:
            continue
        scratch.chosen[count], scratch.columns[count] = pair, column
        covariance, penalty = lassos.covariance[pair], lassos.penalty[pair]
        nearest = min(max(covariance, -penalty), penalty)
        work[EXCESS, count] = covariance - nearest
        work[LOWER, count], work[UPPER, count] = -penalty - nearest, penalty - nearest
        work[WEIGHT, count] = lassos.weight[pair]
        count += 1
        if not first <= partner < first + WIDE:
            for done in range(max(first, scratch.copied[partner]), node):
                values[own + partner * WIDE + done - first] = values[column + done * WIDE]
            scratch.copied[partner] = node
    return count


@kernel
def _regress(
    estimate: Estimate, lassos: Regressions, scratch: Scratch, node: int, count: int, tolerance: float
) -> None:
    """Solve the node's lasso on the chosen partners, and append its nonzero weights to the group's terms."""
    values, gram, work, columns = estimate.values, scratch.gram, scratch.work, scratch.columns
    width = (count + NARROW - 1) // NARROW * NARROW
    for vector in range(VECTORS):
        for at in range(count, width):
            work[vector, at] = 0
    for row in range(count):
        source, target = np.uint64(lassos.partners[scratch.chosen[row]] * WIDE), np.uint64(row * width)
        store(gram, row * width + width - NARROW, zeros_narrow(gram))
        for at in range(np.uint64(count)):
            gram[target + at] = values[source + columns[at]]
    lassos.unexplained[node] = solve_lasso(gram, count, width, work, tolerance)
    term = np.int64(scratch.term_starts[node % WIDE])
    for row in range(count):
        pair = scratch.chosen[row]
        lassos.weight[pair] = scratch.term_weights[term] = work[WEIGHT, row]
        scratch.term_rows[term] = lassos.partners[pair] * WIDE
        term += work[WEIGHT, row] != 0
    scratch.term_starts[node % WIDE + 1] = term


@kernel
def _rebuild(
    estimate: Estimate, scratch: Scratch, panel: int, first: int, end: int, relaxation: float
) -> float:
    """Replace one panel of these rows by the weighted sums of their neighbours. Gives the largest change."""
    values, corner = estimate.values, panel * estimate.stride
    changes = zeros_wide(values)
    for node in range(first, end):
        sums = zeros_wide(values)
        for term in range(
            scratch.term_starts[node & (WIDE - 1)], scratch.term_starts[(node & (WIDE - 1)) + 1]
        ):
            sums += scratch.term_weights[term] * load_wide(values, corner + scratch.term_rows[term])
        old = load_wide(values, corner + node * WIDE)
        store(values, corner + node * WIDE, old + relaxation * (sums - old))
        changes = larger(changes, magnitude(sums - old))
    return peak(changes)


@kernel
def _mirror(estimate: Estimate, group: int, panel: int) -> None:
    source = panel * estimate.stride + group * WIDE * WIDE
    target = group * estimate.stride + panel * WIDE * WIDE
    for row in range(0, WIDE, NARROW):
        for column in range(0, WIDE, NARROW):
            transpose_square(estimate.values, source + row * WIDE + column, target + column * WIDE + row)


@kernel
def sweep(
    estimate: Estimate,
    lassos: Regressions,
    scratch: Scratch,
    growing: bool,
    slack: float,
    tolerance: float,
    relaxation: float,
    stop: np.ndarray,
) -> float:
    """Step through every node. Gives the largest change in W, or infinity if it is not positive definite.

    A `growing` sweep starts from the identity and regresses each node on the earlier ones alone. That is
    exact for a chordal graph in this order, and a close start for others, at a fraction of a sweep's cost.
    """
    values, near = estimate.values, scratch.near
    change = 0.0
    for node in range(estimate.nodes):
        scratch.copied[node] = 0
    for group in range(estimate.panels):
        first, end = group * WIDE, min(group * WIDE + WIDE, estimate.nodes)
        panels = group + 1 if growing else estimate.panels
        for panel in range(estimate.panels):
            near[panel] = False
        for pair in range(lassos.starts[first], lassos.starts[end]):
            near[lassos.partners[pair] >> 6] = True
        near[group] = False
        own = group * estimate.stride
        for node in range(first, end):
            count = _choose(estimate, lassos, scratch, node, node if growing else estimate.nodes, slack)
            _regress(estimate, lassos, scratch, node, count, tolerance)
            if stop[0] or not lassos.unexplained[node] > 0:
                return np.inf
            diagonal = own + node * WIDE + node - first
            values[diagonal] = 1 - lassos.unexplained[node]  # what the sum will be, so not seen as a change
            change = max(change, _rebuild(estimate, scratch, group, node, node + 1, relaxation))
            values[diagonal] = 1
            for other in range(first, end):
                values[own + other * WIDE + node - first] = values[own + node * WIDE + other - first]
            for panel in range(panels):
                if near[panel]:
                    change = max(change, _rebuild(estimate, scratch, panel, node, node + 1, relaxation))
        for panel in range(panels):
            if panel != group:
                if not near[panel]:
                    change = max(change, _rebuild(estimate, scratch, panel, first, end, relaxation))
                _mirror(estimate, group, panel)
    return change
