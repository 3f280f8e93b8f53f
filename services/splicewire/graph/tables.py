"""The tables of modules, of the links between them, and of key regulators."""

import numpy as np
import polars as pl

from splicewire.graph.resampling import Resampled, interval
from splicewire.graph.topology import Topology
from splicewire.model.columns import shaped
from splicewire.model.graph import KEY_REGULATOR_COLUMNS, MODULE_COLUMNS, MODULE_LINK_COLUMNS
from splicewire.model.links import adjacent_targets, attributed_targets, regulator_nodes
from splicewire.model.network import Network


def with_owners(network: Network, nodes: pl.DataFrame, *, by_attribution: bool) -> pl.DataFrame:
    """Add the regulator that is each node's `owner`, its `attributed` events, and whether it is a `bystander`.

    A gene that is merely co-expressed with a true regulator shares many of its edges, and can be as central.
    It is told apart by being the likeliest regulator of no event.
    """
    counts = attributed_targets(network, 0.5).group_by("regulator").len("attributed")
    owners = regulator_nodes(network).join(counts, on="regulator", how="left")
    owners = owners.select(
        "node",
        pl.col("attributed").fill_null(0),
        owner="regulator",
        bystander=pl.col("attributed").is_null() & by_attribution,
    )
    return nodes.join(owners, on="node", how="left", maintain_order="left")


def module_table(
    nodes: pl.DataFrame, graph: Topology, profiles: pl.DataFrame, resampled: Resampled | None
) -> pl.DataFrame:
    """Here and below, `nodes` are those of `graph`, as `with_owners` gives them."""
    modules = nodes["module"].to_numpy()
    leaders = (
        pl.col("owner")
        .sort_by("bystander", "module_rank", "node")
        .drop_nulls()
        .unique(maintain_order=True)
        .head(5)
    )
    table = nodes.group_by("module").agg(
        nodes=pl.len(),
        events=(pl.col("kind") == "event").sum(),
        regulators=pl.col("regulator").sum(),
        key_regulators=leaders.str.join(", "),
    )
    table = table.sort("module").with_columns(
        pl.col("key_regulators").replace("", None),
        edges=np.bincount(modules[graph.within(modules).first] - 1, minlength=table.height),
        stability=resampled.jaccard.mean(axis=0) if resampled else None,
    )
    hosts = profiles.group_by("module").agg(host_correlation=pl.corr("signed", "host_expression").round(9))
    return shaped(table.join(hosts, on="module", how="left").sort("module"), MODULE_COLUMNS)


def link_table(nodes: pl.DataFrame, graph: Topology) -> pl.DataFrame:
    modules, is_event = nodes["module"].to_numpy(), (nodes["kind"] == "event").to_numpy()
    ends = np.sort([modules[graph.first], modules[graph.second]], axis=0)
    events = np.bincount(modules, is_event)
    edges = pl.DataFrame(
        {
            "module_a": ends[0],
            "module_b": ends[1],
            "of_events": is_event[graph.first] & is_event[graph.second],
            "possible": events[ends[0]] * events[ends[1]],
        }
    )
    links = edges.filter(ends[0] != ends[1]).group_by("module_a", "module_b", "possible")
    table = links.agg(edges=pl.len(), event_edges=pl.col("of_events").sum())
    table = table.with_columns(density=pl.col("event_edges") / pl.col("possible"))
    return shaped(table.sort("module_a", "module_b"), MODULE_LINK_COLUMNS)


def regulator_table(network: Network, nodes: pl.DataFrame, resampled: Resampled | None) -> pl.DataFrame:
    """Regulators with an edge, in the order of their most central nodes; bystanders last."""
    owned = nodes.with_row_index("place").drop_nulls("owner").sort("bystander", "rank", "node")
    table = owned.group_by(regulator="owner", maintain_order=True).agg(
        "place", pl.col("node", "module", "attributed", "bystander").first()
    )
    table = table.with_row_index("rank", 1)
    if resampled and table.height:
        best = np.array([resampled.ranks[:, places].min(axis=1) for places in table["place"].to_list()]).T
        best += network.nodes.height * table["bystander"].to_numpy()
        # Those that tie, as do all that a resample leaves without an edge, take the last of their places.
        ranks = np.array([np.searchsorted(np.sort(row), row, side="right") for row in best])
        low, high = interval(ranks, table["rank"].to_numpy())
        table = table.with_columns(rank_low=low, rank_high=high)
    targets = adjacent_targets(network).group_by("regulator").len("targets")
    table = table.join(targets, on="regulator", how="left").with_columns(pl.col("targets").fill_null(0))
    return shaped(table.sort("rank"), KEY_REGULATOR_COLUMNS)
