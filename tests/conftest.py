"""Real data, outside programs and the command line, for all tests."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


def lacking(what):
    """Skip visibly, or fail where everything is meant to be installed."""
    if os.environ.get("SPLICEWIRE_REQUIRE_ALL") == "1":
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    folder = Path(os.environ.get("SPLICEWIRE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        lacking("the folder of real data (SPLICEWIRE_TEST_DATA)")
    return folder.resolve()


@pytest.fixture(scope="session")
def program():
    """`program("STAR")` is that program's path."""
    return lambda name: shutil.which(name) or lacking(f"the program {name}")


@pytest.fixture(scope="session")
def rscript(program):
    """`rscript("glasso")` is the path of an Rscript that has that package."""
    from benchmarks.harness import rscript_with

    return lambda package: rscript_with(package) or lacking(f"R with the package {package}")


@pytest.fixture(scope="session")
def cli():
    """`cli("network", "--psi", path, ...)` runs a command in this process, and gives its exit code."""
    from splicewire.cli.main import main

    return lambda *words: main([str(word) for word in words])
