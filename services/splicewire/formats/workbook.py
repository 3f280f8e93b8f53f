"""Spreadsheet workbooks, as tab-separated text."""

import csv
import io
import re
import zipfile
import zlib
from pathlib import Path

from splicewire.errors import InputError, LimitError, quoted
from splicewire.formats.text import MAX_BYTES

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_SHEET_CELLS = 100_000_000


def workbook_text(data: bytes, path: Path) -> str:
    """The one sheet that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_extent(data, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
    except LimitError:
        raise
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        RuntimeError,
        ValueError,
        EOFError,
    ) as error:
        raise InputError(f"{path} is not a workbook that can be read: {error}") from error
    tables = [sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1]
    if len(tables) > 1:
        names = quoted(sheet.name for sheet in tables)
        raise InputError(
            f"{path} has tables on several sheets ({names}). Save the one you mean as its own file."
        )
    text = io.StringIO()
    for sheet in tables or sorted(sheets, key=lambda sheet: -sheet.height)[:1]:
        csv.writer(text, delimiter="\t").writerows(
            [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
            for row in sheet.to_python(skip_empty_area=False)
        )
    return text.getvalue()


def _check_extent(data: bytes, path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in the far corner would exhaust the memory."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            with archive.open(member) as stream:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', stream.read(4096))
            letters, rows = corner.groups() if corner else (b"", b"0")
            columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))
            if member.file_size > MAX_BYTES or columns * int(rows) > MAX_SHEET_CELLS:
                raise LimitError(
                    f"{path} has a sheet that spans more than the limit of {MAX_SHEET_CELLS:,} cells. "
                    "Delete stray cells outside the table, or save it as text."
                )
