"""The examples of docs/services.md, run as they are written, against a real server."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import splicewire
from splicewire.formats.study import read_study
from tests.conftest import lacking

ROOT = Path(__file__).parents[2]


def example(words, server):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/services.md").read_text(), re.DOTALL)
    (block,) = (block for block in blocks if words in block)
    assert "127.0.0.1:50051" in block
    return block.replace("127.0.0.1:50051", server.address)


def shell(command, folder=None):
    direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    done = subprocess.run(
        ["sh", "-c", command], capture_output=True, text=True, cwd=folder, env=direct, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def last_message(output):
    return json.loads(output[output.rfind("\n{") + 1 :])


def test_python(server, capsys):
    exec(example("import splicewire", server))
    assert capsys.readouterr().out == "1\n"


def test_grpcurl_lists_the_services_and_checks_health(server, program):
    grpcurl = f"{program('grpcurl')} -plaintext {server.address}"
    assert shell(f"{grpcurl} describe").count("rpc ") >= 7
    assert last_message(shell(f"{grpcurl} grpc.health.v1.Health/Check")) == {"status": "SERVING"}


def test_grpcurl_runs_the_solver(server, program):
    program("grpcurl")
    cells = last_message(shell(example("GraphicalLasso", server)))["fit"]["precision"]
    precision = np.zeros((3, 3))
    precision[cells["rows"], cells["columns"]] = cells["values"]
    # For two nodes, the optimum's covariance is the data's, moved by the penalty.
    assert np.linalg.inv(precision) == pytest.approx(
        np.array([[1.3, 0.5, 0], [0.5, 1.3, 0], [0, 0, 1.3]]), abs=1e-3
    )


def test_grpcurl_fits_a_network(server, program):
    program("grpcurl")
    edges = last_message(shell(example("FitNetwork", server)))["network"]["edges"]["columns"]
    assert [column["texts"] for column in edges[:2]] == [["RBP1"], ["exon1"]]


def test_node_gets_the_functions_network_and_modules(server, program, cli, tmp_path):
    program("node")
    if not (ROOT / "examples/node/node_modules").is_dir():
        lacking("the result of `npm install` in examples/node")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    study = tmp_path / "study"
    # Large enough for several messages each way.
    assert cli("simulate", "--events", 900, "--samples", 160, "--regulators", 20, "-o", study) == 0
    printed = pl.read_csv(shell(example("fit.js", server), tmp_path).encode(), separator="\t")

    network = splicewire.fit_network(
        read_study(study / "psi.tsv", study / "expression.tsv", study / "regulators.txt")
    )
    modules = splicewire.analyse_graph(network).nodes.select("module", source="node")
    expected = network.edges.join(modules, on="source", maintain_order="left").select(printed.columns)
    assert printed.height > 100 and printed.equals(expected)
