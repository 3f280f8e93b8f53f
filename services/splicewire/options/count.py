"""Options of `count`."""

from dataclasses import dataclass
from typing import Literal

from splicewire.options.base import Options, option


@dataclass(frozen=True, kw_only=True)
class CountOptions(Options):
    unit: Literal["fragments", "records"] = option(
        "fragments", "count each fragment once, as STAR does, or every mapped record, as regtools does"
    )
    unique_mapq: int = option(
        10, "lowest mapping quality of a unique read, for records without an NH tag", low=0, high=255
    )
    duplicates: bool = option(True, "count records that are marked as duplicates")
    boundary_overhang: int = option(
        5, "bases that a read must cover on each side of an exon-intron boundary", low=1, high=1000
    )
