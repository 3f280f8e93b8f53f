"""The test profile, from FASTQ to the report, under both parsers. Each run is killed once on its way."""

import json
import shutil
from types import SimpleNamespace

import polars as pl
import pytest

TABLES = ("psi", "expression", "edges", "regulation", "nodes", "modules", "validation")


def table(path):
    return pl.read_csv(path, separator="\t", null_values="NA")


@pytest.fixture(scope="module", params=["oldest", "strict"])
def finished(request, nextflow, program):
    program("STAR")
    launcher = nextflow(request.param)
    killed = launcher.run("-profile", "test", until=lambda run: run.output.count("SECOND_PASS") >= 6)
    resumed = launcher.run("-profile", "test", "-resume")
    results = shutil.copytree(launcher.results, launcher.folder / "first")
    return SimpleNamespace(launcher=launcher, killed=killed, resumed=resumed, results=results)


def test_the_planted_regulators_are_recovered(finished):
    truth = table(finished.results / "simulated/truth.tsv")
    planted = set(truth.select("regulator", "event").rows())
    regulation = table(finished.results / "regulation.tsv").filter(pl.col("probability") > 0.5)
    called = set(regulation.select("regulator", "event").rows())
    assert len(called & planted) >= 0.6 * len(planted)
    assert len(called & planted) >= 0.9 * len(called)
    edges = set(table(finished.results / "edges.tsv").select("source", "target").rows())
    assert {regulator for regulator, _ in (called | edges) & planted} == set(truth["regulator"])
    hubs = truth.filter(pl.len().over("regulator") > 1)["regulator"]
    assert {regulator for regulator, _ in edges & planted} >= set(hubs)


def test_the_results_are_those_of_one_command_on_the_same_counts(finished, cli, tmp_path):
    study = finished.results / "simulated"
    status = cli(
        *("run", "--samples", finished.results / "lanes/samples.tsv", "--gtf", study / "annotation.gtf"),
        *("--regulators", study / "regulators.txt", "--gene-sets", study / "gene_sets.gmt"),
        *("--knockdowns", study / "knockdowns.tsv", "-o", tmp_path),
    )
    assert status == 0
    for name in TABLES:
        assert (finished.results / f"{name}.tsv").read_bytes() == (tmp_path / f"{name}.tsv").read_bytes(), (
            name
        )


def test_the_published_folder_is_a_result_folder(finished, cli, tmp_path):
    steps = json.loads((finished.results / "summary.json").read_text())
    assert list(steps) == ["format_version", "quantify", "network", "graph", "validate", "report"]
    assert not any(path.is_symlink() for path in finished.results.rglob("*"))
    assert cli("report", finished.results, "-o", tmp_path) == 0


def test_resuming_redoes_only_what_the_kill_cut_short(finished):
    cached = finished.resumed.tasks("Cached")
    before = [task for task in finished.killed.tasks() if not task.startswith(("SECOND_PASS", "COUNT"))]
    assert "INSERT_JUNCTIONS" in before
    assert set(before) <= set(cached)
    assert {"SECOND_PASS", "COUNT", "REPORT"} <= finished.resumed.processes()


def test_a_new_penalty_redoes_the_network_and_nothing_before_it(finished):
    launcher = finished.launcher
    run = launcher.run("-profile", "test", "-resume", "--regulator_penalty", "0.95")
    assert run.processes() == {"CHECK_OPTIONS", "NETWORK", "GRAPH", "VALIDATE", "REPORT"}
    summary = json.loads((launcher.results / "summary.json").read_text())
    assert summary["network"]["options"]["regulator_penalty"] == 0.95
    assert not table(launcher.results / "edges.tsv").equals(table(finished.results / "edges.tsv"))

    assert launcher.run("-profile", "test", "-resume").tasks() == []
    assert (launcher.results / "edges.tsv").read_bytes() == (finished.results / "edges.tsv").read_bytes()
