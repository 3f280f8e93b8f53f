"""The sample sheet: the design of a study, and the files of each sample."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.formats.names import date_remark
from splicewire.formats.table import TextTable, read_table
from splicewire.model.study import CONTROL, SAMPLE_COLUMNS, as_samples

FILE_COLUMNS = ("fastq_1", "fastq_2", "bam", "junctions", "gene_counts", "probes")
STRANDEDNESS = ("auto", "forward", "reverse", "unstranded")
_SPELLINGS = {
    "sample": ("sample_id", "sample_name", "samples"),
    "bam": ("genome_bam",),
    "time": ("time_point",),
    **{name: () for name in (*FILE_COLUMNS, "strandedness", *SAMPLE_COLUMNS) if name not in ("bam", "time")},
}
_SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("w", "wk", "week", "weeks"), 604800),
}


@dataclass(frozen=True)
class SampleSheet:
    """Both tables are in the order of the sheet.

    Attributes:
        design: a row for each sample: `sample`, those of SAMPLE_COLUMNS that the sheet fills, and its other
            columns as covariates.
        lanes: a row for each row of the sheet: `sample`, `strandedness` ("auto" unless declared), and all of
            FILE_COLUMNS, as absolute paths or null.
    """

    design: pl.DataFrame
    lanes: pl.DataFrame


def read_sheet(path: Path) -> SampleSheet:
    table = read_table(path, [name for one, others in _SPELLINGS.items() for name in (one, *others)])
    samples = table.names(table.require("sample", *_SPELLINGS["sample"])).alias("sample")
    if samples.is_empty():
        raise InputError(f"{path} lists no sample.")
    found = {name: table.find(name, *others) for name, others in _SPELLINGS.items()}
    columns = {name: column for name, column in found.items() if column is not None}
    table.require_once(*columns.values())
    return SampleSheet(_design(table, samples, columns), _lanes(table, samples, columns))


def _lanes(table: TextTable, samples: pl.Series, columns: dict[str, int]) -> pl.DataFrame:
    lanes = samples.to_frame().with_columns(strandedness=pl.lit("auto"))
    if (column := columns.get("strandedness")) is not None:
        declared = table.text(column).str.to_lowercase().fill_null("auto")
        table.refuse(~declared.is_in(STRANDEDNESS), column, f"is none of {quoted(STRANDEDNESS, 4)}.")
        lanes = lanes.with_columns(strandedness=declared)
    folder = table.path.absolute().parent
    for name in FILE_COLUMNS:
        cells = table.text(columns[name]) if name in columns else [None] * len(samples)
        files = pl.Series(name, [cell and _located(cell, folder) for cell in cells], dtype=pl.String)
        lanes = lanes.with_columns(files)
        if name in columns:
            again = ~lanes.select(pl.struct("sample", name).is_first_distinct()).to_series()
            problem = "is listed twice for this sample, and would be counted twice."
            table.refuse(again & files.is_not_null(), columns[name], problem)
    return lanes


def _located(file: str, folder: Path) -> str:
    if "://" in file:
        return file
    return str(Path.home() / file[2:] if file.startswith("~/") else folder / file)


def _design(table: TextTable, samples: pl.Series, columns: dict[str, int]) -> pl.DataFrame:
    design = samples.unique(maintain_order=True).to_frame()
    covariates = {name: column for column, name in enumerate(table.header) if column not in columns.values()}
    wanted = {name: columns[name] for name in SAMPLE_COLUMNS if name in columns}
    for name, column in {**wanted, **covariates}.items():
        values = _design_values(table, name, column)
        if not name or not values.count():
            continue
        rows = pl.DataFrame({"sample": samples, "value": values})
        first = pl.col("value").drop_nulls().first()
        differs = rows.select(pl.col("value") != first.over("sample")).to_series()
        if name in wanted:
            problem = (
                "differs from an earlier row of this sample. Rows with one name are lanes of one sample."
            )
            table.refuse(differs, column, problem)
        if not differs.any():  # a further column that differs describes the lanes
            design = design.with_columns(
                rows.group_by("sample", maintain_order=True).agg(first)["value"].alias(name)
            )
    return as_samples(design)


def _design_values(table: TextTable, name: str, column: int) -> pl.Series:
    text = table.text(column)
    if name == "time":
        return _times(table, column)
    if name == "knockdown":
        if remark := date_remark(text):
            raise InputError(f"{table.path}: {remark}")
        return text.set(text.str.to_lowercase() == CONTROL, CONTROL)
    if name not in SAMPLE_COLUMNS and table.is_numeric(column):
        try:
            return pl.Series(table.numbers([column])[:, 0], nan_to_null=True)
        except InputError:
            return text
    return text


def _times(table: TextTable, column: int) -> pl.Series:
    """Numbers, or numbers that all have units, which are converted to the smallest of those."""
    cells = table.cells.to_series(column)
    units = cells.str.extract(r"\d\s*([A-Za-z]+)$").str.to_lowercase()
    seconds = units.replace_strict(_SECONDS, default=None, return_dtype=pl.Float64)
    bare = cells.zip_with(seconds.is_null(), cells.str.replace(r"\s*[A-Za-z]+$", ""))
    times = replace(table, cells=table.cells.with_columns(bare)).numbers([column])[:, 0]
    table.refuse(np.isinf(times), column, "is not a time.")
    if seconds.count():
        lacking = seconds.is_null().to_numpy() & (np.abs(times) > 0)
        table.refuse(lacking, column, "has no unit, but other times have. Give all one, or none.")
        times = times * (seconds / seconds.min()).fill_null(1).to_numpy()
    return pl.Series(times, nan_to_null=True)
