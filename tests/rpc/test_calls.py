"""What becomes of a call: its errors, its limits, and its cancellation."""

import logging
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from inspect import signature

import grpc
import numpy as np
import pytest
from polars.exceptions import PanicException
from scipy.sparse import csr_array

import splicewire
from benchmarks.services import LASSO
from splicewire import errors
from splicewire.model.solution import GlassoFit
from splicewire.rpc.services import METHODS
from splicewire.v1.glasso_pb2 import GraphicalLassoRequest

FIT = GlassoFit(csr_array(np.eye(1)), 0.0, 0, 1)


def until(condition):
    for _ in range(1000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It did not happen in ten seconds.")


def endless(progress, **_):
    for _ in range(3000):
        progress("Turning", 0.25)
        time.sleep(0.01)


def raising(error):
    def operation(**_):
        raise error

    return operation


def test_the_client_has_the_functions_signatures(client):
    for method in METHODS:
        assert signature(getattr(client, method.operation)) == signature(method.function)
    with pytest.raises(TypeError):
        client.graphical_lasso([[1]])


@pytest.mark.parametrize(
    "kind", [errors.InputError, errors.OptionError, errors.LimitError, errors.ConvergenceError]
)
def test_errors_keep_their_class_and_words(host, kind):
    client, _ = host(raising(kind('Row "é%试" is wrong.')))
    with pytest.raises(kind) as caught:
        client.graphical_lasso([[1]], 1)
    assert (type(caught.value), str(caught.value)) == (kind, 'Row "é%试" is wrong.')


def test_a_long_error_is_cut_to_fit_a_status(host):
    client, _ = host(raising(errors.InputError("试" * 50_000)))
    with pytest.raises(errors.InputError, match=r"^试{600,}$"):
        client.graphical_lasso([[1]], 1)


@pytest.mark.parametrize("kind", [KeyError, PanicException])
def test_a_fault_reveals_nothing_and_each_call_logs_one_line(host, caplog, kind):
    client, servicer = host(raising(kind("/secret/path")))
    with caplog.at_level(logging.INFO), pytest.raises(errors.SplicewireError, match=kind.__name__) as caught:
        client.graphical_lasso([[1]], 1)
    assert "secret" not in str(caught.value) and ".py" not in str(caught.value)
    assert [line.split()[:2] for line in caplog.messages] == [["GraphicalLasso", "INTERNAL"]]
    assert servicer.running == 0


def test_what_cannot_be_sent_is_the_callers_error(client):
    with pytest.raises(errors.InputError, match="must be a Study"):
        client.fit_network("psi.tsv")
    with pytest.raises(errors.InputError, match="penalty is missing"):
        client.graphical_lasso([[1]], None)


def test_progress_arrives_and_raising_from_it_stops_the_work(host):
    client, servicer = host(endless)

    def progress(stage, done):
        if (stage, done) == ("Turning", 0.25):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        client.graphical_lasso([[1]], 1, progress=progress)
    until(lambda: servicer.running == 0)


def test_a_deadline_stops_the_work(host):
    client, servicer = host(endless)
    client.deadline = 0.5
    with pytest.raises(errors.DeadlineError) as caught:
        client.graphical_lasso([[1]], 1)
    assert caught.value.exit_code == 75
    until(lambda: (servicer.running, servicer.finished) == (0, 1))


def test_a_full_server_says_busy_and_stays_healthy(host):
    release = threading.Event()
    client, servicer = host(lambda **_: release.wait(10) and FIT, jobs=2)
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(client.graphical_lasso, [[1]], 1) for _ in range(2)]
        until(lambda: servicer.running == 2)
        with pytest.raises(errors.BusyError):
            client.graphical_lasso(np.eye(2000), 1)
        client.check()
        release.set()
    assert [call.result().largest_block for call in calls] == [1, 1]
    assert client.graphical_lasso([[1]], 1).largest_block == 1


def test_hanging_up_frees_no_place_until_the_work_has_stopped(host):
    release = threading.Event()
    client, servicer = host(lambda **_: release.wait(10) and FIT, jobs=1)
    client.deadline = 0.5
    with pytest.raises(errors.DeadlineError):
        client.graphical_lasso([[1]], 1)
    with pytest.raises(errors.BusyError):
        client.graphical_lasso([[1]], 1)
    release.set()
    until(lambda: servicer.running == 0)


@pytest.mark.parametrize("stalls_in", ["upload", "download"])
def test_a_stalled_client_loses_its_place(host, stalls_in):
    large = GlassoFit(csr_array(np.ones((1500, 1500))), 0.0, 0, 1)
    client, servicer = host(lambda **_: large, patience=0.3)
    requests = queue.Queue()
    requests.put(GraphicalLassoRequest(covariance={}, uniform_penalty=1).SerializeToString())
    if stalls_in == "download":
        requests.put(None)
    options = [("grpc.enable_http_proxy", 0), ("grpc.http2.bdp_probe", 0)]
    with grpc.insecure_channel(client.address, options) as channel:
        call = channel.stream_stream(LASSO)(iter(requests.get, None), timeout=10)
        until(lambda: servicer.finished == 1)
        with pytest.raises(grpc.RpcError, match=r"nothing for 0\.3 seconds"):
            list(call)
        requests.put(None)


@pytest.mark.parametrize(("asked", "given"), [(None, 3), (0, 3), (2, 2), (1000, 3)])
def test_the_solver_gets_no_more_threads_than_the_limit(host, asked, given):
    client, _ = host(lambda threads, **_: GlassoFit(FIT.precision, 0.0, threads, 1), threads=3)
    assert client.graphical_lasso([[1]], 1, threads=asked).sweeps == given


@pytest.mark.parametrize("asked", [None, {}, {"threads": 1000}])
def test_options_get_no_more_threads_than_the_limit(host, simulated, asked):
    def operation(options, **_):
        raise errors.InputError(f"{options.threads} threads")

    client, _ = host(operation, "fit_network", threads=3)
    with pytest.raises(errors.InputError, match=r"^3 threads"):
        client.fit_network(simulated.study(), None if asked is None else splicewire.NetworkOptions(**asked))


def test_an_oversized_request_is_refused_before_it_is_sent(host):
    client, _ = host(request_bytes=1e6)
    with pytest.raises(errors.LimitError, match="--request-limit"):
        client.graphical_lasso(np.broadcast_to(0.0, (10**6, 10**6)), 1)


def test_work_is_stopped_where_memory_runs_short(host):
    client, _ = host(endless, memory_bytes=10**6)
    with pytest.raises(errors.LimitError, match="--memory"):
        client.graphical_lasso([[1]], 1)
