"""The calibrated test: a regulator's targets in its own knock-down, against the same targets in the others.

Ranking the own knock-down among K can give no p below 1/K. So each contrast is turned into a t statistic,
which allows for how much that set of targets moves together, and is ranked among those of all wrong pairings
of a set and a knock-down. Beyond the greatest of them the t distribution's tail goes on.
"""

import numpy as np

from splicewire.validation.changes import known_mean

_PRIOR_FREEDOM = 2  # how many further knock-downs the variance of all sets counts for, beside a set's own
_SETS_FOR_A_MEDIAN = 5


def column_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1 within each column. Ties share theirs, and NaN stays."""
    ranks = np.full(values.shape, np.nan)
    for column in range(values.shape[1]):
        known = ~np.isnan(values[:, column])
        _, level, counts = np.unique(values[known, column], return_inverse=True, return_counts=True)
        ranks[known, column] = (np.cumsum(counts) - (counts - 1) / 2)[level]
    return ranks


def specific_response(sizes: np.ndarray) -> np.ndarray:
    """How much more each event responds to each knock-down than is usual for that event and that knock-down.

    Normal scores within a knock-down remove its strength. A regression on the event's mean score in the other
    knock-downs then removes what responds to everything, in the measure that this knock-down brings it out.
    """
    from scipy.special import ndtri

    known = ~np.isnan(sizes)
    scores = ndtri(column_ranks(sizes) / (known.sum(axis=0) + 1))
    others = known.sum(axis=1, keepdims=True) - 1
    usual = (np.nansum(scores, axis=1, keepdims=True) - scores) / np.maximum(others, 1)
    scores[others[:, 0] < 1] = usual[others[:, 0] < 1] = np.nan
    scores, usual = (part - known_mean(part, axis=0) for part in (scores, usual))
    slope = np.nansum(scores * usual, axis=0) / np.maximum(np.nansum(usual**2, axis=0), 1e-12)
    return standardised(scores - slope * usual)


def standardised(values: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and variance 1; NaN if it does not vary."""
    centred = values - known_mean(values, axis=0)
    spread = np.sqrt(known_mean(centred**2, axis=0))
    return centred / np.where(spread > 1e-9, spread, np.nan)


def calibrated_p(means: np.ndarray, counts: np.ndarray, own: np.ndarray) -> np.ndarray:
    """One-sided p for each set of targets, or NaN where nothing can be compared.

    Args:
        means, counts: sets x knock-downs: the mean standardised score of the targets, and their number.
        own: each set's own knock-down, or -1. Sets without one only add to the null.
    """
    from scipy.special import stdtr

    is_own = own[:, None] == np.arange(means.shape[1])
    known = ~np.isnan(means)
    means = np.where(known, means - _common_response(means), 0)
    wrong = known & ~is_own
    freedom = np.maximum(wrong.sum(axis=1) - 1, 0)
    p = np.full(len(means), np.nan)
    if not freedom.any():
        return p

    # A mean of n scores that correlate at r has variance r + (1 - r) / n.
    counts = np.maximum(counts, 1)
    excess = _weighted(means, wrong * counts)[2][:, 0] - freedom
    capacity = freedom * ((wrong * (counts - 1)).sum(axis=1) / (freedom + 1))
    correlation = np.clip(excess.sum() / max(capacity.sum(), 1), 0, 1)
    precision = 1 / (correlation + (1 - correlation) / counts)
    weight, centre, squares = _weighted(means, wrong * precision)

    # A wrong knock-down is tested as the own one is: against the rest, without itself.
    with np.errstate(divide="ignore", invalid="ignore"):
        rest = weight - wrong * precision
        gap = (means - centre) * weight / rest
        unit = 1 / precision + 1 / rest
        variance = (squares - wrong * gap**2 / unit + _PRIOR_FREEDOM) / (
            freedom[:, None] - wrong + _PRIOR_FREEDOM
        )
        t = np.where(known & (rest > 1e-9), gap / np.sqrt(variance * unit), np.nan)
    null = np.sort(t[wrong & ~np.isnan(t)])
    tested = (is_own & ~np.isnan(t)).any(axis=1)
    observed = t[tested, own[tested]]
    degrees = np.minimum(freedom[tested] + _PRIOR_FREEDOM, freedom.sum())
    tail = stdtr(degrees, -observed)
    beyond = np.minimum(tail / np.maximum(stdtr(degrees, -null[-1]), 1e-300), 1)
    p[tested] = np.maximum(tail, (len(null) - np.searchsorted(null, observed) + beyond) / (len(null) + 1))
    return p


def _common_response(means: np.ndarray) -> np.ndarray:
    """What each knock-down does to any regulator's targets."""
    enough = np.count_nonzero(~np.isnan(means), axis=0) >= _SETS_FOR_A_MEDIAN
    common = np.zeros(means.shape[1])
    if enough.any():
        common[enough] = np.nanmedian(means[:, enough], axis=0)
    return common


def _weighted(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's total weight, mean, and sum of squares about it."""
    total = weights.sum(axis=1, keepdims=True)
    centre = (weights * values).sum(axis=1, keepdims=True) / np.maximum(total, 1e-300)
    return total, centre, (weights * (values - centre) ** 2).sum(axis=1, keepdims=True)
