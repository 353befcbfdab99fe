"""Named tuples that compiled functions hand on as one pointer.

numba passes a tuple as all of its numbers, seven or more for each array. For the search those are hundreds at every
call, which take longer to compile than the arithmetic does.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


class Reference(types.Type):
    """The numba type of a pointer to a named tuple. It has the tuple's attributes."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target.instance_class.__name__})")

    @property
    def key(self) -> Any:
        """What tells such types apart."""
        return self.target


@register_model(Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@intrinsic
def by_reference(_: Any, target: Any) -> Any:
    """Refer to an argument of a kernel, until the kernel returns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = cgutils.alloca_once_value(builder, args[0])
        # Reads are marked as never changing. This empty instruction keeps them from moving ahead of the write.
        return builder.asm(ir.FunctionType(pointer.type, [pointer.type]), "", "=r,0,~{memory}", [pointer], True)

    return Reference(target)(target), emit


def _field_type(reference: Reference, name: str) -> Any:
    field = reference.target[reference.target.fields.index(name)]
    return Reference(field) if isinstance(field, types.BaseNamedTuple) else field


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        return _field_type(reference, name) if name in reference.target.fields else None


@lower_getattr_generic(Reference)
def _read_field(context: Any, builder: Any, reference: Reference, pointer: Any, name: str) -> Any:
    field = _field_type(reference, name)
    address = cgutils.gep_inbounds(builder, pointer, 0, reference.target.fields.index(name))
    if isinstance(field, Reference):
        return address
    value = builder.load(address)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return impl_ret_borrowed(context, builder, field, value)
