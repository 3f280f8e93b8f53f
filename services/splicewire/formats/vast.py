"""The INCLUSION_LEVELS table of vast-tools."""

import numpy as np
import polars as pl

from splicewire.errors import InputError
from splicewire.formats.grid import Grid
from splicewire.formats.structures import STRUCTURE_COLUMNS, introns
from splicewire.formats.table import TextTable


def is_vast(table: TextTable) -> bool:
    return {"event", "coord"} <= set(table.keys) and (
        "fullco" in table.keys or any(name.endswith(("-Q", ".Q")) for name in table.header)
    )


def vast_grid(table: TextTable) -> Grid:
    """PSI on 0-1, missing where the first quality score is N: vast-tools prints a number even then."""
    table.require_whole_rows()
    places = {name: column for column, name in enumerate(table.header)}
    qualities = {name[:-2]: column for name, column in places.items() if name.endswith(("-Q", ".Q"))}
    described = {"gene", "event", "coord", "length", "fullco", "complex", ""}
    samples = [
        column
        for column, name in enumerate(table.header)
        if table.keys[column] not in described
        and not (name[:-2] in places and qualities.get(name[:-2]) == column)
    ]
    names = [table.header[column] for column in samples]
    if not names:
        raise InputError(f"{table.path} is a table of vast-tools without samples.")
    values = table.numbers(samples)
    reads = np.full(values.shape, np.nan)
    for place, name in enumerate(names):
        if name in qualities:
            quality = table.text(qualities[name])
            values[quality.str.starts_with("N,").fill_null(True).to_numpy(), place] = np.nan
            counts = quality.str.extract_groups(r"@([\d.]+),([\d.]+)$").struct.unnest()
            reads[:, place] = counts.cast(pl.Float64, strict=False).to_numpy().sum(axis=1).round()
    gene = table.find("gene")
    grid = Grid(
        table.path,
        values,
        table.names(table.require("event")).to_list(),
        names,
        table.lines,
        None if gene is None else table.text(gene),
        _structures(table),
        None if np.isnan(reads).all() else reads,
    )
    grid.refuse((values < 0) | (values > 100), "PSI is {}, but vast-tools writes it between 0 and 100.")
    values /= 100
    return grid


def _structures(table: TextTable) -> pl.DataFrame:
    """FullCO is `chrom:donor,exon,acceptor`, in the order of transcription, with `+` between alternatives."""
    columns = {name: table.find(name) for name in ("event", "coord", "fullco", "complex")}
    cells = pl.DataFrame(
        {name: table.text(column) if column is not None else None for name, column in columns.items()}
    ).cast(pl.String)

    def number(column: str, pattern: str) -> pl.Expr:
        return pl.col(column).str.extract(pattern).cast(pl.Int64, strict=False)

    def marked(in_id: str, in_complex: str) -> pl.Expr:
        return pl.col("event").str.contains(rf"^[A-Za-z]{{3}}{in_id}\d") | pl.col("complex").str.contains(
            in_complex
        )

    kind = pl.coalesce(
        pl.when(marked("INT", "^IR")).then(pl.lit("retained_intron")),
        pl.when(marked("ALTD", "^Alt5")).then(pl.lit("alternative_5")),
        pl.when(marked("ALTA", "^Alt3")).then(pl.lit("alternative_3")),
        pl.when(marked("EX", r"^(S|C\d|MIC|ANN)")).then(pl.lit("cassette")),
    )
    before, after = number("fullco", r":-?(\d+)[^,]*,"), number("fullco", r",-?(\d+)[^,]*$")
    order = pl.when(before < after).then(pl.lit("+")).when(before > after).then(pl.lit("-"))
    segment = number("coord", r":(\d+)-\d+$"), number("coord", r":\d+-(\d+)$")
    left, right = (pl.min_horizontal(before, after),) * 2, (pl.max_horizontal(before, after),) * 2
    is_simple = (kind == "cassette") & pl.col("fullco").str.contains(r":\d+,\d+-\d+,\d+$")
    return cells.select(
        type=kind,
        chrom=pl.col("coord").str.extract("^([^:]+):"),
        start=segment[0],
        end=segment[1],
        strand=pl.coalesce(pl.col("fullco").str.extract(":([-+])$"), order),
        inclusion_introns=pl.when(is_simple).then(introns(left, segment, right)),
        skipping_introns=pl.when(is_simple).then(introns(left, right)),
    ).select(*STRUCTURE_COLUMNS)
