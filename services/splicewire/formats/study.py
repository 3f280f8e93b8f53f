"""All the tables of the network step, read and checked against each other."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from splicewire.errors import InputError, quoted
from splicewire.formats.expression import expression_grid, expression_matrix
from splicewire.formats.grid import Grid
from splicewire.formats.names import samples_of_files
from splicewire.formats.pairs import read_names, read_priors
from splicewire.formats.psi import psi_files, psi_grid, psi_table
from splicewire.formats.sheet import SampleSheet, read_sheet
from splicewire.model.join import join_names, respelled
from splicewire.model.study import Study


def read_study(
    psi: Path | Sequence[Path],
    expression: Path,
    regulators: Path | None = None,
    samples: Path | None = None,
    priors: Path | None = None,
    notes: list[str] | None = None,
) -> Study:
    """Read the tables, whichever way round they lie. Remarks for the user are appended to `notes`."""
    notes = [] if notes is None else notes
    sheet = read_sheet(samples) if samples else None
    candidates = read_names(regulators) if regulators else ()
    pairs = read_priors(priors) if priors else None
    splicing = [psi_grid(path, notes) for path in psi_files([psi] if isinstance(psi, Path) else psi)]
    genes = expression_grid(expression, notes)
    if sheet:
        *splicing, genes = (_named_by(sheet, grid) for grid in (*splicing, genes))
    genes = _upright(genes, splicing, candidates)
    splicing = [grid.facing(genes.columns) for grid in splicing]
    spelling = sheet.design["sample"].to_list() if sheet else genes.columns
    genes, *splicing = (_in_case_of(spelling, grid, notes) for grid in (genes, *splicing))
    events, levels = psi_table(splicing, notes), expression_matrix(genes, notes)

    for grid in splicing:
        if grid.unnamed and set(grid.columns).isdisjoint(levels.columns):
            raise InputError(
                f"The samples of {grid.path} ({quoted(grid.columns)}) are not those of {expression} "
                f"({quoted(levels.columns)}), and are never joined by position. {grid.unnamed}"
            )
    place = str(splicing[0].path) if len(splicing) == 1 else "the PSI tables"
    shared = join_names(events.psi.columns, levels.columns, place, str(expression))
    if sheet:
        join_names(shared, sheet.design["sample"].to_list(), place, str(samples))
    design = sheet.design if sheet else None
    return Study(events.psi, levels, candidates, design, events.events, events.reads, pairs)


def _named_by(sheet: SampleSheet, grid: Grid) -> Grid:
    """With the sheet's names, if the samples are named after the alignment files that it lists."""
    lanes = sheet.lanes.select("sample", "bam").drop_nulls()
    names = dict(zip(samples_of_files(lanes["bam"].to_list()), lanes["sample"], strict=True))
    if set(grid.columns) <= set(names) and set(grid.columns).isdisjoint(sheet.design["sample"]):
        return replace(grid, columns=[names[name] for name in grid.columns])
    return grid


def _in_case_of(samples: Sequence[str], grid: Grid, notes: list[str]) -> Grid:
    """With its samples spelled as in `samples`, where letter case is all that differs, and never matters."""
    spellings = {name.lower(): name for name in samples}
    lowered = [name.lower() for name in grid.columns]
    if len(spellings) < len(samples) or len(set(lowered)) < len(lowered):
        return grid
    columns = [spellings.get(key, name) for key, name in zip(lowered, grid.columns, strict=True)]
    if changed := [name for name, new in zip(grid.columns, columns, strict=True) if name != new]:
        notes.append(f"{grid.path}: matched {quoted(changed)} to samples that differ only in letter case.")
    return replace(grid, columns=columns)


def _upright(genes: Grid, splicing: Sequence[Grid], regulators: Sequence[str]) -> Grid:
    """The expression table with its samples as columns. They are the names that it shares with PSI."""
    columns = [name for grid in splicing for name in grid.columns]
    if not genes.can_turn or not set(columns).isdisjoint(genes.columns):
        return genes.facing(columns)
    if not set(columns).isdisjoint(genes.rows):
        return genes.turn()
    # Rows that share names are samples, unless the events are named after genes and the samples misspelled.
    turnable = [grid for grid in splicing if grid.can_turn]
    turned = genes.facing([name for grid in turnable for name in grid.rows])
    if regulators:
        return turned if set(regulators).isdisjoint(genes.rows) else genes
    is_wide = all(len(grid.columns) > len(grid.rows) for grid in turnable)
    return turned if is_wide and not respelled(columns, genes.columns) else genes
