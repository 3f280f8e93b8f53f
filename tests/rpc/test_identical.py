"""Function, command and service give the same results."""

from contextlib import ExitStack
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from threadpoolctl import threadpool_limits

import splicewire
from benchmarks.services import covariance, serving
from splicewire import Matrix, NetworkOptions, Study
from splicewire.formats.folder import Folder
from splicewire.formats.study import read_study
from splicewire.simulate.influence import simulate_linear
from splicewire.simulate.targets import simulate_targets


@pytest.fixture(autouse=True)
def blas_as_in_the_command():
    with threadpool_limits(1, "blas"):
        yield


def both(client, operation, *inputs):
    """The service's result, once it has proved to be the function's, types included."""
    local, remote = (getattr(way, operation)(*inputs) for way in (splicewire, client))
    for item in fields(local):
        first, second = getattr(local, item.name), getattr(remote, item.name)
        if isinstance(first, pl.DataFrame):
            assert first.schema == second.schema and first.equals(second), item.name
        elif isinstance(first, Matrix):
            assert first.values.dtype == second.values.dtype and first == second, item.name
        else:
            assert first == second, item.name
    return remote


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def foreign(name):
    return f"{name}-é试🧬"


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_network_graph_and_validation_with_nan_and_foreign_names(client, simulated, preset):
    psi, expression = (
        Matrix(one.values.copy(), *([*map(foreign, names)] for names in (one.rows, one.columns, one.genes)))
        for one in (simulated.psi, simulated.expression)
    )
    psi.values[::3, ::7] = np.nan
    study = Study(psi, expression, [*map(foreign, simulated.regulators)])
    knockdowns = simulated.knockdowns.with_columns(pl.col("regulator", "event") + foreign(""))
    sets = pd.DataFrame({"term": "t", "name": "β", "gene": psi.genes[:40]})

    network = both(client, "fit_network", study, NetworkOptions(preset=preset, seed=3))
    assert network.edges.height > 10 and network.imputed.values.any()
    assert both(client, "analyse_graph", network, sets).modules.height
    assert both(client, "validate", network, knockdowns).checks.height


def test_an_empty_network_from_bare_arrays(client):
    random = np.random.default_rng(0)
    network = both(client, "fit_network", Study(random.random((30, 40)), 5 + random.random((5, 40))))
    assert network.edges.is_empty() and network.nodes.height
    assert both(client, "analyse_graph", network).modules.is_empty()


def test_targets_and_influence(client):
    targets = both(
        client, "find_targets", simulate_targets(400).evidence(), splicewire.TargetsOptions(folds=2)
    )
    assert targets.targets["p_none"].min() < 0.1
    options = splicewire.InfluenceOptions(groups="none", permutations=5)
    assert both(client, "infer_influence", simulate_linear(10).courses, options).influences["kept"].any()


def test_the_solver_with_a_frame_a_penalty_matrix_and_a_start(client):
    matrix = covariance(60)
    penalties = np.where(np.eye(60), 0.1, 0.5)
    start = splicewire.graphical_lasso(matrix, 0.6)
    local, remote = (
        way.graphical_lasso(pd.DataFrame(matrix), penalties, tolerance=1e-6, start=start)
        for way in (splicewire, client)
    )
    assert local.edges > 20 and (local.precision != remote.precision).nnz == 0
    assert vars(replace(local, precision=None)) == vars(replace(remote, precision=None))


def test_a_matrix_of_500_megabytes(client):
    matrix = np.kron(np.eye(198), covariance(40))
    assert matrix.nbytes > 500e6
    local, remote = (way.graphical_lasso(matrix, 0.5) for way in (splicewire, client))
    assert local.edges > 1000 and (local.precision != remote.precision).nnz == 0


def test_errors_are_the_functions(client):
    caught = []
    for way in (splicewire, client):
        with pytest.raises(splicewire.InputError) as error:
            way.fit_network(Study(np.full((3, 2), 0.5), np.ones((3, 2))))
        caught.append((type(error.value), str(error.value)))
    assert caught[0] == caught[1]


def test_the_command_writes_the_functions_result_by_every_route(cli, server, files, tmp_path):
    tables = {"--psi": "psi.tsv", "--expression": "expression.tsv", "--regulators": "regulators.txt"}
    words = [f"{flag}={files / name}" for flag, name in tables.items()]
    routes = {"local": [], "embedded": ["--server=embedded"], "remote": ["--server", server.address]}
    for name, route in routes.items():
        assert cli("network", *words, *route, "-o", tmp_path / name) == 0
    assert contents(tmp_path / "local") == contents(tmp_path / "embedded") == contents(tmp_path / "remote")
    fitted = splicewire.fit_network(read_study(*(files / name for name in tables.values())))
    written = Folder(tmp_path / "remote").load("network", splicewire.Network).edges
    assert fitted.edges.height and written["source", "target"].equals(fitted.edges["source", "target"])
    assert written["partial_correlation"].to_list() == pytest.approx(
        fitted.edges["partial_correlation"].to_list(), abs=1e-4
    )


def test_four_processes_take_a_study_from_counts_to_validation(cli, tmp_path):
    study = tmp_path / "study"
    assert (
        cli("simulate", "--kind=junctions", "--events=150", "--regulators=16", "--modules=3", "-o", study)
        == 0
    )
    inputs = {"samples": "samples.csv", "gtf": "annotation.gtf", "regulators": "regulators.txt",
              "knockdowns": "knockdowns.tsv"}  # fmt: skip
    words = [f"--{flag}={study / name}" for flag, name in inputs.items()]
    calls = {"quantify": "Quantify", "network": "FitNetwork", "graph": "AnalyseGraph", "validate": "Validate"}
    with ExitStack() as stack:
        servers = {name: stack.enter_context(serving(name)) for name in calls}
        addresses = [f"--server={name}={server.address}" for name, server in servers.items()]
        assert cli("run", *words, *addresses, "-o", tmp_path / "remote") == 0
        for name, method in calls.items():
            assert [line.split()[1:3] for line in servers[name].log.read_text().splitlines()[1:]] == [
                [method, "OK"]
            ]
        with (
            splicewire.Client(servers["graph"].address) as wrong,
            pytest.raises(splicewire.InputError, match="not host"),
        ):
            wrong.graphical_lasso([[1]], 1)
    assert cli("run", *words, "-o", tmp_path / "local") == 0
    local, remote = contents(tmp_path / "local"), contents(tmp_path / "remote")
    assert [name for name in local | remote if local.get(name) != remote.get(name)] == []
    assert local["validation.tsv"].count(b"\n") > 1
