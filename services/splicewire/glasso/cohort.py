"""A study lined up for analysis: shared samples in one order, regulators found, genes under one name."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import InputError, LimitError, quoted
from splicewire.model.genes import VERSIONED_ID
from splicewire.model.join import join_names, shared_samples
from splicewire.model.matrix import Matrix
from splicewire.model.study import CONTROL, Study
from splicewire.options.network import MAX_REGULATORS, MAX_SAMPLES, MIN_SAMPLES, NetworkOptions
from splicewire.stats.covariates import has_values
from splicewire.stats.expression import detect_scale, linear_expression, log_expression

_EMPTY_SAMPLE = 0.1


@dataclass
class Record:
    """What the user is told: notes, and what was dropped and why."""

    notes: list[str] = field(default_factory=list)
    dropped: list[dict[str, Any]] = field(default_factory=list)

    def drop(self, what: str, reason: str, names: list[str]) -> None:
        if names:
            self.dropped.append({"what": what, "reason": reason, "count": len(names), "examples": names[:10]})

    def keep(self, matrix: Matrix, passes: np.ndarray, what: str, reason: str) -> Matrix:
        self.drop(what, reason, [matrix.rows[row] for row in np.flatnonzero(~passes)])
        return matrix.select(matrix.rows[row] for row in np.flatnonzero(passes))


@dataclass(frozen=True)
class Cohort:
    """Rows are sorted by name and samples by design, so that the order of the input changes nothing.

    Every matrix has all the samples; `analysed` names those that the network is fitted on. Each `genes`
    uses a gene's symbol where it has one.
    """

    psi: Matrix
    logged: Matrix  # all genes
    linear: Matrix  # the regulators
    samples: pl.DataFrame
    analysed: tuple[str, ...]
    scale: str
    regulator_genes: frozenset[str]  # whether expressed or not
    find_gene: Callable[[str], str | None]


def line_up(study: Study, options: NetworkOptions, record: Record) -> Cohort:
    samples = _samples(study, record)
    columns = samples["sample"].to_list()
    expression = study.expression.select(sorted(study.expression.rows), columns)
    symbols = expression.genes or expression.rows
    expression = replace(
        expression, genes=tuple(a or b for a, b in zip(symbols, expression.rows, strict=True))
    )
    find_gene = _gene_finder(expression)
    regulators = _regulators(study, expression, find_gene, record)

    def symbol(name: str) -> str:
        row = find_gene(name)
        return name if row is None else expression.genes[expression.row_index[row]]

    psi = study.psi.select(sorted(study.psi.rows), columns)
    if not any(psi.genes) and study.events is not None and "gene" in study.events.columns:
        hosts = dict(study.events.select("event", pl.col("gene").fill_null("")).iter_rows())
        psi = replace(psi, genes=tuple(hosts.get(event, "") for event in psi.rows))
    psi = Matrix(
        psi.values.astype(float), psi.rows, psi.columns, tuple(map(symbol, psi.genes or [""] * len(psi.rows)))
    )
    if clashes := [name for name in regulators if name in psi.row_index]:
        raise InputError(
            f"These name both an event and a regulator: {quoted(clashes)}. Are the two tables swapped?"
        )

    scale = (
        detect_scale(expression.values) if options.expression_scale == "auto" else options.expression_scale
    )
    return Cohort(
        psi=psi,
        logged=replace(expression, values=log_expression(expression.values, scale)),
        linear=replace(expression, values=linear_expression(expression.values, scale)).select(regulators),
        samples=samples,
        analysed=tuple(samples.filter("analysed")["sample"]),
        scale=scale,
        regulator_genes=frozenset(map(symbol, [*regulators, *study.regulators])),
        find_gene=find_gene,
    )


def _samples(study: Study, record: Record) -> pl.DataFrame:
    """The design of the usable samples, with the column `analysed`."""
    names = shared_samples(study.psi, study.expression)
    if len(names) > MAX_SAMPLES:
        raise LimitError(f"The study has {len(names):,} samples; the limit is {MAX_SAMPLES:,}.")

    def leave_out(lost: set[str], reason: str) -> list[str]:
        record.drop("samples", reason, sorted(lost))
        record.notes += [f"Left out, {reason}: {quoted(sorted(lost))}."] if lost else []
        return [name for name in names if name not in lost]

    names = leave_out(
        set(study.psi.columns) ^ set(study.expression.columns), "being in only one of the two tables"
    )
    sheet = pl.DataFrame({"sample": names}) if study.samples is None else study.samples
    join_names(names, sheet["sample"].to_list(), "the PSI table", "the sample sheet")
    names = leave_out(set(names) - set(sheet["sample"]), "not being in the sample sheet")
    for matrix, known in (
        (study.psi, np.isfinite),
        (study.expression, lambda values: np.nan_to_num(values) != 0),
    ):
        measured = known(matrix.select(columns=names).values).sum(axis=0)
        empty = measured <= _EMPTY_SAMPLE * np.median(measured) if names else []
        if np.any(measured):
            names = leave_out({names[place] for place in np.flatnonzero(empty)}, "having almost no values")

    sheet = sheet.filter(pl.col("sample").is_in(names))
    by_number = pl.col("sample").str.replace_all(r"\d+", "0" * 12 + "$0").str.replace_all(r"0*(\d{12})", "$1")
    sheet = sheet.sort(
        *(name for name in ("series", "time") if name in sheet.columns), by_number, "sample", nulls_last=True
    )
    marks = (
        sheet["knockdown"]
        if has_values(sheet, "knockdown")
        else pl.Series([None] * sheet.height, dtype=pl.String)
    )
    analysed = marks.is_null()
    if analysed.sum() < MIN_SAMPLES:  # then the controls are the cohort
        analysed |= marks.str.to_lowercase().eq_missing(CONTROL)
    if analysed.sum() < MIN_SAMPLES:
        apart = "" if analysed.all() else " besides the knock-downs"
        raise InputError(
            f"Too few samples for a network: the study has {analysed.sum()}{apart}, and needs at least {MIN_SAMPLES}. "
            + " ".join(record.notes)
        )
    return sheet.with_columns(analysed=analysed)


def _gene_finder(expression: Matrix) -> Callable[[str], str | None]:
    """From an ID, with or without its version, or a symbol, to the row of the expression table."""

    def unversioned(name: str) -> str:
        return re.sub(VERSIONED_ID, r"\1", name) if "." in name else name

    # Where rows share a symbol, the most expressed comes last and wins.
    order = np.argsort(np.nansum(expression.values, axis=1), kind="stable")
    rows = {
        unversioned(names[row]): expression.rows[row]
        for names in (expression.genes, expression.rows)
        for row in order
    }
    return lambda name: name if name in expression.row_index else rows.get(unversioned(name))


def _regulators(
    study: Study, expression: Matrix, find_gene: Callable[[str], str | None], record: Record
) -> list[str]:
    found = {name: find_gene(name) for name in sorted(study.regulators or expression.rows)}
    rows = sorted({row for row in found.values() if row is not None})
    absent = [name for name, row in found.items() if row is None]
    if len(rows) > MAX_REGULATORS:
        raise LimitError(
            f"{len(rows):,} genes would be candidate regulators; the limit is {MAX_REGULATORS:,}. "
            "List the candidates with --regulators, or choose them with --regulator-terms."
        )
    spellings = {name.lower(): name for name in expression.genes}
    recased = [spellings[name.lower()] for name in absent if name.lower() in spellings]
    case = f" Letter case matters: the table has {quoted(recased)}." if recased else ""
    if not rows:
        raise InputError(
            f"No regulator is in the expression table. The list has {quoted(absent)}; "
            f"the table has {quoted(expression.rows)}.{case}"
        )
    record.drop("regulators", "not in the expression table", absent)
    if absent:
        record.notes.append(
            f"{len(found) - len(absent)} of {len(found)} regulators are in the expression table; "
            f"it lacks {quoted(absent)}.{case}"
        )
    return rows
