import numpy as np
import polars as pl
import pytest
from scipy import stats

from splicewire.stats.enrichment import enrich, hypergeometric_tail


@pytest.mark.parametrize("total", [1, 30, 20_000])
def test_tail_matches_scipy(total):
    random = np.random.default_rng(total)
    first, second = random.integers(total + 1, size=(2, 200))
    overlap = random.integers(np.minimum(first, second) + 2)
    expected = stats.hypergeom.sf(overlap - 1, total, first, second)
    np.testing.assert_allclose(
        hypergeometric_tail(overlap, first, second, total), expected, rtol=1e-7, atol=1e-250
    )


def test_matches_fisher_corrected_across_groups_and_terms():
    random = np.random.default_rng(0)
    genes = [f"G{number}" for number in range(300)]
    terms = {f"T{number}": set(random.choice(genes, 12).tolist()) for number in range(30)}
    groups = {1: terms["T0"] | {"G1", "G2"}, 2: set(genes[100:130])}

    def long(sets, key):
        return pl.DataFrame(
            [(name, gene) for name in sets for gene in [*sets[name], "outside"] * 2],
            [key, "gene"],
            orient="row",
        )

    expected = {}
    for group, chosen in groups.items():
        for term, members in terms.items():
            cells = [
                [len(chosen & members), len(chosen - members)],
                [len(members - chosen), 300 - len(chosen | members)],
            ]
            expected[group, term] = stats.fisher_exact(cells, alternative="greater").pvalue
    q = dict(zip(expected, stats.false_discovery_control(list(expected.values())), strict=True))
    table = enrich(long(groups, "group"), genes, long(terms, "term"))
    pairs = table.select("group", "term").rows()
    assert pairs[0] == (1, "T0")
    assert table["genes"][0] == ", ".join(sorted(terms["T0"]))
    np.testing.assert_allclose(
        table.select("p", "q").to_numpy(), [(expected[pair], q[pair]) for pair in pairs]
    )


def test_random_genes_show_no_enrichment(data):
    from benchmarks.graph import random_lists

    assert list(random_lists(5)) == [(5, 0)]
