"""Gathers the junction counts of many samples into one matrix, holding little more than that matrix.

Most junctions of a large study are seen once, by chance. Only those that share a site with an annotated
intron can make an event. Each sample keeps those as a bit mask, and counts in the narrowest integers.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from splicewire.errors import LimitError
from splicewire.model.matrix import Matrix
from splicewire.quantification.junctions import is_supported, require_fit, support_of
from splicewire.quantification.places import annotation_names, place_name

_LENGTH_BITS = 26  # an intron's key is its start along all chromosomes, and then its length
_LONGEST = 2**_LENGTH_BITS - 1


class Keyed(NamedTuple):
    keys: np.ndarray
    reads: np.ndarray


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
            raise LimitError(
                "The annotated chromosomes are longer than the limit of 68 billion bases in all."
            )
        self._keys = np.unique(self.keyed(introns.with_columns(reads=1)).keys)  # in order, as more are added
        self._numbers = np.arange(len(self._keys))  # of each key: annotated ones first, then as they came
        self._annotated = len(self._keys)
        self._sites = [np.unique(site) for site in _sites(self._keys)]
        self._support = np.zeros(len(self._keys), dtype=np.int64)
        self._samples: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def keyed(self, junctions: pl.DataFrame) -> Keyed:
        """Those of `chrom`, `start`, `end`, `reads` within the annotation's reach. Safe on any thread."""
        runs = junctions["chrom"].rle().struct.unnest()
        chromosomes = annotation_names(runs["value"], self._chromosomes).to_frame()
        found = chromosomes.join(self._chromosomes, on="chrom", how="left", maintain_order="left").fill_null(
            0
        )
        offset, size = (
            np.repeat(found[name].to_numpy(), runs["len"].to_numpy()) for name in ("offset", "size")
        )
        start, end, reads = (junctions[name].to_numpy() for name in ("start", "end", "reads"))
        within = (end < size) & (end - start <= _LONGEST) & (reads > 0)
        return Keyed(((offset + start) << _LENGTH_BITS | end - start)[within], reads[within])

    def add(self, sample: str, lanes: list[Keyed]) -> int:
        """Add a sample, and return its reads on annotated introns. Lanes and repeated rows are summed."""
        keys, reads = (np.concatenate(parts) for parts in zip(*lanes, strict=True))
        places, known = _find(self._keys, keys)
        if not known.all() and self._learn(keys[~known]):
            places, known = _find(self._keys, keys)
        counts = np.bincount(self._numbers[places[known]], reads[known], len(self._keys))
        self._support += support_of(counts)
        seen = counts > 0
        narrowest = np.min_scalar_type(int(counts.max(initial=0)))
        self._samples[sample] = np.packbits(seen), counts[seen].astype(narrowest)
        return int(counts[: self._annotated].sum())

    def _learn(self, keys: np.ndarray) -> bool:
        starts, ends = (_find(known, site)[1] for known, site in zip(self._sites, _sites(keys), strict=True))
        new = np.unique(keys[starts | ends])
        if len(new):
            places, count = np.searchsorted(self._keys, new), len(self._keys)
            self._keys = np.insert(self._keys, places, new)
            self._numbers = np.insert(self._numbers, places, np.arange(count, count + len(new)))
            self._support = np.pad(self._support, (0, len(new)))
        return bool(len(new))

    def matrix(self, novel: bool) -> Matrix:
        """The junctions that an event can use, in the order of the genome. It empties the pool."""
        samples, count = sorted(self._samples), len(self._keys)
        anywhere = np.zeros((count + 7) // 8, dtype=np.uint8)
        for mask, _ in self._samples.values():
            anywhere[: len(mask)] |= mask
        wanted = is_supported(self._support, len(samples)) & novel
        wanted[: self._annotated] = np.unpackbits(anywhere, count=self._annotated)
        kept = wanted[self._numbers]
        numbers = self._numbers[kept]
        require_fit(len(numbers), len(samples), "junctions")
        kind = np.result_type(np.uint8, *{counts.dtype for _, counts in self._samples.values()})
        values = np.empty((len(numbers), len(samples)), dtype=kind, order="F")
        for place, sample in enumerate(samples):
            mask, counts = self._samples.pop(sample)
            column = np.zeros(count, dtype=kind)
            column[np.unpackbits(mask, count=count).view(bool)] = counts
            values[:, place] = column[numbers]
        return Matrix(values, self._names(self._keys[kept]), tuple(samples))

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
