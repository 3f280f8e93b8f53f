import json
import subprocess
import sys

import polars as pl
import pytest

from splicewire.cli.main import COMMANDS

SMALL = ("--events", 150, "--regulators", 16, "--modules", 3, "--samples", 30, "--series", 0)


def table(path):
    return pl.read_csv(path, separator="\t", null_values="NA")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def study(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    assert cli("simulate", "-o", folder, *SMALL) == 0
    return folder


@pytest.fixture(scope="module")
def tables(study):
    return [
        "--psi",
        study / "psi.tsv",
        "--expression",
        study / "expression.tsv",
        "--regulators",
        study / "regulators.txt",
    ]


def test_the_demo_finds_what_was_planted(cli, tmp_path, capsys):
    assert cli("demo", "-o", tmp_path) == 0
    truth = table(tmp_path / "study/truth.tsv")
    assert set(table(tmp_path / "key_regulators.tsv")["regulator"][:5]) <= set(truth["regulator"])
    assert (table(tmp_path / "validation.tsv")["q"] < 0.1).mean() >= 0.75
    assert table(tmp_path / "enrichment.tsv").sort("q")["term"][0].startswith("pathway")
    assert (tmp_path / "report.html").stat().st_size > 0
    shown = capsys.readouterr()
    assert not shown.out
    assert "Key regulators" in shown.err
    first = contents(tmp_path)
    assert cli("demo", "-o", tmp_path, "--threads", 1) == 0
    assert contents(tmp_path) == first


def test_run_is_its_steps_in_turn(cli, study, tables, tmp_path):
    knockdowns = ("--knockdowns", study / "knockdowns.tsv")
    assert cli("run", *tables, *knockdowns, "-o", tmp_path / "whole") == 0
    assert cli("network", *tables, "-o", tmp_path / "a") == 0
    assert cli("graph", "--network", tmp_path / "a", "-o", tmp_path / "b") == 0
    assert cli("validate", "--network", tmp_path / "b", *knockdowns, "-o", tmp_path / "c") == 0
    assert cli("report", tmp_path / "c") == 0
    assert contents(tmp_path / "c") == contents(tmp_path / "whole")

    assert cli("network", *tables, "--preset", "paper", "-o", tmp_path / "whole") == 0
    assert list(json.loads((tmp_path / "whole/summary.json").read_text())) == ["format_version", "network"]
    assert not {"modules.tsv", "validation.tsv", "report.html"} & {
        path.name for path in (tmp_path / "whole").iterdir()
    }


def test_run_from_junctions_with_marked_knockdowns(cli, tmp_path):
    study = tmp_path / "study"
    assert cli("simulate", "-o", study, *SMALL, "--kind", "junctions", "--knockdown-samples") == 0
    given = [
        "--samples",
        study / "samples.csv",
        "--gtf",
        study / "annotation.gtf",
        "--regulators",
        study / "regulators.txt",
    ]
    assert cli("run", *given, "-o", tmp_path / "out") == 0
    sure = table(tmp_path / "out/regulation.tsv").filter(pl.col("probability") > 0.9)
    assert sure.join(table(study / "truth.tsv"), on=["regulator", "event"]).height > max(
        30, 0.9 * sure.height
    )
    assert table(tmp_path / "out/network_events.tsv")["chrom"].null_count() == 0
    assert (table(tmp_path / "out/validation.tsv")["q"] < 0.1).sum() >= 3


def test_too_few_samples_still_give_psi(cli, tmp_path, capsys):
    study = tmp_path / "study"
    assert cli("simulate", "-o", study, "--events", 40, "--samples", 3, "--kind", "junctions") == 0
    assert (
        cli(
            "run",
            "--samples",
            study / "samples.csv",
            "--gtf",
            study / "annotation.gtf",
            "-o",
            tmp_path / "out",
        )
        == 1
    )
    assert "Too few samples" in capsys.readouterr().err
    assert table(tmp_path / "out/psi.tsv").height >= 40


def test_an_empty_network_is_a_result(cli, tmp_path, capsys):
    assert cli("simulate", "-o", tmp_path, *SMALL, "--regulated", 0) == 0
    given = [f"--{name}={tmp_path / name}.tsv" for name in ("psi", "expression", "knockdowns")]
    assert cli("run", *given, "-o", tmp_path / "out") == 0
    assert "support no network" in capsys.readouterr().err
    assert table(tmp_path / "out/edges.tsv").is_empty()
    assert (tmp_path / "out/report.html").exists()


def test_regulators_by_term(cli, tables, tmp_path):
    (tmp_path / "sets.gmt").write_text("GO:1\tsplicing\tRBP01\tRBP02\tRBP03\nGO:2\tother\tRBP09\n")
    chosen = ("--gene-sets", tmp_path / "sets.gmt", "--regulator-terms", "GO:1")
    assert cli("network", *tables[:4], *chosen, "-o", tmp_path) == 0
    assert table(tmp_path / "nodes.tsv").filter(kind="gene")["node"].to_list() == ["RBP01", "RBP02", "RBP03"]


def test_the_paper_preset_runs_on_a_real_cohort_as_r_wrote_it(cli, data, tmp_path):
    cohort = data / "cohorts/breast"
    given = ("--psi", cohort / "psi.txt.gz", "--expression", cohort / "expr.txt.gz")
    assert cli("run", *given, "--preset", "paper", "-o", tmp_path) == 0
    assert table(tmp_path / "edges.tsv").height > 1000
    assert table(tmp_path / "modules.tsv").height > 5


@pytest.mark.parametrize(
    ("more", "code", "message"),
    [
        (["--chance-share", "2"], 2, "--chance-share is 2.0, but must lie between"),
        (["--preset", "paper", "--adjust", "age"], 2, "--adjust belongs to the default"),
        (["--samples", "absent.csv"], 1, "absent.csv"),
        (["--no-such-flag"], 2, "unrecognized"),
    ],
)
def test_mistakes_give_one_message_and_no_folder(cli, tables, tmp_path, capsys, more, code, message):
    assert cli("run", *tables, *more, "-o", tmp_path / "out") == code
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_help_imports_nothing_heavy():
    script = f"""
import sys
from splicewire.cli.main import main
assert all(main([*words, "--help"]) == 0 for words in [[], *([name] for name in {list(COMMANDS)})])
sys.exit(" ".join({{"numpy", "polars", "numba", "grpc", "rich", "jinja2"}} & set(sys.modules)) or 0)"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)
