"""PSI tables: plain, or from rMATS, SUPPA or vast-tools, in one file or several."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.folder import SUMMARY, Folder
from splicewire.formats.grid import GENE_NAMES, Grid, read_grid
from splicewire.formats.rmats import RMATS_NAMES, is_rmats, parse_rmats, rmats_files
from splicewire.formats.scale import ROUNDING, is_percent
from splicewire.formats.structures import STRUCTURE_COLUMNS, SUPPA_NAME, structures_of_names
from splicewire.formats.table import TextTable, read_table
from splicewire.formats.tsv import read_described
from splicewire.formats.vast import is_vast, vast_grid
from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.matrix import Matrix

EVENT_NAMES = ("event", "event_id", "event_name")
_GENES = (*GENE_NAMES, "gene_id")


@dataclass(frozen=True)
class PsiTable:
    """`events` (EVENT_COLUMNS, null where unknown) and `reads` have the rows of `psi`, which is on 0-1."""

    psi: Matrix
    events: pl.DataFrame | None
    reads: Matrix | None
    notes: list[str]


def read_psi(paths: Sequence[Path], samples: Sequence[str] = ()) -> PsiTable:
    """Events x samples from all the files and folders. A table is transposed if `samples` are its rows."""
    notes: list[str] = []
    return psi_table([psi_grid(path, notes).facing(samples) for path in psi_files(paths)], notes)


def psi_files(paths: Sequence[Path]) -> list[Path]:
    """The tables that these stand for: a folder is rMATS's output, or holds a psi.tsv."""
    files: list[Path] = []
    for path in paths:
        inside = (rmats_files(path) or list(path.glob("psi.tsv"))) if path.is_dir() else [path]
        if not inside:
            raise InputError(f"{path} is a folder with neither psi.tsv nor rMATS tables (SE.MATS.JC.txt).")
        files += inside
    if not files:
        raise InputError("No PSI table was given.")
    return list(dict.fromkeys(files))


def psi_grid(path: Path, notes: list[str]) -> Grid:
    # "gene" does not mark the header: in a transposed table it opens the row below.
    table = read_table(path, (*EVENT_NAMES, *RMATS_NAMES, "FullCO"), floats=True)
    if is_rmats(table):
        return _rmats_grid(table)
    if is_vast(table):
        return vast_grid(table)
    if table.find("total_transcripts") is not None:
        raise InputError(
            f"{path} is SUPPA's list of events. Give the .psi file that psiPerEvent makes from it."
        )
    unnamed = ""
    if table.header and re.search(SUPPA_NAME, table.header[0]):
        table = read_table(path, header=False, floats=True)
        table = replace(
            table, header=["event", *(f"unnamed_{place}" for place in range(1, len(table.header)))]
        )
        unnamed = f"{path} has no header. Add a first line with the samples' names."
    return _with_own_results(replace(read_grid(table, EVENT_NAMES, _GENES, notes), unnamed=unnamed))


def psi_table(grids: Sequence[Grid], notes: list[str]) -> PsiTable:
    """Check each grid, and join them by the names of events and samples."""
    grids = [grid for grid in grids if grid.rows]
    if not grids:
        raise InputError("The PSI tables hold no event.")
    unnamed = [grid for grid in grids if grid.unnamed]
    if len({(grid.path.parent, tuple(grid.columns)) for grid in unnamed}) > 1:
        raise InputError(
            f"Tables from different runs can only be joined by sample name. {unnamed[0].unnamed}"
        )
    tables = [_checked(grid, notes) for grid in grids]
    if len(tables) == 1:
        return tables[0]
    psi = _merged([table.psi for table in tables], [grid.path for grid in grids])
    counted = [table.reads for table in tables if table.reads is not None]
    reads = _merged(counted) if len(counted) == len(tables) else None
    events = None
    if described := [table.events for table in tables if table.events is not None]:
        events = _for_rows(pl.concat(described), psi.rows)
    return PsiTable(psi, events, reads, notes)


def _rmats_grid(table: TextTable) -> Grid:
    rmats = parse_rmats(table)
    advice = (
        "rMATS does not name its replicates. Copy the lists that it was given (--b1, --b2) to "
        f"{table.path.with_name('b1.txt')} and b2.txt, or write there each group's sample names in rMATS's "
        "order, with commas between them."
    )
    return Grid(
        table.path,
        rmats.psi.values,
        list(rmats.psi.rows),
        list(rmats.psi.columns),
        table.lines[rmats.rows],
        rmats.events["gene"],
        rmats.events.select(*STRUCTURE_COLUMNS),
        rmats.reads.values if rmats.reads else None,
        unnamed="" if rmats.named else advice,
    )


def _with_own_results(grid: Grid) -> Grid:
    """With the events and reads beside it, if the table is the psi.tsv of one of our result folders."""
    if grid.path.name != "psi.tsv" or not grid.path.with_name(SUMMARY).is_file():
        return grid
    try:
        folder = Folder(grid.path.parent)
    except InputError:  # some other program's summary
        return grid
    files: dict = next((one["files"] for one in folder.sections.values() if "psi.tsv" in one["files"]), {})
    events, reads = (
        read_described(folder.path(name), files[name])
        if files.get(name) and folder.path(name).exists()
        else None
        for name in ("events.tsv", "reads.tsv")
    )
    if isinstance(events, pl.DataFrame):
        grid = replace(grid, events=_for_rows(_as_events(events), grid.rows).select(*STRUCTURE_COLUMNS))
    if (
        isinstance(reads, Matrix)
        and set(grid.rows) <= set(reads.rows)
        and set(grid.columns) <= set(reads.columns)
    ):
        with suppress(InputError):  # repeated names get their own message later
            grid = replace(grid, reads=reads.select(grid.rows, grid.columns).values)
    return grid


def _as_events(events: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([pl.DataFrame(schema=EVENT_COLUMNS), events], how="diagonal_relaxed").select(
        *EVENT_COLUMNS
    )


def _for_rows(events: pl.DataFrame, rows: Sequence[str]) -> pl.DataFrame:
    wanted = pl.DataFrame({"event": rows}, schema={"event": pl.String})
    if events["event"].equals(wanted["event"]):
        return events
    return wanted.join(events.unique("event", keep="first"), on="event", how="left", maintain_order="left")


def _checked(grid: Grid, notes: list[str]) -> PsiTable:
    grid.check_names(notes)
    names = pl.Series(grid.rows, dtype=pl.String)
    if names.str.contains(SUPPA_NAME).all():
        grid.values[grid.values == -1] = np.nan
    values = _fractions(grid, notes)
    if grid.events is None:
        events = _for_rows(structures_of_names(names), grid.rows)
    else:
        events = _as_events(grid.events.with_columns(event=names))
    if grid.genes is not None:
        events = events.with_columns(gene=pl.coalesce(grid.genes, "gene"))
    reads = grid.reads
    if (kept := _without_copies(grid, names)) is not None:
        values, events, reads = values[kept], events[kept], None if reads is None else reads[kept]
    genes = events["gene"].to_list() if events["gene"].count() else []
    labels = tuple(events["event"].to_list()), tuple(grid.columns), tuple(genes)
    return PsiTable(
        Matrix(values, *labels),
        events if events["chrom"].count() else None,
        None if reads is None else Matrix(reads, *labels),
        notes,
    )


def _without_copies(grid: Grid, names: pl.Series) -> np.ndarray | None:
    """The first row of each event, or None if no event is repeated."""
    repeated = names.is_duplicated().arg_true()
    first: dict[str, int] = {}
    for row in repeated:
        other = first.setdefault(grid.rows[row], row)
        if not np.array_equal(grid.values[row], grid.values[other], equal_nan=True):
            lines = "" if grid.turned else f", lines {grid.lines[other]} and {grid.lines[row]}"
            raise InputError(
                f"{grid.path}{lines}: the event {quoted([grid.rows[row]])} is there twice, with different "
                "values. Give each event its own name."
            )
    return names.is_first_distinct().arg_true().to_numpy() if first else None


def _fractions(grid: Grid, notes: list[str]) -> np.ndarray:
    """The values on 0-1. A table is in percent as a whole or not at all."""
    values = grid.values
    grid.refuse(values < 0, "PSI is {}, but it cannot be negative. Write NA for a missing value.")
    if not (values > 1).any():
        return values
    above = values > ROUNDING
    grid.refuse(values > 100 * ROUNDING, "PSI is {}, which is neither a fraction nor a percentage.")
    if not is_percent(values):
        grid.refuse(above, "PSI is {}, but other values lie between 0 and 1. Put all on one scale.")
        return values.clip(max=1)
    # A sample is on the other scale if none of its values exceeds 1 where several of each other sample's do.
    expected = above.mean(axis=1) @ (values > 0) / max(above.any(axis=0).mean(), 1e-9)
    fractional = ~above.any(axis=0) & (expected >= 3)
    if fractional.any():
        raise InputError(
            f"{grid.path}: PSI lies between 0 and 1 in {quoted(np.array(grid.columns)[fractional])}, but is "
            f"in percent in {quoted(np.array(grid.columns)[above.any(axis=0)])}. Put all on one scale."
        )
    notes.append(f"{grid.path} has PSI in percent, which was divided by 100.")
    return (values / 100).clip(max=1)


def _merged(parts: Sequence[Matrix], paths: Sequence[Path] = ()) -> Matrix:
    """All rows and columns of the parts. Given their `paths`, they must agree where they overlap."""
    genes = {row: "" for part in parts for row in part.rows}
    genes.update(
        (row, gene) for part in parts for row, gene in zip(part.rows, part.genes, strict=False) if gene
    )
    rows = {name: place for place, name in enumerate(genes)}
    samples = dict.fromkeys(name for part in parts for name in part.columns)
    columns = {name: place for place, name in enumerate(samples)}
    values = np.full((len(rows), len(columns)), np.nan)
    for place, part in enumerate(parts):
        block = np.ix_([rows[name] for name in part.rows], [columns[name] for name in part.columns])
        if paths and (clash := np.abs(values[block] - part.values) > 1e-9).any():
            row, column = np.argwhere(clash)[0]
            raise InputError(
                f'{paths[place]} and an earlier table give different PSI for "{part.rows[row]}" in '
                f'"{part.columns[column]}". Give each event and sample once: of rMATS, JC or JCEC.'
            )
        values[block] = np.fmax(values[block], part.values)
    return Matrix(values, tuple(rows), tuple(columns), tuple(genes.values()) if any(genes.values()) else ())
