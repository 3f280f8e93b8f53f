"""Options of `quantify`."""

from dataclasses import dataclass
from typing import Literal

from splicewire.options.base import Options, Preset, option


@dataclass(frozen=True, kw_only=True)
class QuantifyOptions(Options):
    preset: Preset = option("default", "'paper' does what Papasaikas et al. did")
    min_reads: int = option(10, "PSI is missing where an event has fewer junction reads", low=1, high=10**6)
    junction_reads: Literal["unique", "all"] = option(
        "unique", "count uniquely mapped reads on junctions, or multi-mapped ones too"
    )
    novel: bool = option(True, "use skipping junctions and cassette exons that the annotation lacks")
    retained_introns: Literal["annotated", "all"] = option(
        "annotated", "measure the introns that an annotated transcript retains, or every intron"
    )
    min_probes: int = option(3, "an exon or gene with fewer probes is not measured", low=1, high=1000)
