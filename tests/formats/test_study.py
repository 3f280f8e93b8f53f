import json

import numpy as np
import polars as pl
import pytest

from splicewire.errors import InputError
from splicewire.formats.study import read_study
from splicewire.formats.tsv import write_matrix, write_table
from splicewire.model.join import respelled, shared_samples
from splicewire.model.matrix import Matrix

PSI = [["event", "1A2", "D10-D"], ["x", "0.1", "0.2"], ["y", "0.3", "0.4"], ["z", "0.5", "0.6"]]
EXPRESSION = [["gene", "D10-D", "1A2"], ["A", "1", "2"], ["B", "3", "4"], ["C", "5", "6"]]


@pytest.fixture
def read(tmp_path):
    def read(psi=PSI, expression=EXPRESSION, notes=None, **others):
        paths = {}
        for name, rows in {"psi": psi, "expression": expression, **others}.items():
            paths[name] = tmp_path / f"{name}.tsv"
            paths[name].write_text("".join("\t".join(row) + "\n" for row in rows))
        return read_study(**paths, notes=notes)

    return read


@pytest.mark.parametrize("turned", [["psi"], ["expression"], ["psi", "expression"]])
@pytest.mark.parametrize("others", [{}, {"regulators": [["A"], ["B"]]}])
def test_transposed_tables(read, turned, others):
    tables, notes = {"psi": PSI, "expression": EXPRESSION}, []
    study = read(**{name: list(zip(*tables[name], strict=True)) for name in turned}, notes=notes, **others)
    assert (study.psi, study.expression) == (read().psi, read().expression)
    assert sum("transposed" in note for note in notes) == len(turned)


def test_events_named_after_genes_are_not_taken_for_samples(read):
    with pytest.raises(InputError, match="No sample is in both"):
        read([["event", "a", "b"], *([gene, "0.1", "0.2"] for gene in "ABC")])


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["D10.D", "X1A2"], r'No sample is in both.*"1A2", "D10-D".*"X1A2", "D10.D" \(renamed by R\?\)'),
        (["D10-D", "X1A2"], r'spelled in two ways.*"1A2".*"X1A2"'),
        (["D10-D_rna", "1A2_rna"], r'No sample is in both.*"1A2", "D10-D".*"1A2_rna", "D10-D_rna"'),
    ],
)
def test_misspelled_samples_are_shown(read, names, message):
    with pytest.raises(InputError, match=message):
        read(expression=[["gene", *names], *EXPRESSION[1:]])


def test_letter_case_of_samples_is_mended(read):
    assert read([["EVENT", "1a2", "d10-d"], *PSI[1:]]).psi == read().psi


def test_shared_samples():
    psi, expression = (
        Matrix(np.zeros((1, 3)), ["x"], names) for names in (["b", "a", "1_11"], ["a", "11_1", "b"])
    )
    notes = []
    assert shared_samples(psi, expression, notes) == ["a", "b"]
    assert '"1_11"' in notes[0]
    assert respelled(["001"], ["1"]) == {"001": "1"}


def test_sheet_names_the_alignment_files(read):
    sheet = [["sample", "bam"], ["1A2", "bams/run7.bam"], ["D10-D", "bams/run8.bam"]]
    study = read(expression=[["Geneid", "x/run8.bam", "x/run7.bam"], *EXPRESSION[1:]], samples=sheet)
    assert study.expression == read().expression


def test_result_folder_brings_its_events_and_reads(tmp_path):
    psi = Matrix(np.array([[0.5, 0.25], [1, 0]]), ("=1+1", "NA"), ("@a", 'b "c"'), ("nan", "NA"))
    reads = Matrix(np.array([[10, 20], [30, 40]]), psi.rows, psi.columns)
    events = pl.DataFrame({"event": psi.rows[::-1], "chrom": ["2L", "4"], "start": [5, 7]})
    files = {
        "psi.tsv": write_matrix(psi, "event", tmp_path / "psi.tsv"),
        "reads.tsv": write_matrix(reads, "event", tmp_path / "reads.tsv"),
        "events.tsv": write_table(events, tmp_path / "events.tsv"),
    }
    assert read_study(tmp_path / "psi.tsv", tmp_path / "reads.tsv").reads is None
    (tmp_path / "summary.json").write_text(json.dumps({"format_version": 1, "quantify": {"files": files}}))
    study = read_study(tmp_path / "psi.tsv", tmp_path / "reads.tsv")
    assert study.psi == psi
    assert study.reads.values.tolist() == reads.values.tolist()
    assert study.events["chrom"].to_list() == ["4", "2L"]


@pytest.mark.parametrize(("cohort", "count"), [("breast", 44), ("gtex-tissues", 53)])
def test_cohorts(data, cohort, count):
    folder = data / "cohorts" / cohort
    study = read_study(list(folder.glob("psi*")), next(folder.glob("expr*")))
    assert len(shared_samples(study.psi, study.expression)) == count
