"""What the paper did with its targets: binding patterns, conservation, a second factor, and function."""

from typing import Any

import numpy as np
import polars as pl

from splicewire.errors import InputError
from splicewire.model.events import bare_chromosome
from splicewire.model.matrix import Matrix
from splicewire.stats.enrichment import enrich, hypergeometric_tail, mismatch_note, within_background
from splicewire.stats.fdr import benjamini_hochberg
from splicewire.targets.observations import SEGMENT, Observations, Sites, groups, motif_feature
from splicewire.targets.regions import ZONES, profile_bins, touching

DIRECTIONS = ("inclusion", "exclusion")
_MOST_CLUSTERED = 5000
_CALLED = pl.col("call") != "none"


def distinct(targets: pl.DataFrame) -> pl.DataFrame:
    """The surest event of each alternative segment, with its `row`. A test must count each exon once."""
    return targets.with_row_index("row").sort("p_none", "row").unique(SEGMENT, keep="first").sort("row")


def _cassettes(targets: pl.DataFrame) -> pl.DataFrame:
    return distinct(targets).filter(pl.col("type") == "cassette")


def binding_patterns(
    targets: pl.DataFrame, seen: Observations, sites: Sites | None, count: int
) -> pl.DataFrame | None:
    """Ward's clusters of the cassette targets, on motif scores (or else CLIP) in six zones, largest first."""
    called = _cassettes(targets).filter(_CALLED).sort("p_none", "row").head(_MOST_CLUSTERED)
    if called.height < 2 or (sites is None and not seen.clusters):
        return None
    from scipy.cluster.hierarchy import fcluster, linkage

    rows = called["row"].to_numpy().astype(int)
    scores = seen.scores(seen.geometry.zones(rows), len(ZONES), sites)
    zones = np.nan_to_num(
        scores.motif if sites is not None else np.nansum(list(scores.clip.values()), axis=0)
    )[:, rows]
    shapes = motif_feature(zones).T
    shapes /= np.maximum(np.linalg.norm(shapes, axis=1, keepdims=True), 1e-9)  # where it binds, not how well
    labels = fcluster(linkage(shapes, "ward"), count, "maxclust")
    numbers = np.argsort(np.argsort(-np.bincount(labels), kind="stable")) + 1
    table = called.select("event", "gene", "call", pattern=pl.Series(numbers[labels]))
    return table.with_columns(**dict(zip(ZONES, zones, strict=True))).sort("pattern", maintain_order=True)


def conservation_profiles(
    targets: pl.DataFrame, patterns: pl.DataFrame | None, conservation: Matrix
) -> pl.DataFrame:
    """Mean conservation around the splice sites: of all cassette exons, and by direction and by pattern."""
    zones, offsets = zip(*profile_bins(), strict=True)
    if conservation.values.shape[1] != len(zones):
        raise InputError(
            f"The conservation table must have a column for each of the {len(zones)} profile bins."
        )
    cassettes = _cassettes(targets)
    members = {"all": cassettes} | {name: cassettes.filter(pl.col("call") == name) for name in DIRECTIONS}
    if patterns is not None:
        members |= {
            f"pattern {key[0]}": part for key, part in patterns.group_by("pattern", maintain_order=True)
        }
    tables = []
    for group, table in members.items():
        values = conservation.select(name for name in table["event"] if name in conservation.row_index).values
        counts = (~np.isnan(values)).sum(axis=0)
        with np.errstate(invalid="ignore", divide="ignore"):
            mean = np.nansum(values, axis=0, dtype=float) / counts
            error = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / (counts - 1) / counts)
        columns = {
            "group": group,
            "zone": zones,
            "offset": offsets,
            "exons": counts,
            "mean": mean,
            "error": error,
        }
        tables.append(pl.DataFrame(columns).fill_nan(None))
    return pl.concat(tables)


def _fisher(has: np.ndarray, chosen: np.ndarray) -> dict[str, Any]:
    """Whether the chosen have something more often than the rest."""
    both, size, rest = int((has & chosen).sum()), int(chosen.sum()), int((has & ~chosen).sum())
    others = len(has) - size
    return {
        "targets": size,
        "targets_with": both,
        "others": others,
        "others_with": rest,
        "fold": both * others / (size * rest) if size and rest else None,
        "p": float(hypergeometric_tail(both, size, both + rest, len(has))[0]),
    }


def _corrected(rows: list[dict[str, Any]]) -> pl.DataFrame:
    table = pl.DataFrame(rows, infer_schema_length=None).cast({"fold": pl.Float64})
    return table.with_columns(q=benjamini_hochberg(table["p"]))


def partner_motif(targets: pl.DataFrame, seen: Observations, sites: pl.DataFrame) -> pl.DataFrame:
    """A second motif in each zone of the cassette targets of each direction, against exons that are no target."""
    cassettes = _cassettes(targets)
    rows, calls = cassettes["row"].to_numpy().astype(int), cassettes["call"].to_numpy()
    positions = seen.geometry.line.place(sites)["low"].to_numpy()
    found = seen.scores(
        seen.geometry.zones(rows), len(ZONES), Sites(positions, np.ones(len(positions)))
    ).motif
    tests = []
    for direction in DIRECTIONS:
        for zone, counts in zip(ZONES, found[:, rows], strict=True):
            kept = np.isin(calls, [direction, "none"]) & ~np.isnan(counts)
            tests.append(
                {"direction": direction, "zone": zone, **_fisher(counts[kept] > 0, calls[kept] == direction)}
            )
    return _corrected(tests)


def partner_overlap(targets: pl.DataFrame, partner: pl.DataFrame) -> tuple[dict[str, Any], pl.DataFrame]:
    """The test of two factors' overlap among the segments that both scored, and their joint map."""
    theirs = partner.select(
        "type", "start", "end", "strand", chrom=bare_chromosome(), partner_call="call", partner_bound="bound"
    )
    theirs = theirs.sort(pl.col("partner_call") == "none", "partner_call", "partner_bound").unique(
        SEGMENT, keep="first"
    )
    both = distinct(targets).with_columns(chrom=bare_chromosome()).join(theirs, on=SEGMENT)
    if both.is_empty():
        raise InputError("The second factor's table has none of these events. Is it from another assembly?")
    shared = both.filter(_CALLED, pl.col("partner_call") != "none")
    keys = ["type", "bound", "partner_bound", "call", "partner_call"]
    joint = shared.group_by(keys).agg(
        events=pl.len().cast(pl.Int64), genes=pl.col("gene").unique().sort().str.join(", ")
    )
    joint = joint.with_columns(same_direction=pl.col("call") == pl.col("partner_call"))
    test = _fisher((both["partner_call"] != "none").to_numpy(), (both["call"] != "none").to_numpy())
    test["same_direction"] = int((shared["call"] == shared["partner_call"]).sum())
    return test, joint.sort("events", *keys, descending=[True] + [False] * len(keys))


def gene_set_enrichment(targets: pl.DataFrame, gene_sets: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Genes with a target, against genes with an event that could have been one."""
    background = targets["gene"].drop_nulls().unique().to_list()
    notes += mismatch_note(
        "gene sets", gene_sets["gene"], within_background(gene_sets, background)["gene"], background
    )
    called = targets.filter(_CALLED).select(group="call", gene="gene")
    return enrich(pl.concat([called.with_columns(group=pl.lit("all")), called]), background, gene_sets)


def interval_enrichment(targets: pl.DataFrame, seen: Observations, intervals: pl.DataFrame) -> pl.DataFrame:
    """Whether the targets' alternative segments hold an interval more often, and how many for each kilobase."""
    events = seen.geometry.line.place(distinct(targets))
    low, high, called = (
        events["low"].to_numpy(),
        events["high"].to_numpy(),
        (events["call"] != "none").to_numpy(),
    )
    tests = []
    for name, table in groups(intervals, "set", "intervals").items():
        placed = seen.geometry.line.place(table)
        counts = touching(low, high, placed["low"].to_numpy(), placed["high"].to_numpy())
        densities = {
            f"{who}_per_kb": 1000 * counts[kept].sum() / max((high - low + 1)[kept].sum(), 1)
            for who, kept in [("targets", called), ("others", ~called)]
        }
        tests.append({"set": name, **densities, **_fisher(counts > 0, called)})
    return _corrected(tests)
