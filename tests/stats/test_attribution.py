import numpy as np
import pytest

from splicewire.stats.attribution import attribute


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_one_effect_is_the_exact_posterior(random):
    x, samples = random.normal(size=(6, 20)), 20
    y = 0.6 * x[2] + random.normal(size=samples)
    result = attribute(y[None], x, effects=1, rounds=1, background=(0.0,))
    # Zellner's Bayes factor with g = n - 1, against no effect, under the first round's prior of 0.3.
    explained, g = np.corrcoef(y, x)[0, 1:] ** 2, samples - 1
    factor = (1 + g) ** ((samples - 2) / 2) / (1 + g * (1 - explained)) ** ((samples - 1) / 2)
    np.testing.assert_allclose(result.probability[0], 0.05 * factor / (0.7 + 0.05 * factor.sum()), rtol=1e-3)


def test_finds_two_effects_and_their_signs(random):
    x = random.normal(size=(50, 60))
    y = x[3] - 0.7 * x[10] + 0.3 * random.normal(size=(30, 60))
    result = attribute(y, x)
    assert (result.probability[:, [3, 10]] > 0.99).all()
    assert (np.sign(result.effect[:, [3, 10]]) == [1, -1]).all()
    assert np.delete(result.probability, [3, 10], axis=1).max() < 0.5


def test_twins_share_a_credible_set_until_a_prior_parts_them(random):
    x = random.normal(size=(20, 40))
    x[1] = x[0]
    y = x[:1] + 0.3 * random.normal(size=(1, 40))
    result = attribute(y, x)
    assert result.credible_set[0].tolist() == [1, 1] + [0] * 18
    assert result.probability[0, :2] == pytest.approx(0.5, abs=0.02)
    prior = np.ones((1, 20))
    prior[0, 1] = 20
    assert attribute(y, x, prior=prior).probability[0, 1] > 0.9


def test_noise_gets_no_regulator(random):
    assert attribute(random.normal(size=(500, 30)), random.normal(size=(80, 30))).probability.max() < 0.8


def test_own_predictor_is_adjusted_for_and_never_credited(random):
    x = random.normal(size=(10, 80))
    x[1] += x[0]
    result = attribute(2 * x[:1] + 0.5 * x[5] + 0.2 * random.normal(size=(1, 80)), x, own=np.array([0]))
    assert result.probability[0, 0] == 0
    assert np.flatnonzero(result.probability[0] > 0.5).tolist() == [5]


def test_missing_samples_count_for_nothing(random):
    x = random.normal(size=(8, 30))
    y = 0.5 * x[:1] + random.normal(size=(1, 30))
    gapped = np.where(np.arange(30) < 20, y, np.nan)
    whole = attribute(y[:, :20], x[:, :20], background=(0.0,))
    np.testing.assert_allclose(
        attribute(gapped, x, background=(0.0,)).probability, whole.probability, atol=1e-4
    )
