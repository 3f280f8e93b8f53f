"""How well planted regulator-event pairs are ranked, and whether the probabilities mean what they say.

Trees take a tenth of a second for each event, so they are fitted, and compared, on the first 200 events.
"""

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks.baselines import as_grid, correlation, extra_trees
from benchmarks.harness import show
from benchmarks.studies import KINDS, competing, planted
from splicewire import NetworkOptions, fit_network

SEED = 11
TREE_EVENTS = 200


def studies():
    for samples in (28, 40, 150):
        for kind, settings in KINDS.items():
            yield samples, kind, *planted(samples, SEED, **settings)
        yield samples, "competing", *competing(samples, SEED)
        yield samples, "competing, time course", *competing(samples, SEED, course=True)


def rows():
    for samples, kind, study, pairs in studies():
        events, regulators = study.psi.rows, study.regulators or study.expression.rows
        psi, expression = study.psi.values, np.log2(1 + study.expression.select(regulators).values)
        truth = as_grid(((*pair, 1) for pair in pairs), events, regulators) > 0

        def precision(scores, events=None, truth=truth):
            return average_precision_score(truth[:events].ravel(), np.abs(scores[:events]).ravel())

        # Penalties of 1 skip the lasso, on which regulation.tsv does not depend.
        table = fit_network(
            study, NetworkOptions(resamples=0, permutations=20, regulator_penalty=1)
        ).regulation
        ours = as_grid(table.select("regulator", "event", "probability").iter_rows(), events, regulators)
        edges = fit_network(study, NetworkOptions(preset="paper")).edges
        paper = as_grid(
            edges.select("source", "target", "partial_correlation").iter_rows(), events, regulators
        )
        plain = precision(correlation(psi, expression))
        forest = extra_trees(psi[:TREE_EVENTS], expression)
        trees = " / ".join(f"{precision(scores, TREE_EVENTS):.2f}" for scores in (ours, forest))
        sure = f"{truth[ours > 0.9].mean():.0%} of {(ours > 0.9).sum()}"
        figures = (
            f"{value:.2f}" for value in (precision(ours), plain, precision(ours) / plain, precision(paper))
        )
        yield samples, kind, *figures, trees, sure


if __name__ == "__main__":
    show(
        [
            "samples",
            "study",
            "ours",
            "correlation",
            "ratio",
            "paper's preset",
            "ours / trees",
            "right above 0.9",
        ],
        rows(),
    )
