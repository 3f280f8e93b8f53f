"""De Bivort, Huang and Bar-Yam's method: least squares on random sub-networks."""

import numpy as np

from splicewire.errors import LimitError
from splicewire.influence.estimate import Estimate, correlation
from splicewire.options.influence import InfluenceOptions
from splicewire.work import Progress

FEWEST_ESTIMATES = 4
MAX_PAPER_GROUPS = 500
_MAX_ESTIMATES = 30_000_000
_THRESHOLDS = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0)
_STAGE = "Fitting sub-networks"


def fit_paper(
    before: np.ndarray, after: np.ndarray, options: InfluenceOptions, progress: Progress
) -> Estimate:
    """Estimate M in `after = before @ M.T`. Both are observations x groups."""
    count = before.shape[1]
    size = min(options.subnetwork, count)
    if count > MAX_PAPER_GROUPS or options.draws * size**2 > _MAX_ESTIMATES:
        raise LimitError(
            f"The paper's preset takes at most {MAX_PAPER_GROUPS} groups, and {_MAX_ESTIMATES:,} estimates "
            "(--draws times --subnetwork squared). Use fewer, or the default preset."
        )
    random = np.random.default_rng(options.seed)
    settling: list[tuple[str, int, float | None]] = []
    if size == count:
        draws = np.arange(count)[None]
        matrices = _whole_network(before, after)
    else:
        draws = draw_subnetworks(count, size, options.draws, random)
        pieces = []
        for start in range(0, len(draws), 200):
            progress(_STAGE, start / len(draws))
            pieces.append(_least_squares(before, after, draws[start : start + 200]))
        matrices, settling = _pooled(np.concatenate(pieces), draws, count)
    # An exact fit has no spread but rounding's, which must not make an influence of zero look sure.
    score = np.abs(matrices["influence"]) / np.maximum(matrices["sd"], 1e-9)
    matrices |= {"score": score, "kept": score > options.threshold}
    between = score[~np.eye(count, dtype=bool)]
    return Estimate(
        matrices,
        _with_fewer_observations(before, after, draws[:20], random, progress) + settling,
        [(level, int((between > level).sum()), None) for level in sorted({*_THRESHOLDS, options.threshold})],
        {"draws": len(draws), "fewest_estimates": int(matrices["estimates"].min())},
    )


def draw_subnetworks(count: int, size: int, wanted: int, random: np.random.Generator) -> np.ndarray:
    """`wanted` random sets of groups, and then more, around the pairs that those hold too seldom."""
    draws = [random.choice(count, size, replace=False) for _ in range(wanted)]
    held = np.bincount(_pairs(np.array(draws), count).ravel(), minlength=count**2).reshape(count, count)
    for group in range(count):
        while (short := held[group] < FEWEST_ESTIMATES).any():
            priority = short + random.random(count)
            priority[group] = np.inf
            draws.append(np.argsort(priority)[-size:])
            held[np.ix_(draws[-1], draws[-1])] += 1
    return np.array(draws)


def _pairs(draws: np.ndarray, count: int) -> np.ndarray:
    return draws[:, :, None] * count + draws[:, None, :]


def _least_squares(before: np.ndarray, after: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Draws x targets x sources. Sources that repeat one another share their effect."""
    sources, targets = before.T[draws], after.T[draws]
    across = sources.transpose(0, 2, 1)
    return targets @ across @ np.linalg.pinv(sources @ across, rcond=1e-12, hermitian=True)


def _whole_network(before: np.ndarray, after: np.ndarray) -> dict[str, np.ndarray]:
    """One fit has no spread across sub-networks, so its standard errors stand in."""
    observations, count = before.shape
    inverse = np.linalg.pinv(before)
    matrix = (inverse @ after).T
    variance = ((after - before @ matrix.T) ** 2).sum(axis=0) / (observations - count)
    sd = np.sqrt(np.outer(variance, (inverse**2).sum(axis=1)))
    return {"influence": matrix, "sd": sd, "estimates": np.ones((count, count), int)}


def _pooled(
    estimates: np.ndarray, draws: np.ndarray, count: int
) -> tuple[dict[str, np.ndarray], list[tuple[str, int, float | None]]]:
    """Each pair's mean and spread over the draws that hold it, and how the means settle."""
    pairs, values = _pairs(draws, count).ravel(), estimates.ravel()

    def totals(weights: np.ndarray) -> np.ndarray:
        return np.bincount(pairs[: len(weights)], weights, count**2)

    held = np.bincount(pairs)
    mean = totals(values) / held
    by_pair, starts = values[np.argsort(pairs, kind="stable")], np.cumsum(held) - held
    flat = {
        "influence": mean,
        "sd": np.sqrt(totals((values - mean[pairs]) ** 2) / (held - 1)),
        "estimates": held,
        "first_estimate": by_pair[starts],
        "second_estimate": by_pair[starts + 1],
    }
    settling = []
    for used in np.unique(np.geomspace(max(len(draws) / 30, 1), len(draws), 10).round().astype(int)):
        early = estimates[:used].ravel()
        running = totals(early) / np.maximum(totals(np.ones(len(early))), 1)
        settling.append(("draws", int(used), correlation(running, mean)))
    return {name: matrix.reshape(count, count) for name, matrix in flat.items()}, settling


def _with_fewer_observations(
    before: np.ndarray, after: np.ndarray, draws: np.ndarray, random: np.random.Generator, progress: Progress
) -> list[tuple[str, int, float | None]]:
    """How well sub-networks that are fitted to some of the observations match those fitted to all."""
    full, curve = _least_squares(before, after, draws), []
    for used in np.unique(np.linspace(draws.shape[1] + 1, len(before), 10).round().astype(int)):
        progress(_STAGE, 1)
        subsets = [random.permutation(len(before))[:used] for _ in range(5)]
        found = [correlation(_least_squares(before[rows], after[rows], draws), full) for rows in subsets]
        curve.append(("observations", int(used), None if None in found else float(np.mean(np.array(found)))))
    return curve
