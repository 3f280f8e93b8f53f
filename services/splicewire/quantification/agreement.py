"""How well two PSI tables of the same samples agree."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from splicewire.errors import InputError, quoted
from splicewire.model.events import bare_chromosome
from splicewire.model.matrix import Matrix

VARIABLE = 0.05  # the standard deviation of PSI above which an event has something to agree on
_PLACE = ["chrom", "start", "end", "strand"]


class Agreement(NamedTuple):
    events: pl.DataFrame
    samples: pl.DataFrame
    summary: dict[str, Any]


def compare_psi(
    psi: Matrix, other: Matrix, events: pl.DataFrame | None = None, other_events: pl.DataFrame | None = None
) -> Agreement:
    """Events are matched by name, or else by their alternative segment, and samples by name."""
    samples = sorted(set(psi.columns) & set(other.columns))
    if not samples:
        raise InputError(
            f"No sample is in both PSI tables. "
            f"One has {quoted(psi.columns)}; the other {quoted(other.columns)}."
        )
    pairs = _matches(psi, other, events, other_events)
    if pairs.is_empty():
        raise InputError(
            f"No event is in both PSI tables. "
            f"One has {quoted(psi.rows, 2)}; the other {quoted(other.rows, 2)}."
        )
    first = psi.select(pairs["event"], samples).values.astype(float)
    second = other.select(columns=samples).values[[other.row_index[name] for name in pairs["other_event"]]]
    both = np.isfinite(first) & np.isfinite(second)
    correlation, difference, spread = _compare(first, second, both, axis=1)
    table = pairs.with_columns(
        samples=both.sum(axis=1),
        correlation=correlation,
        mean_difference=difference,
        variable=spread > VARIABLE,
    ).fill_nan(None)
    overall = _compare(first, second, both, axis=None)[0]
    summary = {
        "events": pairs.height,
        "samples": len(samples),
        "values": int(both.sum()),
        "correlation": float(overall) if np.isfinite(overall) else None,
        "mean_absolute_difference": float(np.abs(first[both] - second[both]).mean()) if both.any() else None,
        "variable_events": int(table["variable"].sum()),
        "median_variable_correlation": table.filter("variable")["correlation"].median(),
    }
    by_sample = pl.DataFrame({"sample": samples, "agreement": _compare(first, second, both, axis=0)[0]})
    return Agreement(table, by_sample.fill_nan(None), summary)


def _compare(
    first: np.ndarray, second: np.ndarray, both: np.ndarray, axis: int | None
) -> tuple[np.ndarray, ...]:
    """The correlation, the mean difference and the smaller standard deviation, over the shared values."""
    count = both.sum(axis=axis, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = [np.where(both, table, 0).sum(axis=axis, keepdims=True) / count for table in (first, second)]
        x, y = (np.where(both, table - mean, 0) for table, mean in zip((first, second), means, strict=True))
        xx, yy, xy = (product.sum(axis=axis, keepdims=True) for product in (x * x, y * y, x * y))
        spread = np.sqrt(np.minimum(xx, yy) / count)
        correlation = np.where((count > 2) & (spread > 1e-6), xy / np.sqrt(xx * yy), np.nan)
    return tuple(np.squeeze(one, axis) for one in (correlation, means[0] - means[1], spread))


def _matches(
    psi: Matrix, other: Matrix, events: pl.DataFrame | None, other_events: pl.DataFrame | None
) -> pl.DataFrame:
    ours, theirs = (pl.DataFrame({"event": table.rows}, {"event": pl.String}) for table in (psi, other))
    found = [ours.join(theirs, on="event").with_columns(other_event="event")]
    if events is not None and other_events is not None:
        events, other_events = (
            table.join(names, on="event", how="semi").join(found[0], on="event", how="anti")
            for table, names in ((events, ours), (other_events, theirs))
        )
        # An exon may be skipped from several sites, so the same introns are the better match.
        for keys in ([*_PLACE, "type", "skipping_introns"], [*_PLACE, "type"]):
            if {*keys} <= {*events.columns} & {*other_events.columns}:
                left, right = (
                    table.with_columns(bare_chromosome()).sort("event") for table in (events, other_events)
                )
                joined = left.join(right.unique(keys, keep="first"), on=keys, maintain_order="left")
                found.append(joined.select("event", other_event="event_right"))
    matched = pl.concat(found).unique("event", keep="first", maintain_order=True)
    return ours.join(matched, on="event", maintain_order="left")
