"""A table of numbers with named rows, as it lies in its file: what PSI and expression tables share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.layout import header_key
from splicewire.formats.names import date_remark
from splicewire.formats.numbers import looks_numeric
from splicewire.formats.table import TextTable

GENE_NAMES = ("gene_name", "gene_symbol", "symbol", "hgnc_symbol", "mgi_symbol", "external_gene_name", "gene")
# Columns of numbers that describe a row, and are no sample. So do "start" and "end", beside a place.
_PLACES = {"chr", "chrom", "chromosome", "seqname", "seqnames", "strand"}
_DESCRIPTIONS = {
    *("length", "width", "genelength"),
    *("geneid", "entrez", "entrezid", "entrezgene", "entrezgeneid", "description"),
}


@dataclass(frozen=True)
class Grid:
    """Unlike in a Matrix, names may repeat, and the samples may still be the rows."""

    path: Path
    values: np.ndarray
    rows: list[str]
    columns: list[str]
    lines: np.ndarray  # of the rows, or of the columns once turned
    genes: pl.Series | None = None
    events: pl.DataFrame | None = None  # a row of EVENT_COLUMNS, but for `event` and `gene`, for each row
    reads: np.ndarray | None = None
    turned: bool = False
    unnamed: str = ""  # how to name the samples, where the file does not

    def place(self, row: int, column: int) -> str:
        line, name = (column, self.rows[row]) if self.turned else (row, self.columns[column])
        return f"{self.path}, line {self.lines[line]}, column {quoted([name])}"

    def refuse(self, wrong: np.ndarray, problem: str) -> None:
        """Raise for the first cell that is `wrong`. Its value takes the place of {} in `problem`."""
        if wrong.any():
            row, column = divmod(int(wrong.argmax()), wrong.shape[1])
            raise InputError(f"{self.place(row, column)}: {problem.format(f'{self.values[row, column]:g}')}")

    @property
    def can_turn(self) -> bool:
        return not self.turned and self.genes is None and self.events is None

    def turn(self) -> "Grid":
        return Grid(self.path, self.values.T.copy(), self.columns, self.rows, self.lines, turned=True)

    def facing(self, samples: Sequence[str]) -> "Grid":
        """Turned, if more of these samples are among its rows than among its columns."""
        names = set(samples)
        is_turned = self.can_turn and len(names.intersection(self.rows)) > len(
            names.intersection(self.columns)
        )
        return self.turn() if is_turned else self

    def check_names(self, notes: list[str], genes: Sequence[str] = ()) -> None:
        """Refuse repeated samples, and remark on the layout and on `genes` that have become dates."""
        if repeated := [name for name, count in Counter(self.columns).items() if count > 1]:
            raise InputError(
                f"{self.path} has several samples named {quoted(repeated)}. Give each its own name."
            )
        if self.turned:
            notes.append(f"{self.path} has a row for each sample, and was transposed.")
        names = pl.Series(genes, dtype=pl.String)
        if remark := date_remark(names if self.genes is None else pl.concat([names, self.genes])):
            notes.append(f"{self.path}: {remark}")


def read_grid(table: TextTable, ids: Sequence[str], gene_names: Sequence[str], notes: list[str]) -> Grid:
    """Rows are named by the column of `ids`, or else the first. `gene_names` head a column of genes."""
    if not table.cells.height:
        raise InputError(f"{table.path} has a header, but no rows.")
    table.require_whole_rows()
    if _has_row_of_genes(table, gene_names):
        rest = table.rows(slice(1, None))
        genes = pl.Series(table.cells.row(0)[1:], dtype=pl.String, strict=False).replace("NA", None)
        values = rest.numbers(range(1, table.cells.width)).T.copy()
        return Grid(
            table.path, values, table.header[1:], rest.names(0).to_list(), rest.lines, genes, turned=True
        )

    numeric = [table.is_numeric(column) for column in range(table.cells.width)]
    counter = _has_row_numbers(table, numeric)
    labels = [table.find(name) for name in (*ids, *gene_names)]
    first = table.find(*ids)
    if first is None or (numeric[first] and first > counter and not numeric[counter]):
        first = counter if not numeric[counter] else next((one for one in labels if one is not None), counter)
    gene = next((one for one in labels[len(ids) :] if one not in (None, first)), None)
    others = [column for column in range(counter, len(numeric)) if column not in (first, gene)]
    descriptions = (
        _DESCRIPTIONS if _PLACES.isdisjoint(table.keys) else _DESCRIPTIONS | _PLACES | {"start", "end"}
    )
    described = [column for column in others if table.keys[column] in descriptions or column in labels]
    texts = [column for column in others if not numeric[column] and _has_no_number(table, column)]
    samples = sorted(set(others).difference(described, texts))
    if unknown := [table.header[column] for column in texts if column not in described]:
        notes.append(f"{table.path}: left out the columns without numbers, {quoted(unknown)}.")
    if (
        numeric[first]
        and first not in labels
        and table.text(first).str.contains(r"^0?[.,]\d|^\d+[.,]\d\d").any()
    ):
        raise InputError(f"{table.path} opens with a column of measurements. Put the rows' names before it.")
    _check_samples(table, samples, is_named=first in labels or not table.header[first])
    return Grid(
        table.path,
        table.numbers(samples),
        table.names(first).to_list(),
        [table.header[column] for column in samples],
        table.lines,
        None if gene is None else table.text(gene),
    )


def _has_row_of_genes(table: TextTable, gene_names: Sequence[str]) -> bool:
    """Whether this is a transposed table, whose column of genes has become its first row."""
    name = table.cells.to_series(0)[0] or ""
    if header_key(name) not in map(header_key, gene_names) or table.cells.width < 2:
        return False
    return not looks_numeric((str(cell) for cell in table.cells.row(0)[1:] if cell), missing=True)


def _has_row_numbers(table: TextTable, numeric: list[bool]) -> int:
    """1 if the names follow a column in which R or pandas numbered the rows, else 0."""
    return int(
        len(numeric) > 2 and table.keys[0] in ("", "x", "unnamed0", "index") and numeric[0] > numeric[1]
    )


def _has_no_number(table: TextTable, column: int) -> bool:
    return not table.cells.to_series(column).str.contains(r"^[-+]?[\d.,]*\d$").any()


def _check_samples(table: TextTable, samples: list[int], is_named: bool) -> None:
    names = [table.header[column] for column in samples]
    if not names:
        raise InputError(
            f"{table.path} has no column of numbers; it has {quoted(table.header, 8)}. "
            "It needs a column of names, and then a column for each sample."
        )
    if "" in names:
        raise InputError(f"{table.path}: column {samples[names.index('')] + 1} has no name in the header.")
    is_counting = all(name.isdigit() for name in names) and len(set(names)) == len(names)
    if not is_named and not is_counting and all(looks_numeric([name], missing=True) for name in names):
        raise InputError(
            f"{table.path} seems to have no header: it opens with {quoted(table.header)}. "
            "Add a first line that names the samples."
        )
