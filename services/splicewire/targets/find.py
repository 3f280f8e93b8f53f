"""The direct targets of one protein, by the integrative Bayesian network of Zhang et al. (2010)."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from splicewire.errors import InputError, OptionError
from splicewire.model.targets import TargetEvidence, Targets
from splicewire.options.targets import TargetsOptions
from splicewire.targets import checks, comparison, follow_up, tables
from splicewire.targets.learning import DIRECT_SHARE, Fit, doubted, fit
from splicewire.targets.network import NONE, UNLABELLED, Cases, Parameters, infer, profile_odds
from splicewire.targets.observations import Observations, Regional, Sites, gene_folds, observe
from splicewire.targets.regions import Reach, reaches
from splicewire.targets.saved import Fitted, fitted_from, model_table
from splicewire.work import Progress, silent

_SHUFFLES = 3
_CLEAR_GAIN = 4  # in log-likelihood: what another reach must add, and what binding must add to none


class _Trial(NamedTuple):
    """The network fitted with one reach."""

    reach: Reach
    regional: Regional
    edges: dict[str, np.ndarray]
    cases: Cases
    fit: Fit


def find_targets(
    evidence: TargetEvidence, options: TargetsOptions | None = None, *, progress: Progress = silent
) -> Targets:
    """Give each event its probabilities of direct inclusion, direct exclusion, and neither."""
    options, notes = options or TargetsOptions(), list[str]()
    if all(part is None for part in (evidence.splicing, evidence.clip, evidence.sites, evidence.scores)):
        raise InputError(
            "There is no evidence. Give splicing changes, CLIP peaks, motif sites or regional scores."
        )
    progress("Weighing the evidence", 0)
    seen = observe(evidence, notes)
    saved = (
        None if evidence.model is None else _saved_model(evidence.model, evidence.sites is not None, options)
    )
    _report(checks.control_findings(evidence, seen, options), options, notes)
    candidates = [saved.reach] if saved else reaches(options)
    sites, motif_model = None, None
    if evidence.sites is not None:
        progress("Scoring motif clusters", 0)
        sites, motif_model = seen.motif_sites(
            evidence.sites, candidates[-1], saved.motif_model if saved else None
        )
    _report(checks.peak_findings(evidence, seen, seen.regional(candidates[0], None)), options, notes)

    taught = bool(seen.responses.names) or bool((seen.labels != UNLABELLED).any())
    if not taught or (sites is None and not seen.clusters):
        candidates = candidates[:1]
    trial = _best_trial(seen, sites, candidates, saved, progress)
    gain = _binding_gain(seen, trial, options.seed, partial(progress, "Fitting the network", 1))
    # Without this, one large change beside a stray peak would be called however useless the peaks are.
    trust = (
        1 / (1 + math.exp(min(_CLEAR_GAIN - gain, 10))) if taught and _has_binding(trial) and not saved else 1
    )
    parameters = doubted(trial.fit.parameters, trust)
    fitted = Fitted(
        parameters, trial.reach, trial.edges, seen.checksums, tuple(seen.signatures),
        options.motif if motif_model else None, motif_model,
    )  # fmt: skip
    _report(checks.genome_findings(evidence, bool(trial.edges), gain), options, notes)
    binding = profile_odds(trial.cases, parameters)[0][trial.cases.profiles]
    expected = saved.parameters.maps["cassette"][[1, 2, 4]] @ [1, -1, 0] if saved else None
    _report(checks.map_findings(seen, binding, expected, options), options, notes)
    notes += _cautions(seen, trial, gain, taught=taught, applied=saved is not None)

    posterior = infer(trial.cases, parameters)
    folds = (
        gene_folds(seen.events, options.folds, options.seed)
        if options.folds and taught and not saved
        else None
    )
    held_out = _held_out(seen, trial.cases, folds, trust, progress)
    targets = tables.targets_table(seen, posterior, held_out, options.fdr)
    called = (targets["call"] != "none").to_numpy()
    progress("Comparing methods", 0)
    none = posterior.outcomes[NONE] if folds is None else held_out
    rankings = comparison.rank_by_methods(seen, trial.regional, 1 - none, folds)
    progress("Following up", 0)
    follow_ups, overlap = _follow_up(evidence, seen, targets, sites, options, notes)
    summary = _summary(seen, trial, targets, options) | {"binding_gain": round(gain, 2), "partner": overlap}
    surest = targets.sort("p_none", maintain_order=True)
    return Targets(
        targets=surest,
        regions=tables.regions_table(seen, trial.regional, posterior),
        rna_map=tables.map_table(trial.cases, seen.weights, fitted),
        distributions=tables.distributions_table(seen, trial.regional, fitted, posterior),
        model=model_table(fitted),
        rankings=rankings,
        comparison=comparison.compare(rankings, seen, called),
        priors=tables.priors_table(surest, options.regulator) if options.regulator else None,
        **follow_ups,
        summary=summary | {"dropped_events": evidence.events.height - targets.height, "notes": notes},
    )


def _report(findings: Iterable[checks.Finding], options: TargetsOptions, notes: list[str]) -> None:
    for message, certain in findings:
        if certain and options.checks:
            raise InputError(f"{message} If all is as it should be, add --no-checks.")
        notes.append(message)


def _saved_model(table: pl.DataFrame, has_sites: bool, options: TargetsOptions) -> Fitted:
    saved = fitted_from(table)
    if options.reach is not None:
        raise OptionError("--reach does not go with --model, which has its own.")
    if has_sites and saved.motif_model is None:
        raise InputError(
            "The model was fitted without motif sites, and cannot weigh them. Leave out --motif."
        )
    if saved.motif and options.motif and saved.motif != options.motif:
        raise InputError(
            f"The model was fitted with the motif {saved.motif}, but --motif is {options.motif}."
        )
    return saved


def _fit(
    seen: Observations,
    cases: Cases,
    weights: np.ndarray,
    tick: Callable[[], None],
    fixed: Parameters | None = None,
) -> Fit:
    responses = seen.responses
    return fit(cases, weights, responses.shares, has_splicing=bool(responses.names), fixed=fixed, tick=tick)


def _best_trial(
    seen: Observations, sites: Sites | None, candidates: list[Reach], saved: Fitted | None, progress: Progress
) -> _Trial:
    """The reach whose binding best explains the splicing data; the first unless another is clearly better."""

    def attempt(reach: Reach) -> _Trial:
        regional = seen.regional(reach, sites)
        edges, fixed = seen.class_edges(regional), None
        if saved:
            adapted = saved.for_evidence(edges, seen.checksums, tuple(seen.signatures))
            edges, fixed = adapted.edges, adapted.parameters
        cases = seen.cases(regional, edges)
        tick = partial(progress, "Fitting the network", candidates.index(reach) / len(candidates))
        return _Trial(reach, regional, edges, cases, _fit(seen, cases, seen.weights, tick, fixed))

    trials = list(map(attempt, candidates))
    return max(trials, key=lambda trial: trial.fit.score + _CLEAR_GAIN * (trial is trials[0]))


def _binding_gain(seen: Observations, trial: _Trial, seed: int, tick: Callable[[], None]) -> float:
    """The log-likelihood that is lost when events of one type exchange their motifs and CLIP at random."""
    cases, random, gains = trial.cases, np.random.default_rng(seed), list[float]()
    while len(gains) < _SHUFFLES and min(gains, default=0) < 10 * _CLEAR_GAIN:
        order = np.lexsort((random.random(len(cases.kinds)), cases.kinds))
        shuffled = replace(cases, profiles=cases.profiles[:, order])
        gains.append(trial.fit.score - _fit(seen, shuffled, seen.weights, tick).score)
    return float(np.median(gains))


def _has_binding(trial: _Trial) -> bool:
    return bool(trial.edges) or not np.isnan(trial.cases.features).all()


def _held_out(
    seen: Observations, cases: Cases, folds: np.ndarray | None, trust: float, progress: Progress
) -> np.ndarray:
    """Each event's P(none) from a fit that starts afresh without its gene."""
    none = np.full(seen.events.height, np.nan)
    if folds is not None:
        for fold in np.unique(folds):
            held = folds == fold
            tick = partial(progress, "Cross-validating", float(fold / (folds.max() + 1)))
            parameters = doubted(_fit(seen, cases, seen.weights * ~held, tick).parameters, trust)
            none[held] = infer(cases.take(held), parameters).outcomes[NONE].clip(0, 1)
    return none


def _cautions(seen: Observations, trial: _Trial, gain: float, *, taught: bool, applied: bool) -> list[str]:
    """What the evidence at hand cannot show."""
    if not _has_binding(trial):
        share = "" if applied else f" {DIRECT_SHARE:.0%} of the changes are taken to be direct."
        return [f"Without CLIP or motifs, events are only ranked by their change.{share}"]
    if not taught and not applied:
        return ["Without splicing data, known targets or a model, events are only ranked by their binding."]
    notes = []
    if taught and gain < _CLEAR_GAIN:
        notes.append("Binding explains next to nothing of which events change, so expect few or no targets.")
    if taught and not seen.responses.names and not applied:
        notes.append(
            "Without splicing data, the probabilities count known targets only, and are lower bounds."
        )
    if not trial.fit.converged:
        notes.append(f"The fit was still moving after {trial.fit.rounds} rounds.")
    return notes


def _follow_up(
    evidence: TargetEvidence,
    seen: Observations,
    targets: pl.DataFrame,
    sites: Sites | None,
    options: TargetsOptions,
    notes: list[str],
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The result's optional tables, and the test of the overlap with a second factor."""
    parts: dict[str, Any] = dict.fromkeys(
        ["conservation", "partner_motif", "partner_map", "enrichment", "intervals"]
    )
    patterns = parts["patterns"] = follow_up.binding_patterns(targets, seen, sites, options.patterns)
    overlap = None
    if evidence.conservation is not None:
        parts["conservation"] = follow_up.conservation_profiles(targets, patterns, evidence.conservation)
    if evidence.partner_sites is not None:
        parts["partner_motif"] = follow_up.partner_motif(targets, seen, evidence.partner_sites)
    if evidence.partner is not None:
        overlap, parts["partner_map"] = follow_up.partner_overlap(targets, evidence.partner)
    if evidence.gene_sets is not None:
        parts["enrichment"] = follow_up.gene_set_enrichment(targets, evidence.gene_sets, notes)
    if evidence.intervals is not None and evidence.intervals.height:
        parts["intervals"] = follow_up.interval_enrichment(targets, seen, evidence.intervals)
    return parts, overlap


def _summary(
    seen: Observations, trial: _Trial, targets: pl.DataFrame, options: TargetsOptions
) -> dict[str, Any]:
    responses, called = seen.responses, targets.filter(pl.col("call") != "none")
    held_out = targets["p_none_held_out"]
    kept = None
    if called.height and not held_out.has_nulls():
        wanted = (targets["call"] != "none").to_numpy()
        kept = round(
            float(comparison.found_at(-held_out.to_numpy(), wanted, np.array(called.height))) / called.height,
            4,
        )
    return {
        "regulator": options.regulator,
        "fdr": options.fdr,
        "events": targets.height,
        "without_splicing_data": int((~responses.measured).sum()),
        "targets": called.height,
        "included": int((called["call"] == "inclusion").sum()),
        "excluded": int((called["call"] == "exclusion").sum()),
        "known": int(targets["known"].sum()),
        "known_called": int(called["known"].sum()),
        "held_out_agreement": kept,
        "reach": trial.reach.near,
        "far_reach": trial.reach.far,
        "rounds": trial.fit.rounds,
        "clusters": {name: len(clusters.low) for name, clusters in seen.clusters.items()},
        "datasets": {
            name: {
                "events": int((~np.isnan(changes)).sum()),
                "inflation": float(inflation),
                "strength": round(float(strength), 3),
            }
            for name, changes, inflation, strength in zip(
                responses.names, responses.changes, responses.inflations, responses.strengths, strict=True
            )
        },
    }
