"""Where around each type of event the protein may bind.

A region is one or more segments (an exon, an intron), of which only the ends near splice sites count.
Inside this module, positions on the minus strand are negated, so that they always grow along the transcript.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from splicewire.model.events import EVENT_TYPES, bare_chromosome
from splicewire.options.targets import LONGEST_REACH, TargetsOptions

REGION_NAMES = ("upstream", "exon", "downstream", "middle", "second_exon")
UPSTREAM, EXON, DOWNSTREAM, MIDDLE, SECOND_EXON = range(5)
ZONES = ("upstream_5", "upstream_3", "exon_5", "exon_3", "downstream_5", "downstream_3")
ZONE_INTRON, ZONE_EXON, PROFILE_STEP = 200, 30, 10

# How much of a segment's end counts: nothing, the reach, the far reach, _BODY or more, or _SHARED.
_CLOSED, _NEAR, _FAR, _INSIDE, _FLANK = range(5)
_BODY, _SHARED = 300, 100


class Reach(NamedTuple):
    """The nucleotides of a flanking intron that count, next to the event and at the other end."""

    near: int
    far: int


def reaches(options: TargetsOptions) -> list[Reach]:
    """The reaches to choose from, the usual one first."""
    if options.reach is not None:
        return [Reach(options.reach, options.far_reach)]
    return [Reach(300, 0), Reach(150, 0), Reach(300, 300), Reach(LONGEST_REACH, LONGEST_REACH)]


def regions_of(kind: str) -> tuple[str, ...]:
    return REGION_NAMES if kind == "mutually_exclusive" else REGION_NAMES[:3]


def pattern_name(pattern: int) -> str:
    """`upstream+exon` for the bits 011."""
    order = (UPSTREAM, EXON, MIDDLE, SECOND_EXON, DOWNSTREAM)
    return "+".join(REGION_NAMES[region] for region in order if pattern >> region & 1) or "unbound"


class Line:
    """Every strand of the events' chromosomes, laid end to end, so that one sorted search serves them all."""

    def __init__(self, events: pl.DataFrame) -> None:
        names = events.select(bare_chromosome()).to_series().unique().sort()
        self._numbers = {name: number for number, name in enumerate(names)}

    def origins(self, places: pl.DataFrame) -> pl.Series:
        """Where each row's strand begins; null on a chromosome without events."""
        names = places.select(name=pl.col("chrom").unique()).with_columns(bare=bare_chromosome("name"))
        numbers = {name: self._numbers.get(bare) for name, bare in names.iter_rows()}
        number = pl.col("chrom").replace_strict(numbers, default=None, return_dtype=pl.Int64)
        return places.select((2 * number + (pl.col("strand") == "-")) * 2**34 + 2**32).to_series()

    def place(self, places: pl.DataFrame) -> pl.DataFrame:
        """The rows with their `low` and `high` on the line, in order. An unstranded row is on both strands."""
        both = places.filter(pl.col("strand") == ".").with_columns(strand=pl.lit("-"))
        places = pl.concat([places, both]) if both.height else places
        origins = self.origins(places)
        ends = places.with_columns(low=pl.col("start") + origins, high=pl.col("end") + origins)
        ends = ends.drop_nulls("low")
        return ends[np.argsort(ends["low"].to_numpy(), kind="stable")]


def on_other_strand(positions: np.ndarray) -> np.ndarray:
    return positions ^ 2**34


def chromosome_of(positions: np.ndarray) -> np.ndarray:
    return positions >> 35


class Pieces(NamedTuple):
    """Stretches of the line, each part of one `cell`: an event's region or zone, as region * events + event."""

    cell: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Geometry:
    """The segments of the events' regions.

    Attributes:
        origins, signs: each event's strand: its start on the line, and 1 or -1.
        flipped: true for mutually exclusive exons whose PSI is that of the second. The model always speaks
            of the first, so their directions are reversed on the way in and out.
        bounds: for each event, the first base of the intron before, the first and last of the alternative
            segment, and the last of the intron after.
        segments: rows of event, region, first base, last base, and how much counts of the head and the tail.
    """

    line: Line
    origins: np.ndarray
    signs: np.ndarray
    flipped: np.ndarray
    bounds: np.ndarray
    segments: np.ndarray

    def pieces(self, reach: Reach) -> Pieces:
        event, region, first, last, head, tail = self.segments.T
        lengths = np.array([0, reach.near, reach.far, max(reach.near, _BODY), _SHARED])
        head, tail = lengths[head], lengths[tail]
        whole = head + tail > last - first
        return self._on_line(
            np.tile(event, 2),
            np.tile(region, 2),
            np.concatenate([first, np.where(whole, last + 1, last - tail + 1)]),
            np.concatenate([np.where(whole, last, first + head - 1), last]),
        )

    def zones(self, rows: np.ndarray) -> Pieces:
        """The ZONES of some cassette exons: the ends of both introns, and the halves of the exon."""
        before, start, end, after = self.bounds[rows].T
        ends = []
        for first, last in [(before, start - 1), (start, end), (end + 1, after)]:
            half = np.minimum((last - first + 1) // 2, ZONE_INTRON)
            ends += [(first, first + half - 1), (last - half + 1, last)]
        first, last = np.concatenate(ends, axis=1)
        return self._on_line(np.tile(rows, 6), np.repeat(np.arange(6), len(rows)), first, last)

    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """Each event with its flanking introns, on the line."""
        ends = np.sort(self.bounds[:, [0, 3]] * self.signs[:, None], axis=1) + self.origins[:, None]
        return ends[:, 0], ends[:, 1]

    def _on_line(self, event: np.ndarray, region: np.ndarray, first: np.ndarray, last: np.ndarray) -> Pieces:
        event, region, first, last = (part[first <= last] for part in (event, region, first, last))
        one, other = first * self.signs[event], last * self.signs[event]
        low, high = np.maximum(np.minimum(one, other), 1), np.maximum(np.maximum(one, other), 1)
        origins = self.origins[event]
        return Pieces(region * len(self.signs) + event, low + origins, high + origins)


def scorable(events: pl.DataFrame) -> pl.DataFrame:
    """The events with a known type and strand, in an order that does not depend on the one given."""
    order = pl.col("type").replace_strict(EVENT_TYPES, range(len(EVENT_TYPES)), default=None)
    kept = events.filter(pl.col("type").is_in(EVENT_TYPES), pl.col("strand") != ".")
    return kept.sort(order, bare_chromosome(), "start", "end", "strand", "event")


def introns_of(events: pl.DataFrame, column: str) -> pl.DataFrame:
    """`row`, `start` and `end` of each intron that the column lists."""
    listed = events.select(pl.col(column).str.extract_all(r"\d{1,10}-\d{1,10}")).with_row_index("row")
    ends = listed.explode(column).drop_nulls().select("row", pl.col(column).str.split_exact("-", 1))
    return ends.unnest(column).rename({"field_0": "start", "field_1": "end"}).cast(pl.Int64)


def lay_out(events: pl.DataFrame) -> Geometry:
    """The regions of events. Where a flanking intron is not listed, it is taken to be long."""
    signs = np.where(events["strand"].to_numpy() == "-", -1, 1)
    rows = np.arange(events.height)

    def oriented(table: pl.DataFrame, row: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        first, last = np.sort(table.select("start", "end").to_numpy() * signs[row, None], axis=1).T
        return row, first, last

    _, start, end = oriented(events, rows)
    included, skipped = (
        oriented(table, table["row"].to_numpy())
        for table in (introns_of(events, name) for name in ("inclusion_introns", "skipping_introns"))
    )
    row, first, last = included
    before, after = start - LONGEST_REACH, end + LONGEST_REACH
    head, tail = np.full(len(rows), _CLOSED), np.full(len(rows), _CLOSED)
    leads, follows = last == start[row] - 1, first == end[row] + 1
    before[row[leads]], head[row[leads]] = first[leads], _FAR
    after[row[follows]], tail[row[follows]] = last[follows], _FAR

    exclusive = _is(events, "mutually_exclusive")
    other_start, other_end = _other_exon(skipped, len(rows))
    paired = exclusive & (other_start <= other_end)
    flipped = paired & (other_start < start)
    start, other_start = np.where(flipped, [other_start, start], [start, other_start])
    end, other_end = np.where(flipped, [other_end, end], [end, other_end])
    outer = np.where(paired, other_end, end)

    shared_before = _is(events, "alternative_5", "polya_5", "retained_intron")
    shared_after = _is(events, "alternative_3", "retained_intron")
    inner = (first > start[row]) & (last < end[row]) & _is(events, "tandem_cassette")[row]
    pairs = rows[paired]
    parts = [
        (rows, UPSTREAM, before, start - 1, head, np.where(shared_before, _FLANK, _NEAR)),
        (rows, DOWNSTREAM, outer + 1, after, np.where(shared_after, _FLANK, _NEAR), tail),
        _block(rows, start, end, row[inner], first[inner], last[inner]),
        (pairs, MIDDLE, end[paired] + 1, other_start[paired] - 1, _NEAR, _NEAR),
        (pairs, SECOND_EXON, other_start[paired], other_end[paired], _INSIDE, _INSIDE),
    ]
    segments = np.concatenate([np.column_stack(np.broadcast_arrays(*part)) for part in parts])
    line = Line(events)
    bounds = np.column_stack([before, start, end, after])
    return Geometry(line, line.origins(events).to_numpy(), signs, flipped, bounds, segments)


def _is(events: pl.DataFrame, *kinds: str) -> np.ndarray:
    return events["type"].is_in(kinds).to_numpy()


def _other_exon(skipped: tuple[np.ndarray, ...], count: int) -> tuple[np.ndarray, np.ndarray]:
    """What lies between the introns of the other form. It ends before it starts if there is only one."""
    row, first, last = skipped
    start, end = np.full(count, 2**40), np.full(count, -(2**40))
    np.minimum.at(start, row, last + 1)
    np.maximum.at(end, row, first - 1)
    return start, end


def _block(
    rows: np.ndarray, start: np.ndarray, end: np.ndarray, row: np.ndarray, first: np.ndarray, last: np.ndarray
) -> tuple:
    """The alternative segment, cut at the splice sites inside it."""
    event = np.concatenate([rows, row, row])
    starts, ends = np.concatenate([start, first, last + 1]), np.concatenate([end, first - 1, last])
    starts, ends = starts[np.lexsort((starts, event))], ends[np.lexsort((ends, event))]
    return np.sort(event), EXON, starts, ends, _INSIDE, _INSIDE


def merged(low: np.ndarray, high: np.ndarray, gap: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The union of intervals, as disjoint ones in order. Those that start within `gap` of an end join it."""
    low, high = np.sort(low), np.sort(high)
    opens = np.ones(len(low), bool)
    opens[1:] = low[1:] > high[:-1] + gap
    return low[opens], high[np.roll(opens, -1)]


def touching(low: np.ndarray, high: np.ndarray, other_low: np.ndarray, other_high: np.ndarray) -> np.ndarray:
    """How many of the other intervals overlap each interval."""
    return np.searchsorted(np.sort(other_low), high, "right") - np.searchsorted(np.sort(other_high), low)


def scanned_windows(events: pl.DataFrame, geometry: Geometry, reach: Reach) -> pl.DataFrame:
    """The disjoint stretches in which motif sites are wanted, as places and as `low` and `high` on the line."""
    pieces = geometry.pieces(Reach(max(reach.near, ZONE_INTRON), max(reach.far, ZONE_INTRON)))
    low, high = merged(pieces.low, pieces.high, gap=1)
    origins, first = np.unique(geometry.origins, return_index=True)
    owner = np.searchsorted(origins, low, "right") - 1
    places = events.select("chrom", "strand")[first[owner]]
    return places.with_columns(start=low - origins[owner], end=high - origins[owner], low=low, high=high)


def profile_bins() -> list[tuple[str, int]]:
    """The bins of a conservation profile: a zone, and the bin's offset from that zone's splice site."""
    lengths = [ZONE_EXON if zone.startswith("exon") else ZONE_INTRON for zone in ZONES]
    return [
        (zone, offset)
        for zone, length in zip(ZONES, lengths, strict=True)
        for offset in (range(0, length, PROFILE_STEP) if zone[-1] == "5" else range(-length, 0, PROFILE_STEP))
    ]


def profile_starts(geometry: Geometry, rows: np.ndarray) -> np.ndarray:
    """Events x bins: the lowest coordinate of each bin, or 0 where the exon or intron is too short for it."""
    before, start, end, after = geometry.bounds[rows].T
    spans = {"upstream": (before, start - 1), "exon": (start, end), "downstream": (end + 1, after)}
    columns = []
    for zone, offset in profile_bins():
        first, last = spans[zone[:-2]]
        begin = (first if offset >= 0 else last + 1) + offset
        finish = begin + PROFILE_STEP - 1
        lowest = np.where(geometry.signs[rows] > 0, begin, -finish)
        columns.append(np.where((begin >= first) & (finish <= last) & (lowest > 0), lowest, 0))
    return np.column_stack(columns)
