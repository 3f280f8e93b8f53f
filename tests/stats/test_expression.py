import numpy as np

from splicewire.stats.expression import detect_scale, linear_expression, log_expression


def test_counts_lose_their_depth_and_the_other_scales_agree():
    random = np.random.default_rng(0)
    level, depth = random.lognormal(7, 1, (4000, 1)), np.array([0.5, 1, 2])
    counts = np.rint(level * depth)
    for table in (counts, counts + 0.25):
        assert detect_scale(table) == "counts"
        np.testing.assert_allclose(linear_expression(table), np.tile(level, 3), rtol=0.1)
    tpm = 1e6 * counts / counts.sum(axis=0)
    assert (detect_scale(tpm), detect_scale(np.log2(1 + tpm))) == ("linear", "log")
    np.testing.assert_allclose(linear_expression(log_expression(tpm)), tpm)
