"""Which strand a library reads, from the reads that fall in genes."""

from typing import NamedTuple

import polars as pl

_STRANDED = 0.8  # stranded protocols give 0.9 or more, and unstranded ones 0.5
_ENOUGH_READS = 50


class Strandedness(NamedTuple):
    kind: str  # the column of a gene table to use
    forward_share: float | None


def infer_strandedness(genes: pl.DataFrame | None, declared: str) -> Strandedness:
    """The data decide. What the sample sheet declares counts only where they are too few."""
    forward, reverse = (0, 0) if genes is None else (int(genes["forward"].sum()), int(genes["reverse"].sum()))
    if forward + reverse < _ENOUGH_READS:
        return Strandedness("unstranded" if declared == "auto" else declared, None)
    share = forward / (forward + reverse)
    kind = "forward" if share >= _STRANDED else "reverse" if share <= 1 - _STRANDED else "unstranded"
    return Strandedness(kind, share)
