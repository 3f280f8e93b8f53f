"""Influences against dynGENIE3's method, the published rule and R's kohonen.

Run: python -m benchmarks.influence [accuracy] [planted] [noise] [yeast] [growth] [--full]
"""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import average_precision_score
from threadpoolctl import threadpool_limits

from benchmarks.harness import DATA, SPLICEWIRE, measure, rscript_with, show, timed
from splicewire import InfluenceOptions, infer_influence
from splicewire.formats.expression import read_expression
from splicewire.formats.sheet import read_sheet
from splicewire.influence.som import fit_map
from splicewire.model.influence import TimeCourses
from splicewire.simulate.influence import (
    SimulatedCourses,
    as_courses,
    simulate_kinetics,
    simulate_linear,
    simulate_noise,
)

DEFAULT, PAPER = (InfluenceOptions(groups="none", preset=preset) for preset in ("default", "paper"))


def dream4(folder, number):
    stem = folder / "timeseries" / "dream4" / f"insilico_size100_{number}"
    table = pl.read_csv(f"{stem}_timeseries.tsv.gz", separator="\t").sort("series", "time")
    genes, times = table.columns[2:], table["time"].unique().sort().to_numpy()
    truth = np.zeros((len(genes), len(genes)))
    gold = pl.read_csv(f"{stem}_goldstandard.tsv.gz", separator="\t", has_header=False)
    for source, target, present in gold.iter_rows():
        truth[genes.index(target), genes.index(source)] = present
    values = table.select(genes).to_numpy().T.reshape(len(genes), -1, len(times))
    return SimulatedCourses(as_courses(values, times), truth)


def square(result, column):
    """A column of a result with one network, as targets x sources."""
    values = result.influences.sort("target", "source")[column].to_numpy()
    return values.reshape(result.groups.height, -1)


def between(matrix):
    return matrix[~np.eye(len(matrix), dtype=bool)]


def average_precision(scores, truth):
    return float(average_precision_score(between(truth) != 0, between(scores)))


def precision_and_recall(result, truth):
    kept, true = between(square(result, "kept")), between(truth) != 0
    return float((kept & true).sum() / max(kept.sum(), 1)), float((kept & true).sum() / true.sum())


def tree_scores(courses, trees=100):
    """dynGENIE3's method (Huynh-Thu and Geurts 2018): a random forest for each gene's rate of production."""
    times = courses.samples["time"].unique().sort().to_numpy()
    genes = len(courses.expression.rows)
    values = courses.expression.values.reshape(genes, -1, len(times))
    # A gene's decay rate takes it from its highest value to its lowest in the series where that is fastest.
    waits = np.abs(times[values.argmax(axis=2)] - times[values.argmin(axis=2)])
    decay = (np.log(values.max(axis=2) / np.maximum(values.min(axis=2), 1e-6)) / waits).max(axis=1)
    production = np.diff(values) / np.diff(times) + decay[:, None, None] * values[:, :, :-1]
    before = values[:, :, :-1].reshape(genes, -1).T
    forest = RandomForestRegressor(trees, max_features="sqrt", random_state=0)
    scores = np.array([forest.fit(before, rate.ravel()).feature_importances_ for rate in production])
    np.fill_diagonal(scores, 0)
    return scores / scores.sum(axis=1, keepdims=True)


def accuracy(full):
    def rows():
        cases = {f"DREAM4 {number}": dream4(DATA, number) for number in (1, 2, 3)}
        cases |= {f"kinetic {seed}": simulate_kinetics(seed=seed) for seed in range(100, 103) if full}
        found = []
        for name, case in cases.items():
            seconds, result = timed(partial(infer_influence, case.courses, DEFAULT))
            peer_seconds, peer = timed(partial(tree_scores, case.courses))
            scores = square(result, "score"), square(infer_influence(case.courses, PAPER), "score"), peer
            found.append([average_precision(one, case.truth) for one in scores])
            kept = result.summary["networks"][0]["kept"], precision_and_recall(result, case.truth)[0]
            yield name, *found[-1], *kept, seconds, peer_seconds, peer_seconds / seconds
            if len(found) == 3:
                yield "DREAM4 mean", *np.mean(found, axis=0), *[""] * 5

    header = ["average precision", "default", "paper", "dynGENIE3's method", "kept", "precision of kept"]
    show([*header, "s, with null", "trees, s (one thread)", "ratio"], rows())


def planted(full):
    results = []
    for points in (2, 4):
        case = simulate_linear(points=points, seed=100)
        results += [
            (points, one.preset, case.truth, infer_influence(case.courses, one)) for one in (DEFAULT, PAPER)
        ]
    show(
        ["72 groups, 33 perturbations: times", "preset", "average precision", "precision", "recall"],
        (
            (
                points,
                preset,
                average_precision(square(result, "score"), truth),
                *precision_and_recall(result, truth),
            )
            for points, preset, truth, result in results
        ),
    )
    show(
        ["convergence at 2 times", "added", "amount: correlation with the final estimate"],
        (
            (preset, added, ", ".join(f"{row[-2]}: {row[-1]:.2f}" for row in curve.iter_rows()))
            for _, preset, _, result in results[:2]
            for (added,), curve in result.convergence.group_by("added", maintain_order=True)
        ),
    )


def noise(full):
    def row(series, points, memory):
        cases = [simulate_noise(72, series, points, memory=memory, seed=100 + seed) for seed in range(seeds)]
        default, paper = (
            [infer_influence(case, options).summary["networks"][0]["kept"] for case in cases]
            for options in (DEFAULT, PAPER)
        )
        return series, points, memory, float(np.mean(default)), max(default), float(np.mean(paper))

    seeds = 20 if full else 4
    shapes = [(33, 2, 0), (33, 4, 0.9), (10, 21, 0.9), (3, 12, 1), (1, 30, 0.9)]
    header = [f"kept in noise, {seeds} seeds: series", "times", "memory", "default, mean", "default, most"]
    show([*header, "paper, mean"], (row(*shape) for shape in shapes))


def yeast(full):
    folder = DATA / "timeseries" / "yeast_stress"
    table, sheet = folder / "expression_log2ratio.tsv.gz", folder / "design.tsv"
    courses = TimeCourses(read_expression(table), read_sheet(sheet).design)
    seconds, result = timed(partial(infer_influence, courses), 2)
    with tempfile.TemporaryDirectory() as scratch:
        usage = measure(
            SPLICEWIRE, "influence", "--expression", table, "--samples", sheet, "-o", scratch, repeats=2
        )
        kept = result.summary["networks"][0]["kept"]
        show(["yeast stress: kept", "function, s", "command, s", "MB"], [(kept, seconds, *usage)])

        values = courses.expression.select(result.members["gene"].sort(), result.samples["sample"]).values
        values = np.nan_to_num(
            (values - np.nanmean(values, axis=1)[:, None]) / np.nanstd(values, axis=1)[:, None]
        )
        seconds, fitted = timed(partial(fit_map, values, 72, 0), 3)
        rows = [
            (
                "splicewire",
                seconds,
                f"{((values - fitted.codes[fitted.cells]) ** 2).sum(axis=1).mean():.2f}",
                1,
            )
        ]
        if rscript := rscript_with("kohonen"):
            np.savetxt(Path(scratch, "rows.txt"), values)
            runs = [(mode, str(passes)) for mode in ("online", "batch") for passes in (10, 30, 100)]
            command = [rscript, Path(__file__).with_suffix(".R"), Path(scratch, "rows.txt"), *np.ravel(runs)]
            for run, line in zip(runs, subprocess.check_output(command).splitlines(), strict=True):
                theirs, error = map(float, line.split())
                rows.append(("kohonen, {}, {} passes".format(*run), theirs, f"{error:.2f}", theirs / seconds))
    show(["72-cell map, one thread", "s", "quantisation error", "time against ours"], rows)


def growth(full):
    def row(genes, series, points, groups):
        case = simulate_noise(genes, series, points, memory=0.5)
        return (
            genes,
            series,
            points,
            groups,
            timed(partial(infer_influence, case, InfluenceOptions(groups=groups)))[0],
        )

    shapes = [(6000, 10, 10, 72), (60_000, 10, 10, 72), (6000, 100, 10, 72), (300, 10, 21, "none")]
    shapes += [(1000, 10, 21, "none"), (2000, 10, 21, "none")] if full else []
    show(["rows", "series", "times", "groups", "s"], (row(*shape) for shape in shapes))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, planted, noise, yeast, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--full", action="store_true", help="more networks, seeds and sizes")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for name in arguments.parts or parts:
            parts[name](arguments.full)
