import pytest

from splicewire.errors import InputError
from splicewire.formats.gene_sets import genes_of_terms, read_gene_sets
from splicewire.stats.enrichment import within_background

OBO = """format-version: 1.2

[Term]
id: GO:1
name: RNA processing

[Term]
id: GO:2
name: RNA splicing
alt_id: GO:20
is_a: GO:1 ! RNA processing

[Term]
id: GO:3
name: spliceosome assembly
relationship: part_of GO:2 ! RNA splicing

[Term]
id: GO:4
name: regulation of RNA splicing
relationship: regulates GO:2

[Typedef]
id: part_of
name: part of
"""


def gaf_row(gene, term, qualifier=""):
    return f"FB\tID_{gene}\t{gene}\t{qualifier}\t{term}\tref\tIMP\t\tP\t\t\tprotein\ttaxon:7227\t2024\tFB"


@pytest.fixture
def gene_sets(tmp_path):
    rows = [
        ("nan", "GO:3"),
        ("Dl", "GO:20"),
        ("dl", "GO:4"),
        ("no", "GO:3", "NOT|involved_in"),
        ("new", "GO:99"),
    ]
    (tmp_path / "a.gaf").write_text("\n".join(gaf_row(*row) for row in rows))
    (tmp_path / "go.obo").write_text(OBO)
    return read_gene_sets([tmp_path / "a.gaf"], tmp_path / "go.obo")


def test_annotations_rise_through_is_a_part_of_and_alternative_ids(gene_sets):
    found = dict(gene_sets.group_by("term").agg("gene").rows())
    assert found == {
        "GO:1": ["Dl", "nan"],
        "GO:2": ["Dl", "nan"],
        "GO:3": ["nan"],
        "GO:4": ["dl"],
        "GO:99": ["new"],
    }


def test_genes_are_chosen_by_term_id_or_name(gene_sets):
    assert genes_of_terms(gene_sets, ["rna splicing", "GO:4"]) == ("Dl", "dl", "nan")
    with pytest.raises(InputError, match='Similar: "RNA splicing"'):
        genes_of_terms(gene_sets, ["splicing"])


def test_a_background_of_ids_matches_too(gene_sets):
    assert set(within_background(gene_sets, ["ID_nan", "dl"])["gene"]) == {"ID_nan", "dl"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_gmt_as_saved_on_windows(tmp_path, encoding):
    text = "splicing (GO:2)\t\tA\tB\t\r\n\r\nSET\thttp://example.org\tNA\r\nGO:3\tassembly\tC\r\n"
    (tmp_path / "a.gmt").write_bytes(text.encode(encoding))
    assert read_gene_sets([tmp_path / "a.gmt"]).drop("gene_id").rows() == [
        ("GO:2", "splicing", "A"),
        ("GO:2", "splicing", "B"),
        ("GO:3", "assembly", "C"),
        ("SET", "SET", "NA"),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no gene set"),
        ("A\nB\n", "no gene set"),
        (OBO, "Give it to --ontology"),
        (gaf_row("a", "GO:1") + "\nFB\tID", "cut short"),
        ("OTHER\t\tA", "none of the gene sets' terms"),
    ],
)
def test_other_files_are_refused(tmp_path, text, words):
    (tmp_path / "a").write_text(text)
    (tmp_path / "go.obo").write_text(OBO)
    with pytest.raises(InputError, match=words):
        read_gene_sets([tmp_path / "a"], tmp_path / "go.obo")


def test_real_files(data):
    folder = data / "formats" / "ontology"
    assert "mtd1" not in read_gene_sets([folder / "test-qualifiers-2.2.gaf"])["gene"]
    assert read_gene_sets([folder / "h.all.v7.0.symbols.gmt"])["term"].n_unique() == 10
    assert read_gene_sets([folder / "enrichr.GO_Biological_Process_2021.gmt"])["term"].n_unique() == 100
    fly = read_gene_sets([folder / "gene_association.fb.gz"], folder / "goslim_generic.obo")
    assert genes_of_terms(fly, ["organelle"]) == ("14-3-3epsilon",)
