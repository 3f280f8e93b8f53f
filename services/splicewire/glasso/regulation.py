"""The probability that each regulator drives each event."""

import numpy as np
import polars as pl

from splicewire.glasso.priors import Priors
from splicewire.glasso.profiles import Profiles
from splicewire.model.network import REGULATION_COLUMNS
from splicewire.stats.attribution import attribute
from splicewire.work import Progress

LEAST_PROBABILITY = 0.01


def regulation_table(
    profiles: Profiles, priors: Priors, threads: int | None, progress: Progress
) -> pl.DataFrame:
    assert profiles.design is not None
    count = profiles.regulators
    genes, events = profiles.scaled[:count], profiles.scaled[count:]
    odds = None
    if len(priors.weights):
        odds = np.ones((len(events), count), np.float32)
        odds[priors.events - count, priors.regulators] = priors.odds_factors
    result = attribute(
        events,
        genes,
        freedom=profiles.design.freedom,
        observed=profiles.observed[count:],
        prior=odds,
        threads=threads,
        progress=progress,
    )
    event, regulator = pairs = np.nonzero(result.probability >= LEAST_PROBABILITY)
    names = pl.Series(profiles.shown.rows)
    known = pl.DataFrame(
        {"regulator": names[priors.regulators], "event": names[priors.events], "prior": priors.weights}
    )
    table = pl.DataFrame(
        {
            "regulator": names[regulator],
            "event": names[count + event],
            "probability": result.probability[pairs].round(6),
            "effect": result.effect[pairs].astype(float).round(4),
            "credible_set": pl.Series(result.credible_set[pairs]).replace(0, None),
            "same_gene": profiles.gene_codes[regulator] == profiles.gene_codes[count + event],
        }
    )
    return (
        table.join(known, on=["regulator", "event"], how="left")
        .select(list(REGULATION_COLUMNS))
        .sort("event", "probability", "regulator", descending=[False, True, False])
    )
