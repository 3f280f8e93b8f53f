"""`splicewire influence`, from files to a folder."""

import json

import networkx
import numpy as np
import polars as pl
import pytest

from splicewire import InfluenceOptions, infer_influence
from splicewire.formats.folder import Folder
from splicewire.formats.tsv import write_matrix, write_table
from splicewire.model.graph import GraphAnalysis
from splicewire.model.influence import Influences
from splicewire.simulate.influence import simulate_linear


@pytest.fixture
def courses():
    return simulate_linear(10, 20, 3, inputs=1).courses


@pytest.fixture
def words(tmp_path, courses):
    table, sheet = tmp_path / "expression.tsv", tmp_path / "sheet.tsv"
    write_matrix(courses.expression, "gene", table)
    write_table(courses.samples, sheet)
    return "influence", "--expression", table, "--samples", sheet, "-o", tmp_path / "out"


def test_the_folder_holds_what_the_function_gives(cli, words, courses, tmp_path, capsys):
    assert cli(*words, "--groups", "none") == 0
    assert "10 kept among 10 groups" in capsys.readouterr().err
    result = infer_influence(courses, InfluenceOptions(groups="none"))
    assert Folder(tmp_path / "out").load("influence", Influences) == result
    assert result.influences.columns[:7] == ["source", "target", "lag", "influence", "sd", "score", "kept"]
    graph = networkx.read_graphml(tmp_path / "out" / "influence.graphml")
    assert graph.is_directed()
    assert set(graph.edges(data="influence")) == set(
        result.influences.filter("kept").select("source", "target", "influence").rows()
    )


def test_the_users_groups_and_gene_sets(cli, words, courses, tmp_path):
    genes = courses.expression.rows
    rows = "".join(f"{place // 5};{gene}\n" for place, gene in enumerate(genes))
    (tmp_path / "groups.csv").write_text(f"My clusters\n\nCluster;Gene\n{rows}")
    (tmp_path / "sets.gmt").write_text("\t".join(["first", "the first five", *genes[:5]]) + "\n")
    assert cli(*words, "--membership", tmp_path / "groups.csv", "--gene-sets", tmp_path / "sets.gmt") == 0
    result = Folder(tmp_path / "out").load("influence", Influences)
    assert result.groups.select("group", "size").rows() == [("0", 5), ("1", 5)]
    assert result.enrichment.select("group", "overlap").rows() == [("0", 5)]


@pytest.mark.parametrize(
    "more", [("--groups", "many"), ("--groups", "11"), ("--lags", "0"), ("--network", ".")]
)
def test_wrong_usage_writes_nothing(cli, words, tmp_path, more):
    assert cli(*words, *more) == 2
    assert not (tmp_path / "out").exists()


def test_yeast_stress(cli, data, tmp_path):
    folder = data / "timeseries" / "yeast_stress"
    table, sheet = folder / "expression_log2ratio.tsv.gz", folder / "design.tsv"
    assert cli("influence", "--expression", table, "--samples", sheet, "-o", tmp_path) == 0
    summary = json.loads((tmp_path / "summary.json").read_text())["influence"]
    assert (summary["samples"], summary["series"], summary["networks"][0]["observations"]) == (98, 15, 81)
    assert pl.read_csv(tmp_path / "influences.tsv", separator="\t", null_values="NA").height == 72**2


def test_a_networks_modules(cli, tmp_path):
    study, network, out = (tmp_path / name for name in ("study", "network", "out"))
    assert (
        cli("simulate", "--samples", 60, "--series", 6, "--events", 200, "--knockdowns", 0, "-o", study) == 0
    )
    tables = [
        word for name in ("psi", "expression", "samples") for word in (f"--{name}", study / f"{name}.tsv")
    ]
    assert cli("network", *tables, "-o", network) == 0
    assert cli("influence", "--network", network, "-o", out) == 1
    assert cli("graph", "--network", network) == 0
    assert cli("influence", "--network", network, "-o", out) == 0
    result, analysis = Folder(out).load("influence", Influences), Folder(out).load("graph", GraphAnalysis)
    assert result.groups.height == analysis.module_profiles["module"].n_unique() > 1
    for (module,), course in analysis.module_profiles.group_by("module"):
        profile = result.profiles.select([f"module_{module}"], course["sample"]).values[0]
        assert np.corrcoef(profile, course["signed"])[0, 1] > 0.95


@pytest.mark.parametrize(
    ("more", "shown"),
    [
        ((), "Which drives which"),
        (("--fdr", 0.001), "The best leads"),
        (("--preset", "paper", "--groups", 4, "none", "--subnetwork", 5), "Convergence with draws"),
    ],
)
def test_the_report_has_the_section(cli, words, tmp_path, more, shown):
    assert cli(*words, *more) == 0
    assert cli("report", tmp_path / "out") == 0
    assert shown in (tmp_path / "out" / "report.html").read_text()
