"""A network's modules as the groups of an influence network."""

from dataclasses import replace

import numpy as np
import polars as pl

from splicewire.errors import InputError
from splicewire.model.graph import GraphAnalysis
from splicewire.model.influence import TimeCourses
from splicewire.model.network import Network
from splicewire.stats.covariates import has_values


def module_courses(
    network: Network,
    analysis: GraphAnalysis,
    samples: pl.DataFrame | None = None,
    gene_sets: pl.DataFrame | None = None,
) -> TimeCourses:
    """The events' scaled PSI, each turned to agree with its module. `samples` defaults to the network's.

    Imputed points are missing again: they were copied from other events, and would tie modules together.
    """
    samples = network.samples.filter("analysed") if samples is None else samples
    if not has_values(samples, "time"):
        raise InputError("The network's sample sheet gave no times. Give a sheet with `time` as --samples.")
    events = analysis.nodes.filter(pl.col("kind") == "event")
    members = events.join(analysis.module_profiles, on="module", how="semi")
    if (count := members["module"].n_unique()) < 2:
        raise InputError(f"Influences need two modules or more with events, but the network has {count}.")
    genes = set(network.nodes.filter(pl.col("kind") == "gene")["node"])
    psi = network.profiles.select(row for row in network.profiles.rows if row not in genes)
    values = np.where(network.imputed.select(psi.rows, psi.columns).values, np.nan, psi.values)
    values -= np.nanmean(values, axis=1, keepdims=True)
    values /= np.maximum(np.nanstd(values, axis=1, keepdims=True), 1e-12)
    courses = analysis.module_profiles.pivot("sample", index="module", values="signed")
    patterns = members.select("module").join(courses, on="module", maintain_order="left").select(psi.columns)
    agreement = np.nansum(
        values[[psi.row_index[node] for node in members["node"]]] * patterns.to_numpy(), axis=1
    )
    membership = members.select(
        gene="node", group=pl.format("module_{}", "module"), sign=np.where(agreement < 0, -1, 1)
    )
    return TimeCourses(replace(psi, values=values), samples, membership, gene_sets)
