"""The way that options are declared. The command line and the range checks are derived from it."""

import math
import numbers
import types
import typing
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from splicewire.errors import OptionError

Preset = Literal["default", "paper"]


def option(default: Any, help: str, *, low: float = -math.inf, high: float = math.inf) -> Any:
    """A field of an options class. `low` and `high` bound a number, or each number of a tuple."""
    return field(default=default, metadata={"help": help, "low": low, "high": high})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def unwrap(hint: Any) -> tuple[Any, bool, bool]:
    """An option's type as (type of one value, whether it may be None, whether it is a tuple)."""
    optional = typing.get_origin(hint) in (typing.Union, types.UnionType)
    if optional:
        hint = typing.get_args(hint)[0]
    repeated = typing.get_origin(hint) is tuple
    return (typing.get_args(hint)[0] if repeated else hint), optional, repeated


@dataclass(frozen=True, kw_only=True)
class Options:
    """A field is a bool, int, float, str or Literal; a tuple of one of those; or one of those or None."""

    seed: int = option(0, "seed of every random choice", low=0, high=2**31 - 1)
    threads: int | None = option(None, "threads to use; all that are allowed if unset", low=1, high=1024)

    def __post_init__(self) -> None:
        for item in fields(self):
            kind, optional, repeated = unwrap(item.type)
            value = getattr(self, item.name)
            if value is None and optional:
                continue
            given = value if repeated and isinstance(value, list | tuple) else [value]
            values = tuple(_checked(item.name, one, kind, item.metadata) for one in given)
            object.__setattr__(self, item.name, values if repeated else values[0])


def _checked(name: str, value: Any, kind: Any, bounds: typing.Mapping[str, Any]) -> Any:
    if choices := typing.get_args(kind):
        if value not in choices:
            raise OptionError(f"{flag(name)} is {value!r}; choose from {', '.join(choices)}.")
        return value
    if not isinstance(value, {int: numbers.Integral, float: numbers.Real}.get(kind, kind)):
        raise OptionError(f"{flag(name)} is {value!r}, but must be of type {kind.__name__}.")
    low, high = bounds["low"], bounds["high"]
    if kind in (int, float) and not (math.isfinite(value) and low <= value <= high):
        span = f"be at least {low}" if high == math.inf else f"lie between {low} and {high}"
        raise OptionError(f"{flag(name)} is {value}, but must {span}.")
    return kind(value)
