"""What both ends of a call agree on: sizes, the types of cells, and how an error travels."""

from typing import Any

import grpc
import numpy as np
import polars as pl

from splicewire import errors
from splicewire.v1 import matrix_pb2

CHUNK_BYTES = 1 << 20
MAX_MESSAGE_BYTES = 16 << 20

ELEMENT_TYPES: dict[int, np.dtype] = {
    matrix_pb2.ELEMENT_TYPE_FLOAT64: np.dtype("<f8"),
    matrix_pb2.ELEMENT_TYPE_FLOAT32: np.dtype("<f4"),
    matrix_pb2.ELEMENT_TYPE_INT64: np.dtype("<i8"),
    matrix_pb2.ELEMENT_TYPE_INT32: np.dtype("<i4"),
    matrix_pb2.ELEMENT_TYPE_BOOL: np.dtype("?"),
}
# The list of a Column that holds each type, and the type in a data frame.
COLUMN_TYPES = {
    matrix_pb2.COLUMN_TYPE_TEXTS: ("texts", pl.String),
    matrix_pb2.COLUMN_TYPE_INTEGERS: ("integers", pl.Int64),
    matrix_pb2.COLUMN_TYPE_NUMBERS: ("numbers", pl.Float64),
    matrix_pb2.COLUMN_TYPE_FLAGS: ("flags", pl.Boolean),
}

CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # A peer that vanishes without closing its connection is noticed within a minute.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
)

# Several errors share a status, so a trailer names the class.
_ERROR_KEY = "splicewire-error"
# A status travels as metadata, which is limited to 8 KB after each byte outside ASCII has become three.
_MAX_DETAILS_BYTES = 2000
_BY_STATUS = {kind.status: kind for kind in (errors.AccessError, errors.BusyError, errors.DeadlineError)}


def to_status(error: errors.SplicewireError) -> tuple[grpc.StatusCode, str, tuple[tuple[str, str]]]:
    """The code, details and trailers with which a server ends a failed call."""
    details = str(error).encode(errors="replace")[:_MAX_DETAILS_BYTES].decode(errors="ignore")
    kind = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
    return grpc.StatusCode[error.status], details, ((_ERROR_KEY, kind.__name__),)


def from_status(failure: grpc.RpcError, address: str, service: str) -> errors.SplicewireError:
    """The error that the operation raised, or else the one that says what became of the call."""
    status, details = failure.code().name, failure.details()
    trailers: Any = failure.trailing_metadata() or ()
    kind = getattr(errors, dict(trailers).get(_ERROR_KEY, ""), None)
    if isinstance(kind, type) and issubclass(kind, errors.SplicewireError):
        return kind(details)
    if status == "UNIMPLEMENTED":
        return errors.InputError(f"The server at {address} does not host the {service} service.")
    if status == "UNAVAILABLE" and "handshake" in str(details).lower():
        return errors.UnavailableError(
            f"No TLS connection to {address}. Does it use TLS, with a certificate for that name "
            f"from the authority in --ca-file or SPLICEWIRE_CA_FILE? ({details})"
        )
    # A call that we cancel ourselves never gets here, so CANCELLED means that the server stopped.
    if status in ("UNAVAILABLE", "CANCELLED"):
        return errors.UnavailableError(
            f"The server at {address} cannot be reached, or went away ({details})."
        )
    return _BY_STATUS.get(status, errors.SplicewireError)(f"The call to {address} failed: {details}.")
