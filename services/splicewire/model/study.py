"""The input of the network step."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.errors import InputError
from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.matrix import Matrix, as_matrix, require_distinct
from splicewire.model.table import as_table

CONTROL = "control"
SAMPLE_COLUMNS = {
    "batch": pl.String,
    "subject": pl.String,
    "series": pl.String,
    "time": pl.Float64,
    "knockdown": pl.String,
}
PRIOR_COLUMNS = {"regulator": pl.String, "event": pl.String, "weight": pl.Float64}


def as_samples(samples: object) -> pl.DataFrame:
    """The design of a study, one row for each sample."""
    table = as_table(samples, "samples", {"sample": pl.String}, SAMPLE_COLUMNS)
    require_distinct(table["sample"].to_list(), "Samples")
    return table


@dataclass(frozen=True, eq=False)
class Study:
    """PSI and expression over the same samples, which are joined by name.

    Attributes:
        psi: events x samples, on 0-1.
        expression: genes x samples: counts, TPM-like, or logged.
        regulators: the candidate genes. If there are none, every row of `expression` is one.
        samples: `sample`, any of SAMPLE_COLUMNS, and covariates.
        events: `event`, and any of EVENT_COLUMNS.
        reads: events x samples: how many independent reads each PSI value rests on.
        priors: PRIOR_COLUMNS, and optionally the event's `chrom`, `start`, `end` and `strand`.
    """

    psi: Matrix
    expression: Matrix
    regulators: tuple[str, ...] = ()
    samples: pl.DataFrame | None = None
    events: pl.DataFrame | None = None
    reads: Matrix | None = None
    priors: pl.DataFrame | None = None

    def __post_init__(self) -> None:
        converted = {
            "psi": as_matrix(self.psi, "event"),
            "expression": as_matrix(self.expression, "gene"),
            "regulators": () if self.regulators is None else tuple(map(str, self.regulators)),
        }
        if self.samples is not None:
            converted["samples"] = as_samples(self.samples)
        if self.events is not None:
            converted["events"] = as_table(self.events, "events", {"event": pl.String}, EVENT_COLUMNS)
        if self.reads is not None:
            converted["reads"] = as_matrix(self.reads, "event")
        if self.priors is not None:
            converted["priors"] = as_table(self.priors, "priors", PRIOR_COLUMNS, EVENT_COLUMNS)
        for name, value in converted.items():
            object.__setattr__(self, name, value)
        _refuse(self.psi, (self.psi.values < 0) | (self.psi.values > 1), "PSI must lie between 0 and 1")
        _refuse(self.expression, np.isinf(self.expression.values), "Expression must be finite")


def _refuse(matrix: Matrix, wrong: np.ndarray, rule: str) -> None:
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise InputError(
            f'{rule}, but "{matrix.rows[row]}" is {matrix.values[row, column]:g} in "{matrix.columns[column]}".'
        )
