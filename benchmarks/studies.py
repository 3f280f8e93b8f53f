"""Studies for judging the network: simulated in two unrelated ways, and the real cohorts."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.harness import DATA
from splicewire.formats.study import read_study
from splicewire.model.matrix import Matrix
from splicewire.model.study import Study
from splicewire.options.simulate import SimulateOptions
from splicewire.simulate.study import simulate_study

COHORTS = {
    "GTEx": (
        DATA / "cohorts/gtex-tissues/psi.tsv.gz",
        DATA / "cohorts/gtex-tissues/expression.tsv.gz",
        DATA / "annotation/human_splicing_factors.txt",
    ),
    "breast": (DATA / "cohorts/breast/psi.txt.gz", DATA / "cohorts/breast/expr.txt.gz"),
}
KINDS = {
    "linear": {},
    "non-linear": {"response": "nonlinear"},
    "confounded": {"confounders": 3},
    "outliers": {"outliers": 0.03},
    "time course": {"series": 1},
}


def planted(samples, seed=0, **changes):
    """The product's simulator at 2,000 events and 200 regulators: a study, and its true pairs."""
    settings = {"events": 2000, "regulators": 200, "modules": 8, "series": 0, **changes}
    made = simulate_study(SimulateOptions(samples=samples, seed=seed, **settings))
    return made.study(), set(made.truth.select("regulator", "event").iter_rows())


def competing(samples, seed=0, regulated=0.7, course=False, events=2000, regulators=200):
    """Another mechanism: activators and repressors compete for a site, by Hill kinetics on linear levels.

    Any regulator may have targets. In a time course, the regulators' programmes are waves and random walks.
    """
    random = np.random.default_rng(seed)

    def rows(count):
        if not course:
            return random.standard_t(6, (count, samples)) / 1.22
        time = np.linspace(0, 1, samples)
        waves = np.exp(-(((time - random.random((count, 1))) / random.uniform(0.08, 0.3, (count, 1))) ** 2))
        walks = random.normal(size=(count, samples)).cumsum(axis=1) / samples**0.5
        values = 2 * waves * random.choice([-1, 1], (count, 1)) + 2 * walks
        return (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)

    mixing = random.dirichlet(np.full(6, 0.2), regulators) ** 0.5
    logs = 0.8 * mixing @ rows(6) + 0.5 * rows(regulators) + 0.3 * random.normal(size=(regulators, samples))
    bound = 1 / (1 + np.exp(-logs) ** 1.5)
    on, off = np.full((2, events, samples), 0.1)
    truth = set()
    for event in np.flatnonzero(random.random(events) < regulated):
        for regulator in random.choice(regulators, random.choice([1, 1, 2, 3]), replace=False):
            (on if random.random() < 0.5 else off)[event] += random.uniform(0.6, 2) * bound[regulator]
            truth.add((f"gene{regulator + 1}", f"event{event + 1}"))
    drift = 0.2 * rows(events) + 0.25 * random.normal(size=(events, 4)) @ rows(4) / 2
    ratio = (
        on
        / off
        * np.exp(drift - np.log(on / off).mean(axis=1, keepdims=True) + random.normal(0, 1, (events, 1)))
    )
    psi = random.binomial(100, ratio / (1 + ratio)) / 100
    psi[random.random(psi.shape) < 0.05] = np.nan
    counts = random.poisson(random.lognormal(6, 1, (regulators, 1)) * np.exp(logs)) + 0.5
    sheet = pl.DataFrame(
        {"sample": [f"sample{place + 1}" for place in range(samples)], "time": np.arange(samples)}
    )
    return Study(psi, counts / 10, samples=sheet if course else None), truth


def cohort(name, shuffle=None):
    """A real cohort. `shuffle` seeds a shuffle of the expression table's samples."""
    study = read_study(*COHORTS[name])
    if shuffle is None:
        return study
    table = study.expression
    columns = tuple(np.random.default_rng(shuffle).permutation(table.columns))
    return replace(study, expression=Matrix(table.values, table.rows, columns, table.genes))


def regulator_edges(network):
    """The edges between a regulator gene and an event."""
    genes = network.nodes.filter(kind="gene")["node"].to_list()
    return network.edges.filter(pl.col("source").is_in(genes) & ~pl.col("target").is_in(genes))
