"""A listening gRPC server. It refuses to be reachable from other machines without TLS and a token."""

import asyncio
import functools
import os
import socket
import threading
from collections.abc import AsyncIterator, Coroutine, Sequence
from typing import Any, Self

import grpc

from splicewire.errors import AccessError, InputError, OptionError
from splicewire.rpc.access import Address
from splicewire.rpc.servicer import Servicer
from splicewire.rpc.services import Method
from splicewire.rpc.wire import CHANNEL_OPTIONS, to_status

MAX_OPEN_CALLS = 1000  # of any kind, health and reflection among them
_OPTIONS = (
    *CHANNEL_OPTIONS,
    ("grpc.so_reuseport", 0),  # or a second server would silently share the port
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
)


class Server:
    """Starts at once, and runs on a background thread until it is stopped.

    Args:
        address: where to listen. With port 0 the system picks one, which `self.address` then has.
        identity: the private key and the certificate chain, in PEM, for TLS.
        discoverable: offer health and reflection too.
    """

    def __init__(
        self,
        address: str,
        servicer: Servicer,
        methods: Sequence[Method],
        identity: tuple[bytes, bytes] | None = None,
        discoverable: bool = False,
    ) -> None:
        place = Address.parse(address)
        if not place.local and not (identity and servicer.token):
            raise OptionError(
                f"{address} can be reached from other machines, so it needs --certificate-file, --key-file "
                "and --token-file. `splicewire serve --make-credentials DIR` makes all three."
            )
        if place.socket:
            _require_vacant(place.socket)
        self._health: Any = None
        _run(self._start(place, servicer, methods, None if place.socket else identity, discoverable))

    async def _start(
        self,
        place: Address,
        servicer: Servicer,
        methods: Sequence[Method],
        identity: tuple[bytes, bytes] | None,
        discoverable: bool,
    ) -> None:
        self._server = server = grpc.aio.server(
            handlers=[_handler(servicer, method) for method in methods],
            options=_OPTIONS,
            maximum_concurrent_rpcs=MAX_OPEN_CALLS,
        )
        if discoverable:
            self._health = await _make_discoverable(server, servicer, methods)
        # A socket's file gets its permissions as it is made, and these admit its owner alone.
        mask = os.umask(0o077)
        try:
            if identity:
                port = server.add_secure_port(str(place), grpc.ssl_server_credentials([identity]))
            else:
                port = server.add_insecure_port(str(place))
        except RuntimeError as error:
            doubt = ", and do the key and the certificate belong together" if identity else ""
            raise InputError(f"Cannot listen on {place}. Is it free, and on this machine{doubt}?") from error
        finally:
            os.umask(mask)
        self.address = str(Address(place.host, port, place.socket))
        await server.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.stop(0)

    def stop(self, grace: float) -> None:
        """Take no more calls, and cancel those that have not ended within `grace` seconds."""
        if self._health:
            _run(self._health.enter_graceful_shutdown())
        _run(self._server.stop(grace))


def _handler(servicer: Servicer, method: Method) -> grpc.GenericRpcHandler:
    """Without serialisers gRPC passes bytes, which is what the codec takes and gives."""
    behaviour: Any = grpc.stream_stream_rpc_method_handler(functools.partial(servicer.serve, method))
    service = method.descriptor.containing_service.full_name
    return grpc.method_handlers_generic_handler(service, {method.descriptor.name: behaviour})


async def _make_discoverable(server: Any, servicer: Servicer, methods: Sequence[Method]) -> Any:
    """Health needs no token, since probes rarely have one. Reflection does."""
    from grpc_health.v1 import health, health_pb2, health_pb2_grpc
    from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

    class Reflection(reflection.aio.ReflectionServicer):
        async def ServerReflectionInfo(self, requests: Any, context: Any) -> AsyncIterator[Any]:
            try:
                servicer.require_token(context)
            except AccessError as error:
                await context.abort(*to_status(error))
            async for response in super().ServerReflectionInfo(requests, context):
                yield response

    names = sorted({method.descriptor.containing_service.full_name for method in methods})
    status = health.aio.HealthServicer()
    for name in names:
        await status.set(name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    listed = [*names, health.SERVICE_NAME, reflection.SERVICE_NAME]
    reflection_pb2_grpc.add_ServerReflectionServicer_to_server(Reflection(listed), server)
    return status


def _require_vacant(path: str) -> None:
    """gRPC replaces a socket's file, even one that another server is listening on."""
    with socket.socket(socket.AF_UNIX) as probe:
        try:
            probe.connect(path)
        except OSError:
            return
    raise InputError(f"Another server is listening on unix:{path}.")


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    """gRPC wants one event loop in a process, however many servers it has."""
    loop = asyncio.new_event_loop()
    # Or gRPC stops its poller whenever its last server is collected, which races with the loop.
    loop.call_soon(grpc.aio.init_grpc_aio)
    threading.Thread(target=loop.run_forever, name="grpc-loop", daemon=True).start()
    return loop


def _run(step: Coroutine[Any, Any, None]) -> None:
    asyncio.run_coroutine_threadsafe(step, _loop()).result()
