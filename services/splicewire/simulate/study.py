"""A study with planted regulators, modules and time courses."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.model.matrix import Matrix
from splicewire.model.study import CONTROL, Study
from splicewire.options.simulate import SimulateOptions

_MIN_READS = 10
_KNOCKDOWN_REPLICATES = 2


@dataclass(frozen=True)
class SimulatedStudy:
    """`true_psi` is before reads are sampled. `truth` has `regulator`, `event`, `effect` and `module`."""

    psi: Matrix
    true_psi: Matrix
    reads: Matrix
    expression: Matrix
    regulators: tuple[str, ...]
    samples: pl.DataFrame
    truth: pl.DataFrame
    knockdowns: pl.DataFrame

    def study(self) -> Study:
        return Study(self.psi, self.expression, self.regulators, self.samples, reads=self.reads)


def simulate_study(options: SimulateOptions) -> SimulatedStudy:
    random = np.random.default_rng(options.seed)
    samples = _design(options)
    regulators, events = _names("RBP", options.regulators), _names("event", options.events)
    module = np.arange(options.regulators) % options.modules
    effects = _effects(module, options, random)

    shared = _signals(options.modules, options, random)[module]
    activity = 0.8 * shared + 0.6 * _signals(options.regulators, options, random)
    hidden = _signals(options.confounders, options, random)
    activity += _loadings(options.regulators, options.confounders, 0.5, random) @ hidden
    own = options.noise * (0.5 * _signals(options.events, options, random))
    own += options.noise * 0.87 * random.normal(size=own.shape)
    own += _loadings(options.events, options.confounders, 0.8, random) @ hidden
    # Events without a regulator still move together, through causes that no regulator shares.
    causes = _signals(options.modules, options, random)[random.integers(options.modules, size=options.events)]
    own += causes * (random.normal(0, 0.8, options.events) * ~effects.any(axis=1))[:, None]

    depleted = np.argsort(-np.count_nonzero(effects, axis=0), kind="stable")[: options.knockdowns]
    if options.knockdown_samples:
        samples, activity, own = _with_knockdowns(samples, activity, own, depleted, regulators, random)
    baseline = random.normal(0, 1.0, (options.events, 1))
    odds = baseline + _response(effects, activity, options, random) + own
    true_psi = _logistic(_disturbed(odds, samples, options, random))

    # Each event has a host gene of its own, but for a few that lie in regulators.
    hosts = list(_names("GENE", options.events))
    for place in range(min(options.regulators // 4, options.events // 20)):
        hosts[20 * place] = regulators[-1 - place]
    others = tuple(sorted(set(hosts) - set(regulators)))
    levels = np.vstack([activity, 0.4 * random.normal(size=(len(others), samples.height))])
    levels = _disturbed(levels + 0.15 * random.normal(size=levels.shape), samples, options, random)
    expression = 2 ** (random.normal(6, 1, (len(levels), 1)) + 0.8 * levels)

    depth = (
        options.depth
        * random.lognormal(0, 0.7, (options.events, 1))
        * random.lognormal(0, 0.3, true_psi.shape)
    )
    reads = random.poisson(depth)
    psi = np.where(reads >= _MIN_READS, random.binomial(reads, true_psi) / np.maximum(reads, 1), np.nan)
    columns = tuple(samples["sample"])
    event, regulator = np.nonzero(effects)
    return SimulatedStudy(
        psi=Matrix(psi.round(4), events, columns, tuple(hosts)),
        true_psi=Matrix(true_psi, events, columns, tuple(hosts)),
        reads=Matrix(reads, events, columns),
        expression=Matrix(expression.round(3), regulators + others, columns),
        regulators=regulators,
        samples=samples,
        truth=pl.DataFrame(
            {
                "regulator": pl.Series(regulators)[regulator],
                "event": pl.Series(events)[event],
                "effect": effects[event, regulator].round(3),
                "module": module[regulator] + 1,
            }
        ),
        knockdowns=_knockdown_table(effects, baseline, depleted, regulators, events, random),
    )


def planted_gene_sets(study: SimulatedStudy) -> dict[str, list[str]]:
    """A pathway for each module, made of some of its targets' genes, and as many sets of unrelated genes."""
    host = dict(zip(study.psi.rows, study.psi.genes, strict=True))
    genes, sets, random = sorted(set(host.values())), {}, np.random.default_rng(0)
    for (module,), pairs in study.truth.sort("module").group_by("module", maintain_order=True):
        sets[f"pathway of {min(pairs['regulator'])}"] = sorted({host[event] for event in pairs["event"][::3]})
        sets[f"random genes {module}"] = sorted(random.choice(genes, len(genes) // 20 + 1, replace=False))
    return sets


def _names(stem: str, count: int) -> tuple[str, ...]:
    return tuple(f"{stem}{number:0{len(str(count))}}" for number in range(1, count + 1))


def _logistic(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds))


def _design(options: SimulateOptions) -> pl.DataFrame:
    place = np.arange(options.samples)
    columns: dict[str, object] = {"sample": _names("S", options.samples)}
    if options.series:
        columns["series"] = [f"course{number + 1}" for number in place % options.series]
        columns["time"] = (place // options.series).astype(float)
    if options.batches > 1:
        columns["batch"] = [f"batch{number + 1}" for number in place % options.batches]
    return pl.DataFrame(columns)


def _signals(count: int, options: SimulateOptions, random: np.random.Generator) -> np.ndarray:
    """Rows of unit variance: independent over samples, or within each series a slow wave and a faster drift."""
    white = random.normal(size=(count, options.samples))
    if not options.series:
        return white
    place = np.arange(options.samples)
    gap = np.abs(place[:, None] // options.series - place // options.series)
    together = place[:, None] % options.series == place % options.series
    covariance = together * (0.5 * np.exp(-0.5 * (gap / 4) ** 2) + 0.5 * 0.6**gap)
    return white @ np.linalg.cholesky(covariance).T


def _loadings(rows: int, factors: int, size: float, random: np.random.Generator) -> np.ndarray:
    return random.normal(0, size, (rows, factors)) * (random.random((rows, factors)) < 0.4)


def _effects(module: np.ndarray, options: SimulateOptions, random: np.random.Generator) -> np.ndarray:
    """Events x regulators. Some regulators are hubs, and a third of the regulated events have a second one."""
    active = max(options.regulators // 4, min(options.modules, options.regulators))
    share = random.gamma(3.0, size=active)
    effects = np.zeros((options.events, options.regulators))
    regulated = np.flatnonzero(random.random(options.events) < options.regulated)
    for events, size in ((regulated[random.random(len(regulated)) < 1 / 3], 0.6), (regulated, 1.0)):
        chosen = random.choice(active, len(events), p=share / share.sum())
        effects[events, chosen] = (
            size * random.uniform(0.7, 1.4, len(events)) * random.choice([-1, 1], len(events))
        )
    return effects


def _response(
    effects: np.ndarray, activity: np.ndarray, options: SimulateOptions, random: np.random.Generator
) -> np.ndarray:
    """Non-linear events saturate, switch on above a threshold, or accelerate."""
    if options.response == "linear":
        return effects @ activity
    shapes = (1.2 * np.tanh(2 * activity), 1.7 * np.maximum(activity, 0) - 0.7, np.exp(0.7 * activity) - 1.3)
    shape = random.integers(len(shapes), size=(len(effects), 1))
    return np.sum([(effects * (shape == place)) @ curve for place, curve in enumerate(shapes)], axis=0)


def _disturbed(
    values: np.ndarray, samples: pl.DataFrame, options: SimulateOptions, random: np.random.Generator
) -> np.ndarray:
    """Add batch shifts and outliers."""
    if options.batches > 1:
        batch = np.unique(samples["batch"].to_numpy(), return_inverse=True)[1]
        values = values + random.normal(0, 1.0, (len(values), options.batches))[:, batch]
    if options.outliers:
        values = values + (random.random(values.shape) < options.outliers) * random.normal(0, 5, values.shape)
    return values


def _with_knockdowns(
    samples: pl.DataFrame,
    activity: np.ndarray,
    own: np.ndarray,
    depleted: np.ndarray,
    regulators: tuple[str, ...],
    random: np.random.Generator,
) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    """Append replicates of one cell line: controls, and each knock-down."""
    genes = np.repeat([-1, -1, *depleted], _KNOCKDOWN_REPLICATES)
    levels = 0.15 * random.normal(size=(len(regulators), len(genes)))
    levels[genes[genes >= 0], np.flatnonzero(genes >= 0)] -= 2.5
    added = {
        "sample": _names("KD", len(genes)),
        "knockdown": [regulators[gene] if gene >= 0 else CONTROL for gene in genes],
        **({"batch": "batch1"} if "batch" in samples.columns else {}),
    }
    samples = pl.concat([samples, pl.DataFrame(added)], how="diagonal")
    return (
        samples,
        np.hstack([activity, levels]),
        np.hstack([own, 0.2 * random.normal(size=(len(own), len(genes)))]),
    )


def _knockdown_table(
    effects: np.ndarray,
    baseline: np.ndarray,
    depleted: np.ndarray,
    regulators: tuple[str, ...],
    events: tuple[str, ...],
    random: np.random.Generator,
) -> pl.DataFrame:
    """In another cell line: only some targets respond, and some exons respond to anything."""
    responds = random.random((len(events), len(depleted))) < 0.7
    jumpy = random.lognormal(-1.4, 0.7, (len(events), 1))
    shift = -1.5 * effects[:, depleted] * responds + jumpy * random.normal(size=responds.shape)
    return pl.DataFrame(
        {
            "regulator": pl.Series(regulators)[np.repeat(depleted, len(events))],
            "event": pl.Series(events * len(depleted), dtype=pl.String),
            "delta_psi": (_logistic(baseline + shift) - _logistic(baseline)).T.ravel().round(4),
        }
    )
