"""Knock-downs, from tables of changes and from the output of rMATS."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from splicewire.errors import InputError, OptionError, quoted
from splicewire.formats.pairs import read_knockdowns
from splicewire.formats.rmats import read_rmats, rmats_files


def knockdown_files(sources: Sequence[str]) -> list[tuple[str | None, Path]]:
    """Each file, with its depleted gene if it is from rMATS.

    A source is a table; or `GENE=PATH` for a file or output folder of rMATS; or a folder that holds one
    such output folder for each gene, named after it.
    """
    files: list[tuple[str | None, Path]] = []
    for source in sources:
        path = Path(source)
        gene, _, named = source.partition("=")
        if gene and named and not path.exists():
            files += [(gene, file) for file in _one_comparison(Path(named))]
        elif rmats_files(path) or ".MATS." in path.name:
            raise OptionError(
                f"{path} is from rMATS, which does not record the depleted gene. Write GENE={path}."
            )
        elif path.is_dir():
            folders = [folder for folder in sorted(path.iterdir()) if rmats_files(folder)] or [path]
            files += [(folder.name, file) for folder in folders for file in _one_comparison(folder)]
        else:
            files.append((None, path))
    return files


def _one_comparison(path: Path) -> list[Path]:
    found = rmats_files(path) if path.is_dir() else [path]
    if not found:
        raise InputError(f"{path} holds no table of rMATS, such as SE.MATS.JC.txt.")
    if len({re.sub(r"(SE|RI|MXE|A[35]SS)\.MATS\..*", "", file.name) for file in found}) > 1:
        names = quoted(file.name for file in found)
        raise InputError(f"{path} holds several comparisons ({names}). Give each file as GENE=FILE.")
    return found


def read_knockdown_files(
    files: Sequence[tuple[str | None, Path]], control: int | None, notes: list[str] | None = None
) -> pl.DataFrame:
    """KNOCKDOWN_COLUMNS, and the coordinates of rMATS' events. `control` is its group of controls: 1 or 2."""
    if control is None and any(gene for gene, _ in files):
        raise OptionError(
            "Give --control 1 or --control 2: rMATS does not record which group is the control."
        )
    tables = []
    for gene, path in files:
        if gene is None:
            tables.append(read_knockdowns(path, notes))
            continue
        result = read_rmats(path)
        if result.events.height and 2 not in result.groups:
            raise InputError(f"{path} has one group of samples, but a knock-down needs its controls too.")
        change = pl.Series(result.difference if control == 2 else -result.difference, nan_to_null=True)
        tables.append(
            result.events.with_columns(regulator=pl.lit(gene), delta_psi=change).drop_nulls("delta_psi")
        )
    return pl.concat(tables, how="diagonal")
