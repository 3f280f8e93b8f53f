"""A fitted model as a table of `part`, `name`, `state` and `value`, and back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from splicewire.errors import InputError
from splicewire.model.events import EVENT_TYPES
from splicewire.model.targets import MODEL_COLUMNS
from splicewire.options.targets import LONGEST_REACH
from splicewire.targets.clip import CLASSES
from splicewire.targets.motifs import DETAILS, GAP_EDGES, MotifModel
from splicewire.targets.network import OUTCOMES, RESPONSES, Parameters
from splicewire.targets.regions import Reach, pattern_name, regions_of
from splicewire.targets.splicing import LEVELS, SIZES

_VERSION = 1
_EDGES = [f"edge {number}" for number in range(1, CLASSES)]
_CLASSES = [f"class {number}" for number in range(CLASSES)]
_BINDING = ("intercept", "slope", "unscored")
_CHAIN = ("lone", "enter", "stay")
_GAPS = [f"up to {gap} nt" for gap in GAP_EDGES]
_SIZES, _LEVELS = ([f"change {level:g}" for level in levels] for levels in (SIZES, LEVELS))
_CLIP = ("clip if unbound", "clip if bound")


@dataclass(frozen=True)
class Fitted:
    """All that was learnt.

    Attributes:
        edges, checksums: for each CLIP experiment, in the order of `parameters.clip`: the edges of its classes,
            and a checksum by which it is known again.
        signatures: the names of the rows of `parameters.signatures`.
    """

    parameters: Parameters
    reach: Reach
    edges: dict[str, np.ndarray]
    checksums: dict[str, float]
    signatures: tuple[str, ...]
    motif: str | None
    motif_model: MotifModel | None

    def for_evidence(
        self, edges: dict[str, np.ndarray], checksums: dict[str, float], signatures: Sequence[str]
    ) -> "Fitted":
        """The model for other evidence. A new experiment's table is NaN, and a new signature says nothing."""
        saved = {total: place for place, total in enumerate(self.checksums.values()) if total}
        places = {name: saved.get(total) for name, total in checksums.items()}
        unknown = np.full((2, CLASSES), np.nan)
        tables = [unknown if place is None else self.parameters.clip[place] for place in places.values()]
        rows = dict(zip(self.signatures, self.parameters.signatures, strict=True))
        parameters = replace(
            self.parameters,
            clip=np.array(tables).reshape(-1, 2, CLASSES),
            signatures=np.array([rows.get(name, [0.5] * 3) for name in signatures]),
        )
        old = list(self.edges.values())
        edges = {name: edges[name] if place is None else old[place] for name, place in places.items()}
        return replace(
            self, parameters=parameters, edges=edges, checksums=checksums, signatures=tuple(signatures)
        )


def model_table(fitted: Fitted) -> pl.DataFrame:
    rows = [
        (part, name, state, float(value))
        for part, name, states, values in _entries(fitted)
        for state, value in zip(states, values, strict=True)
    ]
    return pl.DataFrame(rows, schema=MODEL_COLUMNS, orient="row")


def _entries(fitted: Fitted) -> Iterator[tuple[str, str, Iterable[str], Iterable[float]]]:
    parameters = fitted.parameters
    yield "model", "format", ["version"], [_VERSION]
    yield "model", "reach", Reach._fields, fitted.reach
    yield "model", "binding", _BINDING, [getattr(parameters, name) for name in _BINDING]
    for kind, table in parameters.maps.items():
        for pattern, row in enumerate(table):
            yield f"map of {kind}", pattern_name(pattern), OUTCOMES, row
    yield "response", "target", _SIZES, parameters.sizes
    for kind, row in parameters.backgrounds.items():
        yield "response", f"other {kind}", _LEVELS, row
    for name, row in zip(fitted.signatures, parameters.signatures, strict=True):
        yield "signature", name, RESPONSES, row
    for (name, edges), table in zip(fitted.edges.items(), parameters.clip, strict=True):
        yield "clip", name, ["checksum", *_EDGES], [fitted.checksums[name], *edges]
        for part, row in zip(_CLIP, table, strict=True):
            yield part, name, _CLASSES, row
    if model := fitted.motif_model:
        yield "motif", fitted.motif or "unnamed", _CHAIN, [getattr(model, name) for name in _CHAIN]
        yield "motif site", "gap", _GAPS, model.gaps
        yield "motif site", "word", model.words, model.words.values()
        for name, (edges, ratios) in model.details.items():
            yield "motif site", name, [*_EDGES, *_CLASSES], [*edges, *ratios]


class _Entries:
    def __init__(self, table: pl.DataFrame) -> None:
        self.values = {
            (part, name, state): value for part, name, state, value in table[list(MODEL_COLUMNS)].rows()
        }

    def names(self, part: str) -> list[str]:
        return list(dict.fromkeys(key[1] for key in self.values if key[0] == part))

    def get(
        self, part: str, name: str, states: Iterable[str], low: float = -1e30, high: float = 1e30
    ) -> np.ndarray:
        values = []
        for state in states:
            value = self.values.get((part, name, state))
            if value is None or not low <= value <= high:
                problem = "lacks" if value is None else "has a value out of range in"
                raise InputError(
                    f'The model {problem} the row "{part}", "{name}", "{state}". '
                    "Give the target_model.tsv of an earlier run."
                )
            values.append(value)
        return np.array(values)

    def shares(self, part: str, name: str, states: Iterable[str]) -> np.ndarray:
        values = np.maximum(self.get(part, name, states, 0, 1), 1e-30)
        return values / values.sum()


def fitted_from(table: pl.DataFrame) -> Fitted:
    entries = _Entries(table)
    entries.get("model", "format", ["version"], _VERSION, _VERSION)
    experiments, signatures = entries.names("clip"), entries.names("signature")
    inside = 1e-12, 1 - 1e-12
    intercept, slope = entries.get("model", "binding", _BINDING[:2])
    parameters = Parameters(
        intercept=intercept,
        slope=slope,
        unscored=entries.get("model", "binding", _BINDING[2:], *inside)[0],
        clip=np.array([[entries.shares(part, name, _CLASSES) for part in _CLIP] for name in experiments]),
        maps={
            kind: np.array(
                [
                    entries.shares(f"map of {kind}", pattern_name(pattern), OUTCOMES)
                    for pattern in range(2 ** len(regions_of(kind)))
                ]
            )
            for kind in EVENT_TYPES
        },
        sizes=entries.shares("response", "target", _SIZES),
        backgrounds={kind: entries.shares("response", f"other {kind}", _LEVELS) for kind in EVENT_TYPES},
        signatures=np.array([entries.get("signature", name, RESPONSES, *inside) for name in signatures]),
        labelled=0,
    )
    motif, model = next(iter(entries.names("motif")), None), None
    if motif:
        enter, stay = entries.get("motif", motif, _CHAIN[1:], *inside)
        model = MotifModel(
            entries.get("motif site", "gap", _GAPS, -100, 100),
            entries.get("motif", motif, _CHAIN[:1], 0, 100)[0],
            enter,
            stay,
            words={
                key[2]: value for key, value in entries.values.items() if key[:2] == ("motif site", "word")
            },
            details={
                name: (
                    entries.get("motif site", name, _EDGES),
                    entries.get("motif site", name, _CLASSES, -100, 100),
                )
                for name in DETAILS
                if name in entries.names("motif site")
            },
        )
    return Fitted(
        parameters,
        Reach(*map(int, entries.get("model", "reach", Reach._fields, 0, LONGEST_REACH))),
        {name: entries.get("clip", name, _EDGES) for name in experiments},
        {name: entries.get("clip", name, ["checksum"])[0] for name in experiments},
        tuple(signatures),
        None if motif == "unnamed" else motif,
        model,
    )
