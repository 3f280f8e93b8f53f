"""Command-line arguments that several commands share, and those derived from options classes."""

import argparse
import typing
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from splicewire.options.base import Options, flag, unwrap

AnyOptions = TypeVar("AnyOptions", bound=Options)


def add_output(parser: argparse.ArgumentParser, default: str = "results") -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path(default),
        metavar="DIR",
        help=f"folder to write (default: {default})",
    )


def add_server(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--server",
        action="append",
        default=[],
        metavar="[SERVICE=]ADDRESS",
        help="compute on this server, or on a private one if ADDRESS is 'embedded'; may be repeated",
    )
    add_file(parser, "--token-file", "with --server: holds its token (or SPLICEWIRE_TOKEN_FILE)")
    add_file(parser, "--ca-file", "with --server: the authority of its certificate (or SPLICEWIRE_CA_FILE)")
    parser.add_argument(
        "--deadline", type=positive, metavar="SECONDS", help="with --server: the time that each call may take"
    )


def positive(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 10**9):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 999,999,999")
    return int(text)


def add_file(parser: argparse.ArgumentParser, name: str, help: str, **more: Any) -> None:
    parser.add_argument(name, **{"type": Path, "metavar": "FILE", "help": help, **more})


def add_options(parser: argparse.ArgumentParser, *kinds: type[Options]) -> None:
    """One flag for each field. Fields of the same name in several classes share it."""
    group = parser.add_argument_group("settings")
    for item in {item.name: item for kind in reversed(kinds) for item in fields(kind)}.values():
        kind, _, repeated = unwrap(item.type)
        settings: dict[str, Any] = {"type": kind, "metavar": {int: "N", float: "X"}.get(kind, "TEXT")}
        if kind is bool:
            settings = {"action": argparse.BooleanOptionalAction}
        elif choices := typing.get_args(kind):
            settings = {"choices": choices, "type": str.lower}
        if repeated:
            settings |= {"nargs": "+", "action": "extend"}
        shown = " ".join(map(str, item.default)) if isinstance(item.default, tuple) else item.default
        help = item.metadata["help"] + ("" if shown in (None, "") else f" (default: {shown})")
        group.add_argument(flag(item.name), default=None, help=help.replace("%", "%%"), **settings)


def options_from(arguments: argparse.Namespace, kind: type[AnyOptions], **defaults: Any) -> AnyOptions:
    given = {item.name: getattr(arguments, item.name, None) for item in fields(kind)}
    return kind(**{**defaults, **{name: value for name, value in given.items() if value is not None}})
