"""Turns the values of `--server` into an object that has the operations."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import splicewire
from splicewire.errors import DeadlineError
from splicewire.rpc.client import Client
from splicewire.rpc.services import METHODS, SERVICES, service_named

_MAX_SOCKET_FOLDER = 70  # a socket's path is limited to about 100 bytes


class Operations:
    """Each operation, from its service's client, or else the local function."""

    def __init__(self, clients: Mapping[str, Client]) -> None:
        self._clients = {m.operation: clients[m.service] for m in METHODS if m.service in clients}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._clients.get(name, splicewire), name)


@contextmanager
def connect(servers: Sequence[str], **settings: Any) -> Iterator[Operations]:
    """Each value is `ADDRESS`, for all services, or `SERVICE=ADDRESS`. `settings` are those of a Client."""
    general, particular = {}, {}
    for server in servers:
        name, equals, address = server.partition("=")
        if equals and ":" not in name:
            particular[service_named(name)] = address
        else:
            general = dict.fromkeys(SERVICES, server)
    addresses = general | particular
    with ExitStack() as stack:
        clients = {}
        for address in dict.fromkeys(addresses.values()):
            place = stack.enter_context(embedded()) if address == "embedded" else address
            clients[address] = stack.enter_context(Client(place, **settings))
            # Reading the inputs may take minutes. But a server for one service may never be needed.
            if address != "embedded" and address in general.values():
                with suppress(DeadlineError):
                    clients[address].check()
        yield Operations({service: clients[address] for service, address in addresses.items()})


@contextmanager
def embedded() -> Iterator[str]:
    """The address of a server in this process, without limits, which only this user can reach."""
    from splicewire.rpc.server import Server
    from splicewire.rpc.servicer import Servicer

    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        if len(bytes(Path(folder))) > _MAX_SOCKET_FOLDER:
            folder = stack.enter_context(TemporaryDirectory(dir="/tmp"))
        servicer = Servicer(jobs=2, request_bytes=math.inf, patience=None)
        yield stack.enter_context(Server(f"unix:{folder}/socket", servicer, METHODS)).address
