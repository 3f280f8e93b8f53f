"""Spreadsheet workbooks, as tab-separated text."""

import csv
import io
from pathlib import Path

from splicewire.errors import InputError, quoted

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def workbook_text(data: bytes, path: Path) -> str:
    """The one sheet that holds a table."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
    except CalamineError as error:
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
