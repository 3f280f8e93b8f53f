from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

from benchmarks.networks import network_of
from benchmarks.validation import NULLS, rates, scenario
from splicewire import InputError, Matrix, ValidateOptions, validate
from splicewire.model.columns import shaped
from splicewire.model.events import EVENT_COLUMNS


@pytest.mark.parametrize("knockdowns", [3, 8])
def test_true_knockdowns_validate_even_when_few(knockdowns):
    assert rates("true", knockdowns, 4)[2] >= 0.9


@pytest.mark.parametrize("kind", NULLS)
def test_false_knockdowns_do_not(kind):
    wilcoxon, calibrated, discovered, _ = rates(kind, 12, 8, events=500)
    assert calibrated < 0.12
    assert discovered < 0.05
    if kind.startswith("correlated"):
        assert wilcoxon > 0.2


def test_signs_are_set_against_the_wrong_knockdowns():
    network, table = scenario("true", 8, 0)
    right = validate(network, table)
    assert right.summary["sign_agreement"] > 0.7
    assert right.summary["sign_control"] == pytest.approx(0.5, abs=0.05)
    assert right.tests["sign_p"].median() < 0.05
    assert right.targets["agrees"].mean() == pytest.approx(right.summary["sign_agreement"])
    assert validate(network, table.with_columns(-pl.col("delta_psi"))).tests["sign_p"].median() > 0.9

    # When every knock-down lowers every exon, activators agree in all signs, and it means nothing.
    activators = replace(network, regulation=network.regulation.with_columns(effect=1.0))
    biased = validate(activators, table.with_columns(-pl.col("delta_psi").abs()))
    assert biased.summary["sign_agreement"] == biased.summary["sign_control"] == 1
    assert not (biased.tests["sign_p"] < 0.5).any()


def test_paper_preset_matches_a_plain_wilcoxon_test():
    network, table = scenario("true", 5, 1, events=300)
    table = table.with_columns(pl.col("delta_psi").round(2)).sample(fraction=0.9, seed=0)
    edges = network.regulation.select("regulator", "event").rows()
    hosts = dict(network.events.select("event", "gene").rows())
    result = validate(network_of(hosts, [f"RBP{k}" for k in range(5)], edges, preset="paper"), table)

    size = pl.col("delta_psi").abs()
    table = table.filter(
        pl.col("event").is_in([event for _, event in edges]), size.max().over("event") >= 0.05
    )
    table = table.with_columns(effect=(size / (size**2).mean().over("event").sqrt()).round(12))
    expected = []
    for name in result.tests["regulator"]:
        own = table.filter(regulator=name)
        is_target = own["event"].is_in([event for gene, event in edges if gene == name])
        targets, rest = own["effect"].filter(is_target), own["effect"].filter(~is_target)
        test = stats.mannwhitneyu(targets, rest, alternative="greater", method="asymptotic")
        expected.append((len(targets), test.statistic / len(targets) / len(rest), test.pvalue))
    assert len(expected) >= 4
    np.testing.assert_allclose(result.tests.select("targets", "auroc", "wilcoxon_p").to_numpy(), expected)
    assert result.summary["combined_p"] == pytest.approx(
        stats.combine_pvalues(result.tests["wilcoxon_p"]).pvalue, abs=0, rel=1e-6
    )


def test_targets_come_through_a_regulators_events_but_never_from_its_own_gene():
    hosts = {"own": "R", "x": "X", "y": "Y", "z": "Z"}
    edges = [("R", "own"), ("R", "x", -0.8), ("own", "y")]
    network = network_of(
        hosts, ["R"], edges, regulation=[("R", "own", 1.0, 1.0), ("R", "z", 0.9, 1.0), ("R", "x", 0.05, 1.0)]
    )
    table = {"regulator": ["R"] * 4, "event": list(hosts), "delta_psi": [0.5, 0.2, 0.1, 0.3]}
    for preset, expected in [("paper", [("x", 1, True), ("y", None, None)]), ("default", [("z", -1, False)])]:
        result = validate(network, table, ValidateOptions(preset=preset))
        assert result.targets.select("event", "expected_sign", "agrees").rows() == expected
        assert "own" not in result.effects.rows
        assert "Nothing was tested" in result.summary["notes"][0]


def test_one_knockdown_gives_no_calibrated_p():
    network, table = scenario("true", 4, 0)
    result = validate(network, table.filter(regulator="RBP0"))
    assert result.tests.select("p", "q").rows() == [(None, None)]
    assert result.tests["wilcoxon_p"].item() < 1e-3
    assert "Too few knock-downs" in result.summary["notes"][0]


def test_missing_values_and_row_order():
    network, table = scenario("true", 8, 2)
    table = table.sample(fraction=0.6, seed=1, shuffle=True)
    result = validate(network, table)
    assert result.summary["validated"] >= 6
    assert result == validate(network, table.reverse())


def test_a_network_without_targets_tests_nothing():
    network, table = scenario("true", 4, 0)
    for preset in ("default", "paper"):
        result = validate(
            replace(network, regulation=network.regulation.clear()), table, ValidateOptions(preset=preset)
        )
        assert (result.summary["tested"], result.summary["combined_p"], result.checks.height) == (0, None, 4)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (pl.col("event") + "_v2", "No event of the knock-downs is in the network"),
        (pl.col("delta_psi") * 100, "must lie between -1 and 1"),
        (pl.col("delta_psi") * np.nan, "hold no change"),
    ],
)
def test_unusable_tables_are_refused(change, words):
    network, table = scenario("true", 3, 0)
    with pytest.raises(InputError, match=words):
        validate(network, table.with_columns(change))


def test_events_match_by_name_then_introns_then_segment():
    def events(rows, chrom):
        names = ["event", "start", "strand", "inclusion_introns"]
        table = pl.DataFrame(rows, schema=names, orient="row")
        return table.with_columns(
            chrom=pl.lit(chrom), end=pl.col("start") + 9, skipping_introns=pl.lit("1-99")
        )

    ours = events([("a", 10, "+", "i"), ("b", 30, "+", "j"), ("c", 50, "+", None), ("d", 70, "+", None)], "2")
    given = [("a", 10, "+", "other"), ("1", 10, "+", "i"), ("2", 30, "+", "j"), ("3", 30, "+", "other")]
    given += [("4", 50, "+", "k"), ("5", 50, "+", "l"), ("6", 70, "-", "m")]
    table = events(given, "chr2").with_columns(regulator=pl.lit("R"), delta_psi=np.arange(1, 8) / 10)
    result = validate(network_of(dict.fromkeys("abcd"), ["R"], events=shaped(ours, EVENT_COLUMNS)), table)
    assert result.changes == Matrix(np.array([[0.1], [0.3], [0.55]]), ("a", "b", "c"), ("R",))


def test_marked_samples_are_set_against_their_batch_and_checked_for_depletion():
    samples = ("c1", "c2", "k1", "k2", "k3")
    design = {"sample": samples, "knockdown": ["control", "control", "R", "Q", "U"], "batch": list("12121")}
    network = network_of(
        {"x": "X"},
        ["R", "Q"],
        samples=pl.DataFrame(design),
        held_out_psi=Matrix(np.array([[0.25, 0.75, 0.5, 0.75, 0.0]]), ("x",), samples),
        held_out_expression=Matrix(np.array([[6, 8, 4, 8, 6], [5, 7, 5, 7, 5.0]]), ("R", "Q"), samples),
    )
    result = validate(network)
    assert result.changes == Matrix(np.array([[0, 0.25, -0.25]]), ("x",), ("Q", "R", "U"))
    assert result.checks.select("depletion", "depleted").rows() == [(0, False), (-2, True), (None, None)]
    assert '"Q"' in result.summary["notes"][0] and '"U"' in result.summary["notes"][1]
    with pytest.raises(InputError, match='"control" samples'):
        validate(replace(network, samples=network.samples[2:]))
    with pytest.raises(InputError, match="Give --knockdowns"):
        validate(replace(network, held_out_psi=None))


def test_a_list_of_hits_is_recognised():
    network, table = scenario("true", 8, 0)
    assert not validate(network, table).summary["notes"]
    assert (
        "list of hits"
        in validate(network, table.filter(pl.col("delta_psi").abs() > 0.05)).summary["notes"][0]
    )


def test_a_gene_id_in_the_network_takes_the_knockdown_of_its_symbol():
    network = network_of({"x": "X"}, ["ENSG01.2"], regulation=[("ENSG01.2", "x", 0.9, 1.0)])
    network = replace(network, nodes=network.nodes.with_columns(pl.col("gene").replace("ENSG01.2", "QKI")))
    result = validate(network, {"regulator": ["QKI"], "event": ["x"], "delta_psi": [-0.2]})
    assert result.targets.select("regulator", "agrees").rows() == [("ENSG01.2", True)]
