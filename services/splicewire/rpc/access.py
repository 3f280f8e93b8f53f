"""Addresses, tokens and certificates. Secrets come from files or the environment, never from arguments."""

import ipaddress
import os
import re
from dataclasses import dataclass
from pathlib import Path

from splicewire.errors import InputError, OptionError

DEFAULT_ADDRESS = "127.0.0.1:50051"
MIN_TOKEN_LENGTH = 16


@dataclass(frozen=True)
class Address:
    """A host and a port, or the path of a Unix socket."""

    host: str = ""
    port: int = 0
    socket: str = ""

    @classmethod
    def parse(cls, text: str) -> "Address":
        if found := re.fullmatch(r"unix:(?://)?(.+)", text):
            return cls(socket=found[1])
        found = re.fullmatch(r"([\w.-]+|\[[\da-fA-F:.]+\]):(\d{1,5})", text, re.ASCII)
        if not found or int(found[2]) > 65535:
            raise OptionError(f'"{text}" is not an address. Write HOST:PORT or unix:PATH.')
        return cls(found[1], int(found[2]))

    def __str__(self) -> str:
        return f"unix:{self.socket}" if self.socket else f"{self.host}:{self.port}"

    @property
    def local(self) -> bool:
        """Whether traffic to it stays on this machine. No name is trusted to do so but `localhost`."""
        try:
            return ipaddress.ip_address(self.host.strip("[]")).is_loopback
        except ValueError:
            return bool(self.socket) or self.host.lower() == "localhost"


def read_setting(path: Path | str | None, variable: str) -> bytes | None:
    """The content of the file given, or else of the one that the environment variable names."""
    path = path or os.environ.get(variable)
    return Path(path).read_bytes() if path else None


def read_token(path: Path | str | None) -> str | None:
    content = read_setting(path, "SPLICEWIRE_TOKEN_FILE")
    if content is None and not (content := os.fsencode(os.environ.get("SPLICEWIRE_TOKEN", ""))):
        return None
    if not re.fullmatch(rb"[!-~]{%d,1000}" % MIN_TOKEN_LENGTH, content.strip()):
        raise InputError(
            f"A token must be {MIN_TOKEN_LENGTH} to 1,000 ASCII characters without a space. "
            "`splicewire serve --make-credentials DIR` makes one."
        )
    return content.strip().decode()
