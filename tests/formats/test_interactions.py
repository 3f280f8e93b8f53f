import pytest

from splicewire.errors import InputError
from splicewire.formats.interactions import read_interactions


@pytest.mark.parametrize(
    "text",
    [
        "ID1\tID2\nnan\tNA\n",
        "gene_a,gene_b,score\r\nID1,ID2,0.5\r\nnan,NA,1\r\n",
        "#A\tB\nID1\tID2\nnan\tNA\n",
        "ID1\tpp\tID2\nnan\tpp\tNA\n",
    ],
)
def test_plain_pairs(tmp_path, text):
    (tmp_path / "pairs").write_text(text)
    assert read_interactions([tmp_path / "pairs"]).select("gene_a", "gene_b").rows() == [
        ("ID1", "ID2"),
        ("nan", "NA"),
    ]


def test_a_list_of_genes_is_refused(tmp_path):
    (tmp_path / "pairs").write_text("A\nB\n")
    with pytest.raises(InputError, match="need two"):
        read_interactions([tmp_path / "pairs"])


def test_biogrid_keeps_kind_and_species_and_drops_pairs_across_species(data, tmp_path):
    header, first, *rest = (data / "formats/interactions/biogrid_test.txt").read_text().splitlines()
    across = first.replace("559292\t559292", "559292\t9606").replace("YRO2", "STRANGER")
    (tmp_path / "biogrid").write_text("\n".join([header, first, across, *rest]))
    table = read_interactions([tmp_path / "biogrid"])
    assert table.row(0) == ("YRO2", "ERG7", "852343", "856470", "physical", "559292")
    assert set(table["kind"]) == {"physical", "genetic"}
    assert "STRANGER" not in table["gene_a"]


def test_flybase(data):
    folder = data / "formats" / "interactions"
    genetic = read_interactions([folder / "gene_genetic_interactions_fb_2024_02.tsv.gz"])
    assert genetic.filter(gene_a="Doc2")["gene_b"].to_list() == ["tll", "erm", "otp"]
    physical = read_interactions([folder / "physical_interactions_mitab_fb_2024_02.tsv.gz"])
    assert ("l(2)gl", "aPKC", "FBgn0002121", "FBgn0261854", "physical", "7227") in physical.rows()
    assert read_interactions([folder / "mentha-flybase.txt.gz"]).row(0)[:2] == ("FBgn0000008", "FBgn0002622")
