"""What each knock-down does to the network's events, from a table or from held-out samples."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from splicewire.errors import InputError, LimitError, quoted
from splicewire.model.events import EVENT_COLUMNS, match_events
from splicewire.model.genes import resolve_genes
from splicewire.model.links import event_hosts, gene_aliases, regulator_nodes
from splicewire.model.matrix import Matrix
from splicewire.model.network import Network
from splicewire.model.study import CONTROL
from splicewire.model.table import as_table
from splicewire.model.validation import KNOCKDOWN_COLUMNS

MAX_CELLS = 30_000_000  # events times knock-downs


class Changes(NamedTuple):
    """`delta` is events x knock-downs; `depletion` is each one's log2 change of its own gene, or NaN."""

    delta: Matrix
    depletion: np.ndarray
    notes: list[str]


def from_table(network: Network, knockdowns: Any, report: Callable[[], None]) -> Changes:
    table = as_table(knockdowns, "knock-downs", KNOCKDOWN_COLUMNS, EVENT_COLUMNS)
    table = table.drop_nulls(list(KNOCKDOWN_COLUMNS))
    if table.is_empty():
        raise InputError("The knock-downs hold no change in PSI.")
    if (wrong := table.filter(pl.col("delta_psi").abs() > 1.001)).height:
        regulator, event, change = wrong.select(*KNOCKDOWN_COLUMNS).row(0)
        raise InputError(
            f'delta_psi must lie between -1 and 1, but "{regulator}" moves "{event}" by {change:g}.'
        )
    table = table.with_columns(regulator=_as_in(network, table["regulator"]))
    events = event_hosts(network)["event"]
    report()
    pairs = table.select(*KNOCKDOWN_COLUMNS).join(match_events(table, events, network.events), on="event")
    if pairs.is_empty() and len(events):
        raise InputError(
            "No event of the knock-downs is in the network. "
            f"They have {quoted(table['event'].unique().sort(), 2)}; "
            f"the network has {quoted(events, 2)}. Events are matched by name, or else by coordinates, "
            "which both must give, on the same assembly."
        )
    report()
    pair = ["regulator", "match"]
    pairs = pairs.filter(pl.col("tier") == pl.col("tier").min().over(pair))
    pairs = pairs.group_by(pair).agg(pl.col("delta_psi").mean().round(12))
    report()
    rows, columns = pairs["match"].unique().sort(), table["regulator"].unique().sort()
    if len(rows) * len(columns) > MAX_CELLS:
        raise LimitError(
            f"{len(rows):,} events x {len(columns):,} knock-downs exceed the limit of {MAX_CELLS:,}."
        )
    values = np.full((len(rows), len(columns)), np.nan)
    values[places(pairs["match"], rows), places(pairs["regulator"], columns)] = pairs["delta_psi"]
    notes = []
    if pairs.height > 100 and np.mean(np.abs(pairs["delta_psi"].to_numpy()) < 0.02) < 0.02:
        notes.append(
            "Nearly every change in the knock-downs is 0.02 or more, as in a list of hits. The tests compare "
            "targets with events that do not respond, so give all measured changes."
        )
    return Changes(Matrix(values, tuple(rows), tuple(columns)), np.full(len(columns), np.nan), notes)


def from_samples(network: Network) -> Changes:
    """Each knock-down sample is set against the controls of its batch, or against all if it has none."""
    psi, design = network.held_out_psi, network.samples
    if psi is None or "knockdown" not in design.columns:
        raise InputError(
            "Give --knockdowns, or mark samples in the `knockdown` column of the network's sample sheet."
        )
    design = design.filter(pl.col("sample").is_in(psi.columns)).drop_nulls("knockdown").sort("sample")
    is_control = (design["knockdown"].str.to_lowercase() == CONTROL).to_numpy()
    if is_control.all() or not is_control.any():
        raise InputError(
            f'The sheet\'s `knockdown` column must mark both depleted genes and "{CONTROL}" samples.'
        )
    batches = (
        design["batch"].fill_null("").to_numpy() if "batch" in design.columns else np.zeros(design.height)
    )
    genes = _as_in(network, design["knockdown"]).to_numpy()
    columns = tuple(sorted(set(genes[~is_control])))

    def contrast(matrix: Matrix) -> np.ndarray:
        values = matrix.select(columns=design["sample"]).values.astype(float)
        for batch, baseline in _baselines(values, batches, is_control).items():
            values[:, batches == batch] -= baseline[:, None]
        return np.column_stack([known_mean(values[:, genes == gene]) for gene in columns])

    psi = psi.select(event for event in event_hosts(network)["event"] if event in psi.row_index)
    depletion = np.full(len(columns), np.nan)
    if (expression := network.held_out_expression) is not None:
        own = resolve_genes(pl.Series(columns), expression.rows, gene_aliases(network))
        changes = contrast(expression)
        for column, gene in enumerate(own):
            if gene is not None:
                depletion[column] = changes[expression.row_index[gene], column]
    return Changes(Matrix(contrast(psi), psi.rows, columns), depletion, [])


def known_mean(values: np.ndarray, axis: int = 1) -> np.ndarray:
    """The mean of what is not NaN, or NaN."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=axis) / np.count_nonzero(~np.isnan(values), axis=axis)


def places(names: pl.Series, among: Any) -> np.ndarray:
    """Where each name stands in a list of distinct names."""
    return names.cast(pl.Enum(list(among))).to_physical().to_numpy().astype(np.int64)


def _baselines(values: np.ndarray, batches: np.ndarray, is_control: np.ndarray) -> dict[Any, np.ndarray]:
    own = {batch: is_control & (batches == batch) for batch in set(batches)}
    return {
        batch: known_mean(values[:, chosen if chosen.any() else is_control]) for batch, chosen in own.items()
    }


def _as_in(network: Network, genes: pl.Series) -> pl.Series:
    """The network's names for the genes that it knows."""
    known = pl.concat([regulator_nodes(network)["regulator"], network.regulation["regulator"]]).unique()
    given = genes.unique()
    return genes.replace(given, resolve_genes(given, known, gene_aliases(network)).fill_null(given))
