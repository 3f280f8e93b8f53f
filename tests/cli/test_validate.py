import shutil

import numpy as np
import pytest

from benchmarks.networks import network_of
from benchmarks.validation import scenario
from splicewire import validate
from splicewire.formats.folder import Folder
from splicewire.formats.rmats import read_rmats
from splicewire.model.validation import Validation
from tests.cli.test_graph import saved


def test_a_table_gives_what_the_function_gives(cli, tmp_path, capsys):
    network, table = scenario("true", 6, 0)
    table.write_csv(tmp_path / "knockdowns.csv")
    source = saved(network, tmp_path / "a")
    assert (
        cli(
            "validate", "--network", source, "--knockdowns", tmp_path / "knockdowns.csv", "-o", tmp_path / "b"
        )
        == 0
    )
    assert Folder(tmp_path / "b").load("validate", Validation).tests.equals(validate(network, table).tests)
    assert (tmp_path / "b" / "regulation.tsv").exists()
    assert "6 reach q < 0.1" in capsys.readouterr().err


@pytest.fixture
def rmats(data, tmp_path):
    """A real table in a gene's folder, and a network that has its events under other names."""
    path = tmp_path / "knockdowns" / "QKI" / "RI.MATS.JC.txt"
    path.parent.mkdir(parents=True)
    shutil.copy(data / "formats/rmats/betas/RI.MATS.JC.txt", path)
    table = read_rmats(path)
    names = [f"event{number:03}" for number in range(table.events.height)]
    events = table.events.with_columns(event=np.array(names))
    return (
        path,
        saved(network_of(dict.fromkeys(names), ["QKI"], events=events), tmp_path / "a"),
        table.difference,
    )


@pytest.mark.parametrize(
    ("form", "control"), [("QKI={0}", 1), ("QKI={0.parent}", 2), ("{0.parent.parent}", 2)]
)
def test_rmats_is_matched_by_coordinates_and_signed_by_the_control(cli, rmats, form, control):
    path, folder, difference = rmats
    assert cli("validate", "--network", folder, "--knockdowns", form.format(path), "--control", control) == 0
    changes = Folder(folder).load("validate", Validation).changes
    assert changes.columns == ("QKI",)
    expected = difference[~np.isnan(difference)] * (1 if control == 2 else -1)
    np.testing.assert_allclose(changes.values[:, 0], expected)


@pytest.mark.parametrize(("form", "words"), [("QKI={0}", "Give --control"), ("{0}", "Write GENE=")])
def test_neither_the_control_nor_the_gene_is_guessed(cli, rmats, capsys, form, words):
    assert cli("validate", "--network", rmats[1], "--knockdowns", form.format(rmats[0])) == 2
    assert words in capsys.readouterr().err


def test_two_comparisons_in_one_folder_are_not_taken_for_one(cli, rmats, capsys):
    path, folder, _ = rmats
    shutil.copy(path, path.with_name("PTBP1_RI.MATS.JC.txt"))
    assert cli("validate", "--network", folder, "--knockdowns", f"QKI={path.parent}", "--control", 1) == 1
    assert "several comparisons" in capsys.readouterr().err
