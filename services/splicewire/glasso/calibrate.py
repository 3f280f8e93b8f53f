"""Choosing the weakest penalties at which few edges are there by chance and the graph stays sparse."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from splicewire.errors import LimitError
from splicewire.glasso.edges import Problem, links
from splicewire.glasso.null import KINDS, STEPS, Tail
from splicewire.model.solution import GlassoFit
from splicewire.options.network import COUNTED_NODES, NetworkOptions
from splicewire.work import Progress

_PENALTY_OF_KIND = (0, 1, 1)
_WEAKEST = 200
_WIDEST_GAP = 250
_PAST_A_LIMIT = 20  # the steps by which both penalties rise if a block is too large to solve
_SKETCH_MARGIN = 0.98  # a sketch has a few edges too many
_PAIRS_PER_EDGE = 8  # the solver's time grows with the pairs above the penalty, edges or not


@dataclass(frozen=True)
class Calibrated:
    """Without a `fit`, the data support no network."""

    penalties: tuple[float, float] | None
    fit: GlassoFit | None
    chance: list[dict[str, Any]]


def calibrate(
    problem: Problem, tails: dict[str, Tail], options: NetworkOptions, progress: Progress
) -> Calibrated:
    """Start where the pairs allow, then fit and raise the penalties until the edges do too.

    The lasso drops many true pairs as redundant but keeps a lone chance pair, so the share of chance is
    judged on the fitted edges. Every chance pair is counted as an edge, which errs on the safe side.
    """

    def fitting(stage: str, done: float) -> None:
        progress("Fitting the network", done)

    search = _Search(tails, options, len(problem.favoured))
    while penalties := search.next_penalties():
        try:
            sketch = problem.solve(penalties, options.threads, fitting, sketch=True)
            if not search.accepts(penalties, _edges_by_kind(problem, sketch), _SKETCH_MARGIN):
                continue
            fit = problem.solve(penalties, options.threads, fitting)
        except LimitError:
            if options.regulator_penalty is not None:
                raise
            search.steps = [min(step + _PAST_A_LIMIT, STEPS) for step in search.steps]
            continue
        if search.accepts(penalties, edges := _edges_by_kind(problem, fit), 1):
            expected = search.expected(penalties)
            return Calibrated(penalties, fit, list(map(_described, KINDS, edges, expected)))
    return Calibrated(None, None, [_described(kind, 0, 0) for kind in KINDS])


class _Search:
    """The regulator penalty and the other, in steps that only ever rise. A given penalty stays as it is."""

    def __init__(self, tails: dict[str, Tail], options: NetworkOptions, nodes: int) -> None:
        self.tails, self.share = [tails[kind] for kind in KINDS], options.chance_share
        self.budget = options.edges_per_node * min(nodes, COUNTED_NODES)
        self.given = (options.regulator_penalty, options.other_penalty)
        self.steps, self.attempt = [_WEAKEST, _WEAKEST], -1
        self.most_edges = [np.inf] * len(KINDS)  # that a stronger penalty can be expected to leave

    def next_penalties(self) -> tuple[float, float] | None:
        """The weakest that the pairs and the earlier fits allow, if any."""
        steps, given = self.steps, self.given
        self.attempt += 1
        for tail, most, which in zip(self.tails, self.most_edges, _PENALTY_OF_KIND, strict=True):
            allowed = tail.expected <= self.share * np.minimum(tail.observed, most)
            allowed &= (tail.observed > tail.luckiest) & (tail.observed <= _PAIRS_PER_EDGE * self.budget)
            if which:
                # As far above the regulator penalty as the paper's 0.85 is above its 0.75.
                regulator = steps[0] if given[0] is None else round(given[0] * STEPS)
                steps[1] = max(steps[1], regulator + min(100, round(0.4 * (STEPS - regulator))))
                allowed |= tail.observed == 0
            steps[which] = _first(allowed, steps[which])
        # Far below the other penalty, hubs take on thousands of indirect edges, and the fit crawls.
        plenty = int(np.count_nonzero(self.tails[0].observed >= self.budget)) - 1
        steps[0] = max(steps[0], min(steps[1] - _WIDEST_GAP, plenty))
        if (given[0] is None and steps[0] >= STEPS) or self.attempt >= STEPS:
            return None
        return given[0] or steps[0] / STEPS, given[1] or steps[1] / STEPS

    def expected(self, penalties: tuple[float, float]) -> list[float]:
        pairs = zip(self.tails, _PENALTY_OF_KIND, strict=True)
        return [tail.expected[round(penalties[which] * STEPS)] for tail, which in pairs]

    def accepts(self, penalties: tuple[float, float], edges: list[int], margin: float) -> bool:
        """Whether a fit with these edges of each kind will do. If not, the penalty at fault is raised."""
        settled = True
        for kind, (tail, found, which) in enumerate(zip(self.tails, edges, _PENALTY_OF_KIND, strict=True)):
            step = round(penalties[which] * STEPS)
            unsure = tail.expected[step] > margin * self.share * found if found else not which
            if self.given[which] is None and (unsure or found > self.budget):
                settled, self.most_edges[kind] = False, 0.97 * found
                shrinkage = min(1, 0.97 * self.budget / max(found, 1)) ** 1.5
                sparse = tail.observed <= tail.observed[step] * shrinkage
                self.steps[which] = max(self.steps[which], _first(sparse, step + 1 + self.attempt**2))
        return settled


def _first(allowed: np.ndarray, start: int) -> int:
    later = np.flatnonzero(allowed[start:])
    return start + int(later[0]) if len(later) else STEPS


def _edges_by_kind(problem: Problem, fit: GlassoFit) -> list[int]:
    """Links within a gene are no evidence of regulation, so they do not count."""
    first, second, _ = links(fit)
    apart = problem.nodes.gene_codes[first] != problem.nodes.gene_codes[second]
    genes = (first[apart] < problem.nodes.regulators).astype(int) + (second[apart] < problem.nodes.regulators)
    return [int((genes == count).sum()) for count in (1, 0, 2)]


def _described(kind: str, edges: int, expected: float) -> dict[str, Any]:
    share = round(min(float(expected) / edges, 1), 4) if edges else None
    return {"kind": kind, "edges": edges, "expected": round(float(expected), 2), "share": share}


def explain_emptiness(tails: dict[str, Tail], samples: int, freedom: int) -> str:
    tail = tails[KINDS[0]]
    step = max(int(np.argmax(tail.observed <= min(100, tail.observed[0] // 10))) - 1, 0)
    independent = "" if freedom == samples - 1 else f", worth {freedom + 1} after adjustment,"
    return (
        f"The data support no network: regulators follow events no more closely than chance allows. "
        f"{tail.observed[step]:,} pairs correlate above {step / STEPS:.2f}, where shuffled samples give "
        f"{tail.expected[step]:,.0f} on average and up to {tail.luckiest[step]:,}. Either the {samples} samples"
        f"{independent} are too few or too alike, or the two tables' sample names do not mean the same samples."
    )
