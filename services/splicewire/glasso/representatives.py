"""One node for each cluster of correlated events within a gene."""

import numpy as np

from splicewire.glasso.profiles import Profiles
from splicewire.work import Progress

_TOP = 10
_ROWS_AT_ONCE = 256


def representatives(profiles: Profiles, threshold: float, *, signed: bool, progress: Progress) -> np.ndarray:
    """For each row, the row that stands for it: the member of its cluster with the strongest links outside it.

    Unless `signed`, events that move in opposite ways cluster too, so that PSI and 1 - PSI are alike.
    """
    rows = profiles.adjusted
    cluster = _clusters(profiles, threshold, signed)
    members = np.flatnonzero(np.bincount(cluster)[cluster] > 1)
    strength = np.zeros(len(rows))
    for start in range(0, len(members), _ROWS_AT_ONCE):
        piece = members[start : start + _ROWS_AT_ONCE]
        outside = np.abs(rows[piece] @ rows.T) * (cluster[piece, None] != cluster)
        top = min(_TOP, len(rows))
        strength[piece] = np.partition(outside, -top, axis=1)[:, -top:].sum(axis=1)
        progress("Choosing representative events", (start + len(piece)) / len(members))
    # Rounding lets the name, and not the last digit, choose between events with the same profile.
    order = np.lexsort((-strength.round(9), cluster))
    best = order[np.searchsorted(cluster[order], cluster)]
    return np.asarray(best)


def _clusters(profiles: Profiles, threshold: float, signed: bool) -> np.ndarray:
    """Connected sets within each gene, each labelled by its first row."""
    cluster = np.arange(len(profiles.adjusted))
    events = profiles.regulators + np.argsort(profiles.gene_codes[profiles.regulators :], kind="stable")
    for gene in np.split(events, np.flatnonzero(np.diff(profiles.gene_codes[events])) + 1):
        if len(gene) > 1:
            correlation = profiles.adjusted[gene] @ profiles.adjusted[gene].T
            joined = ((correlation if signed else np.abs(correlation)) > threshold) | np.eye(
                len(gene), dtype=bool
            )
            while not np.array_equal(
                lowest := np.where(joined, cluster[gene], len(cluster)).min(axis=1), cluster[gene]
            ):
                cluster[gene] = lowest
    return cluster
