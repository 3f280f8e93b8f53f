"""The tables of a result folder. Each is described in summary.json, so that it reads back exactly."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import InputError
from splicewire.model.matrix import Matrix

_CELLS_AT_ONCE = 2**23
_TYPES = {"text": pl.String, "integer": pl.Int64, "number": pl.Float64, "boolean": pl.Boolean}

# Text that a spreadsheet would run as a formula, or that would read as missing, gets a leading apostrophe.
_UNSAFE = r"('*(?:[=@].*|[-+].*[-+*/(|!].*|NA))$"


def escape_text(text: Any) -> Any:
    """Protect a polars series or expression of names."""
    return text.str.replace("^" + _UNSAFE, "'$1")


def unescape_text(text: Any) -> Any:
    return text.str.replace("^'" + _UNSAFE, "$1")


def write_table(table: pl.DataFrame, path: Path) -> dict[str, Any]:
    """Write a table, and return its description."""
    _write([table.fill_nan(None)], table.columns, path)
    return {"columns": {name: _type_name(kind) for name, kind in table.schema.items()}}


def write_matrix(matrix: Matrix, rows: str, path: Path) -> dict[str, Any]:
    """Write a matrix whose first column is headed `rows`, and return its description."""
    labels = {rows: pl.Series(matrix.rows, dtype=pl.String)}
    if matrix.genes:
        labels["gene_name" if rows == "gene" else "gene"] = pl.Series(matrix.genes).replace("", None)
    values = matrix.values.view(np.uint8) if matrix.values.dtype == bool else matrix.values
    names, step = pl.DataFrame(labels), max(_CELLS_AT_ONCE // max(len(matrix.columns), 1), 1)

    def block(start: int) -> pl.DataFrame:
        columns = np.asfortranarray(values[start : start + step]).T
        numbers = [pl.Series(str(place), column, nan_to_null=True) for place, column in enumerate(columns)]
        return names.slice(start, step).hstack(numbers)

    _write(map(block, range(0, len(values), step)), [*labels, *matrix.columns], path)
    return {"labels": list(labels), "values": matrix.values.dtype.name}


def read_described(path: Path, description: dict[str, Any]) -> pl.DataFrame | Matrix:
    """Read what `write_table` or `write_matrix` wrote. Columns that a later step added are left out."""
    try:
        cells = pl.read_csv(
            path.read_bytes(), separator="\t", has_header=False, infer_schema=False, null_values="NA"
        )
        header, cells = unescape_text(pl.Series(cells.row(0), dtype=pl.String)).to_list(), cells[1:]
        if "columns" in description:
            return pl.DataFrame(
                _typed(cells.to_series(header.index(name)), kind).alias(name)
                for name, kind in description["columns"].items()
            )
        count = len(description["labels"])
        labels = [tuple(unescape_text(cells.to_series(place))) for place in range(count)]
        numbers = cells[:, count:].cast(pl.Float64).to_numpy().reshape(cells.height, len(header) - count)
        values = numbers.astype(description["values"], order="C")
        return Matrix(values, labels[0], tuple(header[count:]), *labels[1:])
    except (OSError, ValueError, pl.exceptions.PolarsError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{path} is not as it was written ({reason}). Run its step again.") from error


def _write(blocks: Iterable[pl.DataFrame], header: list[str], path: Path) -> None:
    names = escape_text(pl.Series(header, dtype=pl.String)).to_frame().transpose()
    with path.open("wb") as stream:
        escaped = (block.with_columns(escape_text(pl.col(pl.String))) for block in blocks)
        for block in itertools.chain([names], escaped):
            block.write_csv(stream, separator="\t", include_header=False, null_value="NA")


def _type_name(kind: pl.DataType) -> str:
    if kind.is_numeric():
        return "integer" if kind.is_integer() else "number"
    return "boolean" if kind == pl.Boolean else "text"


def _typed(text: pl.Series, kind: str) -> pl.Series:
    if kind == "text":
        return unescape_text(text)
    return text.str.to_lowercase() == "true" if kind == "boolean" else text.cast(_TYPES[kind])
