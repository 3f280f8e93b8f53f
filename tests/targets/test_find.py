from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import splicewire
from benchmarks.targets import METHODS, accuracy
from splicewire.errors import CancelledError, InputError, OptionError
from splicewire.model.targets import TargetEvidence
from splicewire.simulate.targets import PLANTED_MAP, simulate_targets
from splicewire.targets.observations import gene_folds

CALLED = pl.col("call") != "none"


def test_every_type_gets_its_map_a_true_fdr_and_more_targets_than_by_other_methods(quick):
    study = simulate_targets(10_000, seed=11)
    result = quick(study.evidence(), folds=3)
    right, calls, fdr, _ = accuracy(result, study.truth)
    assert all(right) and calls > 300 and 0.025 <= fdr <= 0.1
    for kind in PLANTED_MAP:
        found = accuracy(result, study.truth, kind)[3]
        assert found["network"] > max(found[name] for name in METHODS[1:]), kind
    assert result.summary["held_out_agreement"] > 0.9
    at_threshold = result.comparison.filter("at_threshold").sort("sensitivity")
    assert at_threshold["method"][-1] == "network" and at_threshold.height == len(METHODS)


@pytest.mark.parametrize("without", [["known"], ["known", "clip"], ["known", "sites"]])
def test_part_of_the_evidence_is_enough(study, evidence, quick, without):
    result = quick(replace(evidence, **dict.fromkeys(without)), fdr=0.1)
    calls = result.targets.filter(CALLED).join(study.truth, on="event")
    assert calls.height > 40 and (calls["call"] == calls["outcome"]).mean() > 0.8


@pytest.mark.parametrize("without", [["clip", "sites"], ["splicing"]])
def test_one_kind_of_evidence_ranks_events_but_calls_none(study, evidence, quick, without):
    result = quick(replace(evidence, known=None, **dict.fromkeys(without)))
    assert result.summary["targets"] == 0 and "only ranked" in result.summary["notes"][0]
    assert (result.targets.head(50).join(study.truth, on="event")["outcome"] != "none").mean() > 0.4


def test_indirect_changes_that_repeat_in_every_data_set_are_not_called(quick):
    study = simulate_targets(2000, types=["cassette"], datasets=4, effect=0, seed=5)
    result = quick(replace(study.evidence(), known=None))
    assert (result.rankings["splicing"] > 5).sum() > 20
    assert result.summary["targets"] == 0


def test_the_reach_follows_the_data(evidence, quick):
    # Tags are moved away from the exons, along their introns, where they exceed the usual reach.
    cassettes = evidence.events.filter(pl.col("type") == "cassette")
    near = cassettes.select("chrom", "strand", middle=(pl.col("start") + pl.col("end")) // 2).sort("middle")
    tags = evidence.clip.sort("start").join_asof(
        near,
        left_on="start",
        right_on="middle",
        by=["chrom", "strand"],
        strategy="nearest",
        check_sortedness=False,
    )
    moved = tags.with_columns(pl.col("start", "end") + 450 * (pl.col("start") - pl.col("middle")).sign())
    far = replace(evidence, events=cassettes, clip=moved.filter(pl.col("start") > 0), sites=None, known=None)
    assert quick(far, reach=None, checks=False).summary["reach"] == 1000
    assert quick(replace(far, clip=evidence.clip), reach=None).summary["reach"] <= 300


def test_probabilities_sum_to_one_and_priors_follow_them(evidence, quick):
    result = quick(evidence, regulator="Nova1")
    np.testing.assert_allclose(
        result.targets.select("p_inclusion", "p_exclusion", "p_none").sum_horizontal(), 1
    )
    assert result.targets["fdr"].is_sorted()
    assert result.priors.columns == ["regulator", "event", "weight", "chrom", "start", "end", "strand"]
    np.testing.assert_allclose(result.priors["weight"], 1 - result.targets["p_none"], atol=1e-12)


def test_the_order_of_rows_does_not_matter(evidence, quick, result):
    tables = ("events", "splicing", "clip", "sites", "signatures", "known")
    shuffled = {name: getattr(evidence, name).sample(fraction=1, shuffle=True, seed=1) for name in tables}
    assert quick(replace(evidence, **shuffled)) == result


def test_measuring_the_other_exclusive_exon_only_swaps_the_directions(evidence, quick, result):
    exclusive = pl.col("type") == "mutually_exclusive"
    ends = pl.col("skipping_introns").str.extract_all(r"\d+").cast(pl.List(pl.Int64))
    other = evidence.events.filter(exclusive).with_columns(
        start=ends.list.get(1) + 1, end=ends.list.get(2) - 1,
        inclusion_introns="skipping_introns", skipping_introns="inclusion_introns",
    )  # fmt: skip
    swapped = pl.col("event").is_in(other["event"].implode())
    opposite = pl.col("direction").replace({"inclusion": "exclusion", "exclusion": "inclusion"})
    flipped = replace(
        evidence,
        events=pl.concat([evidence.events.filter(~exclusive), other]),
        splicing=evidence.splicing.with_columns(change=pl.col("change") * (1 - 2 * swapped)),
        known=evidence.known.with_columns(direction=pl.when(swapped).then(opposite).otherwise("direction")),
    )
    both = result.targets.filter(exclusive).join(quick(flipped).targets, on="event")
    np.testing.assert_allclose(both["p_inclusion"], both["p_exclusion_right"], atol=1e-6)
    assert both["p_inclusion"].max() > 0.9


def test_an_event_without_splicing_data_is_scored_by_its_binding(study, result):
    unmeasured = result.targets.filter(pl.col("change").is_null()).join(study.truth, on="event")
    real = pl.col("outcome") != "none"
    assert unmeasured.filter(real)["p_none"].mean() < 0.7 and unmeasured.filter(~real)["p_none"].mean() > 0.9


def test_a_saved_model_gives_the_same_answer_and_serves_new_events(study, evidence, quick, result):
    again = quick(replace(evidence, model=result.model), reach=None)
    assert_frame_equal(again.targets.sort("event"), result.targets.sort("event"))
    new = simulate_targets(1000, types=["cassette"], seed=4)
    applied = quick(replace(new.evidence(), splicing=None, known=None, model=result.model), reach=None)
    top = applied.targets.head(40).join(new.truth, on="event")
    assert ((top["p_inclusion"] > top["p_exclusion"]) == (top["outcome"] == "inclusion")).mean() > 0.75
    assert (top["outcome"] != "none").mean() > 0.6
    with pytest.raises(InputError, match='lacks the row "map of cassette"'):
        quick(replace(evidence, model=result.model.filter(pl.col("name") != "exon")), reach=None)


def test_ready_made_scores_stand_in_for_peaks_and_sites(evidence, quick, result):
    ready = quick(replace(evidence, clip=None, sites=None, scores=result.regions))
    assert_frame_equal(ready.targets, result.targets)


def test_folds_keep_genes_whole(evidence):
    folds = evidence.events.with_columns(fold=gene_folds(evidence.events, 10, 0))
    assert folds["fold"].n_unique() == 10
    assert folds.group_by("gene").agg(pl.col("fold").n_unique())["fold"].max() == 1


def test_a_chromosome_that_the_peaks_leave_out_is_missing_and_not_empty(evidence, quick):
    result = quick(replace(evidence, clip=evidence.clip.filter(pl.col("chrom") != "chr2")))
    regions = result.regions.join(evidence.events, on="event")
    assert (regions["clip"].is_null() == (regions["chrom"] == "chr2")).all()


def test_a_handful_of_events_in_plain_columns_is_enough_to_run():
    events = {"event": ["a", "b"], "type": ["cassette"] * 2, "chrom": ["1"] * 2, "strand": ["+", "-"]}
    evidence = TargetEvidence(
        events | {"start": [100, 5000], "end": [200, 5100]},
        splicing={"event": ["a", "b"], "change": [0.4, 0.0]},
        clip={"chrom": ["chr1"], "start": [230], "end": [260], "strand": ["+"]},
    )
    targets = splicewire.find_targets(evidence).targets
    assert targets["event"].to_list() == ["a", "b"] and targets["p_inclusion"][0] > targets["p_exclusion"][0]


def test_progress_can_cancel(evidence):
    def cancel(stage, done):
        if stage == "Fitting the network":
            raise CancelledError("Stop.")

    with pytest.raises(CancelledError):
        splicewire.find_targets(evidence, progress=cancel)


def test_bad_input_is_named(evidence, quick):
    with pytest.raises(InputError, match="no evidence"):
        quick(TargetEvidence(evidence.events))
    with pytest.raises(InputError, match="beyond -1 to 1"):
        replace(evidence, splicing=evidence.splicing.with_columns(pl.col("change") * 100))
    with pytest.raises(InputError, match="None of the known targets"):
        quick(replace(evidence, known={"event": ["elsewhere"]}))
    with pytest.raises(OptionError, match="IUPAC"):
        splicewire.TargetsOptions(motif="YCAY*")
