"""Sixteen floats as one value in compiled code, which LLVM maps to the processor's vector registers.

The compiler's own vectoriser needs loops far longer than a table's row, and cannot keep sums in registers across rows.
Vectors support `+ - * /` with each other and with a number on the right. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16


class Vector(types.Type):
    """The numba type of `LANES` floats."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Vector) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    """Repeat a number in every lane."""
    if isinstance(given, Vector):
        return value
    empty = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, given, wanted.dtype), ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, args[0])
    start = builder.add(builder.mul(args[1], builder.extract_value(matrix.shape, 1)), args[2])
    vector = context.get_value_type(Vector(signature.args[0].dtype))
    return builder.bitcast(builder.gep(matrix.data, [start]), vector.as_pointer())


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]` of a C-ordered matrix."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return Vector(matrix.dtype)(matrix, types.intp, types.intp), emit


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Write where `load` reads."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[3], _address(context, builder, signature, args), align=4)

    return types.void(matrix, types.intp, types.intp, Vector(matrix.dtype)), emit


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """`number` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _as_vector(context, builder, args[0], number, signature.return_type)

    return Vector(number)(number), emit


@intrinsic
def widen(_: Any, lanes: Any) -> Any:
    """Single precision as double."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fpext(args[0], context.get_value_type(signature.return_type))

    return Vector(types.float64)(lanes), emit


@intrinsic
def narrow(_: Any, lanes: Any) -> Any:
    """Double precision as single."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fptrunc(args[0], context.get_value_type(signature.return_type))

    return Vector(types.float32)(lanes), emit


@intrinsic
def inverses(_: Any, lanes: Any) -> Any:
    """`1 / lanes`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fdiv(_as_vector(context, builder, ir.DoubleType()(1), types.float64, lanes), args[0])

    return lanes(lanes), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = args[0].type.element
        name = f"llvm.vector.reduce.fadd.v{LANES}f{lanes.dtype.bitwidth}"
        reduce = cgutils.get_or_insert_function(builder.module, ir.FunctionType(number, [number, args[0].type]), name)
        return builder.call(reduce, [number(-0.0), args[0]], fastmath=("reassoc",))

    return lanes.dtype(lanes), emit


@intrinsic
def where_above(_: Any, lanes: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(lanes > limit, then, otherwise)`. NaN is above nothing."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        args = [_as_vector(context, builder, *pair, lanes) for pair in zip(args, signature.args, strict=True)]
        return builder.select(builder.fcmp_ordered(">", args[0], args[1]), args[2], args[3])

    return lanes(lanes, limit, then, otherwise), emit


def _define(function: Callable, instruction: str) -> None:
    @type_callable(function)
    def result_type(_: Any) -> Callable:
        return lambda left, right: left if isinstance(left, Vector) else None

    @lower_builtin(function, Vector, types.Any)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        right = _as_vector(context, builder, args[1], signature.args[1], signature.args[0])
        return getattr(builder, instruction)(args[0], right, flags=("contract",))


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
