"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

MISSING = ["na", "n/a", "#n/a", "nan", "-nan", "null", "none", ".", "-", "#div/0!"]
_GROUPED_BY_POINTS = re.compile(r"[1-9]\d{0,2}(\.\d{3})*")
_NUMBER = re.compile(r"[-+\u2212]?(?:[.,]?\d[\d.,\s'\u2019]*(?:[eE][-+]?\d+)?\s?%?|[Ii]nf)")


class UnreadableNumberError(ValueError):
    def __init__(self, cells: pl.Series, wrong: pl.Series, problem: str) -> None:
        self.place = wrong.fill_null(False).arg_max() or 0
        super().__init__(f'"{cells[self.place][:40]}" {problem}')


def looks_numeric(cells: Iterable[str | None], *, missing: bool = False) -> bool:
    """Whether at least half of the values are numbers. `missing` is the answer where there are none."""
    numeric = [bool(_NUMBER.fullmatch(cell)) for cell in cells if cell and cell.lower() not in MISSING]
    return 2 * sum(numeric) >= len(numeric) if numeric else missing


def parse_numbers(cells: pl.Series) -> np.ndarray:
    """Floats, NaN where missing. All the cells together decide whether a comma is a decimal mark."""
    if points_may_group(cells.gather_every(len(cells) // 2000 + 1).to_list()):
        problem = "could have a decimal point or a thousands separator. Save the numbers without separators."
        raise UnreadableNumberError(cells, cells.str.contains(".", literal=True), problem)
    values = cells.cast(pl.Float64, strict=False)
    odd = cells.filter(values.is_null()).drop_nulls().unique()
    if odd.str.to_lowercase().is_in(MISSING).all():
        return values.to_numpy()
    text = cells.str.replace_all(r"[\s'\u2019]", "").str.replace("\u2212", "-", literal=True)
    if odd.str.contains(",", literal=True).any():
        text = _with_decimal_points(cells, text)
    values = text.str.replace("%$", "e-2").cast(pl.Float64, strict=False)
    wrong = values.is_null() & ~cells.str.to_lowercase().is_in(MISSING)
    if wrong.any():
        raise UnreadableNumberError(cells, wrong, "is not a number. Write NA for a missing value.")
    return values.to_numpy()


def points_may_group(cells: Sequence[str | None]) -> bool:
    """Whether these look like counts with points between thousands: 847 beside 2.523, and never 0.5."""
    numbers = [cell for cell in cells if cell and cell != "0" and cell.lower() not in MISSING]
    if len(numbers) < 12 or not all(map(_GROUPED_BY_POINTS.fullmatch, numbers)):
        return False
    is_mixed = 0 < sum("." in number for number in numbers) < 0.95 * len(numbers)
    return is_mixed and any(len(number) == 3 for number in numbers)


def _with_decimal_points(cells: pl.Series, text: pl.Series) -> pl.Series:
    def cannot_group(mark: str, other: str) -> pl.Series:
        grouped = rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d+)?$"
        return text.str.contains(rf"[{mark}]\d") & ~text.str.contains(grouped)

    decimal_comma, decimal_point = cannot_group(",", "."), cannot_group(".", ",")
    if decimal_comma.any() and decimal_point.any():
        if (decimal_comma ^ decimal_point).equals(
            text.str.contains(r"[.,]\d")
        ):  # each cell is clear by itself
            return text.str.replace(",", ".", literal=True)
        raise UnreadableNumberError(
            cells, decimal_comma, "has a decimal comma, but other cells have a point."
        )
    if decimal_comma.any():
        return text.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    if not decimal_point.any() and not text.str.contains(",.*,").any():
        problem = "could have a decimal comma or a thousands separator. Save the numbers without either."
        raise UnreadableNumberError(cells, text.str.contains(",", literal=True), problem)
    return text.str.replace_all(",", "", literal=True)
