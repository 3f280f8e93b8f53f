"""Counting unique fragments in genes, and across the boundaries of exons and introns.

The genome is cut at both ends of every exon. Each piece then belongs, on each strand, to no gene, to one,
or to several, and each boundary is the start of a piece. So one walk along a read's pieces counts both.
"""

import numpy as np
import polars as pl

from splicewire.compiled import inlined, kernel
from splicewire.formats.alignments.mates import Fragments
from splicewire.formats.alignments.records import BACKWARD, BLOCKS_SHIFT, END, INFO, MULTI, START, References
from splicewire.model.assembly import SLICE_ROWS, distinct_rows
from splicewire.model.counts import STRANDED_COLUMNS

_NO_GENE, _SEVERAL_GENES, _FIRST_GENE = range(3)
_BIN_BITS = 20  # about a million bins lead to the pieces


class FeatureCounter:
    def __init__(
        self, exons: pl.DataFrame, introns: pl.DataFrame, references: References, overhang: int
    ) -> None:
        self._references, self._introns, self._overhang = references, introns, overhang
        distinct = distinct_rows(
            exons.select("chrom", "start", "end", "strand", "gene").iter_slices(SLICE_ROWS)
        )
        self._genes = distinct["gene"].unique().sort()
        placed = _placed(distinct, references)
        starts, ends = placed["start"].to_numpy(), placed["end"].to_numpy()
        length = int(references.offsets[-1])
        self._cuts = (
            pl.Series(np.concatenate([[0, length], starts, ends])).unique().sort().to_numpy(writable=True)
        )
        first, last = self._cuts.searchsorted(starts), self._cuts.searchsorted(ends)
        codes = (
            placed["gene"].cast(pl.Enum(self._genes)).to_physical().to_numpy().astype(np.int64) + _FIRST_GENE
        )
        on_strand = [(placed["strand"] != other).to_numpy() for other in "-+"]
        self._owners = np.column_stack(
            [_owners(first[on], last[on], codes[on], len(self._cuts)) for on in on_strand]
        )
        self._shift = max(10, length.bit_length() - _BIN_BITS)
        self._bins = (
            self._cuts.searchsorted(np.arange((length >> self._shift) + 2) << self._shift, side="right") - 1
        )
        self._counts = np.zeros((len(self._genes) + _FIRST_GENE, 3), np.int64)
        self._crossings = np.zeros((len(self._cuts), 3), np.int64)
        self._fragments = 0

    def add(self, fragments: Fragments) -> None:
        index = (self._cuts, self._owners, self._bins, self._shift, self._overhang)
        _count(fragments.rows, fragments.mates, self._fragments, *index, self._counts, self._crossings)
        self._fragments += len(fragments.mates)

    def genes(self) -> pl.DataFrame:
        return pl.DataFrame(
            {"gene": self._genes, **dict(zip(STRANDED_COLUMNS, self._counts[_FIRST_GENE:].T, strict=True))}
        )

    def assignment(self) -> dict[str, dict[str, int]]:
        """What became of the unique fragments, under each strandedness."""
        return {
            name: {
                "one_gene": int(counts[_FIRST_GENE:].sum()),
                "no_gene": int(counts[_NO_GENE]),
                "several_genes": int(counts[_SEVERAL_GENES]),
            }
            for name, counts in zip(STRANDED_COLUMNS, self._counts.T, strict=True)
        }

    def boundaries(self) -> pl.DataFrame:
        introns = _placed(self._introns, self._references)
        crossed = self._crossings.any(axis=1)
        counts = {"along": self._crossings[crossed, 0], "against": self._crossings[crossed, 1]}
        table = (
            pl.concat(introns.select("strand", place=side) for side in ("start", "end"))
            .join(pl.DataFrame({"place": self._cuts[crossed], **counts}), on="place")
            .unique()
            .sort("place", "strand")
        )
        reference, position = self._references.locate(table["place"].to_numpy())
        minus = pl.col("strand") == "-"
        return table.select(
            chrom=pl.Series(self._references.names, dtype=pl.String).gather(reference),
            position=pl.Series(position),
            strand="strand",
            unstranded=pl.col("along") + pl.col("against"),
            forward=pl.when(minus).then("against").otherwise("along"),
            reverse=pl.when(minus).then("along").otherwise("against"),
        )


def _placed(spans: pl.DataFrame, references: References) -> pl.DataFrame:
    """Half-open, on the references laid end to end. What lies on none of them is dropped."""
    offsets = references.offsets
    limits = {
        "chrom": pl.Series(references.names, dtype=pl.String),
        "low": offsets[:-1],
        "high": offsets[1:] - 1,
    }
    low, high = pl.col("low"), pl.col("high")
    return (
        spans.join(pl.DataFrame(limits), on="chrom")
        .with_columns(
            (low + pl.col("start") - 1).clip(low, high).alias("start"),
            (low + pl.col("end")).clip(low, high).alias("end"),
        )
        .filter(pl.col("start") < pl.col("end"))
        .sort("start")
    )


def _owners(first: np.ndarray, last: np.ndarray, codes: np.ndarray, pieces: int) -> np.ndarray:
    """The gene of each piece, from exons that cover the pieces from `first` up to `last`."""

    def sum_over_exons(power: int) -> np.ndarray:
        steps = np.zeros(pieces, np.int64)
        np.add.at(steps, first, codes**power)
        np.subtract.at(steps, last, codes**power)
        return steps.cumsum()

    # The exons over a piece are of one gene exactly if their codes have no variance.
    depth, total, squares = map(sum_over_exons, range(3))
    mean = total // np.maximum(depth, 1)
    return np.where((mean * depth == total) & (mean * total == squares), mean, _SEVERAL_GENES)


@kernel
def _count(
    rows: np.ndarray,
    mates: np.ndarray,
    serial: int,
    cuts: np.ndarray,
    owners: np.ndarray,
    bins: np.ndarray,
    shift: int,
    overhang: int,
    counts: np.ndarray,
    crossings: np.ndarray,
) -> None:
    """A cut's `crossings` are the fragments along the genome, those against it, and the last's serial."""
    for fragment in range(len(mates)):
        info = rows[mates[fragment, 0], INFO]
        if info & MULTI:
            continue
        serial += 1
        plus = minus = _NO_GENE
        for first in (mates[fragment, 0], mates[fragment, 1]):
            if first < 0:
                break
            for row in range(first, first + (rows[first, INFO] >> BLOCKS_SHIFT)):
                start, end = rows[row, START], rows[row, END]
                piece = _piece_at(start, cuts, bins[start >> shift], bins[(start >> shift) + 1])
                while cuts[piece] < end:
                    plus, minus = _joined(plus, owners[piece, 0]), _joined(minus, owners[piece, 1])
                    if start + overhang <= cuts[piece] <= end - overhang and crossings[piece, 2] != serial:
                        crossings[piece, info & BACKWARD] += 1
                        crossings[piece, 2] = serial
                    piece += 1
        counts[_joined(plus, minus), 0] += 1
        counts[minus if info & BACKWARD else plus, 1] += 1
        counts[plus if info & BACKWARD else minus, 2] += 1


@inlined
def _piece_at(place: int, cuts: np.ndarray, low: int, high: int) -> int:
    while low < high:
        middle = (low + high + 1) >> 1
        if cuts[middle] <= place:
            low = middle
        else:
            high = middle - 1
    return low


@inlined
def _joined(one: int, other: int) -> int:
    return one | other if one == other or min(one, other) == _NO_GENE else _SEVERAL_GENES
