"""Short vectors that numba keeps in registers.

numba vectorises a loop, but cannot hold a running sum of rows in registers across one. These are LLVM's own
vectors, which it splits to fit any processor. Offsets count elements of a contiguous array and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from splicewire.compiled import inlined

WIDE = 64
NARROW = 16
_INDEX = ir.IntType(32)
intrinsic: Any = extending.intrinsic  # its annotations miss that callers leave out the first argument


@inlined
def panel_of(node: int) -> int:
    return node >> 6  # node // WIDE, without the test of its sign


def aligned_zeros(count: int, dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    spare = np.zeros(count + NARROW, dtype)
    first = -spare.ctypes.data % 64 // spare.itemsize
    return spare[first : first + count]


class Lanes(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, offset: Any, width: int) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    return builder.bitcast(first, context.get_value_type(Lanes(kind.dtype, width)).as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, len(picks)), picks))


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, lanes: Lanes) -> Any:
    if isinstance(kind, Lanes):
        return value
    blank = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, kind, lanes.dtype), _INDEX(0))
    return _shuffle(builder, first, blank, [0] * lanes.width)


def _loader(width: int) -> Any:
    def load(_: Any, array: Any, offset: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_pointer(context, builder, array, values[0], values[1], width), align=4)

        return Lanes(array.dtype, width)(array, types.intp), emit

    return intrinsic(load)


def _zeroer(width: int) -> Any:
    def zeros(_: Any, array: Any) -> Any:
        lanes = Lanes(array.dtype, width)
        return lanes(array), lambda context, *_: ir.Constant(context.get_value_type(lanes), None)

    return intrinsic(zeros)


load_wide, load_narrow = _loader(WIDE), _loader(NARROW)
zeros_wide, zeros_narrow = _zeroer(WIDE), _zeroer(NARROW)


@intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = _pointer(context, builder, array, values[0], values[1], lanes.width)
        builder.store(values[2], pointer, align=4)

    return types.void(array, types.intp, lanes), emit


def _add(builder: Any, left: Any, right: Any) -> Any:
    return builder.fadd(left, right, flags=["contract"])


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _elementwise(instruction: Callable[..., Any]) -> Any:
    """An operation on two vectors, or on a vector and a number."""

    def apply(_: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, Lanes) else right

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            both = zip(values, signature.args, strict=True)
            return instruction(builder, *(_as_lanes(context, builder, *each, lanes) for each in both))

        return lanes(left, right), emit

    return intrinsic(apply)


def _define(symbols: list[Any], instruction: Callable[..., Any]) -> None:
    apply = _elementwise(instruction)

    def choose(left: Any, right: Any) -> Any:
        if isinstance(left, Lanes) or isinstance(right, Lanes):
            return lambda left, right: apply(left, right)
        return None

    for symbol in symbols:
        overload(symbol, strict=False)(choose)


_define([operator.add, operator.iadd], _add)
_define([operator.sub, operator.isub], lambda builder, *both: builder.fsub(*both, flags=["contract"]))
_define([operator.mul], lambda builder, *both: builder.fmul(*both, flags=["contract"]))
larger = _elementwise(_larger)


@intrinsic
def magnitude(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type, [values[0].type])
        name = f"llvm.fabs.v{lanes.width}f{lanes.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    return lanes(lanes), emit


def _reduction(instruction: Callable[..., Any]) -> Any:
    def reduce(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vector = values[0]
            while half := vector.type.count // 2:
                halves = (_shuffle(builder, vector, vector, [*range(at, at + half)]) for at in (0, half))
                vector = instruction(builder, *halves)
            return builder.extract_element(vector, _INDEX(0))

        return lanes.dtype(lanes), emit

    return intrinsic(reduce)


total, peak = _reduction(_add), _reduction(_larger)


@intrinsic
def transpose_square(_: Any, array: Any, source: Any, target: Any, stride: Any) -> Any:
    """Copy a NARROW x NARROW square, transposed, between places whose rows lie `stride` apart."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def row(corner: Any, number: int) -> Any:
            offset = builder.add(corner, builder.mul(values[3], corner.type(number)))
            return _pointer(context, builder, array, values[0], offset, NARROW)

        half = NARROW // 2
        zips = [[at + lane // 2 + lane % 2 * NARROW for lane in range(NARROW)] for at in (0, half)]
        rows = [builder.load(row(values[1], number), align=4) for number in range(NARROW)]
        for _ in range(half.bit_length()):  # log2(n) perfect shuffles transpose n rows
            rows = [
                _shuffle(builder, rows[at], rows[at + half], picks) for at in range(half) for picks in zips
            ]
        for number, vector in enumerate(rows):
            builder.store(vector, row(values[2], number), align=4)

    return types.void(array, types.intp, types.intp, types.intp), emit
