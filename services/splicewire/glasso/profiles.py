"""The rows that pass the filters, as they are shown and as they are correlated."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from splicewire.errors import InputError
from splicewire.glasso.cohort import Record
from splicewire.glasso.solver.problem import check_nodes
from splicewire.model.matrix import Matrix
from splicewire.stats.design import Design


@dataclass(frozen=True)
class Profiles:
    """Regulator genes come first, then events.

    Attributes:
        shown: PSI and expression with the gaps filled; `observed` is false there.
        adjusted: rows of length 1 whose products are the correlations that edges report.
        scaled: rows of length 1 or less whose products the graphical lasso sees.
    """

    shown: Matrix
    observed: np.ndarray
    adjusted: np.ndarray
    scaled: np.ndarray
    regulators: int
    design: Design | None = None

    @cached_property
    def gene_codes(self) -> np.ndarray:
        """Equal for rows of one gene. A row of an unknown gene has a code of its own."""
        genes = np.array(self.shown.genes)
        return np.where(genes == "", -1 - np.arange(len(genes)), np.unique(genes, return_inverse=True)[1])

    def take(self, rows: np.ndarray) -> "Profiles":
        """These rows, which are in order and include every regulator."""
        shown = self.shown.select(self.shown.rows[row] for row in rows)
        return replace(
            self,
            shown=shown,
            observed=self.observed[rows],
            adjusted=self.adjusted[rows],
            scaled=self.scaled[rows],
        )


def stacked(genes: Matrix, events: Matrix, values: np.ndarray) -> Matrix:
    return Matrix(values, genes.rows + events.rows, events.columns, genes.genes + events.genes)


def mostly_measured(matrix: Matrix, max_missing: float, what: str, record: Record) -> Matrix:
    known = np.isfinite(matrix.values)
    passes = ((~known).mean(axis=1) <= max_missing) & (known.sum(axis=1) >= 3)
    return record.keep(matrix, passes, what, f"over {max_missing:.0%} missing")


def require_rows(events: Matrix, genes: Matrix, record: Record) -> None:
    for matrix, what in ((events, "events"), (genes, "regulators")):
        if not matrix.rows:
            reasons = "; ".join(
                f"{item['count']:,} {item['reason']}" for item in record.dropped if item["what"] == what
            )
            raise InputError(f"No {what} pass the filters ({reasons or 'the table has none'}).")
    # Each gene's events make at least one node, so this can be refused before any pair is compared.
    check_nodes(len(genes.rows) + len({*events.genes} - {""}) + events.genes.count(""))
