"""The course of each module over the samples, beside that of its host genes."""

import numpy as np
import polars as pl

from splicewire.model.genes import resolve_genes
from splicewire.model.graph import MODULE_PROFILE_COLUMNS
from splicewire.model.links import gene_aliases
from splicewire.model.network import Network


def module_profiles(network: Network, events: pl.DataFrame) -> pl.DataFrame:
    """MODULE_PROFILE_COLUMNS, from the `node`, `gene` and `module` of events, the most central first."""
    samples, hosts = network.profiles.columns, network.host_expression
    hosts = hosts.select(columns=samples) if hosts.rows else hosts
    events = events.with_columns(host=resolve_genes(events["gene"], hosts.rows, gene_aliases(network)))
    tables = [pl.DataFrame(schema=MODULE_PROFILE_COLUMNS)]
    for (module,), members in events.group_by("module", maintain_order=True):
        psi = _scaled(network.profiles.select(members["node"]).values)
        turn = _orientations(psi)[:, None]
        columns = {"signed": (turn * psi).mean(axis=0), "absolute": np.abs(psi).mean(axis=0)}
        if (known := members["host"].is_not_null().to_numpy()).any():
            genes = members["host"].drop_nulls().to_list()
            expression = _scaled(hosts.values[[hosts.row_index[gene] for gene in genes]])
            columns["host_expression"] = (turn[known] * expression).mean(axis=0)
            columns["host_absolute"] = np.abs(expression).mean(axis=0)
        tables.append(pl.DataFrame({"module": np.full(len(samples), module), "sample": samples, **columns}))
    return pl.concat(tables, how="diagonal").sort("module", maintain_order=True)


def _scaled(values: np.ndarray) -> np.ndarray:
    """Each row centred and of unit standard deviation. Missing values and constant rows become 0."""
    known = ~np.isnan(values)
    count = known.sum(axis=1, keepdims=True)
    centred = np.where(known, values - np.nansum(values, axis=1, keepdims=True) / np.maximum(count, 1), 0)
    spread = np.sqrt((centred**2).sum(axis=1, keepdims=True) / np.maximum(count - 1, 1))
    return np.divide(centred, spread, out=np.zeros_like(centred), where=spread > 1e-12)


def _orientations(scaled: np.ndarray) -> np.ndarray:
    """+1 or -1 for each row, by its side of the first principal component. Most rows keep their sign."""
    pattern = scaled[0]
    for _ in range(20):
        pattern = (scaled @ pattern) @ scaled
        pattern /= np.linalg.norm(pattern) or 1
    signs = np.where(scaled @ pattern < 0, -1, 1)
    return -signs if signs.sum() < 0 else signs
