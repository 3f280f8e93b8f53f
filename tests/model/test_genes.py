import polars as pl

from splicewire.model.genes import resolve_genes


def test_versions_are_ignored_but_case_and_dotted_symbols_are_not():
    names = pl.Series(["ENSG01.7", "ENSG02", "Dl", "DL", "AC01.2", None])
    known = ["ENSG01", "ENSG02.3", "Dl", "dl", "AC01.1"]
    assert resolve_genes(names, known).to_list() == ["ENSG01", "ENSG02.3", "Dl", None, None, None]


def test_aliases_work_in_both_directions():
    aliases = {"ENSG01.4": "PTBP1", "ENSG02.1": "QKI"}
    found = resolve_genes(pl.Series(["PTBP1", "ENSG02"]), ["ENSG01.4", "QKI"], aliases)
    assert found.to_list() == ["ENSG01.4", "QKI"]
