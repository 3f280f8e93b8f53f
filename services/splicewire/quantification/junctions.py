"""PSI from junction reads."""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from splicewire.errors import LimitError
from splicewire.model.matrix import Matrix, require_distinct
from splicewire.options.quantify import QuantifyOptions
from splicewire.quantification.places import parse_places, place_name
from splicewire.work import Progress, in_threads

MAX_VALUES = 2 * 10**9  # events or junctions, times samples
NOVEL_READS = 2  # one read may be an error of alignment
SURE_READS = 10  # enough even in one sample, which may be the only knock-down
_SAMPLES_AT_ONCE = 16


class Usage(NamedTuple):
    """Events x samples."""

    psi: np.ndarray
    inclusion: np.ndarray
    skipping: np.ndarray
    reads: np.ndarray


class PlacedCounts(NamedTuple):
    counts: Matrix
    places: pl.DataFrame  # `row`, `chrom`, `start`, `end`

    def of(self, sample: str) -> np.ndarray:
        """A sample's counts, and a zero for row -1 to find."""
        column = self.counts.values[:, self.counts.columns.index(sample)]
        return np.append(np.rint(column) if column.dtype.kind == "f" else column, 0).astype(
            np.int64, copy=False
        )


def support_of(counts: np.ndarray) -> np.ndarray:
    """What each count adds to the case for its junction: the worth of one sample, or of any number."""
    return np.where(counts >= SURE_READS, 2**20, counts >= NOVEL_READS)


def is_supported(support: np.ndarray, samples: int) -> np.ndarray:
    """Whether an unannotated junction counts. Chance ones pile up with samples, so the bar rises too."""
    return support >= math.ceil(samples / 100)


def require_fit(rows: int, samples: int, what: str) -> None:
    if rows * samples > MAX_VALUES:
        raise LimitError(
            f"{rows:,} {what} in {samples:,} samples are more than the limit of {MAX_VALUES:,} values. "
            "Quantify a few chromosomes at a time, or use --no-novel."
        )


def observed_junctions(junctions: Matrix, exons: pl.DataFrame) -> pl.DataFrame:
    """`row`, `chrom`, `start`, `end`, the `reads` of all samples, and whether they make it `supported`."""
    places = parse_places(junctions.rows, exons, "junction counts")
    require_distinct(places.select(place_name()).to_series().to_list(), "Junctions")
    values = junctions.values
    seen = np.zeros(len(values), dtype=int)
    for start in range(0, values.shape[1], _SAMPLES_AT_ONCE):
        seen += support_of(values[:, start : start + _SAMPLES_AT_ONCE]).sum(axis=1)
    return places.with_columns(
        reads=values.sum(axis=1, dtype=float), supported=is_supported(seen, values.shape[1])
    )


def measure(
    events: pl.DataFrame,
    junctions: PlacedCounts,
    boundaries: PlacedCounts | None,
    samples: tuple[str, ...],
    options: QuantifyOptions,
    progress: Progress,
) -> Usage:
    """PSI is (I / m) / (I / m + S / n), for I reads on m inclusion junctions and S on n skipping ones.

    A form is measured by its outermost introns, and a retained intron by its two boundaries.
    """
    require_fit(events.height, len(samples), "events")
    (into, out_of), included_by = _outer_rows(events, "inclusion_introns", junctions.places)
    (past, past_too), skipped_by = _outer_rows(events, "skipping_introns", junctions.places)
    retained = np.flatnonzero((events["type"] == "retained_intron").to_numpy())
    included_by[retained] = 2
    if boundaries is not None:
        across = _outer_rows(events[retained], "skipping_introns", boundaries.places)[0][0]
    shape = (events.height, len(samples))
    usage = Usage(*(np.empty(shape, kind, order="F") for kind in (np.float32, np.int32, np.int32, np.int32)))

    def fill(place: int) -> None:
        counts = junctions.of(samples[place])
        inclusion, skipping = counts[into] + counts[out_of], counts[past] + counts[past_too]
        if boundaries is not None and samples[place] in boundaries.counts.columns:
            inclusion[retained] = boundaries.of(samples[place])[across]
        else:
            skipping[retained] = 0  # spliced reads alone would give a PSI of 0
        # One read can cross both junctions of a short exon, so their mean is what is surely independent.
        molecules = inclusion / included_by + skipping / skipped_by
        is_deep = inclusion + skipping >= options.min_reads
        usage.psi[:, place] = inclusion / included_by / np.where(is_deep, molecules, np.nan)
        for target, values in zip(usage[1:], (inclusion, skipping, np.ceil(molecules)), strict=True):
            target[:, place] = np.minimum(values, np.iinfo(np.int32).max)

    for done, _ in enumerate(in_threads(fill, range(len(samples)), options.threads), 1):
        progress("Measuring events", done / len(samples))
    return usage


def _outer_rows(events: pl.DataFrame, form: str, places: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The rows of a form's first intron and of its last, if another (else -1); and how many they are."""
    introns = pl.col(form).str.split(",")
    several = (introns.list.len() > 1).fill_null(False)
    names = events.select(
        first=pl.format("{}:{}", "chrom", introns.list.first()),
        last=pl.when(several).then(pl.format("{}:{}", "chrom", introns.list.last())),
        count=several + 1.0,
    )
    index = places.select("row", name=place_name()).unique("name", keep="first")
    rows = [
        names.select(name=end)
        .join(index, on="name", how="left", maintain_order="left")["row"]
        .cast(pl.Int64)
        .fill_null(-1)
        for end in ("first", "last")
    ]
    return np.array(rows, dtype=int), names["count"].to_numpy().copy()
