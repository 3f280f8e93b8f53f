"""What the network's resamples say about its modules and ranks."""

from typing import NamedTuple

import numpy as np

from splicewire.graph.centrality import centrality
from splicewire.graph.modules import agreement, find_modules
from splicewire.graph.topology import Topology, numbered_ends
from splicewire.model.network import Network
from splicewire.options.graph import GraphOptions
from splicewire.work import Progress, in_threads

_SOURCE_EDGES = 4_000_000  # sources times edges, for each resample
_FEWEST_SOURCES = 256


class Resampled(NamedTuple):
    """Each has a row for each resample."""

    ranks: np.ndarray  # by node; infinite where it has no edge
    stays: np.ndarray  # by node: whether it is still with its module
    jaccard: np.ndarray  # by module


def analyse_resamples(
    network: Network,
    kept: np.ndarray,
    modules: np.ndarray,
    method: str,
    options: GraphOptions,
    progress: Progress,
) -> Resampled | None:
    """Repeat the analysis on each resample, for the nodes `kept`, which lie in `modules`."""
    count = min(int(network.summary.get("resamples") or 0), 64)
    if not count:
        return None
    size = network.nodes.height
    source, target = numbered_ends(network.resampled_edges, network.nodes["node"])
    bits = network.resampled_edges["resamples"].fill_null(0).to_numpy()

    results: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def report(within_one: float = 0) -> None:
        progress("Resampling modules and ranks", len(results) / count)

    def analyse(resample: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        present = (bits >> resample & 1).astype(bool)
        nodes, graph = Topology.of(size, source[present], target[present]).connected_part()
        ranks, others = np.full(size, np.inf), np.full(size, -1)
        if graph.size:
            random = np.random.default_rng([options.seed, resample])
            sources = random.permutation(graph.size)[
                : max(_FEWEST_SOURCES, _SOURCE_EDGES // len(graph.first))
            ]
            ranks[nodes] = centrality(graph, harmonic=True, sources=sources, report=report).mean_rank()
            others[nodes] = find_modules(graph, method, int(random.integers(2**31)), rounds=2, report=report)
        jaccard, stays = agreement(modules, others[kept])
        return ranks[kept], stays, jaccard

    report()
    for result in in_threads(analyse, range(count), options.threads):
        results.append(result)
        report()
    return Resampled(*map(np.array, zip(*results, strict=True)))


def interval(resampled: np.ndarray, estimate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the range of the middle 90% of resamples, widened to hold the estimate."""
    ordered, spare = np.sort(resampled, axis=0), len(resampled) // 20
    return np.minimum(ordered[spare], estimate), np.maximum(ordered[-1 - spare], estimate)
