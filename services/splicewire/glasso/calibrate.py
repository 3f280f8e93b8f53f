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

_WEAKEST = 200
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

    budget = options.edges_per_node * min(len(problem.favoured), COUNTED_NODES)
    given = (options.regulator_penalty, options.other_penalty)
    steps = [_WEAKEST, _WEAKEST]
    limits = [np.inf] * len(KINDS)  # the most edges that a stronger penalty can be expected to leave
    for attempt in range(STEPS):
        for place, tail in enumerate(tails.values()):
            which = min(place, 1)
            edges = np.minimum(tail.observed, limits[place])
            allowed = (tail.expected <= options.chance_share * edges) & (tail.observed > tail.luckiest)
            allowed &= tail.observed <= _PAIRS_PER_EDGE * budget
            if which:
                # As far above the regulator penalty as the paper's 0.85 is above its 0.75.
                regulator = steps[0] if given[0] is None else round(given[0] * STEPS)
                steps[1] = max(steps[1], regulator + min(100, round(0.4 * (STEPS - regulator))))
                allowed |= tail.observed == 0
            steps[which] = _first(allowed, steps[which])
        if given[0] is None and steps[0] >= STEPS:
            break
        chosen = [step / STEPS if value is None else value for step, value in zip(steps, given, strict=True)]
        penalties = (chosen[0], chosen[1])
        for sketch in (True, False):  # only penalties that pass on a sketch get the exact fit
            try:
                fit = problem.solve(penalties, options.threads, fitting, sketch=sketch)
            except LimitError:
                if given[0] is not None:
                    raise
                steps = [min(step + _PAST_A_LIMIT, STEPS) for step in steps]
                break
            chance, settled = [], True
            for place, ((kind, tail), found) in enumerate(
                zip(tails.items(), _edges_by_kind(problem, fit), strict=True)
            ):
                which = min(place, 1)
                step = round(penalties[which] * STEPS)
                chance.append(_described(kind, found, tail.expected[step]))
                share = options.chance_share * (_SKETCH_MARGIN if sketch else 1)
                unsure = tail.expected[step] > share * found and (found > 0 or not which)
                if given[which] is None and (unsure or found > budget or not (found or which)):
                    settled, limits[place] = False, 0.97 * found
                    sparse = (
                        tail.observed <= tail.observed[step] * min(1, 0.97 * budget / max(found, 1)) ** 1.5
                    )
                    steps[which] = max(steps[which], _first(sparse, step + 1 + attempt**2))
            if not settled:
                break
        else:
            return Calibrated(penalties, fit, chance)
    return Calibrated(None, None, [_described(kind, 0, 0) for kind in KINDS])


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
