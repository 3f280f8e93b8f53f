"""Missing values from the nearest rows."""

import numpy as np

from splicewire.work import Progress, in_threads, silent

_CELLS_AT_ONCE = 2**20


def impute_neighbours(
    values: np.ndarray, neighbours: int = 10, threads: int | None = None, progress: Progress = silent
) -> np.ndarray:
    """Fill each NaN with the mean of the nearest rows' values in that column, as Bioconductor's impute.knn does.

    Distance is the mean squared difference over the columns that two rows share. Where no neighbour has
    a value, the column's mean serves.
    """
    present = ~np.isnan(values)
    known, seen = np.where(present, values, 0.0), present.astype(float)
    column_means = known.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    count = min(neighbours, len(values) - 1)
    others = np.hstack([seen, known**2, -2 * known])

    def fill(rows: np.ndarray) -> np.ndarray:
        shared = seen[rows] @ seen.T
        squares = np.hstack([known[rows] ** 2, seen[rows], known[rows]]) @ others.T
        distance = np.divide(squares, shared, out=np.full_like(squares, np.inf), where=shared > 0)
        distance[np.arange(len(rows)), rows] = np.inf
        nearest = np.argpartition(distance, count - 1, axis=1)[:, :count]
        voters = seen[nearest].sum(axis=1)
        guess = np.where(voters > 0, known[nearest].sum(axis=1) / np.maximum(voters, 1), column_means)
        return np.where(present[rows], known[rows], guess)

    filled = known.copy()
    gapped = np.flatnonzero(~present.all(axis=1))
    step = max(16, _CELLS_AT_ONCE // max(len(values), 1))
    pieces = [gapped[start : start + step] for start in range(0, len(gapped), step)]
    for done, (rows, piece) in enumerate(zip(pieces, in_threads(fill, pieces, threads), strict=True)):
        filled[rows] = piece
        progress("Imputing missing values", (done + 1) / len(pieces))
    return filled
