"""Compiled reading of rows that lie scattered over an array too large for the processor's cache.

Each read would wait for main memory. A loop knows which rows come next, so it asks for them ahead.
"""

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from fewlabel._numba.compiling import inlined
from fewlabel._numba.typing import Arguments, Builder, Context, Intrinsic, Signature, TypingContext

# The processor's cache loads this many bytes at a time.
LINE_BYTES = 64
# A row takes about as long to arrive as the loop takes over this many others.
AHEAD = 16

# The flags of `llvm.prefetch`.
_FOR_READING = ir.IntType(32)(0)
_KEEP_IN_ALL_CACHES = ir.IntType(32)(3)
_IS_DATA = ir.IntType(32)(1)


@intrinsic
def _prefetch(_: TypingContext, address: types.Integer) -> Intrinsic:
    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> None:
        pointer_type = ir.IntType(8).as_pointer()
        arguments = [builder.inttoptr(args[0], pointer_type), _FOR_READING, _KEEP_IN_ALL_CACHES, _IS_DATA]
        function_type = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [pointer_type], function_type), arguments)

    return types.void(types.intp), emit


@inlined
def fetch_ahead(array: np.ndarray, rows: np.ndarray, at: int) -> None:
    """Start to load the row of a C-ordered `array` that a loop over `rows` reaches `AHEAD` places after `at`."""
    row = rows[min(at + AHEAD, len(rows) - 1)]
    start = np.intp(array.ctypes.data) + row * array.strides[0]
    for offset in range(0, array.strides[0], LINE_BYTES):
        _prefetch(start + offset)
    _prefetch(start + array.strides[0] - 1)
