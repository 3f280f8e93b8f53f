"""Tables are polars data frames. This is the one way in for those that callers bring."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from splicewire.errors import InputError, quoted

Schema = Mapping[str, Any]


def as_table(data: Any, what: str, required: Schema, optional: Schema | None = None) -> pl.DataFrame:
    """A polars frame from a polars or pandas frame or a dict of columns, with the named columns cast.

    A required column must be there; other columns are kept as they are. NaN becomes null.
    """
    try:
        if not isinstance(data, pl.DataFrame):
            # NaN, which is not equal to itself, is how pandas marks missing text.
            cells = {str(name): [cell if cell == cell else None for cell in data[name]] for name in data}
            data = pl.DataFrame(cells, strict=False)
        if absent := [name for name in required if name not in data.columns]:
            raise InputError(f"The {what} table lacks {quoted(absent)}; it has {quoted(data.columns, 8)}.")
        kinds = {
            name: kind for name, kind in {**(optional or {}), **required}.items() if name in data.columns
        }
        return data.cast(kinds).fill_nan(None)
    except (TypeError, IndexError, pl.exceptions.PolarsError) as error:
        raise InputError(f"The {what} table cannot be read: {str(error).splitlines()[0]}") from error
