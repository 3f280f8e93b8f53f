"""Real servers that are crowded, stopped, killed or short of memory."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import splicewire
from benchmarks.harness import SPLICEWIRE
from benchmarks.services import covariance, crowd, serving, warm
from splicewire import errors

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
SLOW = splicewire.NetworkOptions(permutations=2000, resamples=62)


def test_a_crowd_gets_right_answers_and_memory_comes_back():
    with serving("glasso") as server:
        before = warm(server)
        outcomes, _ = crowd(server, 4)
        assert outcomes["good: right"] and outcomes["killed mid-upload"]
        assert {"bad: INVALID_ARGUMENT", "bad: OUT_OF_RANGE"} <= set(outcomes)
        assert not {name for name in outcomes if name.endswith(("WRONG", "OK", "INTERNAL", "UNKNOWN"))}
        for _ in range(100):
            if server.megabytes() < before + 40:
                break
            time.sleep(0.1)
        assert server.megabytes() < before + 40
        assert all(" GraphicalLasso " in line for line in server.log.read_text().splitlines()[1:])


def test_a_server_killed_mid_call_gives_75_and_no_output(files, tmp_path):
    words = [SPLICEWIRE, "network", "--psi", files / "psi.tsv", "--expression", files / "expression.tsv"]
    words += ["--permutations=2000", "--resamples=62", "-o", tmp_path / "out"]
    with (
        serving("glasso") as server,
        subprocess.Popen([*words, "--server", server.address], stderr=subprocess.PIPE, text=True) as command,
    ):
        # The command's own stages all begin with "Reading"; any other line is the server's progress.
        assert next(line for line in command.stderr if not line.startswith("Reading")).endswith("...\n")
        server.process.kill()
        rest = command.stderr.read()
    assert command.returncode == 75 and "went away" in rest and "Traceback" not in rest
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_sigterm_lets_a_running_call_end(simulated):
    with serving("glasso") as server, splicewire.Client(server.address) as client:
        signals = [signal.SIGTERM]

        def progress(stage, done):
            if signals:
                server.process.send_signal(signals.pop())

        assert client.fit_network(simulated.study(), SLOW, progress=progress).edges.height
        assert server.process.wait(30) == 0
        assert "Stopping; calls running: 1" in server.log.read_text()
        with pytest.raises(errors.UnavailableError):
            client.check()


def test_a_server_outlives_a_call_that_needs_more_than_its_memory():
    with (
        serving("glasso", "--memory=2000", "--request-limit=100000") as server,
        splicewire.Client(server.address) as client,
    ):
        with pytest.raises(errors.LimitError, match="--memory"):
            client.graphical_lasso(np.broadcast_to(0.0, (20_000, 20_000)), 0.5)
        assert client.graphical_lasso(covariance(50), 0.5).edges


def test_embedded_works_under_a_long_temporary_folder_and_leaves_nothing(files, tmp_path):
    deep = tmp_path / ("d" * 120)
    deep.mkdir()
    words = [SPLICEWIRE, "network", "--psi", files / "psi.tsv", "--expression", files / "expression.tsv"]
    words += ["--preset=paper", "--server=embedded", "-o", tmp_path / "out"]
    done = subprocess.run(words, env=os.environ | {"TMPDIR": str(deep)}, capture_output=True, text=True)
    assert done.returncode == 0 and not list(deep.iterdir()), done.stderr
