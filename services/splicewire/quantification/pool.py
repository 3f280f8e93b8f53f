"""Gathers the junction counts of many samples into one matrix, holding little more than that matrix.

Most junctions of a large study are seen once, by chance. A sample keeps only those that share a site with an
annotated intron, and the matrix only those that the study as a whole supports.
"""

import mmap
from typing import NamedTuple

import numpy as np
import polars as pl

from splicewire.errors import LimitError
from splicewire.model.matrix import Matrix
from splicewire.model.quantification import as_counts
from splicewire.quantification.junctions import is_supported, require_fit, support_of
from splicewire.quantification.places import place_name, spelling
from splicewire.work import Progress, in_threads

_LENGTH_BITS = 26  # an intron's key is its start along all chromosomes, and then its length
_LONGEST = 2**_LENGTH_BITS - 1
_SAMPLES_AT_ONCE = 32


class Packed(NamedTuple):
    """One sample's junctions."""

    annotated: np.ndarray  # the reads of each annotated intron
    novel_keys: np.ndarray
    novel_reads: np.ndarray


class JunctionPool:
    def __init__(self, introns: pl.DataFrame) -> None:
        """`introns` are the annotated ones: `chrom`, `start` and `end`."""
        self._chromosomes = (
            introns.group_by("chrom")
            .agg(size=pl.col("end").max() + 1)
            .sort("chrom")
            .with_columns(offset=pl.col("size").cum_sum() - pl.col("size"))
        )
        if self._chromosomes["size"].sum() >= 2 ** (62 - _LENGTH_BITS):
            raise LimitError("The annotated chromosomes are longer than the limit of 68 billion bases.")
        self._spelled = spelling(self._chromosomes["chrom"])
        self._extents = {chrom: (offset, size) for chrom, size, offset in self._chromosomes.iter_rows()}
        self._keys, _ = _summed(*self._keyed(introns.sort("chrom").with_columns(reads=1)))
        self._sites = [np.sort(site) for site in _sites(self._keys)]
        self.samples: dict[str, Packed] = {}

    def pack(self, lanes: list[pl.DataFrame], novel: bool) -> Packed:
        """Sum tables of `chrom`, `start`, `end` and `reads`. It is safe on any thread."""
        keys, reads = self._keyed(pl.concat(lanes))
        places, known = _find(self._keys, keys)
        annotated = np.bincount(places[known], reads[known], len(self._keys))
        keys, reads = keys[~known], reads[~known]
        starts, ends = (_find(sites, site)[1] for sites, site in zip(self._sites, _sites(keys), strict=True))
        usable = (starts | ends) & novel
        keys, reads = _summed(keys[usable], reads[usable])
        return Packed(_narrowed(annotated), _kept(keys, keys.dtype), _narrowed(reads))

    def _keyed(self, junctions: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The keys and reads of the junctions within the annotation's reach."""
        runs = junctions["chrom"].rle().struct.unnest()
        extents = np.array(
            [self._extents.get(self._spelled(chrom), (0, 0)) for chrom in runs["value"]], dtype=int
        )
        offset, size = (np.repeat(part, runs["len"].to_numpy()) for part in extents.reshape(-1, 2).T)
        start, end, reads = (junctions[name].to_numpy() for name in ("start", "end", "reads"))
        length = end - start
        within = (end < size) & (length <= _LONGEST)
        return ((offset + start) << _LENGTH_BITS | length)[within], reads[within]

    def matrix(self, threads: int | None, progress: Progress) -> Matrix:
        """The junctions that an event can use. It empties the pool."""
        samples, novel = sorted(self.samples), self._supported(progress)
        seen = np.zeros(len(self._keys), dtype=bool)
        for packed in self.samples.values():
            seen |= packed.annotated > 0
        keys = np.concatenate([self._keys[seen], novel])
        require_fit(len(keys), len(samples), "junctions")
        values = np.empty((len(keys), len(samples)), dtype=np.int32)

        def fill(first: int) -> None:
            names, first_novel = samples[first : first + _SAMPLES_AT_ONCE], len(keys) - len(novel)
            block = np.zeros((len(names), len(keys)), dtype=values.dtype)
            for counts, packed in zip(block, map(self.samples.pop, names), strict=True):
                counts[:first_novel] = packed.annotated[seen]
                rows, known = _find(novel, packed.novel_keys)
                counts[first_novel + rows[known]] = packed.novel_reads[known]
            values[:, first : first + len(names)] = block.T

        firsts = range(0, len(samples), _SAMPLES_AT_ONCE)
        for done, _ in enumerate(in_threads(fill, firsts, threads), 1):
            progress("Joining samples", (1 + done / len(firsts)) / 2)
        return Matrix(values, self._names(keys), tuple(samples))

    def _supported(self, progress: Progress) -> np.ndarray:
        """The keys of the novel junctions that count, in order."""
        packed = list(self.samples.values())
        keys, support = np.zeros((2, 0), dtype=np.int64)
        for first in range(0, len(packed), _SAMPLES_AT_ONCE):
            parts = [(keys, support)]
            for _, novel_keys, reads in packed[first : first + _SAMPLES_AT_ONCE]:
                counted = support_of(reads) > 0
                new_keys, added = novel_keys[counted], support_of(reads[counted])
                places, known = _find(keys, new_keys)
                support[places[known]] += added[known]
                parts.append((new_keys[~known], added[~known]))
            keys, support = _summed(*map(np.concatenate, zip(*parts, strict=True)))
            progress("Joining samples", first / len(packed) / 2)
        return keys[is_supported(support, len(packed))]

    def _names(self, keys: np.ndarray) -> tuple[str, ...]:
        start, end = _sites(keys)
        found = self._chromosomes[np.searchsorted(self._chromosomes["offset"].to_numpy(), start, "right") - 1]
        offset = found["offset"].to_numpy()
        return tuple(
            found.with_columns(start=start - offset, end=end - offset).select(place_name()).to_series()
        )


def _sites(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    start = keys >> _LENGTH_BITS
    return start, start + (keys & _LONGEST)


def _find(ordered: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each value stands in an ordered array, and whether it is there."""
    places = np.searchsorted(ordered, values)
    if not len(ordered):
        return places, np.zeros(len(values), dtype=bool)
    return places, ordered.take(places, mode="clip") == values


def _summed(keys: np.ndarray, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each key once, in order, with its total."""
    order = np.argsort(keys, kind="stable")  # merges runs that are in order already, as these are
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[firsts], np.add.reduceat(amounts[order], firsts)


def _narrowed(reads: np.ndarray) -> np.ndarray:
    counts = as_counts(reads)
    return _kept(counts, np.min_scalar_type(int(counts.max(initial=0))))


def _kept(values: np.ndarray, kind: np.dtype) -> np.ndarray:
    """A copy whose memory goes back to the system with it. The heap would hold on to a whole study's worth."""
    size = len(values) * kind.itemsize
    if size < 2**16:
        return values.astype(kind)
    copy = np.frombuffer(mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE), dtype=kind)
    copy[:] = values
    return copy
