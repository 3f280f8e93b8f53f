"""The samples' quality, what the filters dropped, and the edges against chance."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from splicewire.model.matrix import Matrix
from splicewire.model.network import Network
from splicewire.model.quantification import Quantification
from splicewire.report.blocks import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    ORANGE,
    Block,
    Figure,
    Section,
    Table,
    headed,
    upright,
)
from splicewire.report.results import Results, Step
from splicewire.report.samples import analysed, grouping
from splicewire.report.words import counted, listed

_PCA_EVENTS = 2000
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "x")
_DESIGN_COLUMNS = {
    "sample": "Sample",
    **{name: name.capitalize() for name in ("batch", "subject", "series", "time")},
    "knockdown": "Knock-down",
    "analysed": "In network",
}
_QUALITY_COLUMNS = {
    "junction_reads": "Junction reads",
    "gene_reads": "Gene reads",
    "annotated_share": "Annotated",
    "strandedness": "Strandedness",
    "forward_share": "Forward",
    "missing": "Missing PSI (%)",
    "agreement": "Agreement",
}
_HINTS = {
    "Annotated": "Share of the junction reads that lie on annotated introns",
    "Forward": "Share of the reads in genes whose first mate has the gene's strand",
    "Agreement": "Correlation with the PSI table that was compared",
}


def quantification(results: Results) -> Iterator[Section]:
    """Its methods come before the network's, but its finding leads only where there is no network."""
    if step := results.quantify:
        summary = step.summary
        found = [
            f"{counted(summary['measured_events'], 'splicing event')} and {counted(summary['genes'], 'gene')} "
            f"were measured in {counted(summary['samples'], 'sample')}.",
            "By type, the events are: "
            + listed(
                (f"{count:,} {kind.replace('_', ' ')}" for kind, count in summary["event_types"].items()), 10
            )
            + ".",
        ]
        yield Section("", (), () if results.network else found, summary["notes"], _methods(step))


def sections(results: Results) -> Iterator[Section]:
    network = results.network and results.network.result
    measured = results.quantify and results.quantify.result
    blocks: list[Block] = []
    if network:
        events = network.events["event"].to_list()
        psi, samples = network.profiles.select(events), network.samples
        missing = pl.DataFrame(
            {"sample": psi.columns, "missing_share": network.imputed.select(events).values.mean(axis=0)}
        )
        samples = samples.select(name for name in _DESIGN_COLUMNS if name in samples)
        quality = measured.quality if measured else missing
        samples = samples.join(quality, "sample", "full", coalesce=True, maintain_order="left_right")
        groups = grouping(analysed(network))
        blocks += [_null(network)] if network.null.height else []
    elif measured:
        psi, samples = measured.psi, measured.quality
        groups = grouping(samples)
    else:
        return
    samples = samples.with_columns(
        pl.col("^(annotated_share|forward_share|agreement)$").round(2),
        missing=(100 * pl.col("missing_share")).round(1),
    )
    blocks += [_components(psi, groups)] if min(psi.values.shape) > 2 else []
    of = "all measured events" if measured else "the events that passed the filters"
    blocks += _per_sample(samples, "junction_reads", "Depth", "Reads on splice junctions.", "Junction reads")
    blocks += _per_sample(samples, "missing", "Missing values", f"Among {of}.", "Events without a PSI (%)")
    caption = (
        "" if measured else "Depth and strandedness are known only where splicewire quantified the reads."
    )
    rows = headed(samples, _DESIGN_COLUMNS | _QUALITY_COLUMNS)
    blocks.append(Table("Samples", caption, rows, hints=_HINTS, most=rows.height))
    blocks += [_dropped(network)] if network else []
    yield Section("Quality", blocks)


def _null(network: Network) -> Figure:
    traces = []
    kinds = network.null.partition_by("kind", maintain_order=True)
    for kind, colour in zip(kinds, (BLUE, ORANGE, GREEN), strict=False):
        name = kind["kind"][0]
        for column, dash in [("observed", "solid"), ("expected", "dot")]:
            shown = kind.filter(pl.col(column) >= 0.1)
            traces.append(
                {
                    "x": shown["penalty"],
                    "y": shown[column],
                    "mode": "lines",
                    "line": {"color": colour, "dash": dash},
                    "name": name,
                    "legendgroup": name,
                    "showlegend": dash == "solid",
                    "hovertemplate": f"{name} pairs above %{{x}}: %{{y:,}} {column}",
                }
            )
    penalties = network.summary["penalties"] or {}
    shapes = list(map(upright, penalties.values(), (BLUE, GREY)))
    caption = "Solid: in the data. Dotted: in shuffled samples. The gap between them is the signal."
    caption += (
        " Upright lines are the penalties for regulator-event pairs and for the rest." if penalties else ""
    )
    layout = {"yaxis": {"type": "log", "dtick": 1}, "shapes": shapes}
    return Figure(
        "Observed against chance", caption, traces, "Absolute correlation", "Pairs above it", layout
    )


def _components(psi: Matrix, groups: pl.Series) -> Figure:
    values = psi.values
    measured = ~np.isnan(values)
    centred = np.where(
        measured, values - np.nansum(values, 1, keepdims=True) / measured.sum(1, keepdims=True).clip(1), 0
    )
    centred = centred[np.argsort(-(centred**2).sum(axis=1), kind="stable")[:_PCA_EVENTS]]
    # Two components do not need the whole decomposition, whose time is cubic in the samples.
    basis = np.random.default_rng(0).normal(size=(len(psi.columns), 12))
    for _ in range(12):
        basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
    _, lengths, turn = np.linalg.svd(centred @ basis, full_matrices=False)
    scores = (basis @ turn[:2].T * lengths[:2]).round(3)
    shares = lengths[:2] ** 2 / max((centred**2).sum(), 1e-300)
    traces = [
        {
            "x": scores[rows, 0],
            "y": scores[rows, 1],
            "name": group,
            "mode": "markers",
            "hoverinfo": "text+name",
        }
        | {"hovertext": [psi.columns[row] for row in rows]}
        | {
            "marker": {
                "size": 8,
                "color": COLOURS[place % len(COLOURS)],
                "symbol": _SYMBOLS[place % len(_SYMBOLS)],
            }
        }
        for place, group in enumerate(groups.unique().sort())
        for rows in [np.flatnonzero((groups == group).to_numpy())]
    ]
    caption = f"Principal components of the PSI of the {len(centred):,} most variable events, before any adjustment. "
    caption += (
        "Batches that stand apart have shifted PSI."
        if groups.name == "batch"
        else "A sample far from the rest may be faulty."
    )
    axes = [f"Component {place} ({share:.0%})" for place, share in enumerate(shares, 1)]
    return Figure(f"Samples by {groups.name or 'similarity'}", caption, traces, axes[0], axes[1])


def _per_sample(samples: pl.DataFrame, column: str, title: str, caption: str, axis: str) -> list[Block]:
    if column not in samples or not samples[column].sum():
        return []
    samples = samples.drop_nulls(column)
    trace = {
        "type": "bar",
        "x": tuple(samples["sample"]),
        "y": samples[column],
        "hovertemplate": "%{x}: %{y:,}",
    }
    return [Figure(title, caption, [trace], "", axis, {"xaxis": {"tickfont": {"size": 10}}})]


def _dropped(network: Network) -> Table:
    summary = network.summary
    rows = pl.DataFrame(
        [
            (one["what"], one["reason"], one["count"], ", ".join(one["examples"]))
            for one in summary["dropped"]
        ],
        {"What": pl.String, "Why": pl.String, "Number": pl.Int64, "Examples": pl.String},
        orient="row",
    )
    caption = f"{summary['events']:,} of {summary['events_given']:,} events passed the filters."
    return Table("What the filters dropped", caption, rows)


def _methods(step: Step[Quantification]) -> str:
    options, summary = step.options, step.summary
    text = (
        f"Splicing was quantified in {counted(summary['samples'], 'sample')} with splicewire "
        f"{step.record['version']} ({options['preset']} preset), on the annotation "
        f"{step.record['inputs']['gtf']['file']}."
    )
    if summary["source"] == "probes":
        return f"{text} PSI and expression came from exons and genes with {options['min_probes']} or more probes."
    reads = "uniquely mapped" if options["junction_reads"] == "unique" else "all"
    text += f" PSI came from {reads} junction reads, and was left missing below {options['min_reads']} reads."
    if summary["novel_events"]:
        text += f" {counted(summary['novel_events'], 'event')} used a junction that the annotation lacks."
    return text + (" Gene counts were normalised by the median of ratios." if summary["genes"] else "")
