"""Whether predicted targets respond when their regulator is knocked down."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from splicewire.model.validation import Validation
from splicewire.report.blocks import BLUE, GREY, Block, Choice, Figure, Section, Table, headed
from splicewire.report.references import BENJAMINI, PAPASAIKAS
from splicewire.report.results import Results, Step
from splicewire.report.words import counted, listed, p_value

_PER_FIGURE = 8
_COLUMNS = {
    "regulator": ("Regulator", ""),
    "targets": ("Targets", "Predicted targets that the knock-down measured"),
    "auroc": ("AUROC", "The chance that a target responds more than another event; 0.5 is no difference"),
    "auroc_control": ("AUROC, others", "The same targets in the other knock-downs"),
    "wilcoxon_p": ("Wilcoxon p", "The published test, which overstates"),
    "p": ("Calibrated p", "Against the other knock-downs"),
    "q": ("q", "False discovery rate of the calibrated test"),
    "sign_agreement": ("Signs right", "Share of targets that move in the predicted direction"),
    "sign_control": ("Signs, others", "The same in the other knock-downs"),
    "depletion": ("Depletion", "log2 change of the gene's own expression"),
    "tested": ("Tested", "A regulator with too few measured targets is not tested"),
}


def sections(results: Results) -> Iterator[Section]:
    if not (step := results.validate):
        return
    validation, blocks = step.result, list[Block]()
    pages = {
        f"{start + 1} to {start + page.height}: {listed(page['regulator'], 3)}": [_boxes(validation, page)]
        for start in range(0, validation.tests.height, _PER_FIGURE)
        for page in [validation.tests.slice(start, _PER_FIGURE)]
    }
    blocks += [Choice("Regulators", pages)] if len(pages) > 1 else next(iter(pages.values()), [])
    rows = pl.concat(
        [validation.tests.with_columns(tested=True), validation.checks.filter(~pl.col("tested"))],
        how="diagonal",
    )
    rows = rows.with_columns(pl.col("^(auroc.*|sign_agreement|sign_control|depletion)$").round(2))
    rows = headed(rows, {name: title for name, (title, _) in _COLUMNS.items()})
    hints = dict(_COLUMNS.values())
    blocks.append(
        Table("All knock-downs", "The surest first.", rows, "validation.tsv", hints, {"Regulator": "node"})
    )
    yield Section(
        "Knock-downs",
        blocks,
        [_finding(validation)],
        step.summary["notes"],
        _methods(step),
        [PAPASAIKAS, BENJAMINI],
    )


def _finding(validation: Validation) -> str:
    summary, tests = validation.summary, validation.tests
    if tests.is_empty():
        return f"Of {counted(summary['knockdowns'], 'knock-down')}, none measured enough predicted targets for a test."
    tested = f"{counted(tests.height, 'regulator')} tested"
    if tests["q"].null_count() == tests.height:
        return f"The knock-downs are too few to give a calibrated p for the {tested}."
    confirmed = tests.head(summary["validated"])["regulator"]
    text = f"Knock-downs confirm the targets of {len(confirmed) or 'none'} of the {tested} (q < 0.1)"
    text += f": {listed(confirmed, 5)}." if 0 < len(confirmed) < tests.height else "."
    if summary["sign_error"] is not None:
        text += (
            f" {summary['sign_agreement']:.0%} of targets move in the predicted direction, against "
            f"{summary['sign_control']:.0%} in the wrong knock-downs."
        )
    return text


def _boxes(validation: Validation, tests: pl.DataFrame) -> Figure:
    effects, names = validation.effects, tests["regulator"].to_list()
    targets, others = [], []
    for name in names:
        values = effects.values[:, effects.columns.index(name)]
        rows = [effects.row_index[event] for event in validation.targets.filter(regulator=name)["event"]]
        targets.append(values[rows])
        others.append(np.delete(values, rows))
    traces = [
        {"type": "box", "name": label, "x": names, "marker": {"color": colour}, **_quartiles(group)}
        for label, colour, group in [("Predicted targets", BLUE, targets), ("Other events", GREY, others)]
    ]
    above = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False, "font": {"size": 11}}
    labels = [
        {
            "x": place,
            "text": f"{count:,} targets\nWilcoxon p {p_value(paper)}\ncalibrated p {p_value(p)}",
            **above,
        }
        for place, (count, paper, p) in enumerate(tests["targets", "wilcoxon_p", "p"].iter_rows())
    ]
    layout = {
        "boxmode": "group",
        "annotations": labels,
        "margin": {"l": 10, "r": 10, "t": 54, "b": 10},
        "legend": {"orientation": "h", "x": 0.5, "xanchor": "center", "y": -0.1, "yanchor": "top"},
        "xaxis": {"showgrid": False},
    }
    caption = (
        "Boxes hold the middle half, and whiskers the middle 90%. Go by the calibrated p: Wilcoxon's takes "
        "targets for independent, and overstates."
    )
    axis = "Scaled absolute change in PSI"
    return Figure("Response to each knock-down", caption, traces, "", axis, layout, wide=True, height=380)


def _quartiles(groups: list[np.ndarray]) -> dict[str, Any]:
    shares = {"lowerfence": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.95}
    measured = [group[np.isfinite(group)] for group in groups]
    table = [np.quantile(group if len(group) else [np.nan], list(shares.values())) for group in measured]
    return dict(zip(shares, np.transpose(table), strict=True))


def _methods(step: Step[Validation]) -> str:
    summary = step.summary
    targets = (
        "the events joined to its gene or to its events"
        if summary["targets_from"] == "edges"
        else f"the events attributed to it with a probability of {step.options['target_probability']:g} or more"
    )
    return (
        f"The network was tested against {counted(summary['knockdowns'], 'knock-down')}, on "
        f"{summary['events']:,} events. A regulator's targets were {targets}. Their absolute change in PSI, "
        "scaled for each event, was compared with that of the other events by a one-sided Wilcoxon test "
        "(Papasaikas et al. 2015). A calibrated p compared their response to the regulator's own knock-down "
        "with that to the others, against a null of wrong pairings, and was corrected for the number of "
        "regulators (Benjamini and Hochberg 1995)."
    )
