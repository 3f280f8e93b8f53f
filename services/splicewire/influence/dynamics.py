"""Each group's next value, attributed to its own last one, to other groups and to pushes from outside.

Over a step dt a group keeps rho = exp(-rate * dt) of its value, and closes the rest of the gap to a level that
its sources set: x(t + dt) = rho * x(t) + (1 - rho) * (b . sources(t) + push) + noise. Dividing by the
noise's size makes steps of any length rows of one regression.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from splicewire.influence.timeline import Transitions, runs
from splicewire.stats.attribution import attribute
from splicewire.stats.covariates import orthonormal
from splicewire.work import Progress

_EFFECTS = 7
_ROUNDS = 10
_MOST_PUSHES = 400
_RATES = np.geomspace(1 / 32, 8, 9)  # for each typical step
_MEASUREMENT_SHARES = (0.1, 0.4, 0.7, 1.0)


@dataclass(frozen=True)
class Effects:
    """Targets x sources, over one typical step. A group's own memory is on the diagonal of `influence`."""

    influence: np.ndarray
    sd: np.ndarray
    probability: np.ndarray
    score: np.ndarray


@dataclass(frozen=True)
class Dynamics:
    """Attributes:
    values: time points x groups, standardised, with gaps filled.
    measured: false in the gaps.
    batches: time points x indicators of batches, which are regressed out.
    lag: the typical step.
    rate, measurement: the shared rate of decay for each `lag`; the share of noise that any step has in full.
    """

    values: np.ndarray
    measured: np.ndarray
    batches: np.ndarray
    lag: float
    rate: float = 1.0
    measurement: float = 1.0

    def tuned(self, steps: Transitions) -> "Dynamics":
        """With the rate and the noise under which the groups' own pasts best predict them."""
        if np.ptp(steps.steps) == 0:
            return self
        candidates = [
            Dynamics(self.values, self.measured, self.batches, self.lag, rate, share)
            for rate, share in product(_RATES, _MEASUREMENT_SHARES)
        ]
        return min(candidates, key=lambda candidate: candidate._deviance(steps))

    def fit(self, steps: Transitions, progress: Progress, sources: np.ndarray | None = None) -> Effects:
        """`sources` gives, for each transition, the time point at which the other groups are read."""
        count, groups = self.values.shape[1], np.arange(self.values.shape[1])
        response, gain, _ = self._rows(steps)
        fixed = orthonormal(np.column_stack([gain, self.batches[steps.before], self.batches[steps.after]]))
        own = self.values[steps.before].T
        others = [] if sources is None else [self.values[sources].T]
        predictors = _without(fixed, np.vstack([*others, own, _pushes(steps)]) * gain)
        response, first_own = _without(fixed, response), count * len(others)
        prior = np.ones((count, len(predictors)), np.float32)
        prior[:, first_own : first_own + count] = 0
        prior[:, first_own + count :] = count / (len(predictors) - first_own - count)
        prior[:, :count] = 1 - np.eye(count)
        seen = (self.measured[steps.before] & self.measured[steps.after]).T
        freedom = len(steps) - fixed.shape[1]
        found = attribute(
            response,
            predictors,
            freedom=freedom,
            observed=seen,
            own=first_own + groups,
            prior=prior,
            effects=_EFFECTS,
            background=(0.0,),
            hubs=1.0,
            rounds=_ROUNDS,
            threads=1,
            progress=progress,
        )

        # Back from the estimator's unit vectors to the groups' own scale.
        counts = np.maximum(seen.sum(axis=1, keepdims=True), 1)
        anchor, response = (
            (rows - (rows * seen).sum(axis=1, keepdims=True) / counts) * seen
            for rows in (predictors[first_own + groups], response)
        )
        predictors -= predictors.mean(axis=1, keepdims=True)
        lengths = np.maximum(np.linalg.norm(predictors, axis=1), 1e-9)
        anchor_square = np.maximum((anchor**2).sum(axis=1, keepdims=True), 1e-18)
        memory = (response * anchor).sum(axis=1, keepdims=True) / anchor_square
        scale = np.linalg.norm(response - memory * anchor, axis=1, keepdims=True)
        size, chance = found.effect * scale / lengths, found.probability
        overlap = anchor @ predictors.T
        memory -= (chance * size * overlap).sum(axis=1, keepdims=True) / anchor_square
        free = np.maximum(
            freedom - (~seen).sum(axis=1, keepdims=True) - 1 - chance.sum(axis=1, keepdims=True), 1
        )
        noise = np.maximum((found.residuals**2).sum(axis=1, keepdims=True) * scale**2 / free, 1e-12)
        squares = seen @ (predictors[:count] ** 2).T - overlap[:, :count] ** 2 / anchor_square
        error = np.sqrt(noise / np.maximum(squares, 1e-9))
        size, chance = size[:, :count], chance[:, :count]

        influence, sd = chance * size, np.sqrt(chance * (error**2 + (1 - chance) * size**2))
        influence[groups, groups] = memory[:, 0] + 1 / np.expm1(self.rate)
        sd[groups, groups] = np.sqrt(noise / anchor_square)[:, 0]
        closed = -np.expm1(-self.rate)
        return Effects(influence * closed, sd * closed, chance, chance * np.abs(size) / error)

    def _rows(self, steps: Transitions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Groups x transitions of what decay leaves unexplained; the weight of the sources; the noise's size."""
        kept = np.exp(-self.rate * steps.steps / self.lag)
        gathered = (1 - kept**2) / -np.expm1(-2 * self.rate)
        noise = np.sqrt(self.measurement + (1 - self.measurement) * gathered)
        return (
            (self.values[steps.after].T - kept * self.values[steps.before].T) / noise,
            (1 - kept) / noise,
            noise,
        )

    def _deviance(self, steps: Transitions) -> float:
        response, gain, noise = self._rows(steps)
        fixed = orthonormal(gain[:, None])
        response, own = _without(fixed, response), _without(fixed, self.values[steps.before].T * gain)
        left = (response**2).sum(axis=1) - (response * own).sum(axis=1) ** 2 / ((own**2).sum(axis=1) + 1e-12)
        return float(np.log(np.maximum(left, 1e-9)).mean() + 2 * np.log(noise).mean())


def _pushes(steps: Transitions) -> np.ndarray:
    """Candidate causes from outside: each acts on one series, from its start until some time.

    Without them, a group that the treatment itself moved would be credited to whichever other group moved too.
    """
    series = runs(steps.series)
    pushes = []
    for part in series:
        ends = np.linspace(len(part), 0, min(len(part), max(_MOST_PUSHES // len(series), 2)), endpoint=False)
        for end in np.ceil(ends).astype(int):
            pushes.append(np.zeros(len(steps)))
            pushes[-1][part[:end]] = 1
    return np.array(pushes)


def _without(basis: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """What `basis` leaves of each row. Rounding error becomes zero, so that it is not scaled up to a signal."""
    left = rows - (rows @ basis) @ basis.T
    return left * (np.linalg.norm(left, axis=1, keepdims=True) > 1e-8)
