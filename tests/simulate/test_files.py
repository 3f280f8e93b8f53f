import subprocess

import numpy as np
import polars as pl
import pytest

from splicewire.formats.folder import Folder
from splicewire.model.quantification import Quantification
from splicewire.options.simulate import SimulateOptions
from splicewire.simulate.files import write_raw
from splicewire.simulate.study import simulate_study


def written(folder, kind, **options):
    def new_file(name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        return folder / name

    return write_raw(simulate_study(SimulateOptions(regulators=8, **options)), kind, new_file, seed=3)


def quantified(cli, folder, *words):
    inputs = ("--samples", folder / "samples.csv", "--gtf", folder / "annotation.gtf")
    assert cli("quantify", *inputs, "-o", folder / "out", *words) == 0
    return Folder(folder / "out").load("quantify", Quantification)


def errors(result, study):
    return result.psi.select(study.true_psi.rows, study.true_psi.columns).values - study.true_psi.values


def expression_agreement(result, study):
    found = result.expression.select(study.regulators, study.expression.columns).values
    planted = study.expression.select(study.regulators).values
    return np.median([np.corrcoef(*pair)[0, 1] for pair in zip(found, planted, strict=True)])


def test_junction_files_give_the_planted_study_with_errors_that_reads_account_for(cli, tmp_path):
    study = written(tmp_path, "junctions", samples=12, events=120, knockdowns=2, knockdown_samples=True)
    result = quantified(cli, tmp_path)
    assert set(result.psi.rows) == set(study.psi.rows) >= {*study.truth["event"], *study.knockdowns["event"]}
    assert result.events["type"].n_unique() == 6
    assert pl.read_csv(tmp_path / "samples.csv")["knockdown"].count() == 8
    reads = result.reads.select(study.psi.rows, study.psi.columns).values.clip(1)
    variance = study.true_psi.values * (1 - study.true_psi.values) / reads
    assert 0.6 < np.nanmean(errors(result, study) ** 2 / variance) < 1.1
    assert expression_agreement(result, study) > 0.95
    assert set(result.quality["strandedness"]) == {"reverse"}


def test_reads_aligned_by_star_give_the_planted_psi(cli, program, tmp_path):
    def star(words):
        subprocess.run([program("STAR"), *words.split()], cwd=tmp_path, check=True, capture_output=True)

    study = written(tmp_path, "reads", samples=2, events=36, depth=700)
    star(
        "--runMode genomeGenerate --genomeDir index --genomeFastaFiles genome.fa "
        "--sjdbGTFfile annotation.gtf --genomeSAindexNbases 7"
    )
    sheet = pl.read_csv(tmp_path / "samples.csv")
    for sample, reads in sheet.select("sample", "fastq_1").rows():
        star(
            f"--genomeDir index --readFilesIn {reads} --readFilesCommand gzip -dc "
            f"--outSAMtype BAM Unsorted --outFileNamePrefix {sample}."
        )
    sheet.with_columns(bam=pl.col("sample") + ".Aligned.out.bam").write_csv(tmp_path / "samples.csv")
    result = quantified(cli, tmp_path)
    table = (
        pl.DataFrame({"event": study.psi.rows, "error": errors(result, study)})
        .explode("error")
        .fill_nan(None)
    )
    by_type = table.join(result.events, on="event").group_by("type").agg(pl.col("error").mean())
    assert by_type.height == 7
    assert by_type["error"].abs().max() < 0.025
    assert table["error"].abs().mean() < 0.03
    assert table["error"].null_count() < 3
    assert set(result.quality["strandedness"]) == {"reverse"}


def test_probes_follow_the_planted_psi_and_agree_with_another_table(cli, tmp_path):
    study = written(tmp_path / "arrays", "probes", samples=10, events=60)
    result = quantified(cli, tmp_path / "arrays")
    assert np.nanmean(np.abs(errors(result, study))) < 0.06
    assert np.isnan(errors(result, study)).mean() < 0.05
    assert expression_agreement(result, study) > 0.95
    assert result.quality["lanes"].to_list() == [3] * 10
    table = pl.DataFrame({"event": study.psi.rows}).hstack(pl.DataFrame(study.psi.values, study.psi.columns))
    table.write_csv(tmp_path / "from_reads.csv")
    compared = quantified(cli, tmp_path / "arrays", "--compare", tmp_path / "from_reads.csv")
    assert compared.agreement.height == 60
    assert compared.summary["agreement"]["median_variable_correlation"] > 0.9
    assert compared.quality["agreement"].min() > 0.85


@pytest.mark.parametrize("kind", ["junctions", "reads", "probes"])
def test_a_seed_gives_the_same_bytes(tmp_path, kind):
    contents = []
    for folder in (tmp_path / "a", tmp_path / "b"):
        written(folder, kind, samples=2, events=10)
        contents.append({path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")})
    assert contents[0] == contents[1]
    assert len(contents[0]) >= 5
