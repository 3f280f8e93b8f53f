"""A stream of messages to values, led by the message's descriptor and the type hints of what it feeds."""

import json
import math
import typing
from collections.abc import Callable
from dataclasses import is_dataclass
from inspect import Parameter, signature
from typing import Any

import numpy as np
import polars as pl
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.unknown_fields import UnknownFieldSet

from splicewire.errors import InputError, LimitError
from splicewire.model.matrix import Matrix
from splicewire.model.result import Result
from splicewire.rpc.wire import COLUMN_TYPES, ELEMENT_TYPES

# What an item of a list takes in memory beside its bytes, as a message and then as a value. An empty text is
# two bytes on the wire, so a limit on those alone would let a small request fill the memory.
_NUMBER_COST, _TEXT_COST, _COLUMN_COST = 16, 64, 4096


class Receiver:
    """Merges a stream's messages. A matrix's chunks go straight into its array, and are not kept.

    Args:
        limit: the most bytes that the values may take. It is checked before anything is allocated.
        strict: refuse fields that the protos lack, where ignoring an option would give a wrong result.
    """

    def __init__(self, descriptor: Any, limit: float = math.inf, strict: bool = False) -> None:
        self.merged: Any = GetMessageClass(descriptor)()
        self.size = 0
        self._limit, self._strict = limit, strict
        self._buffers: dict[str, np.ndarray] = {}
        self._filled: dict[str, int] = {}
        # Once it has freed a block this large, glibc keeps smaller ones for reuse. Until then it maps and
        # clears new pages for every copy of every message, which takes four times as long as all the rest.
        np.empty(24 << 20, np.uint8)

    def add(self, serialised: bytes) -> Any:
        """Take in one message, and return it without its chunks."""
        path, chunk = _lone_chunk(serialised, self.merged.DESCRIPTOR)
        if path in self._buffers:
            self._append(path, chunk)
            return type(self.merged)()
        try:
            message = type(self.merged).FromString(serialised)
        except DecodeError as error:
            raise InputError(f"A message is not a valid {self.merged.DESCRIPTOR.name}.") from error
        self._take(message, self.merged, "")
        self.merged.MergeFrom(message)
        return message

    def _take(self, message: Any, earlier: Any, path: str) -> None:
        if self._strict and len(unknown := UnknownFieldSet(message)):
            raise InputError(
                f"{message.DESCRIPTOR.name} has no field {unknown[0].field_number} of that type. "
                "Is the server older than the client?"
            )
        for field, value in message.ListFields():
            if field.name == "chunks":
                self._fill(message, earlier, path)
            elif field.message_type and field.is_repeated:
                self._charge(len(value) * _COLUMN_COST + message.ByteSize())
                self._charge(sum(_listed_cost(*item) for one in value for item in one.ListFields()))
            elif field.message_type:
                self._take(value, getattr(earlier, field.name), _within(path, field.name))
            else:
                self._charge(_listed_cost(field, value) + _text_length(field, value))

    def _charge(self, size: int) -> None:
        self.size += size
        if self.size > self._limit:
            raise LimitError(
                f"The request takes more than the {self._limit / 1e6:,.0f} MB that this server allows. "
                "Send less, or start it with a higher --request-limit."
            )

    def _fill(self, matrix: Any, earlier: Any, path: str) -> None:
        if path not in self._buffers:
            element = _element(matrix.element_type or earlier.element_type, path)
            height, width = matrix.row_count or earlier.row_count, matrix.column_count or earlier.column_count
            self._charge(height * width * element.itemsize)
            self._buffers[path], self._filled[path] = np.empty(height * width * element.itemsize, np.uint8), 0
        for chunk in matrix.chunks:
            self._append(path, chunk)
        matrix.ClearField("chunks")

    def _append(self, path: str, chunk: bytes | memoryview) -> None:
        buffer, start = self._buffers[path], self._filled[path]
        if (end := start + len(chunk)) > len(buffer):
            raise InputError(
                f"{path} has more than the {len(buffer):,} bytes that row_count and column_count allow. "
                "Send those no later than the first chunk."
            )
        buffer[start:end], self._filled[path] = np.frombuffer(chunk, np.uint8), end

    def arguments(self, function: Callable[..., Any]) -> dict[str, Any]:
        """The merged request, as arguments of the function."""
        return self._arguments(self.merged, function, "")

    def result(self, field: Any, function: Callable[..., Any]) -> Any:
        """The merged response's field, as the function would have returned it."""
        return self._value(
            self.merged, field, typing.get_type_hints(function)["return"], field.name, function
        )

    def _arguments(self, message: Any, target: Any, path: str) -> dict[str, Any]:
        hints, parameters, arguments = type_hints(target), signature(target).parameters, {}
        for field in message.DESCRIPTOR.fields:
            name = field.name if field.name in parameters else field.containing_oneof.name
            if field.is_repeated:
                given = len(getattr(message, name)) or parameters[name].default is Parameter.empty
            else:
                given = not field.has_presence or message.HasField(field.name)
            if given:
                arguments[name] = self._value(message, field, hints[name], _within(path, name), target)
        for name, parameter in parameters.items():
            if name not in arguments and parameter.default is Parameter.empty:
                if type(None) not in typing.get_args(hints[name]):
                    raise InputError(f"{_within(path, name)} is missing.")
                arguments[name] = None
        return arguments

    def _value(self, message: Any, field: Any, hint: Any, path: str, owner: Any) -> Any:
        value = getattr(message, field.name)
        if not field.message_type:
            if typing.get_origin(hint) is dict:
                return _json_object(value, path)
            return tuple(value[:]) if field.is_repeated else value
        match field.message_type.name:
            case "Matrix":
                cells = self._cells(value, _within(path.rpartition(".")[0], field.name))
                names = tuple(value.rows[:]), tuple(value.columns[:]), tuple(value.genes[:])
                # An input names a bare array itself, the solver takes no names, and a result needs them.
                in_result = isinstance(owner, type) and issubclass(owner, Result)
                return Matrix(cells, *names) if in_result or (any(names) and hint is not Any) else cells
            case "SparseMatrix":
                self._charge(value.row_count * _NUMBER_COST)
                return _sparse(value, path)
            case "Table":
                return _table(value, path)
        kind: Any = next(kind for kind in (hint, *typing.get_args(hint)) if is_dataclass(kind))
        return kind(**self._arguments(value, kind, path))

    def _cells(self, matrix: Any, path: str) -> np.ndarray:
        shape = (matrix.row_count or len(matrix.rows), matrix.column_count or len(matrix.columns))
        element = _element(matrix.element_type, path)
        if matrix.values and path in self._buffers:
            raise InputError(f"{path} has both chunks and values; give one.")
        if matrix.values:
            element, content = np.dtype(float), np.array(matrix.values, float).view(np.uint8)
        else:
            content = self._buffers.pop(path, np.empty(0, np.uint8))[: self._filled.get(path, 0)]
        # A broken upload looks like the end of the stream.
        if len(content) != math.prod(shape) * element.itemsize:
            raise InputError(
                f"{path} is {shape[0]:,} x {shape[1]:,}, which is {math.prod(shape):,} cells, "
                f"but {len(content) / element.itemsize:,.10g} arrived."
            )
        # Without cells nothing has been charged, but each row or column will be given a name.
        self._charge(_TEXT_COST * (sum(shape) - len(matrix.rows) - len(matrix.columns)))
        cells = content != 0 if element.kind == "b" else content.view(element)
        return cells.reshape(shape)


def type_hints(target: Any) -> dict[str, Any]:
    """SciPy's class is imported for type checkers only, and the descriptor says all that is needed of it."""
    return typing.get_type_hints(target, localns={"csr_array": Any})


def _lone_chunk(serialised: bytes, descriptor: Any) -> tuple[str, memoryview]:
    """The matrix's path and the chunk, if a message is nothing but that. Protobuf would copy it twice."""
    path, rest = "", memoryview(serialised)
    while descriptor and rest and rest[0] & 0x87 == 2:  # a tag of one byte, followed by a length
        field = descriptor.fields_by_number.get(rest[0] >> 3)
        width = next((place for place, byte in enumerate(rest[1:6], 1) if byte < 128), 0)
        length = sum((byte & 127) << 7 * place for place, byte in enumerate(rest[1 : 1 + width]))
        rest = rest[1 + width :]
        if not (field and width and length == len(rest)):
            break
        if field.name == "chunks":
            return path, rest
        path, descriptor = _within(path, field.name), field.message_type
    return "", rest


def _within(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def _listed_cost(field: Any, value: Any) -> int:
    each = _TEXT_COST if field.type == field.TYPE_STRING else _NUMBER_COST
    return each * len(value) if field.is_repeated else each


def _text_length(field: Any, value: Any) -> int:
    if field.type != field.TYPE_STRING:
        return 0
    return sum(map(len, value)) if field.is_repeated else len(value)


def _element(code: int, path: str) -> np.dtype:
    if code and code not in ELEMENT_TYPES:
        raise InputError(f"{path} has the unknown element_type {code}.")
    return ELEMENT_TYPES.get(code, np.dtype("<f8"))


def _json_object(text: str, path: str) -> dict[str, Any]:
    try:
        content = json.loads(text or "{}")
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict):
        raise InputError(f"{path} must be a JSON object.")
    return content


def _sparse(matrix: Any, path: str) -> Any:
    from scipy.sparse import csr_array

    places = np.array(matrix.rows, np.int32), np.array(matrix.columns, np.int32)
    try:
        return csr_array((np.array(matrix.values), places), shape=(matrix.row_count, matrix.column_count))
    except ValueError as error:
        raise InputError(f"{path} is not a valid sparse matrix: {error}.") from error


def _table(table: Any, path: str) -> pl.DataFrame:
    pieces: dict[str, list[pl.Series]] = {}
    for piece in table.columns:
        pieces.setdefault(piece.name, []).append(_series(piece, f'{path}, column "{piece.name[:80]}"'))
    try:
        return pl.DataFrame({name: pl.concat(parts, rechunk=True) for name, parts in pieces.items()})
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path}: columns must be of one length, and each of one type.") from error


def _series(piece: Any, where: str) -> pl.Series:
    types = {code for code, (name, _) in COLUMN_TYPES.items() if getattr(piece, name)} | {piece.type} - {0}
    if len(types) != 1 or not types <= COLUMN_TYPES.keys():
        raise InputError(f"{where}: fill one list of cells, or give the type of an empty column.")
    name, kind = COLUMN_TYPES[types.pop()]
    cells = getattr(piece, name)
    series = pl.Series(cells[:] if kind == pl.String else np.array(cells), dtype=kind)
    if piece.missing:
        missing = np.array(piece.missing)
        if missing.max() >= len(series):
            raise InputError(f"{where}: cell {missing.max()} is marked missing, but there are {len(series)}.")
        series.scatter(missing, None)
    return series
