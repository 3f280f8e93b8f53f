"""Making samples as good as independent, and shuffling them in ways that the design allows.

Time points of a series, and samples of a subject, resemble each other. Their covariance is learnt from all
rows together, and undone. What differs from row to row is kept by the null: it exchanges only components
along which rows vary about equally, with random signs.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.stats.covariates import has_values, levels, orthonormal

_BAND_WIDTH = 1.5
_LEAST_UNITS = 8


@dataclass(frozen=True)
class Design:
    """Rows are profiles over the samples.

    Attributes:
        nuisance: samples x q, orthonormal: what is regressed out.
        strata: the samples, or else the components, that may be exchanged share a code.
        units: the samples that a bootstrap draws together share a code.
        components: samples x (samples - q), orthonormal; None where samples are independent.
        weights: one over the standard deviation along each component.
    """

    nuisance: np.ndarray
    strata: np.ndarray
    units: np.ndarray
    components: np.ndarray | None = None
    weights: np.ndarray | None = None

    @property
    def freedom(self) -> int:
        return self.nuisance.shape[0] - self.nuisance.shape[1]

    def whiten(self, rows: np.ndarray) -> np.ndarray:
        """Remove the nuisance and the dependence. Each column still belongs to its sample."""
        if self.components is None:
            return rows - (rows @ self.nuisance) @ self.nuisance.T
        return ((rows @ self.components) * self.weights) @ self.components.T

    def fill(self, rows: np.ndarray) -> np.ndarray:
        """Replace each NaN by what the row's own values predict. No other row has a say, so none gains a link.

        This minimises the whitened sum of squares by conjugate gradients, for all rows at once.
        """
        filled = np.where(np.isnan(rows), np.nanmean(rows, axis=1, keepdims=True), rows)
        gapped = np.flatnonzero(np.isnan(rows).any(axis=1))
        gaps, guess = np.isnan(rows[gapped]), filled[gapped]
        direction = residual = -self.whiten(self.whiten(guess)) * gaps
        size = (residual**2).sum(axis=1, keepdims=True)
        for _ in range(50):
            if not (active := size > 1e-16).any():
                break
            image = self.whiten(self.whiten(direction)) * gaps
            step = active * size / np.maximum((direction * image).sum(axis=1, keepdims=True), 1e-300)
            guess, residual = guess + step * direction, residual - step * image
            size, previous = (residual**2).sum(axis=1, keepdims=True), size
            direction = residual + direction * active * size / np.maximum(previous, 1e-300)
        filled[gapped] = guess
        return filled

    def shuffle(self, rows: np.ndarray, random: np.random.Generator, *, each: bool = False) -> np.ndarray:
        """Whitened rows as they might be by chance: all moved alike, or `each` on its own."""
        shape = (len(rows) if each else 1, len(self.strata))
        order = np.empty(shape, dtype=int)
        order[:, np.argsort(self.strata, kind="stable")] = np.argsort(
            self.strata + random.random(shape), axis=1
        )
        if self.components is None:
            return rescaled(self.whiten(np.take_along_axis(rows, order, axis=1)), rows)
        moved = np.take_along_axis(rows @ self.components, order, axis=1) * random.choice([-1, 1], shape)
        return moved @ self.components.T

    def resample(self, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Whitened rows on a bootstrap draw of the units."""
        count = self.units.max() + 1
        drawn = np.bincount(random.integers(count, size=count), minlength=count)[self.units]
        weight = np.sqrt(drawn[drawn > 0])
        nuisance = orthonormal(self.nuisance[drawn > 0] * weight[:, None])
        weighted = rows[:, drawn > 0] * weight
        return rescaled(weighted - (weighted @ nuisance) @ nuisance.T, rows)


def rescaled(rows: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """Rows of length 1, or of the lengths of `like`. A row of nothing but rounding error becomes zero."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    wanted = 1 if like is None else np.linalg.norm(like, axis=1, keepdims=True)
    return rows * (wanted / np.where(lengths > 1e-9, lengths, np.inf))


def independent_design(samples: pl.DataFrame, nuisance: np.ndarray) -> Design:
    batches = levels(samples["batch"]) if has_values(samples, "batch") else np.zeros(samples.height, int)
    return Design(nuisance, batches, _units(samples))


def learn_design(
    samples: pl.DataFrame, nuisance: np.ndarray, responses: np.ndarray, predictors: np.ndarray
) -> Design:
    """Whiten by the responses' covariance over samples, as generalised least squares would."""
    kernels = _kernels(samples)
    if not kernels:
        return independent_design(samples, nuisance)
    free = np.linalg.eigh(nuisance @ nuisance.T)[1][:, : samples.height - nuisance.shape[1]]
    shapes = np.array([free.T @ kernel @ free for kernel in [np.eye(samples.height), *kernels]])
    fitted = [_covariance(shapes, rescaled(rows @ free)) for rows in (responses, predictors)]
    # The faint ramp fixes a basis where components vary equally, which rounding would otherwise pick.
    ramp = free.T @ (free * np.linspace(0, 1e-5, samples.height)[:, None])
    axes = np.linalg.eigh(fitted[0] + fitted[1] + ramp)[1]
    components = free @ axes
    components *= np.sign(np.random.default_rng(0).normal(size=samples.height) @ components)
    variances = np.array([(axes * (covariance @ axes)).sum(axis=0) for covariance in fitted])
    return Design(nuisance, _bands(np.log(variances).T), _units(samples), components, variances[0] ** -0.5)


def _kernels(samples: pl.DataFrame) -> list[np.ndarray]:
    """The ways in which the sheet says that samples may be alike."""
    groups = [levels(samples[name]) for name in ("subject", "series") if has_values(samples, name)]
    same = [(codes[:, None] == codes).astype(float) for codes in groups if 0 < codes.max() < len(codes) - 1]
    if not has_values(samples, "time"):
        return same
    # Time counts in steps: experimenters sample densely where things change fast.
    step = samples["time"].rank("dense").to_numpy().astype(float)
    gap = np.nan_to_num(np.abs(step[:, None] - step), nan=np.inf)
    np.fill_diagonal(gap, 0)
    lengths = [1.0, *(length for length in (3.0, 9.0, 27.0) if length < np.nanmax(step))]
    curves = [
        gap == 0,
        np.exp(-gap / lengths[-1]),
        *(np.exp(-0.5 * (gap / length) ** 2) for length in lengths),
    ]
    return same + [curve * within for curve in curves for within in [1.0, *same]]


def _covariance(shapes: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The most likely non-negative mixture of `shapes`, by multiplicative updates."""
    count = rows.shape[1]
    # Taking a twentieth of the variance for noise keeps whitening from magnifying rounding in smooth data.
    observed = 0.95 * rows.T @ rows * count / len(rows) + 0.05 * np.eye(count)
    flat = shapes.reshape(len(shapes), -1)
    mixture = np.full(len(shapes), 1 / len(shapes))
    for _ in range(200 if count < 200 else 30):
        inverse = np.linalg.inv((mixture @ flat).reshape(count, count))
        gain = (flat @ (inverse @ observed @ inverse).ravel()) / np.maximum(flat @ inverse.ravel(), 1e-9)
        mixture *= np.maximum(gain, 0) ** 0.8
    return (mixture @ flat).reshape(count, count)


def _bands(log_variances: np.ndarray) -> np.ndarray:
    """Runs of components whose variances lie within _BAND_WIDTH of the run's first."""
    bands, first = np.zeros(len(log_variances), int), 0
    for place in range(1, len(bands)):
        if np.abs(log_variances[place] - log_variances[first]).max() > np.log(_BAND_WIDTH):
            first = place
        bands[place] = first
    return bands


def _units(samples: pl.DataFrame) -> np.ndarray:
    """Whole subjects or series where there are enough of them, or else short runs of time, or else samples."""
    for name in ("subject", "series"):
        if has_values(samples, name) and (codes := levels(samples[name])).max() + 1 >= _LEAST_UNITS:
            return codes
    if has_values(samples, "time"):
        step = levels(samples["time"])
        series = levels(samples["series"]) if has_values(samples, "series") else 0
        for run in (2, 1):
            codes = np.unique(series * samples.height + step // run, return_inverse=True)[1]
            if codes.max() + 1 >= _LEAST_UNITS:
                return codes
    return np.arange(samples.height)
