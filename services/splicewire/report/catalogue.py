"""What the explorer knows: regulators and events, the pairs among them, and their profiles, within a budget."""

from base64 import b64encode
from typing import Any

import numpy as np
import polars as pl

from splicewire.model.events import match_events
from splicewire.model.network import Network
from splicewire.report.layout import Layout
from splicewire.report.results import Results

MOST_ITEMS = 12_000
MOST_PAIRS = 80_000
PROFILE_BYTES = 4_200_000

_PAIR = ["source", "target"]
# Each measure of a pair is stored in 16 bits, as a multiple of 1 / its scale.
_SCALES = {
    "source": 1,
    "target": 1,
    "correlation": 10_000,
    "partial_correlation": 10_000,
    "stability": 1000,
    "probability": 10_000,
    "effect": 1000,
    "prior": 1000,
    "binding": 1000,
    "delta_psi": 10_000,
}
_MISSING = -(2**15)


def catalogue(
    results: Results, network: Network, nodes: pl.DataFrame, layout: Layout | None
) -> dict[str, Any]:
    """`nodes` is the network's table with `module` and `rank`. The most telling items and pairs come first."""
    pairs = _pairs(results, network)
    items = _items(network, nodes, pairs, layout)
    whole = {"items": items.height, "pairs": pairs.height}
    items = items.head(MOST_ITEMS)
    numbered = pl.col(_PAIR).cast(pl.Enum(items["node"]), strict=False).to_physical()
    pairs = pairs.with_columns(numbered).drop_nulls(_PAIR).head(MOST_PAIRS)

    hosts = network.host_expression
    genes = [
        gene
        for gene in items.filter(kind="event")["gene"].unique(maintain_order=True)
        if gene in hosts.row_index
    ]
    samples = network.profiles.columns
    rows = PROFILE_BYTES // len(samples)
    width = 2 if 2 * (items.height + len(genes)) <= rows else 1
    # Where not all fit, those with edges have the first claim, then their genes, then the other events.
    linked = min(items.filter((pl.col("kind") == "gene") | pl.col("x").is_not_null()).height, rows * 4 // 5)
    genes = genes[: rows - linked]
    profiled = items["node"].head(rows - len(genes)).to_list()
    return {
        "items": {column.name: column for column in items if column.null_count() < items.height},
        "pairs": {
            name: {"scale": scale, "values": _packed_measure(pairs[name], scale)}
            for name, scale in _SCALES.items()
            if name in _PAIR or (name in pairs.columns and pairs[name].null_count() < pairs.height)
        },
        "profiles": _packed_rows(
            network.profiles.select(profiled).values, network.imputed.select(profiled).values, width
        ),
        "hosts": {
            "genes": genes,
            **_packed_rows(hosts.select(genes, samples if genes else ()).values, False, width),
        },
        "complete": whole == {"items": items.height, "pairs": pairs.height},
    }


def _pairs(results: Results, network: Network) -> pl.DataFrame:
    """Every edge, attribution and direct target, with what else is known of the pair."""
    regulation = network.regulation.select(
        "probability", "effect", "prior", source="regulator", target="event"
    )
    pairs = network.edges.join(regulation, _PAIR, "full", coalesce=True).join(
        _binding(results, network), _PAIR, "full", coalesce=True
    )
    if results.validate:
        changes = results.validate.result.changes
        row, column = (
            pairs[end]
            .cast(pl.Enum(names), strict=False)
            .to_physical()
            .cast(pl.Int64)
            .fill_null(-1)
            .to_numpy()
            for end, names in [("target", changes.rows), ("source", changes.columns)]
        )
        known, delta = (row >= 0) & (column >= 0), np.full(pairs.height, np.nan)
        delta[known] = changes.values[row[known], column[known]]
        pairs = pairs.with_columns(delta_psi=pl.Series(delta, nan_to_null=True))
    claimed = (pl.col("probability") >= 0.1).fill_null(False) | pl.col("binding").is_not_null()
    order = [claimed, pl.col("partial_correlation").abs(), "probability", *_PAIR]
    return pairs.sort(order, descending=[True, True, True, False, False], nulls_last=True)


def _binding(results: Results, network: Network) -> pl.DataFrame:
    """The events that `targets` called and found bound, under the network's names."""
    genes = network.nodes.filter(kind="gene")
    tables = [pl.DataFrame(schema={"source": pl.String, "target": pl.String, "binding": pl.Float64})]
    for step in results.targets:
        name = pl.lit(step.options["regulator"], pl.String)
        called = step.result.targets.filter(pl.col("call") != "none", pl.col("bound") != "unbound")
        matches = match_events(called, network.events["event"], network.events)
        matched = called.join(matches.filter(pl.col("tier") == pl.col("tier").min().over("event")), "event")
        tables += [
            matched.select(source=pl.lit(node), target="match", binding=1 - pl.col("p_none"))
            for node in genes.filter((pl.col("node") == name) | (pl.col("gene") == name))["node"]
        ]
    return pl.concat(tables).group_by(_PAIR).max()


def _items(network: Network, nodes: pl.DataFrame, pairs: pl.DataFrame, layout: Layout | None) -> pl.DataFrame:
    """Regulators, then events with edges by their rank, then the other events by their best probability."""
    events = network.events.rename({"node": "stand_in", "event": "node"}).with_columns(
        kind=pl.lit("event"), stand_in=pl.when(pl.col("stand_in") != pl.col("node")).then("stand_in")
    )
    nowhere = pl.DataFrame(schema={"node": pl.String, "group": pl.Int64, "x": pl.Float64, "y": pl.Float64})
    return (
        pl.concat([nodes.filter(kind="gene")["node", "kind", "gene"], events], how="diagonal")
        .join(nodes["node", "module", "rank"], "node", "left")
        .join(layout.nodes if layout else nowhere, "node", "left")
        .join(pairs.group_by(node="target").agg(best=pl.col("probability").max()), "node", "left")
        .sort(
            pl.col("kind") != "gene", "rank", pl.col("x").is_null(), -pl.col("best"), "node", nulls_last=True
        )
        .drop("best", "rank")
    )


def _packed_measure(values: pl.Series, scale: int) -> str:
    whole = (values.cast(pl.Float64) * scale).round().clip(_MISSING + 1, -_MISSING - 1).fill_null(_MISSING)
    return b64encode(whole.to_numpy().astype("<i2").tobytes()).decode()


def _packed_rows(values: np.ndarray, imputed: np.ndarray | bool, width: int) -> dict[str, Any]:
    """Each value as a step in its row's range, in `width` bytes. The lowest bit is set if it was not measured."""
    missing = np.isnan(values)
    low = np.fmin.reduce(values, axis=1, initial=np.inf)
    span = np.fmax.reduce(values, axis=1, initial=-np.inf) - low
    low, span = (np.where(np.isfinite(span), part, 0) for part in (low, span))
    steps = 2 ** (8 * width - 1) - 1
    levels = (values - low[:, None]) * (steps / np.where(span > 0, span, 1))[:, None]
    codes = 2 * np.where(missing, 0, levels + 0.5).astype(f"<u{width}") + (missing | imputed)
    packed = b64encode(codes.astype(f"<u{width}").tobytes()).decode()
    return {"low": low.tolist(), "step": (span / steps).tolist(), "width": width, "values": packed}
