from dataclasses import replace

import polars as pl
import pytest
from scipy.stats import fisher_exact

CASSETTE = pl.col("type") == "cassette"


@pytest.fixture(scope="module")
def followed(study, evidence, result, quick):
    """A second factor, a gene set and intervals that all go with the included cassette exons."""
    included = study.events.join(study.truth.filter(pl.col("outcome") == "inclusion"), on="event").filter(
        CASSETTE
    )
    chosen = pl.concat([included.drop("outcome"), study.events.gather_every(100)])
    after = pl.when(pl.col("strand") == "+").then(pl.col("end") + 20).otherwise(pl.col("start") - 25)
    partner = result.targets.with_columns(
        call=pl.when(pl.col("event").is_in(chosen["event"].implode()))
        .then(pl.lit("inclusion"))
        .otherwise(pl.lit("none"))
    )
    sets = [
        chosen.select("gene", term=pl.lit("planted")),
        study.events.head(100).select("gene", term=pl.lit("other")),
    ]
    return quick(
        replace(
            evidence,
            partner_sites=chosen.select("chrom", "strand", start=after, end=after + 5),
            partner=partner,
            gene_sets=pl.concat(sets),
            intervals=chosen.select("chrom", "start", end="start", strand=pl.lit(".")),
        ),
        patterns=3,
    )


def test_patterns_part_inclusion_from_exclusion(followed):
    patterns = followed.patterns
    assert sorted(patterns["pattern"].unique()) == [1, 2, 3]
    purity = (
        patterns.group_by("pattern").agg(pl.col("call").unique_counts().max())["call"].sum() / patterns.height
    )
    assert purity > 0.85


def test_a_second_motif_is_found_in_its_zone_and_direction(followed):
    found = followed.partner_motif.filter(pl.col("q") < 0.01)
    assert found.select("direction", "zone").rows() == [("inclusion", "downstream_5")]
    row = found.row(0, named=True)
    table = [[row[f"{who}_with"], row[who] - row[f"{who}_with"]] for who in ("targets", "others")]
    assert row["p"] == pytest.approx(fisher_exact(table, alternative="greater").pvalue, rel=1e-6)


def test_overlap_and_joint_map(followed):
    overlap = followed.summary["partner"]
    assert overlap["p"] < 1e-5 and overlap["targets_with"] == followed.partner_map["events"].sum()
    assert followed.partner_map.select("bound", "call", "same_direction").row(0) == (
        "downstream",
        "inclusion",
        True,
    )


def test_gene_sets_and_intervals(followed):
    found = followed.enrichment.filter(pl.col("q") < 0.01)
    assert set(found["term"]) == {"planted"} and found["group"][0] == "inclusion"
    row = followed.intervals.row(0, named=True)
    assert row["p"] < 1e-5 and row["targets_per_kb"] > 3 * row["others_per_kb"]
