"""Profiles as Papasaikas et al. (2015) prepared them."""

import numpy as np

from splicewire.glasso.cohort import Cohort, Record
from splicewire.glasso.profiles import Profiles, mostly_measured, require_rows, stacked
from splicewire.model.matrix import Matrix
from splicewire.options.network import NetworkOptions
from splicewire.stats.design import rescaled
from splicewire.stats.impute import impute_neighbours
from splicewire.work import Progress


def paper_profiles(cohort: Cohort, options: NetworkOptions, record: Record, progress: Progress) -> Profiles:
    def varying(matrix: Matrix, what: str) -> Matrix:
        matrix = mostly_measured(matrix.select(columns=cohort.analysed), options.max_missing, what, record)
        passes = (
            np.nanstd(matrix.values, axis=1, ddof=1)
            > options.min_cv * np.nanmean(matrix.values, axis=1) + 1e-12
        )
        return record.keep(matrix, passes, what, f"coefficient of variation not above {options.min_cv:g}")

    genes, events = varying(cohort.linear, "regulators"), varying(cohort.psi, "events")
    require_rows(events, genes, record)
    values = np.vstack(
        [
            impute_neighbours(part.values, options.neighbours, options.threads, progress)
            for part in (genes, events)
        ]
    )
    scaled = rescaled(values - values.mean(axis=1, keepdims=True))
    observed = np.isfinite(np.vstack([genes.values, events.values]))
    return Profiles(stacked(genes, events, values), observed, scaled, scaled, len(genes.rows))
