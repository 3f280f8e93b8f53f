"""One sample's counts, as STAR, regtools and `splicewire count` write them."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from splicewire.errors import InputError
from splicewire.formats.text import read_bytes
from splicewire.formats.tsv import unescape_text
from splicewire.model.counts import STRANDED_COLUMNS

MAX_BYTES = 2**30
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:(?:#|track\b|browser\b)[^\n]*\n|\r?\n)*")
_STRANDS = (b"+", b"-", b".", b"?")
_STAR_TOTALS = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")


class RowFile:
    """A tab-separated file that a program wrote. Reading it as such is ten times faster than `read_table`."""

    def __init__(self, path: Path, *, one_of_many: bool = False) -> None:
        data = read_bytes(path, MAX_BYTES)
        self._one_of_many = one_of_many
        self.path, self.checksum = path, "sha256:" + hashlib.sha256(data).hexdigest()
        preamble = _PREAMBLE.match(data)
        assert preamble is not None
        self.data, self.skipped = data[preamble.end() :], preamble.group().count(b"\n")
        self.first = self.data[:10_000].partition(b"\n")[0].strip().split(b"\t")

    def has(self, *names: str) -> bool:
        return all(name.encode() in self.first for name in names)

    def named(self, columns: Mapping[str, Any]) -> pl.DataFrame:
        places = {name: (self.first.index(name.encode()), kind) for name, kind in columns.items()}
        return self.read(places, header=True)

    def read(self, columns: Mapping[str, tuple[int, Any]], *, header: bool = False) -> pl.DataFrame:
        """The columns, given by position and type. None may be empty, and no integer negative."""
        if max(place for place, _ in columns.values()) >= len(self.first):
            raise InputError(f"{self.path} must have its columns separated by tabs.")
        if self._one_of_many and (scanned := self._scanned(columns, header)) is not None:
            return scanned.with_row_index("line", self.skipped + header + 1)
        schema = {f"unused{place}": pl.String for place in range(len(self.first))}
        named = {place: (name, kind) for name, (place, kind) in columns.items()}
        schema = dict(named.get(place, item) for place, item in enumerate(schema.items()))
        try:
            table = pl.read_csv(
                self.data,
                separator="\t",
                has_header=False,
                skip_lines=int(header),
                schema=schema,
                columns=sorted(named),
                quote_char=None,
                ignore_errors=True,
                truncate_ragged_lines=True,
                raise_if_empty=False,
            )
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{self.path} cannot be read: {str(error).splitlines()[0]}") from error
        table = table.with_row_index("line", self.skipped + header + 1)
        if any(table.null_count().row(0)):
            table = table.filter(pl.any_horizontal(pl.col(*columns).is_not_null()))  # empty lines
            self.refuse(table, pl.any_horizontal(pl.all().is_null()), "a value is missing or is not a number")
        last = self.data[-10_000:].rpartition(b"\n")[2]
        if last.strip() and last.count(b"\t") + 1 < len(self.first):
            raise InputError(f"{self.path} ends in the middle of a line. Copy it again.")
        for name, (_, kind) in columns.items():
            if kind == pl.Int64 and table.height and not 0 <= table[name].min() <= table[name].max() < 2**32:  # type: ignore[operator]
                self.refuse(table, ~pl.col(name).is_between(0, 2**32 - 1), f"`{name}` is out of range")
        return table

    def _scanned(self, columns: Mapping[str, tuple[int, Any]], header: bool) -> pl.DataFrame | None:
        from splicewire.formats.count_scanner import scan_counts

        label, *counts = columns
        if columns[label] != (0, pl.String) or any(columns[name][1] != pl.Int64 for name in counts):
            return None
        first = self.data.find(b"\n") + 1 if header else 0
        found = scan_counts(self.data, first, len(self.first), [columns[name][0] for name in counts])
        return pl.DataFrame({label: found[0], **dict(zip(counts, found[1], strict=True))}) if found else None

    def refuse(self, table: pl.DataFrame, wrong: pl.Expr, problem: str) -> None:
        lines = table.select(pl.col("line").filter(wrong).first()).item()
        if lines is not None:
            raise InputError(f"{self.path}, line {lines}: {problem}.")


def read_junctions(file: RowFile, multi: bool = False) -> pl.DataFrame:
    """`chrom`, `start`, `end` and `reads`. An intron may have several rows."""
    first, number = file.first, pl.Int64
    place = {"chrom": (0, pl.String), "start": (1, number), "end": (2, number)}
    counts = {"unique": number, **({"multi": number} if multi else {})}
    if not file.data:
        raise InputError(f"{file.path} is empty, so there are no usable reads.")
    if file.has("chrom", "start", "end", "unique", "multi"):
        table = file.named({"chrom": pl.String, "start": number, "end": number, **counts})
        table = table.with_columns(unescape_text(pl.col("chrom")), reads=pl.sum_horizontal(*counts))
    elif len(first) == 9 and all(cell.isdigit() for cell in first[1:]):
        table = file.read({**place, **{name: (at, number) for at, name in enumerate(counts, 6)}})
        table = table.with_columns(reads=pl.sum_horizontal(*counts))
    elif file.has("chrom", "start", "end", "score", "splice_site"):
        # `regtools junctions annotate` gives the exons' last and first bases.
        table = file.named({"chrom": pl.String, "start": number, "end": number, "score": number})
        table = table.with_columns(pl.col("start") + 1, pl.col("end") - 1, reads="score")
    elif len(first) >= 12 and first[5] in _STRANDS:
        table = file.read({**place, "reads": (4, number), "blocks": (10, pl.String)})
        blocks = pl.col("blocks").str.extract_groups(r"^(\d{1,9}),(\d{1,9}),?$").struct
        table = table.with_columns(
            pl.col("start") + blocks[0].cast(number) + 1, pl.col("end") - blocks[1].cast(number)
        )
        file.refuse(table, pl.col("start").is_null(), "a junction must have two blocks")
    else:
        raise InputError(
            f"{file.path} is not a junction file. Give STAR's SJ.out.tab, the BED12 of `regtools junctions "
            "extract`, or the junctions.tsv or folder of `splicewire count`."
        )
    file.refuse(
        table, ~pl.col("start").is_between(1, pl.col("end")), "the intron must have 1 <= start <= end"
    )
    return table.select("chrom", "start", "end", "reads")


def read_gene_counts(file: RowFile) -> pl.DataFrame:
    """`gene`, and the counts for each strandedness."""
    columns = {"gene": pl.String, **STRANDED_COLUMNS}
    if file.has(*columns):
        table = file.named(columns).with_columns(unescape_text(pl.col("gene")))
    elif len(file.first) == 4 and all(cell.isdigit() for cell in file.first[1:]):
        table = file.read({name: (place, kind) for place, (name, kind) in enumerate(columns.items())})
    else:
        raise InputError(
            f"{file.path} is not a file of gene counts. Give STAR's ReadsPerGene.out.tab, or the genes.tsv "
            "of `splicewire count`. A table of all samples goes to `splicewire network --expression`."
        )
    totals = sum(gene in _STAR_TOTALS for gene in table["gene"].head(len(_STAR_TOTALS)))
    return table[totals:].drop("line")


def read_boundaries(file: RowFile) -> pl.DataFrame:
    columns = {"chrom": pl.String, "position": pl.Int64, "strand": pl.String, **STRANDED_COLUMNS}
    if not file.has(*columns):
        raise InputError(f"{file.path} is not as `splicewire count` wrote it.")
    return file.named(columns).with_columns(unescape_text(pl.col("chrom"))).drop("line")
