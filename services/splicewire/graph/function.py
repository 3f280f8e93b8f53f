"""The terms and interaction partners that are enriched in the network and in its modules."""

import polars as pl

from splicewire.model.graph import ENRICHMENT_COLUMNS
from splicewire.model.links import event_hosts, gene_aliases
from splicewire.model.network import Network
from splicewire.options.graph import GraphOptions
from splicewire.stats.enrichment import enrich, mismatch_note, within_background

LISTED_P = 0.05


def module_enrichment(
    network: Network,
    events: pl.DataFrame,
    gene_sets: pl.DataFrame | None,
    interactions: pl.DataFrame | None,
    options: GraphOptions,
) -> tuple[pl.DataFrame, list[str]]:
    """ENRICHMENT_COLUMNS and notes, from the `gene` and `module` (null if too small) of events with edges.

    The background is the genes with an event that passed the filters: no other could enter a module.
    """
    nothing = pl.DataFrame(schema=ENRICHMENT_COLUMNS)
    if gene_sets is None and interactions is None:
        return nothing, []
    background = event_hosts(network)["gene"].drop_nulls().unique().to_list()
    if not background:
        return nothing, ["Enrichment needs the gene of each event. Add a `gene` column to the PSI table."]
    aliases, terms, notes = gene_aliases(network), [], []
    if gene_sets is not None:
        found = within_background(gene_sets, background, aliases)
        notes += mismatch_note("gene sets", gene_sets["gene"], found["gene"], background)
        terms.append(found.select("term", "name", "gene", source=pl.lit("gene_set")))
    if interactions is not None:
        terms.append(_partners(interactions, background, aliases))
        given = pl.concat([interactions["gene_a"], interactions["gene_b"]])
        notes += mismatch_note("interactions", given, terms[-1]["gene"], background)
    groups = pl.concat(
        [
            events.select("gene", module=pl.lit("network")),
            events.drop_nulls("module").select("gene", pl.col("module").cast(pl.String)),
        ]
    )
    sizes = {"smallest": options.min_term_size, "largest": options.max_term_size}
    table = enrich(groups, background, pl.concat(terms), max_p=LISTED_P, **sizes)
    return table.select(*ENRICHMENT_COLUMNS), notes


def _partners(interactions: pl.DataFrame, background: list[str], aliases: dict[str, str]) -> pl.DataFrame:
    """Each gene as a term, which holds the background genes that interact with it."""
    pairs = interactions.filter(pl.col("gene_a") != pl.col("gene_b"))
    sides = [
        pairs.select("species", "kind", term=f"gene_{partner}", gene=f"gene_{end}", gene_id=f"id_{end}")
        for partner, end in ("ab", "ba")
    ]
    found = within_background(pl.concat(sides), background, aliases)
    # Species share symbols, so a file of several is cut down to the one that fits the study best.
    fit = (
        found.drop_nulls("species").group_by("species").agg(pl.col("gene").n_unique()).sort("gene", "species")
    )
    if fit.height:
        found = found.filter(pl.col("species").fill_null(fit.item(-1, 0)) == fit.item(-1, 0))
    name = pl.format("partners of {}", "term")
    return found.select("term", name.alias("name"), "gene", source=pl.col("kind").fill_null("interaction"))
