"""The one reader of tables as people save them: any separator, titles, empty rows, workbooks."""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError, LimitError, quoted
from splicewire.formats.layout import (
    JOIN,
    find_header,
    find_separator,
    first_rows,
    header_key,
    lines_of,
    rows_of,
)
from splicewire.formats.numbers import UnreadableNumberError, looks_numeric, parse_numbers, points_may_group
from splicewire.formats.text import decode, read_bytes
from splicewire.formats.tsv import unescape_text
from splicewire.formats.workbook import WORKBOOK_SIGNATURES, workbook_text

__all__ = ["TextTable", "header_key", "plain_names", "read_table"]

MAX_CELLS = 400_000_000
MAX_COLUMNS = 500_000
_PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?|NA|nan|")


@dataclass(frozen=True)
class TextTable:
    """Cells as trimmed text, null where empty. Columns go by position, since names may repeat."""

    path: Path
    header: list[str]
    cells: pl.DataFrame
    lines: np.ndarray
    short_lines: np.ndarray  # those with fewer cells than the header
    above: tuple[list[str], ...] = ()  # the rows over the header

    @cached_property
    def keys(self) -> list[str]:
        return [header_key(name) for name in self.header]

    def find(self, *names: str) -> int | None:
        """The first column with one of these names, in any letter case."""
        return next((self.keys.index(key) for key in map(header_key, names) if key in self.keys), None)

    def require(self, *names: str) -> int:
        column = self.find(*names)
        if column is None:
            raise InputError(f'{self.path} has no column "{names[0]}"; it has {quoted(self.header, 8)}.')
        return column

    def require_once(self, *columns: int) -> None:
        for column in columns:
            if self.keys.count(self.keys[column]) > 1:
                raise InputError(f'{self.path} has several columns named "{self.header[column]}". Keep one.')

    def require_whole_rows(self) -> None:
        if len(self.short_lines):
            raise InputError(
                f"{self.path}, line {self.short_lines[0]}: fewer cells than the {len(self.header)} of the "
                "header. Is the file cut short? Write NA for a missing value."
            )

    def rows(self, part: slice) -> "TextTable":
        return replace(self, cells=self.cells[part], lines=self.lines[part])

    def error(self, row: int, column: int, problem: str) -> InputError:
        name = f'"{self.header[column][:80]}"' if self.header[column] else column + 1
        return InputError(f"{self.path}, line {self.lines[row]}, column {name}: {problem}")

    def refuse(self, wrong: pl.Series | np.ndarray, column: int, problem: str) -> None:
        """Raise for the first row that is `wrong`. The message opens with its cell."""
        if len(rows := pl.Series(wrong).arg_true()):
            cell = self.cells.to_series(column)[rows[0]]
            raise self.error(
                rows[0], column, f"{'an empty cell' if cell is None else quoted([cell])} {problem}"
            )

    def names(self, column: int) -> pl.Series:
        """Identifiers: never missing, and never numbers."""
        names = self.cells.to_series(column).cast(pl.String)
        if names.has_nulls():
            raise self.error(names.is_null().arg_max() or 0, column, "the name is missing.")
        return plain_names(names)

    def text(self, column: int) -> pl.Series:
        """Optional text, null where empty or `NA`. The fly's genes `na` and `nan` stay."""
        text = self.cells.to_series(column).cast(pl.String)
        return _unescaped(text.replace(["NA", "N/A", "#N/A"], None))

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """Rows x columns of floats, NaN where missing."""
        height, everything = self.cells.height, self.cells.get_columns()
        if not columns or not height:
            return np.empty((height, len(columns)))
        series = [everything[column] for column in columns]
        if texts := [place for place, one in enumerate(series) if one.dtype == pl.String]:
            try:
                flat = parse_numbers(pl.concat([series[place] for place in texts], rechunk=False))
            except UnreadableNumberError as error:
                place, row = divmod(error.place, height)
                raise self.error(row, columns[texts[place]], str(error)) from None
            for place, values in zip(texts, flat.reshape(-1, height), strict=True):
                series[place] = pl.Series(values)
        frame = pl.DataFrame({str(place): one for place, one in enumerate(series)})
        return frame.to_numpy(order="c", writable=True)

    def positions(self, column: int) -> pl.Series:
        """Coordinates on a chromosome, null where missing."""
        values = self.numbers([column])[:, 0]
        self.refuse(
            (values < 0) | (values > 1e12) | (np.floor(values) < values), column, "is not a position."
        )
        return pl.Series(values, nan_to_null=True).cast(pl.Int64)

    def is_numeric(self, column: int) -> bool:
        """Whether most of the column's first values are numbers."""
        values = self.cells.to_series(column)
        return values.dtype != pl.String or looks_numeric(values.drop_nulls().head(50), missing=True)


def read_table(
    path: Path, known: Collection[str] = (), *, header: bool = True, floats: bool = False
) -> TextTable:
    """Read a table. `known` column names help to tell the header from a title above it.

    A header that is one cell short, as R writes it, gets "" as its first name. With `floats`, columns of
    plain numbers after the second may come as Float64, which is faster.
    """
    data = _utf8(path)
    separator = find_separator(data)
    head = first_rows(data, separator, path)
    if not head:
        raise InputError(f"{path} is empty.")
    first = find_header([row for _, row in head], known) if header else -1
    names = list(head[first][1]) if header else []
    body = head[first + 1 :]
    regular = None
    if body and separator != " ":
        numeric = _plain_columns(names, body, known) if floats else [False] * len(body[0][1])
        regular = _regular_cells(data, separator, body[0][0], numeric, path)
    if regular is not None and not _has_idle_rows(regular, names):
        cells, lines = regular, np.arange(regular.height) + body[0][0]
        widths = np.full(cells.height, cells.width)
    else:
        cells, lines, widths = _irregular_cells(data, separator, first, path)

    filled = [place for place, column in enumerate(cells.get_columns()) if column.null_count() < len(lines)]
    if header and len(names) in filled and (widths == len(names) + 1).mean() > 0.5:
        names.insert(0, "")
    if header and filled and filled[-1] >= len(names):
        line = lines[cells.to_series(filled[-1]).is_not_null().arg_max()]
        raise InputError(f"{path}, line {line}: more cells than the {len(names)} that the header names.")
    names += [""] * (cells.width - len(names))
    kept = sorted({*filled, *(column for column, name in enumerate(names) if name)})
    columns = cells.get_columns()
    columns += [
        pl.Series(str(place), [None] * len(lines), pl.String) for place in range(cells.width, len(names))
    ]
    table = TextTable(
        path,
        plain_names(pl.Series([names[column] for column in kept], dtype=pl.String)).to_list(),
        pl.DataFrame([columns[column] for column in kept]),
        lines,
        lines[widths <= max(kept, default=0)],
        tuple(row for _, row in head[: max(first, 0)]),
    )
    if _ends_in_total(table):
        table = replace(table.rows(slice(-1)), short_lines=table.short_lines[table.short_lines != lines[-1]])
    return table


def _ends_in_total(table: TextTable) -> bool:
    """Whether the last row is called a total, and is one: a sample of total RNA may have that name too."""
    if table.cells.height < 3 or not re.fullmatch(r"(?i)(grand )?totals?:?|sum", str(table.cells[-1, 0])):
        return False
    try:
        values = table.numbers([column for column in range(1, len(table.header)) if table.is_numeric(column)])
    except InputError:
        return False
    with np.errstate(all="ignore"):
        given = np.abs(values[-1]) > 0
        return bool(
            given.any() and np.isclose(np.nansum(values[:-1], axis=0), values[-1], rtol=1e-3)[given].all()
        )


def _utf8(path: Path) -> bytes:
    """The file's text, with lines that end in a line feed."""
    data = read_bytes(path)
    text = workbook_text(data, path) if data.startswith(WORKBOOK_SIGNATURES) else decode(data, path)
    if "\0" in text or JOIN in text:
        raise InputError(f"{path} is not a table of text. Save it as UTF-8, with tabs or commas.")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\ufeff", "").replace("\u200b", "").replace("\xa0", " ").encode()


def _plain_columns(
    names: list[str], body: Sequence[tuple[int, list[str]]], known: Collection[str]
) -> list[bool]:
    """The columns after the second that open with plain numbers, and whose names do not make them labels."""
    width, labels = len(body[0][1]), set(map(header_key, known))
    rows = [row for _, row in body[: 20 if width < 1000 else 3] if len(row) == width]
    names = [""] * (width - len(names)) + names
    measured = [place for place in range(1, min(width, 100)) if header_key(names[place]) not in labels]
    sample = [row[place] for row in rows for place in measured if looks_numeric([row[place]])]
    if points_may_group(sample) or any("," in cell for cell in sample):
        return [False] * width  # the cells must decide together what their marks mean
    return [
        place > 1 and header_key(names[place]) not in labels and all(map(_PLAIN_NUMBER.fullmatch, column))
        for place, column in enumerate(zip(*rows, strict=True))
    ]


def _regular_cells(
    data: bytes, separator: str, line: int, plain: list[bool], path: Path
) -> pl.DataFrame | None:
    """The cells at the speed of polars, or None unless each line is one row and all are equally wide."""
    start, end, width = 0, len(data), len(plain)
    for _ in range(line - 1):
        start = data.index(b"\n", start) + 1
    while data[end - 1] == ord("\n"):
        end -= 1
    height = _count(data, "\n", start, end) + 1
    if _count(data, separator, start, end) != height * (width - 1):
        return None
    _check_size(height, width, path)
    for numeric in dict.fromkeys([tuple(plain), (False,) * width]):
        try:
            cells = _parse(data, separator, numeric, skip=line - 1).head(height)
        except pl.exceptions.PolarsError:
            continue
        if cells.height < height:
            return None
        if data.find(b'"', start) >= 0:
            cells = cells.with_columns(pl.col(pl.String).str.replace(r'^\s*"([^"]*)"\s*$', "$1"))
            if cells.select(
                pl.any_horizontal(pl.col(pl.String).str.contains('"', literal=True).any())
            ).item():
                return None
        return _trimmed(cells)
    return None


def _has_idle_rows(cells: pl.DataFrame, names: list[str]) -> bool:
    """Whether some row may be empty, a comment, or the header again."""
    first = cells.to_series(0)
    return first.has_nulls() or bool((first.str.starts_with("#") | first.is_in(names[:1])).any())


def _irregular_cells(
    data: bytes, separator: str, header: int, path: Path
) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    """The cells of the rows after row `header`, with each row's line number and width."""
    rows = rows_of(lines_of(data), separator, path)
    above = [row for _, row in itertools.islice(rows, header + 1)][-1:]
    body = [(line, row) for line, row in rows if row not in above and not _is_comment(row)]
    widths = np.array([row.count(JOIN) + 1 for _, row in body], dtype=int)
    width = int(widths.max(initial=1))
    _check_size(len(body), width, path)
    padded = "".join(
        row + JOIN * (width - count) + "\n" for (_, row), count in zip(body, widths, strict=True)
    )
    cells = _trimmed(_parse(padded.encode(), JOIN, [False] * width))
    return cells, np.array([line for line, _ in body], dtype=int), widths


def _is_comment(row: str) -> bool:
    return row[0] == "#" and (row[1:2] in "# " or JOIN not in row.rstrip())


def _parse(data: bytes, separator: str, numeric: Sequence[bool], skip: int = 0) -> pl.DataFrame:
    return pl.read_csv(
        data,
        separator=separator,
        quote_char=None,
        has_header=False,
        skip_lines=skip,
        schema={str(place): pl.Float64 if flag else pl.String for place, flag in enumerate(numeric)},
        null_values={str(place): "NA" for place, flag in enumerate(numeric) if flag} or None,
        raise_if_empty=False,
    )


def _trimmed(cells: pl.DataFrame) -> pl.DataFrame:
    text = pl.col(pl.String).str.strip_chars()
    return cells.with_columns(pl.when(text != "").then(text))


def _count(data: bytes, mark: str, start: int, end: int) -> int:
    codes, step = np.frombuffer(data, np.uint8)[start:end], 2**18  # several times faster than bytes.count
    return sum(int(np.count_nonzero(codes[at : at + step] == ord(mark))) for at in range(0, len(codes), step))


def _check_size(height: int, width: int, path: Path) -> None:
    if width > MAX_COLUMNS or height * width > MAX_CELLS:
        raise LimitError(
            f"{path} has {height:,} rows of up to {width:,} cells. The limits are {MAX_COLUMNS:,} columns "
            f"and {MAX_CELLS:,} cells. Leave out rows or samples that you do not need."
        )


def plain_names(names: pl.Series) -> pl.Series:
    """Without the apostrophe that guards a formula, and with accents in the form that a keyboard gives."""
    is_ascii = names.str.len_bytes().equals(names.str.len_chars())
    return _unescaped(names if is_ascii else names.str.normalize("NFC"))


def _unescaped(text: pl.Series) -> pl.Series:
    return unescape_text(text) if text.str.starts_with("'").any() else text
