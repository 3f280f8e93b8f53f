"""The tests of each regulator's targets: the paper's, the calibrated one, and that of signs."""

from typing import NamedTuple

import numpy as np

from splicewire.validation.calibration import calibrated_p, column_ranks, specific_response, standardised
from splicewire.validation.changes import known_mean


class TargetSet(NamedTuple):
    rows: np.ndarray  # its events
    signs: np.ndarray  # the expected sign of each one's change, or NaN
    own: int  # its regulator's knock-down, or -1


def scaled_effects(sizes: np.ndarray) -> np.ndarray:
    """Absolute changes over each event's root mean square. One knock-down alone gives no scale."""
    if sizes.shape[1] < 2:
        return sizes
    spread = np.sqrt(known_mean(sizes**2))[:, None]
    return (sizes / np.where(spread > 0, spread, 1)).round(12)


def wilcoxon(effects: np.ndarray, sets: list[TargetSet]) -> dict[str, np.ndarray]:
    """One-sided rank-sum tests, by the normal approximation with corrections for ties and continuity."""
    from scipy.special import ndtr

    ranks = column_ranks(effects)
    total = np.count_nonzero(~np.isnan(ranks), axis=0)
    means, counts = _set_means(ranks, sets)
    with np.errstate(divide="ignore", invalid="ignore"):
        auroc = np.where(counts < total, (means - (counts + 1) / 2) / (total - counts), np.nan)
        variance = (
            known_mean((ranks - (total + 1) / 2) ** 2, axis=0) * counts * (total - counts) / (total - 1)
        )
        z = ((auroc - 0.5) * counts * (total - counts) - 0.5) / np.sqrt(variance)
    own, control = _own_and_others(auroc, sets)
    return {"auroc": own, "auroc_control": control, "wilcoxon_p": ndtr(-_own_and_others(z, sets)[0])}


def combined_p(p: np.ndarray) -> float | None:
    """Fisher's method."""
    from scipy.special import chdtrc

    p = p[~np.isnan(p)]
    return float(chdtrc(2 * len(p), -2 * np.log(np.maximum(p, 1e-300)).sum())) if len(p) else None


def calibrated(sizes: np.ndarray, sets: list[TargetSet]) -> dict[str, np.ndarray]:
    return {"p": calibrated_p(*_set_means(specific_response(sizes), sets), _owns(sets))}


def signs(delta: np.ndarray, sets: list[TargetSet]) -> dict[str, np.ndarray]:
    """How often targets move as expected. A change of exactly 0 has no sign."""
    direction = np.where(delta == 0, np.nan, np.sign(delta))
    own, control = _own_and_others((1 + _set_means(direction, sets, signed=True)[0]) / 2, sets)
    p = calibrated_p(*_set_means(standardised(direction), sets, signed=True), _owns(sets))
    return {"sign_agreement": own, "sign_control": control, "sign_p": p}


def _set_means(
    values: np.ndarray, sets: list[TargetSet], signed: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Sets x knock-downs: the mean over each set's measured targets, and their number."""
    means, counts = np.empty((2, len(sets), values.shape[1]))
    for place, targets in enumerate(sets):
        chosen = values[targets.rows] * (targets.signs[:, None] if signed else 1)
        means[place], counts[place] = known_mean(chosen, axis=0), np.count_nonzero(~np.isnan(chosen), axis=0)
    return means, counts


def _owns(sets: list[TargetSet]) -> np.ndarray:
    return np.array([targets.own for targets in sets], dtype=int)


def _own_and_others(values: np.ndarray, sets: list[TargetSet]) -> tuple[np.ndarray, np.ndarray]:
    is_own = _owns(sets)[:, None] == np.arange(values.shape[1])
    return known_mean(np.where(is_own, values, np.nan)), known_mean(np.where(is_own, np.nan, values))
