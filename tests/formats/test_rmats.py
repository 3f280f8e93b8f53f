import shutil

import numpy as np
import pytest

from splicewire.errors import InputError
from splicewire.formats.psi import read_psi
from splicewire.formats.rmats import read_rmats
from splicewire.formats.structures import structures_of_names
from splicewire.formats.study import read_study

FLANKS = "upstreamES upstreamEE downstreamES downstreamEE"
COORDINATES = {
    "SE": f"exonStart_0base exonEnd {FLANKS}",
    "MXE": f"1stExonStart_0base 1stExonEnd 2ndExonStart_0base 2ndExonEnd {FLANKS}",
    "RI": f"riExonStart_0base riExonEnd {FLANKS}",
    "A5SS": "longExonStart_0base longExonEnd shortES shortEE flankingES flankingEE",
}
COORDINATES["A3SS"] = COORDINATES["A5SS"]
CASSETTE = "+ 200 250 50 100 400 450"


def write(folder, kind="SE", event=CASSETTE, counts="20,0 10,0 60 10", levels="0.5,NA 0.75"):
    folder.mkdir(exist_ok=True)
    path = folder / f"{kind}.MATS.JC.txt"
    text = (
        f"ID GeneID geneSymbol chr strand {COORDINATES[kind]} ID IJC_SAMPLE_1 SJC_SAMPLE_1 IJC_SAMPLE_2 "
        "SJC_SAMPLE_2 IncFormLen SkipFormLen PValue FDR IncLevel1 IncLevel2 IncLevelDifference\n"
        f'7 "FBgn1" "nan" chr2L {event} 7 {counts} 100 50 0.01 0.02 {levels} -0.25\n'
    )
    path.write_text(text.replace(" ", "\t"))
    return path


@pytest.mark.parametrize(
    ("kind", "event", "structure"),
    [
        ("SE", CASSETTE, ("cassette", 201, 250, "101-200,251-400", "101-400")),
        (
            "MXE",
            "+ 200 250 300 350 50 100 400 450",
            ("mutually_exclusive", 201, 250, "101-200,251-400", "101-300,351-400"),
        ),
        (
            "MXE",
            "- 200 250 300 350 50 100 400 450",
            ("mutually_exclusive", 301, 350, "101-300,351-400", "101-200,251-400"),
        ),
        ("RI", "- 50 450 50 100 400 450", ("retained_intron", 101, 400, None, "101-400")),
        ("A5SS", "+ 50 130 50 100 400 450", ("alternative_5", 101, 130, "131-400", "101-400")),
        ("A5SS", "- 370 450 400 450 50 100", ("alternative_5", 371, 400, "101-370", "101-400")),
        ("A3SS", "+ 370 450 400 450 50 100", ("alternative_3", 371, 400, "101-370", "101-400")),
        ("A3SS", "- 50 130 50 100 400 450", ("alternative_3", 101, 130, "131-400", "101-400")),
    ],
)
def test_structures(tmp_path, kind, event, structure):
    events = read_rmats(write(tmp_path, kind, event)).events
    assert events.select("type", "start", "end", "inclusion_introns", "skipping_introns").row(0) == structure
    assert events["event"][0].startswith(f"{kind}:chr2L:")
    assert structures_of_names(events["event"]).drop("gene").equals(events.drop("gene"))


def test_values(tmp_path):
    table = read_rmats(write(tmp_path))
    np.testing.assert_array_equal(table.psi.values, [[0.5, np.nan, 0.75]])
    assert (table.reads.values.tolist(), table.groups, table.psi.genes) == (
        [[30, 0, 70]],
        (1, 1, 2),
        ("nan",),
    )
    assert (table.difference[0], table.p[0], table.fdr[0]) == (-0.25, 0.01, 0.02)


def test_run_with_one_group(tmp_path):
    assert read_rmats(write(tmp_path, counts="20,0 10,0  ", levels="0.5,NA ")).groups == (1, 1)


@pytest.mark.parametrize("counts", ["18,851,830 10,0 60 10", "12,345 10,0 60 10"])
def test_counts_that_excel_regrouped_are_unknown(tmp_path, counts):
    np.testing.assert_array_equal(
        read_rmats(write(tmp_path, counts=counts)).reads.values, [[np.nan, np.nan, 70]]
    )


def test_replicates_are_never_joined_by_position(tmp_path):
    expression = tmp_path / "expression.tsv"
    expression.write_text("gene\tc\tb\ta\nA\t1\t2\t3\n")
    write(tmp_path / "run")
    with pytest.raises(InputError, match=r"never joined by position.*run/b1\.txt"):
        read_study([tmp_path / "run"], expression)
    with pytest.raises(InputError, match="different runs"):
        read_psi([tmp_path / "run", write(tmp_path / "other", "RI", "- 50 450 50 100 400 450")])

    (tmp_path / "run/b1.txt").write_text("bams/a.markdup.sorted.bam,bams/b.markdup.sorted.bam\n")
    (tmp_path / "run/b2.txt").write_text("c\n")
    assert read_study([tmp_path / "run"], expression).psi.columns == ("a", "b", "c")
    (tmp_path / "run/b2.txt").write_text("c,d\n")
    with pytest.raises(InputError, match="lists 2 samples"):
        read_psi([tmp_path / "run"])


def test_folder_gives_all_five_types_once(data, tmp_path):
    folder = shutil.copytree(data / "formats/rmats/small", tmp_path / "run", copy_function=shutil.copyfile)
    folder.chmod(0o755)
    shutil.copyfile(folder / "SE.MATS.JC.txt", folder / "SE.MATS.JCEC.txt")
    table = read_psi([folder])
    assert table.psi.values.shape == table.reads.values.shape == (35, 4)
    assert table.events["type"].n_unique() == 5
    assert tuple(table.events["event"]) == table.psi.rows


def test_real_tables_agree_with_their_own_differences(data):
    paths = [
        *data.glob("formats/rmats/*/*.txt"),
        *data.glob("targets/*/se_*"),
        *data.glob("targets/*/*.rmats.*"),
    ]
    assert len(paths) >= 15
    for path in paths:
        table = read_rmats(path)
        first = np.array(table.groups) == 1
        whole = ~np.isnan(table.psi.values).any(axis=1)
        psi = table.psi.values[whole]
        np.testing.assert_allclose(
            psi[:, first].mean(1) - psi[:, ~first].mean(1), table.difference[whole], atol=0.002
        )
        assert np.isnan(table.reads.values).mean() < 0.1
