"""Compiled reading of rows that lie scattered over an array too large for the processor's cache.

Each read would wait for main memory. A loop knows which rows come next, so it asks for them ahead.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from fewlabel.compiling import inlined, kernel

LINE_BYTES = 64
AHEAD = 16


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # The flags say: for reading, keep in all caches, data.
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), flag(0), flag(3), flag(1)])

    return types.void(types.intp), emit


@inlined
def fetch_ahead(array: np.ndarray, rows: np.ndarray, at: int) -> None:
    """Start to load the row of a C-ordered `array` that a loop over `rows` reaches `AHEAD` places after `at`."""
    start = np.intp(array.ctypes.data) + rows[min(at + AHEAD, len(rows) - 1)] * array.strides[0]
    for offset in range(0, array.strides[0], LINE_BYTES):
        _prefetch(start + offset)
    _prefetch(start + array.strides[0] - 1)


@kernel
def multiply(starts: np.ndarray, columns: np.ndarray, weights: np.ndarray, dense: np.ndarray, out: np.ndarray) -> None:
    """Write the product of a CSR matrix and `dense` to `out`, adding in SciPy's order."""
    for i in range(len(out)):
        for k in range(dense.shape[1]):
            out[i, k] = 0
        for link in range(starts[i], starts[i + 1]):
            fetch_ahead(dense, columns, link)
            j, weight = np.uintp(columns[link]), weights[link]
            for k in range(dense.shape[1]):
                out[i, k] += weight * dense[j, k]
