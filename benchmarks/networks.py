"""Networks made to order, without a fit, for the benchmarks and tests of the steps that follow it."""

import numpy as np
import polars as pl

from splicewire.model.columns import shaped
from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.matrix import Matrix
from splicewire.model.network import (
    EDGE_COLUMNS,
    NULL_COLUMNS,
    REGULATION_COLUMNS,
    RESAMPLED_COLUMNS,
    Network,
)


def network_of(hosts, regulators=(), edges=(), *, preset="default", resamples=(), regulation=(), **parts):
    """`hosts` maps each event to its gene. An edge is (source, target), or (source, target, correlation).

    `resamples` is a list of edge lists; `regulation` has rows of regulator, event, probability and effect.
    """
    genes = {**{name: name for name in regulators}, **hosts}
    nodes = pl.DataFrame(
        {
            "node": list(genes),
            "kind": ["event" if name in hosts else "gene" for name in genes],
            "gene": list(genes.values()),
            "regulator": [genes.get(gene) == gene and gene is not None for gene in genes.values()],
        }
    )

    def same_gene(row):
        return genes.get(row[0]) is not None and genes.get(row[0]) == genes.get(row[1])

    def table(rows, names, columns):
        return shaped(
            pl.DataFrame(rows, schema={name: columns[name] for name in names}, orient="row"), columns
        )

    bits = {}
    for place, resample in enumerate(resamples):
        for edge in resample:
            bits[edge[:2]] = bits.get(edge[:2], 0) | 1 << place
    samples = tuple(f"S{number}" for number in range(28))
    values = np.random.default_rng(0).random((len(genes), len(samples)))
    profiles = parts.pop("profiles", None) or Matrix(values, tuple(genes), samples)
    edges = [(*(*edge, 0.9)[:3], same_gene(edge)) for edge in edges]
    regulation = [(*row, same_gene(row)) for row in regulation]
    defaults = {
        "nodes": nodes,
        "edges": table(edges, ["source", "target", "correlation", "same_gene"], EDGE_COLUMNS),
        "regulation": table(regulation, [*list(REGULATION_COLUMNS)[:4], "same_gene"], REGULATION_COLUMNS),
        "resampled_edges": table(
            [(*edge, mask) for edge, mask in bits.items()], RESAMPLED_COLUMNS, RESAMPLED_COLUMNS
        ),
        "null": pl.DataFrame(schema=NULL_COLUMNS),
        "imputed": Matrix(np.zeros(profiles.values.shape, bool), profiles.rows, profiles.columns),
        "host_expression": Matrix(np.empty((0, len(profiles.columns))), (), profiles.columns),
        "events": table(list(hosts.items()), ["event", "gene"], EVENT_COLUMNS),
        "samples": pl.DataFrame({"sample": profiles.columns, "analysed": True}),
        "held_out_psi": None,
        "held_out_expression": None,
    }
    summary = {"preset": preset, "resamples": len(resamples)}
    return Network(summary=summary, profiles=profiles, **defaults | parts)


def modular_network(nodes, edges, *, module_size=100, resamples=0, preset="default", seed=0):
    """Hubs, and modules that hold 85% of the edges. Every tenth node is a regulator.

    A resample keeps 70% of the edges, and makes up the rest with others of the same kind.
    """
    random = np.random.default_rng(seed)
    names = np.array([f"{'event' if place % 10 else 'RBP'}{place}" for place in range(nodes)])
    weights = random.pareto(2.5, nodes) + 0.2
    first, far = random.choice(nodes, (2, 3 * edges), p=weights / weights.sum())
    near = (first // module_size * module_size + random.integers(module_size, size=len(first))) % nodes
    pairs = np.sort([first, np.where(random.random(len(first)) < 0.85, near, far)], axis=0).T
    pairs = random.permutation(np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0))[: 2 * edges]
    chance = np.where(np.arange(len(pairs)) < edges, 0.7, 0.3)
    bits = np.zeros(len(pairs), np.int64)
    for place in range(resamples):
        bits |= (random.random(len(pairs)) < chance).astype(np.int64) << place
    ends = pl.DataFrame({"source": names[pairs[:, 0]], "target": names[pairs[:, 1]], "resamples": bits})
    network = network_of(
        {name: f"GENE{name[5:]}" for name in names.tolist() if name.startswith("event")},
        names[::10].tolist(),
        ends.head(edges).select("source", "target").rows(),
        preset=preset,
        resampled_edges=ends.filter(pl.col("resamples") > 0),
    )
    network.summary["resamples"] = resamples
    return network
