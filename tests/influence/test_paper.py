"""The published method, against plain least squares."""

import numpy as np
import pytest

from benchmarks.influence import PAPER, average_precision, square
from splicewire import InfluenceOptions, InputError, infer_influence
from splicewire.influence.paper import draw_subnetworks
from splicewire.simulate.influence import as_courses, simulate_linear, simulate_noise


def test_each_entry_is_the_mean_and_sd_over_its_subnetworks():
    courses = simulate_linear(20).courses
    result = infer_influence(courses, InfluenceOptions(preset="paper", draws=40, seed=5))
    before, after = courses.expression.values.reshape(20, 33, 2).T
    estimates = []
    for groups in draw_subnetworks(20, 12, 40, np.random.default_rng(5)):
        estimates.append(np.full((20, 20), np.nan))
        estimates[-1][np.ix_(groups, groups)] = np.linalg.lstsq(before[:, groups], after[:, groups])[0].T
    mean, sd = np.nanmean(estimates, axis=0), np.nanstd(estimates, axis=0, ddof=1)
    assert square(result, "influence") == pytest.approx(mean)
    assert square(result, "sd") == pytest.approx(sd)
    assert (square(result, "kept") == (abs(mean) / sd > 2)).all()


@pytest.mark.parametrize(("count", "size", "wanted"), [(72, 12, 600), (72, 12, 1), (13, 12, 1), (9, 2, 3)])
def test_every_pair_is_drawn_four_times(count, size, wanted):
    member = np.eye(count)[draw_subnetworks(count, size, wanted, np.random.default_rng(0))].sum(axis=1)
    assert member.max() == 1 and (member.T @ member).min() >= 4


def test_twelve_groups_are_solved_at_once():
    case = simulate_linear(12, noise=0)
    result = infer_influence(case.courses, PAPER)
    truth = case.truth + 0.3 * np.eye(12)
    assert square(result, "influence") == pytest.approx(truth, abs=1e-9)
    assert (square(result, "kept") == (truth != 0)).all()


def test_a_planted_system_converges():
    case = simulate_linear()
    result = infer_influence(case.courses, PAPER)
    assert average_precision(square(result, "score"), case.truth) > 0.7
    for added in ("draws", "observations"):
        curve = result.convergence.filter(added=added)["correlation"]
        assert curve[0] < 0.7 < 0.9 < curve[-2]
    network = result.summary["networks"][0]
    assert network["agreement"] < network["agreement_of_kept"]
    assert network["mean_size_of_kept"] > 3 * network["mean_size_of_dropped"]
    assert result.sparseness.filter(threshold=2)["influences"].item() == network["kept"]


def test_the_rule_keeps_a_quarter_of_noise_and_the_result_warns_of_it():
    result = infer_influence(simulate_noise(), PAPER)
    assert 1100 < result.influences["kept"].sum() < 1400
    assert "does not control" in result.summary["notes"][-1]


def test_each_interval_has_its_matrix():
    values = np.random.default_rng(0).normal(size=(5, 4, 6))
    courses = as_courses(values, np.array([0, 0.1, 0.2, 0.3, 0.5, 0.7]))
    assert infer_influence(courses, PAPER).influences["lag"].unique().sort().to_list() == [0.1, 0.2]
    chosen = infer_influence(courses, InfluenceOptions(preset="paper", lags=(0.2, 0.7)))
    assert [(one["lag"], one["observations"]) for one in chosen.summary["networks"]] == [(0.2, 16)]
    assert any('"0.7"' in note for note in chosen.summary["notes"])


def test_too_few_observations_are_refused():
    with pytest.raises(InputError, match=r"needs 13 pairs.*has 10"):
        infer_influence(simulate_noise(20, 10), PAPER)
