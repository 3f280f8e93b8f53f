"""The files and sizes that STAR's index is made from, for the first pass and for the second."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.sample_counts import RowFile
from splicewire.model.assembly import annotated_introns
from splicewire.model.events import bare_chromosome
from splicewire.quantification.places import annotation_names

MIN_READS = 2  # in the whole study; most junctions that one read shows are errors
MAX_NOVEL = 500_000  # with a mammal's annotated introns, under the million at which STAR slows badly
_PLACE = ["chrom", "start", "end", "strand"]
_BATCH = 16


def chromosome_lengths(genome: Path) -> dict[str, int]:
    """Of a FASTA file, or of a folder with STAR's index."""
    if genome.is_dir():
        if not (genome / "SAindex").is_file():
            raise InputError(f"{genome.name} is not an index of STAR: it has no file SAindex.")
        rows = (line.split("\t") for line in (genome / "chrNameLength.txt").read_text().splitlines())
        return {name: int(length) for name, length in rows}
    import pysam

    try:
        with pysam.FastxFile(str(genome), persist=False) as records:
            lengths = {record.name or "": len(record.sequence or "") for record in records}
    except (OSError, ValueError) as error:
        raise InputError(f"{genome.name} cannot be read as FASTA: {error}") from error
    if not any(lengths.values()):
        raise InputError(f"{genome.name} holds no sequence. Give the genome as FASTA, plain or gzipped.")
    return lengths


def index_parameters(lengths: Mapping[str, int]) -> str:
    """The two sizes that STAR's manual leaves its users to scale to the genome, as a parameter file."""
    bases = sum(lengths.values())
    prefix = max(1, min(14, math.floor(math.log2(bases) / 2 - 1)))
    bins = min(18, math.floor(math.log2(max(bases / len(lengths), 256))))
    return f"genomeSAindexNbases {prefix}\ngenomeChrBinNbits {bins}\n"


def introns_on(lengths: Mapping[str, int], exons: pl.DataFrame) -> pl.DataFrame:
    """The annotated introns of the genome's chromosomes, under the genome's names for them."""
    introns = annotated_introns(exons)
    genome = pl.DataFrame({"chrom": list(lengths), "length": list(lengths.values())})
    placed = introns.with_columns(annotation_names(introns["chrom"], genome)).join(genome, on="chrom")
    if placed.is_empty():
        raise InputError(
            f"The annotation has no intron on the genome's chromosomes ({quoted(lengths)}); it has "
            f"{quoted(exons['chrom'].unique().sort())}. Give both for one assembly."
        )
    inside = placed.filter(pl.col("end") < pl.col("length"))
    if inside.is_empty():
        raise InputError("The annotated introns lie past the ends of the genome. Give both for one assembly.")
    return inside.select(_PLACE).sort(_PLACE)


def novel_junctions(paths: Sequence[Path], most: int = MAX_NOVEL) -> pl.DataFrame:
    """The canonical, nuclear junctions of all SJ.out.tab files that the index lacks, the best supported."""
    parts: list[pl.DataFrame] = []
    for path in paths:
        parts.append(_novel(path))
        if len(parts) == _BATCH:
            parts = [_summed(parts)]
    pooled = _summed(parts).filter(pl.col("reads") >= MIN_READS)
    return pooled.sort(-pl.col("reads"), *_PLACE).head(most).select(_PLACE).sort(_PLACE)


def _summed(parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts).group_by(_PLACE).agg(pl.col("reads").sum())


def _novel(path: Path) -> pl.DataFrame:
    columns = {"chrom": pl.String, **dict.fromkeys([*_PLACE[1:], "motif", "indexed", "reads"], pl.Int64)}
    if (file := RowFile(path)).data:
        table = file.read({name: (place, kind) for place, (name, kind) in enumerate(columns.items())})
    else:
        table = pl.DataFrame(schema=columns)
    # Mitochondria do not splice, and their abundant reads would be drawn to any junction put there.
    mitochondrial = bare_chromosome().str.contains(r"(?i)^(m|mt|mito|mtdna|.*mitochondrion.*|NC_012920\.1)$")
    table = table.filter(pl.col("motif") > 0, pl.col("indexed") == 0, pl.col("reads") > 0, ~mitochondrial)
    return table.select(*_PLACE, "reads")


def write_junctions(junctions: pl.DataFrame, path: Path) -> None:
    """As --sjdbFileChrStartEnd takes them."""
    junctions.write_csv(path, separator="\t", include_header=False, quote_style="never")
