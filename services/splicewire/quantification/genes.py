"""Gathers the gene counts of many samples into one matrix, under the annotation's IDs."""

from functools import reduce

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.genes import resolve_genes
from splicewire.model.matrix import Matrix, require_distinct
from splicewire.model.quantification import as_counts


class GenePool:
    def __init__(self, exons: pl.DataFrame) -> None:
        self._exons = exons
        self._lists: list[pl.Series] = []  # a study's files nearly always list the same genes
        self._lanes: list[tuple[str, int, np.ndarray]] = []

    def add(self, sample: str, genes: pl.Series, reads: pl.Series) -> None:
        kind = next(
            (place for place, known in enumerate(self._lists) if known.equals(genes)), len(self._lists)
        )
        if kind == len(self._lists):
            require_distinct(genes.to_list(), "Genes")
            self._lists.append(genes)
        self._lanes.append((sample, kind, as_counts(reads.to_numpy())))

    def matrix(self, notes: list[str]) -> Matrix | None:
        """The genes that every file lists. Lanes are summed."""
        if not self._lanes:
            return None
        lists = [self._as_annotated(genes, notes) for genes in self._lists]
        shared = reduce(set.intersection, (set(genes.drop_nulls()) for genes in lists))
        if len(lists) > 1 and (lost := {gene for genes in lists for gene in genes.drop_nulls()} - shared):
            examples = quoted({kind: sample for sample, kind, _ in self._lanes}.values())
            problem = f"Samples {examples} were counted with different annotations"
            if len(lost) > len(shared):
                raise InputError(f"{problem}: only {len(shared):,} genes are in all. Count them with one.")
            notes.append(f"{problem}; {len(lost):,} genes that some lack are left out.")
        genes = pl.DataFrame({"gene": sorted(shared)}, {"gene": pl.String})
        rows = [
            genes.join(one.to_frame("gene").with_row_index(), on="gene", maintain_order="left")[
                "index"
            ].to_numpy()
            for one in lists
        ]
        columns = {sample: place for place, sample in enumerate(sorted({lane[0] for lane in self._lanes}))}
        values = np.zeros((genes.height, len(columns)), dtype=np.int32, order="F")
        while self._lanes:
            sample, kind, reads = self._lanes.pop()
            values[:, columns[sample]] = as_counts(values[:, columns[sample]] + reads[rows[kind]])
        return Matrix(values, tuple(genes["gene"]), tuple(columns))

    def _as_annotated(self, genes: pl.Series, notes: list[str]) -> pl.Series:
        """Each gene's ID in the annotation, or else its own; null if its count is of no use."""
        known = self._exons.unique("gene")
        resolved = genes
        if not genes.is_in(known["gene"].implode()).all():
            found = resolve_genes(genes, known["gene"], dict(zip(known["gene"], known["name"], strict=True)))
            if not found.count():
                notes.append(
                    f"No counted gene ({quoted(genes, 2)}) is in the annotation "
                    f"({quoted(known['gene'].sort(), 2)}), so events cannot be tied to their genes."
                )
            resolved = found.zip_with(found.is_not_null() & ~found.is_duplicated(), genes)
            resolved = resolved.zip_with(~resolved.is_duplicated(), genes)
        # Given UCSC's table, STAR takes each transcript for a gene, and drops the reads that two share.
        merged = self._exons.filter(
            pl.col("transcript") != pl.col("gene"), pl.col("transcript").is_in(genes.implode())
        )
        if merged.is_empty():
            return resolved
        notes.append(
            f"{merged['gene'].n_unique():,} genes have no expression, since their transcripts were counted "
            "as separate genes. Give the alignments in the sheet's `bam` column to count them."
        )
        split = pl.concat([merged["transcript"], merged["gene"]]).implode()
        return resolved.set(resolved.is_in(split), None)
