"""The one reader of tables as people save them: any separator, titles, empty rows, workbooks."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.numbers import MISSING, UnreadableNumberError, parse_numbers
from splicewire.formats.text import decode, read_bytes

_JOIN = "\x1f"
_SNIFFED_LINES = 200
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def header_key(name: str) -> str:
    """The form in which column names are compared: `Delta PSI` is `deltapsi`."""
    return re.sub(r"[\W_]+", "", name).lower()


@dataclass(frozen=True)
class TextTable:
    """Cells as trimmed text, null where empty. Columns go by position, since names may repeat."""

    path: Path
    header: list[str]
    cells: pl.DataFrame
    lines: np.ndarray
    short_lines: np.ndarray  # those with fewer cells than the header

    def find(self, *names: str) -> int | None:
        """The first column with one of these names, in any letter case."""
        keys = [header_key(name) for name in self.header]
        return next((keys.index(key) for key in map(header_key, names) if key in keys), None)

    def require(self, *names: str) -> int:
        column = self.find(*names)
        if column is None:
            raise InputError(f'{self.path} has no column "{names[0]}"; it has {quoted(self.header, 8)}.')
        return column

    def error(self, row: int, column: int, problem: str) -> InputError:
        return InputError(f'{self.path}, line {self.lines[row]}, column "{self.header[column]}": {problem}')

    def names(self, column: int) -> pl.Series:
        """Identifiers: never missing, and never numbers."""
        names = self.cells.to_series(column)
        if names.has_nulls():
            raise self.error(names.is_null().arg_max() or 0, column, "the name is missing.")
        return names

    def text(self, column: int) -> pl.Series:
        """Optional text, null where empty or `NA`. The fly's genes `na` and `nan` stay."""
        return self.cells.to_series(column).replace({"NA": None, "N/A": None, "#N/A": None})

    def numbers(self, columns: Sequence[int]) -> np.ndarray:
        """Rows x columns of floats, NaN where missing."""
        if not columns:
            return np.empty((self.cells.height, 0))
        try:
            flat = parse_numbers(pl.concat([self.cells.to_series(column) for column in columns]))
        except UnreadableNumberError as error:
            column, row = divmod(error.place, self.cells.height)
            raise self.error(row, columns[column], str(error)) from None
        return np.array(flat.reshape(len(columns), self.cells.height).T, order="C")

    def is_numeric(self, column: int) -> bool:
        """Whether most of the column's first values are numbers."""
        values = self.cells.to_series(column).head(1000).drop_nulls()
        values = values.filter(~values.str.to_lowercase().is_in(MISSING))
        return 2 * values.str.contains(r"^[-+\u2212]?[\d.,\s]+([eE][-+]?\d+)?\s?%?$").sum() >= len(values)


def read_table(path: Path, known: Collection[str] = (), *, header: bool = True) -> TextTable:
    """Read a table. `known` column names help to tell the header from a title above it.

    A header that is one cell short, as R writes it, gets "" as its first name.
    """
    data = read_bytes(path)
    text = _workbook_text(data, path) if data.startswith(_WORKBOOK) else decode(data, path)
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    rows = list(_rows(lines, _separator(lines), path))
    if not rows:
        raise InputError(f"{path} is empty.")
    first = _header_row([row.split(_JOIN) for _, row in rows[:_SNIFFED_LINES]], known) if header else -1
    names = [name.strip() for name in rows[first][1].split(_JOIN)] if header else []
    body = [row for row in rows[first + 1 :] if not (header and row[1] == rows[first][1])]
    numbers = np.array([number for number, _ in body], dtype=int)
    widths = np.array([row.count(_JOIN) + 1 for _, row in body], dtype=int)
    width = max(len(names), widths.max(initial=0))
    schema = {str(column): pl.String for column in range(width)}
    padded = "".join(
        row + _JOIN * (width - count) + "\n" for (_, row), count in zip(body, widths, strict=True)
    )
    cells = pl.read_csv(
        padded.encode(),
        separator=_JOIN,
        quote_char=None,
        has_header=False,
        schema=schema,
        raise_if_empty=False,
    ).select(pl.all().str.strip_chars().replace("", None))
    filled = [column for column, count in enumerate(cells.null_count().row(0)) if count < cells.height]
    if header and body and (widths == len(names) + 1).mean() > 0.5 and len(names) in filled:
        names.insert(0, "")
    if header and filled and filled[-1] >= len(names):
        line = numbers[cells.to_series(filled[-1]).is_not_null().arg_max()]
        raise InputError(f"{path}, line {line}: more cells than the {len(names)} that the header names.")
    names += [""] * (width - len(names))
    kept = sorted({*filled, *(column for column, name in enumerate(names) if name)})
    short = numbers[widths <= max(kept, default=0)]
    return TextTable(path, [names[column] for column in kept], cells[:, kept], numbers, short)


def _rows(lines: Sequence[str], separator: str, path: Path) -> Iterator[tuple[int, str]]:
    """Each row that is not empty, with its line number, and its cells joined by _JOIN."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if separator == " ":
            line = line.strip()
        if '"' in line or separator == " ":
            following = (later for _, later in numbered)  # a quoted cell may go on over several lines
            reader = csv.reader(
                itertools.chain([line], following), delimiter=separator, skipinitialspace=True
            )
            try:
                row = _JOIN.join(next(reader, []))
            except csv.Error:
                raise InputError(f"{path}, line {number}: a quotation mark is never closed.") from None
        else:
            row = line.replace(separator, _JOIN)
        if row.strip():  # Python counts _JOIN as white space
            yield number, row


def _separator(lines: Sequence[str]) -> str:
    """Tab if it splits most lines, or else the mark that splits them into the most cells."""
    sample = list(
        itertools.islice((line for line in lines if line.strip() and line[0] != "#"), _SNIFFED_LINES)
    )
    sample = [re.sub(r'"[^"]*"', "x", line) for line in sample[len(sample) // 3 :]]
    usual = {mark: np.median([line.count(mark) for line in sample] or [0]) for mark in "\t;,|"}
    best = "\t" if usual["\t"] else max(usual, key=lambda mark: usual[mark])
    if best == "," and usual[";"] and all(";" in line for line in lines[:1] + sample):
        return ";"  # the commas are decimal
    if usual[best]:
        return best
    return " " if sample and all(" " in line.strip() for line in sample) else "\t"


def _header_row(rows: list[list[str]], known: Collection[str]) -> int:
    """The first row with the most known names, or else the first that fills over half of the columns."""
    keys = {header_key(name) for name in known}
    counts = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(counts[len(counts) // 3 :]).most_common(1)[0][0]
    wide = [place for place, count in enumerate(counts[:30]) if 2 * count > usual] or [0]
    return max(wide, key=lambda place: len(keys & {header_key(cell) for cell in rows[place]}) if keys else 0)


def _workbook_text(data: bytes, path: Path) -> str:
    """The one sheet that holds a table, as tab-separated text."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except CalamineError as error:
        raise InputError(f"{path} is not a workbook that can be read: {error}") from error
    tables = [sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1]
    if len(tables) > 1:
        names = quoted(sheet.name for sheet in tables)
        raise InputError(
            f"{path} has tables on several sheets ({names}). Save the one you mean as its own file."
        )
    sheet = tables[0] if tables else max(sheets, key=lambda sheet: sheet.height)
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    )
    return text.getvalue()
