"""The command as a real process, while things go wrong around it."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import splicewire


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture(scope="module")
def command(cli, tmp_path_factory):
    study = tmp_path_factory.mktemp("study")
    assert cli("simulate", "-o", study, "--events", 300, "--regulators", 20, "--series", 0) == 0
    return [
        "run",
        *(f"--{name}={study / name}.tsv" for name in ("psi", "expression")),
        f"--regulators={study}/regulators.txt",
    ]


@pytest.fixture
def folder(cli, command, tmp_path):
    """It holds an earlier result, and a file of the user's."""
    assert cli(*command, "--preset", "paper", "-o", tmp_path) == 0
    (tmp_path / "mine.txt").write_text("mine")
    return tmp_path


def launch(*words, **settings):
    words = [sys.executable, "-m", "splicewire", *map(str, words)]
    return subprocess.Popen(words, stderr=subprocess.PIPE, text=True, **settings)


@pytest.mark.parametrize(
    ("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_a_signal_leaves_the_earlier_result(cli, command, folder, sent, code):
    before = contents(folder)
    with launch(
        *command, "-o", folder, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        # By now the new network's files have been written, but not committed.
        assert any(line.startswith("Finding modules") for line in process.stderr)
        process.send_signal(sent)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == code
    assert contents(folder) == before
    assert cli("report", folder) == 0
    assert not [path for path in folder.iterdir() if path.is_dir()]


@pytest.mark.parametrize("room", [20_000, 1_000_000])
def test_running_out_of_room_leaves_the_earlier_result(command, folder, room):
    before = contents(folder)
    with launch(
        *command, "-o", folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    ) as process:
        last = process.stderr.read().splitlines()[-1]
    assert (process.returncode, "File too large" in last, "fault" in last) == (1, True, False)
    assert contents(folder) == before
    assert len(list(folder.iterdir())) == len(before)


def test_an_install_that_can_write_no_cache_still_runs(command, tmp_path):
    package = shutil.copytree(
        Path(splicewire.__file__).parent,
        tmp_path / "splicewire",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    # A file where a folder is needed stops even root.
    for folder in [package, *(path for path in package.rglob("*") if path.is_dir())]:
        (folder / "__pycache__").touch()
    nowhere = str(package / "__pycache__")
    settings = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    settings |= {"PYTHONPATH": str(tmp_path), "HOME": nowhere, "XDG_CACHE_HOME": nowhere}
    with launch(*command, "--preset=paper", "-o", tmp_path / "out", env=settings) as process:
        assert "Compiling; set NUMBA_CACHE_DIR" in process.stderr.read()
    assert process.returncode == 0
    assert (tmp_path / "out/report.html").exists()


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize(
    ("events", "genes", "samples", "limit"),
    [(20, 3001, 8, "3,000"), (90_000, 5, 12, "60,000"), (20, 5, 5001, "5,000")],
    ids=["regulators", "nodes", "samples"],
)
def test_a_study_past_a_limit_is_refused_within_a_gigabyte(tmp_path, preset, events, genes, samples, limit):
    random = np.random.default_rng(0)
    for name, count in ("psi", events), ("expression", genes):
        values = random.random((count, samples)).round(2) * (1 if name == "psi" else 100)
        values[:, 0][::2] = np.nan
        pl.DataFrame(values).insert_column(
            0, pl.Series("name", [f"{name}{row}" for row in range(count)])
        ).write_csv(tmp_path / name)
    with launch(
        *("network", f"--psi={tmp_path}/psi", f"--expression={tmp_path}/expression", f"--preset={preset}"),
        *("--threads=2", "-o", tmp_path / "out"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30)),
    ) as process:
        messages = process.stderr.read()
    assert process.returncode == 1
    assert f"the limit is {limit}" in messages
    assert "Imputing" not in messages and "Permuting" not in messages
    assert not (tmp_path / "out").exists()
