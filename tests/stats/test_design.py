import numpy as np
import polars as pl
import pytest

from splicewire.errors import InputError
from splicewire.stats.covariates import nuisance_basis
from splicewire.stats.design import independent_design, learn_design, rescaled


def sheet(count, **columns):
    return pl.DataFrame({"sample": [f"s{place}" for place in range(count)], **columns})


def test_gaps_leave_the_least_squares_residuals_of_the_observed_samples():
    random = np.random.default_rng(0)
    samples = sheet(24, batch=list("abc") * 8, age=random.normal(size=24))
    basis, _ = nuisance_basis(samples, ("Age",))
    design, row = independent_design(samples, basis), random.normal(size=24)
    row[[1, 5, 6, 20]] = np.nan
    seen = np.isfinite(row)
    model = np.column_stack([samples["batch"].to_dummies().to_numpy(), samples["age"]])[seen]
    expected = np.zeros(24)
    expected[seen] = row[seen] - model @ np.linalg.lstsq(model, row[seen])[0]
    np.testing.assert_allclose(design.whiten(design.fill(row[None]))[0], expected, atol=1e-7)


@pytest.mark.parametrize("structure", ["time", "subject"])
def test_the_null_has_the_tail_of_unrelated_rows(structure):
    random = np.random.default_rng(0)
    if structure == "time":
        samples, rows = sheet(30, time=np.arange(30.0)), random.normal(size=(1200, 30)).cumsum(axis=1)
    else:
        samples, rows = (
            sheet(30, subject=list("abcdefghij") * 3),
            np.tile(2 * random.normal(size=(1200, 10)), 3),
        )
    rows = rows + random.normal(size=rows.shape) * random.uniform(0.2, 1.5, (1200, 1))
    design = learn_design(samples, nuisance_basis(samples, ())[0], rows[:600], rows[600:])
    first, second = np.split(rescaled(design.whiten(rows)), 2)
    observed = (np.abs(first @ second.T) > 0.55).sum()
    expected = np.mean([(np.abs(first @ design.shuffle(second, random).T) > 0.55).sum() for _ in range(10)])
    assert (np.abs(np.corrcoef(rows)[:600, 600:]) > 0.55).sum() > 5 * observed
    assert observed == pytest.approx(expected, rel=0.2)


def test_troubled_batches_are_named():
    _, notes = nuisance_basis(sheet(9, batch=list("aaaabbbbc"), time=np.arange(9.0)), ())
    assert any('"s8"' in note for note in notes)
    assert any('confounded with "time"' in note for note in notes)
    with pytest.raises(InputError, match='no "batch" for "s1"'):
        nuisance_basis(sheet(3, batch=["a", None, "a"]), ())
    with pytest.raises(InputError, match='"sex"'):
        nuisance_basis(sheet(3), ("sex",))
