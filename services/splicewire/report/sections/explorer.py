"""The network to explore, the links between its modules, and its core."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from splicewire.model.graph import GraphAnalysis
from splicewire.model.network import Network
from splicewire.report.blocks import GREY, Block, Figure, Section, Widget
from splicewire.report.catalogue import catalogue
from splicewire.report.layout import SMALL, Layout, colour_of, lay_out
from splicewire.report.results import Results
from splicewire.report.samples import analysed, dividers, grouping, in_time
from splicewire.report.words import counted

_MOST_CORE = 40
_MOST_LINKS = 60
_PLANE = {"xaxis": {"visible": False}, "yaxis": {"visible": False, "scaleanchor": "x"}, "showlegend": False}


def sections(results: Results) -> Iterator[Section]:
    if not results.network:
        return
    network, graph = results.network.result, results.graph and results.graph.result
    unknown = {"module": pl.lit(None, pl.Int64), "rank": pl.lit(None, pl.Float64)}
    nodes = graph.nodes if graph else network.nodes.with_columns(**unknown)
    layout = lay_out(nodes, network.edges) if network.edges.height else None
    samples = analysed(network)
    groups = grouping(samples)
    data = catalogue(results, network, nodes, layout) | {
        "discs": layout.discs.to_dicts() if layout else [],
        "first": graph.key_regulators["regulator"].first() if graph else None,
        "samples": network.profiles.columns,
        "groups": tuple(groups),
        "in_time": in_time(samples),
        "dividers": dividers(samples),
        "paper": network.summary["preset"] == "paper",
    }
    blocks: list[Block] = [Widget("explorer", data)]
    if graph and layout:
        blocks += [_module_map(graph, layout), _core(network, graph)]
    yield Section("Network" if layout else "Regulators and events", blocks)


def _line(start: tuple[float, float], end: tuple[float, float], **style: object) -> dict[str, object]:
    return {
        "type": "line",
        "x0": start[0],
        "y0": start[1],
        "x1": end[0],
        "y1": end[1],
        "layer": "below",
        "line": style,
    }


def _module_map(graph: GraphAnalysis, layout: Layout) -> Figure:
    discs = layout.discs.filter(pl.col("group") != SMALL)
    place = {group: (x, y) for group, x, y in discs["group", "x", "y"].iter_rows()}
    shown = graph.module_links.filter(pl.all_horizontal(pl.col("module_a", "module_b").is_in(list(place))))
    links = shown.sort("edges", descending=True, maintain_order=True).head(_MOST_LINKS).to_dicts()
    most = links[0]["edges"] if links else 1
    ends = [(place[link["module_a"]], place[link["module_b"]]) for link in links]
    middles = np.array(ends).reshape(-1, 2, 2).mean(axis=1)
    link_targets = {
        "x": middles[:, 0],
        "y": middles[:, 1],
        "mode": "markers",
        "marker": {"opacity": 0, "size": 14},
        "hoverinfo": "text",
        "hovertext": [
            f"Modules {link['module_a']} and {link['module_b']}: {counted(link['edges'], 'edge')}, "
            f"{link['event_edges']:,} between events"
            for link in links
        ],
    }
    sizes = discs["nodes"].to_numpy()
    rings = {
        "x": discs["x"],
        "y": discs["y"],
        "customdata": discs["group"],
        "mode": "markers+text",
        "text": discs["group"].cast(pl.String),
        "textfont": {"size": 13, "weight": 700},
        "hoverinfo": "text",
        "hovertext": [f"Module {group}: {nodes:,} nodes" for group, nodes in zip(place, sizes, strict=True)],
        "marker": {
            "size": 20 + 40 * np.sqrt(sizes / sizes.max(initial=1)),
            "color": "white",
            "opacity": 1,
            "line": {"color": discs["colour"], "width": 5},
        },
    }
    shapes = [
        _line(*pair, color=GREY, width=0.4 + 9 * link["edges"] / most)
        for pair, link in zip(ends, links, strict=True)
    ]
    caption = (
        f"A wider line is more edges; the widest is {most:,}."
        if links
        else "No edge joins two of these modules."
    )
    caption += " Click a module to open it."
    return Figure(
        "Links between modules",
        caption,
        [link_targets, rings],
        layout=_PLANE | {"shapes": shapes},
        opens="module",
        height=440,
    )


def _core(network: Network, graph: GraphAnalysis) -> Figure:
    """On a circle, by module, so that every label can be read."""
    core = (
        graph.nodes.filter("core").sort("rank", "node").head(_MOST_CORE).sort("module", maintain_order=True)
    )
    angles = np.pi / 2 - 2 * np.pi * (np.arange(core.height) + 0.5) / core.height
    x, y = np.cos(angles), np.sin(angles)
    place = dict(zip(core["node"], zip(x, y, strict=True), strict=True))
    edges = network.edges.filter(pl.col("source").is_in(list(place)), pl.col("target").is_in(list(place)))
    shapes = [
        _line(place[source], place[target], color=GREY, width=1.3, dash="solid" if correlation > 0 else "dot")
        for source, target, correlation in edges["source", "target", "correlation"].iter_rows()
    ]
    is_gene = (core["kind"] == "gene").to_numpy()
    names = core.select(
        pl.when(kind="gene")
        .then(pl.coalesce("gene", "node"))
        .otherwise(pl.coalesce(pl.col("gene") + " event", "node"))
    ).to_series()
    labels = [
        {"x": 1.09 * x[row], "y": 1.09 * y[row], "text": name[:24], "showarrow": False}
        | {"xanchor": "left" if x[row] > 0 else "right", "yshift": 14 * y[row] ** 21, "font": {"size": 12}}
        for row, name in enumerate(names)
    ]
    colours = [colour_of(module) for module in core["module"]]
    trace = {"x": x, "y": y, "mode": "markers", "customdata": core["node"], "hoverinfo": "text"} | {
        "hovertext": core.select(
            pl.format("{}\nModule {}, {} edges", "node", "module", "degree")
        ).to_series(),
        "marker": {"size": 15, "color": colours, "symbol": np.where(is_gene, "diamond", "circle").tolist()},
    }
    caption = (
        f"The {core.height} most central nodes, coloured by module. A dotted edge is a negative correlation."
    )
    layout = _PLANE | {"shapes": shapes, "annotations": labels}
    return Figure("The core", caption, [trace], layout=layout, opens="node", height=440)
