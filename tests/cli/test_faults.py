"""The command as a real process, while things go wrong around it."""

import resource
import signal
import subprocess
import sys

import pytest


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


def test_too_many_regulators_are_refused(cli, tmp_path, capsys):
    rows = [
        ["name", *"abcdefgh"],
        *([f"g{row}", *(str((row * column) % 7 / 7) for column in range(1, 9))] for row in range(3001)),
    ]
    (tmp_path / "table.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    assert (
        cli(
            "network",
            "--psi",
            tmp_path / "table.tsv",
            "--expression",
            tmp_path / "table.tsv",
            "-o",
            tmp_path / "out",
        )
        == 1
    )
    assert "the limit is 3,000" in capsys.readouterr().err
