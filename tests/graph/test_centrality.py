import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicewire.graph.centrality import centrality
from splicewire.graph.topology import Topology


def topology(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    return Topology.of(len(graph), *np.array(graph.edges).T).connected_part()[1]


def assert_matches_igraph(graph):
    peer = igraph.Graph(graph.size, np.column_stack([graph.first, graph.second]).tolist())
    found = centrality(graph, harmonic=True)
    np.testing.assert_allclose(found.closeness, peer.harmonic_centrality(), rtol=1e-10)
    np.testing.assert_allclose(found.betweenness, peer.betweenness(), rtol=1e-10)
    np.testing.assert_allclose(found.pagerank, peer.pagerank(), rtol=1e-8)
    np.testing.assert_allclose(centrality(graph, harmonic=False).closeness, peer.closeness(normalized=False))


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(2),
        nx.path_graph(300),
        nx.star_graph(100),
        nx.complete_graph(40),
        nx.grid_2d_graph(40, 40),  # more shortest paths than 64 bits can count
        nx.barabasi_albert_graph(500, 3, seed=1),
        nx.gnm_random_graph(600, 400, seed=1),  # many components
    ],
)
def test_measures_match_igraph(graph):
    assert_matches_igraph(topology(graph))


@given(st.lists(st.tuples(st.integers(0, 70), st.integers(0, 70)), max_size=150))
def test_loops_and_repeated_edges_are_ignored(edges):
    first, second = np.array([(0, 1), *edges]).T
    graph = Topology.of(71, first, second).connected_part()[1]
    assert len(graph.first) == len({frozenset(edge) for edge in [(0, 1), *edges] if edge[0] != edge[1]})
    assert_matches_igraph(graph)


def test_nodes_alike_by_symmetry_share_a_rank():
    assert set(centrality(topology(nx.hypercube_graph(6)), harmonic=True).mean_rank()) == {32.5}


def test_sampled_sources_estimate_the_exact_measures():
    graph = topology(nx.barabasi_albert_graph(2000, 3, seed=2))
    exact = centrality(graph, harmonic=True)
    sampled = centrality(graph, harmonic=True, sources=np.random.default_rng(0).permutation(2000)[:256])
    hubs = np.argsort(exact.mean_rank())[:10]
    np.testing.assert_allclose(sampled.betweenness[hubs], exact.betweenness[hubs], rtol=0.35)
    np.testing.assert_allclose(sampled.closeness, exact.closeness, rtol=0.1)
