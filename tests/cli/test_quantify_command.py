import csv
import re
import shutil

import numpy as np
import polars as pl
import pytest

from splicewire.formats.folder import Folder
from splicewire.model.quantification import Quantification
from splicewire.stats.expression import detect_scale

ABI1 = "cassette:chr10:27040713-27044583:27044671-27047990:-"


@pytest.fixture
def run(cli, tmp_path, capsys):
    """Quantify the rows of a sheet, and give the result, or the message if it fails."""

    def run(gtf, rows, *words):
        with (tmp_path / "samples.csv").open("w") as stream:
            writer = csv.DictWriter(stream, list({name: 0 for row in rows for name in row}))
            writer.writeheader()
            writer.writerows(rows)
        capsys.readouterr()
        code = cli(
            "quantify", "--samples", tmp_path / "samples.csv", "--gtf", gtf, "-o", tmp_path / "out", *words
        )
        run.messages = capsys.readouterr().err
        assert code in (0, 1)
        assert "a fault in splicewire" not in run.messages
        return run.messages if code else Folder(tmp_path / "out").load("quantify", Quantification)

    return run


@pytest.fixture
def star(data):
    def star(name, **more):
        stem = data / "formats/star/made_here" / name
        files = {"junctions": f"{stem}.SJ.out.tab", "gene_counts": f"{stem}.ReadsPerGene.out.tab"}
        return {"sample": name, **files, **more}

    return star


@pytest.fixture
def human(data):
    return data / "reads/human_chrZ/transcripts.gtf"


@pytest.fixture
def encode(data):
    folder = data / "reads/human_encode_bams"
    return folder / "annotation.gtf", sorted((folder / "bams").iterdir())


@pytest.mark.parametrize(
    ("kind", "expected", "every_cell"), [("se", 326, True), ("se", 326, False), ("mxe", 43, False)]
)
def test_every_value_of_outrigger(run, data, kind, expected, every_cell):
    folder = data / "oracles/outrigger"
    oracle = pl.read_csv(folder / f"{kind}_summary.csv").drop_nulls("psi")
    files = (folder / "sj_out_tab").glob("*" if every_cell else "CAV*")
    rows = [{"sample": path.name.removesuffix("SJ.out.tab"), "junctions": path} for path in files]
    result = run(next(folder.glob("*.gtf")), rows, "--junction-reads", "all")
    names = {
        row[:2]: row[2]
        for row in result.events.select("skipping_introns", "inclusion_introns", "event").rows()
    }
    found = []
    for event, sample in oracle.select("event_id", "sample_id").rows():
        forms = (",".join(sorted(re.findall(r"junction:\w+:([\d-]+):", form))) for form in event.split("|"))
        found.append(result.psi.select([names[tuple(forms)]], [sample]).values.item())
    assert len(found) == expected
    np.testing.assert_allclose(found, oracle["psi"], atol=1e-7)


def test_row_order_threads_and_chromosome_names_change_nothing(run, star, human, tmp_path):
    rows = [star("02H025"), star("02H043")]
    result = run(human, rows)
    assert result.summary["measured_events"] >= 8
    assert detect_scale(result.expression.values) == "linear"
    assert "SRSF1" in result.expression.genes
    assert set(result.psi.genes) <= set(result.expression.genes)
    with open(rows[0]["junctions"]) as stream:  # noqa: PTH123
        (tmp_path / "bare").write_text("".join(line.removeprefix("chr") for line in reversed(list(stream))))
    assert run(human, [rows[1], {**rows[0], "junctions": "bare"}], "--threads", 1) == result


def test_lanes_are_summed(run, star, human):
    apart = run(human, [star("02H025"), star("02H043")])
    together = run(human, [star("02H025", sample="001"), star("02H043", sample="001")])
    assert together.psi.columns == ("001",)
    for form in ("inclusion", "skipping"):
        summed = getattr(together, form).select(apart.psi.rows).values[:, 0]
        np.testing.assert_array_equal(summed, getattr(apart, form).values.sum(axis=1))
    assert together.quality["gene_reads"].item() == apart.quality["gene_reads"].sum()


def test_strandedness_is_inferred_for_each_sample_and_a_wrong_declaration_named(run, star, human, tmp_path):
    genes = pl.read_csv(star("02H025")["gene_counts"], separator="\t", has_header=False)[4:].to_series()
    rows = []
    for name, counts in {
        "forward": "\t110\t100\t3\n",
        "reverse": "\t110\t3\t100\n",
        "unstranded": "\t100\t55\t50\n",
    }.items():
        (tmp_path / name).write_text("".join(gene + counts for gene in genes))
        rows.append(star("02H025", sample=name, gene_counts=name, strandedness="forward"))
    result = run(human, rows)
    assert result.quality["strandedness"].equals(result.quality["sample"])
    assert result.quality["gene_reads"].to_list() == [100 * len(genes)] * 3
    assert '"reverse": the sheet declares forward, but the reads are reverse' in run.messages


def test_expression_is_corrected_for_depth_and_not_for_one_gene(run, star, data, tmp_path):
    row = star("sample3")
    counts = pl.read_csv(
        row["gene_counts"], separator="\t", has_header=False, new_columns=["gene", "a", "b", "c"]
    )
    top = counts[4:].sort("a")["gene"][-1]
    deeper = counts.with_columns(
        pl.col("a", "b", "c") * pl.when(pl.col("gene") == top).then(300).otherwise(3)
    )
    deeper.write_csv(tmp_path / "deeper", separator="\t", include_header=False)
    result = run(
        data / "reads/fly_lcdb/dm6.small.gtf", [row, {**row, "sample": "z", "gene_counts": "deeper"}]
    )
    others = result.expression.select(set(result.expression.rows) - {top}).values
    np.testing.assert_allclose(others[:, 0], others[:, 1], rtol=1e-5)


def test_genes_that_star_split_into_transcripts_are_left_out(run, star, human, tmp_path):
    ucsc = re.sub(r'gene_id.*?transcript_id ("\w+").*', r"gene_id \1; transcript_id \1;", human.read_text())
    (tmp_path / "ucsc.gtf").write_text(
        ucsc + 'chrZ\ta\texon\t1\t2\t.\t+\t.\tgene_id "x"; transcript_id "x";\n'
    )
    names = sorted(set(re.findall(r"ENST\d+", ucsc)))
    (tmp_path / "genes").write_text("".join(f"{name}\t9\t5\t4\n" for name in [*names, "x"]))
    result = run(tmp_path / "ucsc.gtf", [star("02H025", gene_counts="genes")])
    assert result.psi.rows == run(human, [star("02H025")]).psi.rows
    assert "x" in result.expression.rows
    assert len(result.expression.rows) < 5
    assert "counted as separate genes" in result.summary["notes"][0]


def test_alignments_and_their_count_folders_give_one_result(run, cli, encode, tmp_path):
    gtf, bams = encode
    direct = run(
        gtf, [{"sample": bam.name[:11], "bam": bam} for bam in bams[:2]], "--retained-introns", "all"
    )
    assert ((direct.psi.select([ABI1]).values > 0.3) & (direct.psi.select([ABI1]).values < 0.9)).all()
    assert 0 < direct.psi.select(["retained_intron:chr10:27040713-27044583:-"]).values.max() < 0.3
    for bam in bams[:2]:
        assert cli("count", bam, "--gtf", gtf, "-o", tmp_path / bam.name) == 0
    rows = [{"sample": bam.name[:11], "junctions": bam.name} for bam in bams[:2]]
    counted = run(gtf, rows, "--retained-introns", "all")
    assert (counted.psi, counted.expression) == (direct.psi, direct.expression)
    assert not (tmp_path / "out/counts").exists()


def test_only_new_or_changed_alignments_are_counted(run, encode, tmp_path):
    gtf, bams = encode
    rows = [
        {"sample": name, "bam": shutil.copyfile(bam, tmp_path / name)}
        for name, bam in zip("ab", bams, strict=False)
    ]
    alone = run(gtf, rows[:1])
    both = run(gtf, rows)
    assert "counts of 1 alignment files were reused" in run.messages
    assert both.psi.select([ABI1], "a") == alone.psi.select([ABI1])
    next((tmp_path / "out").glob("counts/*/junctions.tsv")).write_text("edited")
    assert run(gtf, rows) == both
    assert "counts of 1 alignment" in run.messages
    shutil.copyfile(bams[1], tmp_path / "a")
    assert len(set(run(gtf, rows).psi.select([ABI1]).values[0])) == 1
    (tmp_path / "other.gtf").write_text(gtf.read_text() + "# changed\n")
    run(tmp_path / "other.gtf", rows)
    assert "reused" not in run.messages


def test_bad_alignments_name_the_sample_and_leave_nothing(run, encode, tmp_path):
    gtf, bams = encode
    (tmp_path / "cut.bam").write_bytes(bams[0].read_bytes()[:200_000])
    record = "r\t0\t{}\t1\t255\t4M\t*\t0\t0\tACGT\t*\tNH:i:1\n"
    for name, reference in {"transcripts.sam": "ENST00000376170.4", "unspliced.sam": "chr10"}.items():
        (tmp_path / name).write_text(f"@SQ\tSN:{reference}\tLN:135534747\n" + record.format(reference))
    for name, cause in [
        ("cut.bam", "cut short|truncated"),
        ("transcripts.sam", "transcript"),
        ("unspliced.sam", "no usable reads"),
        ("absent.bam", "does not exist"),
    ]:
        message = run(gtf, [{"sample": "good", "bam": bams[0]}, {"sample": "liver 2", "bam": name}])
        assert re.search(f'Sample "liver 2": .*({cause})', message)
        assert not (tmp_path / "out").exists()


def test_a_count_past_the_limit_is_refused_and_not_wrapped(run, star, human, tmp_path):
    table = pl.read_csv(star("02H043")["junctions"], separator="\t", has_header=False)
    table.with_columns(pl.nth(6) * 0 + 2**31).write_csv(
        tmp_path / "huge", separator="\t", include_header=False
    )
    assert "over 500,000,000" in run(human, [star("02H043", junctions="huge")])


def test_bad_counts_name_the_sample(run, star, human, tmp_path):
    table = pl.read_csv(star("02H043")["junctions"], separator="\t", has_header=False)
    table.with_columns(pl.nth(1, 2) + 7).write_csv(tmp_path / "shifted", separator="\t", include_header=False)
    (tmp_path / "empty").touch()
    for changes, cause in [
        ({"junctions": "shifted"}, "another assembly"),
        ({"junctions": star("sample1")["junctions"]}, "another assembly"),
        ({"junctions": "empty"}, "no usable reads"),
        ({"junctions": "."}, "no result of `splicewire count`"),
        ({"gene_counts": star("sample1")["gene_counts"]}, "different annotations"),
        ({"junctions": "", "gene_counts": "", "fastq_1": "a.fq.gz"}, "pipeline"),
    ]:
        message = run(human, [star("02H025"), star("02H043", **changes)])
        assert re.search(f'"02H043".*{cause}', message)
