"""A matrix with named rows and columns."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted


@dataclass(frozen=True, eq=False)
class Matrix:
    """Rows are events, genes or nodes; columns are samples; NaN is missing.

    `genes` is empty, or gives each row's gene: an event's host, or the symbol of a gene ID ("" if unknown).
    """

    values: np.ndarray
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    genes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("rows", "columns", "genes"):
            labels = getattr(self, name)
            object.__setattr__(self, name, tuple("" if one is None else str(one) for one in labels))
        values = np.asarray(self.values, order="C")  # sums round differently in another order
        if values.dtype.kind not in "fiub":
            raise InputError("A matrix must hold numbers only.")
        object.__setattr__(self, "values", values)
        if values.shape != (len(self.rows), len(self.columns)) or len(self.genes) not in (0, len(self.rows)):
            raise InputError(
                f"A matrix of shape {values.shape} has {len(self.rows)} row names, "
                f"{len(self.columns)} column names and {len(self.genes)} genes."
            )
        require_distinct(self.rows, "Rows")
        require_distinct(self.columns, "Columns")

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Matrix)
            and (self.rows, self.columns, self.genes) == (other.rows, other.columns, other.genes)
            and np.array_equal(self.values, other.values, equal_nan=True)
        )

    def __repr__(self) -> str:
        return f"Matrix({len(self.rows):,} rows x {len(self.columns):,} columns)"

    @cached_property
    def row_index(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.rows)}

    def select(self, rows: Iterable[str] | None = None, columns: Iterable[str] | None = None) -> "Matrix":
        """The named rows and columns, in the order given."""
        values, names, samples, genes = self.values, self.rows, self.columns, self.genes
        if rows is not None:
            names = tuple(rows)
            places = [self.row_index[name] for name in names]
            values, genes = values[places], genes and tuple(genes[place] for place in places)
        if columns is not None:
            index = {name: place for place, name in enumerate(samples)}
            samples = tuple(columns)
            values = values.take([index[name] for name in samples], axis=1)
        return Matrix(values, names, samples, genes)


def require_distinct(names: Sequence[str], what: str) -> None:
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"{what} must have distinct names, but these are repeated: {quoted(repeated)}.")


def as_matrix(data: Any, what: str) -> Matrix:
    """A Matrix from a Matrix, a 2-D array, or a pandas or polars data frame.

    A frame's leading text columns are the row names and their genes; a pandas index counts as the first.
    An array's rows are named `what` and a number, and its columns `sample` and a number.
    """
    if isinstance(data, Matrix):
        return data
    try:
        if not hasattr(data, "columns"):
            values = np.asarray(data, dtype=float)
            height, width = values.shape
            rows, columns = (
                [f"{what}{i + 1}" for i in range(height)],
                [f"sample{j + 1}" for j in range(width)],
            )
            return Matrix(values, tuple(rows), tuple(columns))
        names = list(data.columns)
        labels = [list(data.index)] if hasattr(data, "index") and data.index.dtype.kind == "O" else []
        while names and len(labels) < 2 and any(isinstance(cell, str) for cell in data[names[0]]):
            labels.append([cell if isinstance(cell, str) else "" for cell in data[names.pop(0)]])
        labels = labels or [list(getattr(data, "index", range(len(data))))]
        numbers = data[names]
        values = (
            numbers.to_numpy() if isinstance(data, pl.DataFrame) else numbers.to_numpy(float, na_value=np.nan)
        )
        return Matrix(
            values.astype(float), tuple(labels[0]), tuple(names), tuple(labels[1]) if labels[1:] else ()
        )
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} table must be a two-dimensional table of numbers: {error}") from error
