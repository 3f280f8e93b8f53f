import os
import shutil
import subprocess
import sys

import pytest

from splicewire.formats.folder import Folder


def page(folder):
    return (folder / "report.html").read_bytes()


def test_the_same_results_give_the_same_bytes_and_a_complete_folder(whole, tmp_path):
    settings = {**os.environ, "PYTHONHASHSEED": "7", "POLARS_MAX_THREADS": "1"}
    subprocess.run(
        [sys.executable, "-m", "splicewire", "report", whole, "-o", tmp_path], env=settings, check=True
    )
    assert page(tmp_path) == page(whole)
    assert Folder(tmp_path).sections == Folder(whole).sections
    assert (tmp_path / "edges.tsv").read_bytes() == (whole / "edges.tsv").read_bytes()


def test_steps_in_folders_of_their_own_are_merged(cli, study, tables, tmp_path):
    quantify, network, graph, validate = folders = [tmp_path / name for name in "qngv"]
    assert (
        cli("quantify", "--samples", study / "samples.csv", "--gtf", study / "annotation.gtf", "-o", quantify)
        == 0
    )
    assert cli("network", *tables, "-o", network) == 0
    assert cli("graph", "--network", network, "-o", graph) == 0
    assert cli("validate", "--network", network, "-o", validate) == 0

    assert cli("report", *folders[::-1], "-o", tmp_path / "all") == 0
    assert list(Folder(tmp_path / "all").sections) == ["quantify", "network", "graph", "validate", "report"]
    first = page(tmp_path / "all")
    assert cli("report", tmp_path / "all") == 0
    assert cli("report", network, quantify, graph, validate) == 0
    assert page(network) == page(tmp_path / "all") == first
    assert list(Folder(network).sections) == ["network", "report"]


def test_a_quantification_that_the_network_was_not_fitted_on_is_left_out(cli, study, tables, tmp_path):
    files = ["--samples", study / "samples.csv", "--gtf", study / "annotation.gtf"]
    assert cli("quantify", *files, "--min-reads", 60, "-o", tmp_path) == 0
    assert cli("network", *tables, "-o", tmp_path) == 0
    assert cli("report", tmp_path) == 0
    assert b"fitted on other PSI values" in page(tmp_path)
    assert b"Junction reads" not in page(tmp_path)
    assert Folder(tmp_path).sections["report"]["steps"] == ["network"]


def test_two_networks_are_refused(cli, whole, tables, tmp_path, capsys):
    assert cli("network", *tables, "--preset", "paper", "-o", tmp_path) == 0
    assert cli("report", tmp_path, whole) == 1
    assert "different results of `splicewire network`" in capsys.readouterr().err
    assert not (tmp_path / "report.html").exists()


@pytest.mark.parametrize("name", ["absent", "."])
def test_a_folder_without_results_is_refused(cli, tmp_path, capsys, name):
    assert cli("report", tmp_path / name) == 1
    assert "holds no result to report" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_lost_file_leaves_the_earlier_report(cli, whole, tmp_path, capsys):
    folder = shutil.copytree(whole, tmp_path / "copy")
    (folder / "modules.tsv").unlink()
    assert cli("report", folder) == 1
    assert "modules.tsv" in capsys.readouterr().err
    assert page(folder) == page(whole)
