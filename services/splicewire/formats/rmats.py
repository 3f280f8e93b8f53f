"""The tables of rMATS: five types of event, from version 3 on."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError
from splicewire.formats.names import samples_of_files
from splicewire.formats.structures import rmats_structures
from splicewire.formats.table import TextTable, read_table
from splicewire.formats.text import decode, read_bytes
from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.matrix import Matrix

RMATS_NAMES = ("GeneID", "geneSymbol", "strand", "IncLevel1", "IncLevel2", "IncFormLen", "SkipFormLen")
_FLANKS = ("upstreamES", "upstreamEE", "downstreamES", "downstreamEE")
_COORDINATES = {
    "MXE": ("1stExonStart_0base", "1stExonEnd", "2ndExonStart_0base", "2ndExonEnd", *_FLANKS),
    "RI": ("riExonStart_0base", "riExonEnd", *_FLANKS),
    "ASS": ("longExonStart_0base", "longExonEnd", "shortES", "shortEE", "flankingES", "flankingEE"),
    "SE": ("exonStart_0base", "exonEnd", *_FLANKS),
}
_SITES = {"alternative_5": "A5SS", "alternative_3": "A3SS"}
# In a folder, the first of these that is there: junction reads alone are what the other inputs count.
_RESULTS = ("JC", "JunctionCountOnly", "JCEC", "ReadsOnTargetAndJunctionCounts")


@dataclass(frozen=True)
class RmatsTable:
    """One comparison of two groups. All fields have the same events, in the same order.

    Attributes:
        events: EVENT_COLUMNS.
        psi, reads: events x replicates. `reads` is inclusion plus skipping, and None if the file lacks them.
        groups: 1 or 2, for each replicate.
        difference: mean PSI of group 1 minus that of group 2. Like `p` and `fdr`, NaN where the file has none.
        named: whether b1.txt and b2.txt gave the replicates' names.
        table, rows: the file, and each event's row in it, for any further columns.
    """

    events: pl.DataFrame
    psi: Matrix
    reads: Matrix | None
    groups: tuple[int, ...]
    difference: np.ndarray
    p: np.ndarray
    fdr: np.ndarray
    named: bool
    table: TextTable
    rows: np.ndarray


def read_rmats(path: Path) -> RmatsTable:
    return parse_rmats(read_table(path, RMATS_NAMES))


def is_rmats(table: TextTable) -> bool:
    return table.find("IncLevel1", "IJC_SAMPLE_1", "IC_SAMPLE_1", "upstreamES", "flankingES") is not None


def rmats_files(folder: Path) -> list[Path]:
    """One table for each type of event in an output folder of rMATS."""
    found = (sorted(folder.glob(f"*.MATS.{counted}.txt*")) for counted in _RESULTS)
    return next(filter(None, found), [])


def parse_rmats(table: TextTable) -> RmatsTable:
    table.require_whole_rows()
    events = _events(table)
    levels = [_replicates(table, table.require("IncLevel1"))]
    levels += [_replicates(table, column) for column in [table.find("IncLevel2")] if column is not None]
    for group, values in enumerate(levels, 1):
        outside = ((values < 0) | (values > 1)).any(axis=1)
        table.refuse(outside, table.require(f"IncLevel{group}"), "has a PSI that is not between 0 and 1.")
    sizes = [values.shape[1] for values in levels]
    psi, reads = np.hstack(levels), _reads(table, sizes)
    names = _listed_names(table.path.parent, sizes)
    groups = tuple(group for group, size in enumerate(sizes, 1) for _ in range(size))
    unnamed = [f"rmats_b{group}_{place + 1}" for group, size in enumerate(sizes, 1) for place in range(size)]

    # rMATS lists an event once for each gene that holds it. Keep the best covered, whatever the rows' order.
    rank = events.select("event", "gene", total=np.nansum(psi if reads is None else reads, axis=1))
    rank = rank.with_row_index().sort("total", "gene", descending=[True, False], nulls_last=True)
    rows = rank.unique("event", keep="first")["index"].sort().to_numpy()
    events = events[rows]
    labels = tuple(events["event"].to_list()), tuple(names or unnamed), tuple(events["gene"].to_list())

    def statistic(name: str) -> np.ndarray:
        column = table.find(name)
        return np.full(len(rows), np.nan) if column is None else table.numbers([column])[rows, 0]

    return RmatsTable(
        events,
        Matrix(psi[rows], *labels),
        None if reads is None else Matrix(reads[rows], *labels),
        groups,
        statistic("IncLevelDifference"),
        statistic("PValue"),
        statistic("FDR"),
        bool(names),
        table,
        rows,
    )


def _events(table: TextTable) -> pl.DataFrame:
    kinds = (kind for kind, names in _COORDINATES.items() if table.find(names[0], "X" + names[0]) is not None)
    kind = next(kinds, "SE")
    columns = [table.require(name, "X" + name) for name in _COORDINATES[kind]]  # R writes X1stExonEnd
    ends = [table.positions(column) for column in columns]
    for column, values in zip(columns, ends, strict=True):
        table.refuse(values.is_null(), column, "is not a position.")
    strand = table.require("strand")
    table.refuse(~table.names(strand).is_in(["+", "-"]), strand, "is not a strand: + or -.")
    parts = pl.DataFrame(
        {"chrom": table.names(table.require("chr", "chrom")), "strand": table.names(strand)}
    ).with_columns(numbers=pl.concat_list(map(pl.lit, ends)))
    structures = rmats_structures(parts, kind)
    genes = [table.text(column) for column in map(table.find, ("geneSymbol", "GeneID")) if column is not None]
    exons = [
        pl.format("{}-{}", pl.lit(start), pl.lit(end))
        for start, end in zip(ends[::2], ends[1::2], strict=True)
    ]
    prefix = pl.col("type").replace_strict(_SITES, default=kind)
    return structures.with_columns(
        event=pl.concat_str(prefix, "chrom", "strand", *exons, separator=":"),
        gene=pl.coalesce(*genes, pl.lit(None, pl.String)),
    ).select(*EVENT_COLUMNS)


def _replicates(table: TextTable, column: int, size: int | None = None) -> np.ndarray:
    """Events x replicates, from a column of lists such as `0.5,NA,0.7`."""
    cells = table.cells.to_series(column)
    if cells.null_count() == len(cells):  # a run with one group, or without events
        return np.full((len(cells), size or 0), np.nan)
    lists = cells.str.split(",")
    counts = lists.list.len().fill_null(0)
    size = int(counts.mode().max()) if size is None else size  # type: ignore[arg-type]
    damage = "Use the file as rMATS wrote it: spreadsheets take such lists for numbers."
    table.refuse(counts != size, column, f"does not list {size} replicates. {damage}")
    flat = lists.explode().str.strip_chars()
    values = flat.cast(pl.Float64, strict=False)
    wrong = (values.is_null() & (flat != "NA")).to_numpy().reshape(-1, size).any(axis=1)
    table.refuse(wrong, column, f"is not a list of numbers. {damage}")
    return values.to_numpy().reshape(-1, size)


def _reads(table: TextTable, sizes: list[int]) -> np.ndarray | None:
    totals = []
    for group, size in enumerate(sizes, 1):
        columns = [table.find(f"{form}JC_SAMPLE_{group}", f"{form}C_SAMPLE_{group}") for form in "IS"]
        if columns[0] is None or columns[1] is None:
            return None
        totals.append(_replicates(table, columns[0], size) + _replicates(table, columns[1], size))
    return np.hstack(totals)


def _listed_names(folder: Path, sizes: list[int]) -> list[str]:
    """The replicates' names from the lists that rMATS was given, if all of those lie in the folder."""
    lists = {folder / f"b{group}.txt": size for group, size in enumerate(sizes, 1) if size}
    if not all(path.is_file() for path in lists):
        return []
    files: list[str] = []
    for path, size in lists.items():
        listed = [
            name.strip() for name in re.split(r"[,\r\n]", decode(read_bytes(path), path)) if name.strip()
        ]
        if len(listed) != size:
            raise InputError(
                f"{path} lists {len(listed)} samples, but the rMATS table beside it has {size} in that group. "
                "Put there the list that rMATS was given."
            )
        files += listed
    return samples_of_files(files)
