"""Outside evidence for regulator-event pairs, as places among the profiles."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.glasso.cohort import Cohort, Record
from splicewire.glasso.profiles import Profiles
from splicewire.model.events import match_events

_PENALTY_RELIEF = 0.2
_ODDS_GAIN = 20


@dataclass(frozen=True)
class Priors:
    """Rows of the profiles, and weights on 0-1."""

    regulators: np.ndarray
    events: np.ndarray
    weights: np.ndarray

    @property
    def penalty_factors(self) -> np.ndarray:
        return 1 - _PENALTY_RELIEF * self.weights

    @property
    def odds_factors(self) -> np.ndarray:
        return 1 + (_ODDS_GAIN - 1) * self.weights

    def among(self, rows: np.ndarray) -> "Priors":
        """The pairs whose event is in the sorted `rows`, numbered by place there."""
        kept = np.isin(self.events, rows)
        return Priors(self.regulators[kept], np.searchsorted(rows, self.events[kept]), self.weights[kept])


def match_priors(
    table: pl.DataFrame | None, cohort: Cohort, profiles: Profiles, events: pl.DataFrame, record: Record
) -> Priors:
    """Events match by name, or else by the coordinates in `events`. Weights above 1 scale them all down."""
    if table is None or table.is_empty():
        return Priors(np.zeros(0, int), np.zeros(0, int), np.zeros(0))
    if table["weight"].has_nulls() or not (table["weight"].is_finite() & (table["weight"] >= 0)).all():
        raise InputError("Every weight in the priors must be a number, 0 or more.")
    table = table.with_columns(pl.col("weight") / pl.max_horizontal(pl.col("weight").max(), 1))
    places = profiles.shown.row_index
    found = {name: cohort.find_gene(name) for name in table["regulator"].drop_nulls().unique()}
    if not any(found.values()):
        raise InputError(
            f"No regulator of the priors is in the expression table. They name {quoted(sorted(found))}."
        )
    pairs = table.select("regulator", "event", "weight").join(
        match_events(table, pl.Series(cohort.psi.rows), events), on="event"
    )
    pairs = pairs.filter(pl.col("tier") == pl.col("tier").min().over("event")).select(
        "regulator", "weight", event="match"
    )
    if pairs.is_empty():
        raise InputError(
            f"No event of the priors is in the PSI table, by name or by coordinates. They have "
            f"{quoted(table['event'].unique().sort())}; it has {quoted(cohort.psi.rows)}."
        )
    rows = {name: places[row] for name, row in found.items() if row in places}
    pairs = (
        pairs.with_columns(
            pl.col("regulator").replace_strict(rows, default=None, return_dtype=pl.Int64),
            pl.col("event").replace_strict(places, default=None, return_dtype=pl.Int64),
        )
        .drop_nulls()
        .group_by("regulator", "event")
        .agg(pl.col("weight").max())
        .sort("regulator", "event")
    )
    record.notes.append(
        f"{pairs.height:,} of the {table.height:,} prior pairs join rows that passed the filters."
    )
    return Priors(*(pairs[name].to_numpy() for name in ("regulator", "event", "weight")))
