"""The samples and rows that can be used, in an order that does not depend on the files'."""

import numpy as np
import polars as pl

from splicewire.errors import InputError, LimitError, quoted
from splicewire.model.influence import TimeCourses
from splicewire.model.join import join_names
from splicewire.model.matrix import Matrix
from splicewire.options.influence import InfluenceOptions
from splicewire.options.network import MAX_SAMPLES
from splicewire.stats.covariates import has_values
from splicewire.stats.expression import detect_scale, log_expression


def usable_samples(courses: TimeCourses, notes: list[str]) -> pl.DataFrame:
    """`sample`, `series`, `time` and any `batch`, in that order of series and time."""
    expression, sheet = courses.expression, courses.samples
    shared = join_names(
        expression.columns, sheet["sample"].to_list(), "the expression table", "the sample sheet", notes
    )
    sheet = sheet.filter(pl.col("sample").is_in(shared))
    if not has_values(sheet, "series"):
        sheet = sheet.with_columns(series=pl.lit("all"))
    placed = (pl.col("time").is_finite() & pl.col("series").is_not_null()).fill_null(False)
    blank = [
        name
        for name, empty in zip(expression.columns, np.isnan(expression.values).all(axis=0), strict=True)
        if empty
    ]
    for reason, usable in (
        ("have no time or no series", placed),
        ("hold no value", ~pl.col("sample").is_in(blank)),
    ):
        lost, sheet = sheet.filter(~usable)["sample"].sort(), sheet.filter(usable)
        if sheet.is_empty():
            raise InputError(f"All samples {reason}: {quoted(lost)}.")
        if len(lost):
            notes.append(f"Left out the samples that {reason}: {quoted(lost)}.")
    if sheet.height > MAX_SAMPLES:
        raise LimitError(f"{sheet.height:,} samples are more than the limit of {MAX_SAMPLES:,}.")
    if has_values(sheet, "subject"):
        followed = pl.col("subject").is_not_null() & (pl.col("time").n_unique().over("series", "subject") > 1)
        if sheet.select(followed.mean()).item() > 0.5:
            sheet = sheet.with_columns(
                series=pl.concat_str("series", "subject", separator=": ", ignore_nulls=True)
            )
            notes.append("Subjects were followed over time, so each is a series of its own.")
    batch = ["batch"] if has_values(sheet, "batch") else []
    return sheet.select("sample", "series", "time", *batch).sort("series", "time", "sample")


def usable_rows(
    expression: Matrix, samples: pl.DataFrame, options: InfluenceOptions, notes: list[str]
) -> tuple[Matrix, dict[str, object]]:
    """The rows that are mostly measured and that vary, on a log scale; and what the summary says of them."""
    table = expression.select(sorted(expression.rows), samples["sample"])
    scale = detect_scale(table.values) if options.expression_scale == "auto" else options.expression_scale
    values = log_expression(table.values, scale)
    if scale != "log":
        notes.append(
            f'Expression was taken for "{scale}" (--expression-scale). Influences are on its log2 scale.'
        )
    sparse = np.isnan(values).mean(axis=1) > 0.5
    flat = ~sparse & ~(np.fmax.reduce(table.values, axis=1) > np.fmin.reduce(table.values, axis=1))
    flat |= ~sparse & ~(np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1) > 1e-12)
    names = np.array(table.rows, dtype=object)
    for reason, dropped in (("are missing in over half of the samples", sparse), ("never change", flat)):
        if dropped.any():
            notes.append(f"Left out the rows that {reason}: {quoted(names[dropped])}.")
    if (~sparse & ~flat).sum() < 2:
        raise InputError(
            "Influences need two rows or more that vary and are measured in half of the samples."
        )
    logged = Matrix(values, table.rows, table.columns, table.genes).select(names[~sparse & ~flat])
    return logged, {
        "expression_scale": scale,
        "dropped": {"missing": int(sparse.sum()), "constant": int(flat.sum())},
    }
