"""Each group's next value, attributed to its own last one, to other groups and to pushes from outside.

Over a step dt a group keeps rho = exp(-rate * dt) of its value, and takes the rest from its sources:

    x(t + dt) = rho * x(t) + (1 - rho) * (b . sources(t) + push) + noise

Dividing by the noise's size makes steps of any length rows of one regression.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np

from splicewire.influence.timeline import Transitions, runs
from splicewire.stats.attribution import Attribution, attribute
from splicewire.stats.covariates import orthonormal
from splicewire.stats.design import rescaled
from splicewire.work import Progress

_EFFECTS = 7
_ROUNDS = 10
_MOST_PUSHES = 400
_TOLERATED_UNREST = 1.25  # a treatment that moves many groups raises it about this far
_MOST_PATTERNS = 5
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
    """The groups' courses, and how steps of different lengths are put on one footing.

    Attributes:
        values: time points x groups, standardised, with gaps filled.
        measured: false in the gaps.
        batches: time points x directions among batches, which are regressed out.
        lag: the typical step.
        rate: the decay over one `lag`. Each group's own last value corrects for its own rate.
        measurement: the share of the noise that does not depend on the step's length.
        unrest: for each time point, a factor on the noise of the transition that starts there.
        patterns: each row weights the groups by their share in a noise that many of them have in common.
    """

    values: np.ndarray
    measured: np.ndarray
    batches: np.ndarray
    lag: float
    rate: float = 1.0
    measurement: float = 1.0
    unrest: np.ndarray | None = None
    patterns: np.ndarray | None = None

    def tuned(self, steps: Transitions) -> "Dynamics":
        """With the rate and the noise under which the groups' own pasts best predict them."""
        best = self
        if np.ptp(steps.steps) > 0:
            grid = product(_RATES, _MEASUREMENT_SHARES)
            candidates = (replace(self, rate=rate, measurement=share) for rate, share in grid)
            best = min(candidates, key=lambda candidate: candidate._deviance(steps))
        unrest = np.ones(len(self.values))
        unrest[steps.before] = _unrest(best._surprises(steps), self._seen(steps))
        best = replace(best, unrest=unrest)
        return replace(
            best,
            patterns=_shared_noise(best._surprises(steps) * self._seen(steps), self.values[steps.before].T),
        )

    def fit(self, steps: Transitions, sources: np.ndarray | None, progress: Progress) -> Effects:
        """For a null, `sources` gives each transition another time point at which to read the other groups."""
        count, groups = self.values.shape[1], np.arange(self.values.shape[1])
        response, gain, _ = self._rows(steps)
        own, pushes = self.values[steps.before].T, _pushes(steps)
        nuisance = [gain, self.batches[steps.before], self.batches[steps.after]]
        if self.patterns is not None:
            nuisance += [rescaled(self.patterns @ rows).T for rows in (own * gain, response)]
        fixed = orthonormal(np.column_stack(nuisance))
        others = [] if sources is None else [self.values[sources].T]
        predictors = _without(fixed, np.vstack([*others, own, pushes]) * gain)
        response, first_own = _without(fixed, response), count * len(others)
        prior = np.zeros((count, len(predictors)), np.float32)
        prior[:, :count], prior[:, -len(pushes) :] = 1 - np.eye(count), count / len(pushes)
        freedom = len(steps) - fixed.shape[1]
        seen = self._seen(steps)
        found = attribute(
            response,
            predictors,
            freedom=freedom,
            observed=seen,
            own=first_own + groups,
            prior=prior,
            hubs=1.0,
            rounds=_ROUNDS,
            effects=_EFFECTS,
            background=(0.0,),
            threads=1,
            progress=progress,
        )
        size, error, memory, memory_error = _coefficients(
            found, response, predictors, predictors[first_own + groups], seen, freedom
        )
        chance, closed = found.probability[:, :count], -np.expm1(-self.rate)
        influence = closed * chance * size
        sd = closed * np.sqrt(chance * (error**2 + (1 - chance) * size**2))
        influence[groups, groups], sd[groups, groups] = 1 - closed + closed * memory, closed * memory_error
        # Probabilities round to 1 beyond six nines, so there the size of the effect keeps the order.
        score = np.abs(np.log1p(-chance * (1 - 1e-6 / (1 + np.abs(size) / error)))) / np.log(10)
        return Effects(influence, sd, chance, score)

    def _rows(self, steps: Transitions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What decay leaves unexplained (groups x transitions), the sources' weight, the noise's size."""
        kept = np.exp(-self.rate * steps.steps / self.lag)
        gathered = (1 - kept**2) / -np.expm1(-2 * self.rate)
        noise = np.sqrt(self.measurement + (1 - self.measurement) * gathered)
        noise *= 1 if self.unrest is None else self.unrest[steps.before]
        return (
            (self.values[steps.after].T - kept * self.values[steps.before].T) / noise,
            (1 - kept) / noise,
            noise,
        )

    def _seen(self, steps: Transitions) -> np.ndarray:
        return (self.measured[steps.before] & self.measured[steps.after]).T

    def _surprises(self, steps: Transitions) -> np.ndarray:
        """Groups x transitions of what each group's own past does not predict."""
        response, gain, _ = self._rows(steps)
        fixed = orthonormal(gain[:, None])
        response, own = _without(fixed, response), _without(fixed, self.values[steps.before].T * gain)
        return response - own * ((response * own).sum(axis=1) / ((own**2).sum(axis=1) + 1e-12))[:, None]

    def _deviance(self, steps: Transitions) -> float:
        left = (self._surprises(steps) ** 2).sum(axis=1)
        return float(np.log(np.maximum(left, 1e-9)).mean() + 2 * np.log(self._rows(steps)[2]).mean())


def _unrest(surprises: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """How many times noisier than usual each transition is in all groups at once, as a shallow library is.

    Groups that are noisy in the same few samples would seem linked, and a null that moves them apart not.
    """
    sizes = np.abs(surprises) * seen
    sizes /= np.maximum(sizes.sum(axis=1, keepdims=True), 1e-12) / np.maximum(
        seen.sum(axis=1, keepdims=True), 1
    )
    counts = np.maximum(seen.sum(axis=0), 1)
    # Roots, so that a few groups that really moved count for little; less two standard errors of their mean.
    typical = np.sqrt(sizes).sum(axis=0) / counts
    excess = (typical / (np.median(typical) or 1) * (1 - 0.85 / np.sqrt(counts))) ** 2
    return np.maximum(excess / _TOLERATED_UNREST, 1)


def _shared_noise(surprises: np.ndarray, before: np.ndarray) -> np.ndarray:
    """The few patterns in which groups are mismeasured together, as by an array's own offset.

    Any other group shows how much of a target's last value was such noise, and so would seem to act on it.
    Unlike a real response, it is gone by the next time point. It is regressed out as a batch is.
    """
    groups, transitions = surprises.shape
    lengths = np.linalg.norm(surprises, axis=1)
    lengths[lengths < 1e-6] = np.inf
    axes, singular, courses = np.linalg.svd(surprises / lengths[:, None], full_matrices=False)
    # Marchenko and Pastur's edge of chance. Among few groups, a pattern would stand in for a real source.
    strong = singular**2 > max((1 + np.sqrt(groups / transitions)) ** 2, 3)
    patterns = axes.T[strong] / lengths
    pasts = rescaled(patterns @ (before - before.mean(axis=1, keepdims=True)))
    fleeting = (pasts * courses[strong]).sum(axis=1) < -3 / np.sqrt(transitions)
    return patterns[fleeting][:_MOST_PATTERNS]


def _coefficients(
    found: Attribution,
    response: np.ndarray,
    predictors: np.ndarray,
    own: np.ndarray,
    seen: np.ndarray,
    freedom: int,
) -> tuple[np.ndarray, ...]:
    """In the regression's own units, with standard errors: each source's effect if real, and each own one."""
    count = len(response)
    total = partial(np.sum, axis=1, keepdims=True)
    own, response = (
        (rows - total(rows * seen) / np.maximum(total(seen), 1)) * seen for rows in (own, response)
    )
    predictors = predictors - predictors.mean(axis=1, keepdims=True)
    own_square, overlap = np.maximum(total(own**2), 1e-18), own @ predictors.T
    memory = total(response * own) / own_square
    scale = np.sqrt(total((response - memory * own) ** 2))
    size = found.effect * scale / np.maximum(np.linalg.norm(predictors, axis=1), 1e-9)
    memory -= total(found.probability * size * overlap) / own_square
    free = np.maximum(freedom - total(~seen) - 1 - total(found.probability), 1)
    noise = np.maximum(total(found.residuals**2) * scale**2 / free, 1e-12)
    squares = seen @ (predictors[:count] ** 2).T - overlap[:, :count] ** 2 / own_square
    error = np.sqrt(noise / np.maximum(squares, 1e-9))
    return size[:, :count], error, memory[:, 0], np.sqrt(noise / own_square)[:, 0]


def _pushes(steps: Transitions) -> np.ndarray:
    """Candidate causes from outside: each acts on one series, from its start until some time.

    Without them, what the treatment itself did to a group would be credited to any group that moved too.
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
