import itertools

import pytest

from splicewire.errors import InputError
from splicewire.formats.expression import read_expression


@pytest.fixture
def read(tmp_path):
    def read(content, notes=None, samples=()):
        (tmp_path / "expression.tsv").write_text(content.replace(" ", "\t"))
        return read_expression(tmp_path / "expression.tsv", notes, samples)

    return read


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("cohorts/breast/expr.txt.gz", (305, 44), ("A1CF", (), "SRR5962198", 0.100541366527931)),
        (
            "cohorts/gtex-tissues/expression.tsv.gz",
            (21293, 53),
            ("A1BG", (), "Adipose - Subcutaneous", 0.887),
        ),
        (
            "formats/expression/featurecounts_all_features.out",
            (198, 6),
            ("gene-LEPBI_RS00020", (), "WT__3_S3", 11),
        ),
        (
            "formats/expression/featurecounts_WT__1_S1_feature.out",
            (198, 1),
            ("gene-LEPBI_RS00020", (), "WT__1_S1", 17),
        ),
        ("formats/expression/pasilla_gene_counts.tsv", (14599, 7), ("FBgn0000003", (), "untreated1", 0)),
        (
            "formats/expression/salmon.merged.gene_tpm.tsv",
            (399, 6),
            ("ENSG00000000003", ("TSPAN6",), "X1O", 7.489778),
        ),
        (
            "formats/vast_tools/vasttools_cRPKM.tab",
            (9, 8),
            ("ENSMUSG00000000001", ("Gnai3",), "SRR645824", 59.93),
        ),
        (
            "formats/vast_tools/vasttools_cRPKM_AND_COUNTS.tab",
            (9, 8),
            ("ENSMUSG00000000001", ("Gnai3",), "SRR645824", 59.93),
        ),
    ],
)
def test_real_tables(data, name, shape, first):
    matrix = read_expression(data / name)
    assert matrix.values.shape == shape
    assert (matrix.rows[0], matrix.genes[:1], matrix.columns[0], matrix.values[0, 0]) == first


def test_real_gct(data):
    notes = []
    assert read_expression(data / "formats/expression/Leukemia_hgu95av2.gct", notes).values.shape == (197, 48)
    assert "declares 12,564 genes" in notes[0]
    assert read_expression(data / "formats/expression/chr1.bam.gene_tpm.gct.gz").genes[0] == "DDX11L1"


def test_gct_with_further_descriptions(read):
    matrix = read("#1.3\n2 2 2 1\nid symbol rank a b\ndose na na 5 10\n1 A 1 3 4\n2 B 2 5 6\n")
    assert (matrix.rows, matrix.genes, matrix.values.tolist()) == (("1", "2"), ("A", "B"), [[3, 4], [5, 6]])


def test_names_stay_names(read):
    names = ("nan", "na", "NA", "Dl", "dl", "007", "7157", "1e5")
    assert read("gene a\n" + "".join(f"{name} 1\n" for name in names)).rows == names


def test_feature_counts_of_star_folders(read):
    files = "out/a/Aligned.sortedByCoord.out.bam out/b/Aligned.sortedByCoord.out.bam"
    assert read(f"Geneid Chr Start End Strand Length {files}\nx 4;4 1;9 5;20 +;+ 17 3 4\n").columns == (
        "a",
        "b",
    )


def test_unassigned_reads_are_no_genes(read):
    assert read("gene a\nN_unmapped 9\nx 1\n__no_feature 5\n").rows == ("x",)


def test_repeated_genes_do_not_depend_on_order(read):
    for rows in itertools.permutations(["x 1 1\n", "x 2 6\n", "x 6 2\n"]):
        notes = []
        assert read("gene a b\n" + "".join(rows), notes).values.tolist() == [[6, 2]]
        assert '"x"' in notes[0]


def test_transposed_with_a_repeated_gene(read):
    assert read("sample x y x\na 1 2 0\nb 3 4 0\n", samples=["a", "b"]) == read("gene a b\nx 1 3\ny 2 4\n")


def test_dates_are_named(read):
    notes = []
    genes = ["1-Mar", "Sep-02", "2021-09-07", "44256", "Sep2", "dec-1", *"ABCDEFG"]
    read("gene a\n" + "".join(f"{gene} 1\n" for gene in genes), notes)
    assert '"1-Mar", "2021-09-07", "44256", "Sep-02". Excel' in notes[0]


def test_one_sample_of_salmon_is_refused(read):
    with pytest.raises(InputError, match="one sample"):
        read("Name Length EffectiveLength TPM NumReads\nt 869 762.9 0.09 3.8\n")
