"""`splicewire serve`: host the services until told to stop."""

import argparse
import logging
import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from splicewire.cli.arguments import add_file, positive
from splicewire.errors import OptionError
from splicewire.rpc.access import DEFAULT_ADDRESS, read_setting, read_token
from splicewire.rpc.memory import limit_memory, release_memory, use_one_heap
from splicewire.rpc.services import METHODS, SERVICES, service_named
from splicewire.work import usable_threads

if TYPE_CHECKING:
    from splicewire.rpc.servicer import Servicer

MIN_MEMORY = 1000  # MB; the libraries and their threads take about half of that


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "services", nargs="*", metavar="SERVICE", help=f"{', '.join(SERVICES)} (default: all)"
    )
    parser.add_argument(
        "--listen",
        default=DEFAULT_ADDRESS,
        metavar="ADDRESS",
        help=f"HOST:PORT or unix:PATH; all but loopback need TLS and a token (default: {DEFAULT_ADDRESS})",
    )
    add_file(parser, "--certificate-file", "the server's certificate chain (or SPLICEWIRE_CERTIFICATE_FILE)")
    add_file(parser, "--key-file", "its private key (or SPLICEWIRE_KEY_FILE)")
    add_file(parser, "--token-file", "the token that callers must present (or SPLICEWIRE_TOKEN_FILE)")

    limits = parser.add_argument_group("limits")
    for name, unit, default, help in [
        ("--jobs", "N", 4, "calls at once; more are refused as busy (default: 4)"),
        ("--threads", "N", None, "threads for each call (default: all that are allowed)"),
        ("--request-limit", "MB", 2000, "size of one request in memory (default: 2000)"),
        ("--memory", "MB", None, "memory of the whole server (default: the machine's)"),
        ("--grace", "SECONDS", 25, "time for running calls to end after SIGTERM (default: 25)"),
    ]:
        limits.add_argument(name, type=positive, default=default, metavar=unit, help=help)

    instead = parser.add_argument_group("in place of serving")
    instead.add_argument("--check", metavar="ADDRESS", help="exit 0 if that server is healthy, and else 75")
    add_file(parser, "--ca-file", "with --check: the authority of its certificate (or SPLICEWIRE_CA_FILE)")
    instead.add_argument(
        "--make-credentials", type=Path, metavar="DIR", help="write ca.pem, server.pem, server.key and token"
    )
    instead.add_argument(
        "--host",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="with --make-credentials: the server's names and addresses, besides localhost",
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.make_credentials:
        from splicewire.rpc.credentials import make_credentials

        make_credentials(arguments.make_credentials, arguments.host)
        print(f"Credentials are in {arguments.make_credentials}", file=sys.stderr)
    elif arguments.check:
        from splicewire.rpc.client import Client

        with Client(arguments.check, ca_file=arguments.ca_file) as client:
            client.check()
    else:
        _serve(arguments)


def _serve(arguments: argparse.Namespace) -> None:
    services = [service_named(word) for word in arguments.services] or SERVICES
    key = read_setting(arguments.key_file, "SPLICEWIRE_KEY_FILE")
    certificate = read_setting(arguments.certificate_file, "SPLICEWIRE_CERTIFICATE_FILE")
    if bool(key) != bool(certificate):
        raise OptionError("TLS needs both --certificate-file and --key-file.")
    memory = arguments.memory or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 10**6
    if arguments.memory and memory < MIN_MEMORY:
        raise OptionError(f"--memory is {memory}, but must be at least {MIN_MEMORY}.")
    threads = usable_threads(arguments.threads)
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    use_one_heap()

    from splicewire.rpc.server import Server
    from splicewire.rpc.servicer import Servicer, log

    methods = [method for method in METHODS if method.service in services]
    for method in methods:
        _ = method.function  # loaded now, so that a healthy server is a ready one
    servicer = Servicer(
        arguments.jobs, arguments.request_limit * 1e6, threads, token=read_token(arguments.token_file)
    )
    identity = (key, certificate) if key and certificate else None
    with Server(arguments.listen, servicer, methods, identity, discoverable=True) as server:
        servicer.memory_bytes = limit_memory(memory * 10**6)
        logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S%z")
        log.setLevel(logging.DEBUG if arguments.debug else logging.INFO)
        try:
            log.info("Serving %s on %s", ", ".join(services), server.address)
            _tidy_for_ever(servicer)
        except KeyboardInterrupt:  # or SIGTERM. A second one cuts the grace short.
            log.info("Stopping; calls running: %d", servicer.running)
            server.stop(arguments.grace)


def _tidy_for_ever(servicer: "Servicer") -> None:
    tidied = 0
    while True:
        earlier = servicer.finished
        time.sleep(1)
        if servicer.finished == earlier > tidied and not servicer.running:  # a whole second without a call
            tidied = servicer.finished
            release_memory()
