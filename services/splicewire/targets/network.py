"""The Bayesian network, and exact inference in it.

    motif score -> binding -> CLIP class           for each region
    all bindings -> outcome                        the RNA map
    outcome -> response -> splicing changes
    outcome, response -> signatures

A region's motif score and CLIP classes give its binding's odds. The sum over all patterns of binding, the
three outcomes and the levels of response is then a few matrix products for all events of one type.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from splicewire.model.events import EVENT_TYPES
from splicewire.targets.clip import CLASSES
from splicewire.targets.regions import regions_of
from splicewire.targets.splicing import CHANGED, DOWN, UP

OUTCOMES = ("inclusion", "exclusion", "none")
INCLUSION, EXCLUSION, NONE = range(3)
RESPONSES = ("direct", "indirect", "steady")  # what the signatures depend on
UNLABELLED, UNSIGNED = -1, 2  # an event's label is one of these, INCLUSION or EXCLUSION


@dataclass(frozen=True)
class Parameters:
    """The conditional distributions.

    Attributes:
        intercept, slope: of the log odds of binding against the motif feature.
        unscored: the probability of binding where there is no motif score.
        clip: experiments x (unbound, bound) x CLASSES.
        maps: for each event type, patterns of binding x OUTCOMES. Bit r of a pattern is region r.
        sizes: the distribution of a direct response over SIZES.
        backgrounds: for each event type, the distribution over LEVELS of an event that is no target.
        signatures: signatures x RESPONSES: the probability that it is present.
        labelled: the probability that a target is among the known ones.
    """

    intercept: float
    slope: float
    unscored: float
    clip: np.ndarray
    maps: dict[str, np.ndarray]
    sizes: np.ndarray
    backgrounds: dict[str, np.ndarray]
    signatures: np.ndarray
    labelled: float

    def binding(self, features: np.ndarray) -> np.ndarray:
        logits = np.clip(self.intercept + self.slope * features, -12, 12)
        return np.where(np.isnan(features), self.unscored, 1 / (1 + np.exp(-logits)))


@dataclass(frozen=True)
class Cases:
    """The observed nodes, for events in order of type.

    Regions with the same motif feature and CLIP classes share a profile, and most regions share a few.

    Attributes:
        features, classes: each profile's motif feature (NaN if missing), and experiments x profiles.
        profiles: regions x events.
        kinds: each event's place in EVENT_TYPES.
        likelihood: LEVELS x events.
        signatures: signatures x events: 0, 1, or 2 for missing.
    """

    features: np.ndarray
    classes: np.ndarray
    profiles: np.ndarray
    kinds: np.ndarray
    likelihood: np.ndarray
    signatures: np.ndarray
    labels: np.ndarray

    @cached_property
    def blocks(self) -> list[tuple[str, slice]]:
        bounds = np.searchsorted(self.kinds, np.arange(len(EVENT_TYPES) + 1))
        return [
            (kind, slice(start, min(start + 4096, stop)))  # small enough to stay in the cache
            for kind, first, stop in zip(EVENT_TYPES, bounds, bounds[1:], strict=False)
            for start in range(first, stop, 4096)
        ]

    def take(self, kept: np.ndarray) -> "Cases":
        names = ("profiles", "kinds", "likelihood", "signatures", "labels")
        return replace(self, **{name: getattr(self, name).compress(kept, axis=-1) for name in names})


def share_profiles(features: np.ndarray, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first three fields of Cases, from regions x events and experiments x regions x events."""
    classes = classes.reshape(len(classes), features.size)
    _, first, profiles = np.unique(features.ravel(), return_index=True, return_inverse=True)
    for experiment in classes:
        _, first, profiles = np.unique(
            profiles * (CLASSES + 1) + experiment, return_index=True, return_inverse=True
        )
    return features.ravel()[first], classes[:, first], profiles.reshape(features.shape)


@cache
def pattern_bits(regions: int) -> np.ndarray:
    """Regions x patterns: 1 where the pattern has the region bound."""
    return (np.arange(2**regions) >> np.arange(regions)[:, None] & 1).astype(float)


def profile_odds(cases: Cases, parameters: Parameters) -> tuple[np.ndarray, np.ndarray]:
    """For each profile: the probability of binding given motif and CLIP, and that of its CLIP classes."""
    prior = parameters.binding(cases.features)
    joint = np.array([1 - prior, prior])
    for table, classes in zip(parameters.clip, cases.classes, strict=True):
        joint *= np.column_stack([table, [1, 1]])[:, classes]
    return joint[1] / joint.sum(axis=0), joint.sum(axis=0)


class Beliefs(NamedTuple):
    """The posterior of some events of one type, in factors.

    Attributes:
        patterns: patterns x events, given motifs and CLIP alone.
        support: OUTCOMES x events: the likelihood of all that depends on the outcome, over `evidence`.
        states: inclusion, exclusion, an indirect change and none, x events: the posterior.
        responses: the same rows: the likelihood of the splicing data alone.
        evidence: the probability of all that depends on the outcome, given motifs and CLIP.
    """

    kind: str
    rows: slice
    patterns: np.ndarray
    support: np.ndarray
    states: np.ndarray
    responses: np.ndarray
    evidence: np.ndarray

    def pattern_posterior(self, parameters: Parameters) -> np.ndarray:
        return self.patterns * (parameters.maps[self.kind] @ self.support)


def response_table(parameters: Parameters, kind: str) -> np.ndarray:
    """The rows of `Beliefs.states` x LEVELS. The last two rows together sum to 1."""
    table = np.zeros((4, len(CHANGED)))
    table[INCLUSION, UP] = table[EXCLUSION, DOWN] = parameters.sizes
    table[2:] = parameters.backgrounds[kind] * [CHANGED, ~CHANGED]
    return table


def beliefs(cases: Cases, parameters: Parameters, *, clamp: bool) -> Iterator[Beliefs]:
    """Exact inference. With `clamp`, a known target's outcome is held to its label."""
    binding, _ = profile_odds(cases, parameters)
    present = parameters.signatures[:, [0, 0, 1, 2], None]
    signature_tables = np.concatenate([1 - present, present, np.ones(present.shape)], axis=2)
    hit, miss = parameters.labelled, 1 - parameters.labelled
    label_table = np.array([[hit, 0, hit, miss], [0, hit, hit, miss], [0, 0, 0, 1], [0, 0, 0, 1]])
    for kind, rows in cases.blocks:
        bound = binding[cases.profiles[: len(regions_of(kind)), rows]]
        patterns = np.ones((2 ** len(bound), bound.shape[1]))
        for region, chance in enumerate(bound):
            np.multiply(patterns[: 2**region], chance, out=patterns[2**region : 2 ** (region + 1)])
            patterns[: 2**region] *= 1 - chance
        responses = response_table(parameters, kind) @ cases.likelihood[:, rows]
        likelihood = responses.copy()
        for table, values in zip(signature_tables, cases.signatures[:, rows], strict=True):
            likelihood *= table.take(values, axis=1)
        if clamp:
            likelihood *= label_table.take(cases.labels[rows], axis=1)
        states = (parameters.maps[kind].T[[0, 1, 2, 2]] @ patterns) * likelihood
        evidence = states.sum(axis=0)
        likelihood[2] += likelihood[3]
        yield Beliefs(kind, rows, patterns, likelihood[:3] / evidence, states / evidence, responses, evidence)


class Posterior(NamedTuple):
    """OUTCOMES x events; regions x events, the probability of binding; and each event's likeliest pattern."""

    outcomes: np.ndarray
    binding: np.ndarray
    patterns: np.ndarray


def infer(cases: Cases, parameters: Parameters) -> Posterior:
    """The posterior of every event, without its label."""
    count = len(cases.kinds)
    posterior = Posterior(np.empty((3, count)), np.full(cases.profiles.shape, np.nan), np.empty(count, int))
    for part in beliefs(cases, parameters, clamp=False):
        patterns, regions = part.pattern_posterior(parameters), len(regions_of(part.kind))
        posterior.outcomes[:, part.rows] = [*part.states[:2], part.states[2:].sum(axis=0)]
        posterior.binding[:regions, part.rows] = pattern_bits(regions) @ patterns
        posterior.patterns[part.rows] = patterns.argmax(axis=0)
    return posterior


def false_discovery_rates(none: np.ndarray) -> np.ndarray:
    """For each event, the mean P(none) of all events that are at least as sure."""
    ordered = np.sort(none)
    means = np.cumsum(ordered) / np.arange(1, len(none) + 1)
    return np.maximum.accumulate(means)[np.searchsorted(ordered, none, "right") - 1]
