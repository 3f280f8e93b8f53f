import json

import polars as pl
import pytest

from splicewire.formats.folder import Folder
from splicewire.formats.pairs import read_priors
from splicewire.model.targets import Targets
from splicewire.simulate.targets import simulate_targets

QUICK = ("--folds", 0, "--reach", 300)


@pytest.fixture(scope="module")
def study():
    return simulate_targets(1500, types=["cassette"], seed=2)


@pytest.fixture(scope="module")
def files(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    return folder, study.write(folder)


@pytest.fixture(scope="module")
def first(cli, files):
    folder, words = files
    assert cli("targets", *words, "--regulator", "Nova1", "--folds", 3, "-o", folder / "first") == 0
    return folder / "first"


def load(folder):
    return Folder(folder).load("targets", Targets)


def with_truth(targets, study):
    return targets.join(study.events.join(study.truth, on="event"), on=["chrom", "start", "end", "strand"])


def test_from_files_to_targets_priors_and_conservation(first, study):
    result = load(first)
    header = (first / "targets.tsv").read_text().split("\n")[0].split("\t")
    assert " ".join(header[:10]) == "event type chrom start end strand p_inclusion p_exclusion p_none fdr"
    calls = with_truth(result.targets.filter(pl.col("call") != "none"), study)
    assert calls.height > 40 and (calls["call"] == calls["outcome"]).mean() > 0.85
    assert read_priors(first / "priors.tsv").height == 1500
    profile = result.conservation.filter(pl.col("zone") == "downstream_5", pl.col("offset") < 100)
    means = dict(profile.group_by("group").agg(pl.col("mean").mean()).rows())
    assert means["inclusion"] > means["all"] + 0.04 > means["exclusion"]
    record = json.loads((first / "summary.json").read_text())["targets"]
    assert record["notes"] == [] and {"splicing 1", "clip", "genome"} <= set(record["inputs"])


def test_a_saved_model_scores_an_annotation_and_every_follow_up_is_reached(
    cli, files, first, study, tmp_path
):
    folder, _ = files
    ends = pl.col("skipping_introns").str.split("-").cast(pl.List(pl.Int64))
    with (tmp_path / "genes.gtf").open("w") as gtf:
        for row in study.events.with_columns(ends=ends).iter_rows(named=True):
            left, right = row["ends"]
            for start, end in [(left - 50, left - 1), (row["start"], row["end"]), (right + 1, right + 50)]:
                names = f'gene_id "{row["gene"]}"; transcript_id "{row["event"]}";'
                print(
                    row["chrom"], ".", "exon", start, end, ".", row["strand"], ".", names, sep="\t", file=gtf
                )
    called = load(first).targets.filter(pl.col("call") != "none")
    (tmp_path / "sets.gmt").write_text("\t".join(["planted", "", *called["gene"]]) + "\n")
    bed = called.select("chrom", pl.col("start") - 1, "end")
    bed.write_csv(tmp_path / "sites.bed", separator="\t", include_header=False)
    code = cli(
        "targets", "--gtf", tmp_path / "genes.gtf", "--model", first, "--clip", folder / "tags.bed",
        "--genome", folder / "genome.fa", "--motif", "ycay", "--partner-motif", "UGCAUG", "--partner", first,
        "--gene-sets", tmp_path / "sets.gmt", "--intervals", tmp_path / "sites.bed",
        "--accessibility", folder / "conservation.bw", "--conserved", tmp_path / "sites.bed",
        "--fdr", 0.3, "-o", tmp_path / "out",
    )  # fmt: skip
    result = load(tmp_path / "out")
    assert code == 0 and result.summary["without_splicing_data"] == 1500
    assert (with_truth(result.targets.head(50), study)["outcome"] != "none").mean() > 0.6
    assert max(result.summary["partner"]["p"], result.enrichment["p"][0], result.intervals["p"][0]) < 1e-6
    assert result.partner_motif.height == 12 and result.partner_motif["q"].min() > 0.01


def test_a_psi_table_with_a_sample_sheet(cli, files, study, tmp_path):
    names = study.events.select(event=pl.format("{}:{}-{}:{}", "chrom", "start", "end", "strand"))
    psi = study.psi[0]
    names.hstack(pl.DataFrame(psi.values, schema=list(psi.columns))).fill_nan(None).write_csv(
        tmp_path / "psi.csv"
    )
    groups = ["control" if name.startswith("control") else "Nova1" for name in psi.columns]
    pl.DataFrame({"sample": psi.columns, "knockdown": groups}).write_csv(tmp_path / "samples.csv")
    words = [
        "--splicing",
        tmp_path / "psi.csv",
        "--samples",
        tmp_path / "samples.csv",
        "--clip",
        files[0] / "tags.bed",
    ]
    assert cli("targets", *words, *QUICK, "-o", tmp_path / "out") == 0
    top = with_truth(load(tmp_path / "out").targets.head(30), study)
    assert ((top["p_inclusion"] > top["p_exclusion"]) == (top["outcome"] == "inclusion")).mean() > 0.85


def test_mistakes_are_named_and_leave_nothing(cli, files, tmp_path, capsys):
    folder, words = files
    table = folder / "knockdown1.SE.MATS.JC.txt"
    (short := tmp_path / "short.fa").write_text(">chr1\nACGT\n")
    for more, code, cause in [
        (["--splicing", table], 2, "--control 1 or --control 2"),
        (["--splicing", table, table, "--control", 1], 2, "given twice"),
        (["--splicing", table, "--control", 1, "--motif", "YCAY"], 2, "--motif needs --genome"),
        (
            ["--splicing", table, "--control", 2, "--known", folder / "known.tsv"],
            1,
            "--control the wrong group",
        ),
        ([*words, "--genome", short], 1, "another assembly"),
        ([*words, "--genome", tmp_path / "absent.fa"], 1, "absent.fa"),
        (["--splicing", folder / "tags.bed", "--control", 1], 1, "not an rMATS table"),
    ]:
        assert cli("targets", *more, "-o", tmp_path / "out") == code
        assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_the_report_shows_the_map_the_comparison_and_the_targets(cli, first, tmp_path):
    assert cli("report", first, "-o", tmp_path) == 0
    page = (tmp_path / "report.html").read_text()
    assert "direct targets of Nova1" in page and "Zhang C" in page
