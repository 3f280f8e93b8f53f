"""Where a table lies in a text: its separator, its rows and its header."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from splicewire.errors import InputError
from splicewire.formats.numbers import looks_numeric

JOIN = "\x1f"  # stands between the cells of a row, whatever the file's separator
_SNIFFED_LINES = 100
_SNIFFED_BYTES = 2**19
_DEEPEST_HEADER = 30
_PUNCTUATION = re.compile(r"[\W_]+")


def header_key(name: str) -> str:
    """The form in which column names are compared: `Delta PSI` is `deltapsi`."""
    return _PUNCTUATION.sub("", name).lower()


def lines_of(data: bytes) -> Iterator[str]:
    return (line.decode().removesuffix("\n") for line in io.BytesIO(data))


def rows_of(lines: Iterable[str], separator: str, path: Path) -> Iterator[tuple[int, str]]:
    """Each row that is not empty, with its line number, and its cells joined by JOIN."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if separator == " ":
            line = line.strip()
        if ('"' in line or separator == " ") and not line.startswith("# "):
            following = (" " + later for _, later in numbered)  # a quoted cell may go on over several lines
            source = itertools.chain([line], following, [None])
            try:
                row = JOIN.join(next(csv.reader(source, delimiter=separator, skipinitialspace=True)))  # type: ignore[arg-type]
            except csv.Error:  # also raised for the None that marks the end of the text
                raise InputError(f"{path}, line {number}: a quotation mark is never closed.") from None
        else:
            row = line.replace(separator, JOIN)
        if row.strip():  # Python counts JOIN as white space
            yield number, row


def first_rows(data: bytes, separator: str, path: Path) -> list[tuple[int, list[str]]]:
    """The line numbers and cells of enough rows to see the layout."""
    rows: list[tuple[int, list[str]]] = []
    size = 0
    for number, row in itertools.islice(rows_of(lines_of(data), separator, path), _SNIFFED_LINES):
        rows.append((number, [cell.strip() for cell in row.split(JOIN)]))
        if (size := size + len(row)) > _SNIFFED_BYTES and len(rows) > 10:
            break
    return rows


def find_separator(data: bytes) -> str:
    """Tab if it splits most lines, or else the mark that splits them most evenly into the most cells."""
    lines = (line for line in lines_of(data) if line.strip() and line[0] != "#")
    lines = (re.sub(r'"[^"]*"', "x", line) for line in itertools.islice(lines, _SNIFFED_LINES))
    sample = list(lines)
    body = sample[len(sample) // 3 :]
    if not body:
        return "\t"

    def usual(mark: str) -> int:
        return sorted(line.count(mark) for line in body)[len(body) // 2]

    def merit(mark: str) -> tuple[bool, int, bool, int]:
        # Decimal commas, and the semicolons of SUPPA's names, are in the rows but not in the header.
        even = sum(line.count(mark) == usual(mark) for line in sample)
        return usual(mark) > 0, even, mark == ";" and usual(";") > 1, usual(mark)

    if usual("\t"):
        return "\t"
    marks = ";,|" + (" " if all(" " in line.strip() for line in body) else "")
    best = max(marks[:3], key=merit)
    if " " in marks and (not usual(best) or merit(" ")[1] > merit(best)[1]):
        return " "
    return best if usual(best) else "\t"


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> int:
    """The first row with the most known names, or else the first that fills over half of the columns."""
    keys = {header_key(name) for name in known} - {""}
    counts = [sum(map(bool, row)) for row in rows]
    usual = Counter(counts[len(counts) // 3 :]).most_common(1)[0][0]

    def merit(place: int) -> tuple[int, bool]:
        row = rows[place]
        is_comment = row[0].startswith("#") and counts[place] != usual
        names = 0 if looks_numeric(row[1:20]) and place > wide[0] else len(keys & set(map(header_key, row)))
        return names * (not is_comment), not is_comment

    top = range(min(len(rows), _DEEPEST_HEADER))
    wide = [place for place in range(len(rows)) if 2 * counts[place] > usual] or [0]
    best = max(
        [place for place in wide if place in top or rows[place - 1][0][:1] == "#"] or wide[:1], key=merit
    )
    above_one_column = best > 0 and usual == 2 and counts[best - 1] == 1 and rows[best - 1][0][:1] != "#"
    if above_one_column and not merit(best)[0] and looks_numeric(rows[best][1:], missing=True):
        return best - 1  # the name of a single sample, as R and SUPPA write it
    return best
