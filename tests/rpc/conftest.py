"""Servers for the tests: real processes, and ones in this process whose operation a test supplies."""

import functools
import math
import os
from contextlib import ExitStack

import pytest

import splicewire
from benchmarks.services import serving
from splicewire.options.simulate import SimulateOptions
from splicewire.rpc.server import Server
from splicewire.rpc.servicer import Servicer
from splicewire.rpc.services import METHODS
from splicewire.simulate.study import simulate_study


@pytest.fixture(scope="package", autouse=True)
def no_settings_of_the_developer():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.endswith(("_FILE", "_TOKEN"))]:
            if name.startswith("SPLICEWIRE_"):
                patch.delenv(name)
        yield


@pytest.fixture(scope="package")
def server():
    with serving() as served:
        yield served


@pytest.fixture
def client(server):
    with splicewire.Client(server.address) as connected:
        yield connected


@pytest.fixture(scope="package")
def simulated():
    return simulate_study(SimulateOptions(samples=40, events=150, regulators=16, modules=3))


@pytest.fixture(scope="package")
def files(cli, tmp_path_factory):
    """A small study's folder."""
    folder = tmp_path_factory.mktemp("study")
    assert cli("simulate", "--events", 150, "--regulators", 16, "--modules", 3, "-o", folder) == 0
    return folder


@pytest.fixture
def host(monkeypatch):
    """`host(function, **limits)` is a Client and the Servicer of a server whose solver is that function."""

    def start(function=None, operation="graphical_lasso", **limits):
        if function:
            stand_in = functools.wraps(getattr(splicewire, operation))(lambda **given: function(**given))
            monkeypatch.setitem(vars(splicewire), operation, stand_in)
        servicer = Servicer(**{"jobs": 2, "request_bytes": math.inf, **limits})
        listening = stack.enter_context(Server("127.0.0.1:0", servicer, METHODS, discoverable=True))
        return stack.enter_context(splicewire.Client(listening.address)), servicer

    with ExitStack() as stack:
        yield start
