"""The options of the validation step."""

from dataclasses import dataclass

from splicewire.options.base import Options, Preset, option


@dataclass(frozen=True, kw_only=True)
class ValidateOptions(Options):
    preset: Preset | None = option(None, "the published method, or the default; the network's if unset")
    target_probability: float = option(
        0.1, "probability in regulation.tsv from which an event counts as a target", low=0.01, high=1
    )
    min_targets: int | None = option(
        None, "measured targets that a regulator needs; 10 under the paper's preset, and else 5", low=1
    )
    min_change: float | None = option(
        None,
        "keep events whose PSI some knock-down moves this far; 0.05 under the paper's preset, and else 0",
        low=0,
        high=1,
    )
