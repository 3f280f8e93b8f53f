import pytest

from splicewire.errors import InputError
from splicewire.formats.sheet import read_sheet


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "samples.csv").write_text(content)
        return read_sheet(tmp_path / "samples.csv")

    return read


def test_nf_core_sheet(data):
    sheet = read_sheet(data / "formats/samplesheet/samplesheet.csv")
    assert (sheet.design.shape, sheet.lanes.height, sheet.lanes["fastq_2"].count()) == ((6, 1), 7, 3)


def test_lanes_and_covariates(read, tmp_path):
    sheet = read(
        "Sample,BAM,Strandedness,Batch,Knock-down,rin,lane\n"
        "001,a.bam,Reverse,01,CONTROL,7.5,1\n001,/b.bam,,,control,7.5,2\n1,s3://x/c.bam,,1,nan,,1\n"
    )
    assert sheet.design.to_dict(as_series=False) == {
        "sample": ["001", "1"],
        "batch": ["01", "1"],
        "knockdown": ["control", "nan"],
        "rin": [7.5, None],
    }
    assert sheet.lanes["bam"].to_list() == [str(tmp_path / "a.bam"), "/b.bam", "s3://x/c.bam"]
    assert sheet.lanes["strandedness"].to_list() == ["reverse", "auto", "auto"]


@pytest.mark.parametrize(
    ("cells", "times"),
    [
        (["0", "2h", "10 hours"], [0, 2, 10]),
        (["30min", "1.5 h", "1d"], [30, 90, 1440]),
        (["-1", "NA", "1e1"], [-1, None, 10]),
    ],
)
def test_times(read, cells, times):
    sheet = read("sample,time\n" + "".join(f"s{place},{cell}\n" for place, cell in enumerate(cells)))
    assert sheet.design["time"].to_list() == times


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sample,batch\na,1\nb,1\na,2\n", 'line 4, column "batch": "2" differs'),
        ("sample,bam\na,x.bam\na,x.bam\n", "counted twice"),
        ("sample,time\na,30\nb,2h\n", '"30" has no unit'),
        ("sample,time\na,2m\nb,3m\n", '"2m" is not a number'),
        ("sample,strandedness\na,yes\n", '"yes" is none of'),
        ("sample,knockdown\na,2-Sep\n", "dates"),
        ("sample,batch,Batch\na,1,2\n", "several columns"),
        ("name,batch\na,1\n", 'no column "sample"'),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
