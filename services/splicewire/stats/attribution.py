"""Which predictor drives each response: a sum of single effects (Wang et al. 2020), for many at once.

A response is a few effects, a dense background and noise. Each effect is one predictor, or none. The
effects are updated in turn, each on what the others leave, with its size, the noise and the strength of
the background integrated out. The responses together teach the prior: how often an effect is present, how
strong the background is, and which predictors have many targets.
"""

from dataclasses import dataclass

import numpy as np

from splicewire.work import Progress, in_threads, silent

_CELLS_AT_ONCE = 2**17
_COVERAGE = 0.95
_PURITY = 0.5
_NEGLIGIBLE = 0.02
_SPARSE = 1e-5


@dataclass(frozen=True)
class Attribution:
    """Each array is responses x predictors.

    Attributes:
        probability: that the predictor is one of the response's effects.
        effect: its standardised coefficient if it is.
        credible_set: 1, 2, ... for the predictors that together hold 95% of that effect, or else 0.
        residuals: responses x samples, what the effects leave.
    """

    probability: np.ndarray
    effect: np.ndarray
    credible_set: np.ndarray
    residuals: np.ndarray


def attribute(
    responses: np.ndarray,
    predictors: np.ndarray,
    *,
    freedom: float | np.ndarray | None = None,
    observed: np.ndarray | None = None,
    own: np.ndarray | None = None,
    prior: np.ndarray | None = None,
    effects: int = 3,
    background: tuple[float, ...] = (0.0, 1.0, 8.0),
    hubs: float = 0.7,
    rounds: int = 6,
    threads: int | None = None,
    progress: Progress = silent,
) -> Attribution:
    """Regress each row of `responses` on the rows of `predictors`. Columns are independent samples.

    Args:
        freedom: the effective number of samples less those spent on centring; one number, or one per response.
        observed: false where a response is missing.
        own: for each response, a predictor that is always in its model and never credited.
        prior: responses x predictors, the relative prior odds of each pair; 0 rules a pair out.
        background: the variances, relative to the noise, that a term of all predictors together may have.
        hubs: from 0 to 1, how far predictors with many targets are favoured. Responses share errors, so
            full pooling (1) is overconfident.
    """
    count, samples = responses.shape
    seen = np.isfinite(responses) if observed is None else observed
    x = _unit(predictors - predictors.mean(axis=1, keepdims=True))
    backgrounds = _backgrounds(x, background)
    spent = (samples - seen.sum(axis=1)) + (own is not None)
    free = np.maximum((samples - 1 if freedom is None else freedom) - spent, 1).astype(np.float32)
    step = max(16, _CELLS_AT_ONCE // max(len(x), samples))
    pieces = [
        _Piece(
            responses[rows],
            seen[rows],
            free[rows],
            x,
            backgrounds,
            effects,
            *(a if a is None else a[rows] for a in (own, prior)),
        )
        for rows in (slice(start, start + step) for start in range(0, count, step))
    ]
    presence, share = np.full(effects, 0.3) ** np.arange(1, effects + 1), np.full(len(x), 1 / len(x))
    mixture = np.full(len(backgrounds), 1 / len(backgrounds))
    parts = []
    for turn in range(rounds):
        last = turn == rounds - 1

        def update(piece: _Piece, prior: tuple = (presence, share, mixture), last: bool = last) -> tuple:
            choice, size = piece.update(*prior)
            return choice.sum(axis=1), piece.summarise(choice, size) if last else None

        totals = np.zeros((effects, len(x)))
        for done, (total, part) in enumerate(in_threads(update, pieces, threads)):
            totals += total
            parts += [part] if last else []
            progress("Attributing effects", (turn + (done + 1) / len(pieces)) / rounds)
        presence = np.clip((totals.sum(axis=1) + 0.1) / (count + 1), 0.005, 0.9)
        mixture = np.sum([piece.backing for piece in pieces], axis=0) + 0.02 * count
        mixture /= mixture.sum()
        targets = totals.sum(axis=0)
        share = (targets + 1 + 0.1 * targets.mean()) ** hubs
        share /= share.sum()
    return Attribution(*(np.vstack(arrays) for arrays in zip(*parts, strict=True)))


def _unit(rows: np.ndarray) -> np.ndarray:
    return (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)).astype(np.float32)


@dataclass(frozen=True)
class _Background:
    """The noise covariance V = I + c (X'X)^2, as the products that generalised least squares needs.

    The square puts the background on what many predictors share, which is where a hidden cause shows.
    """

    inverse: np.ndarray | None  # of V; None for the identity
    weighted: np.ndarray  # X V^-1
    squares: np.ndarray  # the diagonal of X V^-1 X'
    log_determinant: float
    mean_weight: float


def _backgrounds(x: np.ndarray, strengths: tuple[float, ...]) -> list[_Background]:
    found = [_Background(None, x, np.ones(len(x), np.float32), 0.0, 1.0)] if 0 in strengths else []
    if any(strengths):
        _, singular, basis = np.linalg.svd(x.astype(float), full_matrices=False)
        shape = x.shape[1] * singular**4 / max((singular**4).sum(), 1e-30)
        for variance in (strength * shape for strength in strengths if strength):
            inverse = (np.eye(x.shape[1]) - (basis.T * (variance / (1 + variance))) @ basis).astype(
                np.float32
            )
            weighted = x @ inverse
            squares = np.maximum((weighted * x).sum(axis=1), 1e-6)
            found.append(
                _Background(
                    inverse, weighted, squares, float(np.log1p(variance).sum()), float(squares.mean())
                )
            )
    return found


class _Piece:
    """Some of the responses, with the fitted values and the uncertainty of each of their effects."""

    def __init__(
        self,
        responses: np.ndarray,
        seen: np.ndarray,
        free: np.ndarray,
        x: np.ndarray,
        backgrounds: list[_Background],
        effects: int,
        own: np.ndarray | None,
        prior: np.ndarray | None,
    ) -> None:
        self.x, self.backgrounds, self.free, self.own, self.prior = x, backgrounds, free[:, None], own, prior
        self.seen = seen.astype(np.float32)
        self.counts = np.maximum(self.seen.sum(axis=1, keepdims=True), 1)
        everyone = np.arange(len(responses))
        self.anchor = None if own is None else _unit(self._centred(x[own], everyone))
        self.y = _unit(self._projected(np.where(seen, responses, 0), everyone))
        self.fitted = np.zeros((effects, *self.y.shape), np.float32)
        self.backing = np.zeros(len(backgrounds))  # the responses that each background suits
        self.variance = np.zeros((effects, len(self.y), 1), np.float32)

    def _centred(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        seen = self.seen[rows]
        return (values - (values * seen).sum(axis=1, keepdims=True) / self.counts[rows]) * seen

    def _projected(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """On the observed samples, without the mean and the response's own predictor."""
        values = self._centred(values, rows)
        if self.anchor is not None:
            values -= self.anchor[rows] * (values * self.anchor[rows]).sum(axis=1, keepdims=True)
        return values

    def update(
        self, presence: np.ndarray, share: np.ndarray, mixture: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """One pass over the effects. Gives each one's posterior over predictors, and its size under each."""
        x, count = self.x, len(self.y)
        squares = self.seen @ (x * x).T - (self.seen @ x.T) ** 2 / self.counts
        odds = np.tile(share.astype(np.float32), (count, 1)) * (1 if self.prior is None else self.prior)
        if self.anchor is not None:
            squares -= (self.anchor @ x.T) ** 2
            odds[np.arange(count), self.own] = 0
        odds /= np.maximum(odds.sum(axis=1, keepdims=True), 1e-30)
        squares = np.maximum(squares, 1e-4)
        choice, size = np.zeros((2, len(self.fitted), count, len(x)), np.float32)
        rows = np.arange(count)
        for effect, present in enumerate(presence):
            others = np.arange(len(self.fitted)) != effect
            residual = self.y[rows] - self.fitted[:, rows][others].sum(axis=0)
            doubt = self.variance[:, rows][others].sum(axis=0)
            pair_odds = odds[rows] * np.float32(present / (1 - present))
            chosen, sizes, backing = self._single_effect(
                rows, residual, doubt, squares[rows], pair_odds, mixture
            )
            if not effect:
                self.backing = backing
            choice[effect, rows], size[effect, rows] = chosen, sizes
            self.fitted[effect], self.variance[effect] = 0, 0
            mean = chosen * sizes * (chosen > _SPARSE)  # products of tiny numbers are very slow
            self.fitted[effect, rows] = fitted = self._projected(mean @ x, rows)
            spread = (mean * sizes * squares[rows]).sum(axis=1) - (fitted * fitted).sum(axis=1)
            self.variance[effect, rows, 0] = np.maximum(spread, 0)
            # A response without this effect is not searched for a further one, unless it had one.
            later = self.fitted[effect + 1 :, rows].any(axis=(0, 2))
            rows = rows[(chosen.sum(axis=1) > _NEGLIGIBLE) | later]
        return choice, size

    def _single_effect(
        self,
        rows: np.ndarray,
        residual: np.ndarray,
        doubt: np.ndarray,
        squares: np.ndarray,
        odds: np.ndarray,
        mixture: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The exact posterior of one effect under a unit-information g-prior, averaged over the backgrounds."""
        free = self.free[rows]
        shrink = free / (1 + free)
        allowed = shrink * (odds > 0)
        none, some, sizes = [], [], []
        for background, chance in zip(self.backgrounds, np.log(mixture).tolist(), strict=True):
            plain = background.inverse is None
            weighted = residual if plain else residual @ background.inverse
            total = (weighted * residual).sum(axis=1, keepdims=True) + doubt * background.mean_weight + 1e-9
            products = residual @ background.weighted.T
            size = products / (squares if plain else background.squares)
            explained = np.minimum(products * size / total, 1) * allowed
            share = self.counts[rows] / residual.shape[1]
            none.append(chance - 0.5 * (background.log_determinant * share + free * np.log(total)))
            some.append(none[-1] - 0.5 * (np.log1p(free) + free * np.log(1 - explained)))
            sizes.append(size)
        top = np.max([*none, *(logs.max(axis=1, keepdims=True) for logs in some)], axis=0)
        weights = [np.exp(np.maximum(logs - top, -50)) for logs in some]
        weight = sum(weights[1:], weights[0])
        size = shrink * sum(part * one for part, one in zip(weights, sizes, strict=True)) / weight
        evidence = np.array([np.einsum("ij,ij->i", part, odds) for part in weights])
        evidence += np.exp(np.maximum(np.array(none) - top, -50))[:, :, 0]
        total = evidence.sum(axis=0)
        return weight * odds / total[:, None], size, (evidence / total).sum(axis=1)

    def summarise(self, choice: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, ...]:
        # In logs, so that tiny probabilities keep their order.
        probability = -np.expm1(np.log1p(-np.minimum(choice.astype(float), 1 - 1e-12)).sum(axis=0))
        # Two effects may fall on one predictor, and then they add up.
        effect = ((choice * size).sum(axis=0) / np.maximum(probability, 1e-37)).astype(np.float32)
        sets = np.zeros(probability.shape, np.int8)
        for row in np.flatnonzero((choice.sum(axis=2) >= _COVERAGE).any(axis=0)):
            for chosen in choice[:, row]:
                if chosen.sum() >= _COVERAGE:
                    order = np.argsort(-chosen, kind="stable")
                    members = order[: np.searchsorted(np.cumsum(chosen[order]), _COVERAGE) + 1]
                    # Predictors that are not alike make no set: the data then say little about this effect.
                    alike = np.abs(self.x[members] @ self.x[members[0]]).min() >= _PURITY
                    if alike and not sets[row, members].any():
                        sets[row, members] = sets[row].max() + 1
        return probability, effect, sets, self.y - self.fitted.sum(axis=0)
