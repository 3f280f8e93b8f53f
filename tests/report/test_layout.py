import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from splicewire.report.layout import lay_out


def laid_out(modules, pairs):
    nodes = pl.DataFrame(
        {"node": map(str, range(len(modules))), "module": pl.Series(modules, dtype=pl.Int64)}
    )
    return lay_out(
        nodes, pl.DataFrame(pairs, {"source": pl.Int64, "target": pl.Int64}, orient="row").cast(pl.String)
    )


@given(
    st.lists(st.none() | st.integers(1, 6) | st.integers(1, 40), min_size=2, max_size=150), st.integers(0, 99)
)
def test_every_linked_node_has_a_place_of_its_own_in_its_disc(modules, seed):
    random = np.random.default_rng(seed)
    pairs = [random.choice(len(modules), 2, replace=False).tolist() for _ in modules]
    layout = laid_out(modules, pairs)
    assert set(layout.nodes["node"]) == {str(end) for pair in pairs for end in pair}
    assert pdist(layout.nodes["x", "y"].to_numpy()).min() > 1.5
    placed = layout.nodes.join(layout.discs, "group", suffix="_disc")
    assert (np.hypot(placed["x"] - placed["x_disc"], placed["y"] - placed["y_disc"]) < placed["radius"]).all()


def test_neighbours_lie_close_together():
    members = np.random.default_rng(0).permutation(300).reshape(6, 50).tolist()
    pairs = [(hub, leaf) for hub, *leaves in members for leaf in leaves]
    places = laid_out([1] * 300, pairs).nodes["x", "y"].to_numpy()
    lengths = [np.linalg.norm(places[hub] - places[leaf]) for hub, leaf in pairs]
    assert np.mean(lengths) < 0.55 * pdist(places).mean()
