"""A matrix against a bare socket, the cost of `--server embedded`, cancellation, and a minute of crowding.

    python -m benchmarks.services [--full | crossing | embedding | cancelling | crowding]

Cancellation is timed only if named, or with `--full`.
All traffic goes to servers that this script starts, on loopback or a Unix socket.
"""

import multiprocessing
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import grpc
import numpy as np

import splicewire
from benchmarks.harness import SPLICEWIRE, measure, show, timed
from benchmarks.network import PAPER_SIZE
from splicewire.errors import BusyError, DeadlineError, InputError
from splicewire.options.simulate import SimulateOptions
from splicewire.simulate.influence import simulate_linear
from splicewire.simulate.study import simulate_study
from splicewire.simulate.targets import simulate_targets
from splicewire.v1.glasso_pb2 import GraphicalLassoRequest

LASSO = "/splicewire.v1.GlassoService/GraphicalLasso"
SPAWN = multiprocessing.get_context("spawn")  # gRPC does not survive a fork


class Served(NamedTuple):
    address: str
    process: subprocess.Popen
    log: Path

    def megabytes(self) -> float:
        return (
            int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1e3
        )


@contextmanager
def serving(*words, listen="127.0.0.1:0"):
    """`splicewire serve` in a process of its own."""
    with tempfile.NamedTemporaryFile() as file:
        log, command = Path(file.name), [SPLICEWIRE, "serve", *map(str, words), "--listen", listen]
        with subprocess.Popen(command, stderr=file) as process:
            try:
                while not (found := re.search(r"Serving .* on (.+)\n", log.read_text())):
                    if process.poll() is not None:
                        raise RuntimeError(log.read_text())
                    time.sleep(0.02)
                yield Served(found[1], process, log)
            finally:
                process.kill()


def covariance(nodes, seed=0):
    random = np.random.default_rng(seed)
    return np.corrcoef(random.normal(size=(nodes, 40)) + random.normal(size=(10, 40))[np.arange(nodes) % 10])


def _receive_plainly(listener, size):
    while True:
        with listener.accept()[0] as peer:
            peer.recv_into(np.empty(size, np.uint8).data, size, socket.MSG_WAITALL)
            peer.sendall(b"!")


def _crossing(name, family, place, listen, matrix, repeats):
    """Both receivers are other processes, and fill a new array. They take turns; the best times count."""

    def plainly():
        with socket.socket(family) as peer:
            peer.connect(listener.getsockname())
            peer.sendall(matrix.data)
            peer.recv(1)

    def by_service():
        try:
            client.graphical_lasso(matrix, 0.5)
        except InputError as error:  # the solver refuses it at a glance, which leaves only the crossing
            assert "square" in str(error), error

    with (
        socket.create_server(place, family=family) as listener,
        serving("glasso", listen=listen) as server,
        splicewire.Client(server.address) as client,
    ):
        receiver = SPAWN.Process(target=_receive_plainly, args=(listener, matrix.nbytes), daemon=True)
        receiver.start()
        times = [(timed(plainly)[0], timed(by_service)[0]) for _ in range(repeats)]
        receiver.kill()
    bare, ours = matrix.nbytes / 1e6 / np.min(times, axis=0)
    return name, float(ours), float(bare), float(ours / bare)


def crossing(folder, repeats=10):
    matrix = np.random.default_rng(0).random((62_500, 1_000))
    yield _crossing("loopback TCP", socket.AF_INET, ("127.0.0.1", 0), "127.0.0.1:0", matrix, repeats)
    yield _crossing("Unix socket", socket.AF_UNIX, f"{folder}/bare", f"unix:{folder}/grpc", matrix, repeats)


def embedding(folder, repeats=5):
    """A study of the paper's size. The two ways take turns, and the median of each counts."""
    measure(SPLICEWIRE, "simulate", *PAPER_SIZE, "-o", folder / "in")
    files = {"psi": "psi.tsv", "expression": "expression.tsv", "regulators": "regulators.txt"}
    study = [word for flag, name in files.items() for word in (f"--{flag}", folder / "in" / name)]
    for name, words in [
        ("network --preset paper", ["network", *study, "--preset", "paper"]),
        ("network", ["network", *study]),
        ("graph", ["graph", "--network", folder / "out"]),
        ("validate", ["validate", "--network", folder / "out", "--knockdowns", folder / "in/knockdowns.tsv"]),
    ]:
        command = [SPLICEWIRE, *words, "-o", folder / "out"]
        ways = [command, [*command, "--server", "embedded"]]
        times = [[measure(*way).seconds for way in ways] for _ in range(repeats)]
        local, embedded = map(statistics.median, zip(*times, strict=True))
        yield name, local, embedded, f"{embedded / local - 1:.0%}"


def cancelling():
    """Each call is given up at several moments. With one job, the next is taken once it has stopped."""

    def stopping_seconds():
        start = time.perf_counter()
        while True:
            with suppress(BusyError):
                probe.graphical_lasso([[1.0]], 1.0)
                return time.perf_counter() - start
            time.sleep(0.01)

    def calls(events):
        study = simulate_study(SimulateOptions(events=events, regulators=250, samples=60))
        network = splicewire.fit_network(study.study())
        yield "fit_network", study.study()
        yield "analyse_graph", network
        yield "validate", network, study.knockdowns
        yield "find_targets", simulate_targets(events).evidence()
        yield "infer_influence", simulate_linear(events // 25).courses
        yield "graphical_lasso", covariance(events // 2), 0.2

    with (
        serving("--jobs=1") as server,
        splicewire.Client(server.address) as client,
        splicewire.Client(server.address) as probe,
    ):
        for name, *inputs in calls(200):  # loads the compiled code
            getattr(client, name)(*inputs)
        for name, *inputs in calls(5000):
            waits = []
            for client.deadline in (0.1, 0.3, 0.6, 1.2, 2.4):
                with suppress(DeadlineError):
                    getattr(client, name)(*inputs)
                    break
                waits.append(stopping_seconds())
            yield name, len(waits), max(waits, default="")


BAD_REQUESTS = {
    "not protobuf": b"\xff" * 1000,
    "too few bytes": {"row_count": 1000, "column_count": 1000, "chunks": [bytes(1 << 20)]},
    "too many bytes": {"row_count": 2, "column_count": 2, "chunks": [bytes(1 << 20)]},
    "oversized": {"row_count": 10**6, "column_count": 10**6, "chunks": [bytes(8)]},
}

# Sends 40 MB of a 72 MB matrix, says so, and waits to be killed.
_DOOMED = f"""
import sys, time, grpc
from splicewire.v1.glasso_pb2 import GraphicalLassoRequest as Request
def upload():
    piece = Request(covariance=dict(row_count=3000, column_count=3000, chunks=[bytes(10**6)]))
    yield from [piece.SerializeToString()] * 40
    print(flush=True)
    time.sleep(30)
channel = grpc.insecure_channel(sys.argv[1], [("grpc.enable_http_proxy", 0)])
for _ in range(100):
    if channel.stream_stream({LASSO!r})(upload()).code().name != "RESOURCE_EXHAUSTED":
        break
    time.sleep(0.05)
"""


def crowd(server, seconds):
    """32 clients, each on its own connection: 24 good, 6 with bad matrices, and 2 that are killed mid-upload.

    Returns a count of each outcome, and the slowest answer to a health check.
    """
    problems = [covariance(300 + 20 * seed, seed) for seed in range(6)]
    answers = [splicewire.graphical_lasso(problem, 0.6).precision for problem in problems]
    over = threading.Event()

    def good(number):
        with splicewire.Client(server.address) as client:
            while not over.wait(0.1):
                try:
                    fit = client.graphical_lasso(problems[number % 6], 0.6)
                    yield "good: " + ("WRONG" if (fit.precision != answers[number % 6]).nnz else "right")
                except BusyError:
                    yield "good: busy"

    def bad(number):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        with grpc.insecure_channel(server.address, options) as channel:
            while not over.wait(0.1):
                for request in BAD_REQUESTS.values():
                    if isinstance(request, dict):
                        request = GraphicalLassoRequest(
                            covariance=request, uniform_penalty=1
                        ).SerializeToString()
                    yield f"bad: {channel.stream_stream(LASSO)(iter([request]), timeout=30).code().name}"

    def doomed(number):
        while not over.is_set():
            with subprocess.Popen(
                [sys.executable, "-c", _DOOMED, server.address], stdout=subprocess.PIPE
            ) as client:
                if client.stdout.readline():
                    yield "killed mid-upload"
                client.kill()

    roles = [good] * 24 + [bad] * 6 + [doomed] * 2
    slowest, end = 0.0, time.monotonic() + seconds
    with ThreadPoolExecutor(len(roles)) as pool, splicewire.Client(server.address) as probe:
        tallies = [pool.submit(Counter, role(number)) for number, role in enumerate(roles)]
        try:
            while time.monotonic() < end:
                slowest = max(slowest, timed(probe.check)[0])
                time.sleep(0.1)
        finally:
            over.set()
    return sum((tally.result() for tally in tallies), Counter()), slowest


def warm(server):
    """The server's memory once it has loaded the solver, and come to rest."""
    with splicewire.Client(server.address) as client:
        client.graphical_lasso(covariance(400), 0.6)
    time.sleep(2.5)
    return server.megabytes()


def crowding(seconds=60):
    with serving("glasso") as server:
        before = warm(server)
        outcomes, slowest = crowd(server, seconds)
        time.sleep(3)
        yield from sorted(outcomes.items())
        yield "slowest health check, s", slowest
        yield "memory before, MB", before
        yield "memory after, MB", server.megabytes()


def main(parts):
    with tempfile.TemporaryDirectory() as folder:
        if "crossing" in parts:
            show(["500 MB over", "service, MB/s", "bare socket, MB/s", "ratio"], crossing(Path(folder)))
        if "embedding" in parts:
            show(["command", "local, s", "embedded, s", "added"], embedding(Path(folder)))
        if "cancelling" in parts:
            show(["operation", "cancellations", "longest time to stop, s"], cancelling())
        if "crowding" in parts:
            show(["32 clients for a minute", ""], crowding())


if __name__ == "__main__":
    usual = ["crossing", "embedding", "crowding"]
    main([*usual, "cancelling"] if "--full" in sys.argv else sys.argv[1:] or usual)
