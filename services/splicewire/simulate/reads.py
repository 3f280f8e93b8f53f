"""A sample's reads, or the counts that an aligner would make of them. Libraries are reverse-stranded.

`abundance` has, for each `form` of the genome, the reads that are expected on each of its junctions.
"""

from pathlib import Path

import numpy as np
import polars as pl
from xopen import xopen

from splicewire.simulate.genome import Genome, letters, reverse_complement

READ_LENGTH = 100
_ERROR_RATE = 0.002
_ANTISENSE = 0.02
_READS_AT_ONCE = 200_000


class Sequencer:
    def __init__(self, genome: Genome) -> None:
        exons = genome.exons.sort("form", "start")
        self._genes = exons.group_by("gene", maintain_order=True).agg(pl.col("form").first() // 2)
        transcripts = exons.group_by("form", maintain_order=True).agg(
            "start", "end", pl.col("chrom", "strand").first()
        )
        sequences = []
        for _, starts, ends, chrom, strand in transcripts.iter_rows():
            parts = [
                genome.chromosomes[chrom][start - 1 : end] for start, end in zip(starts, ends, strict=True)
            ]
            sequences.append(
                np.concatenate(parts) if strand == "+" else reverse_complement(np.concatenate(parts))
            )
        lengths = np.array([len(sequence) for sequence in sequences])
        self._forms, self._offsets = transcripts["form"].to_numpy(), np.cumsum(lengths) - lengths
        self._positions = lengths - READ_LENGTH + 1
        self._windows = np.lib.stride_tricks.sliding_window_view(np.concatenate(sequences), READ_LENGTH)
        self._introns = exons.with_columns(start=pl.col("end").shift() + 1, end=pl.col("start") - 1).filter(
            pl.col("form") == pl.col("form").shift()
        )

    def _reads(self, abundance: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return random.poisson(abundance[self._forms] * self._positions / READ_LENGTH)

    def write_fastq(self, abundance: np.ndarray, random: np.random.Generator, path: Path) -> None:
        transcripts = random.permutation(
            np.repeat(np.arange(len(self._forms)), self._reads(abundance, random))
        )
        template = b"@" + b"0" * 10 + b"\n" + b"N" * READ_LENGTH + b"\n+\n" + b"I" * READ_LENGTH + b"\n"
        with xopen(path, "wb", compresslevel=1, threads=0) as stream:
            for first in range(0, len(transcripts), _READS_AT_ONCE):
                part = transcripts[first : first + _READS_AT_ONCE]
                sense = self._windows[self._offsets[part] + random.integers(self._positions[part])]
                bases = np.where(random.random((len(part), 1)) < _ANTISENSE, sense, reverse_complement(sense))
                wrong = random.integers(bases.size, size=random.binomial(bases.size, _ERROR_RATE))
                bases.flat[wrong] = (bases.flat[wrong] + random.integers(1, 4, len(wrong))) % 4
                records = np.tile(np.frombuffer(template, dtype=np.uint8), (len(part), 1))
                numbers = first + np.arange(len(part))[:, None]
                records[:, 1:11] += (numbers // 10 ** np.arange(9, -1, -1) % 10).astype(np.uint8)
                records[:, 12 : 12 + READ_LENGTH] = letters(bases)
                stream.write(records.tobytes())

    def write_counts(
        self, abundance: np.ndarray, random: np.random.Generator, junctions: Path, genes: Path
    ) -> None:
        """Write STAR's SJ.out.tab and ReadsPerGene.out.tab."""
        strand = pl.col("strand").replace_strict({"+": 1, "-": 2})
        (
            self._introns.with_columns(reads=random.poisson(abundance[self._introns["form"].to_numpy()]))
            .group_by("chrom", "start", "end", strand)
            .agg(pl.col("reads").sum())
            .filter(pl.col("reads") > 0)
            .sort("chrom", "start", "end")
            .select(
                "chrom",
                "start",
                "end",
                "strand",
                motif="strand",
                known=1,
                unique="reads",
                multi=0,
                overhang=50,
            )
            .write_csv(junctions, separator="\t", include_header=False)
        )
        reads = np.bincount(self._forms // 2, self._reads(abundance, random)).astype(int)
        forward = random.binomial(reads, _ANTISENSE)
        table = self._genes.select("gene", unstranded=reads, forward=forward, reverse=reads - forward)
        totals = {
            "unmapped": (0, 0),
            "multimapping": (0, 0),
            "noFeature": ((reads - forward).sum(), forward.sum()),
            "ambiguous": (0, 0),
        }
        head = "".join(f"N_{name}\t0\t{first}\t{second}\n" for name, (first, second) in totals.items())
        genes.write_text(head + table.write_csv(separator="\t", include_header=False))
