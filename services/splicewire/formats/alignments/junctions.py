"""Counting the introns that fragments skip, and finding their strands."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.compiled import inlined, kernel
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

# An intron's columns. The last two are each a pair: unique, then multi-mapped.
_FROM, _TO, _VOTES, _READS, _LAST_READ = 0, 1, 2, 3, 5
_MOTIFS = {"GTAG": "+", "GCAG": "+", "ATAC": "+", "CTAC": "-", "CTGC": "-", "GTAT": "-"}


class JunctionCounter:
    """A hash table of introns. `_slots` holds places in `_introns`, whose first row is not used."""

    def __init__(self, by_name: bool) -> None:
        self._by_name = by_name
        self._introns = np.zeros((1, 7), np.int64)
        self._slots = np.zeros(2, np.int32)
        self._used, self._fragments = 1, 0

    def add(self, fragments: Fragments) -> None:
        if (needed := self._used + len(fragments.rows)) > len(self._introns):
            known = self._introns[: self._used]
            self._introns = np.zeros((1 << needed.bit_length(), 7), np.int64)
            self._introns[: self._used] = known
            self._slots = np.zeros(2 * len(self._introns), np.int32)
            _fill_slots(self._slots, known)
        table = (self._slots, self._introns, self._used)
        self._used = _count(fragments.rows, fragments.mates, self._fragments, self._by_name, *table)
        self._fragments += len(fragments.mates)

    def table(self, references: References) -> pl.DataFrame:
        """In the order of the header. `strand` is what most tagged records say, or null."""
        introns = self._introns[1 : self._used]
        order = np.lexsort((introns[:, _TO], introns[:, _FROM]))
        starts, ends, votes, unique, multi = (introns[:, column][order] for column in range(_LAST_READ))
        reference, before = references.locate(starts)
        return pl.DataFrame(
            {
                "chrom": pl.Series(references.names, dtype=pl.String).gather(reference),
                "start": before + 1,
                "end": before + ends - starts,
                "strand": pl.Series(["-", None, "+"]).gather(np.sign(votes) + 1),
                "unique": unique,
                "multi": multi,
            }
        )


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
def _count(
    rows: np.ndarray,
    mates: np.ndarray,
    serial: int,
    by_name: bool,
    slots: np.ndarray,
    introns: np.ndarray,
    used: int,
) -> int:
    """Count the gaps between blocks. An intron remembers its last read, so that none counts twice for it."""
    for fragment in range(len(mates)):
        serial += 1
        for first in (mates[fragment, 0], mates[fragment, 1]):
            if first < 0:
                break
            info = rows[first, INFO]
            multi = 1 if info & MULTI else 0
            read = rows[first, KEY] | 1 if multi and by_name else serial
            for row in range(first, first + (info >> BLOCKS_SHIFT) - 1):
                start, end = rows[row, END], rows[row + 1, START]
                slot = _slot_of(slots, introns, start, end)
                if not slots[slot]:
                    slots[slot], introns[used, _FROM], introns[used, _TO] = used, start, end
                    used += 1
                intron = introns[slots[slot]]
                intron[_VOTES] += 1 if info & PLUS else -1 if info & MINUS else 0
                intron[_READS + multi] += intron[_LAST_READ + multi] != read
                intron[_LAST_READ + multi] = read
    return used


@kernel
def _fill_slots(slots: np.ndarray, introns: np.ndarray) -> None:
    for place in range(1, len(introns)):
        slots[_slot_of(slots, introns, introns[place, _FROM], introns[place, _TO])] = place


@inlined
def _slot_of(slots: np.ndarray, introns: np.ndarray, start: int, end: int) -> int:
    """The intron's slot, or the free one that it would take."""
    slot = ((start * 0x2545F4914F6CDD1D + end * 0x5851F42D4C957F2D) >> 32) & (len(slots) - 1)
    while slots[slot] and (introns[slots[slot], _FROM] != start or introns[slots[slot], _TO] != end):
        slot = (slot + 1) & (len(slots) - 1)
    return slot
