"""The result of the graph step, and the tables that it takes."""

from dataclasses import dataclass

import polars as pl

from splicewire.model.result import Result, stored

GENE_SET_COLUMNS = {"term": pl.String, "gene": pl.String}  # `name` and `gene_id` may follow
# Optional: `id_a` and `id_b` are second names of the two genes; `kind` is "physical" or "genetic".
INTERACTION_COLUMNS = {"gene_a": pl.String, "gene_b": pl.String}
INTERACTION_DETAILS = {"id_a": pl.String, "id_b": pl.String, "kind": pl.String, "species": pl.String}

# These follow the network's own columns. A node without edges has no module and no rank.
CENTRALITY_COLUMNS = {
    "module": pl.Int64,  # from 1, the largest first
    "closeness": pl.Float64,
    "betweenness": pl.Float64,
    "pagerank": pl.Float64,
    "rank": pl.Float64,  # the mean of its ranks by those three; 1 is the most central
    "module_rank": pl.Float64,  # the same within its module
    "rank_low": pl.Float64,  # 90% of resamples put `rank` between these; null without resampling
    "rank_high": pl.Float64,
    "stability": pl.Float64,  # share of resamples in which it stays with its module
    "degree": pl.Int64,
    "core": pl.Boolean,
}
MODULE_COLUMNS = {
    "module": pl.Int64,
    "nodes": pl.Int64,
    "events": pl.Int64,
    "regulators": pl.Int64,  # nodes that are regulator genes or their events
    "edges": pl.Int64,
    "stability": pl.Float64,  # mean Jaccard index with the most similar module of each resample
    "host_correlation": pl.Float64,  # between `signed` and `host_expression` of its profile
    "key_regulators": pl.String,  # up to five, the most central first, joined by ", "
}
MODULE_PROFILE_COLUMNS = {
    "module": pl.Int64,
    "sample": pl.String,
    "signed": pl.Float64,  # mean scaled PSI, each event turned to agree with the module's main pattern
    "absolute": pl.Float64,  # mean absolute scaled PSI
    "host_expression": pl.Float64,  # mean scaled expression of the host genes, turned as their events are
    "host_absolute": pl.Float64,
}
MODULE_LINK_COLUMNS = {
    "module_a": pl.Int64,
    "module_b": pl.Int64,
    "edges": pl.Int64,
    "event_edges": pl.Int64,
    "density": pl.Float64,  # `event_edges` over all the pairs of events that the two modules make
}
KEY_REGULATOR_COLUMNS = {
    "regulator": pl.String,
    "rank": pl.Int64,  # among regulators, by each one's most central node; those with no `attributed` last
    "rank_low": pl.Int64,
    "rank_high": pl.Int64,
    "targets": pl.Int64,  # events of other genes next to the gene or to its events
    "attributed": pl.Int64,  # events of other genes that it drives with a probability of 0.5 or more
    "node": pl.String,  # that most central node
    "module": pl.Int64,
}
ENRICHMENT_COLUMNS = {
    "module": pl.String,  # a module's number, or "network"
    "source": pl.String,  # "gene_set"; or for a partner gene "physical", "genetic" or "interaction"
    "term": pl.String,
    "name": pl.String,
    "overlap": pl.Int64,
    "size": pl.Int64,  # genes of the module
    "term_size": pl.Int64,  # genes of the term that are in the background
    "background": pl.Int64,
    "fold": pl.Float64,
    "p": pl.Float64,
    "q": pl.Float64,
    "genes": pl.String,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphAnalysis(Result):
    """Modules, central nodes and enriched terms. The summary has "modularity", "modules" and "core"."""

    nodes: pl.DataFrame = stored("nodes.tsv")
    modules: pl.DataFrame = stored("modules.tsv")
    module_profiles: pl.DataFrame = stored("module_profiles.tsv")
    module_links: pl.DataFrame = stored("module_links.tsv")
    key_regulators: pl.DataFrame = stored("key_regulators.tsv")
    enrichment: pl.DataFrame = stored("enrichment.tsv")
