"""From the evidence as given to the network's observed nodes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.events import EVENT_TYPES, bare_chromosome
from splicewire.model.targets import TargetEvidence
from splicewire.targets import clip, motifs
from splicewire.targets.network import EXCLUSION, INCLUSION, UNLABELLED, UNSIGNED, Cases, share_profiles
from splicewire.targets.regions import (
    MIDDLE,
    REGION_NAMES,
    Geometry,
    Pieces,
    Reach,
    chromosome_of,
    introns_of,
    lay_out,
    merged,
    scanned_windows,
    scorable,
    touching,
)
from splicewire.targets.splicing import Responses, weigh_responses

FRAME, READY_MADE = "frame kept", "ready-made scores"
SEGMENT = ("type", "chrom", "start", "end", "strand")
_FOOTPRINT = 20  # a crosslink lies beside the motif as often as on it
_MOST_BOUND = 0.01  # of the sequence; the lower clusters of a deep library are mostly strays
_FEATURE_STEP = 0.05


class Sites(NamedTuple):
    """Motif sites on the line, in order, and their scores."""

    positions: np.ndarray
    scores: np.ndarray


class Regional(NamedTuple):
    """Scores by region and event, NaN where missing: one table for motifs, and one for each experiment."""

    motif: np.ndarray
    clip: dict[str, np.ndarray]


@dataclass(frozen=True)
class Observations:
    """All arrays have the events last, and directions are those of the model (see `Geometry.flipped`).

    Attributes:
        weights: 1 over the number of events with the same alternative segment, so that it counts once.
            0 for an event that takes no part in fitting.
        checksums: for each CLIP experiment, a checksum by which a saved model knows it again.
        signatures: for each name, 0, 1, or 2 for missing.
    """

    events: pl.DataFrame
    geometry: Geometry
    responses: Responses
    clusters: dict[str, clip.Clusters]
    checksums: dict[str, float]
    ready_made: Regional | None
    signatures: dict[str, np.ndarray]
    labels: np.ndarray
    weights: np.ndarray

    def scores(self, pieces: Pieces, regions: int, sites: Sites | None) -> Regional:
        """Motif and CLIP scores in any pieces. A chromosome that a source plainly left out is missing."""
        shape = regions, self.events.height
        chromosomes = chromosome_of(self.geometry.origins)
        motif = np.full(shape, np.nan)
        if sites is not None:
            summed = motifs.summed_scores(*sites, pieces, motif.size).reshape(shape)
            motif = np.where(np.isin(chromosomes, np.unique(chromosome_of(sites.positions))), summed, np.nan)
        heights = {}
        for name, clusters in self.clusters.items():
            summed = clip.summed_heights(clusters, pieces, motif.size).reshape(shape)
            covered = np.isin(chromosomes, np.unique(chromosome_of(clusters.low)))
            expected = (
                np.bincount(chromosomes)[chromosomes] * summed.any(axis=0).sum() / max(covered.sum(), 1)
            )
            heights[name] = np.where(covered | (expected < 10), summed, np.nan)
        return Regional(motif, heights)

    def regional(self, reach: Reach, sites: Sites | None) -> Regional:
        found = self.scores(self.geometry.pieces(reach), len(REGION_NAMES), sites)
        if self.ready_made is not None:
            motif = self.ready_made.motif if sites is None else found.motif
            found = Regional(
                motif.copy(), found.clip | {name: one.copy() for name, one in self.ready_made.clip.items()}
            )
        for table in (found.motif, *found.clip.values()):
            table[MIDDLE:, (self.events["type"] != "mutually_exclusive").to_numpy()] = np.nan
        return found

    def cases(self, regional: Regional, edges: dict[str, np.ndarray]) -> Cases:
        classes = np.array(
            [clip.classify(scores, edges[name]) for name, scores in regional.clip.items()], int
        )
        return Cases(
            *share_profiles(motif_feature(regional.motif), classes),
            kinds=self.events["type"].replace_strict(EVENT_TYPES, range(len(EVENT_TYPES))).to_numpy(),
            likelihood=self.responses.likelihood,
            signatures=np.array(list(self.signatures.values()), int).reshape(-1, self.events.height),
            labels=self.labels,
        )

    def class_edges(self, regional: Regional) -> dict[str, np.ndarray]:
        return {name: clip.class_edges(scores[:, self.weights > 0]) for name, scores in regional.clip.items()}

    def motif_sites(
        self, sites: pl.DataFrame, reach: Reach, model: motifs.MotifModel | None
    ) -> tuple[Sites, motifs.MotifModel]:
        """Score the sites near the events, by a model that is trained on the CLIP clusters unless given."""
        windows = scanned_windows(self.events, self.geometry, reach)
        low, high = windows["low"].to_numpy(), windows["high"].to_numpy()
        placed = self.geometry.line.place(sites)
        positions = placed["low"].to_numpy()
        placed = placed.filter(
            (touching(positions, positions, low, high) > 0) & (np.diff(positions, prepend=0) > 0)
        )
        positions = placed["low"].to_numpy()
        if not len(positions):
            raise InputError("The motif has no site near any event. Check the motif and the genome.")
        if model is None:
            footprints = [_footprints(clusters, low, high) for clusters in self.clusters.values()]
            bound = merged(*np.hstack([np.empty((2, 0), int), *footprints]))
            either = merged(np.concatenate([low, bound[0]]), np.concatenate([high, bound[1]]))
            unbound = _length(*either) - _length(*bound)
            inside = touching(positions, positions, *bound) > 0
            model = motifs.train(placed, inside, _length(low, high) - unbound, unbound)
        return Sites(positions, motifs.site_scores(placed, model)), model


def _footprints(clusters: clip.Clusters, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The two ends of the sequence that counts as bound: around the highest clusters in the windows."""
    near = touching(clusters.low, clusters.high, low, high) > 0
    ends = np.array([clusters.low[near] - _FOOTPRINT, clusters.high[near] + _FOOTPRINT])
    heights, tier = np.unique(-clusters.height[near], return_inverse=True)
    covered = np.cumsum(np.bincount(tier, ends[1] - ends[0], len(heights)))
    return ends[:, tier < max(int(np.searchsorted(covered, _MOST_BOUND * _length(low, high))), 1)]


def _length(low: np.ndarray, high: np.ndarray) -> int:
    return int((high - low + 1).sum())


def motif_feature(scores: np.ndarray) -> np.ndarray:
    """The root of the score, so that one long repeat does not set the slope, in steps that regions share."""
    return np.round(np.sign(scores) * np.sqrt(np.abs(scores)) / _FEATURE_STEP) * _FEATURE_STEP


def observe(evidence: TargetEvidence, notes: list[str]) -> Observations:
    events = scorable(evidence.events)
    if dropped := evidence.events.height - events.height:
        notes.append(f"{dropped:,} events were left out for want of a strand, or of a type that has regions.")
    if events.is_empty():
        raise InputError(
            f"No event can be scored: each needs a strand, and a type such as {quoted(EVENT_TYPES)}."
        )
    geometry = lay_out(events)
    responses = _responses(events, evidence.splicing, geometry.flipped)
    labels = _labels(events, evidence.known, notes)
    labels = np.where(geometry.flipped & np.isin(labels, [INCLUSION, EXCLUSION]), 1 - labels, labels)
    fitted = responses.measured | (labels != UNLABELLED) if responses.names else np.ones(events.height, bool)
    copies = events.select(pl.lit(pl.Series(fitted)).alias("fitted"), *SEGMENT).select(
        pl.col("fitted").sum().over(SEGMENT)
    )
    experiments = groups(evidence.clip, "experiment", "CLIP")
    clusters = {name: clip.cluster(tags, geometry.line) for name, tags in experiments.items()}
    checksums = {name: float((tags["end"] % 9973).sum()) for name, tags in experiments.items()}
    ready_made = None if evidence.scores is None else _ready_made(events, evidence.scores)
    if evidence.sites is not None and ready_made is not None and not np.isnan(ready_made.motif).all():
        raise InputError("There are both motif sites and ready-made motif scores. Give one of the two.")
    if ready_made is not None:
        checksums |= {name: float(np.nansum(scores).round(3)) for name, scores in ready_made.clip.items()}
    signatures = {FRAME: _frame(events, geometry)}
    for name, table in groups(evidence.signatures, "signature", "").items():
        present = table.group_by("event").agg(pl.col("present").max().cast(pl.Int64))
        signatures[name] = _for_events(events, present, "signatures")["present"].fill_null(2).to_numpy()
    weights = fitted / np.maximum(copies.to_series().to_numpy(), 1)
    return Observations(
        events, geometry, responses, clusters, checksums, ready_made, signatures, labels, weights
    )


def groups(table: pl.DataFrame | None, column: str, unnamed: str) -> dict[str, pl.DataFrame]:
    """The table's parts, in the order of their names."""
    if table is None:
        return {}
    parts = table.with_columns(pl.col(column).fill_null(unnamed)).partition_by(column, as_dict=True)
    return {str(key[0]): parts[key] for key in sorted(parts)}


def _for_events(events: pl.DataFrame, table: pl.DataFrame, what: str) -> pl.DataFrame:
    """The table's row for each event, null where it has none."""
    if table.join(events, on="event", how="semi").is_empty():
        raise InputError(
            f"The {what} have none of the events. They have {quoted(table['event'])}; "
            f"the events are {quoted(events['event'])}."
        )
    return events.select("event").join(table, on="event", how="left", maintain_order="left")


def _responses(events: pl.DataFrame, splicing: pl.DataFrame | None, flipped: np.ndarray) -> Responses:
    measured = None if splicing is None else splicing.drop_nulls("change")
    if measured is not None and measured.is_empty():
        raise InputError("No event has a PSI in both the control and the depleted samples.")
    parts = {
        name: _for_events(events, part, "splicing data")
        for name, part in groups(measured, "dataset", "splicing").items()
    }
    changes, errors = (
        np.array([part[column].to_numpy() for part in parts.values()]).reshape(-1, events.height)
        for column in ("change", "error")
    )
    return weigh_responses(tuple(parts), np.where(flipped, -changes, changes), errors)


def _ready_made(events: pl.DataFrame, scores: pl.DataFrame) -> Regional:
    if strangers := sorted(set(scores["region"].unique()) - set(REGION_NAMES)):
        raise InputError(
            f"The scores are for {quoted(strangers)}, but the regions are {quoted(REGION_NAMES, 5)}."
        )
    _for_events(events, scores.select("event").unique(), "regional scores")
    cells = scores.join(events.select("event").with_row_index("row"), on="event")
    cells = cells.group_by("region", "row").agg(pl.col("motif", "clip").max())
    region = cells["region"].replace_strict(REGION_NAMES, range(len(REGION_NAMES))).to_numpy()
    motif, heights = np.full((2, len(REGION_NAMES), events.height), np.nan)
    for table, column in [(motif, "motif"), (heights, "clip")]:
        table[region, cells["row"].to_numpy()] = cells[column].to_numpy()
    return Regional(motif, {} if np.isnan(heights).all() else {READY_MADE: heights})


def _frame(events: pl.DataFrame, geometry: Geometry) -> np.ndarray:
    """Whether the two forms differ by whole codons. That means nothing for a transcript's end."""
    spliced = np.zeros((2, events.height), int)
    for total, column in zip(spliced, ("inclusion_introns", "skipping_introns"), strict=True):
        introns = introns_of(events, column)
        np.add.at(total, introns["row"].to_numpy(), (introns["end"] - introns["start"] + 1).to_numpy())
    length = geometry.bounds[:, 2] - geometry.bounds[:, 1] + 1
    complex_ = events["type"].is_in(["tandem_cassette", "mutually_exclusive"]).to_numpy()
    unknown = events["type"].is_in(["polya_5", "last_exon"]).to_numpy() | (complex_ & ~spliced.all(axis=0))
    return np.where(unknown, 2, np.where(complex_, spliced[1] - spliced[0], length) % 3 == 0)


def matches(events: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """`row` of the events and `entry` of the list, where an entry has an event's name, or else its place.

    A place may start one base early, as it does in BED coordinates.
    """
    events, listed = events.with_row_index("row"), listed.with_row_index("entry")
    named = (
        events.select("row", "event").join(listed.select("entry", "event"), on="event").select("row", "entry")
    )
    placed = events.select("row", "start", "end", "strand", chrom=bare_chromosome()).join(
        listed.join(named, on="entry", how="anti").select(
            "entry", "start", "end", "strand", chrom=bare_chromosome()
        ),
        on=["chrom", "end"],
    )
    placed = placed.filter(
        (pl.col("start") - pl.col("start_right")).is_between(0, 1),
        (pl.col("strand_right").fill_null(".") == ".") | (pl.col("strand") == pl.col("strand_right")),
    )
    return pl.concat([named, placed.select("row", "entry")])


def _labels(events: pl.DataFrame, known: pl.DataFrame | None, notes: list[str]) -> np.ndarray:
    labels = np.full(events.height, UNLABELLED)
    if known is None:
        return labels
    pairs = matches(events, known)
    if pairs.is_empty():
        given = known.select(pl.coalesce("event", pl.format("{}:{}-{}", "chrom", "start", "end"))).to_series()
        raise InputError(
            f"None of the known targets ({quoted(given)}) is among the events ({quoted(events['event'])}). "
            "Name them as the events are named, or as chrom:start-end:strand on the same assembly."
        )
    if (found := pairs["entry"].n_unique()) < known.height:
        notes.append(
            f"{known.height - found:,} of the {known.height:,} known targets are not among the events."
        )
    direction = pl.col("direction").drop_nulls()
    listed = pairs.with_columns(known["direction"].gather(pairs["entry"])).group_by("row")
    agreed = listed.agg(pl.when(direction.n_unique() == 1).then(direction.first()).alias("direction"))
    codes = agreed["direction"].replace_strict(
        {"inclusion": INCLUSION, "exclusion": EXCLUSION}, default=UNSIGNED
    )
    labels[agreed["row"].to_numpy()] = codes.to_numpy()
    return labels


def gene_folds(events: pl.DataFrame, folds: int, seed: int) -> np.ndarray:
    """Each event's fold. A gene's events share one, as do those of one strand's megabase if the gene is unknown."""
    place = pl.format("{}{}{}", "chrom", "strand", pl.col("start") // 1_000_000)
    genes = events.select(pl.coalesce("gene", place).rank("dense") - 1).to_series().to_numpy()
    return (np.random.default_rng(seed).permutation(genes.max() + 1) % folds)[genes]
