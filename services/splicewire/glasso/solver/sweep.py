"""One pass of block coordinate descent over the estimated covariance W.

A node's step solves its lasso, and replaces its row and column of W by the weighted sum of its neighbours'
rows. W is stored in panels of WIDE columns, and the columns of a group of WIDE nodes are written together, as
transposed tiles. Most of W is tiny, so a table of sizes lets a sweep skip what cannot matter yet.
"""

from typing import Any, NamedTuple

import numpy as np

from splicewire.compiled import inlined, kernel
from splicewire.glasso.solver.lanes import (
    NARROW,
    WIDE,
    aligned_zeros,
    larger,
    load_narrow,
    load_wide,
    magnitude,
    panel_of,
    peak,
    store,
    transpose_square,
    zeros_narrow,
    zeros_wide,
)
from splicewire.glasso.solver.lasso import EXCESS, LOWER, UPPER, VECTORS, WEIGHT, solve_lasso

_DIVERGED = 1e6  # a regression that explains this much more than all the variance is past forgiving


class Estimate(NamedTuple):
    """W, with a unit diagonal."""

    values: np.ndarray  # entry (i, j) is at j // WIDE * stride + i * WIDE + j % WIDE
    sizes: np.ndarray  # by row and panel: at least the largest absolute entry
    stride: int
    nodes: int
    panels: int

    @classmethod
    def identity(cls, nodes: int, dtype: Any) -> "Estimate":
        panels = -(-nodes // WIDE)
        stride = (panels * WIDE + 1) * WIDE  # the spare row keeps panels out of each other's cache sets
        sizes = np.zeros((panels * WIDE, -(-panels // NARROW) * NARROW), dtype)
        estimate = cls(aligned_zeros(panels * stride, dtype), sizes, stride, nodes, panels)
        every = np.arange(nodes)
        estimate.by_panel()[every // WIDE, every, every % WIDE] = sizes[every, every // WIDE] = 1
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
    twin: np.ndarray  # the place of the same pair in the partner's row
    unexplained: np.ndarray  # by node: the variance that its regression leaves


class Effort(NamedTuple):
    """How exact a sweep is."""

    growing: bool  # start from the identity, and regress each node on the earlier ones alone
    least: float  # a regression that leaves no more of the variance than this is shrunk, lest it break W
    slack: float  # a pair with no weight joins the lasso if W is within this of its bound
    tolerance: float  # of each lasso
    relaxation: float  # the multiple of each change that is applied
    negligible: float  # a row's panel is skipped if it is below this, and will stay so


class Scratch(NamedTuple):
    gram: np.ndarray
    work: np.ndarray
    chosen: np.ndarray  # the pairs in the current lasso
    columns: np.ndarray  # where their columns start in W
    term_rows: np.ndarray  # where the rows with a nonzero weight start in a panel
    term_weights: np.ndarray
    reach: np.ndarray  # by panel: how large the current row may be
    listed: np.ndarray  # the panels where that matters
    touched: np.ndarray  # by panel: a bit for each NARROW rows of the group that have changed there
    copied: np.ndarray  # by row: the node up to which it holds the group's new columns
    stop: np.ndarray

    @classmethod
    def sized_for(cls, estimate: Estimate, regressions: Regressions, stop: np.ndarray) -> "Scratch":
        width = (int(np.diff(regressions.starts).max()) // NARROW + 1) * NARROW
        dtype = estimate.values.dtype
        return cls(
            gram=aligned_zeros(width * width, dtype),
            work=aligned_zeros(VECTORS * width, dtype).reshape(VECTORS, width),
            chosen=np.zeros(width, np.uint64),
            columns=np.zeros(width, np.uint64),
            term_rows=np.zeros(width, np.uint32),
            term_weights=np.zeros(width, dtype),
            reach=np.zeros(estimate.sizes.shape[1], dtype),
            listed=np.zeros(estimate.panels + 1, np.int64),
            touched=np.zeros(estimate.panels, np.int64),
            copied=np.zeros(estimate.nodes, np.int64),
            stop=stop,
        )


@inlined
def _choose(estimate: Estimate, lassos: Regressions, scratch: Scratch, effort: Effort, node: int) -> int:
    """Fill the node's lasso with the pairs that are edges or may become so, and bring their rows up to date."""
    values, work, first = estimate.values, scratch.work, node - node % WIDE
    own = panel_of(node) * estimate.stride
    count = 0
    for pair in range(np.uint64(lassos.starts[node]), np.uint64(lassos.starts[node + 1])):
        partner, covariance, penalty = lassos.partners[pair], lassos.covariance[pair], lassos.penalty[pair]
        if effort.growing and partner > node:
            break
        column = panel_of(partner) * estimate.stride + (partner & (WIDE - 1))
        gap = penalty - abs(covariance - values[column + node * WIDE])
        # An edge that only the partner holds keeps W at its bound, so the gap alone would never admit it.
        if gap > effort.slack and lassos.weight[pair] == 0 and lassos.weight[lassos.twin[pair]] == 0:
            continue
        scratch.chosen[count], scratch.columns[count] = pair, column
        nearest = min(max(covariance, -penalty), penalty)
        work[EXCESS, count], work[WEIGHT, count] = covariance - nearest, lassos.weight[pair]
        work[LOWER, count], work[UPPER, count] = -penalty - nearest, penalty - nearest
        count += 1
        if not first <= partner < first + WIDE:
            for done in range(max(first, scratch.copied[partner]), node):
                values[np.uint64(own + partner * WIDE + done - first)] = values[
                    np.uint64(column + done * WIDE)
                ]
            scratch.copied[partner] = node
    return count


@inlined
def _gather(estimate: Estimate, lassos: Regressions, scratch: Scratch, count: int, width: int) -> None:
    """Copy W among the chosen partners into the Gram matrix: half entry by entry, and half by symmetry."""
    values, gram, columns = estimate.values, scratch.gram, scratch.columns
    for row in range(count):
        source, target = np.uint64(lassos.partners[scratch.chosen[row]] * WIDE), np.uint64(row * width)
        store(gram, row * width + width - NARROW, zeros_narrow(gram))
        for at in range(np.uint64(row - row % NARROW), np.uint64(count)):
            gram[target + at] = values[source + columns[at]]
    for row in range(0, width, NARROW):
        for column in range(row + NARROW, width, NARROW):
            transpose_square(gram, row * width + column, column * width + row, width)


@inlined
def _regress(estimate: Estimate, lassos: Regressions, scratch: Scratch, effort: Effort, node: int) -> int:
    """Solve the node's lasso, and list its nonzero weights as terms. Gives their number."""
    count, work = _choose(estimate, lassos, scratch, effort, node), scratch.work
    width = (count + NARROW - 1) // NARROW * NARROW
    for vector in range(VECTORS):
        for at in range(count, width):
            work[vector, at] = 0
    _gather(estimate, lassos, scratch, count, width)
    lassos.unexplained[node] = solve_lasso(scratch.gram, count, width, work, effort.tolerance, scratch.stop)
    if -_DIVERGED < lassos.unexplained[node] <= effort.least:
        # Far from the optimum a regression can explain more than all. Shrinking it keeps W positive definite.
        left = 0.5 if effort.growing else min(0.05 - lassos.unexplained[node], 0.5)
        for row in range(count):
            work[WEIGHT, row] *= ((1 - left) / (1 - lassos.unexplained[node])) ** 0.5
        lassos.unexplained[node] = left
    terms = 0
    for row in range(count):
        pair = scratch.chosen[row]
        lassos.weight[pair] = scratch.term_weights[terms] = work[WEIGHT, row]
        scratch.term_rows[terms] = lassos.partners[pair] * WIDE
        terms += work[WEIGHT, row] != 0
    return terms


@inlined
def _list_panels(
    estimate: Estimate, lassos: Regressions, scratch: Scratch, effort: Effort, node: int, terms: int
) -> int:
    """List the panels, but for its own, where the node has a partner or a row that is not negligible."""
    sizes, reach = estimate.sizes, scratch.reach
    end = panel_of(node) if effort.growing else estimate.panels
    for at in range(0, end, NARROW):
        bound = zeros_narrow(sizes)
        for term in range(np.uint64(terms)):
            neighbour = scratch.term_rows[term] // WIDE
            bound += abs(scratch.term_weights[term]) * load_narrow(sizes, neighbour * len(reach) + at)
        store(reach, at, larger(bound, load_narrow(sizes, node * len(reach) + at)))
    for pair in range(np.uint64(lassos.starts[node]), np.uint64(lassos.starts[node + 1])):
        reach[np.uint64(panel_of(lassos.partners[pair]))] = np.inf
    reach[panel_of(node)] = -1
    count = 0
    for panel in range(end):
        scratch.listed[count] = panel
        count += reach[panel] >= effort.negligible
    return count


@inlined
def _rebuild(estimate: Estimate, scratch: Scratch, effort: Effort, node: int, terms: int, panel: int) -> Any:
    """Move one panel of the node's row to the weighted sum of its neighbours' rows. Gives the distances."""
    values, corner = estimate.values, panel * estimate.stride
    sums = zeros_wide(values)
    for term in range(np.uint64(terms)):
        sums += scratch.term_weights[term] * load_wide(values, corner + scratch.term_rows[term])
    old = load_wide(values, corner + node * WIDE)
    new = old + effort.relaxation * (sums - old)
    store(values, corner + node * WIDE, new)
    estimate.sizes[node, panel] = peak(magnitude(new))
    return magnitude(sums - old)


@inlined
def _mirror(estimate: Estimate, scratch: Scratch, group: int, panel: int) -> None:
    """Copy the touched rows of the group's tile in this panel across the diagonal."""
    values = estimate.values
    source = panel * estimate.stride + group * WIDE * WIDE
    target = group * estimate.stride + panel * WIDE * WIDE
    sizes = zeros_wide(values)
    for row in range(0, WIDE, NARROW):
        if scratch.touched[panel] >> row // NARROW & 1:
            for column in range(0, WIDE, NARROW):
                transpose_square(values, source + row * WIDE + column, target + column * WIDE + row, WIDE)
    for row in range(WIDE):
        sizes = larger(sizes, magnitude(load_wide(values, source + row * WIDE)))
    store(scratch.gram, 0, sizes)
    for row in range(WIDE):
        estimate.sizes[panel * WIDE + row, group] = scratch.gram[row]
    scratch.touched[panel] = 0


@kernel
def sweep(estimate: Estimate, lassos: Regressions, scratch: Scratch, effort: Effort) -> float:
    """Step through every node. Gives the largest change in W, or infinity if W is not positive definite.

    A growing sweep is close to exact for a chordal graph in this order, and a good start for others.
    """
    values = estimate.values
    changes = zeros_wide(values)
    for node in range(estimate.nodes):
        scratch.copied[node] = 0
    for group in range(estimate.panels):
        own, first, end = group * estimate.stride, group * WIDE, min(group * WIDE + WIDE, estimate.nodes)
        for node in range(first, end):
            terms = _regress(estimate, lassos, scratch, effort, node)
            if scratch.stop[0] or not lassos.unexplained[node] > 0:
                return np.inf
            diagonal = own + node * WIDE + node - first
            values[diagonal] = 1 - lassos.unexplained[node]  # what the sum will be, so not seen as a change
            changes = larger(changes, _rebuild(estimate, scratch, effort, node, terms, group))
            values[diagonal] = estimate.sizes[node, group] = 1
            for other in range(first, end):
                values[own + other * WIDE + node - first] = values[own + node * WIDE + other - first]
            for at in range(_list_panels(estimate, lassos, scratch, effort, node, terms)):
                panel = scratch.listed[at]
                changes = larger(changes, _rebuild(estimate, scratch, effort, node, terms, panel))
                scratch.touched[panel] |= 1 << (node - first) // NARROW
        for panel in range(estimate.panels):
            if scratch.touched[panel]:
                _mirror(estimate, scratch, group, panel)
    return peak(changes)
