"""Bringing a table to a declared layout."""

import polars as pl

from splicewire.model.table import Schema


def completed(table: pl.DataFrame, columns: Schema) -> pl.DataFrame:
    """With a column of nulls for each of `columns` that it lacks."""
    absent = {name: kind for name, kind in columns.items() if name not in table.columns}
    return pl.concat([table, pl.DataFrame(schema=absent)], how="diagonal") if absent else table


def shaped(table: pl.DataFrame, columns: Schema) -> pl.DataFrame:
    """Exactly `columns`, in their order and types. NaN becomes null."""
    return (
        completed(table, columns)
        .select(pl.col(name).cast(kind) for name, kind in columns.items())
        .fill_nan(None)
    )
