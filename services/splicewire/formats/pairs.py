"""Lists of genes, and tables of regulator-event pairs: knock-downs and priors."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.grid import GENE_NAMES
from splicewire.formats.names import date_remark
from splicewire.formats.psi import EVENT_NAMES
from splicewire.formats.scale import ROUNDING, is_percent
from splicewire.formats.table import TextTable, header_key, plain_names, read_table

_REGULATORS = ("regulator", "regulators", "rbp", "rbps", "splicing_factor", "factor", "knockdown")
_LISTED = ("regulator", *GENE_NAMES, "genes", "gene_id", *_REGULATORS, "name", "id", *EVENT_NAMES, "events")
_CHANGES = ("delta_psi", "dpsi", "\u0394psi", "\u0394\u03a8", "psi_change", "psi_difference", "diff_psi")


def read_names(path: Path) -> tuple[str, ...]:
    """The distinct names in a list, with or without a header, further columns and # comments."""
    table = read_table(path, header=False)
    table = replace(
        table, cells=table.cells.select(pl.all().str.replace(r"(^|\s+)#.*", "").replace("", None))
    )
    column, start = _list_header(table)
    if column is None:
        raise InputError(f"{path} lists no name.")
    if table.cells.height == 1 and not start:  # all on one line
        names = pl.Series(table.cells.row(0), dtype=pl.String)
    else:
        names = table.cells.to_series(column)[start:]
    names = plain_names(names.drop_nulls())
    if names.is_empty():
        raise InputError(f"{path} lists no name.")
    _refuse_dates(names, path)
    return tuple(names.unique(maintain_order=True).to_list())


def read_knockdowns(path: Path, notes: list[str] | None = None) -> pl.DataFrame:
    """`regulator`, `event` and `delta_psi` on -1 to 1, for each pair that has a value."""
    table, pairs, column = _read_pairs(path, _CHANGES)
    if pairs.is_empty():
        raise InputError(f"{path} has a header, but no rows.")
    sizes = np.abs(pairs["delta_psi"].to_numpy())
    if is_percent(sizes) or ("%" in table.header[column] and (sizes > 1).any()):
        _refuse_mixed_scales(pairs, path)
        table.refuse(sizes > 100, column, "is no change in PSI, as a fraction or in percent.")
        pairs = pairs.with_columns(pl.col("delta_psi") / 100)
        if notes is not None:
            notes.append(f"{path} has changes in percent, which were divided by 100.")
    else:
        table.refuse(sizes > ROUNDING, column, "is out of range: other changes lie between -1 and 1.")
    return _distinct(table, pairs, column)


def read_priors(path: Path) -> pl.DataFrame:
    """`regulator`, `event` and `weight`, and the event's `chrom`, `start`, `end` and `strand` if given."""
    table, pairs, column = _read_pairs(path, ("weight", "prior", "prior_weight"))
    weights = pairs["weight"].to_numpy()
    table.refuse((weights < 0) | np.isinf(weights), column, "is no weight, which is 0 or more.")
    for name in ("chrom", "start", "end", "strand"):
        if (place := table.find(name, "chr" if name == "chrom" else name)) is not None:
            values = table.positions(place) if name in ("start", "end") else table.text(place)
            pairs = pairs.with_columns(values.alias(name))
    return _distinct(table, pairs, column)


def _list_header(table: TextTable) -> tuple[int | None, int]:
    """The column that holds the names, and the row in which they start."""
    for place, row in enumerate(table.cells.head(10).iter_rows()):
        keys = [header_key(cell) if cell and cell != "Rbp" else "" for cell in row]  # a gene of the fly
        for headed in (keys.index(name) for name in map(header_key, _LISTED) if name in keys):
            if (table.cells.to_series(headed) == row[headed]).sum() == 1:  # not a class, such as "RBP"
                return headed, place + 1
        filled = [cell for cell in row if cell]
        if 2 * len(filled) > len(row) and (len(row) > 1 or " " not in filled[0]):
            break  # no title, so the list has begun
    columns = range(table.cells.width)
    column = next((one for one in columns if not table.is_numeric(one)), next(iter(columns), None))
    # R heads a saved vector with x.
    return column, int(column is not None and table.cells.to_series(column)[0] == "x")


def _read_pairs(path: Path, value_names: Sequence[str]) -> tuple[TextTable, pl.DataFrame, int]:
    table = read_table(path, (*_REGULATORS, *EVENT_NAMES, *value_names))
    regulator, event = table.require(*_REGULATORS), table.require(*EVENT_NAMES)
    value = table.require(*value_names)
    table.require_once(regulator, event, value)
    table.require_whole_rows()
    pairs = pl.DataFrame(
        {
            "regulator": table.names(regulator),
            "event": table.names(event),
            value_names[0]: pl.Series(table.numbers([value])[:, 0], nan_to_null=True),
        }
    )
    _refuse_dates(pairs["regulator"], path)
    return table, pairs, value


def _distinct(table: TextTable, pairs: pl.DataFrame, column: int) -> pl.DataFrame:
    """The pairs that have a value, once each."""
    value = pl.nth(2)
    pair = pl.struct("regulator", "event", value.is_null())
    if pairs.select(pair.is_duplicated().any()).item():
        clash = pairs.select(~pair.is_first_distinct() & pl.struct(pl.nth(0, 1, 2)).is_first_distinct())
        problem = "differs from the value that an earlier row gives this regulator and event. Keep one."
        table.refuse(clash.to_series(), column, problem)
        pairs = pairs.filter(pair.is_first_distinct())
    return pairs.filter(value.is_not_null())


def _refuse_mixed_scales(pairs: pl.DataFrame, path: Path) -> None:
    size = pl.col("delta_psi").abs()
    small = pairs.filter(size > 0).group_by("regulator").agg(is_fraction=(size.max() <= 1) & (pl.len() >= 20))
    if names := small.filter("is_fraction")["regulator"].sort().to_list():
        raise InputError(
            f"{path}: the changes lie between -1 and 1 for {quoted(names)}, but are in percent for other "
            "regulators. Put all on one scale."
        )


def _refuse_dates(genes: pl.Series, path: Path) -> None:
    if remark := date_remark(genes):
        raise InputError(f"{path}: {remark}")
