"""A genome's sequence and its tracks, read only where they are wanted."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.events import bare_chromosome

_TRACK_BLOCK = 1_000_000


def _bare(names: Sequence[str]) -> list[str]:
    return (
        pl.DataFrame({"chrom": names}, schema={"chrom": pl.String})
        .select(bare_chromosome())
        .to_series()
        .to_list()
    )


def _rows_by_chromosome(places: pl.DataFrame) -> dict[str, np.ndarray]:
    spelt = places.select("chrom").with_row_index("row").group_by("chrom").agg("row")
    joined = spelt.group_by(bare_chromosome()).agg(pl.col("row").explode().sort())
    return {name: rows.to_numpy() for name, rows in zip(joined["chrom"], joined["row"], strict=True)}


def read_sequences(path: Path, places: pl.DataFrame) -> Iterator[tuple[np.ndarray, int, list[str]]]:
    """For each chromosome that the FASTA file has: the rows of `places` on it, its length, and their plus strands.

    A place that runs past the chromosome's end is cut short.
    """
    wanted = _rows_by_chromosome(places)
    starts, ends, others = places["start"].to_numpy(), places["end"].to_numpy(), list[str]()
    found = False
    try:
        for name, length, fetch in _chromosomes(path):
            if (own := wanted.pop(_bare([name])[0], None)) is not None:
                found = True
                yield (
                    own,
                    length,
                    [fetch(start - 1, end) for start, end in zip(starts[own], ends[own], strict=True)],
                )
            elif len(others) < 10:
                others.append(name)
            if not wanted:
                break
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path} cannot be read as FASTA: {error}") from error
    if not found:
        raise InputError(
            f"{path} has none of the events' chromosomes ({quoted(places['chrom'].unique().sort())}); it has "
            f"{quoted(others) or 'no sequence'}. Give the FASTA file of the same assembly."
        )


def _chromosomes(path: Path) -> Iterator[tuple[str, int, Any]]:
    """Each sequence's name, length, and a function from a range to its bases.

    An index is used if it is there. None is made, since the genome's folder is not ours to write in.
    """
    import pysam

    with path.open("rb"):  # pysam's own messages do not say why a file will not open
        pass
    if Path(f"{path}.fai").is_file() and (path.suffix != ".gz" or Path(f"{path}.gzi").is_file()):
        with pysam.FastaFile(str(path.resolve())) as genome:
            for name, length in zip(genome.references, genome.lengths, strict=True):
                yield name, length, lambda start, end, name=name: genome.fetch(name, start, end)
    else:
        with pysam.FastxFile(str(path.resolve()), persist=False) as records:
            for record in records:
                bases = record.sequence or ""
                yield record.name or "", len(bases), lambda start, end, bases=bases: bases[start:end]


def read_track(path: Path, places: pl.DataFrame) -> np.ndarray:
    """The mean of a bigWig track over each of some short places; NaN where it has no value."""
    import pyBigWig

    with path.open("rb"):  # pyBigWig would take a missing file's name for an address
        pass
    means = np.full(places.height, np.nan)
    try:
        with pyBigWig.open(str(path.resolve())) as track:
            lengths = track.chroms()
            names = dict(zip(_bare(list(lengths)), lengths, strict=True))
            parts = _rows_by_chromosome(places)
            if parts and not parts.keys() & names.keys():
                raise InputError(f"{path} has none of the events' chromosomes; it has {quoted(lengths)}.")
            starts, ends = places["start"].to_numpy() - 1, places["end"].to_numpy()
            for name in parts.keys() & names.keys():
                rows = parts[name][ends[parts[name]] <= lengths[names[name]]]
                rows = rows[np.argsort(starts[rows], kind="stable")]
                means[rows] = _means(track, names[name], starts[rows], ends[rows])
    except RuntimeError as error:
        raise InputError(f"{path} cannot be read as bigWig: {error}") from error
    return means


def _means(track: Any, name: str, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Places that lie close together are read in one go, since each query inflates a whole block."""
    means = np.empty(len(starts))
    opens = np.flatnonzero(
        (np.diff(starts, prepend=-(10**9)) > 5000) | (np.diff(starts // _TRACK_BLOCK, prepend=-1) > 0)
    )
    for first, stop in zip(opens, [*opens[1:], len(starts)], strict=False):
        low, high = starts[first:stop] - starts[first], ends[first:stop] - starts[first]
        values = track.values(name, int(starts[first]), int(starts[first] + high.max()), numpy=True)
        values = np.asarray(values, float)
        sums, counts = (np.cumsum(np.append(0, part)) for part in (np.nan_to_num(values), ~np.isnan(values)))
        with np.errstate(invalid="ignore"):
            means[first:stop] = (sums[high] - sums[low]) / (counts[high] - counts[low])
    return means
