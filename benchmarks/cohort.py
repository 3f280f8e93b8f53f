"""GTEx against knock-downs: the ranking of direct targets and the signs of hits, with the wrong-regulator control.

Each figure is a mean over regulators. The control scores a regulator's targets with every other regulator
of the same truth table; the margin is right minus wrong, with its standard error over regulators.
Trees take minutes, and need `--full`.
"""

import sys

import numpy as np
import polars as pl
from scipy.stats import rankdata

from benchmarks.baselines import as_grid, correlation, extra_trees, ridge
from benchmarks.harness import DATA, show
from benchmarks.studies import cohort
from splicewire import NetworkOptions, fit_network

LEAST_TARGETS = 10


def ranking(scores, change):
    """AUROC of the hits among all events, under each regulator's scores."""
    hits = change != 0
    ranks = rankdata(np.abs(scores), axis=0)[hits].mean(axis=0)
    return (ranks - (hits.sum() + 1) / 2) / (~hits).sum()


def signs(scores, change):
    """Of the hits that have a score, the share that the knock-down moves against the regulator's effect."""
    hits = change != 0
    calls = np.sign(scores[hits]) * np.sign(change[hits, None])
    return np.ma.array(calls < 0, mask=calls == 0).mean(axis=0).filled(np.nan)


def judged(measure, scores, truth):
    tested = np.flatnonzero((truth != 0).sum(axis=0) >= LEAST_TARGETS)
    grid = np.array([measure(scores[:, tested], truth[:, column]) for column in tested])
    right, wrong = (
        grid.diagonal(),
        np.ma.masked_invalid(grid + np.diag(np.full(len(grid), np.nan))).mean(axis=1).filled(np.nan),
    )
    right, wrong = (figures[np.isfinite(right + wrong)] for figures in (right, wrong))
    error = (right - wrong).std(ddof=1) / len(right) ** 0.5
    return (
        len(right),
        f"{right.mean():.3f}",
        f"{wrong.mean():.3f}",
        f"{(right - wrong).mean():+.3f} ± {error:.3f}",
    )


def main():
    study = cohort("GTEx")
    network = fit_network(study, NetworkOptions(resamples=0))
    events, regulators = (
        network.events["event"].to_list(),
        network.nodes.filter(kind="gene")["node"].to_list(),
    )
    psi, expression = study.psi.select(events), study.expression.select(regulators, study.psi.columns)

    def grid(table, *columns):
        return as_grid(table.select(*columns).iter_rows(), events, regulators)

    paper = fit_network(study, NetworkOptions(preset="paper")).edges
    methods = {
        "regulation.tsv": grid(
            network.regulation, "regulator", "event", pl.col("probability") * pl.col("effect").sign()
        ),
        "edges.tsv": grid(network.edges, "source", "target", "partial_correlation"),
        "paper's preset": grid(paper, "source", "target", "partial_correlation"),
        "correlation": correlation(psi.values, expression.values),
        "ridge": ridge(psi.values, expression.values),
    }
    trees = {"extra trees": extra_trees(psi.values, expression.values)} if "--full" in sys.argv else {}
    print(f"{len(events):,} events and {len(regulators)} regulators pass the filters.")
    for name, measure, more in (("known_targets.tsv", ranking, trees), ("knockdown_hits.tsv.gz", signs, {})):
        truth = grid(
            pl.read_csv(DATA / "cohorts/gtex-tissues" / name, separator="\t"),
            "regulator",
            "event",
            "delta_psi",
        )
        rows = ((method, *judged(measure, scores, truth)) for method, scores in (methods | more).items())
        show([f"{measure.__name__} of {name}", "regulators", "right", "wrong", "margin"], rows)


if __name__ == "__main__":
    main()
