"""Exact inference against pyAgrum, a general library for Bayesian networks."""

import warnings

import numpy as np
import pytest

from splicewire.model.events import EVENT_TYPES
from splicewire.targets.clip import CLASSES
from splicewire.targets.network import Cases, Parameters, false_discovery_rates, infer, share_profiles
from splicewire.targets.regions import regions_of
from splicewire.targets.splicing import LEVELS, SIZES

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # raised by SWIG, which crashes if it is an error
    import pyagrum


def general_network(parameters, kind, features):
    network, regions = pyagrum.BayesNet(), range(len(regions_of(kind)))
    network.add("outcome", 3)
    network.add("response", len(LEVELS))
    network.addArc("outcome", "response")
    for region in regions:
        network.add(f"bound{region}", 2)
        network.addArc(f"bound{region}", "outcome")
        logit = parameters.intercept + parameters.slope * features[region]
        chance = parameters.unscored if np.isnan(logit) else 1 / (1 + np.exp(-logit))
        network.cpt(f"bound{region}")[:] = [1 - chance, chance]
        for experiment, table in enumerate(parameters.clip):
            network.add(name := f"clip{experiment}_{region}", CLASSES)
            network.addArc(f"bound{region}", name)
            network.cpt(name)[:] = table
    for pattern, row in enumerate(parameters.maps[kind]):
        network.cpt("outcome")[{f"bound{region}": pattern >> region & 1 for region in regions}] = row
    direct = dict(zip(SIZES, parameters.sizes, strict=True))
    up, down = ([direct.get(sign * level, 0) for level in LEVELS] for sign in (1, -1))
    network.cpt("response")[:] = np.array([up, down, parameters.backgrounds[kind]])
    for number, present in enumerate(parameters.signatures):
        network.add(name := f"signature{number}", 2)
        network.addArc("outcome", name)
        network.addArc("response", name)
        for outcome in range(3):
            for place, level in enumerate(LEVELS):
                chance = present[0 if outcome < 2 else 1 if abs(level) >= 0.05 else 2]
                network.cpt(name)[{"outcome": outcome, "response": place}] = [1 - chance, chance]
    return network


@pytest.mark.parametrize("kind", ["cassette", "mutually_exclusive"])
def test_posteriors_agree_with_a_general_library_with_missing_evidence(kind):
    random, count, regions = np.random.default_rng(1), 12, len(regions_of(kind))

    def shares(*shape):
        return random.dirichlet(np.ones(shape[-1]), shape[:-1])

    parameters = Parameters(
        -1.5, 0.8, 0.2, shares(2, 2, CLASSES), {kind: shares(2**regions, 3)}, shares(len(SIZES)),
        {kind: shares(len(LEVELS))}, random.random((2, 3)), 0,
    )  # fmt: skip
    features = np.where(random.random((5, count)) < 0.2, np.nan, random.exponential(2, (5, count)))
    classes, signatures = random.integers(0, CLASSES + 1, (2, 5, count)), random.integers(0, 3, (2, count))
    likelihood = random.random((len(LEVELS), count))
    kinds = np.full(count, EVENT_TYPES.index(kind))
    ours = infer(
        Cases(*share_profiles(features, classes), kinds, likelihood, signatures, np.full(count, -1)),
        parameters,
    )
    for event in range(count):
        oracle = pyagrum.LazyPropagation(general_network(parameters, kind, features[:, event]))
        observed = {
            f"signature{number}": int(value) for number, value in enumerate(signatures[:, event]) if value < 2
        }
        for (experiment, region), value in np.ndenumerate(classes[:, :regions, event]):
            if value < CLASSES:
                observed[f"clip{experiment}_{region}"] = int(value)
        oracle.setEvidence(observed | {"response": likelihood[:, event].tolist()})
        np.testing.assert_allclose(ours.outcomes[:, event], oracle.posterior("outcome").tolist(), atol=1e-9)
        bound = [oracle.posterior(f"bound{region}")[1] for region in range(regions)]
        np.testing.assert_allclose(ours.binding[:regions, event], bound, atol=1e-9)
    assert ours.outcomes.std(axis=1).min() > 0.02


def test_fdr_is_the_running_mean_and_ties_share_it():
    rates = false_discovery_rates(np.array([0.5, 0.1, 0.0, 0.1]))
    np.testing.assert_allclose(rates, [0.175, 0.2 / 3, 0, 0.2 / 3])
