"""Named tuples that compiled functions hand on as one pointer.

numba passes a tuple as all of its numbers, seven or more for each array. For the search those are hundreds at every
call, which take longer to compile than the arithmetic does.
"""

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import DataModelManager
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

from fewlabel._numba.typing import Arguments, Builder, Context, Intrinsic, Signature, TypingContext


class Reference(types.Type):
    """The numba type of a pointer to a named tuple. It has the tuple's attributes."""

    def __init__(self, target: types.BaseNamedTuple) -> None:
        self.target = target
        super().__init__(f"Reference({target.instance_class.__name__})")

    @property
    def key(self) -> types.BaseNamedTuple:
        """The tuple's type, which tells one reference type from another."""
        return self.target


@register_model(Reference)
class _Model(models.PrimitiveModel):
    """How LLVM holds a reference: as a pointer."""

    def __init__(self, manager: DataModelManager, reference: Reference) -> None:
        tuple_type = manager.lookup(reference.target).get_value_type()
        super().__init__(manager, reference, tuple_type.as_pointer())


@intrinsic
def by_reference(_: TypingContext, target: types.BaseNamedTuple) -> Intrinsic:
    """Refer to an argument of a kernel, until the kernel returns."""

    def emit(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
        pointer = cgutils.alloca_once_value(builder, args[0])
        # Reads are marked as never changing. This empty instruction keeps them from moving ahead of the write.
        function_type = ir.FunctionType(pointer.type, [pointer.type])
        return builder.asm(function_type, asm="", constraint="=r,0,~{memory}", args=[pointer], side_effect=True)

    return Reference(target)(target), emit


def _field_type(reference: Reference, name: str) -> types.Type:
    """The numba type of a field. A field that is itself a named tuple becomes a `Reference` too."""
    field = reference.target[reference.target.fields.index(name)]
    return Reference(field) if isinstance(field, types.BaseNamedTuple) else field


@infer_getattr
class _Fields(AttributeTemplate):
    """The types of a reference's attributes."""

    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> types.Type | None:
        return _field_type(reference, name) if name in reference.target.fields else None


@lower_getattr_generic(Reference)
def _read_field(context: Context, builder: Builder, reference: Reference, pointer: ir.Value, name: str) -> ir.Value:
    field = _field_type(reference, name)
    address = cgutils.gep_inbounds(builder, pointer, 0, reference.target.fields.index(name))
    if isinstance(field, Reference):
        return address

    value = builder.load(address)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return impl_ret_borrowed(context, builder, field, value)
