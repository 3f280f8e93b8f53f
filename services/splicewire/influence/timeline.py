"""From samples to time points, and from time points to the transitions between them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.influence.som import sum_by_group


@dataclass(frozen=True)
class Transitions:
    """Pairs of time points in one series, as their places in a Timeline. They are ordered as it is."""

    before: np.ndarray
    after: np.ndarray
    series: np.ndarray
    steps: np.ndarray

    def __len__(self) -> int:
        return len(self.before)

    def take(self, which: np.ndarray) -> "Transitions":
        return Transitions(self.before[which], self.after[which], self.series[which], self.steps[which])


@dataclass(frozen=True)
class Timeline:
    """The distinct time points, ordered by series and then time. `points` gives each sample's."""

    series: np.ndarray
    times: np.ndarray
    points: np.ndarray

    @classmethod
    def of(cls, samples: pl.DataFrame) -> "Timeline":
        series = samples["series"].rank("dense").to_numpy() - 1
        distinct, points = np.unique(np.column_stack([series, samples["time"]]), axis=0, return_inverse=True)
        return cls(distinct[:, 0].astype(int), distinct[:, 1], points)

    def average(self, values: np.ndarray) -> np.ndarray:
        """Time points x groups, from groups x samples: the mean of the replicates that were measured."""
        return mean_by_group(values.T, self.points, len(self.times))

    def transitions(self, lag: float | None = None) -> Transitions:
        """Consecutive points, or else all pairs that are `lag` apart."""
        before = np.arange(len(self.times))
        after = before + 1
        if lag is not None:
            for part in self.parts():
                after[part] = part[0] + np.searchsorted(self.times[part], self.times[part] + lag * (1 - 1e-6))
        before, after = before[after < len(after)], after[after < len(after)]
        # Rounded, so that 0.3 - 0.2 and 0.2 - 0.1 are one step.
        steps = np.array([float(f"{step:.9g}") for step in self.times[after] - self.times[before]])
        usable = self.series[before] == self.series[after]
        if lag is not None:
            usable &= np.isclose(steps, lag, atol=0)
        return Transitions(before, after, self.series[before], steps).take(usable)

    def parts(self) -> list[np.ndarray]:
        return runs(self.series)

    def interpolate(self, values: np.ndarray) -> np.ndarray:
        """Fill gaps from the same series' nearest times, as far as the group remembers its last value."""
        means = np.nanmean(values, axis=0)
        centred, steps = np.nan_to_num(values - means), self.transitions()
        before, after = centred[steps.before], centred[steps.after]
        spread = np.sqrt(
            ((before * (after != 0)) ** 2).sum(axis=0) * ((after * (before != 0)) ** 2).sum(axis=0)
        )
        memory = np.maximum((before * after).sum(axis=0), 0) / np.maximum(spread, 1e-300)
        for part in self.parts():
            seen = ~np.isnan(values[part])
            for group in np.flatnonzero(seen.any(axis=0) & ~seen.all(axis=0)):
                known = part[seen[:, group]]
                line = np.interp(self.times[part], self.times[known], centred[known, group])
                centred[part, group] = memory[group] * line
        return np.where(np.isnan(values), centred + means, values)


def runs(labels: np.ndarray) -> list[np.ndarray]:
    """The places of each run of equal labels."""
    return np.split(np.arange(len(labels)), np.flatnonzero(np.diff(labels)) + 1)


def mean_by_group(rows: np.ndarray, groups: np.ndarray, size: int) -> np.ndarray:
    """Each group's mean row, over the values that are not NaN."""
    counts = sum_by_group((~np.isnan(rows)).astype(float), groups, size)
    return sum_by_group(np.nan_to_num(rows), groups, size) / np.where(counts > 0, counts, np.nan)
