"""Influences between groups: a signed heat map, a directed graph, the groups and the diagnostics."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from splicewire.model.influence import Influences
from splicewire.report.blocks import BLUE, GREY, RED, Block, Choice, Figure, Section, Table, Text
from splicewire.report.references import DE_BIVORT, WANG
from splicewire.report.results import Results, Step
from splicewire.report.words import counted

_MOST_GROUPS, _MOST_ARROWS, _MOST_POINTS = 100, 60, 1500


def sections(results: Results) -> Iterator[Section]:
    for number, step in enumerate(results.influence, 1):
        networks = {_name(network): network for network in step.summary["networks"]}
        views = {name: _blocks(step.result, network) for name, network in networks.items()}
        yield Section(
            "Influences" + (f" {number}" if len(results.influence) > 1 else ""),
            [Choice("Network", views)] if len(views) > 1 else next(iter(views.values())),
            [
                f"The time courses support {counted(network['kept'], 'influence')} among {name}."
                if step.options["preset"] == "default"
                else f"The published rule keeps {counted(network['kept'], 'influence')} among {name}."
                for name, network in networks.items()
            ],
            [
                *step.summary["notes"],
                "An influence is a prediction over time. It may be indirect, or reflect an unmeasured common cause.",
            ],
            _methods(step),
            [DE_BIVORT] if step.options["preset"] == "paper" else [DE_BIVORT, WANG],
        )


def _name(network: dict[str, Any]) -> str:
    kind = {"none": "rows", "given": "given groups"}.get(network["grouping"], "groups of a map")
    return f"{network['groups']:,} {kind} (lag {network['lag']:g})"


def _methods(step: Step[Influences]) -> str:
    options, mapped = step.options, step.result.groups["map_row"].count()
    grouping = "Genes were grouped by a self-organising map. " if mapped else ""
    if options["preset"] == "paper":
        return (
            f"{grouping}Transition matrices between groups were fitted by least squares on random sub-networks "
            f"of up to {options['subnetwork']}, and influences were kept where abs(mean) / sd exceeded "
            f"{options['threshold']:g} (de Bivort et al. 2007)."
        )
    return (
        f"{grouping}Influences between groups (de Bivort et al. 2007) were found by regressing each group's "
        "next value on its own last one and a sum of single effects (Wang et al. 2020). They were kept at a "
        f"false discovery rate of {options['fdr']:g}, by both permutation of the series and posterior probability."
    )


def _blocks(result: Influences, network: dict[str, Any]) -> list[Block]:
    which = {"grouping": network["grouping"], "lag": network["lag"]}
    pairs = result.influences.filter(pl.col("source") != pl.col("target"), **which)
    kept = pairs.filter("kept")
    columns = [
        name
        for name in ("source", "target", "influence", "sd", "score", "probability", "fdr")
        if pairs[name].count()
    ]
    listed = (
        (kept if kept.height else pairs.head(20))
        .select(columns)
        .rename(lambda name: {"sd": "SD", "fdr": "FDR"}.get(name, name.title()))
    )
    caption = "Influence is the target's change after one lag, for one unit of the source."
    return [
        *(
            [_heat_map(pairs), _graph(kept)]
            if kept.height
            else [Text("No influence passed, so there is no network to draw.", "warning")]
        ),
        Table(
            "Kept influences" if kept.height else "The best leads, none of them kept",
            caption,
            listed,
            "influences.tsv",
        ),
        *([] if network["grouping"] == "none" else [_groups(result, network["grouping"], kept)]),
        Text("Can it be trusted?", "heading"),
        *_convergence(result.convergence.filter(**which)),
        *_agreement(pairs, network),
        _sparseness(result.sparseness, network),
        _distribution(pairs, "influence"),
        *([_distribution(pairs, "sd")] if "draws" in network else []),
    ]


def _heat_map(pairs: pl.DataFrame) -> Figure:
    ends = pairs.select(pl.concat_list("source", "target").explode()).to_series()
    names = ends.unique(maintain_order=True).head(_MOST_GROUPS).sort().to_list()
    place = {name: number for number, name in enumerate(names)}
    kept = pairs.filter("kept", pl.col("source").is_in(names), pl.col("target").is_in(names))
    values = np.full((len(names), len(names)), np.nan)
    values[kept["target"].replace_strict(place), kept["source"].replace_strict(place)] = kept["influence"]
    reach = float(np.nanquantile(np.abs(values), 0.9))
    trace = {
        "type": "heatmap", "x": names, "y": names, "z": values, "zmin": -reach, "zmax": reach,
        "colorscale": [[0, BLUE], [0.5, "#F4F4F4"], [1, RED]], "colorbar": {"thickness": 12},
        "hoverongaps": False, "hovertemplate": "%{x} on %{y}: %{z}",
    }  # fmt: skip
    axis = {"showgrid": False, "showline": True, "mirror": True, "tickfont": {"size": 10}}
    caption = "Orange raises the target and blue lowers it. Pairs that were not kept are blank."
    caption += (
        f" These are the {_MOST_GROUPS} groups with the surest influences."
        if ends.n_unique() > _MOST_GROUPS
        else ""
    )
    layout = {"xaxis": axis, "yaxis": axis | {"autorange": "reversed"}}
    return Figure("Signed influences", caption, [trace], "Source", "Target", layout, height=520)


def _graph(kept: pl.DataFrame) -> Figure:
    import igraph

    shown = kept.head(_MOST_ARROWS)
    graph = igraph.Graph.TupleList(shown.select("source", "target").rows(), directed=True)
    places = np.array(graph.layout_kamada_kawai(seed=graph.layout_circle().coords).coords)
    traces: list[dict[str, Any]] = []
    for name, colour, which in (
        ("raises", RED, shown["influence"] > 0),
        ("lowers", BLUE, shown["influence"] <= 0),
    ):
        ends = places[np.array(graph.get_edgelist())[which.to_numpy()]]
        x, y = np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2).T
        head = {"symbol": "arrow", "angleref": "previous", "standoff": 6, "size": [0, 11, 0] * len(ends)}
        line = {"name": name, "line": {"color": colour, "width": 1.3}, "hoverinfo": "skip"}
        traces.append({"x": x, "y": y, "mode": "lines+markers", "marker": head | {"opacity": 1}, **line})
    nodes = {"x": places[:, 0], "y": places[:, 1], "text": graph.vs["name"], "hovertemplate": "%{text}"}
    labels = {
        "mode": "markers+text",
        "textposition": "top center",
        "textfont": {"size": 9},
        "cliponaxis": False,
    }
    traces.append(nodes | labels | {"marker": {"color": GREY, "size": 10}, "showlegend": False})
    caption = "An arrow runs from source to target."
    caption += (
        f" These are the surest {_MOST_ARROWS}; influence.graphml has all."
        if kept.height > shown.height
        else ""
    )
    return Figure(
        "Which drives which",
        caption,
        traces,
        layout={name: {"visible": False} for name in ("xaxis", "yaxis")},
        height=520,
    )


def _groups(result: Influences, grouping: str, kept: pl.DataFrame) -> Table:
    extras = [
        kept.group_by(group=end).len(name) for end, name in (("source", "Drives"), ("target", "Driven by"))
    ]
    members = result.members.filter(grouping=grouping).group_by("group")
    extras.append(members.agg(pl.col("gene").head(6).str.join(", ").alias("First members")))
    if result.enrichment is not None:
        terms = result.enrichment.filter(pl.col("q") < 0.05, grouping=grouping).group_by("group")
        extras.append(
            terms.agg(pl.coalesce("name", "term").head(3).str.join("; ").alias("Top terms (q < 0.05)"))
        )
    table = result.groups.filter(grouping=grouping).select("group", Members="size")
    for extra in extras:
        table = table.join(extra, "group", "left", maintain_order="left")
    table = table.fill_null(0).sort("Drives", descending=True, maintain_order=True).rename({"group": "Group"})
    return Table("Groups", "influence_members.tsv lists every member.", table, "influence_groups.tsv")


def _convergence(curves: pl.DataFrame) -> Iterator[Figure]:
    for (added,), curve in curves.group_by("added", maintain_order=True):
        trace = {"x": curve["amount"], "y": curve["correlation"], "mode": "lines+markers"}
        caption = f"A curve that flattens before its end says that more {added} would change little."
        axes = f"{added.title()} used", "Correlation with the final estimate"
        yield Figure(f"Convergence with {added}", caption, [trace], *axes, {"yaxis": {"rangemode": "tozero"}})


def _by_verdict(pairs: pl.DataFrame) -> list[tuple[pl.DataFrame, dict[str, Any]]]:
    kinds = [(False, "dropped", GREY), (True, "kept", RED)]
    return [
        (pairs.filter(kept=kept), {"name": name, "marker": {"color": colour, "opacity": 0.7}})
        for kept, name, colour in kinds
    ]


def _agreement(pairs: pl.DataFrame, network: dict[str, Any]) -> Iterator[Figure]:
    if network["agreement"] is None:
        return
    traces = []
    for part, style in _by_verdict(pairs):
        part = part.gather_every(part.height // _MOST_POINTS + 1)
        traces.append({"x": part["first_estimate"], "y": part["second_estimate"], "mode": "markers", **style})
    origin = "sub-network" if "draws" in network else "half of the data"
    caption = f"The correlation is {network['agreement']:.2f} over all pairs"
    caption += (
        "."
        if network["agreement_of_kept"] is None
        else f", and {network['agreement_of_kept']:.2f} over those kept."
    )
    yield Figure("Agreement of two estimates", caption, traces, f"In one {origin}", "In another")


def _sparseness(counts: pl.DataFrame, network: dict[str, Any]) -> Figure:
    traces = []
    for (grouping, groups), curve in counts.filter(lag=network["lag"]).group_by(
        "grouping", "groups", maintain_order=True
    ):
        line = {"x": curve["threshold"], "mode": "lines+markers", "showlegend": True}
        traces.append(line | {"y": curve["influences"] / groups, "name": f"{groups:,} groups"})
        if grouping == network["grouping"] and curve["expected"].count():
            chance = {"name": f"{groups:,}, by chance", "line": {"color": GREY, "dash": "dot"}}
            traces.append(line | chance | {"y": curve["expected"] / groups})
    caption = "How many influences would pass each threshold."
    return Figure("Sparseness", caption, traces, "Threshold on the score", "Influences for each group")


def _distribution(pairs: pl.DataFrame, column: str) -> Figure:
    edges = np.histogram_bin_edges(pairs[column].abs(), 30)
    traces = [
        {
            "type": "bar",
            "x": (edges[1:] + edges[:-1]) / 2,
            "y": np.histogram(part[column].abs(), edges)[0] / part.height,
            **style,
        }
        for part, style in _by_verdict(pairs)
        if part.height
    ]
    what, caption = {
        "influence": ("Size", "Kept influences should stand out by their size."),
        "sd": (
            "Standard deviation",
            "If they stood out by a small spread alone, noise would be choosing them.",
        ),
    }[column]
    return Figure(
        f"{what} of kept and dropped influences",
        caption,
        traces,
        what,
        "Share of pairs",
        {"barmode": "overlay"},
    )
