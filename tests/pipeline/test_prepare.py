"""`splicewire prepare`, without Nextflow."""

import gzip
import json
import re
from pathlib import Path

import pytest

from splicewire.formats.sheet import read_sheet
from splicewire.formats.star import index_parameters, novel_junctions


@pytest.fixture(autouse=True)
def _in_a_task_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.fixture
def plan(cli):
    def planned(*lines, status=0):
        Path("sheet.csv").write_text("\n".join(lines) + "\n")
        assert cli("prepare", "sheet", "sheet.csv", "--home", "/home/user") == status
        return None if status else json.loads(Path("lanes.json").read_text())

    return planned


def test_an_nf_core_sheet_keeps_its_lanes(cli, data):
    assert cli("prepare", "sheet", data / "formats/samplesheet/samplesheet.csv") == 0
    lanes = json.loads(Path("lanes.json").read_text())
    assert [len(lane["reads"]) for lane in lanes] == [2, 2, 2, 1, 1, 1, 1]
    assert [lane["id"] for lane in lanes[-2:]] == ["treatment_REP3.1", "treatment_REP3.2"]
    assert set(read_sheet(Path("lanes.tsv")).lanes["strandedness"]) == {"forward"}


def test_paths_are_left_for_nextflow_to_find(plan):
    lanes = plan("sample,fastq_1", "a,../a.fq", "b,/data/b.fq", "c,s3://bucket/c.fq", "d,~/d.fq")
    assert [lane["reads"][0] for lane in lanes] == [
        "../a.fq",
        "/data/b.fq",
        "s3://bucket/c.fq",
        "/home/user/d.fq",
    ]


def test_each_row_starts_from_its_most_finished_file(plan):
    lanes = plan(
        "sample,fastq_1,bam,junctions,gene_counts",
        "a,a.fq,,,",
        "b,b.fq,b.bam,,",
        "c,c.fq,c.bam,c/SJ.out.tab,c/genes.tab",
        "d,,,d/SJ.out.tab,",
    )
    assert [(lane["reads"], lane["bam"], lane["given"]) for lane in lanes] == [
        (["a.fq"], None, []),
        ([], "b.bam", []),
        ([], None, ["c/SJ.out.tab", "c/genes.tab"]),
        ([], None, ["d/SJ.out.tab"]),
    ]
    staged = ["lanes/a.1", "lanes/b.1", "given1/SJ.out.tab", "given3/SJ.out.tab"]
    assert read_sheet(Path("lanes.tsv")).lanes["junctions"].to_list() == [str(Path.cwd() / s) for s in staged]
    assert not Path("lanes/samples.tsv").exists()


def test_order_is_lost_and_the_design_is_kept(plan):
    header = "sample,bam,time,batch,knockdown,age"
    rows = ["a,2.bam,1 h,01,,3.5", "a,1.bam,,,,", "=b,3.bam,30 min,02,SF1,", "NA,4.bam,0,01,Control,7"]
    first = plan(header, *rows), Path("lanes.tsv").read_bytes()
    assert (plan(header, *rows[::-1]), Path("lanes.tsv").read_bytes()) == first
    designs = [read_sheet(Path(name)).design.sort("sample") for name in ("sheet.csv", "lanes/samples.tsv")]
    assert designs[0].equals(designs[1])


def test_ids_are_safe_and_distinct(plan):
    names = ["a b", "a_b", "A_B", "a'b", "-rf", "../x", "$(x)", "é", "x" * 300, "x" * 301]
    ids = [lane["id"] for lane in plan("sample,bam", *(f"{name},{n}.bam" for n, name in enumerate(names)))]
    assert len({one.lower() for one in ids}) == len(names)
    assert all(re.fullmatch(r"\w[\w.-]{1,80}", one, re.ASCII) for one in ids)


@pytest.mark.parametrize(("row", "message"), [("b,,", "no `fastq_1`"), ("b,b.fq,b.fq", "the same file")])
def test_a_row_that_cannot_run_names_its_sample(plan, capsys, row, message):
    plan("sample,fastq_1,fastq_2", "a,a.fq,", row, status=1)
    assert re.search(f'Sample "b" .*{message}', capsys.readouterr().err)
    assert not Path("lanes.json").exists()


def test_options_are_checked_and_files_ignored(cli, capsys):
    assert cli("prepare", "options", "network", "--psi=absent", "--other-penalty=0.5") == 0
    assert cli("prepare", "options", "network", "--other-penalty=5") == 2
    assert "--other-penalty is 5.0" in capsys.readouterr().err


def test_introns_take_the_genomes_names(cli, capsys):
    exon = '{}\t.\texon\t{}\t{}\t.\t-\t.\tgene_id "g{}"; transcript_id "t{}";\n'
    rows = (exon.format(chrom, start, start + 99, chrom, chrom) for chrom in "12" for start in (1, 201))
    Path("genes.gtf").write_text("".join(rows))
    Path("genome").write_bytes(gzip.compress(b">chr1 first\n" + b"ACGT" * 100 + b"\n"))
    assert cli("prepare", "genome", "genome", "--gtf", "genes.gtf") == 0
    assert Path("introns.tab").read_text() == "chr1\t101\t200\t-\n"
    Path("genome").write_text(">2L\nACGT\n")
    assert cli("prepare", "genome", "genome", "--gtf", "genes.gtf") == 1
    assert "one assembly" in capsys.readouterr().err


def test_index_sizes_follow_the_manual_of_star():
    assert index_parameters({"1": 3 * 10**9}) == "genomeSAindexNbases 14\ngenomeChrBinNbits 18\n"
    assert index_parameters({"1": 10**5}).startswith("genomeSAindexNbases 7\n")
    assert index_parameters(dict.fromkeys(map(str, range(1000)), 5000)).endswith("Nbits 12\n")


def test_pooling_keeps_supported_canonical_nuclear_junctions():
    # Columns: place, strand, motif, whether in the index, unique reads, multi-mapped reads, overhang.
    first = [
        "1 10 50 1 1 0 1 0 20",
        "1 60 90 0 0 0 9 0 20",
        "1 100 150 1 1 1 9 0 20",
        "1 200 250 1 1 0 0 9 20",
    ]
    last = ["1 10 50 1 1 0 1 0 20", "chrM 10 50 1 1 0 9 0 20", "2 10 50 2 2 0 1 0 20", "3 10 50 2 2 0 5 0 20"]
    paths = [Path(str(number)) for number in range(40)]
    for path, rows in zip(paths, [first, *[[]] * 38, last], strict=True):
        path.write_text("".join(row.replace(" ", "\t") + "\n" for row in rows))
    assert novel_junctions(paths).rows() == [("1", 10, 50, 1), ("3", 10, 50, 2)]
    assert novel_junctions(paths, most=1).rows() == [("3", 10, 50, 2)]
