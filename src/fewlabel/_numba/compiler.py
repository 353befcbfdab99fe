"""numba's compiler, cut down to what plain loops need. With it the trees compile in 7 seconds, and without in 67."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult, Flags, compile_extra
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from fewlabel._numba.typing import Arguments, Builder, Context, Signature

Function = TypeVar("Function", bound=Callable[..., Any])

# Steps of numba's compiler that plain loops do without. They serve closures, `with`, array expressions and the like.
_NEEDLESS_PASSES = {
    "LiteralPropagation",
    "Rewrite dynamic raises",
    "dead_branch_prune",
    "dump_parfor_diagnostics",
    "find_literally",
    "inline_closure_likes",
    "inline_inlinables",
    "inline_overloads",
    "literal_unroll",
    "make_function_op_code_to_jit_function",
    "nopython_rewrites",
    "rewrite_semantic_constants",
    "with_lifting",
}


class _LeanCode(JITCodeLibrary):
    """Machine code that is optimised once, where numba would do so three times."""

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_unrolling = False
        tuning.loop_vectorization = False
        tuning.loop_interleaving = False
        tuning.slp_vectorization = False

        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperCode(_LeanCode):
    """A helper's code, which is only tidied. numba would optimise and assemble it, and then again in each caller."""

    def _optimize_final_module(self) -> None:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(self._final_module, self._codegen._pass_builder())

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PlainCompiler(Compiler):
    """numba's compiler without its needless passes."""

    def define_pipelines(self) -> list[PassManager]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [(step, text) for step, text in pipeline.passes if step.name() not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class _Flags(Flags):
    """Compiler flags that are quick to compare."""

    def values(self) -> dict[str, Any]:
        # numba compares flags for every operator that it types. Listing the defaults too takes a tenth of its time.
        return self._values


def lean_compiler(name: str, notice: str | None) -> type[Compiler]:
    """The `pipeline_class` of the lean kernel `name`. It logs the `notice` when it starts."""

    class LeanCompiler(_PlainCompiler):
        def define_pipelines(self) -> list[PassManager]:
            if notice:
                logging.getLogger("fewlabel").warning(notice)
            self.state.library = _LeanCode(self.state.targetctx.codegen(), name)
            self.state.library.enable_object_caching()
            return super().define_pipelines()

    return LeanCompiler


def register_helper(function: Function, counts_references: bool, is_inlined: bool) -> Function:
    """Teach numba to call the function. It is compiled once for each list of types, with its kernel's `fastmath`."""

    def compiled_for_caller(argument_types: Sequence[types.Type]) -> CompileResult:
        fastmath = frozenset(getattr(ConfigStack().top().fastmath, "flags", ()))
        plain_types = tuple(map(types.unliteral, argument_types))
        return _compile_helper(function, plain_types, fastmath, counts_references, is_inlined)

    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, argument_types: Sequence[types.Type], keywords: dict[str, types.Type]) -> Signature:
            return compiled_for_caller(argument_types).signature

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Context, builder: Builder, signature: Signature, args: Arguments) -> ir.Value:
        compiled = compiled_for_caller(signature.args)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, args)

    infer_global(function, types.Function(Typing))
    return function


@cache
def _compile_helper(
    function: Callable,
    argument_types: tuple[types.Type, ...],
    fastmath: frozenset[str],
    counts_references: bool,
    is_inlined: bool,
) -> CompileResult:
    """Compile a helper for these argument types, as code that only other compiled code can call."""
    flags = _Flags()
    flags.nrt = counts_references
    flags.forceinline = is_inlined
    flags.fastmath = set(fastmath)
    flags.error_model = "numpy"

    # Only compiled code calls a helper, so it needs no entry for Python or for C.
    flags.no_compile = True
    flags.no_cpython_wrapper = True
    flags.no_cfunc_wrapper = True

    return compile_extra(
        cpu_target.typing_context,
        cpu_target.target_context,
        function,
        argument_types,
        return_type=None,
        flags=flags,
        locals={},
        library=_HelperCode(cpu_target.target_context.codegen(), function.__name__),
        pipeline_class=_PlainCompiler,
    )
