"""What every operation's result has in common, which lets one writer and one codec serve them all."""

from dataclasses import dataclass, field, fields
from typing import Any

import polars as pl


def stored(name: str, *, rows: str = "") -> Any:
    """A result's field that is saved as the file `name`. `rows` heads the first column of a matrix."""
    return field(metadata={"file": name, "rows": rows})


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """Each field of a subclass is `stored`, and is a data frame or a Matrix, or one of those or None.

    `summary` holds plain JSON values: counts, what was dropped and why, and under "notes" a list of
    sentences that the user should read.
    """

    summary: dict[str, Any]

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and all(
            _same(getattr(self, item.name), getattr(other, item.name)) for item in fields(self)
        )


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, pl.DataFrame):
        return isinstance(second, pl.DataFrame) and first.equals(second)
    return bool(first == second)
