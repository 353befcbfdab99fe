"""Names for the types in the signatures of numba's intrinsics.

An intrinsic takes the numba types of its arguments. It returns its signature, and a function that emits its LLVM code.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from llvmlite import ir
from numba.core import base, typing

TypingContext: TypeAlias = typing.Context
Signature: TypeAlias = typing.Signature
Context: TypeAlias = base.BaseContext
Builder: TypeAlias = ir.IRBuilder
Arguments: TypeAlias = Sequence[ir.Value]
Intrinsic: TypeAlias = tuple[Signature, Callable[[Context, Builder, Signature, Arguments], ir.Value | None]]
