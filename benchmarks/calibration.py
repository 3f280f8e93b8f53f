"""Regulator edges where there is no regulation, and where there is."""

import numpy as np

from benchmarks.harness import show
from benchmarks.studies import cohort, competing, planted, regulator_edges
from splicewire import NetworkOptions, fit_network

RUNS = 10
NOTHING = {
    "12 samples": lambda seed: planted(12, seed, regulated=0)[0],
    "28 time points": lambda seed: planted(28, seed, regulated=0, series=1)[0],
    "28 time points, waves and walks": lambda seed: competing(28, seed, regulated=0, course=True)[0],
    "3 series of 10 time points": lambda seed: planted(30, seed, regulated=0, series=3)[0],
    "40 samples, outliers": lambda seed: planted(40, seed, regulated=0, outliers=0.03)[0],
    "60 samples in 3 batches": lambda seed: planted(60, seed, regulated=0, batches=3)[0],
    "500 samples": lambda seed: planted(500, seed, regulated=0)[0],
    "GTEx, shuffled": lambda seed: cohort("GTEx", seed),
    "breast, shuffled": lambda seed: cohort("breast", seed),
}
SOMETHING = {
    "28 samples": lambda: planted(28)[0],
    "28 time points": lambda: planted(28, series=1)[0],
    "28 time points, waves and walks": lambda: competing(28, course=True)[0],
    "40 samples, competing regulators": lambda: competing(40)[0],
    "60 samples in 3 batches": lambda: planted(60, batches=3)[0],
    "500 samples": lambda: planted(500)[0],
    "GTEx": lambda: cohort("GTEx"),
    "breast": lambda: cohort("breast"),
}


def edges(study, **options):
    return regulator_edges(fit_network(study, NetworkOptions(resamples=0, **options))).height


def without_regulation():
    for name, make in NOTHING.items():
        counts = np.array([edges(make(seed), seed=seed) for seed in range(RUNS)])
        yield name, f"{(counts <= 10).sum()} of {RUNS}", counts.max(), edges(make(0), preset="paper")


def with_regulation():
    for name, make in SOMETHING.items():
        chance = fit_network(make(), NetworkOptions(resamples=0)).summary["chance"][0]
        yield name, chance["edges"], chance["expected"]


if __name__ == "__main__":
    show(["regulation", "regulator edges", "expected by chance"], with_regulation())
    show(["no regulation", "runs with at most 10", "most in a run", "paper's preset"], without_regulation())
