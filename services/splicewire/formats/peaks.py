"""Intervals on a genome: BED and narrowPeak."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError
from splicewire.formats.table import TextTable, read_table

_STRANDS = ["+", "-", "."]
_STRAND = 5


def read_peaks(path: Path) -> pl.DataFrame:
    """`chrom`, `start` and `end` (1-based), `strand` and `height` of each distinct row.

    The height is narrowPeak's signal, since eCLIP's scores are only 200 or 1000, or else BED's score.
    """
    table = _intervals(read_table(path, header=False))
    cells, width = table.cells, table.cells.width
    start, end = table.positions(1), table.positions(2)
    for column, values in [(1, start), (2, end)]:
        table.refuse(values.is_null() | (values >= 2**32 - 1), column, "is not a position.")
    table.refuse(end < start, 2, "lies before the interval's start.")

    # The reader leaves out empty columns, and some callers leave out the name.
    stranded = (
        column for column in range(3, min(width, _STRAND + 1)) if table.text(column).is_in(["+", "-"]).any()
    )
    column = next(stranded, _STRAND)
    strand = pl.repeat(".", cells.height, eager=True)
    if column < width:
        strand = table.text(column).fill_null(".").replace("*", ".")
        table.refuse(~strand.is_in(_STRANDS), column, "is not a strand: +, - or a dot.")
    height = np.full(cells.height, np.nan)
    for scored in (column + 1, min(column, width) - 1):
        if (
            3 <= scored < width
            and table.is_numeric(scored)
            and not _is_thick_start(table, scored, start, end)
        ):
            height = table.numbers([scored])[:, 0]
            height[np.isinf(height)] = height[np.isfinite(height)].max(initial=1)
            if len(np.unique(height)) > 1:
                break
    peaks = pl.DataFrame(
        {"chrom": table.names(0), "start": start + 1, "end": end, "strand": strand, "height": height}
    ).with_columns(end=pl.max_horizontal("start", "end"), height=pl.col("height").fill_nan(None))
    return peaks.filter(cells.select(pl.struct(pl.all()).is_first_distinct()).to_series())


def _intervals(table: TextTable) -> TextTable:
    """Without `track`, `browser` and comment lines, and a header."""
    cells = table.cells
    kept = ~cells.to_series(0).str.contains(r"^(#|track\b|browser\b)").fill_null(False).to_numpy()
    if cells.width >= 3 and kept.any() and not (cells[int(kept.argmax()), 1] or "0")[0].isdigit():
        kept[kept.argmax()] = False
    if cells.width < 3 or not kept.any():
        raise InputError(
            f"{table.path} holds no intervals. Give BED or narrowPeak: chromosome, start, end, ..."
        )
    return replace(table, cells=cells.filter(kept), lines=table.lines[kept])


def _is_thick_start(table: TextTable, column: int, start: pl.Series, end: pl.Series) -> bool:
    """Whether a column holds coordinates, as the seventh of BED12 does."""
    values = table.numbers([column])[:, 0]
    return bool(((values >= start.to_numpy()) & (values <= end.to_numpy())).mean() > 0.9)
