"""The result of the network step: all that the later steps and the report need."""

from dataclasses import dataclass

import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.matrix import Matrix, require_distinct
from splicewire.model.result import Result, stored
from splicewire.model.table import as_table

# `regulator` is true for a candidate gene and for its events. `gene` is null where the host is unknown.
NODE_COLUMNS = {"node": pl.String, "kind": pl.String, "gene": pl.String, "regulator": pl.Boolean}
EDGE_COLUMNS = {
    "source": pl.String,
    "target": pl.String,
    "correlation": pl.Float64,
    "partial_correlation": pl.Float64,
    "stability": pl.Float64,  # null without resampling
    "observed": pl.Int64,  # samples in which both ends were measured
    "same_gene": pl.Boolean,
}
REGULATION_COLUMNS = {
    "regulator": pl.String,
    "event": pl.String,
    "probability": pl.Float64,
    "effect": pl.Float64,
    "credible_set": pl.Int64,  # numbers the set within its event; null outside any
    "same_gene": pl.Boolean,
    "prior": pl.Float64,  # the pair's weight in the priors; null without one
}
# Bit k of `resamples` is set if resample k has the edge. Their number is summary["resamples"].
RESAMPLED_COLUMNS = {"source": pl.String, "target": pl.String, "resamples": pl.Int64}
# For each `kind` of pair: how many pass `penalty` in the data, and how many by chance.
NULL_COLUMNS = {"kind": pl.String, "penalty": pl.Float64, "observed": pl.Int64, "expected": pl.Float64}


@dataclass(frozen=True, eq=False, kw_only=True)
class Network(Result):
    """A sparse network of events and regulator genes.

    Attributes:
        nodes: all that entered the fit, with or without edges.
        profiles: the nodes and every other event that passed the filters, by analysed sample: PSI, or
            expression as analysed. Missing values are filled in, and `imputed` is true there.
        host_expression: log2 expression of the events' genes, where the expression table has them.
        events: EVENT_COLUMNS for the events in `profiles`, null where unknown.
        samples: the design of all samples; `analysed` is false for those held out.
        held_out_psi, held_out_expression: the knock-down and control samples (log2 expression of regulators).
    """

    nodes: pl.DataFrame = stored("nodes.tsv")
    edges: pl.DataFrame = stored("edges.tsv")
    regulation: pl.DataFrame = stored("regulation.tsv")
    resampled_edges: pl.DataFrame = stored("resampled_edges.tsv")
    null: pl.DataFrame = stored("null.tsv")
    profiles: Matrix = stored("profiles.tsv", rows="node")
    imputed: Matrix = stored("imputed.tsv", rows="node")
    host_expression: Matrix = stored("host_expression.tsv", rows="gene")
    events: pl.DataFrame = stored("network_events.tsv")
    samples: pl.DataFrame = stored("network_samples.tsv")
    held_out_psi: Matrix | None = stored("held_out_psi.tsv", rows="event")
    held_out_expression: Matrix | None = stored("held_out_expression.tsv", rows="gene")

    def __post_init__(self) -> None:
        for name, columns in [
            ("nodes", NODE_COLUMNS),
            ("edges", EDGE_COLUMNS),
            ("regulation", REGULATION_COLUMNS),
            ("resampled_edges", RESAMPLED_COLUMNS),
        ]:
            object.__setattr__(self, name, as_table(getattr(self, name), name, columns))
        nodes = self.nodes["node"].to_list()
        require_distinct(nodes, "Nodes")
        ends = pl.concat(
            [table[end] for table in (self.edges, self.resampled_edges) for end in ("source", "target")]
        )
        if strangers := set(ends.unique()) - set(nodes):
            raise InputError(
                f"The network has edges of unknown nodes: {quoted(sorted(map(str, strangers)))}."
            )
        if bare := [node for node in nodes if node not in self.profiles.row_index]:
            raise InputError(f"The network has nodes without a profile: {quoted(bare)}.")
