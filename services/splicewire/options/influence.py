"""Options of the influence step."""

from dataclasses import dataclass

from splicewire.errors import OptionError
from splicewire.options.base import Options, Preset, option
from splicewire.options.network import ExpressionScale

MAX_GROUPS = 2000
DEFAULT_GROUPS = 72
FEW_ROWS = 200  # too few to fill the default map


@dataclass(frozen=True, kw_only=True)
class InfluenceOptions(Options):
    preset: Preset = option(
        "default", "'paper' is least squares on random sub-networks, with no error control"
    )
    groups: tuple[str, ...] = option(
        (),
        "cells of the self-organising map, one size or several; or 'none', to make each row a group. "
        f"If unset: {DEFAULT_GROUPS}, or none for a table of at most {FEW_ROWS} rows",
    )
    lags: tuple[float, ...] = option(
        (), "fit one network for each of these time differences; if unset, use consecutive times", low=0
    )
    expression_scale: ExpressionScale = option("auto", "what the expression table holds")
    fdr: float = option(0.05, "share of kept influences that may be chance", low=0.001, high=0.5)
    permutations: int = option(20, "permuted data sets behind that estimate", low=5, high=1000)
    subnetwork: int = option(12, "paper preset: groups in each random sub-network", low=2, high=100)
    draws: int = option(
        600, "paper preset: sub-networks to draw, before more for pairs with under 4", low=1, high=100_000
    )
    threshold: float = option(2.0, "paper preset: keep influences whose abs(mean) / sd is above this", low=0)

    def __post_init__(self) -> None:
        given = self.groups if isinstance(self.groups, list | tuple) else [self.groups]
        words = [word.strip().lower() for one in given for word in str(one).split(",")]
        for word in words:
            if word != "none" and not (word.isdecimal() and len(word) < 9 and 2 <= int(word) <= MAX_GROUPS):
                raise OptionError(f"--groups is {word!r}; give 'none', or sizes from 2 to {MAX_GROUPS}.")
        sizes = (word if word == "none" else str(int(word)) for word in words)
        object.__setattr__(self, "groups", tuple(dict.fromkeys(sizes)))
        super().__post_init__()
        if 0 in self.lags:
            raise OptionError("--lags must be above 0: an influence needs time to act.")
