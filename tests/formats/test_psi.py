import numpy as np
import polars as pl
import pytest

from splicewire.errors import InputError
from splicewire.formats.psi import read_psi

STRUCTURE = ["type", "start", "end", "inclusion_introns", "skipping_introns"]


@pytest.fixture
def read(tmp_path):
    def read(*contents, samples=()):
        paths = [tmp_path / f"psi{place}.tsv" for place in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content.replace(" ", "\t"))
        return read_psi(paths, samples)

    return read


def written(values):
    header = "event " + " ".join(f"s{column}" for column in range(values.shape[1]))
    return "\n".join([header, *(f"e{place} " + " ".join(map(str, row)) for place, row in enumerate(values))])


def test_plain_table_with_genes_and_coordinates(read):
    table = read("Event Gene 001 b\nchr2:100-200:+ nan 0.5 NA\n'=x NA  1\n")
    assert (table.psi.rows, table.psi.columns) == (("chr2:100-200:+", "=x"), ("001", "b"))
    assert table.psi.genes == ("nan", "")
    np.testing.assert_array_equal(table.psi.values, [[0.5, np.nan], [np.nan, 1]])
    assert table.events.select("chrom", "start", "end", "strand").rows() == [
        ("chr2", 100, 200, "+"),
        (None,) * 4,
    ]


def test_row_numbers_of_r_are_skipped(read):
    assert read('"","name","a"\n"1","x",0.5\n"2","y",0.25\n').psi.rows == ("x", "y")


def test_transposed_with_a_row_of_genes(read):
    assert (
        read("event x y\ngene A B\na 0.1 0.2\nb 0.3 0.4\n").psi
        == read("event gene a b\nx A 0.1 0.3\ny B 0.2 0.4\n").psi
    )


def test_percent_is_converted_with_a_note(read):
    values = np.random.default_rng(0).beta(0.3, 0.3, (200, 6)).round(4)
    table = read(written(values * 100))
    np.testing.assert_allclose(table.psi.values, values)
    assert "percent" in table.notes[0]


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (np.s_[12, 3], 'line 14, column "s3": PSI is 37.5, but'),
        (np.s_[:, 2], 'line 2, column "s2"'),
        (np.s_[:, 1:], '"s0"|"s1"'),
        (np.s_[:120], "one scale"),
    ],
)
def test_mixed_scales_are_refused(read, part, message):
    values = np.random.default_rng(0).uniform(0.02, 1, (200, 6)).round(3)
    values[12, 3] = 0.375
    values[part] *= 100
    with pytest.raises(InputError, match=message):
        read(written(values))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("event a b\nx 0.1 0.2\ny 0.3 0.1\nz 0.3", "line 4: fewer cells"),
        ("event a b\nx 0.1 -1\n", 'line 2, column "b": PSI is -1'),
        ("event a a\nx 0.1 0.2\n", 'several samples named "a"'),
        ("event a\nx 0.1\ny 0.1\nx 0.2\n", "lines 2 and 4"),
        ("x 0.1 0.2\ny 0.3 0.4\n", "no header"),
        ("a b\n0.1 0.2\n0.3 0.4\n", "column of measurements"),
        ("event a b\nx 250 31\n", "neither a fraction nor a percentage"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_files_are_joined_by_name(read):
    psi = read("event a\nx 0.1\ny 0.2\n", "event b a\nz 0.5 0.6\ny 0.3 0.2\n").psi
    np.testing.assert_array_equal(psi.select("xyz", "ab").values, [[0.1, np.nan], [0.2, 0.3], [0.6, 0.5]])
    with pytest.raises(InputError, match='different PSI for "x" in "a"'):
        read("event a\nx 0.1\n", "event a\nx 0.2\n")


@pytest.mark.parametrize(
    ("name", "structure"),
    [
        ("SE:2L:100-201:250-401:-", ("cassette", 201, 250, "101-200,251-400", "101-400")),
        (
            "MX:2L:100-201:250-501:100-301:350-501:-",
            ("mutually_exclusive", 201, 250, "101-200,251-500", "101-300,351-500"),
        ),
        ("RI:2L:50:100-201:250:+", ("retained_intron", 101, 200, None, "101-200")),
        ("A5:2L:130-201:100-201:+", ("alternative_5", 101, 130, "131-200", "101-200")),
        ("A3:2L:130-201:100-201:-", ("alternative_3", 101, 130, "131-200", "101-200")),
        ("A3:2L:100-201:100-231:+", ("alternative_3", 201, 230, "101-200", "101-230")),
        ("A5:2L:100-201:100-231:-", ("alternative_5", 201, 230, "101-200", "101-230")),
        ("AL:2L:100-201:250:100-301:350:+", ("last_exon", 201, 250, "101-200", "101-300")),
        ("AF:2L:50:100-301:150:200-301:+", ("first_exon", 50, 100, "101-300", "201-300")),
    ],
)
def test_suppa_names_give_structures(read, name, structure):
    table = read(f"a b c\nnan;{name} -1 nan 1.0000000000000002\n")
    assert table.events.select(STRUCTURE).row(0) == structure
    assert table.psi.genes == ("nan",)
    np.testing.assert_array_equal(table.psi.values, [[np.nan, np.nan, 1]])


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("cohorts/breast/psi.txt.gz", (1857, 44), 0.984),
        ("cohorts/gtex-tissues/psi.tsv.gz", (10747, 53), 0.0016),
        ("formats/suppa/Busskamp_multicondition.SE.psivec.gz", (400, 12), 0.033083),
        ("formats/suppa/mouse_Cer_Liv.psivec.gz", (399, 6), 0.746132),
        ("formats/suppa/SRR1513329.psi.gz", (399, 1), np.nan),
        ("formats/suppa/made_here/fly_chr4_SE.psi", (55, 1), 0.472982),
        ("formats/vast_tools/sample_psi_data.tab", (5, 4), 0.2025),
        ("formats/vast_tools/INCLUSION_LEVELS_FULL-hg19-98-v251.from_rds.tab.gz", (2231, 46), 0),
    ],
)
def test_real_tables(data, name, shape, first):
    table = read_psi([data / name])
    assert table.psi.values.shape == shape
    np.testing.assert_allclose(table.psi.values[0, 0], first, atol=1e-6)
    assert table.psi.genes[0]
    assert table.events.select((pl.col("start") <= pl.col("end")).sum()).item() == shape[0]


def test_vast_tools_masks_values_without_coverage(read):
    table = read(
        "GENE EVENT COORD LENGTH FullCO COMPLEX a a-Q b b-Q\n"
        "Dl DmeEX01 chr2:201-250 50 chr2:401,201-250,100 S 0.80 "
        "OK,OK,1=1=99,OK,S@0.80,99.20 100.00 N,N,1=2=0,OK,S@3,0\n"
        "dl DmeINT01 chr2:101-200 100 chr2:50-100=201-250:+ IR-S 0.50 "
        "OK,OK,1=1=99,1@1,99 NA N,N,0=0=0,1@0,0\n"
    )
    np.testing.assert_allclose(table.psi.values, [[0.008, np.nan], [0.005, np.nan]])
    assert table.reads.values[:, 0].tolist() == [100, 100]
    assert table.events.select("strand", *STRUCTURE).rows() == [
        ("-", "cassette", 201, 250, "101-200,251-400", "101-400"),
        ("+", "retained_intron", 101, 200, None, None),
    ]


def test_transposed_by_pandas_with_a_row_of_genes(read):
    psi = read(",x,y\ngene,A,B\na,0.1,0.2\nb,0.3,0.4\n").psi
    assert (psi.rows, psi.genes, psi.columns) == (("x", "y"), ("A", "B"), ("a", "b"))


def test_start_and_end_are_samples_unless_beside_a_chromosome(read):
    assert read("event start end\nx 0.1 0.2\n").psi.columns == ("start", "end")
    assert read("event chrom start end a\nx 4 10 20 0.5\n").psi.columns == ("a",)
