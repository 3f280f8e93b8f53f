"""The network against each source alone, naive Bayes and logistic regression."""

import numpy as np
import polars as pl

from splicewire.targets.network import UNLABELLED
from splicewire.targets.observations import Observations, Regional, motif_feature
from splicewire.targets.regions import DOWNSTREAM, EXON, UPSTREAM

_FEWEST_KNOWN = 10
_POINTS = 60


def rank_by_methods(
    seen: Observations, regional: Regional, network: np.ndarray, folds: np.ndarray | None
) -> pl.DataFrame:
    """Each method's score for each event; higher is surer. The classifiers need known targets and folds."""
    scores, features = {"network": network}, []
    if seen.responses.names:
        odds = scores["splicing"] = seen.responses.log_odds()
        change = np.nan_to_num(seen.responses.mean_change())
        features += [np.arcsinh(odds), np.abs(change)]
    sources = {"motif": np.nan_to_num(motif_feature(regional.motif))}
    # Each experiment is scaled by its usual cluster, so that the deepest does not drown the others.
    usual = [one / np.median(one[one > 0]) for one in regional.clip.values() if (one > 0).any()]
    sources["clip"] = np.log1p(np.nansum([np.zeros(regional.motif.shape), *usual], axis=0).clip(0))
    for name, table in sources.items():
        if table.any():
            scores[name] = table.max(axis=0) + 0.1 * table.sum(axis=0)
            features += [table.max(axis=0), *table[[UPSTREAM, EXON, DOWNSTREAM]]]
    features += [values == 1 for values in seen.signatures.values()]
    known = seen.labels != UNLABELLED
    if folds is not None and known.sum() >= _FEWEST_KNOWN and len(set(folds[known])) > 1:
        scores |= _classifiers(np.column_stack(features), known, folds, seen.weights > 0)
    return pl.DataFrame({"event": seen.events["event"], **scores})


def _classifiers(
    features: np.ndarray, known: np.ndarray, folds: np.ndarray, fitted: np.ndarray
) -> dict[str, np.ndarray]:
    """Log odds of being a known target, each from the other folds."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import GaussianNB

    features = (features - features.mean(axis=0)) / np.maximum(features.std(axis=0), 1e-9)
    bayes, logistic = np.zeros((2, len(known)))
    for fold in np.unique(folds):
        held, training = folds == fold, (folds != fold) & fitted
        if known[training].all():
            return {}
        model = GaussianNB(var_smoothing=0.01).fit(features[training], known[training])
        bayes[held] = model.predict_joint_log_proba(features[held]) @ [-1, 1]
        model = LogisticRegression(solver="newton-cholesky").fit(features[training], known[training])
        logistic[held] = model.decision_function(features[held])
    return {"naive_bayes": bayes, "logistic_regression": logistic}


def found_at(scores: np.ndarray, wanted: np.ndarray, calls: np.ndarray) -> np.ndarray:
    """How many wanted events are among the top `calls`. Tied events share their places evenly."""
    _, tier, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    return np.interp(calls, np.cumsum([0, *sizes]), np.cumsum([0, *np.bincount(tier, wanted)]))


def compare(rankings: pl.DataFrame, seen: Observations, called: np.ndarray) -> pl.DataFrame:
    """For each method and number of calls: the share of the known targets, and of the network's calls, found."""
    kept = seen.weights > 0
    known, called = seen.labels[kept] != UNLABELLED, called[kept]
    most = min(max(4 * called.sum(), 4 * known.sum(), 100), len(known))
    calls = np.unique([*np.linspace(0, most, _POINTS + 1).round().astype(int), called.sum()])

    def share(scores: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        return found_at(scores, wanted, calls) / (wanted.sum() or np.nan)

    return pl.concat(
        pl.DataFrame(
            {
                "method": method.name,
                "calls": calls,
                "at_threshold": calls == called.sum(),
                "sensitivity": share(method.to_numpy()[kept], known),
                "agreement": share(method.to_numpy()[kept], called),
            }
        ).fill_nan(None)
        for method in rankings.drop("event")
    )
