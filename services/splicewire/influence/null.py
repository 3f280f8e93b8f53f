"""Sources that cannot have acted on their targets, yet keep their own course and their ties to each other."""

import numpy as np

from splicewire.influence.timeline import Transitions, runs

ENOUGH_SERIES = 5


def null_families(steps: Transitions, wanted: int, random: np.random.Generator) -> list[list[np.ndarray]]:
    """Each null gives every transition another time point from which to read the sources.

    Exchanging whole series keeps what all series share, such as a trend. A few series allow few exchanges,
    so shifts in time are then a second family, and a result must stand against both.
    """
    series = runs(steps.series)
    if len(series) >= ENOUGH_SERIES:
        families = [[_exchanged(series, random.permutation(len(series)), 1) for _ in range(wanted)]]
    else:
        order = np.arange(len(series))
        # Running backwards keeps a single series' trend, which a shift would break.
        exchanged = [_exchanged(series, order, turn) for turn in order[1:]] or [np.arange(len(steps))[::-1]]
        shifts = np.unique(np.linspace(0.15, 0.85, wanted) * len(steps) // 1).astype(int)
        families = [exchanged, [np.roll(np.arange(len(steps)), shift) for shift in shifts[shifts > 0]]]
    return [[steps.before[rows] for rows in family] for family in families]


def _exchanged(series: list[np.ndarray], order: np.ndarray, turn: int) -> np.ndarray:
    """Each series takes the one `turn` places on in `order`, stretched to its own length."""
    rows = [np.empty(0, int)] * len(series)
    for taker, giver in zip(order, np.roll(order, -turn), strict=True):
        rows[taker] = series[giver][
            np.linspace(0, len(series[giver]) - 1, len(series[taker])).round().astype(int)
        ]
    return np.concatenate(rows)


def count_above(ascending: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(ascending) - np.searchsorted(ascending, thresholds)
