"""From the files of a sample sheet to the input of `quantify`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.count_cache import CountCache
from splicewire.formats.folder import Folder
from splicewire.formats.probes import read_probes
from splicewire.formats.sample_counts import RowFile, read_boundaries, read_gene_counts, read_junctions
from splicewire.model.assembly import annotated_introns, require_same_assembly
from splicewire.model.matrix import Matrix
from splicewire.model.quantification import LIBRARY_COLUMNS, Measurements, as_counts
from splicewire.options.quantify import QuantifyOptions
from splicewire.quantification.events import retainable_introns
from splicewire.quantification.genes import GenePool
from splicewire.quantification.places import annotation_names, place_name
from splicewire.quantification.pool import JunctionPool, Packed
from splicewire.quantification.splice_graph import build_graph
from splicewire.quantification.strandedness import Strandedness, infer_strandedness
from splicewire.work import Progress, in_threads

_LARGE_STUDY = 2**28  # bytes of junction files

Checksums = dict[str, str]  # by sample and column of the sheet


@dataclass(frozen=True)
class _Lane:
    """A row of the sheet, as files of counts."""

    declared: str
    junctions: Path
    genes: Path | None = None
    boundaries: Path | None = None
    checksums: Checksums = field(default_factory=dict)


class _LaneCounts(NamedTuple):
    lane: _Lane
    junctions: pl.DataFrame
    genes: pl.DataFrame | None
    strandedness: Strandedness
    boundaries: np.ndarray | None


def read_measurements(
    lanes: pl.DataFrame, exons: pl.DataFrame, options: QuantifyOptions, cache: CountCache, progress: Progress
) -> tuple[Measurements, Checksums]:
    """Read, or count, the files in a sheet's `lanes`."""
    lanes = lanes.sort(pl.all())
    has_reads = pl.col("bam").is_not_null() | pl.col("junctions").is_not_null()
    if lanes["probes"].count() and not lanes.select(has_reads.any()).item():
        has_reads = pl.col("probes").is_not_null()
    elif lanes["probes"].count():
        raise InputError(
            "The sample sheet has both probes and reads. Quantify them apart, and use --compare."
        )
    bare = lanes.filter(~has_reads)
    if bare.height:
        advice = (
            "FASTQ files must be aligned first: give this sheet to the Nextflow pipeline (docs/pipeline.md)."
            if bare["fastq_1"].count()
            else "Fill in one of these columns."
        )
        samples = quoted(bare["sample"].unique(maintain_order=True))
        raise InputError(f"Sample {samples} has no `bam`, `junctions` or `probes` file. {advice}")
    for column in ("junctions", "gene_counts", "probes"):
        _require_files(lanes, column)
    _require_files(lanes.filter(pl.col("junctions").is_null()), "bam")
    if lanes["probes"].count():
        return _read_arrays(lanes, exons, options, progress)
    return _CountReader(exons, options).read(lanes, cache, progress)


def _require_files(lanes: pl.DataFrame, column: str) -> None:
    """Before anything slow is done."""
    for sample, file in lanes.select("sample", column).drop_nulls().iter_rows():
        if not Path(file).exists():
            raise InputError(
                f'Sample "{sample}": {file} does not exist. Paths are relative to the sample sheet.'
            )


@contextmanager
def _naming(sample: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f'Sample "{sample}": {error}') from error
    except OSError as error:
        raise InputError(f'Sample "{sample}": {error.filename}: {error.strerror}.') from error


def _record(checksums: Checksums, sample: str, lanes: list[Checksums]) -> None:
    for number, lane in enumerate(lanes, 1):
        for column, checksum in lane.items():
            checksums[f"{sample}: {column}" + (f" {number}" if len(lanes) > 1 else "")] = checksum


class _CountReader:
    def __init__(self, exons: pl.DataFrame, options: QuantifyOptions) -> None:
        self._exons, self._options = exons, options
        self._introns = annotated_introns(exons)
        if self._introns.is_empty():
            raise InputError(
                "No transcript of the annotation has two exons, so it has no splicing to measure."
            )
        self._junctions, self._genes = JunctionPool(self._introns), GenePool(exons)
        self._boundaries: dict[str, np.ndarray] = {}
        self._remarks: dict[str, dict[str, str]] = defaultdict(dict)  # by their wording, and then by sample
        self._trusted_share, self._is_large = 0.99, False

    def read(
        self, sheet: pl.DataFrame, cache: CountCache, progress: Progress
    ) -> tuple[Measurements, Checksums]:
        samples: dict[str, list[_Lane]] = defaultdict(list)
        for row in sheet.iter_rows(named=True):
            with _naming(row["sample"]):
                samples[row["sample"]].append(self._lane(row, cache, progress))
        files = [lane.junctions for lanes in samples.values() for lane in lanes]
        self._is_large = sum(file.stat().st_size for file in files) > _LARGE_STUDY
        libraries, checksums = [], Checksums()
        for sample, lanes, packed in in_threads(self._read_sample, samples.items(), self._options.threads):
            with _naming(sample):
                libraries.append(self._add(sample, lanes, packed))
            _record(checksums, sample, [counts.lane.checksums for counts in lanes])
            progress("Reading counts", len(libraries) / len(samples))
        notes = []
        for (sample, remark), *others in (remarks.items() for remarks in self._remarks.values()):
            likewise = f" Likewise {quoted(name for name, _ in others)}." if others else ""
            notes.append(f'Sample "{sample}": {remark}{likewise}')
        measurements = Measurements(
            self._exons,
            junctions=self._junctions.matrix(self._options.threads, progress),
            boundaries=self._boundary_matrix(len(samples), notes),
            genes=self._genes.matrix(notes),
            libraries=pl.DataFrame(libraries, LIBRARY_COLUMNS),
            notes=tuple(dict.fromkeys(notes)),
        )
        return measurements, checksums

    def _remark(self, sample: str, remark: str) -> None:
        self._remarks[re.sub(r"[\d,.]+", "", remark)][sample] = remark

    def _lane(self, row: dict[str, Any], cache: CountCache, progress: Progress) -> _Lane:
        """Counts that are given are preferred to counting the alignments."""
        lane = row["junctions"] and _Lane(row["strandedness"], Path(row["junctions"]))
        if lane and lane.junctions.is_dir():
            folder = Folder(lane.junctions)
            files = folder.section("count")["files"]
            names = ("genes.tsv", "boundaries.tsv")
            genes, boundaries = (folder.path(name) if name in files else None for name in names)
            lane = replace(lane, junctions=folder.path("junctions.tsv"), genes=genes, boundaries=boundaries)
        if row["bam"] and not (lane and (lane.genes or row["gene_counts"])):
            counted, checksum, notes = cache.counts(Path(row["bam"]), self._exons, progress)
            for note in notes:
                self._remark(row["sample"], note)
            lane = _Lane(
                row["strandedness"],
                lane.junctions if lane else counted / "junctions.tsv",
                counted / "genes.tsv",
                counted / "boundaries.tsv",
                {"bam": checksum},
            )
        if row["gene_counts"]:
            genes = Path(row["gene_counts"])
            lane = replace(lane, genes=genes / "genes.tsv" if genes.is_dir() else genes)
        return lane

    def _read_sample(self, item: tuple[str, list[_Lane]]) -> tuple[str, list[_LaneCounts], Packed]:
        with _naming(item[0]):
            lanes = [self._read_lane(lane) for lane in item[1]]
            return item[0], lanes, self._junctions.pack([one.junctions for one in lanes], self._options.novel)

    def _read_lane(self, lane: _Lane) -> _LaneCounts:
        def opened(path: Path, column: str) -> RowFile:
            file = RowFile(path, one_of_many=self._is_large)
            lane.checksums[column] = file.checksum
            return file

        junctions = read_junctions(opened(lane.junctions, "junctions"), self._options.junction_reads == "all")
        genes = read_gene_counts(opened(lane.genes, "gene_counts")) if lane.genes else None
        strandedness = infer_strandedness(genes, lane.declared)
        boundaries = None
        # Boundaries are counted at annotated sites, so those of another annotation would read as zero.
        if lane.boundaries and genes is not None and self._gene_ids.is_in(genes["gene"].implode()).all():
            boundaries = self._across(
                read_boundaries(opened(lane.boundaries, "boundaries")), strandedness.kind
            )
        return _LaneCounts(lane, junctions, genes, strandedness, boundaries)

    @cached_property
    def _gene_ids(self) -> pl.Series:
        return self._exons["gene"].unique()

    @cached_property
    def _retainable(self) -> pl.DataFrame:
        introns = retainable_introns(build_graph(self._exons), self._options.retained_introns)
        return introns.sort("chrom", "start", "end", "strand").unique(
            ["chrom", "start", "end"], keep="first", maintain_order=True
        )

    def _across(self, boundaries: pl.DataFrame, column: str) -> np.ndarray:
        """The reads across both ends of each intron that may be retained."""
        keys = ["chrom", "strand", "position"]
        boundaries = boundaries.with_columns(annotation_names(boundaries["chrom"], self._retainable))
        boundaries = boundaries.group_by(keys).agg(pl.col(column).sum())
        first, last = (
            self._retainable.with_columns(position=position)
            .join(boundaries, on=keys, how="left", maintain_order="left")[column]
            .fill_null(0)
            for position in (pl.col("start") - 1, pl.col("end"))
        )
        return (first + last).to_numpy()

    def _add(self, sample: str, lanes: list[_LaneCounts], packed: Packed) -> dict[str, Any]:
        total = sum(int(counts.junctions["reads"].sum()) for counts in lanes)
        if not total:
            raise InputError("no uniquely mapped read spans a junction, so there are no usable reads.")
        self._junctions.samples[sample] = packed
        share = int(packed.annotated.sum(dtype=np.int64)) / total
        # The full check is slow, and a sample that matches as well as one that passed it has no need of it.
        if share < 0.95 * self._trusted_share:
            for counts in lanes:
                junctions = counts.junctions.rename({"reads": "unique"})
                require_same_assembly(junctions, self._introns, counts.lane.junctions.name)
            if not share:
                raise InputError(
                    f"none of its {total:,} junction reads matches an annotated intron. "
                    "Is the annotation of another assembly?"
                )
            self._trusted_share = share
        counted = [
            counts for counts in lanes if counts.genes is not None and counts.genes["unstranded"].sum()
        ]
        if not counted and any(counts.genes is not None for counts in lanes):
            raise InputError("no read lies in a gene, so there are no usable reads.")
        for lane, _, genes, (kind, _), _ in counted:
            assert genes is not None
            self._genes.add(sample, genes["gene"], genes[kind])
            if lane.declared not in ("auto", kind):
                remark = f"the sheet declares {lane.declared}, but the reads are {kind}, and were counted so."
                self._remark(sample, remark)
        across = [counts.boundaries for counts in lanes if counts.boundaries is not None]
        if len(across) == len(lanes):
            self._boundaries[sample] = as_counts(reduce(np.add, across))
        kinds = {counts.strandedness.kind for counts in counted}
        shares = [one for counts in counted if (one := counts.strandedness.forward_share) is not None]
        return {
            "sample": sample,
            "lanes": len(lanes),
            "junction_reads": total,
            "annotated_share": share,
            "strandedness": "mixed" if len(kinds) > 1 else min(kinds, default=None),
            "forward_share": float(np.mean(sorted(shares))) if shares else None,
        }

    def _boundary_matrix(self, samples: int, notes: list[str]) -> Matrix | None:
        if not self._boundaries:
            return None
        if len(self._boundaries) < samples:
            notes.append(
                f"Retained introns are measured in the {len(self._boundaries):,} of {samples:,} samples "
                "whose alignments were counted with this annotation."
            )
        names = tuple(self._retainable.select(place_name()).to_series())
        return Matrix(np.array(list(self._boundaries.values())).T, names, tuple(self._boundaries))


def _read_arrays(
    lanes: pl.DataFrame, exons: pl.DataFrame, options: QuantifyOptions, progress: Progress
) -> tuple[Measurements, Checksums]:
    """The probes that every array has. Rows of one sample are its replicates."""

    def read(row: tuple[str, str]) -> tuple[pl.DataFrame, str]:
        with _naming(row[0]):
            probes, checksum = read_probes(Path(row[1]))
        return probes.with_columns(annotation_names(probes["chrom"], exons)), checksum

    rows, place = lanes.select("sample", "probes").rows(), ["chrom", "start", "end"]
    found: dict[str, list[Checksums]] = defaultdict(list)
    for column, (probes, checksum) in enumerate(in_threads(read, rows, options.threads)):
        sample, size = rows[column][0], probes.height
        if not column:
            layout = probes.select(place)
            values = np.empty((size, len(rows)), dtype=np.float32, order="F")
        elif not probes.select(place).equals(layout):
            probes = layout.join(probes.unique(place), on=place, how="left", maintain_order="left")
        if 2 * probes["signal"].count() <= max(size, layout.height):
            raise InputError(
                f'Sample "{sample}": most probes of {rows[column][1]} are not those of {rows[0][1]}. '
                "All files must be of one array design and in one format."
            )
        values[:, column] = probes["signal"].to_numpy()
        found[sample].append({"probes": checksum})
        progress("Reading arrays", (column + 1) / len(rows))
    checksums, notes = Checksums(), []
    for sample, arrays in found.items():
        _record(checksums, sample, arrays)
    shared = np.flatnonzero(~np.isnan(values.sum(axis=1)))
    if lacking := layout.height - len(shared):
        notes.append(f"{lacking:,} probes that some arrays lack are left out.")
        layout, values = layout[shared], values[shared]
    measurements = Measurements(
        exons,
        probes=Matrix(
            values, tuple(layout.select(place_name()).to_series()), tuple(map(str, range(len(rows))))
        ),
        array_samples=tuple(lanes["sample"]),
        libraries=lanes.group_by("sample", maintain_order=True).len("lanes"),
        notes=tuple(notes),
    )
    return measurements, checksums
