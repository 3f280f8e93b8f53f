"""Names as tools and spreadsheets leave them: file paths for samples, dates for genes."""

import re
from collections.abc import Sequence

import polars as pl

from splicewire.errors import quoted

_MONTH = "(?:Jan|Feb|Mar|Mär|Mrz|Apr|May|Jun|Jul|Aug|Sept?|Oct|Okt|Nov|Dec|Dez)"
# The fly's Sep2 and dec-1 are genes. Five digits are a date's serial number, unless the IDs are numbers.
_DATE = (
    rf"^(?:\d\d?[-. /]+(?i:{_MONTH})\.?(?:[-. /]\d+)?|{_MONTH}[- ]\d\d|\d+[-/.]\d\d?[-/.]\d+(?:[ T][\d:]+)?)$"
)
_SERIAL_DATE = r"^(?:3[6-9]|4\d)\d{3}$"
_ALIGNMENT_SUFFIX = re.compile(
    r"(?:[._]?Aligned(?:\.sortedByCoord)?\.out|[._](?:markdup|umi_dedup|sorted|sort))*\.(?:bam|cram|sam)$"
)


def date_remark(genes: pl.Series) -> str:
    """A sentence that lists the gene names which a spreadsheet turned into dates, or "" if there are none."""
    genes = genes.drop_nulls().unique()
    dates = genes.str.contains(_DATE)
    if 10 * genes.str.contains(r"^\d+$").sum() < len(genes):
        dates |= genes.str.contains(_SERIAL_DATE)
    if not dates.any():
        return ""
    return (
        f"Some gene names look like dates: {quoted(genes.filter(dates).sort(), 30)}. Excel does this to "
        "names such as SEPT2 and MARCH1. Restore them, and import that column as text."
    )


def samples_of_files(files: Sequence[str]) -> list[str]:
    """Sample names for alignment files: the file's name without suffixes, or else that of a folder above."""
    parts = [re.split(r"[/\\]+", _ALIGNMENT_SUFFIX.sub("", file))[::-1] for file in files]
    for level in zip(*parts, strict=False):
        if all(level) and len(set(level)) == len(files):
            return list(level)
    return list(files)
