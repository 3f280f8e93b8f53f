"""Time courses whose influences are known: linear, kinetic, or none at all."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.model.influence import TimeCourses
from splicewire.model.matrix import Matrix


@dataclass(frozen=True)
class SimulatedCourses:
    """`truth[i, j]` is the effect of row j on row i. Its diagonal is 0."""

    courses: TimeCourses
    truth: np.ndarray


def as_courses(values: np.ndarray, times: np.ndarray) -> TimeCourses:
    """Name the axes of an array of genes x series x times."""
    genes, series, _ = values.shape
    samples = pl.DataFrame(
        [
            (f"s{one:03}_t{step:03}", f"s{one:03}", float(time))
            for one in range(series)
            for step, time in enumerate(times)
        ],
        schema=["sample", "series", "time"],
        orient="row",
    )
    names = tuple(f"gene{number + 1:05}" for number in range(genes))
    return TimeCourses(Matrix(values.reshape(genes, -1), names, tuple(samples["sample"])), samples)


def simulate_noise(
    genes: int = 72, series: int = 33, points: int = 2, *, memory: float = 0.0, seed: int = 0
) -> TimeCourses:
    """Independent rows, each correlated by `memory` with its own last value. 1 makes random walks."""
    values = np.random.default_rng(seed).normal(size=(genes, series, points))
    for step in range(1, points):
        values[:, :, step] += memory * values[:, :, step - 1]
    return as_courses(values, np.arange(points))


def simulate_linear(
    groups: int = 72, series: int = 33, points: int = 2, *, inputs: int = 3, noise: float = 0.2, seed: int = 0
) -> SimulatedCourses:
    """Each series starts from a random perturbation, and steps by one sparse matrix plus noise."""
    random = np.random.default_rng(seed)
    truth = np.zeros((groups, groups))
    for target in range(groups):
        sources = random.choice(np.delete(np.arange(groups), target), inputs, replace=False)
        truth[target, sources] = random.choice([-1, 1], inputs) * random.uniform(0.3, 0.6, inputs)
    states = [random.normal(size=(groups, series))]
    for _ in range(1, points):
        states.append(truth @ states[-1] + 0.3 * states[-1] + random.normal(0, noise, (groups, series)))
    return SimulatedCourses(as_courses(np.stack(states, axis=2), np.arange(points)), truth)


def simulate_kinetics(
    genes: int = 100, series: int = 10, times: np.ndarray | None = None, *, hubs: float = 1.2, seed: int = 0
) -> SimulatedCourses:
    """Transcription by Hill functions of unseen proteins, with molecular and measurement noise.

    In each series a third of the genes are pushed up or down from the start, and released half-way.
    Times are in minutes, and half-lives are 15 to 50. `hubs` is the log-normal spread of out-degrees.
    """
    random = np.random.default_rng(seed)
    times = np.arange(0, 1001, 50) if times is None else times
    truth = _hub_network(genes, hubs, random)
    targets, sources = np.nonzero(truth)
    half, steepness = random.uniform(0.15, 0.7, (len(sources), 1)), random.uniform(1, 4, (len(sources), 1))
    wiring = np.zeros((genes, len(sources)))
    wiring[targets, np.arange(len(sources))] = truth[targets, sources]
    basal = random.normal(0, 0.7, (genes, 1))
    decay = np.log(2) / random.uniform(15, 50, (2, genes, 1))
    push = (random.random((genes, series)) < 1 / 3) * random.normal(0, 0.3, (genes, series))

    state, step = np.full((2, genes, series), 0.5), 2.5  # mRNA and protein
    measured: list[np.ndarray] = []
    for now in np.arange(-400, times[-1] + 2 * step, step):
        while len(measured) < len(times) and now >= times[len(measured)]:
            measured.append(state[0])
        bound = 1 - 1 / (1 + (state[1, sources] / half) ** steepness)
        activity = 1 / (1 + np.exp(-basal - wiring @ (bound - 0.5)))
        made = np.stack([np.clip(activity + push * (0 <= now < times[-1] / 2), 0, 1), state[0]])
        jitter = 0.05 * np.sqrt(decay * (made + state) * step) * random.normal(size=state.shape)
        state = np.maximum(state + decay * (made - state) * step + jitter, 0)
    values = np.stack(measured, axis=2)
    values += random.normal(size=values.shape) * np.sqrt(0.003 * values + 1e-5)
    return SimulatedCourses(as_courses(np.maximum(values, 0), times), truth)


def _hub_network(genes: int, hubs: float, random: np.random.Generator) -> np.ndarray:
    popularity = random.lognormal(0, hubs, genes)
    truth = np.zeros((genes, genes))
    for target in range(genes):
        chances = np.where(np.arange(genes) == target, 0, popularity)
        count = min(random.poisson(2), genes - 1)
        sources = random.choice(genes, count, replace=False, p=chances / chances.sum())
        truth[target, sources] = random.choice([-1, 1], count) * random.uniform(2, 5, count)
    return truth
