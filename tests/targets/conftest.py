import pytest

import splicewire
from splicewire.simulate.targets import simulate_targets


@pytest.fixture(scope="package")
def study():
    return simulate_targets(2000, types=["cassette", "mutually_exclusive"], seed=3)


@pytest.fixture(scope="package")
def evidence(study):
    return study.evidence()


@pytest.fixture(scope="package")
def quick():
    """A run with one reach and no cross-validation."""

    def run(evidence, **options):
        return splicewire.find_targets(
            evidence, splicewire.TargetsOptions(**{"folds": 0, "reach": 300, **options})
        )

    return run


@pytest.fixture(scope="package")
def result(evidence, quick):
    return quick(evidence)
