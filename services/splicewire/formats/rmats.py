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
        psi, reads: events x replicates. `reads` is inclusion plus skipping: None if the file lacks them,
            and NaN where a spreadsheet has damaged them.
        groups: 1 or 2, for each replicate.
        difference: mean PSI of group 1 minus that of group 2. Like `p` and `fdr`, NaN if not given.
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
    levels = [_levels(table, table.require("IncLevel1")), _levels(table, table.find("IncLevel2"))]
    sizes = [values.shape[1] for values in levels]
    psi, reads = np.hstack(levels), _reads(table, levels)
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


def _split(table: TextTable, column: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Events x replicates from lists such as `0.5,NA,0.7`, and which cells are not `size` numbers."""
    lists = table.text(column).fill_null("NA").str.split(",")
    items = pl.concat([lists.list.get(place, null_on_oob=True) for place in range(size)]).str.strip_chars()
    values = items.cast(pl.Float64, strict=False)
    wrong = (values.is_null() & items.ne_missing("NA")).to_numpy().reshape(size, -1).any(axis=0)
    wrong |= lists.list.len().ne_missing(size).to_numpy()
    return np.where(wrong, np.nan, values.to_numpy().reshape(size, -1)).T, wrong


def _levels(table: TextTable, column: int | None) -> np.ndarray:
    """One group's PSI. A run with a single group leaves the other's column empty."""
    if column is None or not table.cells.to_series(column).count():
        return np.empty((table.cells.height, 0))
    size = max(table.text(column).fill_null("NA").str.count_matches(",", literal=True).mode()) + 1
    values, wrong = _split(table, column, size)
    wrong |= ((values < 0) | (values > 1)).any(axis=1)
    table.refuse(wrong, column, f"is not a list of {size} PSI values. Use the file as rMATS wrote it.")
    return values


def _reads(table: TextTable, levels: list[np.ndarray]) -> np.ndarray | None:
    """Inclusion plus skipping reads, where they give the PSI: Excel turns 1885,1830 into 18,851,830."""
    lengths = [column for column in map(table.find, ("IncFormLen", "SkipFormLen")) if column is not None]
    totals = [np.empty((table.cells.height, 0))]
    for group, psi in enumerate(levels, 1):
        columns = [table.find(f"{form}JC_SAMPLE_{group}", f"{form}C_SAMPLE_{group}") for form in "IS"]
        if not psi.shape[1]:
            continue
        if columns[0] is None or columns[1] is None:
            return None
        inclusion, skipping = (_split(table, column, psi.shape[1])[0] for column in (columns[0], columns[1]))
        with np.errstate(all="ignore"):
            total = inclusion + skipping
            damaged = ~np.isfinite(total) | (inclusion < 0) | (skipping < 0)
            if len(lengths) == 2:
                ratio = np.divide(*table.numbers(lengths).T)[:, None]
                damaged |= np.abs(inclusion / (inclusion + skipping * ratio) - psi) > 0.006
        totals.append(np.where(damaged.any(axis=1, keepdims=True), np.nan, total))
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
                f"{path} lists {len(listed)} samples, but that group has {size} in the table beside it. "
                "Put there the list that rMATS was given."
            )
        files += listed
    return samples_of_files(files)
