"""The errors that users can meet, each with its exit code and its gRPC status."""

from collections.abc import Iterable


class SplicewireError(Exception):
    """An expected failure. Its message is for the user, and is shown without a traceback."""

    exit_code = 1
    status = "INTERNAL"


class InputError(SplicewireError, ValueError):
    """The data cannot be used as they are."""

    status = "INVALID_ARGUMENT"


class OptionError(InputError):
    """An option is out of range, or does not go with another."""

    exit_code = 2


class LimitError(InputError):
    """The input is larger than a stated limit."""

    status = "OUT_OF_RANGE"


class ConvergenceError(SplicewireError):
    """A fit broke down or did not reach its tolerance."""

    status = "FAILED_PRECONDITION"


class AccessError(SplicewireError):
    """The server refused the token."""

    status = "UNAUTHENTICATED"


class UnavailableError(SplicewireError):
    """The server cannot be reached, or went away. Trying again may work."""

    exit_code = 75
    status = "UNAVAILABLE"


class BusyError(UnavailableError):
    """The server is doing all the work that it may."""

    status = "RESOURCE_EXHAUSTED"


class DeadlineError(UnavailableError):
    """The call did not end within its deadline."""

    status = "DEADLINE_EXCEEDED"


class CancelledError(SplicewireError):
    """The caller no longer wants the result."""

    exit_code = 130
    status = "CANCELLED"


def quoted(names: Iterable[object], most: int = 3) -> str:
    """The first few names, for a message: `"a", "b", "c" and 7 more`."""
    listed = list(names)
    shown = ", ".join(f'"{str(name)[:80]}"' for name in listed[:most])
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most:,} more"
