import json

import networkx as nx
import polars as pl

from benchmarks.networks import modular_network, network_of
from splicewire import analyse_graph
from splicewire.formats.folder import Folder
from splicewire.formats.output import Output
from splicewire.model.graph import GraphAnalysis
from splicewire.options.base import Options


def saved(network, folder):
    with Output(folder) as output:
        output.add("network", network, Options())
    return folder


def test_another_folder_gets_the_network_and_its_analysis(cli, tmp_path, capsys):
    network = modular_network(300, 900, module_size=50, resamples=3)
    source, sets, pairs = saved(network, tmp_path / "a"), tmp_path / "sets.gmt", tmp_path / "pairs.tsv"
    sets.write_text("\t".join(["FIRST", "", *(f"GENE{number}" for number in range(50))]))
    pairs.write_text("".join(f"HUB\tGENE{number}\n" for number in range(50, 100)))
    assert (
        cli("graph", "--network", source, "--gene-sets", sets, "--interactions", pairs, "-o", tmp_path / "b")
        == 0
    )
    result = Folder(tmp_path / "b").load("graph", GraphAnalysis)
    assert result.nodes.equals(analyse_graph(network).nodes)
    assert set(result.enrichment.filter(pl.col("q") < 0.05)["term"]) == {"FIRST", "HUB"}
    assert nx.read_graphml(tmp_path / "b" / "network.graphml").number_of_edges() == 900
    assert f"Key regulators: {result.key_regulators['regulator'][0]}" in capsys.readouterr().err
    assert "graph" not in json.loads((source / "summary.json").read_text())

    assert cli("graph", "--network", tmp_path / "b", "--preset", "paper") == 0
    again = Folder(tmp_path / "b").load("graph", GraphAnalysis)
    assert (again.summary["method"], again.nodes.columns) == ("greedy", result.nodes.columns)
    assert again.enrichment.is_empty()


def test_an_empty_network_gets_every_file_with_its_header(cli, tmp_path):
    assert cli("graph", "--network", saved(network_of({"x": "X"}, ["R"]), tmp_path)) == 0
    for name in ("modules", "enrichment", "module_profiles", "module_links", "key_regulators"):
        assert len((tmp_path / f"{name}.tsv").read_text().splitlines()) == 1


def test_a_folder_without_a_network_is_refused(cli, tmp_path, capsys):
    assert cli("graph", "--network", tmp_path / "absent") == 1
    assert "holds no result of `splicewire network`" in capsys.readouterr().err
    assert not (tmp_path / "absent").exists()
