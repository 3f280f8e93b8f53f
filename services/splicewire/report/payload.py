"""Blocks as the JSON that the page's scripts read."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import polars as pl

from splicewire.report.blocks import Table

_DIGITS = 4
_SHARED_FROM = 12


def as_json(value: Any) -> str:
    """Fit for a script element. A long tuple of names, such as the samples, is written only once."""
    shared: dict[tuple[str, ...], int] = {}
    content = _plain(value, shared)
    text = json.dumps({"content": content, "shared": list(shared)}, separators=(",", ":"), allow_nan=False)
    return text.replace("<", "\\u003c")


def _plain(value: Any, shared: dict[tuple[str, ...], int]) -> Any:
    match value:
        case float():
            return float(f"{value:.{_DIGITS + 2}g}") if math.isfinite(value) else None
        case str() | int() | None:
            return value
        case np.generic():
            return _plain(value.item(), shared)
        case np.ndarray():
            return _column(pl.Series(value)) if value.ndim == 1 else _plain(list(value), shared)
        case pl.Series():
            return _column(value)
        case pl.DataFrame():
            return [{"name": column.name, "values": _column(column)} for column in value]
        case Mapping():
            return {str(key): _plain(one, shared) for key, one in value.items()}
        case tuple() if len(value) >= _SHARED_FROM and all(isinstance(one, str) for one in value):
            return {"$shared": shared.setdefault(value, len(shared))}
    if not is_dataclass(value):
        return [_plain(one, shared) for one in value]
    parts = {item.name: getattr(value, item.name) for item in fields(value)}
    if isinstance(value, Table):
        parts |= {"rows": value.rows.head(value.most), "total": value.rows.height}
    if "options" in parts:  # a script would put names that look like numbers in another order
        parts["options"] = list(parts["options"].items())
    return {"block": type(value).__name__, **_plain(parts, shared)}


def _column(values: pl.Series) -> list[Any]:
    if not values.dtype.is_float():
        return values.to_list()
    return [
        float(f"{one:.{_DIGITS}g}" if abs(one) < 1000 else round(one)) if math.isfinite(one) else None
        for one in values.cast(pl.Float64).to_numpy().tolist()
    ]
