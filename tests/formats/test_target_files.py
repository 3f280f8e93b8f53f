import gzip

import numpy as np
import polars as pl
import pyBigWig
import pysam
import pytest

from splicewire.errors import InputError
from splicewire.formats.genome import read_sequences, read_track
from splicewire.formats.peaks import read_peaks
from splicewire.formats.target_tables import read_event_list, read_scores


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "file.txt").write_text(text)
        return path

    return write


@pytest.mark.parametrize(
    ("text", "strands", "heights"),
    [
        ("chr1\t10\t20\nchr1\t30\t40\n", "..", [None, None]),
        ("chr1 10 20 a 5 +\nchr1 30 40 b 7 -\n", "+-", [5, 7]),
        ("chr1\t10\t20\t\t5\t+\nchr1\t30\t40\t\t7\t-\n", "+-", [5, 7]),
        ("chr1\t10\t20\t1\t5\nchr1\t30\t40\t2\t7\n", "..", [5, 7]),
        ('track name="a b"\n#\nchr1\t10\t20\ta\t5\t+\nchr1\t10\t20\ta\t5\t+\nchr1\t30\t40\tb\t7\t-\n', "+-", [5, 7]),
        ("chrom,start,end,name,score,strand\r\nchr1,10,20,a,5,+\r\nchr1,30,40,b,7,-\r\n", "+-", [5, 7]),
        ("chr1\t10\t20\ta\t200\t+\t3.5\t9\t-1\t-1\nchr1\t30\t40\ta\t1000\t-\t2.5\t9\t-1\t-1\n", "+-", [3.5, 2.5]),
        ("chr1\t10\t20\ta\t5\t+\t10\t20\t0\nchr1\t30\t40\tb\t7\t-\t30\t40\t0\n", "+-", [5, 7]),
    ],
)  # fmt: skip
def test_peaks_as_people_save_them(file, text, strands, heights):
    expected = [("chr1", 11, 20, strands[0], heights[0]), ("chr1", 31, 40, strands[1], heights[1])]
    assert read_peaks(file(text)).rows() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("chr1\t10\t20\nchr1\t50\t40\n", "line 2.*before the interval's start"),
        ("a\nb\n", "holds no intervals"),
    ],
)
def test_bad_peaks_are_named(file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_peaks(file(text))


def test_real_peak_files(data):
    for name, first in {
        "FUS_Nakaya2013c_hg19.bed": ("chr1", 15360, 15378, "-", 3),
        "SERBP1_K562_rep1_sites_chr1_hg38.bed": ("chr1", 944349, 944389, "-", 3.837688284099),
        "sample.narrowPeak.gz": ("chr22", 17372941, 17373090, ".", 4),
    }.items():
        assert read_peaks(data / "formats/peaks" / name).row(0) == first


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("chr1:11-20:+\n", None),
        ("event\nchr1:11-20:+\n", None),
        ("chr1:11-20:+\tinclusion\n", "inclusion"),
        ("chr1\t10\t20\tx\t0\t+\n", None),
        ("Chrom,Start,End,Strand,Direction\nchr1,11,20,+,Silenced\n", "exclusion"),
        ("regulator\tevent\tdelta_psi\nNova\tchr1:11-20:+\t-0.3\nFox\tchr1:51-60:+\t0.3\n", "inclusion"),
    ],
)
def test_known_targets(file, text, direction):
    assert read_event_list(file(text), "Nova").drop("event").rows() == [("chr1", 11, 20, "+", direction)]


def test_regional_scores_wide_and_long(file):
    expected = [("a", "exon", 1.5, 2.0)]
    assert read_scores(file("event\tMotif exon\tC_exon\na\t1.5\t2\n")).rows() == expected
    assert read_scores(file("event\tregion\tmotif\tclip\na\texon\t1.5\t2\n")).rows() == expected


PLACES = pl.DataFrame({"chrom": ["2", "2", "9"], "start": [3, 7, 1], "end": [6, 30, 2]})


@pytest.mark.parametrize("form", ["plain", "indexed", "compressed"])
def test_a_genome_is_read_with_or_without_an_index_and_nothing_is_written(tmp_path, form):
    text, path = (
        b">chr1\nAAAA\n>chr2 second\nACGT\nacgt\n",
        tmp_path / ("g.fa.gz" if form == "compressed" else "g.fa"),
    )
    path.write_bytes(gzip.compress(text) if form == "compressed" else text)
    if form == "indexed":
        pysam.faidx(str(path))
    before = set(tmp_path.iterdir())
    ((rows, length, sequences),) = read_sequences(path, PLACES)
    assert (rows.tolist(), length, sequences) == ([0, 1], 8, ["GTac", "gt"])
    assert set(tmp_path.iterdir()) == before
    with pytest.raises(InputError, match="none of the events' chromosomes"):
        list(read_sequences(path, PLACES[2:]))


def test_a_track_gives_means_and_gaps(tmp_path, file):
    with pyBigWig.open(str(path := tmp_path / "t.bw"), "w") as track:
        track.addHeader([("chr2", 100)])
        track.addEntries("chr2", 0, values=[0.0, 1.0, 2.0, 4.0], span=1, step=1)
    np.testing.assert_equal(read_track(path, PLACES), [3, np.nan, np.nan])
    with pytest.raises(InputError, match="bigWig"):
        read_track(file("not a track"), PLACES)
