"""Profiles for the default method: adjusted, above noise, with outliers tamed and samples made independent."""

import numpy as np

from splicewire.errors import InputError
from splicewire.glasso.cohort import Cohort, Record
from splicewire.glasso.profiles import Profiles, mostly_measured, require_rows, stacked
from splicewire.model.matrix import Matrix
from splicewire.options.network import MIN_SAMPLES, NetworkOptions
from splicewire.stats.covariates import nuisance_basis
from splicewire.stats.design import Design, independent_design, learn_design, rescaled
from splicewire.work import Progress

_LOGIT_OFFSET = 0.03
_CLIP = 2.5


def robust_profiles(
    cohort: Cohort, reads: Matrix | None, options: NetworkOptions, record: Record, progress: Progress
) -> Profiles:
    progress(stage := "Filtering and adjusting", 0)
    samples = cohort.samples.filter("analysed")
    nuisance, notes = nuisance_basis(samples, options.adjust)
    record.notes += notes
    plain = independent_design(samples, nuisance)
    if plain.freedom < MIN_SAMPLES - 2:
        raise InputError(
            f"Batches and covariates use up {nuisance.shape[1]} of the {samples.height} samples, which leaves "
            "too few for a network. Merge small batches, or adjust for less."
        )
    genes = _varying(
        cohort.logged.select(cohort.linear.rows, cohort.analysed), "regulators", plain, options, record
    )
    events = _varying(cohort.psi.select(columns=cohort.analysed), "events", plain, options, record)
    if reads is not None:
        events = record.keep(
            events, _above_noise(events, reads, plain), "events", "no more variable than read sampling"
        )
    require_rows(events, genes, record)
    progress(stage, 0.4)

    # The offset keeps PSI of 0 and 1 finite, and treats PSI and 1 - PSI alike.
    odds = np.log((events.values + _LOGIT_OFFSET) / (1 - events.values + _LOGIT_OFFSET))
    values, count = np.vstack([genes.values, odds]), len(genes.rows)
    observed = np.isfinite(values)
    values = np.where(observed, plain.whiten(plain.fill(values)), np.nan)
    tamed = _tamed(values)
    progress(stage, 0.7)
    filled = plain.fill(tamed)
    design = learn_design(samples, nuisance, filled[count:], filled[:count])
    whitened = design.whiten(filled if design.components is None else design.fill(tamed))
    # Shortening a row for its gaps keeps the chance correlation of rows that share gaps at that of whole rows.
    measured = np.maximum(design.freedom - (~observed).sum(axis=1, keepdims=True), 0) / design.freedom

    shown = design.fill(np.vstack([genes.values, events.values]))
    shown[count:] = shown[count:].clip(0, 1)
    adjusted = rescaled(plain.whiten(plain.fill(np.where(observed, shown, np.nan))))
    scaled = rescaled(whitened) * np.sqrt(measured)
    return Profiles(stacked(genes, events, shown), observed, adjusted, scaled, count, design)


def _varying(matrix: Matrix, what: str, design: Design, options: NetworkOptions, record: Record) -> Matrix:
    """The rows that vary after adjustment, in more than their most extreme sample."""
    least = options.min_spread if what == "events" else options.min_expression_spread
    matrix = mostly_measured(matrix, options.max_missing, what, record)
    squares = design.whiten(design.fill(matrix.values)) ** 2
    freedom = design.freedom - np.isnan(matrix.values).sum(axis=1)
    variance = (squares.sum(axis=1) - squares.max(axis=1) * (1 + 1 / design.freedom)) / np.maximum(
        freedom - 1, 1
    )
    return record.keep(matrix, variance > least**2 + 1e-12, what, f"standard deviation not above {least:g}")


def _above_noise(events: Matrix, reads: Matrix, design: Design) -> np.ndarray:
    """Whether each event varies more than binomial sampling explains, by two standard errors."""
    known = [place for place, event in enumerate(events.rows) if event in reads.row_index]
    passes = np.ones(len(events.rows), bool)
    if set(events.columns) <= set(reads.columns):
        psi = events.values[known]
        depth = reads.select((events.rows[place] for place in known), events.columns).values
        depth = np.where(np.isfinite(psi), np.nan_to_num(depth, nan=np.inf).clip(1, 1e6), 0)
        mean = np.nanmean(psi, axis=1)
        statistic = (design.whiten(design.fill(psi)) ** 2 * depth).sum(axis=1) / (mean * (1 - mean))
        freedom = np.maximum(design.freedom - np.isnan(psi).sum(axis=1), 1)
        passes[known] = statistic > freedom + 2 * np.sqrt(2 * freedom)
    return passes


def _tamed(rows: np.ndarray) -> np.ndarray:
    """Pull values in to within _CLIP robust standard deviations of their row's median."""
    ordered, last = np.sort(rows, axis=1), np.isfinite(rows).sum(axis=1, keepdims=True) - 1

    def quantile(share: float) -> np.ndarray:
        ends = [
            np.take_along_axis(ordered, end(share * last).astype(int), axis=1) for end in (np.floor, np.ceil)
        ]
        return (ends[0] + ends[1]) / 2

    spread = np.maximum((quantile(0.84) - quantile(0.16)) / 2, 0.01 * np.nanstd(rows, axis=1, keepdims=True))
    return ((rows - quantile(0.5)) / spread).clip(-_CLIP, _CLIP)
