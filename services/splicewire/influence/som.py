"""A self-organising map, trained in batches so that each pass is two matrix products."""

import math
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from splicewire.work import Progress, silent

_ORDERING_PASSES = 30
_POLISHING_PASSES = 20
_LAST_REACH = 0.25  # in cells; a neighbour then weighs 0.03%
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
    reaches = np.geomspace(max(places.max() / 2, 1), _LAST_REACH, _ORDERING_PASSES)
    neighbourhoods = chain((np.exp(-apart / (2 * reach**2)) for reach in reaches), [None] * _POLISHING_PASSES)
    for done, neighbourhood in enumerate(neighbourhoods):
        progress("Grouping genes", done / (_ORDERING_PASSES + _POLISHING_PASSES))
        cells = _nearest(training, codes)
        if neighbourhood is None:
            _fill_empty(training, cells, codes)
        sums = sum_by_group(training, cells, size)
        sums = sums if neighbourhood is None else neighbourhood @ sums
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


def _fill_empty(rows: np.ndarray, cells: np.ndarray, codes: np.ndarray) -> None:
    """Split the worst cell for each empty one.

    Where genes form distinct clusters, a map strands cells between them while other cells hold two.
    """
    size, width = codes.shape
    empties = np.flatnonzero(np.bincount(cells, minlength=size) == 0)
    if not len(empties):
        return
    offsets = (rows[:, :width] - codes[cells]) * rows[:, width:]
    errors = (offsets**2).sum(axis=1)
    for empty, worst in zip(
        empties, np.argsort(-np.bincount(cells, errors, size), kind="stable"), strict=False
    ):
        if len(members := np.flatnonzero(cells == worst)):
            cells[members[offsets[members] @ offsets[members[errors[members].argmax()]] > 0]] = empty
