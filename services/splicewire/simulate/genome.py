"""A small genome in which each gene of a simulated study has its event."""

from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.model.annotation import EXON_COLUMNS

# A gene from 5' to 3', a letter for each stretch: in Both forms, only in the one that PSI measures
# (Included), only in the other (Skipped), or in neither (-).
STRUCTURES = {
    None: "B-B-B",
    "cassette": "B-B-I-B",
    "alternative_5": "B-BI-B",
    "alternative_3": "B-B-IB",
    "mutually_exclusive": "B-B-I-S-B",
    "tandem_cassette": "B-B-I-I-B",
    "last_exon": "B-B-I-S",
    "retained_intron": "B-BIB",
}
FORMS = ("I", "S")
_EXON, _INTRON, _GAP = (125, 170), (120, 400), 400  # exons outreach a read, so junctions are covered evenly
_GENES_PER_CHROMOSOME = 100
_BASES = np.frombuffer(b"ACGT", dtype=np.uint8)


@dataclass(frozen=True)
class Genome:
    """Bases are 0 to 3, for A, C, G and T.

    Attributes:
        chromosomes: each one's bases.
        exons: EXON_COLUMNS and `form`, which is twice the gene's number, plus 1 for the form that skips.
    """

    chromosomes: dict[str, np.ndarray]
    exons: pl.DataFrame


def letters(bases: np.ndarray) -> np.ndarray:
    return _BASES[bases]


def reverse_complement(bases: np.ndarray) -> np.ndarray:
    return 3 - bases[..., ::-1]


def build_genome(genes: dict[str, str | None], random: np.random.Generator) -> Genome:
    """`genes` gives each gene's type of event, or None."""
    pieces: dict[str, list[np.ndarray]] = {}
    rows, offset = [], 0
    for (number, (gene, kind)), strand in zip(enumerate(genes.items()), cycle("++-+--")):
        chrom = f"chr{number // _GENES_PER_CHROMOSOME + 1}"
        offset = offset if chrom in pieces else 0
        bases, forms = _gene(STRUCTURES[kind], random)
        for form, exons in enumerate(forms if kind else forms[:1]):
            placed = exons if strand == "+" else len(bases) - exons[::-1, ::-1]
            rows += [
                (
                    chrom,
                    offset + start + 1,
                    offset + end,
                    strand,
                    f"{gene}.{form + 1}",
                    gene,
                    gene,
                    2 * number + form,
                )
                for start, end in placed.tolist()
            ]
        pieces.setdefault(chrom, []).append(bases if strand == "+" else reverse_complement(bases))
        offset += len(bases)
    table = pl.DataFrame(rows, {**EXON_COLUMNS, "form": pl.Int64}, orient="row")
    return Genome({chrom: np.concatenate(parts) for chrom, parts in pieces.items()}, table)


def _gene(structure: str, random: np.random.Generator) -> tuple[np.ndarray, list[np.ndarray]]:
    """A gene's bases with a gap on each side, and the half-open exons of its two forms."""
    lengths = [random.integers(*(_INTRON if part == "-" else _EXON)) for part in structure]
    edges = _GAP // 2 + np.cumsum([0, *lengths])
    bases = random.integers(4, size=edges[-1] + _GAP // 2, dtype=np.uint8)
    forms = []
    for form in FORMS:
        exons = edges[np.diff([False, *(part in ("B", form) for part in structure), False])].reshape(-1, 2)
        for start, end in zip(exons[:-1, 1], exons[1:, 0], strict=True):
            bases[start : start + 2], bases[end - 2 : end] = (2, 3), (0, 2)  # GT and AG
        forms.append(exons)
    return bases, forms


def write_fasta(genome: Genome, path: Path) -> None:
    with path.open("wb") as stream:
        for chrom, bases in genome.chromosomes.items():
            text = letters(bases).tobytes()
            lines = (text[start : start + 80] for start in range(0, len(text), 80))
            stream.write(b"\n".join([f">{chrom}".encode(), *lines, b""]))


def write_gtf(genome: Genome, path: Path) -> None:
    line = '{}\tsimulated\texon\t{}\t{}\t.\t{}\t.\tgene_id "{}"; transcript_id "{}";'
    lines = genome.exons.select(pl.format(line, "chrom", "start", "end", "strand", "gene", "transcript"))
    lines.write_csv(path, include_header=False, quote_style="never")
