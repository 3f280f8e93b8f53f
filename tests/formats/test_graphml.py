import igraph
import networkx as nx
import polars as pl
import pytest

from splicewire.formats.graphml import write_graphml


@pytest.mark.parametrize("directed", [False, True])
def test_two_readers_get_names_and_typed_values_back(tmp_path, directed):
    names = ['<b>&"x"]]>', "tab\tand\nline", "bell\x07", "é"]
    nodes = pl.DataFrame(
        {
            "node": names,
            "module": [1, None, 2, 2],
            "core": [True, False, True, True],
            "stability": [0.5, float("nan"), 1e-9, None],
        }
    )
    edges = pl.DataFrame({"source": names[:2], "target": names[1:3], "stability": [-0.25, None]})
    write_graphml(nodes, edges, tmp_path / "a.graphml", directed=directed)
    graph = nx.read_graphml(tmp_path / "a.graphml")
    assert list(graph) == [*names[:2], "bell\u2407", "é"]
    assert graph.nodes[names[0]] == {"name": names[0], "module": 1, "core": True, "stability": 0.5}
    assert graph.nodes[names[1]] == {"name": names[1], "core": False}
    assert graph.edges[names[0], names[1]] == {"stability": -0.25}
    other = igraph.Graph.Read_GraphML(str(tmp_path / "a.graphml"))
    assert (other.vs["name"], other.ecount()) == (list(graph), 2)
    assert other.is_directed() == graph.is_directed() == directed


def test_no_nodes(tmp_path):
    edges = pl.DataFrame(schema={"source": pl.String, "target": pl.String})
    write_graphml(edges.select(node="source"), edges, tmp_path / "a.graphml")
    assert len(nx.read_graphml(tmp_path / "a.graphml")) == 0
