"""The user's own groups of genes."""

from pathlib import Path

import numpy as np
import polars as pl

from splicewire.errors import InputError
from splicewire.formats.grid import GENE_NAMES
from splicewire.formats.names import date_remark
from splicewire.formats.table import read_table

_MEMBERS = (*GENE_NAMES, "gene_id", "event", "node", "member")
_GROUPS = ("group", "module", "cluster")


def read_membership(path: Path) -> pl.DataFrame:
    """`gene`, `group` (null for a gene in none) and any `sign`."""
    table = read_table(path, (*_MEMBERS, *_GROUPS, "sign"))
    gene, group = table.require(*_MEMBERS), table.require(*_GROUPS)
    table.require_once(gene, group)
    members = pl.DataFrame({"gene": table.names(gene), "group": table.text(group)})
    if remark := date_remark(members["gene"]):
        raise InputError(f"{path}: {remark}")
    if (column := table.find("sign")) is not None:
        signs = np.nan_to_num(table.numbers([column])[:, 0], nan=1)
        table.refuse(np.abs(signs) != 1, column, "is neither 1 nor -1.")
        members = members.with_columns(sign=signs)
    return members
