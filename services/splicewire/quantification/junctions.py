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
_VALUES_AT_ONCE = 2**17
_LARGE = 10**8  # values, from which counts are worth holding in 16 bits if four of them fit


class Usage(NamedTuple):
    """Events x samples."""

    psi: np.ndarray
    inclusion: np.ndarray
    skipping: np.ndarray
    reads: np.ndarray


class PlacedCounts(NamedTuple):
    counts: Matrix
    places: pl.DataFrame  # `row`, `chrom`, `start`, `end`

    def of(self, rows: np.ndarray) -> np.ndarray:
        """These rows' counts; zeros for row -1."""
        counts = np.zeros((len(rows), len(self.counts.columns)), dtype=np.int32)
        found = self.counts.values[rows[rows >= 0]]
        counts[rows >= 0] = np.rint(found) if found.dtype.kind == "f" else found
        return counts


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
    for block in _blocks(*values.shape):
        seen[block] = support_of(values[block]).sum(axis=1)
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
    retained = (events["type"] == "retained_intron").to_numpy()
    included_by[retained] = 2
    column_of = {sample: place for place, sample in enumerate(junctions.counts.columns)}
    order = np.array([column_of[sample] for sample in samples])
    if boundaries is not None:
        across = _outer_rows(events, "skipping_introns", boundaries.places)[0][0]
        columns = np.array([column_of[sample] for sample in boundaries.counts.columns], dtype=int)
        crossed = np.isin(np.arange(len(samples)), columns)
    shape = (events.height, len(samples))
    sources = [junctions.counts] + ([boundaries.counts] if boundaries else [])
    narrow = math.prod(shape) > _LARGE and all(one.values.max(initial=0) < 2**13 for one in sources)
    counts = (np.empty(shape, np.int16 if narrow else np.int32) for _ in range(3))
    usage = Usage(np.empty(shape, np.float32), *counts)

    def fill(block: slice) -> None:
        inclusion = junctions.of(into[block]) + junctions.of(out_of[block])
        skipping = junctions.of(past[block]) + junctions.of(past_too[block])
        if boundaries is not None:
            rows = np.flatnonzero(retained[block])
            inclusion[np.ix_(rows, columns)] = boundaries.of(across[block][rows])
            skipping[rows] *= crossed  # spliced reads alone would give a PSI of 0
        if (np.diff(order) < 0).any():
            inclusion, skipping = inclusion[:, order], skipping[:, order]
        included = inclusion / included_by[block, None]
        # One read can cross both junctions of a short exon, so their mean is what is surely independent.
        molecules = included + skipping / skipped_by[block, None]
        usage.inclusion[block], usage.skipping[block], usage.reads[block] = (
            inclusion,
            skipping,
            np.ceil(molecules),
        )
        molecules[inclusion + skipping < options.min_reads] = np.nan
        usage.psi[block] = included / molecules

    blocks = _blocks(*shape)
    for done, _ in enumerate(in_threads(fill, blocks, options.threads), 1):
        progress("Measuring events", done / len(blocks))
    return usage


def _blocks(rows: int, samples: int) -> list[slice]:
    step = _VALUES_AT_ONCE // (samples + 1) + 1
    return [slice(start, start + step) for start in range(0, rows, step)]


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
