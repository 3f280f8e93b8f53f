"""Folders that released versions wrote, from small simulated studies, still open whole."""

import json
import tarfile
from pathlib import Path

import pytest

from splicewire.formats.folder import FORMAT_VERSION, Folder
from splicewire.model.counts import Counts
from splicewire.model.graph import GraphAnalysis
from splicewire.model.influence import Influences
from splicewire.model.network import Network
from splicewire.model.quantification import Quantification
from splicewire.model.targets import Targets
from splicewire.model.validation import Validation

RESULTS = {
    "count": (Counts, "junctions", "junctions.tsv"),
    "quantify": (Quantification, "events", "events.tsv"),
    "network": (Network, "edges", "edges.tsv"),
    "graph": (GraphAnalysis, "modules", "modules.tsv"),
    "validate": (Validation, "tests", "validation.tsv"),
    "targets": (Targets, "targets", "targets.tsv"),
    "influence": (Influences, "influences", "influences.tsv"),
}


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def folder(request, tmp_path):
    with tarfile.open(Path(__file__).with_name("released") / f"format-{request.param}.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    assert json.loads((tmp_path / "old/summary.json").read_text())["format_version"] == request.param
    return tmp_path / "old"


@pytest.mark.parametrize("step", RESULTS)
def test_every_step_loads_with_all_its_rows(folder, step):
    kind, table, file = RESULTS[step]
    rows = len((folder / file).read_text().splitlines()) - 1
    assert getattr(Folder(folder).load(step, kind), table).height == rows > 0


def test_later_steps_go_on_from_it(cli, folder, tmp_path):
    for command in ("graph", "validate", "influence"):
        assert cli(command, "--network", folder, "-o", tmp_path / command) == 0
    assert cli("targets", "--splicing", folder, "--samples", folder / "network_samples.tsv",
               "--regulator", "RBP1", "--model", folder, "-o", tmp_path / "targets") == 0  # fmt: skip
    assert cli("report", folder) == 0
    assert Folder(folder).sections["report"]["steps"] == list(RESULTS)[1:]
