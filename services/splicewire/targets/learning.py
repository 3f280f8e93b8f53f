"""Fitting the network by expectation-maximisation, with priors that let rare cases borrow from common ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from splicewire.model.events import EVENT_TYPES
from splicewire.targets.clip import CLASSES
from splicewire.targets.network import (
    NONE,
    UNLABELLED,
    Cases,
    Parameters,
    beliefs,
    pattern_bits,
    profile_odds,
    response_table,
)
from splicewire.targets.regions import DOWNSTREAM, EXON, UPSTREAM, regions_of
from splicewire.targets.splicing import CHANGED, DOWN, LEVELS, UP, USUAL_SIZES

# A direct target is bound. Left free, this entry would make every large change one.
UNBOUND_EFFECT = 1e-5
# Binding that leaves no trace can be traded against indirect change without loss of likelihood, so it is
# held at the cautious end. The best experiment sees this share of binding, unless a motif or another
# experiment shows that it sees less; and without CLIP, binding needs a motif.
_SEEN, _LEAST_SEEN, _BOUND_WITHOUT_MOTIF = 0.95, 0.3, 0.002
DIRECT_SHARE = 1 / 3  # of the changes, where there is no evidence of binding at all

_USUAL_EFFECT = np.array([0.1, 0.1, 0.8])
_BORROWED, _PRIOR_EVENTS = 4, 20
_MOST_ROUNDS, _TOLERANCE = 500, 1e-5  # of the log-likelihood, for each event

# For each region: the cassette exon's region that it borrows from, and whether the directions are reversed.
_ROLES = ((UPSTREAM, False), (EXON, False), (DOWNSTREAM, False))
_EXCLUSIVE_ROLES = ((UPSTREAM, False), (EXON, False), (DOWNSTREAM, True), (DOWNSTREAM, False), (EXON, True))


class Fit(NamedTuple):
    """`score` is the log-likelihood of splicing, signatures and labels, given motifs and CLIP."""

    parameters: Parameters
    score: float
    rounds: int
    converged: bool


@dataclass
class _Counts:
    """Expected counts, in the shapes of the parameters that they estimate."""

    maps: dict[str, np.ndarray]
    levels: dict[str, np.ndarray]
    bound: np.ndarray
    signatures: np.ndarray
    score: float = 0


def fit(
    cases: Cases,
    weights: np.ndarray,
    shares: np.ndarray,
    *,
    has_splicing: bool,
    fixed: Parameters | None = None,
    tick: Callable[[], None] = lambda: None,
) -> Fit:
    """Fit to the events of positive weight. `shares`, over LEVELS, start the distribution of changes.

    With `fixed`, only the tables of the CLIP experiments are fitted, and only those that are NaN there.
    """
    cases, weights = cases.take(weights > 0), weights[weights > 0]
    regions = np.zeros(len(cases.features))
    for kind, rows in cases.blocks:
        regions += _by_profile(cases, rows, np.tile(weights[rows], (len(regions_of(kind)), 1)))
    known = float(weights[cases.labels != UNLABELLED].sum())
    parameters = first = _first_guess(cases, regions, shares, known > 0, has_splicing)
    if fixed:
        parameters = replace(fixed, clip=np.where(np.isnan(fixed.clip), first.clip, fixed.clip))
    clamp, last = known > 0 and not fixed, -np.inf
    for rounds in range(1, _MOST_ROUNDS + 1):  # noqa: B007
        tick()
        counts = _expect(cases, weights, parameters, clamp)
        total = counts.score + regions @ np.log(profile_odds(cases, parameters)[1])
        if converged := bool(abs(total - last) < _TOLERANCE * max(weights.sum(), 1000)):
            break
        last, clip = total, _clip_tables(cases, regions, counts.bound, first.clip)
        if fixed:
            parameters = replace(fixed, clip=np.where(np.isnan(fixed.clip), clip, fixed.clip))
            continue
        parameters = _maximise(cases, regions, counts, replace(parameters, clip=clip))
        if not (known or has_splicing):  # nothing shows an outcome, and the signatures must not invent one
            parameters = replace(parameters, maps=first.maps, signatures=first.signatures)
        if known and has_splicing:
            direct = sum(table[:2].sum() for table in counts.levels.values())
            parameters = replace(parameters, labelled=min(known / (direct + 1), 0.99))
    return Fit(parameters, counts.score, rounds, converged)


def doubted(parameters: Parameters, trust: float) -> Parameters:
    """With every effect in the map scaled by the probability that binding matters at all."""
    effects = {kind: trust * table[:, :NONE] for kind, table in parameters.maps.items()}
    return replace(
        parameters, maps={kind: np.column_stack([one, 1 - one.sum(axis=1)]) for kind, one in effects.items()}
    )


def _by_profile(cases: Cases, rows: slice, values: np.ndarray) -> np.ndarray:
    return np.bincount(cases.profiles[: len(values), rows].ravel(), values.ravel(), len(cases.features))


def _first_guess(
    cases: Cases, regions: np.ndarray, shares: np.ndarray, known: bool, has_splicing: bool
) -> Parameters:
    seen = _normalised(_class_counts(cases, regions) + np.eye(CLASSES)[0] + 1e-3)
    with_signal = 1 - seen[:, :1]
    bound = float(np.clip(0.8 * with_signal.max(initial=0), _BOUND_WITHOUT_MOTIF, 0.3))
    tilted = _normalised(seen[:, 1:] * np.arange(2, CLASSES + 1))
    sensitivity = _SEEN * with_signal / with_signal.max(initial=0)
    clip = np.stack(
        [
            _normalised(np.hstack([seen[:, :1], 0.4 * seen[:, 1:]])),
            np.hstack([1 - sensitivity, sensitivity * tilted]),
        ],
        axis=1,
    )
    slope = 0.0
    if (positive := cases.features > 0).any() and regions[positive].any():
        slope = (1 if len(clip) else 5) / np.average(cases.features[positive], weights=regions[positive])
    empty = {kind: np.zeros((2 ** len(regions_of(kind)), 3)) for kind in EVENT_TYPES}
    return Parameters(
        intercept=float(np.log(bound / (1 - bound))),
        slope=float(slope),
        unscored=bound,
        clip=clip,
        maps=_maps(empty),
        sizes=USUAL_SIZES,
        backgrounds=dict.fromkeys(EVENT_TYPES, shares),
        signatures=np.full((len(cases.signatures), 3), 0.5),
        # Without splicing data nothing tells how many targets are unknown, so next to none are assumed to be.
        labelled=(0.1 if has_splicing else 0.99) if known else 0,
    )


def _expect(cases: Cases, weights: np.ndarray, parameters: Parameters, clamp: bool) -> _Counts:
    counts = _Counts(
        {kind: np.zeros(table.shape) for kind, table in parameters.maps.items()},
        {kind: np.zeros((4, len(LEVELS))) for kind in EVENT_TYPES},
        np.zeros(len(cases.features)),
        np.zeros((len(cases.signatures), 2, 4)),
    )
    for part in beliefs(cases, parameters, clamp=clamp):
        kind, rows, weight = part.kind, part.rows, weights[part.rows]
        counts.score += float(weight @ np.log(part.evidence))
        counts.maps[kind] += parameters.maps[kind] * (part.patterns @ (part.support * weight).T)
        states = part.states * weight
        levels = (states / part.responses) @ cases.likelihood[:, rows].T
        counts.levels[kind] += response_table(parameters, kind) * levels
        binding = pattern_bits(len(regions_of(kind))) @ part.pattern_posterior(parameters)
        counts.bound += _by_profile(cases, rows, binding * weight)
        for table, values in zip(counts.signatures, cases.signatures[:, rows], strict=True):
            table += (values == np.arange(2)[:, None]) @ states.T
    return counts


def _maximise(cases: Cases, regions: np.ndarray, counts: _Counts, last: Parameters) -> Parameters:
    levels = sum(counts.levels.values(), np.zeros((4, len(LEVELS))))
    signatures = np.stack(
        [counts.signatures[..., :2].sum(axis=2), *counts.signatures.T[2:].transpose(0, 2, 1)], 2
    )
    blind = not len(cases.classes) and np.isnan(cases.features).all()
    if blind:
        signatures[..., :2] = signatures[..., :2].mean(axis=2, keepdims=True)
    usual = _normalised(signatures.sum(axis=2) + 1)[..., None]
    signatures = signatures + _PRIOR_EVENTS * usual
    last = replace(last, signatures=signatures[:, 1] / signatures.sum(axis=1))
    if blind:
        return _without_binding(levels.sum(axis=0), last)
    pooled = _normalised(levels[2:].sum(axis=0) + 1 / len(LEVELS))
    intercept, slope = _logistic(cases, regions, counts.bound, last)
    return replace(
        last,
        intercept=intercept,
        slope=slope,
        unscored=float((counts.bound.sum() + 0.1) / (regions.sum() + 2)),
        maps=_maps(counts.maps),
        sizes=_normalised(levels[0, UP] + levels[1, DOWN] + _PRIOR_EVENTS * USUAL_SIZES),
        backgrounds={
            kind: _normalised(table[2:].sum(axis=0) + 10 * _PRIOR_EVENTS * pooled)
            for kind, table in counts.levels.items()
        },
    )


def _without_binding(levels: np.ndarray, last: Parameters) -> Parameters:
    """Nothing tells direct from indirect, so the same share of changes of every size is direct."""
    levels = _normalised(levels + 1 / len(LEVELS))
    direct = DIRECT_SHARE * levels * CHANGED
    outcomes = np.array([direct[UP].sum(), direct[DOWN].sum(), 1 - direct.sum()])
    return replace(
        last,
        maps={kind: np.tile(outcomes, (len(table), 1)) for kind, table in last.maps.items()},
        sizes=_normalised(direct[UP] + direct[DOWN]),
        backgrounds=dict.fromkeys(EVENT_TYPES, _normalised(levels - direct)),
    )


def _maps(counts: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A lone region borrows from its like in the other event types, and a pattern from its strongest region."""

    def lone(kind: str) -> list[tuple[int, list[int], np.ndarray]]:
        roles = _EXCLUSIVE_ROLES if kind == "mutually_exclusive" else _ROLES
        own = 3 * (kind == "retained_intron")  # its regions are exon, intron, exon: unlike any other's
        return [
            (role + own, [1, 0, 2] if reverse else [0, 1, 2], counts[kind][2**region])
            for region, (role, reverse) in enumerate(roles)
        ]

    shared = np.tile(_BORROWED * _USUAL_EFFECT, (6, 1))
    for kind in counts:
        for role, order, seen in lone(kind):
            shared[role] += seen[order]
    maps = {}
    for kind, table in counts.items():
        borrowed = [
            seen + _BORROWED * _normalised(shared[role, order] - seen) for role, order, seen in lone(kind)
        ]
        single = _normalised(np.array(borrowed))
        bits = pattern_bits(len(single))[:, 1:].T
        none = np.where(bits, single[:, NONE], 1).min(axis=1, keepdims=True)
        prior = np.hstack([(1 - none) * _normalised(bits @ single[:, :NONE]), none])
        bound = _normalised(table[1:] + _BORROWED * prior)
        bound[2 ** np.arange(len(single)) - 1] = single
        maps[kind] = np.vstack([[UNBOUND_EFFECT, UNBOUND_EFFECT, 1 - 2 * UNBOUND_EFFECT], bound])
    return maps


def _class_counts(cases: Cases, counts: np.ndarray) -> np.ndarray:
    tables = [np.bincount(classes, counts, CLASSES + 1)[:CLASSES] for classes in cases.classes]
    return np.array(tables, float).reshape(-1, CLASSES)


def _clip_tables(cases: Cases, regions: np.ndarray, bound: np.ndarray, prior: np.ndarray) -> np.ndarray:
    counts = np.stack([_class_counts(cases, regions - bound), _class_counts(cases, bound)], axis=1)
    tables = _normalised(counts + _PRIOR_EVENTS * prior)
    if len(tables):
        least = _LEAST_SEEN if len(tables) > 1 or (cases.features > 0).any() else _SEEN
        best = tables[prior[:, 1, 0].argmin(), 1]
        if best[0] > 1 - least:
            best[:] = [1 - least, *(least * _normalised(best[1:]))]
    return tables


def _logistic(cases: Cases, regions: np.ndarray, bound: np.ndarray, last: Parameters) -> tuple[float, float]:
    """One damped Newton step. The slope is never negative, and without CLIP the intercept stays."""
    scored = ~np.isnan(cases.features)
    features, regions, bound = cases.features[scored], regions[scored], bound[scored]
    if not regions.any():
        return last.intercept, 0
    chance = last.binding(features)
    design = np.array([np.full(len(features), float(len(cases.classes) > 0)), features])
    ridge = np.array([0.05, 0.05])
    gradient = design @ (bound - regions * chance) - ridge * [0, last.slope]
    step = np.linalg.solve((design * regions * chance * (1 - chance)) @ design.T + np.diag(ridge), gradient)
    step /= max(1, np.abs(step).max())
    if last.slope + step[1] < 0:
        share = (bound.sum() + 0.1) / (regions.sum() + 2)
        return float(np.log(share / (1 - share))) if len(cases.classes) else last.intercept, 0
    return float(last.intercept + step[0]), float(last.slope + step[1])


def _normalised(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)
