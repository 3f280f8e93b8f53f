"""The default method: attributed dynamics, with influences kept at a false discovery rate."""

from itertools import count

import numpy as np

from splicewire.influence.dynamics import Dynamics, Effects
from splicewire.influence.estimate import Estimate, correlation
from splicewire.influence.null import count_above, null_families
from splicewire.influence.timeline import Timeline, Transitions, runs
from splicewire.options.influence import InfluenceOptions
from splicewire.work import Progress, in_threads

FEWEST_TRANSITIONS = 4
_THRESHOLDS = (0.05, 0.1, 0.3, 0.5, 1.0, 2.0, 3.0, 4.0, 5.0)
_SHARES = (0.25, 0.5, 0.75, 0.9)


def fit_default(
    timeline: Timeline,
    values: np.ndarray,
    batches: np.ndarray,
    steps: Transitions,
    lag: float,
    options: InfluenceOptions,
    progress: Progress,
) -> Estimate:
    """`values` are time points x groups, with NaN where missing."""
    random = np.random.default_rng(options.seed)
    rooted = _noise_grows(timeline.interpolate(values), steps)
    slope = 2 * np.sqrt(np.nanmean(values, axis=0)) if rooted else 1.0  # of a value against its root
    values = np.sqrt(values) if rooted else values
    spread = np.maximum(np.nanstd(values, axis=0), 1e-12)
    scaled = (timeline.interpolate(values) - np.nanmean(values, axis=0)) / spread
    dynamics = Dynamics(scaled, ~np.isnan(values), batches, lag).tuned(steps)
    families = null_families(steps, options.permutations, random)
    subsets, halves = _subsets(steps, random)
    between = ~np.eye(len(spread), dtype=bool)
    units = (spread * slope)[:, None] / (spread * slope)

    nulls = [(family, sources) for family, members in enumerate(families) for sources in members]
    jobs: list[tuple[Transitions, np.ndarray | None]] = [(steps, None)]
    jobs += [(steps, sources) for _, sources in nulls] + [(part, None) for part in subsets + halves]
    begun = count()

    def fit(job: tuple[Transitions, np.ndarray | None]) -> Effects:
        done = next(begun) / len(jobs)
        return dynamics.fit(*job, lambda *_: progress("Fitting influences and their null", done))

    fits = in_threads(fit, jobs, options.threads)
    whole = next(fits)
    order = np.argsort(-whole.score[between], kind="stable")
    scores = whole.score[between][order]
    levels = np.concatenate([scores, _THRESHOLDS])
    by_chance = np.zeros((len(families), len(levels)))
    for family, _ in nulls:
        by_chance[family] += count_above(np.sort(next(fits).score[between]), levels) / len(families[family])
    expected = by_chance.max(axis=0)
    found = count_above(scores[::-1], levels)

    # The null knows only of chance. The posterior also counts a wrong pick among sources that look alike.
    permuted = (expected[: len(scores)] + 1 / len(nulls)) / found[: len(scores)]
    posterior = np.cumsum(1 - whole.probability[between][order]) / np.arange(1, len(order) + 1)
    ranked = np.minimum.accumulate(np.maximum(permuted, posterior).clip(max=1)[::-1])[::-1]
    fdr = np.full(between.shape, np.nan)
    fdr[between] = ranked[np.argsort(order)]
    # Many sure influences would otherwise make room for a few that are surely false.
    kept = (fdr <= options.fdr) & (whole.probability > 0.5)

    def agreement(part: Effects) -> float | None:
        return correlation(part.influence[between], whole.influence[between])

    convergence = [("observations", len(part), agreement(next(fits))) for part in subsets]
    matrices = {
        "influence": whole.influence * units,
        "sd": whole.sd * units,
        "score": whole.score,
        "kept": kept,
        "probability": np.where(between, whole.probability, np.nan),
        "fdr": fdr,
    }
    for name, half in zip(("first_estimate", "second_estimate"), fits, strict=False):
        matrices[name] = half.influence * units
    return Estimate(
        matrices,
        [*convergence, ("observations", len(steps), 1.0)],
        list(zip(_THRESHOLDS, found[len(scores) :].tolist(), expected[len(scores) :].tolist(), strict=True)),
        {
            "permutations": len(nulls),
            "square_root": rooted,
            "expected_by_chance": float(expected[kept.sum() - 1]) if kept.any() else 0.0,
        },
    )


def _noise_grows(values: np.ndarray, steps: Transitions) -> bool:
    """Whether the groups' own pasts predict them better on a square-root scale, by Box and Cox's likelihood."""
    if values.min() < 0:
        return False
    values = values + 0.01 * values.mean(axis=0)  # a zero would have an infinite likelihood

    def misfit(scaled: np.ndarray) -> float:
        before, after = (part - part.mean(axis=0) for part in (scaled[steps.before], scaled[steps.after]))
        left = after - before * (before * after).sum(axis=0) / ((before**2).sum(axis=0) + 1e-300)
        return np.log((left**2).sum(axis=0) + 1e-300).mean()

    return bool(misfit(2 * np.sqrt(values)) + np.log(values[steps.after]).mean() < misfit(values))


def _subsets(steps: Transitions, random: np.random.Generator) -> tuple[list[Transitions], list[Transitions]]:
    """Growing shares of the transitions, and two halves of them. Series stay whole where they can."""
    series = runs(steps.series)
    shuffled = np.concatenate([series[place] for place in random.permutation(len(series))])
    sizes = sorted({int(share * len(steps)) for share in _SHARES})
    growing = [steps.take(np.sort(shuffled[:size])) for size in sizes if size >= FEWEST_TRANSITIONS]
    halves = [steps.take(np.sort(half)) for half in np.array_split(shuffled, 2)]
    return growing, halves if len(halves[1]) >= FEWEST_TRANSITIONS else []
