"""Does `validate` find true knock-downs, and fail on false ones? Run: python -m benchmarks.validation"""

import argparse
from functools import partial

import numpy as np
import polars as pl

import splicewire
from benchmarks.harness import DATA, show, timed
from benchmarks.networks import network_of

NULLS = (
    "noise alone",
    "shuffled labels",
    "targets respond to everything",
    "the same, knock-downs of unequal strength",
    "correlated targets",
    "correlated targets, heavy tails",
    "one knock-down moves everything",
    "one knock-down moves all regulated exons",
)


def scenario(kind, knockdowns, seed, *, regulators=None, targets=25, events=1000):
    """A network with disjoint sets of targets, and knock-downs that are "true" or one of NULLS."""
    random = np.random.default_rng(seed)
    regulators = regulators or knockdowns
    genes = [f"RBP{number}" for number in range(max(regulators, knockdowns))]
    names = [f"event{number}" for number in range(events)]
    owner = np.repeat(np.arange(regulators), targets)
    signs, regulated = random.choice([-1.0, 1.0], len(owner)), np.arange(len(owner))
    delta = random.normal(size=(events, knockdowns)) * 0.02 * random.lognormal(0, 0.5, (events, 1))
    if kind in ("true", "shuffled labels"):
        hit = regulated[(owner < knockdowns) & (random.random(len(owner)) < 0.6)]
        delta[hit, owner[hit]] -= signs[hit] * random.uniform(0.05, 0.25, len(hit))
        delta = np.roll(delta, random.integers(1, knockdowns), axis=1) if kind != "true" else delta
    elif kind in NULLS[2:4]:
        strength = random.lognormal(0, 1.0 * (kind == NULLS[3]), knockdowns)
        delta[regulated] += 0.1 * strength * random.normal(size=(len(owner), knockdowns))
    elif kind in NULLS[4:6]:
        shared = random.standard_t(3 if kind == NULLS[5] else 1000, (regulators, knockdowns))
        delta[regulated] += 0.04 * signs[:, None] * shared[owner]
    elif kind in NULLS[6:]:
        moved = np.arange(events) if kind == NULLS[6] else regulated
        delta[moved, 0] += random.normal(0, 0.2, len(moved))
    regulation = [(genes[gene], names[place], 0.95, signs[place]) for place, gene in enumerate(owner)]
    table = {
        "regulator": np.repeat(genes[:knockdowns], events),
        "event": names * knockdowns,
        "delta_psi": delta.T.ravel().clip(-1, 1),
    }
    network = network_of({name: f"host of {name}" for name in names}, genes, regulation=regulation)
    return network, pl.DataFrame(table)


def rates(kind, knockdowns, runs, **shape):
    """Shares of regulators at Wilcoxon p < 0.05, p < 0.05 and q < 0.1, and of runs with any q < 0.1."""
    tests = [splicewire.validate(*scenario(kind, knockdowns, seed, **shape)).tests for seed in range(runs)]
    found = pl.col("q").fill_null(1) < 0.1
    shares = pl.concat(tests).select(pl.col("wilcoxon_p", "p").fill_null(1).lt(0.05).mean(), found.mean())
    return *shares.row(0), float(np.mean([table.select(found.any()).item() for table in tests]))


def made_to_order(runs):
    shapes = [(2, 12), (3, 3), (4, 12), (8, 8), (30, 30)]
    for kind in ("true", *NULLS):
        for knockdowns, regulators in shapes:
            yield kind, knockdowns, regulators, *rates(kind, knockdowns, runs, regulators=regulators)


def fitted(runs):
    """Knock-downs of simulated studies of 80 samples, against the default network."""
    from splicewire.options.simulate import SimulateOptions
    from splicewire.simulate.study import simulate_study

    kinds = {
        "linear": {"series": 0},
        "time course": {"series": 1},
        "non-linear, confounded, outliers": {
            "series": 0,
            "response": "nonlinear",
            "confounders": 3,
            "outliers": 0.01,
        },
    }
    for name, settings in kinds.items():
        found = {}
        for seed in range(runs):
            options = SimulateOptions(
                samples=80, regulators=80, events=1000, knockdowns=20, seed=seed, **settings
            )
            study = simulate_study(options)
            network = splicewire.fit_network(study.study())
            genes = (
                np.random.default_rng(seed)
                .permutation(study.knockdowns["regulator"].unique().sort())
                .tolist()
            )
            for count in (3, 5, 20):
                table = study.knockdowns.filter(pl.col("regulator").is_in(genes[:count]))
                wrong = table.with_columns(
                    pl.col("regulator").replace(genes[:count], [*genes[1:count], genes[0]])
                )
                results = [splicewire.validate(network, one).summary["validated"] for one in (table, wrong)]
                found.setdefault(count, []).append(np.array(results) / count)
        for count, shares in found.items():
            yield name, count, *np.mean(shares, axis=0)


def breast():
    from splicewire.formats.pairs import read_knockdowns
    from splicewire.formats.study import read_study

    folder = DATA / "cohorts" / "breast"
    study = read_study(folder / "psi.txt.gz", folder / "expr.txt.gz", None, None, None)
    knockdowns = read_knockdowns(folder / "knockdowns.tsv.gz")
    for preset, probability in [("default", 0.1), ("default", 0.01), ("paper", 0.1)]:
        network = splicewire.fit_network(study, splicewire.NetworkOptions(preset=preset))
        options = splicewire.ValidateOptions(target_probability=probability)
        seconds, result = timed(partial(splicewire.validate, network, knockdowns, options), 2)
        label = preset if preset == "paper" else f"targets from probability {probability}"
        counts = [(result.tests[name] < 0.05).sum() for name in ("wilcoxon_p", "p")]
        names = ("validated", "combined_p", "sign_agreement", "sign_control", "sign_error")
        yield label, result.summary["tested"], *counts, *(result.summary[name] for name in names), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="five times the runs")
    scale = 5 if parser.parse_args().full else 1
    shares = ["Wilcoxon p < 0.05", "p < 0.05", "q < 0.1", "runs with any q < 0.1"]
    show(["knock-downs are", "knock-downs", "regulators with targets", *shares], made_to_order(20 * scale))
    show(["study of 80 samples", "knock-downs", "true at q < 0.1", "shuffled at q < 0.1"], fitted(3 * scale))
    if DATA.is_dir():
        signs = ["signs agree", "wrong knock-down", "standard error"]
        show(["breast", "tested", *shares[:3], "combined Wilcoxon p", *signs, "seconds"], breast())


if __name__ == "__main__":
    main()
