"""Knock-down comparisons as likelihoods of each event's true response.

The response is one of LEVELS, and all data sets measure the same one. So a change that repeats is taken as
real, which it is, and not as direct, which only binding can show.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.model.matrix import Matrix

SIZES = np.array([0.05, 0.1, 0.2, 0.35, 0.6])
LEVELS = np.concatenate([-SIZES[::-1], [-0.02, 0, 0.02], SIZES])
UP, DOWN = np.arange(8, 13), np.arange(4, -1, -1)  # each in the order of SIZES
CHANGED = np.abs(LEVELS) >= SIZES[0]
USUAL_SIZES = np.array([0.2, 0.3, 0.28, 0.16, 0.06])
USUAL_LEVELS = np.concatenate([0.05 * USUAL_SIZES[::-1], [0.1, 0.7, 0.1], 0.05 * USUAL_SIZES])

_FREEDOM = 20  # of Student's t, whose tails forgive an error that was underestimated
_SPREAD, _FLOOR = 0.28, 0.008  # the width of a level, relative to itself and at least
_SILENT = 0.05  # the chance that one of several data sets misses a response, as another cell type may
_INFLATIONS = (0.8, 1, 1.5, 2.25, 3.5, 6)
_CALIBRATED_EVENTS = 4000
_PRIOR_REPLICATES = 4


def compare_groups(control: Matrix, depleted: Matrix, reads: Matrix | None) -> pl.DataFrame:
    """The splicing evidence in two groups' PSI: each event's change, its standard error, and its reads.

    A replicate's variance is that of sampling, plus a biological part that is estimated across events and
    then moved towards the event's own.
    """
    groups = []
    for psi in (control, depleted):
        depth = np.full(psi.values.shape, np.inf)
        if reads is not None:
            # Unknown reads are many: they are the counts that a spreadsheet took for one large number.
            depth = np.nan_to_num(reads.select(columns=psi.columns).values.astype(float), nan=np.inf)
        seen = ~np.isnan(psi.values) & (depth > 0)
        groups.append((np.where(seen, psi.values, 0), np.where(seen, depth, 0), seen))
    with np.errstate(invalid="ignore", divide="ignore"):
        moments = [_moments(*group) for group in groups]
        mean, unit, sampling, scatter, freedom, weights = map(np.array, zip(*moments, strict=True))
        replicated = freedom > 0
        excess = (
            ((scatter - unit * sampling)[replicated].sum() / unit[replicated].sum())
            if replicated.any()
            else 0.01
        )
        expected = unit * (sampling + max(excess, 0.002))
        surplus = np.where(replicated, freedom * scatter / expected, 0).sum(axis=0)
        ratio = (surplus + _PRIOR_REPLICATES) / (freedom.clip(0).sum(axis=0) + _PRIOR_REPLICATES)
        error = np.sqrt(np.maximum(ratio, 1) * (expected * weights).sum(axis=0))
    totals = np.nan_to_num([group[1].sum(axis=1) for group in groups], posinf=np.nan)
    columns = {
        "change": np.clip(mean[0] - mean[1], -1, 1),
        "error": error,
        "control_reads": totals[0],
        "depleted_reads": totals[1],
    }
    return pl.DataFrame({"event": pl.Series(control.rows, dtype=pl.String), **columns}).fill_nan(None)


def _moments(psi: np.ndarray, depth: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, ...]:
    """A group's mean PSI, p(1 - p), 1 / reads, variance, its degrees of freedom, and sum of squared weights."""
    weights = seen / (1 / depth + 0.01)  # beyond about 100 reads, replicates count alike
    weights /= weights.sum(axis=1, keepdims=True)
    mean, squares = (weights * psi).sum(axis=1), (weights**2).sum(axis=1)
    sampling = np.where(seen, weights**2 / depth, 0).sum(axis=1) / squares
    pull = np.maximum(2 / (depth.sum(axis=1) + 2), 0.005)  # no read of one form does not prove a PSI of 0
    safe = mean + pull * (0.5 - mean)
    scatter = (weights * (psi - mean[:, None]) ** 2).sum(axis=1) / (1 - squares)
    return mean, safe * (1 - safe), sampling, scatter, seen.sum(axis=1) - 1, squares


@dataclass(frozen=True)
class Responses:
    """The data sets' verdict on each event.

    Attributes:
        changes, errors: data sets x events, NaN where missing.
        inflations, strengths: by how much each data set's variances are raised, and the size of its changes
            relative to those of the strongest.
        likelihood: LEVELS x events, up to a factor; all ones for an event that no data set has.
        shares: how common each level is.
    """

    names: tuple[str, ...]
    changes: np.ndarray
    errors: np.ndarray
    inflations: np.ndarray
    strengths: np.ndarray
    likelihood: np.ndarray
    shares: np.ndarray

    @property
    def measured(self) -> np.ndarray:
        return ~np.isnan(self.changes).all(axis=0)

    def mean_change(self) -> np.ndarray:
        weights = np.nan_to_num(1 / (self.inflations[:, None] * self.errors**2 + _FLOOR**2))
        with np.errstate(invalid="ignore"):
            return (weights * np.nan_to_num(self.changes)).sum(axis=0) / weights.sum(axis=0)

    def log_odds(self) -> np.ndarray:
        """That each event changes, by splicing alone."""
        joint = self.shares[:, None] * self.likelihood
        return np.log(joint[CHANGED].sum(axis=0) / joint[~CHANGED].sum(axis=0))


def weigh_responses(names: tuple[str, ...], changes: np.ndarray, errors: np.ndarray) -> Responses:
    """Calibrate each data set's noise and strength, and combine them. A missing error is the usual scatter."""
    seen = ~np.isnan(changes)
    errors = errors.copy()
    for change, error, has in zip(changes, errors, seen, strict=True):
        error[has & np.isnan(error)] = 1.48 * np.median(np.abs(change[has]))
        error[~has] = np.nan
    inflations = np.array([_inflation(*pair) for pair in zip(changes, errors, strict=True)])
    variances = inflations[:, None] * errors**2
    strengths = _strengths(changes, variances)
    silent = _SILENT * (seen.sum(axis=0) > 1)
    logs = np.zeros((len(LEVELS), changes.shape[1]))
    for change, variance, strength, has in zip(changes, variances, strengths, seen, strict=True):
        density = _density(change[has], variance[has], strength)
        logs[:, has] += np.log(density + silent[has] * (density[len(LEVELS) // 2] - density))
    likelihood = np.maximum(np.exp(logs - logs.max(axis=0)), 1e-100)
    shares, _ = _mixture(likelihood[:, seen.any(axis=0)])
    return Responses(names, changes, errors, inflations, strengths, likelihood, shares)


def _density(change: np.ndarray, variance: np.ndarray, strength: float = 1) -> np.ndarray:
    centres = strength * LEVELS[:, None]
    spread = variance + (_SPREAD * centres) ** 2 + _FLOOR**2
    return (1 + (change - centres) ** 2 / (_FREEDOM * spread)) ** (-(_FREEDOM + 1) / 2) / np.sqrt(spread)


def _mixture(likelihood: np.ndarray) -> tuple[np.ndarray, float]:
    """The levels' shares by EM, and the log-likelihood."""
    shares = USUAL_LEVELS
    for _ in range(50):
        counts = shares * (likelihood @ (1 / (shares @ likelihood))) + 10 * USUAL_LEVELS
        shares = counts / counts.sum()
    return shares, float(np.log(shares @ likelihood).sum())


def _inflation(change: np.ndarray, error: np.ndarray) -> float:
    rows = np.flatnonzero(~np.isnan(change))
    sizes, unit = np.abs(change[rows]), error[rows]
    # A table of significant rows only has lost its centre, and what is left would pass for wider noise.
    is_filtered = 2 * (sizes < 0.5 * unit).sum() < ((sizes >= unit) & (sizes < 2 * unit)).sum()
    if len(rows) < 100 or is_filtered:
        return 1
    rows = rows[:: len(rows) // _CALIBRATED_EVENTS + 1]
    return max(_INFLATIONS, key=lambda factor: _mixture(_density(change[rows], factor * error[rows] ** 2))[1])


def _strengths(changes: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """From the variance beyond noise, on the events that each data set shares with each other one."""
    seen = (~np.isnan(changes)).astype(float)
    power = np.nan_to_num(changes**2 - variances) @ seen.T
    usable = (seen @ seen.T >= 100) & (power.T > 0)
    ratios = np.divide(power, power.T, out=np.ones(power.shape), where=usable)
    return np.sqrt(ratios.min(axis=1, initial=1).clip(0.1))
