"""The result's tables, from the fitted network."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from splicewire.model.events import EVENT_TYPES
from splicewire.targets.network import (
    OUTCOMES,
    RESPONSES,
    UNLABELLED,
    Cases,
    Posterior,
    beliefs,
    false_discovery_rates,
)
from splicewire.targets.observations import Observations, Regional, motif_feature
from splicewire.targets.regions import REGION_NAMES, pattern_name
from splicewire.targets.saved import Fitted

_CLASS_NAMES = ("none", "lower half", "50-75%", "75-90%", "top 10%")
_CHANGE_EDGES = np.linspace(-1.025, 1.025, 42)


def targets_table(seen: Observations, posterior: Posterior, held_out: np.ndarray, fdr: float) -> pl.DataFrame:
    """One row for each event, in their order. Directions are again those of each event's own PSI."""
    flipped, (inclusion, exclusion, none) = seen.geometry.flipped, posterior.outcomes.clip(0, 1)
    inclusion, exclusion = np.where(flipped, [exclusion, inclusion], [inclusion, exclusion])
    rates, change = false_discovery_rates(none), seen.responses.mean_change()
    # The running mean would let in events that are more likely no target, on the credit of the surest.
    called = (rates <= fdr) & (none < 0.5)
    names = pl.Series([pattern_name(pattern) for pattern in range(2 ** len(REGION_NAMES))])
    return seen.events.select("event", "type", "chrom", "start", "end", "strand").with_columns(
        p_inclusion=inclusion,
        p_exclusion=exclusion,
        p_none=none,
        fdr=rates,
        call=pl.Series(["none", "exclusion", "inclusion"]).gather(called * (1 + (inclusion >= exclusion))),
        gene=seen.events["gene"],
        bound=names.gather(posterior.patterns),
        change=pl.Series(np.where(flipped, -change, change), nan_to_null=True),
        known=seen.labels != UNLABELLED,
        p_none_held_out=pl.Series(held_out, nan_to_null=True),
    )


def regions_table(seen: Observations, regional: Regional, posterior: Posterior) -> pl.DataFrame:
    event, region = np.nonzero(~np.isnan(posterior.binding.T))
    scores = {"p_bound": posterior.binding, "motif": regional.motif}
    scores |= {
        f"clip {name}" if len(regional.clip) > 1 else "clip": one for name, one in regional.clip.items()
    }
    return pl.DataFrame(
        {
            "event": seen.events["event"].gather(event),
            "region": pl.Series(REGION_NAMES).gather(region),
            **{name: pl.Series(table[region, event], nan_to_null=True) for name, table in scores.items()},
        }
    )


def map_table(cases: Cases, weights: np.ndarray, fitted: Fitted) -> pl.DataFrame:
    """The RNA map of each type of event present, with the expected number of events behind each pattern."""
    parameters = fitted.parameters
    counts = {
        kind: np.zeros(len(parameters.maps[kind])) for kind in EVENT_TYPES if kind in dict(cases.blocks)
    }
    for part in beliefs(cases, parameters, clamp=False):
        counts[part.kind] += part.pattern_posterior(parameters) @ weights[part.rows]
    return pl.DataFrame(
        {"type": kind, "bound": pattern_name(pattern), "events": seen[pattern]}
        | {
            f"p_{outcome}": value
            for outcome, value in zip(OUTCOMES, parameters.maps[kind][pattern], strict=True)
        }
        for kind, seen in counts.items()
        for pattern in sorted(range(len(seen)), key=int.bit_count)
    )


def distributions_table(
    seen: Observations, regional: Regional, fitted: Fitted, posterior: Posterior
) -> pl.DataFrame:
    """The other panels of the paper's figure 1. `x` is a score, a class's number, or a change in PSI."""
    parameters, rows = fitted.parameters, []

    def add(
        node: str, source: str, given: str, xs: Iterable, chances: Iterable, labels: Iterable = ()
    ) -> None:
        names = list(labels)
        for place, (x, chance) in enumerate(zip(xs, chances, strict=True)):
            rows.append((node, source, given, float(x), names[place] if names else None, float(chance)))

    if (positive := regional.motif[regional.motif > 0]).size:
        scores = np.linspace(0, np.sqrt(np.quantile(positive, 0.999)), 30) ** 2
        add("binding", "motif", "score", scores, parameters.binding(motif_feature(scores)))
    for name, table in zip(fitted.edges, parameters.clip, strict=True):
        for given, chances in zip(("unbound", "bound"), table, strict=True):
            add("clip", name, given, range(len(chances)), chances, _CLASS_NAMES)
    centres = ((_CHANGE_EDGES[1:] + _CHANGE_EDGES[:-1]) / 2).round(3)
    for name, changes in zip(seen.responses.names, seen.responses.changes, strict=True):
        has = ~np.isnan(changes)
        for given, chances in zip(OUTCOMES, posterior.outcomes * seen.weights, strict=True):
            counts = np.histogram(changes[has], _CHANGE_EDGES, weights=chances[has])[0]
            add("change", name, given, centres, counts / max(counts.sum(), 1e-300))
    for name, chances in zip(fitted.signatures, parameters.signatures, strict=True):
        for given, chance in zip(RESPONSES, chances, strict=True):
            add("signature", name, given, [1], [chance], ["present"])
    schema = {"node": str, "source": str, "given": str, "x": float, "label": str, "probability": float}
    return pl.DataFrame(rows, schema=schema, orient="row")


def priors_table(targets: pl.DataFrame, regulator: str) -> pl.DataFrame:
    weight = (pl.col("p_inclusion") + pl.col("p_exclusion")).clip(0, 1)
    return targets.select(
        pl.lit(regulator).alias("regulator"),
        "event",
        weight.alias("weight"),
        "chrom",
        "start",
        "end",
        "strand",
    )
