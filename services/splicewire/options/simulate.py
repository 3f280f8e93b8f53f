"""Options of a simulated study."""

from dataclasses import dataclass
from typing import Literal

from splicewire.options.base import Options, option


@dataclass(frozen=True, kw_only=True)
class SimulateOptions(Options):
    kind: Literal["tables", "junctions", "reads", "probes"] = option(
        "tables", "the form in which it is written"
    )
    samples: int = option(48, "samples, apart from knock-downs", low=2, high=5_000)
    events: int = option(600, "splicing events", low=10, high=200_000)
    regulators: int = option(40, "candidate regulators; a quarter of them have targets", low=2, high=3_000)
    modules: int = option(5, "groups of co-expressed regulators", low=1, high=500)
    regulated: float = option(0.7, "share of the events that have a regulator", low=0, high=1)
    noise: float = option(
        0.6, "biological noise of an event, relative to its regulator's effect", low=0, high=10
    )
    series: int = option(1, "time courses that the samples form; 0 for independent samples", low=0, high=500)
    batches: int = option(1, "batches, each of which shifts every row", low=1, high=100)
    response: Literal["linear", "nonlinear"] = option("linear", "how the log-odds of PSI follow a regulator")
    confounders: int = option(0, "hidden factors that move events and regulators alike", low=0, high=50)
    outliers: float = option(0.0, "share of the values that are far off", low=0, high=0.5)
    depth: float = option(120.0, "median reads behind a PSI value", low=1, high=1e6)
    knockdowns: int = option(8, "regulators that are knocked down", low=0, high=3_000)
    knockdown_samples: bool = option(False, "add the knock-downs and their controls as marked samples")
