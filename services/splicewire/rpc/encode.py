"""Values to a stream of messages, for any message type whose fields are named as the values are.

Serialised protobuf messages merge when they are joined end to end. So a value is written as small fragments,
each a valid message, and neighbours are joined up to the size of a chunk.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import polars as pl
from google.protobuf.message_factory import GetMessageClass

from splicewire.errors import InputError
from splicewire.model.matrix import Matrix, as_matrix
from splicewire.model.table import as_table
from splicewire.rpc.wire import CHUNK_BYTES, COLUMN_TYPES, ELEMENT_TYPES
from splicewire.v1 import matrix_pb2

# A head and a body, kept apart so that the body is copied only once however deep it is nested.
Fragment = tuple[bytes, bytes | memoryview]

_CELL_BYTES = 10  # the most that a number, or the frame around a text, takes


def encode(values: Mapping[str, Any], descriptor: Any) -> Iterator[bytes]:
    """Serialised messages of the described type that merge to `values`. None is left out."""

    def joined(parts: list[bytes | memoryview]) -> bytes:
        # Some parsers, protobuf.js among them, keep only the last of a field's fragments. This merges them.
        message = b"".join(parts)
        return GetMessageClass(descriptor).FromString(message).SerializeToString() if parts[2:] else message

    parts: list[bytes | memoryview] = []
    size = 0
    for head, body in _record(values, descriptor):
        if parts and size + len(body) > CHUNK_BYTES:
            yield joined(parts)
            parts, size = [], 0
        parts += head, body
        size += len(head) + len(body)
    yield joined(parts)


def _record(values: Mapping[str, Any], descriptor: Any) -> Iterator[Fragment]:
    kind = GetMessageClass(descriptor)
    for name, value in values.items():
        if value is None:
            continue
        if name in descriptor.oneofs_by_name:
            scalar, composite = descriptor.oneofs_by_name[name].fields
            field = scalar if np.ndim(value) == 0 and not isinstance(value, Matrix) else composite
        else:
            field = descriptor.fields_by_name[name]
        try:
            if field.message_type:
                yield from _nested(field.number, _message(value, field))
            elif field.is_repeated:
                yield from _listed(kind, name, value)
            else:
                yield _fragment(kind(**{field.name: _scalar(value)}))
        except InputError:
            raise
        except (TypeError, ValueError, pl.exceptions.PolarsError) as error:
            raise InputError(f"{name} cannot be sent: {error}") from error


def _scalar(value: Any) -> Any:
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return value.item() if isinstance(value, np.generic | np.ndarray) else value


def _message(value: Any, field: Any) -> Iterator[Fragment]:
    yield b"", b""  # so that a value with nothing in it still differs from None
    match field.message_type.name:
        case "Matrix":
            yield from _matrix(as_matrix(value, field.name) if hasattr(value, "columns") else value)
        case "SparseMatrix":
            from scipy.sparse import coo_array

            cells = coo_array(getattr(value, "precision", value), dtype=float)
            shape = {"row_count": cells.shape[0], "column_count": cells.shape[1]}
            lists = {"rows": cells.row, "columns": cells.col, "values": cells.data}
            yield from _record(shape | lists, field.message_type)
        case "Table":
            for column in value if isinstance(value, pl.DataFrame) else as_table(value, field.name, {}):
                yield from _nested(matrix_pb2.Table.COLUMNS_FIELD_NUMBER, _column(column))
        case name:
            if not is_dataclass(value):
                raise InputError(f"{field.name} must be a {name}, not a {type(value).__name__}.")
            parts = {item.name: getattr(value, item.name) for item in fields(value) if item.init}
            yield from _record(parts, field.message_type)


def _matrix(matrix: Any) -> Iterator[Fragment]:
    """A bare array stays without names, so that the operation treats it as it would at home."""
    labelled = isinstance(matrix, Matrix)
    values = np.asarray(matrix.values if labelled else matrix)
    if values.ndim != 2:
        raise InputError(f"A matrix must have two dimensions, but this has the shape {values.shape}.")
    wider = np.dtype("<i8" if values.dtype.kind in "iu" else "<f8")
    element = values.dtype if values.dtype in ELEMENT_TYPES.values() else wider
    header = {
        "row_count": values.shape[0],
        "column_count": values.shape[1],
        "element_type": next(code for code, known in ELEMENT_TYPES.items() if known == element),
    }
    names = {"rows": matrix.rows, "columns": matrix.columns, "genes": matrix.genes} if labelled else {}
    yield from _record(header | names, matrix_pb2.Matrix.DESCRIPTOR)
    height = max(1, CHUNK_BYTES // max(1, values.shape[1] * element.itemsize))
    for top in range(0, len(values), height):
        block = np.ascontiguousarray(values[top : top + height], element).reshape(-1).view(np.uint8).data
        chunks = ((b"", block[start : start + CHUNK_BYTES]) for start in range(0, len(block), CHUNK_BYTES))
        yield from _nested(matrix_pb2.Matrix.CHUNKS_FIELD_NUMBER, chunks)


def _column(column: pl.Series) -> Iterator[Fragment]:
    blank: Any
    code, blank = matrix_pb2.COLUMN_TYPE_TEXTS, ""
    if column.dtype == pl.Boolean:
        code, blank = matrix_pb2.COLUMN_TYPE_FLAGS, False
    elif column.dtype.is_integer():
        code, blank = matrix_pb2.COLUMN_TYPE_INTEGERS, 0
    elif column.dtype.is_numeric():
        code, blank = matrix_pb2.COLUMN_TYPE_NUMBERS, 0.0
    name, kind = COLUMN_TYPES[code]
    for piece in _pieces(column.cast(kind)):
        missing = np.flatnonzero(piece.is_null().to_numpy()).tolist() if piece.has_nulls() else []
        cells = {name: (piece.fill_null(blank) if missing else piece).to_list()}
        yield _fragment(matrix_pb2.Column(name=column.name, type=code, missing=missing, **cells))


def _listed(kind: Any, name: str, cells: Sequence[Any]) -> Iterator[Fragment]:
    for piece in _pieces(pl.Series(cells if isinstance(cells, tuple | np.ndarray) else list(cells))):
        yield _fragment(kind(**{name: piece.to_list()}))


def _pieces(cells: pl.Series) -> Iterator[pl.Series]:
    """Slices of about a chunk each; one, if there are no cells."""
    if cells.estimated_size() + len(cells) * _CELL_BYTES < CHUNK_BYTES:
        yield cells
        return
    sizes = np.full(len(cells), _CELL_BYTES)
    if cells.dtype == pl.String:
        sizes += cells.str.len_bytes().fill_null(0).to_numpy()
    starts = [0, *(np.flatnonzero(np.diff(sizes.cumsum() // CHUNK_BYTES)) + 1).tolist()]
    for start, end in zip(starts, [*starts[1:], len(cells)], strict=True):
        yield cells[start:end]


def _fragment(message: Any) -> Fragment:
    return b"", message.SerializeToString()


def _nested(number: int, fragments: Iterable[Fragment]) -> Iterator[Fragment]:
    """Each fragment as the length-delimited field `number` of the message around it."""
    for head, body in fragments:
        yield _varint(number << 3 | 2) + _varint(len(head) + len(body)) + head, body


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
