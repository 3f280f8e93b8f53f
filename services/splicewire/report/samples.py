"""The analysed samples, as several figures show them."""

import polars as pl

from splicewire.model.network import Network
from splicewire.report.blocks import GREY, upright

_MOST_GROUPS = 20


def analysed(network: Network) -> pl.DataFrame:
    """The design, in the order of the profiles' columns."""
    order = pl.DataFrame({"sample": network.profiles.columns})
    return order.join(network.samples, "sample", "left", maintain_order="left")


def grouping(samples: pl.DataFrame) -> pl.Series:
    """The labels to colour by: batches if there are several, else series. Its name is empty if there are neither."""
    columns = [
        samples[name].cast(pl.String).fill_null("NA") for name in ("batch", "series") if name in samples
    ]
    useful = [column for column in columns if 1 < column.n_unique() <= _MOST_GROUPS]
    return useful[0] if useful else pl.Series("", ["samples"] * samples.height)


def in_time(samples: pl.DataFrame) -> bool:
    """Whether neighbouring samples follow one another, so that a line may join them."""
    return "time" in samples and samples["time"].null_count() < samples.height


def dividers(samples: pl.DataFrame) -> list[dict[str, object]]:
    """Upright lines between series, for a figure that has the samples along its x axis."""
    if "series" not in samples or not in_time(samples):
        return []
    starts = (samples["series"] != samples["series"].shift()).arg_true()
    return [upright(start - 0.5, GREY) for start in starts] if len(starts) < _MOST_GROUPS else []
