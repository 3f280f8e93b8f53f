"""What a section is made of. Every string here is shown as text, never as markup."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

# Okabe and Ito's colours, then Tol's muted ones: both sets were made for colour-blind readers.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"
GREY, INK = "#8A9099", "#1C2530"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, RED, "#332288", "#999933", "#882255", "#44AA99")

# A name of a regulator or an event opens in the explorer; a module's number opens that module.
Opens = Literal["node", "module"]


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "heading", "warning"] = "plain"


@dataclass(frozen=True)
class Table:
    """Sorts and filters. The frame's column names are the headings, and `hints` explains any of them.

    Only the first `most` rows go into the page, which then points to `file` for the rest.
    """

    title: str
    caption: str
    rows: pl.DataFrame
    file: str = ""
    hints: Mapping[str, str] = field(default_factory=dict)
    opens: Mapping[str, Opens] = field(default_factory=dict)
    wide: bool = True
    most: int = 2000


@dataclass(frozen=True)
class Figure:
    """`traces` and `layout` are plotly.js's own, and may hold numpy arrays and polars series.

    A line break is "\\n". `x` and `y` are the axes' titles. With `opens`, a click opens the point's
    `customdata`. Use no WebGL trace: some browsers lack it, and it does not save as SVG.
    """

    title: str
    caption: str
    traces: Sequence[Mapping[str, Any]]
    x: str = ""
    y: str = ""
    layout: Mapping[str, Any] = field(default_factory=dict)
    opens: Opens | None = None
    wide: bool = False
    height: int = 320


@dataclass(frozen=True)
class Choice:
    """Shows one of several lists of blocks, which the reader picks by name.

    With `opens`, links of that kind lead here, and give an option's number from 1.
    """

    label: str
    options: Mapping[str, Sequence["Block"]]
    opens: Opens | None = None


@dataclass(frozen=True)
class Widget:
    """Drawn from `data` by the script that put `name` into `widgets`."""

    name: str
    data: Mapping[str, Any]


Block = Text | Table | Figure | Choice | Widget


@dataclass(frozen=True)
class Section:
    """A part of the page, and its share of the verdict and the methods. Without blocks, it has only those.

    Attributes:
        findings: sentences for the verdict, in plain words.
        limits: sentences on what limits the study.
        methods: a paragraph on what was done, from the options that were used.
        references: the works that `methods` cites.
    """

    title: str
    blocks: Sequence[Block] = ()
    findings: Sequence[str] = ()
    limits: Sequence[str] = ()
    methods: str = ""
    references: Sequence[str] = ()


def headed(rows: pl.DataFrame, headings: Mapping[str, str]) -> pl.DataFrame:
    """These columns under their headings, but for those that are absent or hold nothing."""
    return rows.select(
        pl.col(name).alias(heading)
        for name, heading in headings.items()
        if name in rows and (rows.is_empty() or rows[name].null_count() < rows.height)
    )


def upright(x: float, colour: str) -> dict[str, object]:
    """A line over a figure's whole height, for its layout's `shapes`."""
    line = {"color": colour, "width": 1}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}
