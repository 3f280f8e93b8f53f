"""One call, from the token to the last byte of its result. This serves every method of every service."""

import asyncio
import hmac
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any

import grpc

from splicewire.errors import (
    AccessError,
    BusyError,
    CancelledError,
    DeadlineError,
    LimitError,
    SplicewireError,
)
from splicewire.rpc.decode import Receiver
from splicewire.rpc.encode import encode
from splicewire.rpc.memory import memory_in_use
from splicewire.rpc.services import Method
from splicewire.rpc.wire import to_status

log = logging.getLogger("splicewire.calls")
PROGRESS_SECONDS = 0.2


@dataclass(frozen=True)
class _Progress:
    stage: str
    done: float


@dataclass
class _Call:
    """What a call's coroutine and its worker thread share."""

    progress: _Progress
    received: int = 0
    sent: int = 0
    abandoned: bool = False


class Servicer:
    """Messages move on the event loop, so a slow or refused client holds no thread, and health answers.

    Args:
        jobs: the most calls at once; more are refused as busy.
        request_bytes: the most that a request's values may take in memory.
        threads: the most threads for one call, if there is a limit.
        memory_bytes: calls are stopped while the process holds more than this, if there is a limit.
        token: what callers must present, if anything.
        patience: the seconds to wait for a client to send or take one message.
    """

    def __init__(
        self,
        jobs: int,
        request_bytes: float,
        threads: int | None = None,
        memory_bytes: int | None = None,
        token: str | None = None,
        patience: float | None = 60,
    ) -> None:
        self.jobs, self.request_bytes, self.threads = jobs, request_bytes, threads
        self.memory_bytes, self.token, self.patience = memory_bytes, token, patience
        self.running = self.finished = 0
        self._workers = ThreadPoolExecutor(jobs)

    def require_token(self, context: Any) -> None:
        given = dict(context.invocation_metadata()).get("authorization", "")
        if self.token and not hmac.compare_digest(given.encode(), f"Bearer {self.token}".encode()):
            raise AccessError(
                "The server refused the token, or there was none. Name its file in SPLICEWIRE_TOKEN_FILE."
            )

    async def serve(self, method: Method, requests: object, context: Any) -> None:
        call = _Call(_Progress("Starting on the server", 0))
        start, peer, outcome, status = time.monotonic(), context.peer(), "CANCELLED", None
        try:
            self.require_token(context)
            if self.running >= self.jobs:
                raise BusyError(f"The server is busy with {self.jobs} other calls. Try again later.")
            await self._answer(method, context, call)
            outcome = "OK"
        except asyncio.CancelledError:
            raise
        except BaseException as error:  # a panic in polars is no Exception
            status = to_status(self._expected(error))
            outcome = status[0].name
            if status[0] == grpc.StatusCode.INTERNAL:
                log.debug("The fault behind the next line:", exc_info=True)
            error.__traceback__ = None  # its frames hold the request, in a cycle
        finally:
            seconds, name = time.monotonic() - start, method.descriptor.name
            log.info(
                "%s %s %.3fs in=%d out=%d peer=%s", name, outcome, seconds, call.received, call.sent, peer
            )
        if status:
            code, details, trailers = status
            context.set_code(code)
            context.set_details(details)
            context.set_trailing_metadata(trailers)

    async def _answer(self, method: Method, context: Any, call: _Call) -> None:
        work = None
        self.running += 1
        try:
            receiver = Receiver(method.descriptor.input_type, self.request_bytes, strict=True)
            while (serialised := await self._patiently(context.read())) is not grpc.aio.EOF:
                call.received += len(serialised)
                receiver.add(serialised)
            # Headers sent with the first message would stall with it, and then no status could follow.
            await self._patiently(context.send_initial_metadata(()))
            work = asyncio.wrap_future(self._workers.submit(self._compute, method, receiver, call))
            while not (await asyncio.wait([work], timeout=PROGRESS_SECONDS))[0]:
                await self._send(method, context, call, progress=call.progress)
            await self._send(method, context, call, **{method.result_field.name: work.result()})
        finally:
            call.abandoned = True
            # Nothing interrupts a thread, so the call keeps its place until the work has noticed.
            if work and not work.done():
                work.add_done_callback(self._release)
            else:
                self._release(work)

    def _release(self, work: asyncio.Future[Any] | None) -> None:
        if work:
            work.exception()  # or asyncio reports it as never seen
        self.running -= 1
        self.finished += 1

    async def _send(self, method: Method, context: Any, call: _Call, **values: Any) -> None:
        for serialised in encode(values, method.descriptor.output_type):
            await self._patiently(context.write(serialised))
            call.sent += len(serialised)

    async def _patiently(self, step: Any) -> Any:
        try:
            async with asyncio.timeout(self.patience):
                return await asyncio.shield(step)  # gRPC frees a message's buffer only when the step ends
        except TimeoutError:
            raise DeadlineError(f"The client sent and took nothing for {self.patience:g} seconds.") from None
        except grpc.aio.BaseError:
            raise CancelledError("The client went away.") from None

    def _compute(self, method: Method, receiver: Receiver, call: _Call) -> Any:
        def progress(stage: str, done: float) -> None:
            if call.abandoned:
                raise CancelledError("The client went away.")
            if self.memory_bytes and memory_in_use() > self.memory_bytes:
                raise MemoryError
            call.progress = _Progress(stage, float(done))

        arguments = receiver.arguments(method.function)
        receiver.merged = None  # the values hold all that it did
        return method.function(**self._within_threads(method, arguments), progress=progress)

    def _within_threads(self, method: Method, arguments: dict[str, Any]) -> dict[str, Any]:
        """Results do not depend on the number of threads, so a request for more is simply given fewer."""
        if not self.threads:
            return arguments
        if "threads" in signature(method.function).parameters:
            asked = arguments.get("threads")
            return arguments | {"threads": min(self.threads if asked in (None, 0) else asked, self.threads)}
        options = arguments.get("options") or method.options()
        return arguments | {
            "options": replace(options, threads=min(options.threads or self.threads, self.threads))
        }

    def _expected(self, error: BaseException) -> SplicewireError:
        if isinstance(error, SplicewireError):
            return error
        if not isinstance(error, MemoryError):
            # Its text might quote a path, or another caller's data.
            return SplicewireError(
                f"A fault in the server ({type(error).__name__}). Please report it; --debug logs more."
            )
        if self.running:
            return BusyError("The server's memory is taken by other calls. Try again later.")
        return LimitError("This needs more memory than the server allows. Send less, or raise its --memory.")
