"""A self-organising map, trained in batches so that each pass is two matrix products."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from splicewire.work import Progress, silent

_PASSES = 30
_LAST_WIDTH = 0.25  # neighbours then weigh 0.03%, so the last passes only polish the cells
_ROWS_PER_CELL = 300  # further rows would hardly move a cell's centre


@dataclass(frozen=True)
class Map:
    """`cells` gives each row's cell; `codes` and `places` give each cell's centre and its row and column."""

    cells: np.ndarray
    codes: np.ndarray
    places: np.ndarray


def fit_map(values: np.ndarray, size: int, seed: int, progress: Progress = silent) -> Map:
    """Group the rows of `values` on a grid of `size` cells. NaN is left out of distances and means."""
    random = np.random.default_rng(seed)
    count, width = values.shape
    # A row is its values and then its mask, so one product serves both parts of a distance or a mean.
    rows = np.hstack([np.nan_to_num(values), ~np.isnan(values)], dtype=np.float32)
    training = rows[random.permutation(count)[: _ROWS_PER_CELL * size]]
    places = grid(size)
    apart = ((places[:, None] - places) ** 2).sum(axis=2)
    codes = training[np.arange(size) % len(training), :width].copy()
    for done, reach in enumerate(np.geomspace(max(places.max() / 3, 1), _LAST_WIDTH, _PASSES)):
        progress("Grouping genes", done / _PASSES)
        sums = np.exp(-apart / (2 * reach**2)) @ sum_by_group(training, _nearest(training, codes), size)
        np.divide(sums[:, :width], sums[:, width:], out=codes, where=sums[:, width:] > 0)
    return Map(_nearest(rows, codes), codes, places)


def grid(size: int) -> np.ndarray:
    """The row and column of each cell of the squarest grid: 72 cells are 8 x 9."""
    return np.column_stack(np.divmod(np.arange(size), math.ceil(math.sqrt(size))))


def sum_by_group(rows: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    ones = np.ones(len(groups), rows.dtype)
    return csr_array((ones, (groups, np.arange(len(groups)))), shape=(size, len(groups))) @ rows


def _nearest(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return (rows @ np.hstack([-2 * codes, codes**2]).T).argmin(axis=1)
