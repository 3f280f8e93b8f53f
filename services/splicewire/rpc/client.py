"""The operations, computed by a server."""

import functools
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from inspect import signature
from pathlib import Path
from typing import Any, Self

import grpc

from splicewire.errors import SplicewireError, UnavailableError
from splicewire.rpc.access import Address, read_setting, read_token
from splicewire.rpc.decode import Receiver
from splicewire.rpc.encode import encode
from splicewire.rpc.services import METHODS, Method
from splicewire.rpc.wire import CHANNEL_OPTIONS, from_status
from splicewire.work import Progress, silent

CONNECT_SECONDS = 5
_METHODS = {method.operation: method for method in METHODS}


class Client:
    """The six operations and `graphical_lasso`, with the functions' signatures, results and errors.

    Threads may share it. A call can also raise AccessError, UnavailableError, BusyError or DeadlineError.

    Args:
        address: `HOST:PORT` or `unix:PATH`. TLS is used for any other machine, and for this one's ports if
            there is a `ca_file`.
        token_file: holds the server's token. By default, SPLICEWIRE_TOKEN_FILE or SPLICEWIRE_TOKEN.
        ca_file: the authority that signed the server's certificate. By default, SPLICEWIRE_CA_FILE, or
            else the public authorities.
        deadline: the seconds that each call may take.
    """

    def __init__(
        self,
        address: str,
        *,
        token_file: Path | str | None = None,
        ca_file: Path | str | None = None,
        deadline: float | None = None,
    ) -> None:
        self.address, self.deadline = address, deadline
        place, token = Address.parse(address), read_token(token_file)
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        options = [
            *CHANNEL_OPTIONS,
            ("grpc.enable_http_proxy", int(not place.local)),
            ("grpc.enable_retries", 0),
            ("grpc.use_local_subchannel_pool", 1),  # or a new client inherits an old one's wait to reconnect
            (
                "grpc.min_reconnect_backoff_ms",
                1000 * CONNECT_SECONDS,
            ),  # despite its name, the time to connect
            ("grpc.max_reconnect_backoff_ms", 1000),
        ]
        authority = None if place.socket else read_setting(ca_file, "SPLICEWIRE_CA_FILE")
        if place.local and authority is None:
            self._channel = grpc.insecure_channel(str(place), options)
        else:
            self._channel = grpc.secure_channel(str(place), grpc.ssl_channel_credentials(authority), options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_METHODS]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _METHODS:
            raise AttributeError(f"'Client' object has no attribute {name!r}")
        method = _METHODS[name]

        @functools.wraps(method.function)
        def operation(*positional: Any, **named: Any) -> Any:
            arguments = signature(method.function).bind(*positional, **named).arguments
            return self.call(method, arguments, arguments.pop("progress", None) or silent)

        return operation

    def check(self) -> None:
        """Raise UnavailableError unless the server is taking calls."""
        from grpc_health.v1 import health_pb2, health_pb2_grpc

        try:
            request = health_pb2.HealthCheckRequest()
            answer = health_pb2_grpc.HealthStub(self._channel).Check(request, timeout=CONNECT_SECONDS)
        except grpc.RpcError as failure:
            raise from_status(failure, self.address, "health") from None
        if answer.status != answer.SERVING:
            raise UnavailableError(f"The server at {self.address} is stopping.")

    def call(self, method: Method, arguments: dict[str, Any], progress: Progress = silent) -> Any:
        """One call, with the operation's arguments by name."""
        started: Future[Any] = Future()
        unsent: list[Exception] = []

        def requests() -> Iterator[bytes]:
            # This runs on a thread of gRPC's, which would only log an error.
            try:
                yield from encode(arguments, method.descriptor.input_type)
            except Exception as error:
                unsent.append(error)
                started.result().cancel()

        receiver = Receiver(method.descriptor.output_type)
        stream: Any = self._channel.stream_stream(method.path)
        responses = stream(requests(), timeout=self.deadline, metadata=self._metadata)
        started.set_result(responses)
        try:
            for serialised in responses:
                if (message := receiver.add(serialised)).HasField("progress"):
                    progress(message.progress.stage, message.progress.done)
        except grpc.RpcError as failure:
            raise unsent[0] if unsent else from_status(failure, self.address, method.service) from None
        finally:
            responses.cancel()
        if not receiver.merged.HasField(method.result_field.name):
            raise SplicewireError(f"The server at {self.address} sent no result.")
        return receiver.result(method.result_field, method.function)
