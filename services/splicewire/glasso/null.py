"""How many pairs pass each penalty, in the data and by chance."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.glasso.edges import Problem
from splicewire.model.network import NULL_COLUMNS
from splicewire.options.network import NetworkOptions
from splicewire.stats.design import Design
from splicewire.work import Progress, in_threads

STEPS = 1000  # penalties are thousandths
KINDS = ("regulator-event", "event-event", "regulator-regulator")
_TILE = 512
_SAMPLED_ROWS = 3000
_CHANCE_PAIRS = 3e8


@dataclass(frozen=True)
class Tail:
    """For each step of the penalty: the pairs that correlate more than that.

    `luckiest` is the most that any one permutation gave.
    """

    observed: np.ndarray
    expected: np.ndarray
    luckiest: np.ndarray


def null_tails(problem: Problem, options: NetworkOptions, progress: Progress) -> dict[str, Tail]:
    nodes, design = problem.nodes, problem.nodes.design
    assert design is not None
    genes, events = nodes.scaled[: nodes.regulators], nodes.scaled[nodes.regulators :]
    compact, priors = events.astype(np.float32), problem.priors

    def across(draw: int) -> np.ndarray:
        # All regulators move alike, so that chance edges come in the same bursts as they would in the data.
        rows = design.shuffle(genes, np.random.default_rng([options.seed, 0, draw])) if draw else genes
        helped = np.einsum("ij,ij->i", rows[priors.regulators], nodes.scaled[priors.events])
        return (
            _between(compact, rows.astype(np.float32))
            + _tail(helped / priors.penalty_factors)
            - _tail(helped)
        )

    counts = []
    for count in in_threads(across, range(options.permutations + 1), options.threads):
        counts.append(count)
        progress("Permuting", 0.8 * len(counts) / (options.permutations + 1))
    tails = [Tail(counts[0], np.mean(counts[1:], axis=0), np.max(counts[1:], axis=0))]
    tails += [_within(rows, design, options, progress) for rows in (events, genes)]
    return dict(zip(KINDS, tails, strict=True))


def null_table(tails: dict[str, Tail]) -> pl.DataFrame:
    steps = np.arange(100, STEPS, 10)
    rows = [
        (kind, step / STEPS, int(tail.observed[step]), round(float(tail.expected[step]), 3))
        for kind, tail in tails.items()
        for step in steps
    ]
    return pl.DataFrame(rows, schema=NULL_COLUMNS, orient="row")


def _within(rows: np.ndarray, design: Design, options: NetworkOptions, progress: Progress) -> Tail:
    """Pairs among `rows`. Each row is shuffled on its own, so a few draws of some of the rows are enough."""

    def count(rows: np.ndarray, start: int) -> np.ndarray:
        progress("Permuting", 0.9)
        tile = rows[start : start + _TILE]
        return _tail((tile @ tile.T)[np.triu_indices(len(tile), 1)]) + _between(rows[start + _TILE :], tile)

    def chance(draw: int) -> np.ndarray:
        random = np.random.default_rng([options.seed, 1, draw])
        shuffled = design.shuffle(rows[random.permutation(len(rows))[:size]], random, each=True).astype(
            np.float32
        )
        return np.sum([count(shuffled, start) for start in range(0, size, _TILE)], axis=0)

    size, compact = min(len(rows), _SAMPLED_ROWS), rows.astype(np.float32)
    pairs, sampled = len(rows) * (len(rows) - 1) / 2, max(size * (size - 1) / 2, 1)
    draws = int(np.ceil(min(10 * pairs, _CHANCE_PAIRS) / sampled)) or 1
    observed = np.sum(
        list(in_threads(lambda start: count(compact, start), range(0, len(rows), _TILE), options.threads)),
        axis=0,
    )
    expected = np.mean(list(in_threads(chance, range(draws), options.threads)), axis=0) * pairs / sampled
    return Tail(observed, expected, np.zeros(STEPS + 1))


def _between(many: np.ndarray, few: np.ndarray) -> np.ndarray:
    return np.sum(
        [_tail(many[start : start + _TILE] @ few.T) for start in range(0, len(many) + 1, _TILE)], axis=0
    )


def _tail(correlations: np.ndarray) -> np.ndarray:
    steps = np.minimum(np.abs(correlations).ravel() * STEPS, STEPS - 1).astype(np.intp)
    return np.cumsum(np.bincount(steps, minlength=STEPS + 1)[::-1])[::-1]
