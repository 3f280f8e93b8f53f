"""What the pipeline does with each row of a sample sheet, and the sheet that it then quantifies."""

import hashlib
import json
import re
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from splicewire.errors import InputError
from splicewire.formats.sheet import FILE_COLUMNS, read_sheet
from splicewire.formats.tsv import write_table

_COUNTS = ("bam", "junctions", "gene_counts", "probes")


def write_plan(sheet: Path, output: Path) -> None:
    """Write these, in an order that does not depend on the sheet's.

    lanes.json: for each lane, an `id` that is safe as a file name, the `sample`, the `reads` to align or the
        `bam` to count, and the files that are quantified as `given`.
    lanes.tsv: the sheet to quantify. A lane's counts are `lanes/ID`, and the Nth given file is `givenN/NAME`.
    lanes/samples.tsv: the same, to be published beside the counts, if no file is given.
    """
    samples = read_sheet(sheet)
    # The task has only a copy of the sheet, so Nextflow must look for these beside the original.
    folder = f"{sheet.absolute().parent}/"
    table = samples.lanes.with_columns(pl.col(FILE_COLUMNS).str.strip_prefix(folder)).sort(pl.all())
    stems, seen = _stems(samples.design["sample"].to_list()), Counter[str]()
    lanes, rows, staged = [], [], 0
    for row in table.iter_rows(named=True):
        seen[row["sample"]] += 1
        lane, given = _lane(row, f"{stems[row['sample']]}.{seen[row['sample']]}")
        files = dict.fromkeys(_COUNTS) | {"junctions": f"lanes/{lane['id']}" if _is_counted(lane) else None}
        for column, file in given.items():
            staged += 1
            files[column] = f"given{staged}/{PurePosixPath(file).name}"
        lanes.append(lane | {"given": list(given.values())})
        rows.append({"sample": row["sample"], "strandedness": row["strandedness"], **files})
    (output / "lanes.json").write_text(json.dumps(lanes, indent=1) + "\n")
    quantified = pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String))
    quantified = quantified.select(column for column in quantified if column.count())
    quantified = quantified.join(samples.design, on="sample", maintain_order="left")
    write_table(quantified, output / "lanes.tsv")
    if not staged:
        (output / "lanes").mkdir(exist_ok=True)
        beside = pl.col("junctions").str.strip_prefix("lanes/")
        write_table(quantified.with_columns(beside), output / "lanes" / "samples.tsv")


def _is_counted(lane: dict[str, Any]) -> bool:
    return bool(lane["reads"] or lane["bam"])


def _lane(row: dict[str, Any], name: str) -> tuple[dict[str, Any], dict[str, str]]:
    """The work for one row, which starts from its most finished file, and the files that need none."""
    lane = {"id": name, "sample": row["sample"], "reads": [], "bam": None}
    given = {column: row[column] for column in _COUNTS if row[column]}
    if row["junctions"] and row["gene_counts"]:
        given.pop("bam", None)
    elif row["junctions"] or row["probes"]:
        pass
    elif row["bam"]:
        lane["bam"] = given.pop("bam")
    elif not row["fastq_1"]:
        raise InputError(
            f'Sample "{row["sample"]}" has a row with no `fastq_1`, `bam`, `junctions` or `probes` file. '
            "Fill in one of these, or give --psi and --expression."
        )
    elif row["fastq_1"] == row["fastq_2"]:
        raise InputError(
            f'Sample "{row["sample"]}" has the same file as `fastq_1` and `fastq_2`. '
            "For single-end reads, leave `fastq_2` empty."
        )
    else:
        lane["reads"] = [file for file in (row["fastq_1"], row["fastq_2"]) if file]
    return lane, given


def _stems(samples: list[str]) -> dict[str, str]:
    """Names for files, which differ even where letter case does not count. A plain name stays as it is."""
    lowered, stems = Counter(sample.lower() for sample in samples), {}
    for sample in samples:
        stem = re.sub(r"[^\w-]+|^-", "_", sample, flags=re.ASCII)[:60]
        if stem != sample or lowered[sample.lower()] > 1:
            stem += "." + hashlib.sha256(sample.encode()).hexdigest()[:8]
        stems[sample] = stem
    return stems
