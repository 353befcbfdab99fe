"""Sixteen floats as one value in compiled code, which LLVM maps to the processor's vector registers.

The compiler's own vectoriser needs loops far longer than a table's row, and cannot keep sums in registers across rows.
Vectors support `+ - * /` with each other and with a number on the right. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import DataModelManager
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from fewlabel._numba.typing import Arguments, Builder, Context, Intrinsic, Signature, TypingContext

# One register of AVX-512 in single precision. LLVM splits a vector over several smaller ones.
LANES = 16
# A row may start at any float32.
_ALIGNMENT = 4


class Vector(types.Type):
    """The numba type of `LANES` floats."""

    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    """How LLVM holds a `Vector`: as its own vector type."""

    def __init__(self, manager: DataModelManager, lanes: Vector) -> None:
        number_type = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number_type, LANES))


def _as_vector(context: Context, builder: Builder, value: ir.Value, given: types.Type, wanted: Vector) -> ir.Value:
    """Repeat a number in every lane."""
    if isinstance(given, Vector):
        return value

    number = context.cast(builder, value, given, wanted.dtype)
    empty = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    in_first_lane = builder.insert_element(empty, number, ir.IntType(32)(0))
    all_from_first_lane = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
    return builder.shuffle_vector(in_first_lane, empty, all_from_first_lane)


def _address(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
    """A pointer to the vector that starts at `matrix[row, column]`, which are the first three arguments."""
    matrix_type = signature.args[0]
    matrix = context.make_array(matrix_type)(context, builder, args[0])
    row, column = args[1:3]

    n_columns = builder.extract_value(matrix.shape, 1)
    start = builder.add(builder.mul(row, n_columns), column)
    vector_type = context.get_value_type(Vector(matrix_type.dtype))
    return builder.bitcast(builder.gep(matrix.data, [start]), vector_type.as_pointer())


@intrinsic
def load(_: TypingContext, matrix: types.Array, row: types.Integer, column: types.Integer) -> Intrinsic:
    """`matrix[row, column : column + LANES]` of a C-ordered matrix."""

    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
        return builder.load(_address(context, builder, signature, args), align=_ALIGNMENT)

    return Vector(matrix.dtype)(matrix, types.intp, types.intp), emit


@intrinsic
def store(_: TypingContext, matrix: types.Array, row: types.Integer, column: types.Integer, lanes: Vector) -> Intrinsic:
    """Write `lanes` to `matrix[row, column : column + LANES]` of a C-ordered matrix."""

    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> None:
        builder.store(args[3], _address(context, builder, signature, args), align=_ALIGNMENT)

    return types.void(matrix, types.intp, types.intp, Vector(matrix.dtype)), emit


@intrinsic
def repeat(_: TypingContext, number: types.Float) -> Intrinsic:
    """`number` in every lane."""

    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
        return _as_vector(context, builder, args[0], number, signature.return_type)

    return Vector(number)(number), emit


@intrinsic
def widen(_: TypingContext, lanes: Vector) -> Intrinsic:
    """Convert a vector from single to double precision."""

    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
        return builder.fpext(args[0], context.get_value_type(signature.return_type))

    return Vector(types.float64)(lanes), emit


@intrinsic
def narrow(_: TypingContext, lanes: Vector) -> Intrinsic:
    """Convert a vector from double to single precision."""

    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
        return builder.fptrunc(args[0], context.get_value_type(signature.return_type))

    return Vector(types.float32)(lanes), emit


@intrinsic
def inverses(_: TypingContext, lanes: Vector) -> Intrinsic:
    """`1 / lanes`."""

    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
        ones = _as_vector(context, builder, ir.DoubleType()(1), types.float64, lanes)
        return builder.fdiv(ones, args[0])

    return lanes(lanes), emit


@intrinsic
def total(_: TypingContext, lanes: Vector) -> Intrinsic:
    """The sum of the lanes."""

    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
        number_type = args[0].type.element
        function_type = ir.FunctionType(number_type, [number_type, args[0].type])
        name = f"llvm.vector.reduce.fadd.v{LANES}f{lanes.dtype.bitwidth}"
        reduce = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.call(reduce, [number_type(-0.0), args[0]], fastmath=("reassoc",))

    return lanes.dtype(lanes), emit


@intrinsic
def where_above(
    _: TypingContext, lanes: Vector, limit: types.Type, then: types.Type, otherwise: types.Type
) -> Intrinsic:
    """`np.where(lanes > limit, then, otherwise)`. NaN is above nothing."""

    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
        values, limits, if_above, if_not = (
            _as_vector(context, builder, value, given, lanes) for value, given in zip(args, signature.args, strict=True)
        )
        return builder.select(builder.fcmp_ordered(">", values, limits), if_above, if_not)

    return lanes(lanes, limit, then, otherwise), emit


def _define_operator(function: Callable, instruction: str) -> None:
    """Let an operator with a vector on its left compile to an LLVM instruction."""

    @type_callable(function)
    def result_type(_: TypingContext) -> Callable:
        return lambda left, right: left if isinstance(left, Vector) else None

    @lower_builtin(function, Vector, types.Any)
    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
        right = _as_vector(context, builder, args[1], signature.args[1], signature.args[0])
        return getattr(builder, instruction)(args[0], right, flags=("contract",))


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
