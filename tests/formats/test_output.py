import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicewire.errors import InputError
from splicewire.formats.folder import Folder
from splicewire.formats.output import Output
from splicewire.model.matrix import Matrix
from splicewire.model.result import Result, stored
from splicewire.options.base import Options


@dataclass(frozen=True, eq=False, kw_only=True)
class Example(Result):
    table: pl.DataFrame = stored("table.tsv")
    matrix: Matrix | None = stored("matrix.tsv", rows="event")


def example(number, names=("a", "b")):
    values = np.where(np.eye(len(names)), np.nan, number / 3)
    table = pl.DataFrame(
        {"name": [*names, None], "number": number, "flag": True}, schema_overrides={"number": pl.Int64}
    )
    return Example(table=table, matrix=Matrix(values, names, names), summary={"number": number})


def save(folder, result, step="network", later=None):
    with Output(folder) as output:
        output.add(step, result, Options())
        if later:
            output.add(later, Result(summary={}), Options())
            output.new_file(later, "later/file.txt").write_text("later")


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


@given(
    st.lists(
        st.text(min_size=1) | st.sampled_from(["NA", "nan", "'NA", "=1+1", "001"]), min_size=1, unique=True
    )
)
def test_any_names_read_back(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("names")
    save(folder, example(1, tuple(names)))
    assert Folder(folder).load("network", Example) == example(1, tuple(names))


def test_formulas_are_written_as_text(tmp_path):
    save(tmp_path, example(1, ("=cmd()", "-", "@x", "-2+3")))
    first = [line.split("\t")[0] for line in (tmp_path / "table.tsv").read_text().splitlines()]
    assert first == ["name", "'=cmd()", "-", "'@x", "'-2+3", "NA"]


def test_a_rerun_removes_stale_steps_and_keeps_the_users_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    save(tmp_path, example(1), later="graph")
    save(tmp_path, example(2))
    assert listing(tmp_path) == ["matrix.tsv", "notes.txt", "summary.json", "table.tsv"]
    assert Folder(tmp_path).load("network", Example) == example(2)


def test_a_users_file_is_never_replaced(tmp_path):
    (tmp_path / "table.tsv").write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        save(tmp_path, example(1))
    assert listing(tmp_path) == ["table.tsv"]
    assert (tmp_path / "table.tsv").read_text() == "mine"


@pytest.mark.parametrize("moves", [0, 1, 2])
def test_dying_while_committing_never_mixes_two_runs(tmp_path, monkeypatch, moves):
    save(tmp_path, example(1), later="graph")
    move, left = Path.replace, iter(range(moves))

    def failing(source, target):
        if next(left, None) is None:
            raise SystemExit
        return move(source, target)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", failing)
        save(tmp_path, example(2))
    assert Folder(tmp_path).load("network", Example) == example(2)
    save(tmp_path, Result(summary={}), "targets")
    assert listing(tmp_path) == ["matrix.tsv", "summary.json", "table.tsv"]
    assert Folder(tmp_path).load("network", Example) == example(2)


@pytest.mark.parametrize(
    ("summary", "message"),
    [
        ({"format_version": 99}, "newer splicewire"),
        ({"format_version": 1, "network": {"files": {"../mine": {}}}}, "outside its folder"),
        ({"some": "other program"}, "not splicewire's"),
    ],
)
def test_strange_summaries_are_refused(tmp_path, summary, message):
    (tmp_path / "summary.json").write_text(json.dumps(summary))
    with pytest.raises(InputError, match=message):
        save(tmp_path, example(1))
