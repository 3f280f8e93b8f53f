"""Groups of genes, from a map, from the user's table or one for each row, and their values."""

from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import polars as pl

from splicewire.errors import InputError, LimitError, OptionError, quoted
from splicewire.influence.som import fit_map
from splicewire.influence.timeline import mean_by_group
from splicewire.model.genes import resolve_genes
from splicewire.model.matrix import Matrix
from splicewire.options.influence import DEFAULT_GROUPS, FEW_ROWS, MAX_GROUPS, InfluenceOptions
from splicewire.stats.enrichment import enrich, mismatch_note, within_background
from splicewire.work import Progress

_LISTED_P = 0.05


@dataclass(frozen=True)
class Grouping:
    """`groups` has a row for each row of `profiles`; `members` has `group`, `gene` and `sign`."""

    name: str
    groups: pl.DataFrame
    members: pl.DataFrame
    profiles: Matrix


def make_groupings(
    expression: Matrix,
    membership: pl.DataFrame | None,
    options: InfluenceOptions,
    notes: list[str],
    progress: Progress,
) -> list[Grouping]:
    rows = len(expression.rows)
    sizes = options.groups or (
        () if membership is not None else ("none" if rows <= FEW_ROWS else str(DEFAULT_GROUPS),)
    )
    groupings = (
        [] if membership is None else [_grouping("given", _given(expression, membership, notes), expression)]
    )
    for size in sizes:
        if size == "none":
            members = pl.DataFrame({"group": expression.rows, "gene": expression.rows})
        elif int(size) > rows:
            raise OptionError(
                f"--groups is {size}, but only {rows:,} rows can be used. Give fewer, or 'none'."
            )
        else:
            members = _mapped(expression, int(size), options.seed, progress)
            if empty := int(size) - members["group"].n_unique():
                notes.append(f"{empty} of the map's {size} cells drew no gene, and are left out.")
        groupings.append(_grouping(size, members, expression))
    return groupings


def _mapped(expression: Matrix, size: int, seed: int, progress: Progress) -> pl.DataFrame:
    """Genes go together by the shape of their profiles, whatever their level and amplitude."""
    values = expression.values
    scaled = (values - np.nanmean(values, axis=1, keepdims=True)) / np.nanstd(values, axis=1, keepdims=True)
    fitted = fit_map(scaled, size, seed, progress)
    names = np.array([f"map{size}_{cell + 1:0{len(str(size))}}" for cell in range(size)])
    row, column = fitted.places[fitted.cells].T + 1
    return pl.DataFrame(
        {"group": names[fitted.cells], "gene": expression.rows, "map_row": row, "map_column": column}
    )


def _given(expression: Matrix, membership: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    listed = membership.select("group", "gene", pl.col("^sign$")).drop_nulls(["group", "gene"])
    resolved = resolve_genes(listed["gene"], expression.rows, _aliases(expression))
    members = listed.with_columns(
        gene=pl.when(pl.col("gene").is_in(expression.rows)).then("gene").otherwise(resolved)
    )
    unknown = listed.filter(members["gene"].is_null())["gene"].unique().sort()
    members = (
        members.drop_nulls("gene").sort(pl.all()).unique(["group", "gene"], keep="last", maintain_order=True)
    )
    if members.is_empty():
        raise InputError(
            f"No member of a group is a usable row of the table. The groups have {quoted(unknown)}; "
            f"the table has {quoted(expression.rows)}."
        )
    if "sign" in members.columns and not members["sign"].abs().fill_null(1).eq(1).all():
        raise InputError('The column "sign" of the groups must hold 1 or -1.')
    if len(unknown):
        notes.append(
            f"Members of groups that are no usable row of the table were left out: {quoted(unknown)}."
        )
    if members["gene"].is_duplicated().any():
        notes.append(
            "Some genes are in several groups. Groups that share genes can seem to drive each other."
        )
    return members


def _grouping(name: str, members: pl.DataFrame, expression: Matrix) -> Grouping:
    defaults = {"sign": 1, "map_row": None, "map_column": None}
    members = members.with_columns(
        pl.coalesce(f"^{column}$", pl.lit(value, pl.Int64)).cast(pl.Int64).alias(column)
        for column, value in defaults.items()
    ).sort("group", "gene")
    groups = members.group_by("group", maintain_order=True).agg(
        pl.len().cast(pl.Int64).alias("size"), pl.first("map_row", "map_column")
    )
    if groups.height > MAX_GROUPS:
        raise LimitError(
            f"{groups.height:,} groups are more than the limit of {MAX_GROUPS:,}. "
            f"Keep fewer rows, or group them with --groups {DEFAULT_GROUPS}."
        )
    if groups.height < 2:
        raise InputError(f"Influences need two groups or more, but there is only {quoted(groups['group'])}.")
    values = expression.values[[expression.row_index[gene] for gene in members["gene"]]]
    places = np.repeat(np.arange(groups.height), groups["size"])
    # Levels are averaged apart, so that a group does not jump where a high member is missing.
    levels = np.nanmean(values, axis=1, keepdims=True)
    changes = (values - levels) * members["sign"].to_numpy()[:, None]
    means = mean_by_group(changes, places, groups.height) + mean_by_group(levels, places, groups.height)
    profiles = Matrix(values if name == "none" else means, tuple(groups["group"]), expression.columns)
    return Grouping(name, groups, members.select("group", "gene", "sign"), profiles)


def group_enrichment(
    groupings: list[Grouping], expression: Matrix, gene_sets: pl.DataFrame | None, notes: list[str]
) -> pl.DataFrame | None:
    """Each grouping's terms, against the genes of all usable rows. An event stands for its gene."""
    if gene_sets is None:
        return None
    genes = {row: gene or row for row, gene in zip_longest(expression.rows, expression.genes)}
    found = within_background(gene_sets, genes.values(), _aliases(expression))
    notes += mismatch_note("gene sets", gene_sets["gene"], found["gene"], genes.values())
    return pl.concat(
        enrich(
            one.members.select(
                pl.lit(one.name).alias("grouping"), "group", pl.col("gene").replace_strict(genes)
            ),
            genes.values(),
            found.select("term", "name", "gene"),
            max_p=_LISTED_P,
        )
        for one in groupings
    )


def _aliases(expression: Matrix) -> dict[str, str]:
    return {row: gene for row, gene in zip(expression.rows, expression.genes, strict=False) if gene}
