"""The map, the other sources of groups, and what is done with odd input."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from splicewire import InfluenceOptions, InputError, Matrix, infer_influence
from splicewire.errors import CancelledError, LimitError, OptionError
from splicewire.influence.som import fit_map
from splicewire.simulate.influence import as_courses, simulate_linear, simulate_noise

QUICK = InfluenceOptions(permutations=5, threads=1)


@pytest.fixture(scope="module")
def clustered():
    """240 genes: 20 noisy copies of each of 12 groups."""
    case = simulate_linear(12, 20, 3, inputs=1)
    values = np.repeat(case.courses.expression.values, 20, axis=0)
    values += np.random.default_rng(0).normal(0, 0.3, values.shape)
    return as_courses(values.reshape(240, 20, 3), np.arange(3)), case.truth


def test_the_map_is_ordered_and_as_tight_as_k_means():
    points = np.random.default_rng(0).random((3000, 2))
    fitted = fit_map(points, 42, 0)
    error = ((points - fitted.codes[fitted.cells]) ** 2).sum()
    assert error < 1.05 * KMeans(42, n_init=1, random_state=0).fit(points).inertia_
    apart = [np.linalg.norm(one[:, None] - one, axis=2).ravel() for one in (fitted.codes, fitted.places)]
    assert np.corrcoef(apart)[0, 1] > 0.9


def test_the_map_finds_clusters_through_gaps(clustered):
    values = clustered[0].expression.values.copy()
    values[np.random.default_rng(1).random(values.shape) < 0.2] = np.nan
    cells = fit_map(values, 12, 0).cells
    assert len(set(cells)) == 12 and adjusted_rand_score(cells, np.arange(240) // 20) > 0.85


def test_several_sizes_whatever_the_order_of_input_or_the_threads(clustered):
    courses, random = clustered[0], np.random.default_rng(0)
    options = replace(QUICK, groups=(6, 12))
    result = infer_influence(courses, options)
    assert dict(result.influences["grouping"].value_counts().iter_rows()) == {"6": 36, "12": 144}
    table = courses.expression.select(
        *map(random.permutation, (courses.expression.rows, courses.expression.columns))
    )
    shuffled = replace(courses, expression=table, samples=courses.samples.reverse())
    assert infer_influence(shuffled, replace(options, threads=3)) == result


def test_given_groups_with_signs_and_their_enrichment(clustered):
    courses, truth = clustered
    genes, signs = courses.expression.rows, np.tile([1, -1], 120)
    membership = pl.DataFrame({"gene": genes, "group": [f"g{i // 20:02}" for i in range(240)], "sign": signs})
    courses = replace(
        courses,
        expression=replace(courses.expression, values=courses.expression.values * signs[:, None]),
        membership=pl.concat([membership, pl.DataFrame({"gene": "absent", "group": "g00", "sign": 1})]),
        gene_sets=pl.DataFrame({"term": "T", "name": "third group", "gene": genes[40:55]}),
    )
    result = infer_influence(courses, QUICK)
    found = {(row[0], row[1], row[3] > 0) for row in result.influences.filter("kept").iter_rows()}
    assert found == {(f"g{j:02}", f"g{i:02}", truth[i, j] > 0) for i, j in np.argwhere(truth)}
    assert result.enrichment.select("group", "term", "overlap", "background").rows() == [
        ("g02", "T", 15, 240)
    ]
    assert any('"absent"' in note for note in result.summary["notes"])


def test_a_group_does_not_jump_where_a_high_member_is_missing():
    courses = simulate_noise(4, 5, 4)
    values = courses.expression.values
    values[0] += 20
    values[0, 3] = np.nan
    membership = {"gene": courses.expression.rows, "group": list("aabb")}
    profile = infer_influence(replace(courses, membership=membership), QUICK).profiles.values[0]
    assert profile[3] == pytest.approx(10, abs=3)


def test_unusable_rows_and_samples_are_named():
    courses = simulate_noise(6, 6, 4)
    values = courses.expression.values
    values[0], values[1, 4:], values[:, 5] = 2, np.nan, np.nan
    untimed = courses.samples.with_columns(time=pl.when(pl.col("sample") != "s002_t001").then("time"))
    result = infer_influence(replace(courses, samples=untimed), QUICK)
    assert result.groups.height == 4 and result.samples.height == 22
    for name in ("gene00001", "gene00002", "s001_t001", "s002_t001"):
        assert name in " ".join(result.summary["notes"])


def test_counts_are_logged_and_depth_is_no_influence():
    random = np.random.default_rng(0)
    depth = np.exp(np.cumsum(random.normal(0, 0.5, (8, 6)), axis=1))
    counts = random.poisson(random.uniform(200, 2000, (40, 1, 1)) * depth)
    result = infer_influence(as_courses(counts, np.arange(6)), QUICK)
    assert result.summary["expression_scale"] == "counts" and not result.influences["kept"].any()
    assert result.profiles.values.std(axis=1).max() < 0.3


def test_subjects_that_are_followed_are_series():
    courses = simulate_linear(8, 12, 3).courses
    by_subject = replace(courses, samples=courses.samples.rename({"series": "subject"}))
    assert infer_influence(by_subject, QUICK).influences.equals(infer_influence(courses, QUICK).influences)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_copies_spikes_and_gaps_give_finite_results(preset):
    courses = simulate_noise(6, 8, 3)
    values = courses.expression.values
    values[1], values[2], values[3, 1::3] = values[0], np.arange(24) == 2, np.nan
    table = infer_influence(courses, replace(QUICK, preset=preset)).influences
    assert np.isfinite(table.select("influence", "sd", "score").to_numpy()).all()


@pytest.mark.parametrize(
    ("courses", "groups", "error", "message"),
    [
        (simulate_noise(5, 9, 1), (), InputError, "No series has two different times"),
        (simulate_noise(5, 1, 3), (), InputError, "support no influences"),
        (simulate_noise(1, 9, 3), (), InputError, "two rows or more"),
        (simulate_noise(5, 9, 3), 6, OptionError, "only 5 rows"),
        (simulate_noise(2001, 3, 3), "none", LimitError, "limit of 2,000"),
    ],
)
def test_refusals(courses, groups, error, message):
    with pytest.raises(error, match=message):
        infer_influence(courses, InfluenceOptions(groups=groups))


def test_infinite_expression_and_a_sheet_without_time_are_refused():
    courses = simulate_noise(2, 1, 2)
    with pytest.raises(InputError, match='"time"'):
        replace(courses, samples=courses.samples.drop("time"))
    with pytest.raises(InputError, match=r'finite.*"a"'):
        replace(courses, expression=Matrix(np.array([[np.inf]]), ("a",), ("s",)))


def test_it_can_be_cancelled():
    def stop(stage, done):
        raise CancelledError(stage)

    with pytest.raises(CancelledError, match="null"):
        infer_influence(simulate_noise(), progress=stop)
