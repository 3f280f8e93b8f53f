"""The options of the graph step."""

from dataclasses import dataclass
from typing import Literal

from splicewire.options.base import Options, Preset, option


@dataclass(frozen=True, kw_only=True)
class GraphOptions(Options):
    preset: Preset | None = option(None, "the published method, or the default; the network's if unset")
    modules: Literal["leiden", "greedy"] | None = option(
        None, "how modules are found; greedy under the paper's preset, and else leiden"
    )
    core_size: int = option(20, "number of most central nodes that make the core", low=1)
    min_module_size: int = option(6, "nodes that a module needs for a profile and for enrichment", low=2)
    min_term_size: int = option(5, "fewest background genes in a term that is tested", low=1)
    max_term_size: int = option(2000, "most background genes in a term that is tested", low=1)
