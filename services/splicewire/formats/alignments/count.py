"""One pass over a file of alignments, and the checks that its counts mean something."""

import re
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.alignments.features import FeatureCounter
from splicewire.formats.alignments.junctions import JunctionCounter, motif_strands
from splicewire.formats.alignments.mates import join_mates
from splicewire.formats.alignments.records import Records, References
from splicewire.formats.alignments.source import open_alignments
from splicewire.formats.checksum import checksum_meanwhile
from splicewire.model.assembly import annotated_introns, require_same_assembly
from splicewire.model.counts import Counts
from splicewire.model.events import bare_chromosome
from splicewire.options.count import CountOptions
from splicewire.work import Progress, silent, usable_threads

_TRANSCRIPT_ID = re.compile(r"ENS[A-Z]*T\d{6}|FBtr\d|[NX][MR]_\d|uc\d{3}[a-z]{3}|AT\wG\d{5}\.\d")
_GENOME_ADVICE = "Align the reads to the genome with a splicing aligner; from STAR, give Aligned.out.bam."
_SURELY_SPLICED = 10_000  # among this many records of RNA on a genome, some are spliced


def count_file(
    path: Path,
    exons: pl.DataFrame | None = None,
    options: CountOptions | None = None,
    progress: Progress = silent,
    *,
    reference: Path | None = None,
    checksum: Future[str] | None = None,
) -> Counts:
    """Count the junctions in a BAM, CRAM or SAM file, and with `exons` its genes and boundaries.

    `reference` is the genome as FASTA. It serves only to read the strand of a junction from its motif.
    `checksum` is the file's, if the caller has started on it.
    """
    options = options or CountOptions()
    by_name = options.unit == "fragments"
    stage = f"Counting {path.name}"
    with (
        nullcontext(checksum) if checksum else checksum_meanwhile(path) as checksum,
        open_alignments(path, usable_threads(options.threads)) as source,
    ):
        progress(stage, 0.0)
        records = Records(source.chunks, options)
        _refuse_transcriptome(path, records.references, exons)
        references, introns, features = records.references, None, None
        if exons is not None:
            references = _named_as_annotated(path, references, exons)
            # The exons are the largest thing in memory, so each part goes as soon as it has served.
            exons = exons.drop("name")
            introns, exons = annotated_introns(exons), exons.drop("transcript")
            features = FeatureCounter(exons, introns, references, options.boundary_overhang)
            del exons

        def watched() -> Iterator[np.ndarray]:
            for rows in records:
                progress(stage, source.share_done())
                yield rows

        counter, orphans = JunctionCounter(by_name), 0
        with closing(join_mates(watched(), by_name)) as batches:
            for fragments in batches:
                counter.add(fragments)
                orphans += fragments.orphans
                if features:
                    features.add(fragments)
                if fragments.share_done is not None:
                    progress(stage, 1.0)
        digest = checksum.result()

    junctions = counter.table(references)
    _require_usable(path, records.fates, junctions)
    summary: dict[str, Any] = {
        "file": path.name,
        "format": source.format,
        "checksum": digest,
        "records": sum(records.fates.values()),
        "counted": dict(list(records.fates.items())[:2]),
        "left_out": dict(list(records.fates.items())[2:]),
        "without_nh_tag": records.without_nh,
        "without_mate": orphans,
    }
    if reference is not None:
        motifs = motif_strands(counter.table(records.references), records.references, reference)
        junctions = junctions.with_columns(strand=pl.coalesce(motifs, "strand"))
    del counter
    if features and introns is not None:
        summary["annotated_junction_share"] = require_same_assembly(junctions, introns, str(path))
        summary["assignment"] = features.assignment()
        junctions = _with_annotated_strands(junctions, introns)
    junctions = junctions.with_columns(pl.col("strand").fill_null("."))
    return Counts(
        junctions=junctions,
        genes=features.genes() if features else None,
        boundaries=features.boundaries() if features else None,
        summary={**summary, "notes": list(_notes(summary, junctions, options))},
    )


def _refuse_transcriptome(path: Path, references: References, exons: pl.DataFrame | None) -> None:
    names = references.names[:: 1 + len(references.names) // 1000]
    if not names:
        raise InputError(f"{path} has no usable reads: its header lists no reference. {_GENOME_ADVICE}")
    alike = [name for name in names if _TRANSCRIPT_ID.match(name)]
    if exons is not None and 2 * len(alike) <= len(names):
        ids = pl.Series([name.partition("|")[0] for name in names]).implode()
        found = exons.filter(pl.col("transcript").is_in(ids))["transcript"].unique().sort()
        # A spike-in is a chromosome and a transcript of one name.
        alike = found.filter(~found.is_in(exons["chrom"].unique().implode())).to_list()
    if 2 * len(alike) > len(names):
        raise InputError(
            f"{path} is aligned to a transcriptome ({quoted(alike)}), where no read is spliced. "
            + _GENOME_ADVICE
        )


def _named_as_annotated(path: Path, references: References, exons: pl.DataFrame) -> References:
    """The references under the annotation's names, which may add or drop "chr"."""
    annotated = exons.select(pl.col("chrom").unique().sort())
    names = pl.DataFrame({"chrom": references.names})
    exact = set(annotated["chrom"]) & set(references.names)
    pairs = annotated.select(bare_chromosome().alias("bare"), "chrom").iter_rows()
    spare = {bare: name for bare, name in pairs if name not in exact}
    renamed = [
        name if name in exact else spare.pop(bare, name)
        for name, bare in zip(references.names, names.select(bare_chromosome()).to_series(), strict=True)
    ]
    if set(renamed).isdisjoint(annotated["chrom"]):
        raise InputError(
            f"{path} and the annotation share no chromosome: the reads are on {quoted(references.names)}, "
            f"and the genes on {quoted(annotated['chrom'])}. It is of another assembly, or names its "
            "chromosomes in another way."
        )
    return replace(references, names=renamed)


def _require_usable(path: Path, fates: dict[str, int], junctions: pl.DataFrame) -> None:
    if not fates["unique"]:
        found = ", ".join(f"{count:,} {fate.replace('_', ' ')}" for fate, count in fates.items() if count)
        raise InputError(
            f"{path} has no usable reads: none is mapped to one place only (records: {found or 'none'}). "
            "Check the aligner's log; for records without an NH tag, see --unique-mapq."
        )
    if junctions.is_empty() and fates["unique"] >= _SURELY_SPLICED:
        raise InputError(
            f"{path} has no spliced read among {fates['unique']:,}: it is aligned to a transcriptome, or is "
            f"not of RNA. {_GENOME_ADVICE}"
        )


def _with_annotated_strands(junctions: pl.DataFrame, introns: pl.DataFrame) -> pl.DataFrame:
    place = ["chrom", "start", "end"]
    known = introns.filter(pl.col("strand") != ".").unique(place, keep="none").rename({"strand": "annotated"})
    joined = junctions.join(known, on=place, how="left", maintain_order="left")
    return joined.with_columns(strand=pl.coalesce("annotated", "strand")).drop("annotated")


def _notes(summary: dict[str, Any], junctions: pl.DataFrame, options: CountOptions) -> Iterator[str]:
    if summary["without_nh_tag"]:
        yield (
            f"{summary['without_nh_tag']:,} records have no NH tag. They count as unique if they are primary "
            f"and their mapping quality is {options.unique_mapq} or more."
        )
    if summary["without_mate"] > 0.01 * summary["counted"]["unique"]:
        yield f"The mates of {summary['without_mate']:,} records are missing. Each counts as a fragment."
    if beyond := summary["left_out"]["beyond_reference"]:
        yield f"{beyond:,} records reach past their reference's end, and are left out."
    if junctions.is_empty():
        yield "No read is spliced."
    elif (junctions["strand"] == ".").all():
        yield "No junction has a strand, as the reads have no XS tag. --gtf or --reference would supply it."
