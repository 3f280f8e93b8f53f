import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import networkx as nx
import numpy as np
import polars as pl
import pytest

from benchmarks.graph import in_r
from benchmarks.networks import modular_network, network_of
from splicewire import GraphOptions, Matrix, analyse_graph
from splicewire.errors import CancelledError
from splicewire.graph import analyse
from splicewire.model.graph import CENTRALITY_COLUMNS, ENRICHMENT_COLUMNS

A, B = [f"a{number}" for number in range(8)], [f"b{number}" for number in range(6)]
CLIQUES = [*itertools.combinations(A, 2), *itertools.combinations(B, 2), ("a0", "b0")]
HOSTS = {name: name.upper() for name in [*A, *B, *(f"idle{number}" for number in range(60))]}


@pytest.fixture(scope="module")
def network():
    return modular_network(600, 2000, module_size=50, resamples=6)


def test_paper_preset_matches_igraph_in_r(rscript, tmp_path):
    network = modular_network(900, 1100, module_size=30, preset="paper")
    _, modularity, expected = in_r(rscript("igraph"), network, tmp_path)
    result = analyse_graph(network)
    both = expected.join(result.nodes, on="node", suffix="_ours")
    assert nx.number_connected_components(nx.Graph(network.edges.select("source", "target").rows())) > 1
    assert result.summary["modularity"] == pytest.approx(modularity)
    assert both.n_unique(["module", "module_ours"]) == both["module"].n_unique() == result.modules.height
    for name in ("closeness", "betweenness", "pagerank", "rank", "module_rank"):
        np.testing.assert_allclose(both[f"{name}_ours"], both[name], rtol=1e-8, err_msg=name)


def test_default_recovers_planted_modules(network):
    result = analyse_graph(network)
    nodes = result.nodes.drop_nulls("module")
    planted = nodes["node"].str.extract(r"(\d+)").cast(int) // 50
    assert nodes.group_by("module", planted).len()["len"].top_k(12).sum() > 0.95 * nodes.height
    graph = nx.Graph(network.edges.select("source", "target").rows())
    parts = [set(part["node"]) for part in nodes.partition_by("module")]
    assert result.summary["modularity"] == pytest.approx(nx.community.modularity(graph, parts))
    assert result.nodes.columns == [*network.nodes.columns, *CENTRALITY_COLUMNS]
    assert result.modules["nodes"].is_sorted(descending=True)
    assert result.modules["edges"].sum() + result.module_links["edges"].sum() == network.edges.height
    assert set(result.summary["core"]) == set(nodes.sort("rank").head(20)["node"])


def test_result_ignores_threads_edge_order_and_other_callers(network):
    expected = analyse_graph(network, options=GraphOptions(threads=1))
    turned = replace(
        network, edges=network.edges.reverse(), resampled_edges=network.resampled_edges.reverse()
    )
    with ThreadPoolExecutor(4) as pool:
        runs = [
            pool.submit(analyse_graph, turned, options=GraphOptions(threads=3, seed=seed))
            for seed in (0, 1, 0, 2)
        ]
    assert runs[0].result() == runs[2].result() == expected != runs[1].result()


def test_a_detached_pair_is_not_central_by_default():
    network = network_of(HOSTS, edges=[*CLIQUES, ("idle0", "idle1")])
    for preset, closest in [("default", "a0"), ("paper", "idle0")]:
        nodes = analyse_graph(network, options=GraphOptions(preset=preset)).nodes
        assert nodes["node"][nodes["closeness"].arg_max()] == closest


def test_stability_and_intervals_follow_the_resamples():
    steady, fickle = [("STEADY", name) for name in A[:5]], [("FICKLE", name) for name in B]
    firm = [*itertools.combinations(A, 2), *steady]
    whole = [*firm, *fickle, ("a0", "b0")]
    result = analyse_graph(network_of(HOSTS, ["STEADY", "FICKLE"], whole, resamples=[whole, *[firm] * 3]))
    assert result.modules["stability"].to_list() == [1, 0.25]
    assert result.nodes.filter(node="FICKLE")["stability"].item() == 0.25
    assert result.key_regulators.select("regulator", "rank", "rank_low", "rank_high", "targets").rows() == [
        ("FICKLE", 1, 1, 2, 6),
        ("STEADY", 2, 1, 2, 5),
    ]


def test_a_regulator_has_one_row_for_its_gene_and_its_events():
    edges = [("R", "own"), ("R", "a0"), *(("own", name) for name in A[:4])]
    result = analyse_graph(network_of({**HOSTS, "own": "R"}, ["R", "ALONE"], edges))
    assert result.key_regulators.select("regulator", "node", "targets").rows() == [("R", "own", 4)]


def test_a_central_regulator_that_explains_no_event_comes_last_by_default():
    edges = [*(("FOLLOWER", name) for name in A), *(("DRIVER", name) for name in A[:4])]
    network = network_of(HOSTS, ["FOLLOWER", "DRIVER"], edges, regulation=[("DRIVER", "a0", 0.9, 1.0)])
    for preset, order in [("default", ["DRIVER", "FOLLOWER"]), ("paper", ["FOLLOWER", "DRIVER"])]:
        result = analyse_graph(network, options=GraphOptions(preset=preset))
        assert result.key_regulators["regulator"].to_list() == order


def test_profiles_align_opposed_events_and_links_count_event_pairs():
    course = np.sin(np.arange(12.0))
    scaled, samples = (course - course.mean()) / course.std(ddof=1), tuple("ABCDEFGHIJKL")
    slopes = np.resize([0.3, -0.2, 0.1], len(HOSTS))[:, None]
    network = network_of(
        HOSTS,
        edges=CLIQUES,
        profiles=Matrix(0.5 + slopes * course, tuple(HOSTS), samples),
        host_expression=Matrix(5 - slopes[:8] * course, tuple(HOSTS.values())[:8], samples),
    )
    result = analyse_graph(network)
    first = result.module_profiles.filter(module=1)
    np.testing.assert_allclose(
        first.select("signed", "absolute", "host_expression").to_numpy().T, [scaled, abs(scaled), -scaled]
    )
    assert result.modules["host_correlation"].to_list() == [-1, None]
    assert result.module_links.rows() == [(1, 2, 1, 1, 1 / 48)]


def test_enrichment_counts_each_testable_gene_once_and_no_regulator_node():
    edges = [*CLIQUES, *(("R", name) for name in A), *(("second", name) for name in A)]
    network = network_of({**HOSTS, "second": "A0"}, ["R"], edges)
    genes = [*(HOSTS[name] for name in A), "IDLE0", "R", "UNMEASURED"]
    table = analyse_graph(network, {"term": ["T"] * len(genes), "gene": genes}).enrichment
    assert table.select("module", "overlap", "size", "term_size", "background").rows() == [
        ("1", 8, 8, 9, 74),
        ("network", 8, 14, 9, 74),
    ]
    assert table["q"][0] == pytest.approx(3 * table["p"][0])


def test_partners_are_kept_apart_by_kind_and_species():
    rows = [("HUB", HOSTS[name], "physical", "9606") for name in A]
    rows += [(HOSTS[name], "HUB", "genetic", "9606") for name in B]
    rows += [("OTHER", HOSTS[name], "physical", "10090") for name in B]
    pairs = pl.DataFrame(rows, schema=["gene_a", "gene_b", "kind", "species"], orient="row")
    table = analyse_graph(network_of(HOSTS, edges=CLIQUES), interactions=pairs).enrichment
    found = table.filter(pl.col("module") != "network").select("module", "source", "term").rows()
    assert found == [("1", "physical", "HUB"), ("2", "genetic", "HUB")]


@pytest.mark.parametrize(
    ("hosts", "words"), [(HOSTS, "Check the species"), (dict.fromkeys(HOSTS), "needs the gene of each event")]
)
def test_gene_sets_that_cannot_match_are_explained(hosts, words):
    result = analyse_graph(network_of(hosts, edges=CLIQUES), {"term": ["T"], "gene": ["Sxl"]})
    assert words in result.summary["notes"][0]
    assert result.enrichment.is_empty()


def test_network_without_edges():
    pairs = {"gene_a": ["A0"], "gene_b": ["A1"]}
    result = analyse_graph(
        network_of(HOSTS, ["R"], resamples=[[], CLIQUES]), {"term": ["T"], "gene": ["A0"]}, pairs
    )
    assert (result.summary["modules"], result.summary["modularity"]) == (0, None)
    assert result.nodes["module"].null_count() == result.nodes.height == 75
    assert result.enrichment.schema == pl.Schema(ENRICHMENT_COLUMNS)


def test_very_large_graphs_are_sampled_and_say_so(network, monkeypatch):
    exact = analyse_graph(network).nodes
    monkeypatch.setattr(analyse, "EXACT_WORK", 600_000)
    result = analyse_graph(network)
    assert "is estimated from" in result.summary["notes"][0]
    assert 0.95 < pl.select(pl.corr(exact["rank"], result.nodes["rank"])).item() < 1


@pytest.mark.parametrize("method", ["leiden", "greedy"])
@pytest.mark.parametrize("stage", ["Finding modules", "Resampling modules and ranks", "Centrality"])
def test_each_stage_can_be_cancelled(network, method, stage):
    def cancel(name, done):
        if name == stage:
            raise CancelledError

    with pytest.raises(CancelledError):
        analyse_graph(network, options=GraphOptions(modules=method), progress=cancel)
