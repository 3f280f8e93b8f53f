"""A simulated study as the files that a laboratory would have: a genome, gene models, a sheet and samples."""

from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from splicewire.quantification.events import find_events, gene_names
from splicewire.quantification.splice_graph import build_graph
from splicewire.simulate.genome import STRUCTURES, build_genome, write_fasta, write_gtf
from splicewire.simulate.probes import Scanner
from splicewire.simulate.reads import Sequencer
from splicewire.simulate.study import SimulatedStudy
from splicewire.work import Progress, silent

_REPLICATE_ARRAYS = 3
# Junction files say nothing of retained introns, and probes measure only exons.
_TYPES = {
    "reads": [kind for kind in STRUCTURES if kind],
    "junctions": [kind for kind in STRUCTURES if kind not in (None, "retained_intron")],
    "probes": [],
}


def write_raw(
    study: SimulatedStudy,
    kind: Literal["junctions", "reads", "probes"],
    new_file: Callable[[str], Path],
    seed: int = 0,
    progress: Progress = silent,
) -> SimulatedStudy:
    """Write genome.fa, annotation.gtf, samples.csv and each sample's files.

    Reads follow `true_psi` and the host gene's expression. The study comes back with its events named as
    `quantify` will name them.
    """
    random = np.random.default_rng([seed, 1])
    hosts = dict(zip(study.true_psi.genes, cycle([*_TYPES[kind], "cassette", "cassette"])))
    genome = build_genome({gene: hosts.get(gene) for gene in study.expression.rows}, random)
    write_fasta(genome, new_file("genome.fa"))
    write_gtf(genome, new_file("annotation.gtf"))
    sequencer, scanner, rows = Sequencer(genome), Scanner(genome, random), []
    for place, (sample, abundance) in enumerate(zip(study.true_psi.columns, _abundances(study), strict=True)):
        depth = abundance * random.lognormal(0, 0.2)
        if kind == "reads":
            rows.append(
                {
                    "sample": sample,
                    "fastq_1": f"reads/{sample}.fastq.gz",
                    "fastq_2": None,
                    "strandedness": "auto",
                }
            )
            sequencer.write_fastq(depth, random, new_file(f"reads/{sample}.fastq.gz"))
        elif kind == "junctions":
            junctions, genes = f"star/{sample}.SJ.out.tab", f"star/{sample}.ReadsPerGene.out.tab"
            rows.append({"sample": sample, "junctions": junctions, "gene_counts": genes})
            sequencer.write_counts(depth, random, new_file(junctions), new_file(genes))
        else:
            for replicate in range(1, _REPLICATE_ARRAYS + 1):
                name = f"arrays/{sample}_{replicate}.sgr"
                rows.append({"sample": sample, "probes": name})
                scanner.write_array(abundance, random, new_file(name))
        progress("Writing samples", (place + 1) / len(study.true_psi.columns))
    sheet = pl.DataFrame(rows).join(study.samples, on="sample", maintain_order="left")
    sheet.write_csv(new_file("samples.csv"))
    events = find_events(build_graph(genome.exons), gene_names(genome.exons), "annotated")
    by_gene = dict(events.select("gene", "event").iter_rows())
    return _renamed(
        study, dict(zip(study.true_psi.rows, map(by_gene.__getitem__, study.true_psi.genes), strict=True))
    )


def _abundances(study: SimulatedStudy) -> np.ndarray:
    """Samples x forms, scaled so that the median event has the study's median depth."""
    expression = study.expression.select(columns=study.true_psi.columns)
    psi = np.ones(expression.values.shape)
    psi[[expression.row_index[gene] for gene in study.true_psi.genes]] = study.true_psi.values
    levels = expression.values * max(np.median(study.reads.values), 1) / np.median(expression.values)
    return np.stack([levels * psi, levels * (1 - psi)], axis=1).reshape(-1, levels.shape[1]).T


def _renamed(study: SimulatedStudy, names: dict[str, str]) -> SimulatedStudy:
    rows, event = tuple(names.values()), pl.col("event").replace(names)
    return replace(
        study,
        psi=replace(study.psi, rows=rows),
        true_psi=replace(study.true_psi, rows=rows),
        reads=replace(study.reads, rows=rows),
        truth=study.truth.with_columns(event),
        knockdowns=study.knockdowns.with_columns(event),
    )
