"""Split a problem into the connected blocks of abs(S) > R, which the optimum never joins, and order each."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from splicewire.compiled import inlined, kernel
from splicewire.errors import LimitError
from splicewire.glasso.solver.control import Control
from splicewire.glasso.solver.problem import MAX_BLOCK, Pairs

_PACKED_NODES = 768  # a block costs a few milliseconds of Python, however small it is


class Block(NamedTuple):
    """Nodes in the order of their sweep, and their watched pairs, numbered by that order."""

    nodes: np.ndarray
    pairs: Pairs


@kernel
def _counting_sort(keys: np.ndarray, starts: np.ndarray, order: np.ndarray) -> None:
    """Fill `order` with the entries, by key. It moves each key's start to its end."""
    for entry in range(len(keys)):
        order[starts[keys[entry]]] = entry
        starts[keys[entry]] += 1


def both_ways(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, nodes: int) -> csr_array:
    """Each pair in both directions. `values` has an entry for each pair, or for each direction of each."""
    targets = np.concatenate([columns, rows], dtype=np.int32)
    starts = np.concatenate([[0], np.bincount(targets, minlength=nodes).cumsum()], dtype=np.int32)
    order = np.empty_like(targets)
    _counting_sort(targets, starts.copy(), order)
    sources = np.concatenate([rows, columns], dtype=np.int32).take(order)
    # Transposing sorts each row several times faster than scipy's own sort.
    return csc_array((values.take(order, mode="wrap"), sources, starts), shape=(nodes, nodes)).tocsr()


@inlined
def _set_priority(tree: np.ndarray, node: int | np.int64, priority: float) -> None:
    """In a tournament tree: the leaves are the nodes, and each parent holds the larger of its children."""
    at = len(tree) // 2 + node
    tree[at] = priority
    while at > 1 and tree[at >> 1] != max(tree[at], tree[at ^ 1]):
        tree[at >> 1] = max(tree[at], tree[at ^ 1])
        at >>= 1


@kernel
def _search(
    starts: np.ndarray,
    partners: np.ndarray,
    strengths: np.ndarray,
    tree: np.ndarray,
    order: np.ndarray,
    opens_block: np.ndarray,
) -> None:
    """Maximum adjacency search: visit next the node with the largest share of its ties to those visited.

    It finishes a module before it leaves it, and a block before it starts the next.
    """
    leaves = len(tree) // 2
    for node in range(len(order)):
        _set_priority(tree, node, 0.0)
    for place in range(len(order)):
        at = 1
        while at < leaves:
            at = 2 * at + (tree[2 * at] < tree[at])
        order[place] = node = at - leaves
        opens_block[place] = tree[at] == 0
        _set_priority(tree, node, -1.0)
        for pair in range(starts[node], starts[node + 1]):
            priority = tree[leaves + partners[pair]]
            if priority >= 0:
                _set_priority(tree, np.int64(partners[pair]), priority + strengths[pair])


def split(pairs: Pairs, nodes: int, control: Control) -> tuple[list[Block], int]:
    """The blocks of two nodes or more, largest first and small ones packed together; and the largest's size."""
    joining = pairs.within(0)
    control.check()
    graph = both_ways(joining.rows, joining.columns, np.abs(joining.covariance) - joining.penalty, nodes)
    control.check()
    graph.data /= graph.sum(axis=1)[graph.indices]
    order, opens_block = np.empty(nodes, np.int32), np.empty(nodes, np.bool_)
    tree = np.full(2 << nodes.bit_length(), -1.0)
    _search(
        graph.indptr.astype(np.int32), graph.indices.astype(np.int32), graph.data, tree, order, opens_block
    )
    control.check()
    labels = np.cumsum(opens_block) - 1
    sizes = np.bincount(labels)[labels]
    if sizes.max() > MAX_BLOCK:
        raise LimitError(
            f"At this penalty {sizes.max():,} nodes form one connected block, and the limit is {MAX_BLOCK:,}. "
            "Raise the penalty, or use fewer nodes."
        )
    by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes > 1)]
    order, cuts = order[by_size], [0]
    for first in np.flatnonzero(opens_block[by_size])[1:].tolist():
        if first - cuts[-1] >= _PACKED_NODES:
            cuts.append(first)
    cuts.append(len(order))

    place, label = np.zeros(nodes, np.int32), np.arange(-nodes, 0)
    place[order], label[order] = np.arange(len(order)), labels[by_size]
    inside = np.flatnonzero(label[pairs.rows] == label[pairs.columns])
    # There are fewer than 256 packs, and bytes sort in linear time.
    pack = (np.searchsorted(cuts, place, side="right") - 1).astype(np.uint8)[pairs.rows[inside]]
    inside = inside[np.argsort(pack, kind="stable")]
    ends = np.cumsum(np.bincount(pack, minlength=len(cuts) - 1))
    blocks = []
    for first, end, chosen in zip(cuts, cuts[1:], np.split(inside, ends[:-1]), strict=False):
        control.check()
        own = pairs.take(chosen)
        renumbered = own._replace(rows=place[own.rows] - first, columns=place[own.columns] - first)
        blocks.append(Block(order[first:end], renumbered))
    return blocks if len(order) else [], int(sizes.max())
