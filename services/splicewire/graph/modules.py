"""Modules: finding them, scoring them, and comparing two sets of them."""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from splicewire.graph.topology import Topology

# igraph has one random generator and one progress handler for the whole process.
_IGRAPH = threading.Lock()


def find_modules(
    graph: Topology,
    method: str,
    seed: int,
    *,
    rounds: int = 5,
    report: Callable[[float], None] = lambda done: None,
) -> np.ndarray:
    """Each node's module, from 0 for the largest. `rounds` counts Leiden's iterations."""
    import igraph

    peer = igraph.Graph(graph.size, zip(graph.first.tolist(), graph.second.tolist(), strict=True))
    labels = list(range(graph.size))
    if method == "greedy":
        with _own_igraph(seed, report):
            labels = peer.community_fastgreedy().as_clustering().membership
    else:
        for done in range(rounds):
            with _own_igraph(seed + done, report):
                labels = peer.community_leiden(
                    "modularity", initial_membership=labels, n_iterations=1
                ).membership
            report((done + 1) / rounds)
    _, first, found, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort([first, -sizes]))[found]


@contextmanager
def _own_igraph(seed: int, report: Callable[[float], None]) -> Iterator[None]:
    import igraph

    while not _IGRAPH.acquire(timeout=0.25):
        report(0)
    try:
        igraph.set_random_number_generator(random.Random(seed))
        igraph.set_progress_handler(lambda message, percent: report(percent / 100))
        yield
    finally:
        igraph.set_random_number_generator(random)
        igraph.set_progress_handler(None)
        _IGRAPH.release()


def modularity(graph: Topology, modules: np.ndarray) -> float:
    """The share of edges within modules, less the share expected from the degrees."""
    degrees = np.bincount(modules, graph.degree) / graph.degree.sum()
    return float(np.mean(modules[graph.first] == modules[graph.second]) - degrees @ degrees)


def agreement(modules: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each module's greatest Jaccard index with one of `others`, and whether each node lies in that one.

    `others` is -1 for a node that is in none.
    """
    count, placed = modules.max() + 1, others >= 0
    cells, shared = np.unique(others[placed] * count + modules[placed], return_counts=True)
    other, module = np.divmod(cells, count)
    jaccard = shared / (np.bincount(modules)[module] + np.bincount(others[placed])[other] - shared)
    order = np.lexsort([-jaccard, module])
    best = order[np.diff(module[order], prepend=-1) > 0]
    index, match = np.zeros(count), np.full(count, -2)
    index[module[best]], match[module[best]] = jaccard[best], other[best]
    return index, others == match[modules]
