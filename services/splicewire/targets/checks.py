"""Noticing inputs that do not belong together: another assembly, or a swapped control."""

import itertools
import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from splicewire.errors import quoted
from splicewire.model.targets import TargetEvidence
from splicewire.options.targets import TargetsOptions
from splicewire.targets.clip import Clusters
from splicewire.targets.network import EXCLUSION, INCLUSION
from splicewire.targets.observations import Observations, Regional, groups
from splicewire.targets.regions import merged, on_other_strand, touching

# Well-known maps, by a protein's name or motif: what binding before, in and after an exon does to it.
_MAPS = {
    r"(RBFOX|FOX-?|NOVA|MBNL|ESRP)[123]?|QKI?|A2BP1|RBM9|YCAY|U?GCAUG|YGCY|ACUAAY": (-1, -0.5, 1),
    r"PTBP?[12]?": (-1, -1, 0.5),
    r"HNRNPC|MATR3": (-1, -1, 0),
    r"TIA1|TIAL1": (0, 0, 1),
    r"SRSF[13]|TRA2[AB]": (0, 1, 0),
}
_USUAL_MAP = (-1, 0, 1)
_STANDARD_ERRORS = 2.5
_BIN, _BINS, _ANCHORS = 600, 400, 4000
_SWAP = "Is --control the wrong group?"


class Finding(NamedTuple):
    """A finding is `certain` if the data contradict each other, and not only what is usual."""

    message: str
    certain: bool


def binomial_tail(successes: int, trials: int, chance: float = 0.5) -> float:
    """The probability of that many successes or fewer."""
    counts = np.arange(1, successes + 1)
    steps = np.log((trials - counts + 1) / counts * chance / (1 - chance))
    return float(np.exp(trials * math.log1p(-chance) + np.cumsum([0, *steps])).sum())


def peak_findings(evidence: TargetEvidence, seen: Observations, regional: Regional) -> Iterator[Finding]:
    """Peaks of the right assembly lie on their genes' strand, gather at exons, or go with changes."""
    blocks = merged(*seen.geometry.spans())
    for name, tags in groups(evidence.clip, "experiment", "CLIP").items():
        clusters, scores = seen.clusters[name], regional.clip[name]
        advice = "Are they from another assembly? Give peaks and events on the same one."
        if not len(clusters.low):
            names = (quoted(table["chrom"].unique().sort()) for table in (tags, seen.events))
            yield Finding(
                f"The peaks of {name} lie on {next(names)}, but the events on {next(names)}. {advice}", True
            )
            continue
        if _goes_with_changes(seen, scores):
            continue
        counts = _counts_by_offset(seen, clusters)
        centre, beside = counts[_BINS], np.median(counts[_BINS - 40 : _BINS + 41])
        sense = touching(*blocks, *clusters[:2])
        antisense = touching(
            on_other_strand(blocks[0]), on_other_strand(blocks[1]), clusters.low, clusters.high
        )
        own, other = int((sense > antisense).sum()), int((sense < antisense).sum())
        top = int(counts.argmax())
        around = np.median(counts[max(top - 10, 0) : top + 11])
        if own < 0.25 * (own + other) and binomial_tail(own, own + other) < 1e-4:
            yield Finding(
                f"The peaks of {name} lie on the opposite strand in {other:,} of {own + other:,} places. "
                "Their strands seem reversed, as when the wrong mate is used.",
                True,
            )
        elif centre > 1.3 * beside + 4 * math.sqrt(beside + 1) and 2 * centre > counts[top]:
            continue
        elif counts[top] > 2 * max(centre, around) + 6 * math.sqrt(max(centre, around) + 1):
            yield Finding(
                f"The peaks of {name} gather about {abs(top - _BINS) * _BIN:,} nt away from the events, "
                f"and not at them. {advice}",
                True,
            )
        elif own < 0.8 * (own + other) and binomial_tail(own, own + other, 0.93) < 0.001:
            yield Finding(
                f"The peaks of {name} favour the gene's strand at only {own:,} of {own + other:,} places, and "
                f"neither gather at the events nor go with their changes. {advice}",
                True,
            )
        elif not np.nansum(scores) and binomial_tail(other, own + other) > 0.1:
            yield Finding(f"No peak of {name} lies near any event. {advice}", True)
        elif binomial_tail(own, own + other, 0.96) < 0.01 or binomial_tail(other, own + other) > 0.1:
            yield Finding(
                f"The peaks of {name} neither gather at the events nor go with their changes. {advice}", False
            )


def _goes_with_changes(seen: Observations, scores: np.ndarray) -> bool:
    kept = seen.responses.measured & ~np.isnan(scores[0])
    changed, weights = seen.responses.log_odds()[kept] > 0, seen.weights[kept]
    totals = np.nansum(scores[:, kept], axis=0)
    if not changed.any() or changed.all() or not totals.any():
        return False
    bound = totals > np.median(totals)
    usual = np.average(changed, weights=weights)
    return binomial_tail(round(weights @ (bound & ~changed)), round(weights @ bound), 1 - usual) < 1e-4


def _counts_by_offset(seen: Observations, clusters: Clusters) -> np.ndarray:
    """How many events have a cluster in each bin of distance along the chromosome. The middle bin is theirs."""
    centres = np.unique(seen.geometry.origins + (seen.events["start"] + seen.events["end"]).to_numpy() // 2)
    centres = centres[np.diff(centres, prepend=0) > 2 * _BIN]
    centres = centres[:: len(centres) // _ANCHORS + 1]
    edges = centres[:, None] + np.arange(-_BINS, _BINS + 2) * _BIN - _BIN // 2
    return (np.diff(np.searchsorted((clusters.low + clusters.high) // 2, edges)) > 0).sum(axis=0)


def control_findings(
    evidence: TargetEvidence, seen: Observations, options: TargetsOptions
) -> Iterator[Finding]:
    """The known targets' directions, the protein's own depletion, and the data sets' agreement."""
    responses = seen.responses
    clear = (np.abs(responses.changes) > np.maximum(2.5 * responses.errors, 0.05)) * (seen.weights > 0)
    signs = np.where(clear, np.sign(responses.changes), 0)
    expected = (seen.labels == INCLUSION).astype(int) - (seen.labels == EXCLUSION)
    for name, sign in zip(responses.names, signs, strict=True):
        if opposed := _opposed(sign * expected, seen.weights, 0.02):
            yield Finding(f"In {name}, {opposed} known targets change against their direction. {_SWAP}", True)
    for (name, sign), (other_name, other) in itertools.combinations(
        zip(responses.names, signs, strict=True), 2
    ):
        if opposed := _opposed(sign * other, seen.weights, 1e-4):
            message = f"{opposed} events change in opposite directions in {name} and {other_name}."
            yield Finding(f"{message} Is --control the wrong group for one of them?", True)
    if options.regulator:
        own = seen.events.filter(pl.col("gene") == options.regulator)
        for name, table in groups(evidence.splicing, "dataset", "splicing").items():
            reads = table.drop_nulls(["control_reads", "depleted_reads"])
            control, depleted = (
                float(reads.join(own, on="event", how="semi")[column].sum())
                for column in ("control_reads", "depleted_reads")
            )
            usual = reads.select(
                ((pl.col("depleted_reads") + 1) / (pl.col("control_reads") + 1)).median()
            ).item()
            if depleted >= 50 and (ratio := depleted / (control + 1) / usual) > 1.6:
                yield Finding(
                    f"In {name}, {options.regulator} itself has {ratio:.1f} times more reads in the depleted "
                    f"samples than in the controls. {_SWAP}",
                    ratio > 2,
                )


def _opposed(products: np.ndarray, weights: np.ndarray, level: float) -> str:
    """`9 of 10`, if clearly more of the products are negative than chance allows."""
    same, opposite = round(weights @ (products > 0)), round(weights @ (products < 0))
    reversed_ = opposite > 3 * same and binomial_tail(same, same + opposite) < level
    return f"{opposite:,} of {same + opposite:,}" if reversed_ else ""


def map_findings(
    seen: Observations, binding: np.ndarray, expected: np.ndarray | None, options: TargetsOptions
) -> Iterator[Finding]:
    """Changes of bound cassette exons against a map: the one `expected`, or else the usual positional one.

    Args:
        binding: regions x events, the probability of binding given motifs and CLIP alone.
        expected: by region, above 0 where binding should include the exon, and below 0 where it should exclude.
    """
    whose = "the model's map"
    for name, (pattern, known) in itertools.product((options.regulator, options.motif), _MAPS.items()):
        if expected is None and re.fullmatch(pattern, name or "", re.IGNORECASE):
            whose, expected = f"the known map of {name}", np.array(known)
    if expected is None:
        whose = "the usual map (inclusion from the intron after, exclusion from the one before)"
        expected = np.array(_USUAL_MAP)
    kept = (seen.events["type"] == "cassette").to_numpy() & seen.responses.measured
    if not kept.any():
        return
    sure = 0.5 + 0.5 * np.tanh(seen.responses.log_odds()[kept] / 2)
    changes = sure * seen.responses.mean_change()[kept].clip(-0.25, 0.25)
    predicted = expected @ binding[:3, kept]
    terms = seen.weights[kept] * (predicted - predicted.mean()) * (changes - changes.mean())
    if terms.sum() < -_STANDARD_ERRORS * math.sqrt((terms**2 / seen.weights[kept]).sum()) - 1e-9:
        yield Finding(
            f"Bound exons change against {whose}, so inclusion and exclusion may be swapped. {_SWAP}", False
        )


def genome_findings(evidence: TargetEvidence, has_clip: bool, gain: float) -> Iterator[Finding]:
    """With a wrong genome the motif earns no weight, which only matters if nothing else shows binding."""
    if evidence.canonical_share is not None and evidence.canonical_share < 0.5:
        yield Finding(
            f"Only {evidence.canonical_share:.0%} of the events' introns start with GU in the genome. "
            "Is it another assembly?",
            not has_clip and gain < 5,
        )
