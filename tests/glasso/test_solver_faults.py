"""Bad input, limits and cancellation."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array

from benchmarks.solver import as_matrices, simulated
from splicewire.errors import CancelledError, ConvergenceError, InputError, LimitError, OptionError
from splicewire.glasso.solver import (
    MAX_NODES,
    PairPenalty,
    blocks,
    graphical_lasso,
    lasso_from_profiles,
    problem,
)
from splicewire.glasso.solver.certificate import is_positive_definite
from splicewire.glasso.solver.control import Control


@pytest.mark.parametrize("at", [(3, 290), (290, 3), (299, 298)])
@pytest.mark.parametrize(
    ("which", "value", "message"),
    [
        (0, np.nan, "covariance between .* finite"),
        (0, -np.inf, "covariance between .* finite"),
        (0, 0.123, "covariance between .* symmetric"),
        (1, np.nan, "penalty between .* finite"),
        (1, np.inf, "penalty between .* finite"),
        (1, -0.1, "penalty between .* negative"),
        (1, 0.7, "penalty between .* symmetric"),
    ],
)
def test_one_bad_entry_is_named(at, which, value, message):
    matrices = as_matrices(*simulated(300, 20))
    matrices[which][at] = value
    with pytest.raises(InputError, match=message) as caught:
        graphical_lasso(*matrices)
    assert all(str(node) in str(caught.value) for node in at)


@pytest.mark.parametrize(
    ("covariance", "penalty", "message"),
    [
        (np.ones((2, 3)), 0.1, "square"),
        (np.ones((0, 0)), 0.1, "no nodes"),
        ([["a"]], 0.1, "real numbers"),
        ([[1j]], 0.1, "real numbers"),
        (np.eye(2), -1, "not negative"),
        (np.eye(2), np.nan, "finite"),
        (np.eye(2), [0.1, 0.1], "shape"),
        (np.diag([1, np.nan]), 0.1, "Node 1 .* missing"),
        (np.diag([1, -1]), 0.1, "negative variance"),
        (np.diag([1, 0]), 0, "no variance"),
    ],
)
def test_unusable_matrices(covariance, penalty, message):
    with pytest.raises(InputError, match=message):
        graphical_lasso(covariance, penalty)


@pytest.mark.parametrize(
    "fault",
    [
        {"kinds": np.full(30, 2)},
        {"kinds": np.zeros(29, int)},
        {"between": np.array([[0.5, 0.4], [0.3, 0.5]])},
        {"between": np.full((2, 2), np.nan)},
        {"diagonal": np.full(30, -1.0)},
        {"pairs": ([1], [30], [0.1])},
        {"pairs": ([1], [1], [0.1])},
        {"pairs": ([1], [2], [-0.1])},
    ],
)
def test_unusable_pair_penalties(fault):
    profiles, penalty = simulated(30, 10)
    with pytest.raises(InputError):
        lasso_from_profiles(profiles, replace(penalty, **fault))


def test_missing_profiles_and_bad_options():
    profiles, penalty = simulated(30, 10)
    with pytest.raises(OptionError, match="tolerance"):
        lasso_from_profiles(profiles, penalty, tolerance=0)
    for start in np.eye(3), -np.eye(30), "yes":
        with pytest.raises(InputError, match="start"):
            lasso_from_profiles(profiles, penalty, start=start)
    profiles[7, 2] = np.nan
    with pytest.raises(InputError, match="Node 7"):
        lasso_from_profiles(profiles, penalty)


def ring(nodes, covariance):
    neighbours = np.roll(np.eye(nodes), 1, axis=0)
    return np.eye(nodes) + covariance * (neighbours + neighbours.T)


@pytest.mark.parametrize(
    ("covariance", "penalty"),
    [
        ([[1, 2], [2, 1]], 0.1),
        (ring(3, -0.9), 0.05),
        (ring(200, 0.9), 0.01),
        (as_matrices(*simulated(40, 10))[0], 0),
    ],
)
def test_a_problem_with_no_optimum_is_an_error(covariance, penalty):
    with pytest.raises(ConvergenceError, match="Raise the penalty"):
        graphical_lasso(covariance, penalty)


def test_one_slightly_negative_eigenvalue_is_found():
    assert is_positive_definite(csr_array(ring(100, 0.4999)), Control(1))
    assert not is_positive_definite(csr_array(ring(100, 0.5001)), Control(1))


def test_limits(monkeypatch):
    nodes = MAX_NODES + 1
    with pytest.raises(LimitError, match="60,001 nodes"):
        graphical_lasso(np.broadcast_to(np.float32(1), (nodes, nodes)), 0.5)
    with pytest.raises(LimitError, match="60,001 nodes"):
        lasso_from_profiles(np.ones((nodes, 2)), PairPenalty(np.zeros(nodes, int), np.eye(1), np.ones(nodes)))
    monkeypatch.setattr(blocks, "MAX_BLOCK", 100)
    with pytest.raises(LimitError, match="one connected block"):
        lasso_from_profiles(*simulated(500, 12))
    monkeypatch.setattr(problem, "MAX_PAIRS", 100)
    with pytest.raises(LimitError, match="pairs"):
        lasso_from_profiles(*simulated(500, 12))


def test_progress_rises_to_one():
    shares = []
    lasso_from_profiles(*simulated(1500, 28), progress=lambda stage, done: shares.append(done))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_cancelling_ends_a_long_fit_and_its_threads():
    def cancel(stage, done):
        if done > 0:
            assert done < 1
            raise CancelledError("enough")

    threads = threading.active_count()
    with pytest.raises(CancelledError, match="enough"):
        lasso_from_profiles(*simulated(2500, 30, penalties=(0.01, 0.01)), progress=cancel)
    assert threading.active_count() <= threads
