"""The input and the result of the influence step."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.matrix import Matrix, as_matrix
from splicewire.model.result import Result, stored
from splicewire.model.study import as_samples
from splicewire.model.table import as_table

# `grouping` is a map's size, "none" or "given". Each grouping and lag has a network of its own.
INFLUENCE_COLUMNS = {
    "source": pl.String,
    "target": pl.String,
    "lag": pl.Float64,
    "influence": pl.Float64,
    "sd": pl.Float64,
    "score": pl.Float64,
    "kept": pl.Boolean,
    "grouping": pl.String,
    "probability": pl.Float64,  # null under the paper's preset, as is `fdr`
    "fdr": pl.Float64,
    "estimates": pl.Int64,  # sub-networks that hold the pair; null under the default
    "first_estimate": pl.Float64,  # from two sub-networks, or from two halves of the data
    "second_estimate": pl.Float64,
}


@dataclass(frozen=True, eq=False)
class TimeCourses:
    """Measurements over time. Samples are joined by name.

    Attributes:
        expression: genes (or events, or modules) x samples.
        samples: `sample`, `time`, and optionally `series`. Samples that share both are replicates.
        membership: `gene` (a row of `expression`) and `group`, in place of a map. An optional `sign` of -1
            marks a member that moves against its group.
        gene_sets: `term`, `name` and `gene`, to test the groups against.
    """

    expression: Matrix
    samples: pl.DataFrame
    membership: pl.DataFrame | None = None
    gene_sets: pl.DataFrame | None = None

    def __post_init__(self) -> None:
        converted = {"expression": as_matrix(self.expression, "gene"), "samples": as_samples(self.samples)}
        if self.membership is not None:
            names = {"gene": pl.String, "group": pl.String}
            converted["membership"] = as_table(self.membership, "membership", names, {"sign": pl.Float64})
        if self.gene_sets is not None:
            names = {"term": pl.String, "name": pl.String, "gene": pl.String}
            converted["gene_sets"] = as_table(self.gene_sets, "gene sets", names)
        for name, value in converted.items():
            object.__setattr__(self, name, value)
        if "time" not in self.samples.columns:
            raise InputError('The sample sheet has no column "time". Influences need time courses.')
        if (infinite := np.isinf(self.expression.values).any(axis=1)).any():
            rows = quoted(np.array(self.expression.rows)[infinite])
            raise InputError(
                f"Expression must be finite, but is not in {rows}. Write NA for a missing value."
            )


@dataclass(frozen=True, eq=False, kw_only=True)
class Influences(Result):
    """Directed, signed networks between groups. docs/influence.md describes every column.

    Attributes:
        influences: INFLUENCE_COLUMNS, for every ordered pair of groups.
        groups, members: each group with its size and place on the map; each gene with its group.
        profiles, samples: the groups' values, and the series and time of each of their columns.
        convergence: how the estimate settles as observations or sub-networks are added.
        sparseness: how many influences pass each threshold, and how many would by chance.
        enrichment: the groups' enriched terms, if gene sets were given.
    """

    influences: pl.DataFrame = stored("influences.tsv")
    groups: pl.DataFrame = stored("influence_groups.tsv")
    members: pl.DataFrame = stored("influence_members.tsv")
    profiles: Matrix = stored("influence_profiles.tsv", rows="group")
    samples: pl.DataFrame = stored("influence_samples.tsv")
    convergence: pl.DataFrame = stored("influence_convergence.tsv")
    sparseness: pl.DataFrame = stored("influence_sparseness.tsv")
    enrichment: pl.DataFrame | None = stored("influence_enrichment.tsv")
