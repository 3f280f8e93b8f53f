from dataclasses import replace

import polars as pl
import pytest

from splicewire.errors import InputError


def swapped(evidence, rows=True):
    return replace(
        evidence,
        splicing=evidence.splicing.with_columns(pl.col("change") * (1 - 2 * pl.lit(True).and_(rows))),
    )


def test_sound_evidence_draws_no_remark(evidence, quick):
    assert quick(evidence, regulator="Nova1", motif="YCAY").summary["notes"] == []


def test_known_targets_show_a_swapped_control(evidence, quick):
    with pytest.raises(InputError, match=r"known targets change against their direction.*--control"):
        quick(swapped(evidence))
    assert "--control" in quick(swapped(evidence), checks=False).summary["notes"][0]


def test_data_sets_that_disagree_show_a_swapped_control(evidence, quick):
    with pytest.raises(InputError, match="opposite directions in knock-down 1 and knock-down 2"):
        quick(swapped(replace(evidence, known=None), pl.col("dataset") == "knock-down 2"))


def test_a_saved_map_shows_a_swapped_control(evidence, quick, result):
    applied = quick(swapped(replace(evidence, known=None, model=result.model)), reach=None)
    assert "against the model's map" in applied.summary["notes"][0]


def test_peaks_on_other_chromosomes_stop_the_run(evidence, quick):
    with pytest.raises(InputError, match=r'lie on "NC_1".*but the events on "chr1".*assembly'):
        quick(replace(evidence, clip=evidence.clip.with_columns(pl.col("chrom").str.replace("chr", "NC_"))))


def test_a_wrong_genome_stops_a_run_that_rests_on_it(study, evidence, quick):
    wrong = replace(evidence, known=None, sites=study.sites("GRAG"), canonical_share=0.06)
    with pytest.raises(InputError, match=r"6% of the events' introns start with GU.*assembly"):
        quick(replace(wrong, clip=None))
    assert "assembly" in quick(wrong).summary["notes"][0]
