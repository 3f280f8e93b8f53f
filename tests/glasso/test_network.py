import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

from benchmarks.studies import cohort, competing, planted, regulator_edges
from splicewire import InputError, Matrix, NetworkOptions, Study, fit_network
from splicewire.errors import LimitError
from splicewire.formats.tsv import write_matrix

SMALL = {"events": 300, "regulators": 30, "modules": 4}
QUICK = NetworkOptions(resamples=0)


@pytest.fixture(scope="module")
def small():
    study, truth = planted(40, **SMALL)
    return study, truth, fit_network(study, NetworkOptions(resamples=5))


def pairs(table, *columns):
    return set(table.select(columns or ("source", "target")).iter_rows())


def test_the_paper_preset_gives_the_edges_of_the_papers_stack(rscript, tmp_path):
    study, _ = planted(28, events=700, regulators=60, regulated=0.9, noise=0.4)
    # Two events to a gene, so that representatives are chosen, and some of them in regulators.
    psi = replace(study.psi, genes=tuple(gene for gene in study.psi.genes[::2] for _ in range(2)))
    psi = replace(
        psi,
        values=psi.values + np.random.default_rng(0).uniform(0, 1e-6, psi.values.shape) * (psi.values < 1),
    )
    write_matrix(psi, "event", tmp_path / "psi")
    write_matrix(study.expression, "gene", tmp_path / "expression")
    (tmp_path / "regulators").write_text("\n".join(study.regulators) + "\n")
    script = Path(__file__).parents[2] / "benchmarks" / "paper_stack.R"
    rscript("glasso"), rscript("igraph")
    command = [rscript("impute"), script, "psi", "expression", "regulators", "."]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    theirs = {frozenset(line.split("\t")) for line in (tmp_path / "edges.tsv").read_text().splitlines()}
    network = fit_network(replace(study, psi=psi), NetworkOptions(preset="paper"))
    assert any("represented" in item["reason"] for item in network.summary["dropped"])
    assert len(theirs) > 1000
    assert len(theirs ^ set(map(frozenset, pairs(network.edges)))) <= 0.002 * len(theirs)


def test_planted_regulators_are_found_with_their_signs(small):
    _, truth, network = small
    sure = pairs(network.regulation.filter(pl.col("probability") > 0.9), "regulator", "event")
    assert len(sure & truth) > max(0.9 * len(sure), 0.5 * len(truth))
    assert len(pairs(network.edges) & truth) > 0.7 * len(truth)
    assert all(kind["share"] <= 0.05 for kind in network.summary["chance"] if kind["edges"])
    both = network.edges.join(
        network.regulation, left_on=["source", "target"], right_on=["regulator", "event"]
    )
    assert (
        both.filter(pl.col("probability") > 0.9).select(pl.col("effect") * pl.col("correlation")).to_series()
        > 0
    ).all()
    strong = network.edges.filter(pl.col("correlation").abs() > 0.85)
    assert strong["stability"].mean() > 0.9 > network.edges["stability"].mean()


@pytest.mark.parametrize(("samples", "design"), [(12, {}), (28, {"series": 1}), (60, {"batches": 3})])
def test_no_regulation_gives_no_network(samples, design):
    network = fit_network(planted(samples, regulated=0, events=600, regulators=60, **design)[0])
    assert network.edges.is_empty()
    assert network.summary["notes"][0].startswith("The data support no network")


@pytest.mark.parametrize("name", ["GTEx", "breast"])
def test_real_cohorts_have_a_network_only_unshuffled(data, name):
    assert regulator_edges(fit_network(cohort(name), QUICK)).height > 500
    assert fit_network(cohort(name, shuffle=3), QUICK).edges.is_empty()


def test_shared_gaps_make_no_edges():
    random = np.random.default_rng(0)
    psi, expression = random.uniform(0.2, 0.8, (400, 24)), random.lognormal(4, 1, (30, 24))
    psi[:, :11] = np.where(np.arange(400)[:, None] < 300, np.nan, psi[:, :11])
    options = NetworkOptions(regulator_penalty=0.6, other_penalty=0.7, resamples=0)
    network = fit_network(Study(psi, expression), options)
    assert network.imputed.values.sum() == 300 * 11
    gapped = [f"event{number}" for number in range(1, 301)]
    # Of these 44,850 pairs, about 340 correlate above 0.7 over their 13 shared samples.
    assert network.edges.filter(pl.col("source").is_in(gapped), pl.col("target").is_in(gapped)).is_empty()


def test_order_threads_and_the_direction_of_psi_change_nothing(small):
    study, _, network = small
    backwards = Study(
        study.psi.select(study.psi.rows[::-1], study.psi.columns[::-1]),
        study.expression.select(study.expression.rows[::-1]),
        study.regulators[::-1],
        study.samples.reverse(),
        reads=study.reads,
    )
    assert fit_network(backwards, NetworkOptions(resamples=5, threads=1)) == network
    flipped = fit_network(replace(study, psi=replace(study.psi, values=1 - study.psi.values)), QUICK)
    assert pairs(flipped.edges) == pairs(network.edges)
    np.testing.assert_allclose(
        regulator_edges(flipped)["correlation"], -regulator_edges(network)["correlation"], atol=1e-5
    )


def test_a_prior_lowers_the_penalty_and_raises_the_probability(small):
    study, truth, network = small
    missed = sorted(pair for pair in truth - pairs(network.edges) if pair[1] in network.profiles.rows)
    by_name = pl.DataFrame(missed, schema=["regulator", "event"], orient="row").with_columns(weight=1.0)
    helped = fit_network(replace(study, priors=by_name), QUICK)
    assert len(pairs(helped.edges) & set(missed)) >= 5

    def total(result):
        return result.regulation.join(by_name, on=["regulator", "event"])["probability"].sum()

    assert total(helped) > total(network) + 1
    places = pl.DataFrame(
        {"event": study.psi.rows, "chrom": "chr1", "start": range(300), "end": range(50, 350)}
    )
    by_place = by_name.join(places, on="event").with_columns(
        chrom=pl.lit("1"), event="other " + pl.col("event")
    )
    assert fit_network(replace(study, priors=by_place, events=places), QUICK).edges.equals(helped.edges)


def test_the_filter_keeps_switches_near_one_and_drops_read_noise():
    study, _ = competing(30, events=50, regulators=10)
    random = np.random.default_rng(0)
    extra = np.array([np.repeat([0.99, 0.8], 15), random.binomial(12, 0.1, 30) / 12, np.eye(30)[0]])
    psi = Matrix(
        np.vstack([study.psi.values, extra]), (*study.psi.rows, "switch", "noise", "spike"), study.psi.columns
    )
    reads = Matrix(np.repeat([[200], [12]], 30, axis=1), ("switch", "noise"), psi.columns)
    kept = set(fit_network(replace(study, psi=psi, reads=reads), QUICK).events["event"])
    assert kept & {"switch", "noise", "spike"} == {"switch"}


def test_knockdown_samples_stay_out():
    network = fit_network(planted(20, knockdown_samples=True, knockdowns=2, **SMALL)[0], QUICK)
    assert len(network.profiles.columns) == 20
    assert len(network.held_out_psi.columns) == 8
    assert set(network.held_out_psi.columns).isdisjoint(network.profiles.columns)


def test_frames_and_symbols_of_ids(small):
    study, _, network = small
    psi = pd.DataFrame(study.psi.values, study.psi.rows, study.psi.columns)
    psi.insert(0, "gene", study.psi.genes)
    ids = [f"ENSG{place:011}.4" for place in range(len(study.expression.rows))]
    expression = pl.DataFrame({"id": ids, "symbol": study.expression.rows}).hstack(
        pl.DataFrame(study.expression.values, study.expression.columns, orient="row")
    )
    result = fit_network(Study(psi, expression, study.regulators, reads=study.reads), QUICK)
    assert result.nodes["node"][0] == ids[0]
    assert result.nodes.drop("node").equals(network.nodes.drop("node"))
    assert result.edges.height == network.edges.height


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda study: {"psi": study.psi.select(columns=study.psi.columns[:4])}, "Too few samples"),
        (lambda study: {"regulators": ("rbp01",)}, 'Letter case matters: the table has "RBP01"'),
        (
            lambda study: {"psi": replace(study.psi, values=study.psi.values * 0)},
            "No events pass the filters",
        ),
        (lambda study: {"psi": replace(study.psi, values=study.psi.values * 100)}, "between 0 and 1"),
        (lambda study: {"samples": study.samples.with_columns(batch="sample")}, "use up 40 of the 40"),
        (
            lambda study: {"priors": {"regulator": ["RBP01"], "event": ["x"], "weight": [1]}},
            "No event of the priors",
        ),
    ],
)
def test_unusable_studies_say_why(small, change, message):
    with pytest.raises(InputError, match=message):
        fit_network(replace(small[0], **change(small[0])))


def test_the_default_raises_its_penalties_to_stay_within_the_solvers_limit(monkeypatch):
    study, _ = planted(48, events=600, regulators=40, modules=5)
    whole = fit_network(study, QUICK)
    monkeypatch.setattr("splicewire.glasso.solver.blocks.MAX_BLOCK", 200)
    limited = fit_network(study)
    assert 100 < limited.edges.height < whole.edges.height
    assert limited.summary["penalties"]["regulator"] > whole.summary["penalties"]["regulator"]
    assert "it has no stability" in limited.summary["notes"][-1]
    with pytest.raises(LimitError):
        fit_network(study, NetworkOptions(regulator_penalty=0.4))
