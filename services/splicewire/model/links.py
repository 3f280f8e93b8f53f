"""Which events a network assigns to which regulator. Links within one gene are left out."""

import polars as pl

from splicewire.model.genes import resolve_genes
from splicewire.model.network import Network


def gene_aliases(network: Network) -> dict[str, str]:
    """The symbol of each gene ID that has one."""
    genes = network.nodes.filter(kind="gene").drop_nulls("gene")
    aliases = dict(zip(genes["node"], genes["gene"], strict=True))
    for matrix in (network.host_expression, network.held_out_expression):
        if matrix is not None and matrix.genes:
            aliases |= dict(zip(matrix.rows, matrix.genes, strict=True))
    return {name: symbol for name, symbol in aliases.items() if symbol and symbol != name}


def event_hosts(network: Network) -> pl.DataFrame:
    """`event` and `gene` (null if unknown) for every event that passed the filters, node or not."""
    nodes = network.nodes.filter(kind="event").select("gene", event="node")
    others = network.events.select("event", pl.col("^gene$").cast(pl.String))
    return (
        pl.concat([nodes, others], how="diagonal")
        .select("event", "gene")
        .unique("event", keep="first")
        .sort("event")
    )


def regulator_nodes(network: Network) -> pl.DataFrame:
    """`node`, `kind` and `regulator` for regulator genes and their events. The gene's node gives the name."""
    nodes = network.nodes.filter("regulator")
    named = resolve_genes(nodes["gene"], nodes.filter(kind="gene")["node"], gene_aliases(network))
    name = pl.when(pl.col("kind") == "gene").then("node").otherwise(pl.coalesce(named, "gene", "node"))
    return nodes.select("node", "kind", regulator=name)


def adjacent_targets(network: Network) -> pl.DataFrame:
    """`regulator`, `event`, `sign`: events next to its gene or its events. Only the gene gives a sign."""
    edges = network.edges.filter(~pl.col("same_gene").fill_null(False))
    arcs = pl.concat(
        edges.select("correlation", node=one, event=other)
        for one, other in [("source", "target"), ("target", "source")]
    )
    arcs = arcs.filter(pl.col("event").is_in(network.nodes.filter(kind="event")["node"].implode()))
    sign = pl.when(pl.col("kind") == "gene").then(pl.col("correlation").sign().cast(pl.Int64))
    pairs = arcs.join(regulator_nodes(network), on="node").group_by("regulator", "event").agg(sign=sign.max())
    return pairs.sort("regulator", "event")


def attributed_targets(network: Network, probability: float) -> pl.DataFrame:
    """`regulator`, `event`, `sign`: the pairs of regulation.tsv that have at least this probability."""
    pairs = network.regulation.filter(
        pl.col("probability") >= probability, ~pl.col("same_gene").fill_null(False)
    )
    return pairs.select("regulator", "event", sign=pl.col("effect").sign().cast(pl.Int64)).sort(
        "regulator", "event"
    )
