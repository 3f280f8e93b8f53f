"""ENCODE's RBFOX2 and PTBP1 data, and TDP-43's iCLIP sequences."""

from dataclasses import replace

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import splicewire
from benchmarks import targets as bench
from splicewire.errors import InputError


@pytest.fixture(scope="module")
def rbfox2(data):
    return bench.evidence_of("--splicing", data / bench.RBFOX2, "--control", 1, "--clip", data / bench.HEPG2)


def test_rbfox2_includes_from_downstream_and_its_calls_hold_in_another_cell_line(data, rbfox2):
    result = splicewire.find_targets(rbfox2, splicewire.TargetsOptions(regulator="RBFOX2"))
    downstream = result.rna_map.filter(pl.col("bound") == "downstream").row(0, named=True)
    assert downstream["p_inclusion"] > max(0.3, 10 * downstream["p_exclusion"])
    assert result.summary["included"] >= 15 and result.summary["notes"] == []
    assert (result.targets.filter(pl.col("p_none") < 0.5)["bound"] != "unbound").all()
    counts = bench.with_k562_peaks(data, bench.rbfox2_rankings(data, result), tops=(50, 100))
    for name in (name for name in counts if name.startswith("splicing")):
        assert all(ours > theirs for ours, theirs in zip(counts["network"], counts[name], strict=True))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (pl.col("start", "end") + 5000, "away from the events.*another assembly"),
        (pl.col("start", "end") + 1_000_000, "gene's strand at only.*another assembly"),
        (pl.col("strand").replace({"+": "-", "-": "+"}), "strands seem reversed"),
    ],
)
def test_misplaced_peaks_stop_the_run(rbfox2, quick, change, cause):
    with pytest.raises(InputError, match=cause):
        quick(replace(rbfox2, clip=rbfox2.clip.with_columns(change)))


@pytest.mark.parametrize("regulator", ["RBFOX2", None])
def test_the_map_shows_a_swapped_control(rbfox2, quick, regulator):
    swapped = replace(rbfox2, splicing=rbfox2.splicing.with_columns(-pl.col("change")))
    assert "--control" in quick(swapped, regulator=regulator).summary["notes"][0]


def test_ptbp1_runs_on_four_types_and_its_own_reads_show_a_swapped_control(data, quick):
    tables = [data / name for name in bench.PTBP1]
    evidence = bench.evidence_of("--splicing", *tables, "--control", 2, "--clip", data / bench.ICLIP)
    result = quick(evidence, regulator="PTBP1")
    assert set(result.rna_map["type"]) == {"cassette", "alternative_3", "alternative_5", "mutually_exclusive"}
    assert result.summary["targets"] > 0 and result.summary["notes"] == []
    moved = evidence.clip.with_columns(pl.col("start", "end") + 2000)
    assert quick(replace(evidence, clip=moved)).summary["targets"] == 0
    with pytest.raises(InputError, match=r"PTBP1 itself has 2\.\d times more reads in the depleted"):
        quick(bench.evidence_of("--splicing", tables[1], "--control", 1), regulator="PTBP1")


@pytest.mark.parametrize("motif", ["UG", "UGUG", "RUGY"])
def test_the_motif_model_beats_a_count_on_held_out_tdp43_sequences(data, motif):
    bound, scores, counts = bench.tdp43_scores(data, motif)
    assert roc_auc_score(bound, scores) > roc_auc_score(bound, counts) > 0.65
