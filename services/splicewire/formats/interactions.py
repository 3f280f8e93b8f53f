"""Interacting genes: plain pairs, BioGRID's tables, FlyBase's genetic interactions, and PSI-MI TAB."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from splicewire.errors import InputError
from splicewire.formats.gene_sets import read_lines
from splicewire.formats.table import header_key, read_table
from splicewire.model.graph import INTERACTION_COLUMNS, INTERACTION_DETAILS

_HEADING = r"(?i)^(gene|protein|symbol|interactor|node|partner|name|source|from|bait)([\W_].*|[a1])?$"


def read_interactions(paths: Path | Sequence[Path]) -> pl.DataFrame:
    """Distinct rows of INTERACTION_COLUMNS and INTERACTION_DETAILS. Pairs across species are left out."""
    columns = {**INTERACTION_COLUMNS, **INTERACTION_DETAILS}
    tables = [pl.DataFrame(schema=columns)]
    for path in [paths] if isinstance(paths, Path) else paths:
        tables.append(_read_one(path).drop_nulls(list(INTERACTION_COLUMNS)))
        if tables[-1].is_empty():
            raise InputError(f"{path} holds no pair of interacting genes.")
    return pl.concat(tables, how="diagonal").unique(maintain_order=True)


def _read_one(path: Path) -> pl.DataFrame:
    with_header = _database(path)
    if with_header is not None:
        return with_header
    table = read_table(path, header=False)
    if table.cells.width < 2:
        raise InputError(f"{path} has one column, but interactions need two: a pair of genes on each line.")
    names = [column for column in range(table.cells.width) if not table.is_numeric(column)]
    first, second = names[:2] if len(names) > 1 else (0, 1)
    if table.cells.width == 3 and table.cells.to_series(1).drop_nulls().is_in(["pp", "pd"]).all():
        first, second = 0, 2  # Cytoscape's SIF puts the kind of link in the middle
    pairs = pl.DataFrame({"gene_a": table.cells.to_series(first), "gene_b": table.cells.to_series(second)})
    is_header = (pl.int_range(pl.len()) == 0) & pl.col("gene_a").str.contains(_HEADING)
    return pairs.filter(~pl.col("gene_a").str.starts_with("#")).filter(~is_header)


def _database(path: Path) -> pl.DataFrame | None:
    """The pairs of a database's export, known by its header; or None for any other file."""
    lines = read_lines(path)
    for place, line in enumerate(lines.head(100)):
        header = [header_key(name) for name in line.split("\t")]
        for mark, layout in _LAYOUTS.items():
            if mark in header:
                body = lines[place + 1 :].to_frame().lazy().filter(~pl.col("line").str.starts_with("#"))
                cells = (
                    pl.col("line").str.splitn("\t", len(header) + 1).struct.rename_fields([*header, "rest"])
                )
                try:
                    return layout(body.select(cells).unnest("line")).collect(engine="streaming")
                except (pl.exceptions.ColumnNotFoundError, pl.exceptions.DuplicateError) as error:
                    reason = str(error).splitlines()[0]
                    raise InputError(f"{path} is not as its database exports it: {reason}") from error
    return None


def _biogrid(rows: pl.LazyFrame) -> pl.LazyFrame:
    organism = (
        "organismidinteractor" if "organismidinteractora" in rows.collect_schema() else "organisminteractor"
    )
    return rows.filter(pl.col(f"{organism}a") == pl.col(f"{organism}b")).select(
        *(pl.col(f"officialsymbolinteractor{end}").alias(f"gene_{end}") for end in "ab"),
        *(pl.col(f"entrezgeneinteractor{end}").replace("-", None).alias(f"id_{end}") for end in "ab"),
        kind="experimentalsystemtype",
        species=f"{organism}a",
    )


def _flybase(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Either side may list several genes."""
    pairs = rows.select(
        gene_a="startinggenessymbol",
        gene_b="interactinggenessymbol",
        id_a="startinggenesfbgn",
        id_b="interactinggenesfbgn",
    ).select(pl.all().str.split("|"))
    for end in "ab":
        names = [f"gene_{end}", f"id_{end}"]
        pairs = pairs.filter(pl.col(names[0]).list.len() == pl.col(names[1]).list.len()).explode(names)
    return pairs.with_columns(kind=pl.lit("genetic"))


def _mitab(rows: pl.LazyFrame) -> pl.LazyFrame:
    species = [pl.col(f"taxidinteractor{end}").str.extract(r"taxid:(-?\d+)") for end in "ab"]
    if "negative" in rows.collect_schema():
        rows = rows.filter(pl.col("negative").str.to_lowercase().ne_missing("true"))
    columns = {}
    for end in "ab":
        columns[f"id_{end}"] = pl.col(f"idsinteractor{end}").str.extract(r'^[^:]*:"?([^|"]+)')
        symbol = pl.col(f"aliasesinteractor{end}").str.extract(r'(?:^|\|)[^:|]*:"?([^|"]+)"?\(gene name\)')
        columns[f"gene_{end}"] = symbol.fill_null(columns[f"id_{end}"])
    genetic = pl.col("interactiontypes").str.contains("genetic|phenotypic")
    kind = pl.when(genetic).then(pl.lit("genetic")).otherwise(pl.lit("physical"))
    return rows.filter(species[0].eq_missing(species[1])).select(**columns, kind=kind, species=species[0])


_LAYOUTS = {
    "officialsymbolinteractora": _biogrid,
    "startinggenessymbol": _flybase,
    "aliasesinteractora": _mitab,
}
