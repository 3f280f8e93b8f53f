"""GraphML, as Cytoscape, igraph and networkx read it."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

# XML has no way to write most control characters, so Unicode's pictures of them stand in.
_ESCAPES = (
    {chr(code): chr(0x2400 + code) for code in range(32)}
    | {mark: f"&#{ord(mark)};" for mark in '&<>"\t\n\r'}
    | dict.fromkeys("\ufffe\uffff", "\ufffd")
)


def write_graphml(nodes: pl.DataFrame, edges: pl.DataFrame, path: Path, *, directed: bool = False) -> None:
    """The first column of `nodes` names them; `edges` has `source` and `target`. The rest are attributes."""
    identifier, *_ = nodes.columns
    nodes = nodes.select(pl.col(identifier).cast(pl.String).alias("name"), pl.exclude(identifier, "name"))
    node_keys, node_lines = _elements("node", nodes, {"id": "name"}, nodes.columns)
    ends = {"source": "source", "target": "target"}
    edge_keys, edge_lines = _elements(
        "edge", edges, ends, [name for name in edges.columns if name not in ends]
    )
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *node_keys,
        *edge_keys,
        f'<graph id="network" edgedefault="{"directed" if directed else "undirected"}">',
        *node_lines,
        *edge_lines,
        "</graph>",
        "</graphml>\n",
    ]
    path.write_text("\n".join(lines), encoding="utf-8", newline="\n")


def _elements(
    tag: str, table: pl.DataFrame, identifiers: dict[str, str], attributes: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The declaration of each attribute, and one element for each row. A missing value is left out."""
    keys, parts = [], [pl.lit(f"<{tag}")]
    for name, column in identifiers.items():
        parts += [pl.lit(f' {name}="'), _text(column), pl.lit('"')]
    parts.append(pl.lit(">"))
    labels = pl.Series(attributes, dtype=pl.String).str.replace_many(_ESCAPES)
    for place, (name, label) in enumerate(zip(attributes, labels, strict=True)):
        key, kind = f"{tag[0]}{place}", table.schema[name]
        word = "double" if kind.is_float() else "int" if kind.is_integer() else "string"
        word = "boolean" if kind == pl.Boolean else word
        keys.append(f'<key id="{key}" for="{tag}" attr.name="{label}" attr.type="{word}"/>')
        value = pl.when(pl.col(name).is_finite()).then(_text(name)) if kind.is_float() else _text(name)
        parts.append(pl.concat_str(pl.lit(f'<data key="{key}">'), value, pl.lit("</data>")))
    elements = table.select(pl.concat_str(*parts, pl.lit(f"</{tag}>"), ignore_nulls=True))
    return keys, elements.to_series().to_list()


def _text(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.replace_many(_ESCAPES)
