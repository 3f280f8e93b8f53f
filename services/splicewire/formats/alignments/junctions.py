"""Counting the introns that fragments skip, and finding their strands."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.compiled import kernel
from splicewire.errors import InputError, quoted
from splicewire.formats.alignments.mates import Fragments
from splicewire.formats.alignments.records import (
    BLOCKS_SHIFT,
    END,
    INFO,
    KEY,
    MINUS,
    MULTI,
    PLUS,
    START,
    References,
)

_HELD_ROWS = 1 << 18
_MOTIFS = {"GTAG": "+", "GCAG": "+", "ATAC": "+", "CTAC": "-", "CTGC": "-", "GTAT": "-"}


class JunctionCounter:
    def __init__(self, by_name: bool) -> None:
        self._by_name = by_name
        self._total = pl.DataFrame(
            schema=dict.fromkeys(["start", "end", "unique", "multi", "plus", "minus"], pl.Int64)
        )
        self._held: list[np.ndarray] = []
        self._count = 0

    def add(self, fragments: Fragments) -> None:
        introns = np.empty_like(fragments.rows)
        self._held.append(introns[: _skipped_introns(fragments.rows, fragments.mates, introns)].copy())
        self._count += len(self._held[-1])
        if self._count > max(_HELD_ROWS, self._total.height):
            self._sum()

    def table(self, references: References) -> pl.DataFrame:
        """In the order of the header. `strand` is what most tagged reads say, or null."""
        self._sum()
        total = self._total.sort("start", "end")
        reference, before = references.locate(total["start"].to_numpy())
        votes = pl.col("plus") - pl.col("minus")
        return total.select(
            chrom=pl.Series(references.names, dtype=pl.String).gather(reference),
            start=pl.Series(before + 1),
            end=pl.col("end") - pl.col("start") + pl.Series(before),
            strand=pl.when(votes > 0).then(pl.lit("+")).when(votes < 0).then(pl.lit("-")),
            unique="unique",
            multi="multi",
        )

    def _sum(self) -> None:
        if not self._held:
            return
        rows = np.concatenate(self._held)
        info = pl.col("info")
        columns = {"key": rows[:, KEY], "info": rows[:, INFO], "start": rows[:, START], "end": rows[:, END]}
        introns = pl.DataFrame(columns).with_columns(
            unique=info & MULTI == 0, multi=info & MULTI > 0, plus=info & PLUS > 0, minus=info & MINUS > 0
        )
        unique, multi = introns.filter("unique"), introns.filter("multi")
        if self._by_name:  # a read counts once for an intron, however many of its alignments skip it
            multi = multi.group_by("key", "start", "end").max()
        parts = [part.select(self._total.columns).cast(pl.Int64) for part in (self._total, unique, multi)]
        self._total = pl.concat(parts).group_by("start", "end").sum()
        self._held, self._count = [], 0


def motif_strands(junctions: pl.DataFrame, references: References, genome: Path) -> pl.Series:
    """The strand on which each intron's ends are GT-AG, GC-AG or AT-AC; null if they are on neither."""
    import pysam

    lengths = dict(zip(references.names, np.diff(references.offsets) - 1, strict=True))
    with tempfile.TemporaryDirectory() as folder:
        # htslib writes a missing index beside the file, and the user's folder is not ours to write in.
        for suffix in ("", ".fai", ".gzi"):
            if (original := Path(f"{genome}{suffix}")).is_file():
                Path(folder, f"genome{suffix}").symlink_to(original.resolve())
        verbosity = pysam.set_verbosity(0)
        try:
            with pysam.FastaFile(str(Path(folder, "genome"))) as fasta:
                found = dict(zip(fasta.references, fasta.lengths, strict=True))
                used = junctions["chrom"].unique(maintain_order=True)
                if wrong := [name for name in used if found.get(name) != lengths[name]]:
                    raise InputError(
                        f"{genome} is not the genome that the reads were aligned to: it lacks "
                        f"{quoted(wrong)}, or has another length there."
                    )
                motifs = [
                    fasta.fetch(chrom, start - 1, start + 1) + fasta.fetch(chrom, end - 2, end)
                    for chrom, start, end in junctions.select("chrom", "start", "end").iter_rows()
                ]
        except InputError:
            raise
        except (OSError, ValueError) as error:
            raise InputError(
                f"{genome} is missing, or is not FASTA, either plain or made by bgzip."
            ) from error
        finally:
            pysam.set_verbosity(verbosity)
    return pl.Series([_MOTIFS.get(motif.upper()) for motif in motifs], dtype=pl.String)


@kernel
def _skipped_introns(rows: np.ndarray, mates: np.ndarray, introns: np.ndarray) -> int:
    """Write the gaps between each fragment's blocks, once if both mates have them. Returns their number."""
    count = 0
    for fragment in range(len(mates)):
        shared = earlier = count
        for first in (mates[fragment, 0], mates[fragment, 1]):
            if first < 0:
                break
            for row in range(first, first + (rows[first, INFO] >> BLOCKS_SHIFT) - 1):
                start, end = rows[row, END], rows[row + 1, START]
                while shared < earlier and introns[shared, START] < start:
                    shared += 1
                if shared < earlier and introns[shared, START] == start and introns[shared, END] == end:
                    introns[shared, INFO] |= rows[row, INFO] & (PLUS | MINUS)
                    continue
                introns[count, KEY], introns[count, INFO] = rows[row, KEY], rows[row, INFO]
                introns[count, START], introns[count, END] = start, end
                count += 1
            earlier = count
    return count
