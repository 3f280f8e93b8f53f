"""One protein's direct targets: the learnt distributions, the top calls, and the comparison of methods."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from splicewire.model.targets import Targets
from splicewire.report.blocks import BLUE, COLOURS, GREY, RED, Block, Choice, Figure, Section, Table
from splicewire.report.references import ZHANG
from splicewire.report.results import Results, Step
from splicewire.report.words import counted

_COLOUR = {"inclusion": RED, "exclusion": BLUE, "none": GREY, "bound": RED, "unbound": GREY, "all": GREY}
_TOP = ("gene", "event", "call", "bound", "change", "p_inclusion", "p_exclusion", "fdr")
_SHARE = {"yaxis": {"range": [0, 1.02]}}


def sections(results: Results) -> Iterator[Section]:
    for step in results.targets:
        result, summary = step.result, step.summary
        protein = summary["regulator"] or "the protein"
        findings = [
            f"{counted(summary['targets'], 'direct target')} of {protein} among {counted(summary['events'], 'event')} "
            f"at an FDR of {summary['fdr']:g}: {summary['included']:,} included and {summary['excluded']:,} excluded."
        ]
        if summary["known"]:
            findings.append(
                f"{summary['known_called']:,} of {counted(summary['known'], 'known target')} of {protein} were called."
            )
        yield Section(
            f"{summary['regulator']} targets" if summary["regulator"] else "Direct targets",
            [_maps(result), *_distributions(result), _comparison(result), _top(result), *_follow_ups(result)],
            findings,
            summary["notes"],
            _methods(step),
            [ZHANG],
        )


def _line(x: Any, y: Any, name: str, colour: str) -> dict[str, Any]:
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": {"color": colour}}


def _lines(table: pl.DataFrame, x: str | pl.Expr, y: str | pl.Expr, by: str) -> list[dict[str, Any]]:
    table = table.with_columns(x=x, y=y)
    return [
        _line(part["x"], part["y"], name.replace("_", " "), _COLOUR.get(name, COLOURS[number % len(COLOURS)]))
        for number, ((name,), part) in enumerate(table.group_by(by, maintain_order=True))
    ]


def _maps(result: Targets) -> Block:
    figures: dict[str, Figure] = {}
    for (kind,), table in result.rna_map.group_by("type", maintain_order=True):
        table = table.filter((pl.col("events") >= 1) | ~pl.col("bound").str.contains("+", literal=True))
        names = [
            bound.replace("+", " +\n").replace("_", " ") + f"\n({events:,.0f})"
            for bound, events in table["bound", "events"].rows()
        ]
        bars = [
            {
                "type": "bar",
                "x": names,
                "y": table[f"p_{name}"],
                "name": name,
                "marker": {"color": _COLOUR[name]},
            }
            for name in ("inclusion", "exclusion", "none")
        ]
        figures[kind.replace("_", " ")] = Figure(
            "RNA map",
            "What the protein does to an event, given where it binds. In brackets, the events behind each bar.",
            bars, "bound regions", "probability", {"barmode": "stack", **_SHARE}, wide=True, height=360,
        )  # fmt: skip
    choice = Choice("Type of event", {name: [figure] for name, figure in figures.items()})
    return choice if len(figures) > 1 else next(iter(figures.values()))


def _distributions(result: Targets) -> Iterator[Block]:
    table = result.distributions
    if (binding := table.filter(node="binding")).height:
        line = _line(binding["x"], binding["probability"], "binding", RED)
        caption = "The probability that a region is bound, given the score of its motif clusters."
        yield Figure("Motif score and binding", caption, [line], "motif score", "probability", _SHARE)
    for (source,), part in table.filter(node="clip").group_by("source", maintain_order=True):
        lines = _lines(part, "label", pl.col("probability").cum_sum().over("given"), "given")
        caption = f"The rank of a region's clusters in {source}, with and without binding."
        yield Figure(
            "CLIP and binding", caption, lines, "rank of the clusters", "cumulative probability", _SHARE
        )
    for (source,), part in table.filter(node="change").group_by("source", maintain_order=True):
        caption = f"Changes in {source}, for targets of each direction and for other events."
        lines = _lines(part, "x", "probability", "given")
        yield Figure("Splicing change", caption, lines, "PSI, control minus depleted", "share of events")


def _comparison(result: Targets) -> Figure:
    known = result.summary["known"] > 0
    what = "known targets" if known else "the network's targets"
    threshold = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"dash": "dot", "color": GREY}}
    calls = result.comparison.filter("at_threshold")["calls"][0]
    held_out = (
        " Each event is ranked by a fit without its gene." if result.summary["held_out_agreement"] else ""
    )
    return Figure(
        "Comparison of methods",
        f"How many of {'the ' * known}{what} each method finds. The dotted line marks the calls.{held_out}",
        _lines(result.comparison, "calls", "sensitivity" if known else "agreement", "method"),
        "top events",
        f"share of {what}",
        {**_SHARE, "shapes": [threshold | {"x0": calls, "x1": calls}]},
    )


def _top(result: Targets) -> Table:
    hints = {"bound": "the likeliest pattern of binding", "change": "PSI, control minus depleted"}
    rows = result.targets.select(_TOP)
    most = min(max(2 * result.summary["targets"], 100), 2000)
    return Table("Top targets", "The surest first.", rows, "targets.tsv", hints, most=most)


def _follow_ups(result: Targets) -> Iterator[Block]:
    if result.conservation is not None:
        table = result.conservation.filter(pl.col("exons") > 1, ~pl.col("group").str.starts_with("pattern"))
        place = pl.concat_str(
            pl.col("zone").str.replace("_", " "), pl.lit("' end, "), "offset", pl.lit(" nt")
        )
        caption = "Around the four splice sites and in the exon, for targets and for all cassette exons."
        layout = {"xaxis": {"nticks": 12}}
        yield Figure(
            "Conservation", caption, _lines(table, place, "mean", "group"), "", "mean", layout, wide=True
        )
    for title, caption, rows, file in [
        ("Second motif", "Targets against other cassette exons.", result.partner_motif, "partner_motif.tsv"),
        ("Joint map", "The events that both factors regulate.", result.partner_map, "partner_map.tsv"),
        (
            "Gene sets",
            "Genes with a target against genes with an event.",
            result.enrichment,
            "target_enrichment.tsv",
        ),
        ("Intervals", "Targets against other events.", result.intervals, "target_intervals.tsv"),
    ]:
        if rows is not None and rows.height:
            yield Table(title, caption, rows, file, most=200)


def _methods(step: Step[Targets]) -> str:
    summary, options = step.summary, step.options
    sources = [
        counted(len(summary["datasets"]), "splicing data set"),
        counted(len(summary["clusters"]), "CLIP experiment"),
    ]
    motif = f" and clusters of the motif {options['motif']}" if options["motif"] else ""
    far = f" and {summary['far_reach']} nt of each intron's other end" if summary["far_reach"] else ""
    how = (
        "applied from an earlier fit"
        if "model" in step.record["inputs"]
        else "fitted by expectation-maximisation"
    )
    return (
        f"Direct targets were found with a Bayesian network after Zhang et al. (2010), {how}, from "
        f"{', '.join(sources)}{motif}. Binding counted within {summary['reach']} nt of the event{far}. Targets were "
        f"called where the mean posterior probability of no effect was at most {summary['fdr']:g}."
    )
