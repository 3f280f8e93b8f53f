import subprocess

import numpy as np

from splicewire.stats.impute import impute_neighbours


def test_matches_bioconductor(rscript, tmp_path):
    random = np.random.default_rng(1)
    values = random.normal(size=(1700, 4)) @ random.normal(size=(4, 20)) + random.normal(size=(1700, 20))
    values[random.random(values.shape) < random.uniform(0, 0.35, (1700, 1))] = np.nan
    values[:40] = values[40] + random.normal(0, 0.01, (40, 20))
    values[:41, 3] = np.nan  # a cluster in which no neighbour can help
    values = values[np.isnan(values).mean(axis=1) <= 0.5]
    np.savetxt(tmp_path / "in", values)
    script = """x <- as.matrix(read.table("in", na.strings = "nan"))
        write.table(impute::impute.knn(x, maxp = nrow(x))$data, "out", row.names = FALSE, col.names = FALSE)"""
    subprocess.run([rscript("impute"), "-e", script], cwd=tmp_path, check=True, capture_output=True)
    assert np.isnan(values).sum() > 4000
    np.testing.assert_allclose(impute_neighbours(values), np.loadtxt(tmp_path / "out"), atol=1e-9)


def test_fewer_rows_than_neighbours():
    values = np.array([[1.0, np.nan], [2.0, 4.0], [3.0, 8.0]])
    assert impute_neighbours(values).tolist() == [[1, 6], [2, 4], [3, 8]]
