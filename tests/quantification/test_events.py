import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from splicewire import InputError, Matrix, QuantifyOptions, quantify
from splicewire.errors import LimitError
from splicewire.formats.annotation import read_annotation
from splicewire.model.annotation import EXON_COLUMNS
from splicewire.model.quantification import Measurements
from splicewire.quantification.events import find_events, gene_names
from splicewire.quantification.splice_graph import build_graph

A, X, Y, B = (1, 100), (201, 300), (401, 500), (601, 700)


def gene(*transcripts, strand="+"):
    rows = [
        ("2L", *exon, strand, f"t{n}", "id", "Sxl") for n, exons in enumerate(transcripts) for exon in exons
    ]
    return pl.DataFrame(rows, EXON_COLUMNS, orient="row")


def events_of(exons):
    return find_events(build_graph(exons), gene_names(exons), "annotated")


def counts(reads):
    """`reads` has a count, or one for each sample, by intron."""
    values = np.array(list(reads.values())).reshape(len(reads), -1)
    return Matrix(values, [f"chr2L:{intron}" for intron in reads], [f"s{n}" for n in range(values.shape[1])])


def psi_of(exons, reads, **options):
    psi = quantify(Measurements(exons, counts(reads)), QuantifyOptions(**options)).psi
    return dict(zip(psi.rows, psi.values[:, 0].tolist(), strict=True))


@pytest.mark.parametrize(
    ("transcripts", "strand", "name", "segment"),
    [
        ([[A, X, B], [A, B]], "+", "cassette:2L:101-200:301-600:+", X),
        ([[A, X, B], [A, B]], "-", "cassette:2L:101-200:301-600:-", X),
        ([[A, X, Y, B], [A, B]], "-", "tandem_cassette:2L:101-200:501-600:-", (201, 500)),
        ([[A, X, B], [A, Y, B]], "+", "mutually_exclusive:2L:101-200:301-600:101-400:501-600:+", X),
        ([[A, X, B], [A, Y, B]], "-", "mutually_exclusive:2L:101-400:501-600:101-200:301-600:-", Y),
        ([[A, B], [(1, 130), B]], "+", "alternative_5:2L:131-600:101-600:+", (101, 130)),
        ([[A, B], [(1, 130), B]], "-", "alternative_3:2L:131-600:101-600:-", (101, 130)),
        ([[A, B], [A, (598, 700)]], "+", "alternative_3:2L:101-597:101-600:+", (598, 600)),
        ([[A, X], [A, B]], "+", "last_exon:2L:101-200:101-600:+", X),
        ([[Y, B], [A, B]], "-", "last_exon:2L:501-600:101-600:-", Y),
        ([[A, X], [(1, 300)]], "-", "retained_intron:2L:101-200:-", (101, 200)),
    ],
)
def test_each_structure_is_one_event(transcripts, strand, name, segment):
    events = events_of(gene(*transcripts, strand=strand))
    assert events.select("event", "start", "end", "gene", "gene_id").rows() == [(name, *segment, "Sxl", "id")]


def test_what_is_no_event():
    assert events_of(gene([Y, B], [A, B])).is_empty()  # first exons
    assert events_of(gene([A], [B])).is_empty()
    assert events_of(gene([A, X, B], [A, B], strand=".")).is_empty()
    assert set(events_of(gene([A, X, B], [A, Y, B], [A, X, Y, B]))["type"]) == {"cassette"}
    assert set(events_of(gene([A, X, B], [A, B], [A, X]))["type"]) == {"cassette"}  # a transcript cut short


def slow_events(transcripts):
    """Cassettes, tandem blocks, 5' sites and retained introns on the plus strand, from their definitions."""
    steps = {pair for exons in transcripts for pair in itertools.pairwise(exons)}
    introns = {(left[1] + 1, right[0] - 1) for left, right in steps}
    found = set()
    for exons in transcripts:
        for first, last in itertools.combinations(range(1, len(exons) - 1), 2):
            if (exons[first - 1][1] + 1, exons[last + 1][0] - 1) in introns:
                found.add(("tandem_cassette", exons[first][0], exons[last][1]))
        for (start, end), into, out_of in itertools.product(exons[1:-1], introns, introns):
            if into[1] == start - 1 and out_of[0] == end + 1 and (into[0], out_of[1]) in introns:
                found.add(("cassette", start, end))
        found |= {("retained_intron", *one) for one in introns for s, e in exons if s < one[0] and one[1] < e}
    for (long, after), (short, other) in itertools.product(steps, steps):
        if after[0] == other[0] and long[0] <= short[1] < long[1]:
            found.add(("alternative_5", short[1] + 1, long[1]))
    return found


def as_exons(cuts):
    edges = sorted(cuts)
    return [(20 * start + 1, 20 * end) for start, end in zip(edges[::2], edges[1::2], strict=False)]


@given(st.lists(st.sets(st.integers(0, 9), min_size=6).map(as_exons), min_size=3, max_size=6))
def test_events_match_their_definitions_on_both_strands(transcripts):
    kinds = pl.col("type").is_in(["cassette", "tandem_cassette", "alternative_5", "retained_intron"])
    plus = events_of(gene(*transcripts))
    assert set(plus.filter(kinds).select("type", "start", "end").rows()) == slow_events(transcripts)
    mirror = {"start": 1000 - pl.col("end"), "end": 1000 - pl.col("start")}
    minus = events_of(gene(*transcripts, strand="-").with_columns(**mirror)).with_columns(**mirror)
    assert sorted(minus.select("type", "start", "end").rows()) == sorted(
        plus.select("type", "start", "end").rows()
    )


def test_the_whole_fly_gives_distinct_names_whatever_the_row_order(data):
    exons = read_annotation(next((data / "formats/annotation_fly_whole").glob("*.gz")))
    events = events_of(exons)
    assert events["event"].n_unique() == events.height > 10_000
    assert events["type"].n_unique() == 7
    assert events.equals(events_of(exons.sample(fraction=1, shuffle=True, seed=1)))


def test_psi_averages_the_junctions_of_a_form_and_is_missing_under_ten_reads():
    reads = {"101-200": [30, 3, 4], "301-600": [10, 3, 3], "101-600": [20, 3, 3]}
    result = quantify(Measurements(gene([A, X, B], [A, B]), counts(reads)))
    np.testing.assert_allclose(result.psi.values, [[0.5, np.nan, 7 / 13]], rtol=1e-6)
    assert result.inclusion.values.tolist() == [[40, 6, 7]]
    assert result.skipping.values.tolist() == [[20, 3, 3]]
    assert result.reads.values.tolist() == [[40, 6, 7]]
    assert result.quality["missing_share"].to_list() == [0, 1, 0]
    assert result.expression is None
    assert "PSI alone" in result.summary["notes"][0]


def test_a_retained_intron_is_missing_where_there_are_no_boundary_counts():
    measurements = Measurements(
        gene([A, X], [(1, 300)]), counts({"101-200": [30, 30]}), counts({"101-200": 20})
    )
    np.testing.assert_array_equal(quantify(measurements).psi.values, [[0.25, np.nan]])


def test_blocks_narrow_counts_and_column_order_change_nothing(monkeypatch):
    exons = gene([A, X, B], [A, Y, B], [A, B], [(1, 300)])
    introns = ["101-200", "301-600", "101-400", "501-600", "101-600"]
    reads = counts(dict(zip(introns, np.random.default_rng(0).integers(8000, size=(5, 3)), strict=True)))
    across = counts({"101-200": [5, 7]})
    expected = quantify(Measurements(exons, reads, across))
    monkeypatch.setattr("splicewire.quantification.junctions._VALUES_AT_ONCE", 1)
    monkeypatch.setattr("splicewire.quantification.junctions._LARGE", 1)
    found = quantify(Measurements(exons, reads.select(columns=["s2", "s0", "s1"]), across))
    assert found.reads.values.dtype == np.int16
    assert found == expected


def test_novel_skipping_junctions_and_exons():
    reads = {"101-200": 30, "301-600": 30, "101-600": 10}
    expected = {"cassette:2L:101-200:301-600:+": 0.75}
    assert psi_of(gene([A, X, B]), reads) == expected
    assert psi_of(gene([A, B]), reads) == expected
    for exons, given_reads, options in [
        (gene([A, B]), reads, {"novel": False}),
        (gene([A, X, B]), {**reads, "101-600": 1}, {}),
        (gene([A, B]), {**reads, "101-200": 2, "301-600": 60}, {}),
    ]:
        with pytest.raises(InputError, match="No event was found"):
            psi_of(exons, given_reads, **options)


def test_two_novel_exons_are_not_taken_for_one():
    reads = {"101-200": 30, "301-600": 30, "101-400": 10, "501-600": 10, "101-600": 10}
    assert psi_of(gene([A, B]), reads) == {
        "cassette:2L:101-200:301-600:+": 0.75,
        "cassette:2L:101-400:501-600:+": 0.5,
        "mutually_exclusive:2L:101-200:301-600:101-400:501-600:+": 0.75,
    }


def test_the_bar_for_a_novel_junction_rises_with_the_samples():
    def skipped_by(*reads):
        usual = {"101-200": [30] * 300, "301-600": [30] * 300, "101-600": [*reads, *[0] * (300 - len(reads))]}
        return quantify(Measurements(gene([A, X, B]), counts(usual))).summary["novel_events"]

    assert skipped_by(2, 2, 2) == skipped_by(10) == 1
    with pytest.raises(InputError, match="No event was found"):
        skipped_by(9, 9)


def test_a_shared_symbol_gives_way_to_the_id():
    exons = pl.concat([gene([A]), gene([B]).with_columns(gene=pl.lit("other"))])
    assert gene_names(exons).rows() == [("id", "id"), ("other", "other")]


def test_a_locus_of_too_many_combinations_is_refused():
    with pytest.raises(LimitError, match="combinations"):
        events_of(gene(*([(1, end), (90_000, 90_100)] for end in range(100, 8000))))


@pytest.mark.parametrize(
    ("junctions", "message"),
    [
        (Matrix([[1]], ["junction1"], ["s"]), "named like"),
        (Matrix([[-1]], ["2L:101-200"], ["s"]), "must hold counts"),
        (Matrix([[np.nan]], ["2L:101-200"], ["s"]), "must hold counts"),
        (Matrix([[20, 0]], ["2L:101-200"], ["s", "empty"]), '"empty" has no usable reads'),
        (Matrix([[1], [1]], ["2L:101-200", "chr2L:101-200"], ["s"]), "distinct names"),
        (Matrix([[3]], ["2L:101-200"], ["s"]), "too shallow"),
        (Matrix([[300]], ["2L:105-204"], ["s"]), "another assembly"),
        (None, "either junction counts or probe signals"),
    ],
)
def test_bad_input(junctions, message):
    with pytest.raises(InputError, match=message):
        quantify(Measurements(gene([A, X, B], [A, B]), junctions))
