import numpy as np
from scipy.stats import false_discovery_control

from splicewire.stats.fdr import benjamini_hochberg


def test_matches_scipy_around_missing_values():
    p = np.random.default_rng(0).random(200).round(2) ** 3
    p[::7] = np.nan
    q, known = benjamini_hochberg(p), ~np.isnan(p)
    np.testing.assert_allclose(q[known], false_discovery_control(p[known]))
    assert np.isnan(q[~known]).all()


def test_tests_left_out_still_count():
    expected = false_discovery_control([0.001, 0.02, 1, 1, 1])[:2]
    np.testing.assert_allclose(benjamini_hochberg([0.001, 0.02], tests=5), expected)
