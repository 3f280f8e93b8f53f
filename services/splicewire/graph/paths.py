"""Shortest paths: Brandes' betweenness and closeness in one pass, from many sources at once.

Each of LANES sources has one bit of a node's mask and one column of its row of path counts. A visit to an
edge then serves every source in a few vector instructions. Sources that lie close together reach a node at
only a few depths, so a batch crosses each edge only a few times.
"""

import numpy as np

from splicewire.compiled import allocating_kernel, kernel, summing_kernel

LANES = 32


@allocating_kernel
def breadth_first_order(starts: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """All nodes, in an order that keeps those of one component, and those with one parent, together."""
    size = len(starts) - 1
    order = np.empty(size, np.int64)
    seen = np.zeros(size, np.bool_)
    head = tail = 0
    for root in range(size):
        if not seen[root]:
            seen[root], order[tail] = True, root
            tail += 1
        while head < tail:
            for arc in range(starts[order[head]], starts[order[head] + 1]):
                other = neighbours[arc]
                if not seen[other]:
                    seen[other], order[tail] = True, other
                    tail += 1
            head += 1
    return order


@allocating_kernel
def path_sums(starts: np.ndarray, neighbours: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Each node's three sums over the sources: its share of their paths, its distance, and 1 / distance."""
    size = len(starts) - 1
    sums = np.zeros((3, size))
    paths = np.zeros((size, LANES))  # shortest paths from each source
    owed = np.zeros((size, LANES))  # (1 + Brandes' dependency) / paths
    rows = np.empty((size, LANES))  # one depth's new rows, held back until all of them are known
    lanes = rows.shape[1]  # a loop of constant length would be unrolled in place of being vectorised
    seen = np.zeros(size, np.int64)
    pending = np.zeros(size, np.int64)
    # A visit is a node and the sources that reach it at one depth. `depths` has each depth's first visit.
    nodes = np.empty(size * LANES + 1, np.int64)
    masks = np.empty(size * LANES + 1, np.int64)
    depths = np.zeros(size + 2, np.int64)

    for batch in range(0, len(sources), LANES):
        depths[1] = min(LANES, len(sources) - batch)
        for lane in range(depths[1]):
            source = sources[batch + lane]
            nodes[lane], masks[lane], seen[source], paths[source, lane] = source, 1 << lane, 1 << lane, 1.0

        depth = 0
        while depths[depth + 1] > depths[depth]:
            depth += 1
            first = depths[depth]
            last = _advance(starts, neighbours, nodes, masks, depths[depth - 1], first, seen, pending)
            depths[depth + 1] = last
            _gather(starts, neighbours, nodes, masks, first, last, seen, paths, rows)
            for visit in range(first, last):
                node, mask, count = nodes[visit], masks[visit], 0
                seen[node] |= mask
                for lane in range(lanes):
                    count += mask >> lane & 1
                    paths[node, lane] += rows[visit - first, lane] * (mask >> lane & 1)
                sums[1, node] += count * depth
                sums[2, node] += count / depth

        for level in range(depth - 1, 0, -1):
            first, last = depths[level], depths[level + 1]
            _gather(starts, neighbours, nodes, masks, first, last, pending, owed, rows)
            for visit in range(first, last):
                node, mask = nodes[visit], masks[visit]
                pending[node] |= mask
                sums[0, node] += _settle(paths, owed, rows, node, visit - first, mask)

        for visit in range(depths[depth]):
            node = nodes[visit]
            if seen[node]:
                seen[node] = pending[node] = 0
                for lane in range(lanes):
                    paths[node, lane] = owed[node, lane] = 0.0
    return sums


@kernel
def _advance(
    starts: np.ndarray,
    neighbours: np.ndarray,
    nodes: np.ndarray,
    masks: np.ndarray,
    first: int,
    last: int,
    seen: np.ndarray,
    pending: np.ndarray,
) -> int:
    """Append the visits of the next depth, and return where they end. `pending` is left all zero."""
    end = last
    for visit in range(first, last):
        node, mask = nodes[visit], masks[visit]
        for arc in range(starts[node], starts[node + 1]):
            other = neighbours[arc]
            new = mask & ~seen[other]
            nodes[end] = other  # kept only if `end` moves on: a branch here would often be mispredicted
            end += (new != 0) & (pending[other] == 0)
            pending[other] |= new
    for visit in range(last, end):
        masks[visit], pending[nodes[visit]] = pending[nodes[visit]], 0
    return end


@allocating_kernel
def _gather(
    starts: np.ndarray,
    neighbours: np.ndarray,
    nodes: np.ndarray,
    masks: np.ndarray,
    first: int,
    last: int,
    known: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Sum `values` over each visit's neighbours. In its lanes, only those one step away are not yet zero."""
    useful = np.empty(len(known), np.uint32)
    lanes = rows.shape[1]
    for visit in range(first, last):
        node, mask, row, count = nodes[visit], masks[visit], visit - first, 0
        for lane in range(lanes):
            rows[row, lane] = 0.0
        for arc in range(starts[node], starts[node + 1]):
            other = neighbours[arc]
            useful[count] = other
            count += known[other] & mask != 0
        for place in range(count):
            other = useful[place]
            for lane in range(lanes):
                rows[row, lane] += values[other, lane]


@summing_kernel
def _settle(paths: np.ndarray, owed: np.ndarray, rows: np.ndarray, node: int, row: int, mask: int) -> float:
    """Fill in what a node passes back towards the sources in `mask`, and return their dependency on it."""
    dependency = 0.0
    for lane in range(rows.shape[1]):
        here = mask >> lane & 1
        dependency += here * paths[node, lane] * rows[row, lane]
        owed[node, lane] += here * (1 / max(paths[node, lane], 1.0) + rows[row, lane])
    return dependency
