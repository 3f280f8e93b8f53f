"""Runs that need no alignment: from junctions, from tables, and against a server."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from splicewire import __version__
from splicewire.simulate.targets import simulate_targets

ROOT = Path(__file__).parents[2]


def summary(launcher):
    return json.loads((launcher.results / "summary.json").read_text())


@pytest.fixture(scope="module")
def study(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    assert cli("simulate", "--samples", 24, "--events", 80, "--regulators", 12, "-o", folder) == 0
    return folder


@pytest.fixture
def tables(study):
    return "--psi", study / "psi.tsv", "--expression", study / "expression.tsv"


def test_junction_files_with_knockdown_samples_reach_every_step(nextflow, cli):
    launcher = nextflow("strict")
    study, results = launcher.folder / "study", launcher.results
    sizes = ("--samples", 24, "--events", 120, "--regulators", 12, "--knockdowns", 3, "--series", 2)
    assert cli("simulate", "--kind", "junctions", "--knockdown-samples", *sizes, "-o", study) == 0
    common = ("--samples", study / "samples.csv", "--regulators", study / "regulators.txt")
    launcher.run(
        *(*common, "--gtf", study / "annotation.gtf", "--novel", "false"),
        *("--influence", "genes", "--influence_groups", "4,6"),
    )
    steps = summary(launcher)
    assert steps["quantify"]["options"]["novel"] is False
    assert steps["validate"]["tested"] > 0
    assert steps["influence"]["options"]["groups"] == ["4", "6"]

    # Its own PSI table brings the read counts beside it, and so gives the same network again.
    before = (results / "regulation.tsv").read_bytes()
    launcher.run(*common, "--psi", results / "psi.tsv", "--expression", results / "expression.tsv")
    assert (results / "regulation.tsv").read_bytes() == before
    assert summary(launcher)["quantify"] == steps["quantify"]


def test_a_later_run_removes_stale_results_and_never_the_users_files(nextflow, study, tables):
    launcher = nextflow("oldest")
    launcher.results.mkdir()
    (launcher.results / "edges.tsv").write_text("mine")
    words = (*tables, "--regulators", study / "regulators.txt", "-resume")
    knockdowns = ("--knockdowns", study / "knockdowns.tsv")
    assert "holds edges.tsv" in launcher.run(*words, *knockdowns, status=1).output
    (launcher.results / "edges.tsv").rename(launcher.results / "mine.tsv")

    assert launcher.run(*words, *knockdowns).processes() == {"REPORT"}
    assert (launcher.results / "validation.tsv").exists()
    launcher.run(*words)
    assert not (launcher.results / "validation.tsv").exists()
    assert (launcher.results / "mine.tsv").read_text() == "mine"


def test_targets_run_alone_and_equal_the_command(nextflow, cli):
    launcher = nextflow("strict")
    folder = launcher.folder / "evidence"
    words = simulate_targets(600, types=["cassette"]).write(folder)
    assert cli("targets", *words, "--regulator", "Nova's 1", "-o", launcher.folder / "direct") == 0
    launcher.run(
        *("--targets_splicing", ",".join(map(str, sorted(folder.glob("*.MATS.*")))), "--targets_control", 1),
        *("--targets_clip", folder / "tags.bed", "--targets_known", folder / "known.tsv"),
        *("--fasta", folder / "genome.fa", "--targets_conservation", folder / "conservation.bw"),
        *("--targets_motif", "YCAY", "--targets_regulator", "Nova's 1"),
    )
    for name in ("targets.tsv", "priors.tsv"):
        assert (launcher.results / name).read_bytes() == (launcher.folder / "direct" / name).read_bytes()


def test_a_deployed_server_is_used_and_its_token_stays_out_of_the_logs(nextflow, cli, study, tables):
    launcher = nextflow("strict")
    secrets = launcher.folder / "secrets"
    assert cli("serve", "--make-credentials", secrets) == 0
    files = {"certificate": "server.pem", "key": "server.key", "token": "token"}
    serve = [sys.executable, "-m", "splicewire", "serve", "glasso", "--listen=127.0.0.1:0"]
    serve += [f"--{role}-file={secrets / name}" for role, name in files.items()]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split()[-1]
            run = launcher.run(
                *(*tables, "--regulators", study / "regulators.txt", "--server", f"network={address}"),
                *("--token_file", secrets / "token", "--ca_file", secrets / "ca.pem"),
            )
        finally:
            server.terminate()
        assert "FitNetwork OK" in server.stderr.read()
    token = (secrets / "token").read_bytes().strip()
    written = [path for path in launcher.folder.rglob("*") if path.is_file() and not path.is_symlink()]
    assert [path for path in written if token in path.read_bytes()] == [secrets / "token"]
    assert token.decode() not in run.output


def test_an_absent_server_is_tried_three_times(nextflow, tables):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        run = nextflow("strict").run(*tables, "--server", f"127.0.0.1:{reserved.getsockname()[1]}", status=1)
    assert run.tasks("Re-submitted") == ["NETWORK", "NETWORK"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--regulator_penalti", "0.5"], "--regulator_penalti is not a param"),
        (["--regulators", "absent.txt"], "--regulators: absent.txt does not exist"),
        (["--regulators", "$(touch made).txt"], "Nextflow cannot pass on"),
        (["--core_size", "0"], "--core-size is 0, but must be at least 1"),
    ],
)
def test_a_wrong_param_stops_the_run(nextflow, tables, words, message):
    launcher = nextflow("strict")
    run = launcher.run(*tables, *words, status=1)
    assert message in run.output
    assert run.processes() <= {"CHECK_OPTIONS"}
    assert not launcher.results.exists()


def test_a_missing_file_is_named_with_its_sample_before_any_work(nextflow, study):
    launcher = nextflow("oldest")
    (launcher.folder / "sheet.csv").write_text("sample,bam\nfirst,sheet.csv\nsecond,absent.bam\n")
    run = launcher.run("--samples", "sheet.csv", "--gtf", study / "psi.tsv", status=1)
    assert f'Sample "second": {launcher.folder}/absent.bam does not exist.' in run.output
    assert run.processes() <= {"CHECK_SHEET", "CHECK_OPTIONS"}


def test_help_lists_the_params(nextflow):
    run = nextflow("oldest").run("--help")
    assert "--regulator_penalty X" in run.output
    assert run.tasks() == []


@pytest.mark.parametrize("release", ["oldest", "newer"])  # the strict parser would fetch the clouds' plugins
@pytest.mark.parametrize(
    ("profiles", "lines"),
    [
        ("awsbatch", ["process.executor = 'awsbatch'", "aws.batch.maxSpotAttempts = 3"]),
        ("googlebatch", ["process.executor = 'google-batch'", "google.batch.maxSpotAttempts = 3"]),
        ("slurm,apptainer", ["process.executor = 'slurm'", "apptainer.enabled = true"]),
        ("docker", ["docker.enabled = true"]),
    ],
)
def test_profiles_resolve(nextflow, release, profiles, lines):
    """Never launch the cloud profiles from a test: they would look for credentials."""
    settings = nextflow(release).call("config", "-flat", "-profile", profiles, ROOT).output.splitlines()
    assert {*lines, f"process.container = 'localhost/splicewire:{__version__}'"} <= set(settings)
