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

_PER_FIGURE = 10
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
    groups: list[list[np.ndarray]] = [[], []]
    for name in names:
        values = effects.values[:, effects.columns.index(name)]
        is_target = np.zeros(len(values), bool)
        is_target[
            [effects.row_index[event] for event in validation.targets.filter(regulator=name)["event"]]
        ] = True
        for group, chosen in zip(groups, (is_target, ~is_target), strict=True):
            group.append(values[chosen & np.isfinite(values)])
    traces = [
        {"type": "box", "name": label, "x": names, "marker": {"color": colour}, **_quartiles(group)}
        for label, colour, group in zip(
            ("Predicted targets", "Other events"), (BLUE, GREY), groups, strict=True
        )
    ]
    labels = [
        {"x": place, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False, "font": {"size": 11}}
        | {
            "text": f"{row['targets']:,} targets\nWilcoxon {p_value(row['wilcoxon_p'])}\ncalibrated {p_value(row['p'])}"
        }
        for place, row in enumerate(tests.to_dicts())
    ]
    layout = {"boxmode": "group", "annotations": labels, "margin": {"l": 10, "r": 10, "t": 54, "b": 10}}
    layout["legend"] = {"orientation": "h", "x": 0.5, "xanchor": "center", "y": -0.1, "yanchor": "top"}
    caption = (
        "Boxes hold the middle half, and whiskers the middle 90%. Above are both p-values. Trust the calibrated one: "
        "Wilcoxon's takes targets for independent, and overstates."
    )
    return Figure(
        "Response to each knock-down",
        caption,
        traces,
        "",
        "Scaled absolute change in PSI",
        layout,
        wide=True,
        height=380,
    )


def _quartiles(groups: list[np.ndarray]) -> dict[str, Any]:
    shares = {"lowerfence": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.95}
    table = [np.quantile(group if len(group) else [np.nan], list(shares.values())) for group in groups]
    return dict(zip(shares, np.transpose(table), strict=True))


def _methods(step: Step[Validation]) -> str:
    summary = step.summary
    targets = (
        "the events joined to its gene or to its events"
        if summary["targets_from"] == "edges"
        else f"the events attributed to it with a probability of {step.options['target_probability']:g} or more"
    )
    return (
        f"The network was tested against {counted(summary['knockdowns'], 'knock-down')}, on {summary['events']:,} events. "
        f"A regulator's targets were {targets}. Their absolute change in PSI, scaled for each event, was compared with that "
        "of the other events by a one-sided Wilcoxon test (Papasaikas et al. 2015). A calibrated p compared their response "
        "to the regulator's own knock-down with that to the others, against a null of wrong pairings, and was corrected "
        "for the number of regulators (Benjamini and Hochberg 1995)."
    )
