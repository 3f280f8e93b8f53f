"""Reading tables, against polars reading the same file with its types known.

python -m benchmarks.tables
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import show, timed
from splicewire.formats.expression import read_expression
from splicewire.formats.psi import read_psi
from splicewire.formats.table import read_table


def numbers(rows, columns, name):
    random = np.random.default_rng(0)
    values = random.random((rows, columns)).round(4)
    values[random.random(values.shape) < 0.1] = np.nan
    names = pl.DataFrame({"name": [name.format(row, row + 90) for row in range(rows)]})
    return names.hstack(pl.DataFrame(values).fill_nan(None))


def cases():
    """Each is a title, a table and its reader."""
    events, psi = "chr2:{}-{}:+", lambda path: read_psi([path])
    yield "PSI, 10,000 x 500", numbers(10_000, 500, events), psi
    yield "PSI, 200,000 x 100", numbers(200_000, 100, events), psi
    yield "expression, 60,000 x 200", numbers(60_000, 200, "G{}"), read_expression
    transposed = partial(read_expression, samples=["S0"])
    yield "expression, transposed, 50 x 20,000", numbers(50, 20_000, "S{}"), transposed
    genes = np.random.default_rng(0).integers(20_000, size=(700_000, 2))
    yield (
        "700,000 pairs of names",
        pl.DataFrame(genes).select(("G" + pl.all().cast(pl.String)).name.keep()),
        read_table,
    )


def measured(folder):
    path = folder / "table.tsv"
    for title, table, read in cases():
        table.write_csv(path, separator="\t", null_value="NA")
        ours, _ = timed(partial(read, path), 3)
        bare, _ = timed(partial(pl.read_csv, path, separator="\t", null_values="NA", schema=table.schema), 3)
        yield title, path.stat().st_size / 1e6, ours, bare, ours / bare


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        show(["table", "MB", "splicewire (s)", "polars (s)", "times as long"], measured(Path(scratch)))
