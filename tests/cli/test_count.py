from splicewire.formats.alignments import count_file
from splicewire.formats.annotation import read_annotation
from splicewire.formats.folder import Folder
from splicewire.model.counts import Counts
from tests.formats.alignments.builders import record, write

GTF = "".join(
    f'1\t.\texon\t{start}\t{start + 99}\t.\t+\t.\tgene_id "nan"; transcript_id "t";\n' for start in (101, 301)
)


def test_the_folder_reads_back_and_is_replaced(cli, tmp_path):
    bam, gtf, output = tmp_path / "reads.bam", tmp_path / "genes.gtf", tmp_path / "counts"
    write(bam, [record("r", 181, "20M100N30M"), record("s", 181, "50M", 16)])
    gtf.write_text(GTF)
    assert cli("count", bam, "--gtf", gtf, "-o", output) == 0
    assert (
        output / "junctions.tsv"
    ).read_text() == "chrom\tstart\tend\tstrand\tunique\tmulti\n1\t201\t300\t+\t1\t0\n"
    assert (output / "genes.tsv").read_text() == "gene\tunstranded\tforward\treverse\nnan\t2\t1\t1\n"
    assert Folder(output).load("count", Counts) == count_file(bam, read_annotation(gtf))

    assert cli("count", bam, "-o", output) == 0
    assert sorted(path.name for path in output.iterdir()) == ["junctions.tsv", "summary.json"]


def test_a_bad_file_leaves_no_output(cli, tmp_path, capsys):
    bam = write(tmp_path / "sample7.bam", [record("r", 181, "20M100N30M")])
    bam.write_bytes(bam.read_bytes()[:-28])
    assert cli("count", bam, "-o", tmp_path / "counts") == 1
    assert "sample7.bam is truncated" in capsys.readouterr().err
    assert not (tmp_path / "counts").exists()
