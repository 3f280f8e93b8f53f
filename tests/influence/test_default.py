"""The default method, on courses whose influences are known."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from benchmarks.influence import average_precision, between, dream4, precision_and_recall, square
from splicewire import InfluenceOptions, infer_influence
from splicewire.simulate.influence import as_courses, simulate_kinetics, simulate_linear, simulate_noise

QUICK = InfluenceOptions(permutations=5, threads=1)


def kept(courses, options=QUICK):
    return infer_influence(courses, options).summary["networks"][0]["kept"]


def test_a_planted_system_is_recovered_from_33_perturbations():
    case = simulate_linear(72, 33, 2, seed=1)
    result = infer_influence(case.courses)
    precision, recall = precision_and_recall(result, case.truth)
    assert precision > 0.95 and recall > 0.85
    assert np.corrcoef(between(square(result, "influence")), between(case.truth))[0, 1] > 0.95
    curve = result.convergence["correlation"]
    assert curve[0] < 0.5 and curve[-2] > 0.8


def test_influences_and_their_errors_are_in_the_units_of_the_data():
    case = simulate_linear(20, 100, 3, seed=2)
    units = np.geomspace(0.1, 10, 20)[:, None]
    expression = replace(case.courses.expression, values=case.courses.expression.values * units)
    result = infer_influence(replace(case.courses, expression=expression), QUICK)
    truth = (case.truth + 0.3 * np.eye(20)) * units / units.T
    errors = ((square(result, "influence") - truth) / square(result, "sd"))[truth != 0]
    assert 0.7 < np.sqrt((errors**2).mean()) < 1.5


def test_scores_rank_every_pair_without_ties():
    result = infer_influence(simulate_linear(30, 60, 3, noise=0.01).courses, QUICK)
    scores = between(square(result, "score"))
    assert result.influences.height == 900 and (scores > 0).all() and len(set(scores)) == len(scores)
    assert not np.diag(square(result, "kept")).any()


@pytest.mark.parametrize(
    ("series", "points", "memory"), [(33, 2, 0), (10, 11, 0.9), (3, 12, 1), (1, 30, 0.9)]
)
def test_noise_gives_no_network_and_says_so(series, points, memory):
    result = infer_influence(simulate_noise(72, series, points, memory=memory), InfluenceOptions(threads=1))
    assert not result.influences["kept"].any()
    assert any("support no influence" in note for note in result.summary["notes"])


@pytest.mark.parametrize("series", [1, 3, 8])
def test_a_course_that_all_series_share_is_no_influence(series):
    random = np.random.default_rng(0)
    waves = np.cos(np.pi * np.outer([1, 2, 3], np.linspace(0, 1, 14)))
    values = random.normal(size=(40, 1, 3)) @ waves + 0.2 * random.normal(size=(40, series, 14))
    assert kept(as_courses(values, np.arange(14))) <= 2


def test_batches_are_regressed_out():
    random = np.random.default_rng(0)
    case, batch = simulate_linear(30, 33, 3), random.integers(3, size=99)
    case.courses.expression.values[:] += 3 * random.normal(size=(30, 3))[:, batch]
    named = replace(case.courses, samples=case.courses.samples.with_columns(batch=batch.astype(str)))
    assert min(precision_and_recall(infer_influence(case.courses, QUICK), case.truth)) < 0.5
    assert min(precision_and_recall(infer_influence(named, QUICK), case.truth)) > 0.95


@pytest.mark.parametrize("factors", [1, 2])
def test_noise_that_all_groups_share_in_a_sample_is_no_influence(factors):
    random = np.random.default_rng(50)
    courses = simulate_noise(72, 10, 11, memory=0.9)
    courses.expression.values[:] += random.normal(size=(72, factors)) @ random.normal(size=(factors, 110))
    assert kept(courses) == 0


def test_missing_values_cost_little():
    case = simulate_linear(30, 33, 4, seed=3)
    values = case.courses.expression.values
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    assert min(precision_and_recall(infer_influence(case.courses, QUICK), case.truth)) > 0.9


def test_unequal_steps_give_the_transition_matrix_of_the_typical_one():
    random = np.random.default_rng(0)
    drive = np.zeros((12, 12))
    drive[np.arange(6, 12), np.arange(6)] = [0.3, -0.3] * 3
    tick = np.eye(12) + 0.05 * (drive - 0.3 * np.eye(12))
    states = [random.normal(size=(12, 60))]
    for _ in range(200):
        states.append(tick @ states[-1] + 0.05 * random.normal(size=(12, 60)))
    ticks = np.array([0, 4, 10, 30, 50, 70, 120, 200])
    result = infer_influence(as_courses(np.stack(states, axis=2)[:, :, ticks], ticks * 0.05), QUICK)
    assert result.influences["lag"].unique().to_list() == [1.0]
    assert precision_and_recall(result, drive) == (1, 1)
    # The model holds sources still within a step, but these fade, so effects of 0.22 come out smaller.
    assert square(result, "influence") == pytest.approx(np.linalg.matrix_power(tick, 20), abs=0.08)


def test_replicates_are_averaged_and_not_counted_as_observations():
    courses = simulate_linear(10, 20, 3).courses
    table, noise = courses.expression, np.random.default_rng(0).normal(size=(10, 60))
    twice = replace(
        courses,
        expression=replace(
            table,
            values=np.hstack([table.values + noise, table.values - noise]),
            columns=(*table.columns, *(f"{name}b" for name in table.columns)),
        ),
        samples=pl.concat([courses.samples, courses.samples.with_columns(pl.col("sample") + "b")]),
    )
    first, second = (infer_influence(one, QUICK) for one in (courses, twice))
    assert second.summary["networks"][0]["observations"] == 40
    assert square(second, "influence") == pytest.approx(square(first, "influence"), abs=1e-4)


def test_kinetics_with_hidden_proteins_and_pushes():
    case = simulate_kinetics(seed=7)
    result = infer_influence(case.courses, QUICK)
    assert result.summary["networks"][0]["square_root"]
    assert average_precision(square(result, "score"), case.truth) > 10 * (case.truth != 0).mean()
    right = square(result, "kept") & (case.truth != 0)
    assert right.sum() > 10
    assert (np.sign(square(result, "influence")) == np.sign(case.truth))[right].all()


def test_dream4(data):
    cases = [dream4(data, number) for number in (1, 2, 3)]
    found = [
        average_precision(square(infer_influence(one.courses, QUICK), "score"), one.truth) for one in cases
    ]
    assert np.mean(found) >= 0.26
