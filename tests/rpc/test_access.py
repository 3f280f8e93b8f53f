"""Who can reach a server. Nothing here binds or dials anything but loopback and Unix sockets."""

import socket
import stat
from pathlib import Path
from tempfile import TemporaryDirectory

import grpc
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

import splicewire
from benchmarks.services import serving
from splicewire import errors
from splicewire.cli.main import build_parser
from splicewire.rpc.access import Address
from splicewire.rpc.server import Server
from splicewire.rpc.servicer import Servicer


@pytest.fixture(scope="module")
def secrets(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    assert cli("serve", "--make-credentials", folder, "--host", "glasso") == 0
    return folder


@pytest.fixture(scope="module")
def guarded(secrets):
    files = {"--certificate-file": "server.pem", "--key-file": "server.key", "--token-file": "token"}
    with serving("glasso", *(f"{flag}={secrets / name}" for flag, name in files.items())) as served:
        yield served


@pytest.fixture
def never_binds(monkeypatch):
    monkeypatch.setattr(grpc.aio, "server", lambda **_: pytest.fail("A server was made."))


def test_the_default_is_loopback():
    assert Address.parse(build_parser("serve").parse_args(["serve"]).listen).local


@pytest.mark.parametrize("address", ["localhost:1", "127.0.0.1:0", "[::1]:80", "unix:a=b", "unix:///a"])
def test_local_addresses(address):
    assert Address.parse(address).local


@pytest.mark.parametrize("address", ["50051", ":50051", "host", "dns:///a:1", "a:99999", "127.0.0.1:1,a:1"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(errors.OptionError, match="HOST:PORT"):
        Address.parse(address)


@pytest.mark.parametrize("address", ["0.0.0.0:0", "[::]:0", "0:0", "localhost.example:0"])
@pytest.mark.parametrize(("identity", "token"), [(None, None), (None, "t" * 16), ((b"k", b"c"), None)])
def test_other_addresses_need_tls_and_a_token(never_binds, address, identity, token):
    with pytest.raises(errors.OptionError, match="other machines"):
        Server(address, Servicer(1, 1, token=token), [], identity)


def test_serve_refuses_before_it_binds(never_binds, cli, capsys, monkeypatch):
    monkeypatch.setenv("POLARS_MAX_THREADS", "2")  # so that what `serve` sets is undone
    assert cli("serve", "glasso", "--listen", "0.0.0.0:0") == 2
    assert "--make-credentials" in capsys.readouterr().err


def test_credentials_are_private_and_never_replaced(cli, secrets):
    token = (secrets / "token").read_text()
    assert {stat.S_IMODE((secrets / name).stat().st_mode) for name in ("token", "server.key")} == {0o600}
    assert cli("serve", "--make-credentials", secrets) == 1
    assert (secrets / "token").read_text() == token


def test_a_call_needs_the_token(guarded, secrets, monkeypatch):
    def fit():
        with splicewire.Client(guarded.address) as client:
            return client.graphical_lasso([[1.0]], 1.0).precision[0, 0]

    monkeypatch.setenv("SPLICEWIRE_CA_FILE", str(secrets / "ca.pem"))
    for wrong in ("", "x" * 64):
        monkeypatch.setenv("SPLICEWIRE_TOKEN", wrong)
        with pytest.raises(errors.AccessError):
            fit()
    monkeypatch.setenv("SPLICEWIRE_TOKEN", token := (secrets / "token").read_text().strip())
    assert fit() == pytest.approx(0.5)
    assert token not in guarded.log.read_text()


def test_a_command_takes_its_credentials_from_files(guarded, secrets, files, cli, tmp_path):
    words = ["network", "--psi", files / "psi.tsv", "--expression", files / "expression.tsv", "-o", tmp_path]
    words += ["--preset", "paper", "--server", guarded.address, "--ca-file", secrets / "ca.pem"]
    assert cli(*words) == 1
    assert cli(*words, "--token-file", secrets / "token") == 0


def test_health_needs_the_right_authority_but_no_token(guarded, secrets, cli, tmp_path):
    assert cli("serve", "--check", guarded.address, "--ca-file", secrets / "ca.pem") == 0
    assert cli("serve", "--check", guarded.address) == 75
    assert cli("serve", "--make-credentials", tmp_path) == 0
    assert cli("serve", "--check", guarded.address, "--ca-file", tmp_path / "ca.pem") == 75


def test_reflection_needs_the_token(guarded, secrets):
    authority = grpc.ssl_channel_credentials((secrets / "ca.pem").read_bytes())
    with grpc.secure_channel(guarded.address, authority, [("grpc.enable_http_proxy", 0)]) as channel:
        with pytest.raises(grpc.RpcError) as caught:
            ProtoReflectionDescriptorDatabase(channel).get_services()
        assert caught.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_a_weak_token_is_refused(monkeypatch, server):
    monkeypatch.setenv("SPLICEWIRE_TOKEN", "secret")
    with pytest.raises(errors.InputError, match="16 to 1,000"):
        splicewire.Client(server.address)


def test_a_socket_is_its_owners_alone_and_is_not_taken_over():
    with TemporaryDirectory(dir="/tmp") as folder, Server(f"unix:{folder}/s", Servicer(1, 1), []):
        assert Path(folder, "s").stat().st_mode & 0o077 == 0
        with pytest.raises(errors.InputError, match="Another server"):
            Server(f"unix:{folder}/s", Servicer(1, 1), [])


def test_a_port_is_not_shared(server):
    with pytest.raises(errors.InputError, match="Cannot listen"):
        Server(server.address, Servicer(1, 1), [])


def test_a_proxy_is_not_used_for_loopback(server, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("grpc_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_grpc_proxy", "unused.invalid")
        with splicewire.Client(server.address) as client:
            assert client.graphical_lasso([[1.0]], 1.0).edges == 0
