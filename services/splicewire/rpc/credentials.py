"""What a server needs to listen beyond its own machine: a private authority, a certificate and a token."""

import ipaddress
import os
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from splicewire.errors import InputError, OptionError, quoted

VALID_DAYS = 825  # the longest that Apple's systems accept


def make_credentials(folder: Path, hosts: Sequence[str] = ()) -> None:
    """Write ca.pem, server.pem, server.key and token. The authority's key is dropped, and signs no more."""
    authority, server = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    names = [_name(host) for host in dict.fromkeys([*hosts, "localhost", "127.0.0.1", "::1"])]
    issuer = f"splicewire authority {secrets.token_hex(4)}"

    def signed(subject: str, key: ec.EllipticCurvePrivateKey, *extensions: x509.ExtensionType) -> bytes:
        now = datetime.now(UTC)
        draft = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string(f"CN={issuer}"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={subject}"),
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - timedelta(days=1),  # clocks differ
            not_valid_after=now + timedelta(days=VALID_DAYS - 1),
        ).add_extension(x509.BasicConstraints(ca=key is authority, path_length=None), critical=True)
        for extension in extensions:
            draft = draft.add_extension(extension, critical=False)
        return draft.sign(authority, hashes.SHA256()).public_bytes(Encoding.PEM)

    usage = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH])
    files = {
        "ca.pem": (signed(issuer, authority), 0o644),
        "server.pem": (signed("splicewire", server, x509.SubjectAlternativeName(names), usage), 0o644),
        "server.key": (server.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()), 0o600),
        "token": (secrets.token_hex(32).encode() + b"\n", 0o600),
    }
    if present := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {quoted(present, 4)}. Remove them, or name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, (content, mode) in files.items():
        with os.fdopen(os.open(folder / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)


def _name(host: str) -> x509.GeneralName:
    if not host.isascii():
        raise OptionError(f'--host is "{host}", but a certificate takes ASCII names only.')
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
