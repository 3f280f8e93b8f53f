"""Expression tables: plain, or from featureCounts, nf-core, vast-tools or in GCT."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.grid import GENE_NAMES, Grid, read_grid
from splicewire.formats.names import samples_of_files
from splicewire.formats.table import TextTable, read_table
from splicewire.model.matrix import Matrix

_IDS = ("gene_id", "ensembl_gene_id", "ensembl_id", "id")
_NAMES = (*GENE_NAMES, "name")
# HTSeq and STAR list the reads that they gave to no gene among the genes.
_UNASSIGNED = r"^(__[a-zA-Z_]+|N_(unmapped|multimapping|noFeature|ambiguous))$"


def read_expression(path: Path, notes: list[str] | None = None, samples: Sequence[str] = ()) -> Matrix:
    """Genes x samples, with the values as they are. The table is transposed if `samples` are its rows."""
    notes = [] if notes is None else notes
    return expression_matrix(expression_grid(path, notes).facing(samples), notes)


def expression_grid(path: Path, notes: list[str]) -> Grid:
    table = read_table(path, (*_IDS, *_NAMES, "description"), floats=True)
    if {"effectivelength", "tpm"} <= set(table.keys):
        raise InputError(
            f"{path} is the quantification of one sample. Give a table of genes by samples, such as "
            "nf-core's salmon.merged.gene_counts.tsv or the result of tximport."
        )
    if table.above and re.fullmatch(r"#1\.[23]", table.above[0][0]):
        table = _gct_body(table, notes)
    if table.keys[:2] == ["name", "description"]:
        return read_grid(table, ["name"], ["description"], notes)
    grid = read_grid(table, _IDS, _NAMES, notes)
    if all(name.endswith((".bam", ".cram", ".sam")) for name in grid.columns):
        return replace(grid, columns=samples_of_files(grid.columns))
    corrected = [place for place, name in enumerate(grid.columns) if re.search("[-.]cRPKM$", name)]
    if corrected:  # vast-tools may put a column of raw counts after each
        names = [grid.columns[place][: -len("-cRPKM")] for place in corrected]
        return replace(grid, values=grid.values.take(corrected, axis=1), columns=names)
    return grid


def expression_matrix(grid: Grid, notes: list[str]) -> Matrix:
    grid.check_names(notes, grid.rows)
    grid.refuse(np.isinf(grid.values), "expression is {}. Add 1 before taking logarithms, or write NA.")
    names = pl.Series(grid.rows, dtype=pl.String)
    kept = ~names.str.contains(_UNASSIGNED).to_numpy()
    if len(repeated := names.is_duplicated().arg_true()):
        kept[_outshone(grid, repeated.to_list())] = False
        notes.append(
            f"{grid.path} has several rows for {quoted(names[repeated].unique().sort())}. "
            "Kept the one with the highest mean for each."
        )
    genes = () if grid.genes is None else tuple(grid.genes.filter(kept).to_list())
    values = grid.values if kept.all() else grid.values[kept]
    return Matrix(values, tuple(names.filter(kept).to_list()), tuple(grid.columns), genes)


def _outshone(grid: Grid, rows: list[int]) -> list[int]:
    """Those rows for which another of the same name is higher. A sum would be wrong for logged values."""
    by_name = np.argsort(grid.columns)

    def level(row: int) -> tuple[float, list[float], str]:
        values = grid.values[row, by_name]
        measured = values[~np.isnan(values)]
        gene = "" if grid.genes is None else grid.genes[row] or ""
        return (
            measured.mean() if len(measured) else -np.inf,
            np.nan_to_num(values, nan=-np.inf).tolist(),
            gene,
        )

    highest = {grid.rows[row]: row for row in sorted(rows, key=level)}
    return sorted(set(rows).difference(highest.values()))


def _gct_body(table: TextTable, notes: list[str]) -> TextTable:
    """Without the further descriptions of rows and samples that GCT 1.3 counts on its second line."""
    sizes = [int(size) for row in table.above[1:2] for size in row if re.fullmatch("[0-9]{1,12}", size)]
    if len(sizes) == 4:
        columns = [
            column
            for column, key in enumerate(table.keys)
            if not 0 < column <= sizes[2] or key in ("name", "symbol", "genesymbol", "genename")
        ]
        header = [table.header[column] for column in columns]
        table = replace(table, header=header, cells=table.cells[:, columns]).rows(slice(sizes[3], None))
    if sizes and sizes[0] != table.cells.height:
        notes.append(
            f"{table.path} declares {sizes[0]:,} genes but holds {table.cells.height:,}. Is it cut short?"
        )
    return table
