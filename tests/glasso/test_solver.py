"""The solver's answers, against the optimality conditions and two other solvers."""

import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.solver import as_matrices, by_kind, optimality_error, simulated, unit_rows
from splicewire.glasso.solver import PairPenalty, graphical_lasso, lasso_from_profiles


def assert_optimal(fit, covariance, penalty, within=1e-4):
    """Also that the precision is symmetric, and that its stated error is no understatement."""
    assert (fit.precision != fit.precision.T).nnz == 0
    assert fit.precision.dtype == np.float64
    rounding = 1e-9 * covariance.max()
    assert optimality_error(fit.precision, covariance, penalty) <= fit.error + rounding
    assert fit.error <= within * (1 + 1e-9)


@pytest.fixture(scope="module")
def study():
    return simulated(1000, 28, smooth=True)


@pytest.mark.parametrize(
    "shape",
    [
        {"nodes": 1500, "samples": 28, "smooth": True},
        {"nodes": 700, "samples": 12},
        {"nodes": 600, "samples": 40, "factors": 1, "noise": 0.2},
        {"nodes": 700, "samples": 500, "penalties": (0.2, 0.3), "noise": 1.3},
    ],
)
def test_both_ways_in_reach_the_optimum(shape):
    profiles, penalty = simulated(**shape)
    matrices = as_matrices(profiles, penalty)
    for fit in graphical_lasso(*matrices), lasso_from_profiles(profiles, penalty):
        assert fit.edges > 2000
        assert_optimal(fit, *matrices)


def test_edges_match_r_glasso(rscript, tmp_path):
    covariance, penalty = as_matrices(*simulated(600, 28, smooth=True, penalties=(0.65, 0.75)))
    np.stack([covariance, penalty]).tofile(tmp_path / "in")
    script = """x <- array(readBin("in", "double", 2 * 600^2), c(600, 600, 2))
        writeBin(c(glasso::glasso(x[, , 1], x[, , 2], thr = 1e-6)$wi), "out")"""
    subprocess.run([rscript("glasso"), "-e", script], cwd=tmp_path, check=True)
    theirs = np.fromfile(tmp_path / "out").reshape(600, 600)
    fit = graphical_lasso(covariance, penalty)
    ours = fit.precision.toarray()
    assert fit.edges > 3000
    assert np.abs(ours - theirs).max() < 2e-5
    assert ((ours != 0) != (theirs != 0)).sum() <= 4


@pytest.mark.parametrize("alpha", [0.05, 0.3])
def test_matches_scikit_learn(alpha):
    from sklearn.covariance import graphical_lasso as reference

    covariance = as_matrices(*simulated(40, 200, noise=1.0))[0]
    theirs = reference(covariance, alpha, tol=1e-8, enet_tol=1e-10, max_iter=1000)[1]
    fit = graphical_lasso(covariance, alpha * (1 - np.eye(40)))
    assert fit.edges > 40
    np.testing.assert_allclose(fit.precision.toarray(), theirs, atol=5e-4)


@given(
    seed=st.integers(0, 10_000),
    nodes=st.integers(2, 140),
    samples=st.integers(3, 200),
    level=st.sampled_from([0.02, 0.1, 0.3, 0.6]),
    penalised_diagonal=st.booleans(),
    units=st.sampled_from([1e-12, 1.0, 1e4]),
)
def test_any_penalty_matrix_in_any_units(seed, nodes, samples, level, penalised_diagonal, units):
    random = np.random.default_rng(seed)
    profiles = simulated(nodes, samples, factors=3, seed=seed)[0]
    profiles[1] = profiles[0]  # singular, and sure to have an edge
    penalty = random.uniform(0.25, 0.75, (nodes, nodes)) * level
    penalty = penalty + penalty.T
    if not penalised_diagonal:
        np.fill_diagonal(penalty, 0)
    spread = random.uniform(0.3, 1, nodes)
    unit = units * np.outer(spread, spread)
    covariance, penalty = profiles @ profiles.T * unit, penalty * unit
    fit = graphical_lasso(covariance, penalty)
    assert fit.edges > 0
    assert_optimal(fit, covariance, penalty, within=min(1e-4 * units, 1e-3))


@pytest.mark.parametrize(("nodes", "samples"), [(5, 100), (60, 70), (150, 400)])
def test_no_penalty_gives_the_inverse(nodes, samples):
    covariance = as_matrices(*simulated(nodes, samples))[0]
    fit = graphical_lasso(covariance, 0)
    assert_optimal(fit, covariance, 0)
    inverse = np.linalg.inv(covariance)
    np.testing.assert_allclose(fit.precision.toarray(), inverse, atol=1e-3 * inverse.max())


def test_a_tiny_penalty_on_singular_input():
    covariance = np.corrcoef(np.random.default_rng(0).normal(size=(60, 15)))
    fit = graphical_lasso(covariance, 1e-3)
    assert fit.edges > 500
    assert_optimal(fit, covariance, 1e-3)


def test_a_loose_tolerance_takes_fewer_sweeps_and_is_still_a_bound():
    study = simulated(700, 500, penalties=(0.15, 0.25), noise=1.0)
    rough, exact = (lasso_from_profiles(*study, tolerance=tolerance) for tolerance in (0.1, 1e-4))
    assert rough.sweeps < exact.sweeps
    assert_optimal(rough, *as_matrices(*study), within=0.1)
    assert_optimal(exact, *as_matrices(*study))


def test_an_edge_can_lie_where_the_covariance_is_zero():
    covariance = np.array([[1, 0.6, 0], [0.6, 1, 0.6], [0, 0.6, 1]])
    fit = graphical_lasso(covariance, 0.1)
    assert fit.precision[0, 2] > 0.05
    assert_optimal(fit, covariance, 0.1)


def test_closed_forms():
    assert graphical_lasso([[3]], 1).precision.toarray() == [[0.25]]
    empty = graphical_lasso([[1, 0.5], [0.5, 0]], 1.0)
    assert (empty.edges, empty.error, empty.largest_block) == (0, 0, 1)
    np.testing.assert_allclose(empty.precision.diagonal(), [0.5, 1])
    pair = graphical_lasso([[1, -0.8], [-0.8, 1]], 0.3).precision.toarray()
    np.testing.assert_allclose(np.linalg.inv(pair), [[1.3, -0.5], [-0.5, 1.3]], atol=1e-6)


def test_many_small_blocks():
    random = np.random.default_rng(0)
    profiles = unit_rows(
        np.repeat(random.normal(size=(400, 300)), 4, 0) + random.normal(size=(1600, 300)) / 2
    )
    covariance = np.corrcoef(random.permutation(profiles))
    fit = graphical_lasso(covariance, 0.5)
    assert (fit.largest_block, fit.edges) == (4, 400 * 6)
    assert_optimal(fit, covariance, 0.5)


def test_single_pairs_and_forbidden_kinds():
    profiles, penalty = simulated(300, 60, penalties=(0.5, 0.6))
    between = np.array([[np.inf, 0.5], [0.5, 0.6]])
    penalty = replace(penalty, between=between)
    strong = np.argwhere(np.triu(lasso_from_profiles(profiles, penalty).precision.toarray(), 1))[:20]
    weak = np.arange(40).reshape(20, 2)
    rows, columns = np.vstack([strong, weak, weak[:, ::-1]]).T
    values = np.repeat([np.inf, 0.01, 0.4], 20)
    fit = lasso_from_profiles(profiles, replace(penalty, pairs=(rows, columns, values)))
    covariance, matrix = as_matrices(profiles, penalty)
    matrix[rows[:40], columns[:40]] = matrix[columns[:40], rows[:40]] = values[:40]
    assert_optimal(fit, covariance, np.minimum(matrix, 10))
    assert not fit.precision[rows[:20], columns[:20]].any()
    assert np.count_nonzero(fit.precision[rows[20:40], columns[20:40]]) > 15


@pytest.mark.parametrize("units", [1e-20, 30.0])
def test_profiles_in_any_units(units):
    profiles = simulated(200, 50)[0] * np.random.default_rng(0).uniform(0.5, 1, (200, 1)) * units
    penalty = PairPenalty(np.zeros(200, int), np.array([[0.3 * units**2]]), np.zeros(200))
    fit = lasso_from_profiles(profiles, penalty)
    assert fit.edges > 200
    assert_optimal(fit, *as_matrices(profiles, penalty), within=1e-4 * units**2)


def test_a_tight_tolerance_is_met(study):
    assert_optimal(lasso_from_profiles(*study, tolerance=1e-8), *as_matrices(*study), within=1e-8)


def test_threads_do_not_change_a_bit(study):
    matrices = as_matrices(*study)
    for solve, given_as in (graphical_lasso, matrices), (lasso_from_profiles, study):
        one, *others = (solve(*given_as, threads=threads) for threads in (1, 2, 5))
        assert all((fit.precision != one.precision).nnz == 0 and fit.error == one.error for fit in others)


def test_any_start_leads_to_the_optimum(study):
    covariance, penalty = as_matrices(*study)
    cold = graphical_lasso(covariance, penalty)
    nearby = graphical_lasso(covariance, penalty + 0.03)
    unrelated = lasso_from_profiles(*simulated(1000, 12, seed=5))
    for start in cold, nearby, unrelated.precision, np.eye(1000), np.ones((1000, 1000)):
        warm = graphical_lasso(covariance, penalty, start=start)
        assert_optimal(warm, covariance, penalty)
        assert abs(warm.precision - cold.precision).max() < 1e-4


@pytest.mark.parametrize(
    "convert", [pd.DataFrame, pl.DataFrame, np.asfortranarray, np.ndarray.tolist, np.float32]
)
def test_tables_and_layouts_give_the_same_fit(convert):
    covariance, penalty = as_matrices(*simulated(80, 30, penalties=(0.5, 0.6)))
    fit = graphical_lasso(convert(covariance), convert(penalty))
    assert fit.edges > 50
    assert abs(fit.precision - graphical_lasso(covariance, penalty).precision).max() < 1e-5


def test_column_order_in_memory_does_not_change_a_bit():
    covariance = np.corrcoef(simulated(200, 30)[0])  # symmetric only to rounding
    by_rows, by_columns = (graphical_lasso(order(covariance), 0.6) for order in (np.array, np.asfortranarray))
    assert by_rows.edges > 200
    assert (by_rows.precision != by_columns.precision).nnz == 0


def hub_study(seed=0):
    """A few co-expressed regulators with a hundred targets each, whose edges have much the lower penalty."""
    random = np.random.default_rng(seed)
    hubs = random.normal(size=(1, 300)) + 0.8 * random.normal(size=(12, 300))
    rows = np.vstack([hubs, hubs[random.integers(4, size=400)] + 0.8 * random.normal(size=(400, 300))])
    return unit_rows(rows), by_kind(np.arange(len(rows)) < len(hubs), 0.2, 0.58)


def test_hubs_converge_in_few_sweeps():
    study = hub_study()
    fit = lasso_from_profiles(*study, tolerance=1e-3)
    assert fit.edges > 1000 and fit.sweeps < 80
    assert optimality_error(fit.precision, *as_matrices(*study)) <= fit.error < 2e-3


def test_a_sketch_has_nearly_the_exact_edges():
    study = simulated(1000, 40)
    fit, sketch = lasso_from_profiles(*study), lasso_from_profiles(*study, tolerance=0.01, sketch=True)
    assert fit.edges > 1000
    assert sketch.sweeps < fit.sweeps and sketch.error == np.inf
    assert ((sketch.precision != 0) != (fit.precision != 0)).nnz / 2 < 0.05 * fit.edges
