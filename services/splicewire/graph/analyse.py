"""The graph step: modules, central nodes and enrichment."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import LimitError, OptionError
from splicewire.graph.centrality import centrality
from splicewire.graph.function import module_enrichment
from splicewire.graph.modules import find_modules, modularity
from splicewire.graph.profiles import module_profiles
from splicewire.graph.resampling import Resampled, analyse_resamples, interval
from splicewire.graph.tables import link_table, module_table, regulator_table, with_owners
from splicewire.graph.topology import Topology, numbered_ends
from splicewire.model import graph as layout
from splicewire.model.columns import completed, shaped
from splicewire.model.graph import GraphAnalysis
from splicewire.model.network import Network
from splicewire.model.table import as_table
from splicewire.options.graph import GraphOptions
from splicewire.work import Progress, silent

MAX_EDGES = 5_000_000
EXACT_WORK = 3_000_000_000  # nodes times edges, above which the default samples the sources of paths


def analyse_graph(
    network: Network,
    gene_sets: Any = None,
    interactions: Any = None,
    options: GraphOptions | None = None,
    *,
    progress: Progress = silent,
) -> GraphAnalysis:
    """Find the modules and central nodes of a network, taken as unweighted and undirected.

    Args:
        gene_sets: a table of `term`, `gene`, and optionally `name` and `gene_id`.
        interactions: a table of `gene_a`, `gene_b`, and optionally INTERACTION_DETAILS.
    """
    options = options or GraphOptions()
    if options.min_term_size > options.max_term_size:
        raise OptionError("--min-term-size is above --max-term-size, so no term could be tested.")
    if network.edges.height > MAX_EDGES:
        raise LimitError(f"The network has {network.edges.height:,} edges; the limit is {MAX_EDGES:,}.")
    gene_sets, interactions = _as_gene_sets(gene_sets), _as_interactions(interactions)
    preset = options.preset or network.summary.get("preset", "default")
    method = options.modules or ("greedy" if preset == "paper" else "leiden")
    summary: dict[str, Any] = {"preset": preset, "method": method, "modularity": None, "notes": []}

    everyone = network.nodes.drop(layout.CENTRALITY_COLUMNS, strict=False)
    kept, graph = Topology.of(
        everyone.height, *numbered_ends(network.edges, everyone["node"])
    ).connected_part()
    measures, resampled = pl.DataFrame(schema=layout.CENTRALITY_COLUMNS), None
    if graph.size:
        modules = find_modules(graph, method, options.seed, report=partial(progress, "Finding modules"))
        summary["modularity"] = modularity(graph, modules)
        if preset != "paper":
            resampled = analyse_resamples(network, kept, modules, method, options, progress)
        measures = _measures(graph, modules, resampled, preset, options, summary["notes"], progress)
    linked = with_owners(network, everyone[kept].hstack(measures), by_attribution=preset != "paper")

    progress("Describing modules", 0)
    is_large = pl.len().over("module") >= options.min_module_size
    events = (
        linked.with_columns(module=pl.when(is_large).then("module")).filter(kind="event").sort("rank", "node")
    )
    profiles = module_profiles(network, events.drop_nulls("module"))
    progress("Describing modules", 0.5)
    enrichment, notes = module_enrichment(network, events, gene_sets, interactions, options)
    modules_table = module_table(linked, graph, profiles, resampled)
    summary["notes"] += notes
    enriched = enrichment.filter(pl.col("q") < 0.05).height
    summary |= {
        "nodes_with_edges": graph.size,
        "modules": modules_table.height,
        "resamples": len(resampled.ranks) if resampled else 0,
        "core": linked.filter("core").sort("rank", "node")["node"].to_list(),
        "enriched": None if gene_sets is None and interactions is None else enriched,
    }
    progress("Describing modules", 1)
    nodes = everyone.join(
        linked.select("node", *measures.columns), on="node", how="left", maintain_order="left"
    )
    return GraphAnalysis(
        summary=summary,
        nodes=nodes.with_columns(
            pl.col("closeness", "betweenness", "pagerank", "degree").fill_null(0),
            pl.col("core").fill_null(False),
        ),
        modules=modules_table,
        module_profiles=profiles,
        module_links=link_table(linked, graph),
        key_regulators=regulator_table(network, linked, resampled),
        enrichment=enrichment,
    )


def _measures(
    graph: Topology,
    modules: np.ndarray,
    resampled: Resampled | None,
    preset: str,
    options: GraphOptions,
    notes: list[str],
    progress: Progress,
) -> pl.DataFrame:
    """CENTRALITY_COLUMNS for each node of the graph."""

    def measure(part: Topology, work: int, stage: str) -> Any:
        sources = None
        if preset != "paper" and work > EXACT_WORK:
            sources = np.random.default_rng(options.seed).permutation(graph.size)[
                : graph.size * EXACT_WORK // work
            ]
            notes.append(f"{stage} is estimated from the paths of {len(sources):,} of {graph.size:,} nodes.")
        report = partial(progress, stage)
        return centrality(
            part, harmonic=preset != "paper", sources=sources, threads=options.threads, report=report
        )

    whole = measure(graph, graph.size * len(graph.first), "Centrality")
    # No path leaves a module once the edges between modules are cut, so one pass ranks within them all.
    inside = graph.within(modules)
    local = measure(
        inside, int(np.bincount(modules)[modules[inside.first]].sum()), "Centrality within modules"
    )
    rank = whole.mean_rank()
    table = pl.DataFrame(
        {"module": modules + 1, **whole._asdict(), "rank": rank, "module_rank": local.mean_rank(modules)}
    ).with_columns(
        degree=graph.degree,
        core=pl.col("rank").rank("ordinal") <= options.core_size,
    )
    if resampled:
        low, high = interval(np.minimum(resampled.ranks, graph.size), rank)
        table = table.with_columns(rank_low=low, rank_high=high, stability=resampled.stays.mean(axis=0))
    return shaped(table, layout.CENTRALITY_COLUMNS)


def _as_gene_sets(given: Any) -> pl.DataFrame | None:
    if given is None:
        return None
    optional = {"name": pl.String, "gene_id": pl.String}
    table = completed(as_table(given, "gene sets", layout.GENE_SET_COLUMNS, optional), optional)
    return table.select("term", pl.col("name").fill_null(pl.col("term")), "gene", "gene_id")


def _as_interactions(given: Any) -> pl.DataFrame | None:
    if given is None:
        return None
    details = layout.INTERACTION_DETAILS
    return completed(as_table(given, "interactions", layout.INTERACTION_COLUMNS, details), details)
