"""Where nodes are drawn: each module fills a disc of its own, evenly, with neighbours close together.

Nothing is iterated to convergence, so the time is nearly linear in the edges, and no two nodes overlap.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from splicewire.report.blocks import COLOURS, GREY

SMALL = 0  # the group of all modules too small for a disc, and of all nodes where no module is known
_MOST_DISCS = 30
_LEAST_NODES = 3
_SMOOTHING_STEPS = 25
_GATHERING_STEPS = 6
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_WIDTH_TO_HEIGHT = 1.3


@dataclass(frozen=True)
class Layout:
    """One node takes up an area of pi.

    Attributes:
        nodes: `node`, `group`, `x` and `y` of each node that has an edge.
        discs: `group`, `nodes`, `x`, `y`, `radius` and `colour`. A group is a module's number, or SMALL.
    """

    nodes: pl.DataFrame
    discs: pl.DataFrame


def colour_of(module: int) -> str:
    return GREY if module == SMALL else COLOURS[(module - 1) % len(COLOURS)]


def lay_out(nodes: pl.DataFrame, edges: pl.DataFrame) -> Layout:
    """From `node` and a `module` that may be null, and at least one edge."""
    large = (pl.col("module") <= _MOST_DISCS) & (pl.len().over("module") >= _LEAST_NODES)
    nodes = (
        nodes.filter(pl.col("node").is_in(pl.concat([edges["source"], edges["target"]]).implode()))
        .select("node", group=pl.when(large).then("module").otherwise(SMALL))
        .sort("group", maintain_order=True)
    )
    groups, member, sizes = np.unique(nodes["group"].to_numpy(), return_inverse=True, return_counts=True)
    first, second = (
        edges[end].cast(pl.Enum(nodes["node"])).to_physical().to_numpy() for end in ("source", "target")
    )
    links = np.zeros((len(groups), len(groups)))
    np.add.at(links, (member[first], member[second]), 1)
    radii = np.sqrt(sizes) + 0.8
    centres = _pack(radii, links + links.T, np.argsort(np.where(groups == SMALL, 0, -sizes), kind="stable"))

    inside = member[first] == member[second]
    here, there = np.hstack([[first[inside], second[inside]], [second[inside], first[inside]]])
    slots = _sunflower(np.arange(len(member)) - (np.cumsum(sizes) - sizes)[member])
    places = _match(_smooth(member, here, there), slots, member)
    for _ in range(_GATHERING_STEPS):
        places = _match(_gathered(places, here, there), slots, member)
    places += centres[member]
    discs = {"group": groups, "nodes": sizes, "x": centres.real, "y": centres.imag, "radius": radii}
    return Layout(
        nodes.with_columns(x=places.real.round(2), y=places.imag.round(2)),
        pl.DataFrame({**discs, "colour": [colour_of(group) for group in groups]}),
    )


def _sunflower(numbers: np.ndarray) -> np.ndarray:
    """Points, as complex numbers, of which the first n cover a disc of radius sqrt(n) evenly."""
    return np.sqrt(numbers + 0.5) * np.exp(1j * _GOLDEN_ANGLE * numbers)


def _pack(radii: np.ndarray, links: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Put each disc in turn at the free place that is nearest to the middle and to the discs it has links to."""
    gap = 0.11 * np.sqrt((radii**2).sum())  # room for a label
    angles = np.exp(2j * np.pi * np.arange(72) / 72)
    centres = np.zeros(len(radii), complex)
    for count, disc in enumerate(order[1:], 1):
        placed = order[:count]
        reach = radii[placed] + radii[disc] + gap
        touching = (centres[placed, None] + reach[:, None] * angles).ravel()
        distances = np.abs(touching[:, None] - centres[placed])
        offset = touching - np.average(centres[placed], weights=radii[placed] ** 2)
        cost = np.hypot(offset.real / _WIDTH_TO_HEIGHT, offset.imag)
        cost += 0.3 * distances @ links[disc, placed] / max(links[disc, placed].sum(), 1)
        centres[disc] = touching[np.argmin(np.where((distances >= reach - 1e-6).all(axis=1), cost, np.inf))]
    return centres


def _smooth(member: np.ndarray, here: np.ndarray, there: np.ndarray) -> np.ndarray:
    """Two coordinates that vary little along edges: a few steps towards each group's spectral layout."""
    degree = np.bincount(here, minlength=len(member)).clip(1)

    def without(values: np.ndarray, axis: np.ndarray) -> np.ndarray:
        overlap = np.bincount(member, degree * values * axis) / (
            np.bincount(member, degree * axis**2) + 1e-300
        )
        return values - overlap[member] * axis

    def step(values: np.ndarray) -> np.ndarray:
        return without(
            0.3 * values + 0.7 * np.bincount(here, values[there], len(member)) / degree, np.ones(len(member))
        )

    x, y = np.random.default_rng(0).normal(size=(2, len(member)))
    for _ in range(_SMOOTHING_STEPS):
        x = step(x)
        y = without(step(y), x)
    return x + 1j * y


def _gathered(places: np.ndarray, here: np.ndarray, there: np.ndarray) -> np.ndarray:
    """Each node at the mean of itself and its neighbours, so that a hub comes to lie among its targets."""
    sums = places.copy()
    np.add.at(sums, here, places[there])
    return sums / (1 + np.bincount(here, minlength=len(places)))


def _match(wishes: np.ndarray, slots: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """A slot for each point, found by halving points and slots alike, across and then down. `cell` is sorted."""
    points, position = np.arange(len(cell)), np.arange(len(cell))
    for level in range(int(np.bincount(cell).max()).bit_length()):
        part = np.imag if level % 2 else np.real
        points = points[np.lexsort((part(wishes[points]), cell))]
        slots = slots[np.lexsort((part(slots), cell))]
        middle = (np.searchsorted(cell, cell, "left") + np.searchsorted(cell, cell, "right")) // 2
        cell = 2 * cell + (position >= middle)
    return slots[np.argsort(points)]
