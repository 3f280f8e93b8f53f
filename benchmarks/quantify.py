"""Time `quantify`: the whole fly annotation to events, and many samples of 200,000 junctions.

python -m benchmarks.quantify [--full]      --full writes 1,000 distinct samples, on 10 GB of disk
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import DATA, SPLICEWIRE, measure, show, timed
from splicewire.formats.annotation import read_annotation
from splicewire.model.assembly import annotated_introns
from splicewire.quantification.events import find_events, gene_names
from splicewire.quantification.splice_graph import build_graph

FLY = DATA / "formats/annotation_fly_whole/Drosophila_melanogaster.BDGP6.84.from_rda.gtf.gz"
JUNCTIONS = 200_000
DISTINCT_SAMPLES = 50  # further samples read these files again, which saves writing but no work of quantify


def fly_events():
    exons = read_annotation(FLY)
    return find_events(build_graph(exons), gene_names(exons), "annotated")


def write_annotation(copies, path):
    """The fly's genes on further chromosomes: three copies have about as many introns as a human sample uses."""
    fly = read_annotation(FLY)
    exons = pl.concat(
        fly.with_columns(pl.col("chrom", "gene", "transcript") + f"_{copy}") for copy in range(copies)
    )
    line = '{}\tfly\texon\t{}\t{}\t.\t{}\t.\tgene_id "{}"; transcript_id "{}";'
    lines = exons.select(pl.format(line, "chrom", "start", "end", "strand", "gene", "transcript"))
    lines.write_csv(path, include_header=False, quote_style="never")
    return exons


def write_sample(introns, genes, random, stem):
    """Every annotated intron, skipping junctions that all samples share, and chance ones of its own."""
    skipping = introns.with_columns(pl.col("end").shift(-1).over("chrom")).drop_nulls().gather_every(12)
    shared = pl.concat([introns, skipping.filter(pl.col("end") > pl.col("start"))]).unique()
    count = JUNCTIONS - shared.height
    chance = introns[random.integers(introns.height, size=count)].with_columns(
        pl.col("end") + random.integers(1, 5000, count), reads=1
    )
    shared = shared.with_columns(reads=1 + random.lognormal(3, 1.5, shared.height).astype(int))
    pl.concat([shared, chance], how="vertical_relaxed").sort("chrom", "start", "end").select(
        "chrom", "start", "end", strand=1, motif=1, known=1, reads="reads", multi=0, overhang=38
    ).write_csv(f"{stem}.SJ.out.tab", separator="\t", include_header=False)
    reads = random.lognormal(5, 2, len(genes)).astype(int)
    pl.DataFrame(
        {"gene": genes, "all": reads, "forward": reads // 50, "reverse": reads - reads // 50}
    ).write_csv(f"{stem}.ReadsPerGene.out.tab", separator="\t", include_header=False)


def cohorts(sizes, folder, distinct):
    exons = write_annotation(3, folder / "genes.gtf")
    introns, genes = (
        annotated_introns(exons).drop("strand").sort("chrom", "start"),
        exons["gene"].unique().sort(),
    )
    random = np.random.default_rng(0)
    for number in range(distinct):
        write_sample(introns, genes, random, folder / str(number))
    for size in sizes:
        rows = (f"s{n},{n % distinct}.SJ.out.tab,{n % distinct}.ReadsPerGene.out.tab\n" for n in range(size))
        (folder / "samples.csv").write_text("sample,junctions,gene_counts\n" + "".join(rows))
        inputs = ("--samples", folder / "samples.csv", "--gtf", folder / "genes.gtf")
        usage = measure(SPLICEWIRE, "quantify", *inputs, "-o", folder / "out")
        yield size, pl.read_csv(folder / "out/events.tsv", separator="\t", infer_schema=False).height, *usage


def main():
    seconds, events = timed(fly_events, repeats=3)
    show(["annotation", "events", "seconds, reading included"], [["whole fly", events.height, seconds]])
    with tempfile.TemporaryDirectory() as folder:
        distinct = 1000 if "--full" in sys.argv else DISTINCT_SAMPLES
        rows = cohorts((10, 100, 1000), Path(folder), distinct)
        show([f"samples of {JUNCTIONS:,} junctions", "events", "seconds", "peak MB"], rows)


if __name__ == "__main__":
    main()
