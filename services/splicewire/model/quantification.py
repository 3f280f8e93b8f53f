"""The input and the result of the quantify step."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.annotation import EXON_COLUMNS
from splicewire.model.events import EVENT_COLUMNS
from splicewire.model.matrix import Matrix, as_matrix
from splicewire.model.result import Result, stored
from splicewire.model.table import as_table

MAX_READS = 500_000_000  # of one junction or gene in one sample, so that four of them fit in 32 bits

# What was learnt of each sample while its files were read. All but `sample` may be null.
LIBRARY_COLUMNS = {
    "sample": pl.String,
    "lanes": pl.Int64,  # rows of the sample sheet: lanes, or replicate arrays
    "junction_reads": pl.Int64,  # on all junctions, those that no event can use included
    "annotated_share": pl.Float64,  # of those, the share on annotated introns
    "strandedness": pl.String,  # unstranded, forward, reverse, or mixed where lanes differ
    "forward_share": pl.Float64,  # of the reads in genes, the share whose first mate has the gene's strand
}
QUALITY_COLUMNS = {
    **LIBRARY_COLUMNS,
    "gene_reads": pl.Int64,
    "size_factor": pl.Float64,
    "missing_share": pl.Float64,  # of the events, the share without a PSI, among those that any sample has
    "agreement": pl.Float64,  # the correlation over events with the table that was compared
}
AGREEMENT_COLUMNS = {
    "event": pl.String,
    "other_event": pl.String,
    "samples": pl.Int64,  # in which both tables have a value
    "correlation": pl.Float64,
    "mean_difference": pl.Float64,  # this table minus the other
    "variable": pl.Boolean,  # in both tables
}


@dataclass(frozen=True, eq=False)
class Measurements:
    """An annotation, and either read counts or probe signals. Coordinates are 1-based and inclusive.

    Attributes:
        exons: EXON_COLUMNS.
        junctions: reads by intron and sample. A row is named `chrom:start-end`, by its first and last base.
        boundaries: unspliced reads across the two ends of each intron, summed; rows as in `junctions`.
            It has a column for each sample whose alignments were counted.
        genes: reads by gene and sample.
        libraries: `sample`, and any of LIBRARY_COLUMNS.
        probes: signal by probe and array. A row is named `chrom:start-end`.
        array_samples: the sample of each column of `probes`. If empty, each array is a sample.
        other_psi, other_events: a PSI table to compare the result with, and where its events lie.
        notes: what the user should know of how these were read.
    """

    exons: pl.DataFrame
    junctions: Matrix | None = None
    boundaries: Matrix | None = None
    genes: Matrix | None = None
    libraries: pl.DataFrame | None = None
    probes: Matrix | None = None
    array_samples: tuple[str, ...] = ()
    other_psi: Matrix | None = None
    other_events: pl.DataFrame | None = None
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "exons", _checked_exons(self.exons))
        for name in ("junctions", "boundaries", "genes", "probes", "other_psi"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, as_matrix(getattr(self, name), name))
        for name, key, columns in [
            ("libraries", "sample", LIBRARY_COLUMNS),
            ("other_events", "event", EVENT_COLUMNS),
        ]:
            if getattr(self, name) is not None:
                table = as_table(getattr(self, name), name, {key: pl.String}, columns)
                object.__setattr__(self, name, table.unique(key, keep="first", maintain_order=True))
        if (self.junctions is None) == (self.probes is None):
            raise InputError("Give either junction counts or probe signals.")
        if self.probes is not None and len(self.array_samples) not in (0, len(self.probes.columns)):
            raise InputError("`array_samples` must name the sample of each column of `probes`.")
        for name in ("junctions", "boundaries", "genes"):
            if (counts := getattr(self, name)) is not None:
                _check_counts(name, counts, self.junctions.columns if self.junctions else ())


def _checked_exons(exons: object) -> pl.DataFrame:
    table = as_table(exons, "exons", EXON_COLUMNS)
    sound = (pl.col("start").is_between(1, pl.col("end")) & (pl.col("end") < 2**32)) & pl.all_horizontal(
        pl.col(*EXON_COLUMNS).is_not_null()
    )
    if table.is_empty() or not table.select(sound.all()).item():
        raise InputError("The exons table must have rows, no missing value, and 1 <= start <= end < 2^32.")
    return table


def as_counts(reads: np.ndarray) -> np.ndarray:
    """In 32 bits, which the service sends as they are. One over the limit stays over it, and is refused."""
    return np.minimum(reads, MAX_READS + 1).astype(np.int32)


def _check_counts(name: str, counts: Matrix, samples: tuple[str, ...]) -> None:
    values = counts.values
    if values.size and not (values.min() >= 0 and values.max() <= MAX_READS):
        raise InputError(f"The {name} table must hold counts: none missing, negative or over {MAX_READS:,}.")
    if strangers := sorted(set(counts.columns) - set(samples)):
        raise InputError(f"The {name} table has samples without junction counts: {quoted(strangers)}.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Quantification(Result):
    """PSI and expression, with samples in the order of their names.

    Attributes:
        psi: its `genes` are symbols, or IDs where a symbol is absent or shared.
        expression: linear and normalised, by gene ID, with symbols in `genes`. None without gene counts.
        events: EVENT_COLUMNS, `gene_id`, and `novel`, true if the annotation lacks one of its introns.
        inclusion, skipping: reads summed over the junctions that measure each form. None for probes.
        reads: how many independent reads each PSI value rests on. None for probes.
        quality: QUALITY_COLUMNS.
        agreement: AGREEMENT_COLUMNS, if there was a table to compare with.
    """

    psi: Matrix = stored("psi.tsv", rows="event")
    expression: Matrix | None = stored("expression.tsv", rows="gene")
    events: pl.DataFrame = stored("events.tsv")
    inclusion: Matrix | None = stored("inclusion.tsv", rows="event")
    skipping: Matrix | None = stored("skipping.tsv", rows="event")
    reads: Matrix | None = stored("reads.tsv", rows="event")
    quality: pl.DataFrame = stored("quality.tsv")
    agreement: pl.DataFrame | None = stored("agreement.tsv")
