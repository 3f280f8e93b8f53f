import numpy as np
import polars as pl
import pytest

from splicewire import InputError, Matrix, QuantifyOptions, quantify
from splicewire.model.annotation import EXON_COLUMNS
from splicewire.model.quantification import Measurements
from splicewire.quantification.agreement import compare_psi
from splicewire.quantification.probes import is_reliable, sample_signals
from splicewire.work import silent

EXONS = pl.DataFrame(
    [
        ("2L", start, start + 99, "+", transcript, "g", "g")
        for transcript, starts in {"long": (1, 201, 401), "short": (1, 401)}.items()
        for start in starts
    ],
    EXON_COLUMNS,
    orient="row",
)


def arrays(genes, exons, background=10):
    """Four probes in each exon, and most between the genes."""
    positions = np.arange(10, 2000, 25)
    values = np.full((len(positions), len(genes)), float(background))
    values[(positions <= 100) | ((positions > 400) & (positions <= 500))] += genes
    values[(positions > 200) & (positions <= 300)] += exons
    return Matrix(values, [f"chr2L:{at}-{at}" for at in positions], [f"s{n}" for n in range(len(genes))])


def psi(probes, **options):
    return quantify(Measurements(EXONS, probes=probes), QuantifyOptions(**options)).psi.values[0]


def test_psi_is_exon_over_gene_and_missing_where_the_gene_is_off():
    probes = arrays([90, 190, 0], [40, 40, 0])
    np.testing.assert_allclose(psi(probes, preset="paper"), [50 / 100, 50 / 200, np.nan], rtol=1e-6)
    np.testing.assert_allclose(psi(probes), [40 / 90, 40 / 190, np.nan], rtol=1e-6)
    with pytest.raises(InputError, match="No exon has 5 probes"):
        psi(probes, min_probes=5)


def test_bright_probes_keep_their_changes():
    probes = arrays([100, 100], [300, 150])
    assert psi(probes).tolist() == [1, 0.5]
    assert psi(probes, preset="paper").tolist() == [1, 1]


def test_replicates_share_quantiles_and_samples_a_median():
    values = np.array([[1, 30, 8], [2, 10, 8], [3, 20, 24]])
    signals, samples = sample_signals(Matrix(values, "xyz", "123"), ("a", "a", "b"), silent)
    # The quantiles of "a" are 5.5, 11 and 16.5, and the two medians 11 and 8.
    expected = np.array([[11, 8], [8.25, 8], [13.75, 24]]) * 9.5 / [11, 8]
    np.testing.assert_allclose(signals, expected, rtol=1e-6)
    assert samples == ("a", "b")


def test_unreliable_probes():
    signals = np.array([[100, 120], [-300, -250], [30_000, 20_000], [-100, 110], [-5, 1]])
    assert is_reliable(signals).tolist() == [True, False, False, False, True]


def test_probes_of_another_genome_are_refused():
    with pytest.raises(InputError, match="one assembly"):
        psi(Matrix([[5.0]], ["NC_004353.4:5-5"], ["s"]))


def test_agreement_joins_by_name_then_by_place():
    first, second = np.random.default_rng(0).random((2, 3, 8))
    first[0, 0] = np.nan
    ours = Matrix(first, ["same", "ours", "alone"], "abcdefgh")
    theirs = Matrix(second[:, ::-1], ["same", "theirs", "other"], "hgfedcba")

    def events(names, chrom, starts):
        columns = {"type": "cassette", "chrom": chrom, "start": starts, "end": 99, "strand": "+"}
        return pl.DataFrame({"event": names, **columns})

    found = compare_psi(
        ours, theirs, events(ours.rows, "2L", [1, 2, 3]), events(theirs.rows, "chr2L", [1, 2, 4])
    )
    assert found.events.select("event", "other_event", "samples").rows() == [
        ("same", "same", 7),
        ("ours", "theirs", 8),
    ]
    expected = [np.corrcoef(first[0, 1:], second[0, 1:])[0, 1], np.corrcoef(first[1], second[1])[0, 1]]
    np.testing.assert_allclose(found.events["correlation"], expected)
    overall = np.corrcoef(first[:2].ravel()[1:], second[:2].ravel()[1:])[0, 1]
    assert found.summary["correlation"] == pytest.approx(overall)
    with pytest.raises(InputError, match="No sample is in both"):
        compare_psi(ours, Matrix([[0.5]], ["same"], ["z"]))
