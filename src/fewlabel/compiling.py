"""How all numba code is compiled, and cached on disk without ever going stale."""

import gc
import hashlib
import logging
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from filelock import FileLock
from llvmlite import binding as llvm
from numba import types
from numba.core.codegen import JITCodeLibrary, get_host_cpu_features
from numba.core.compiler import Compiler, Flags, compile_extra
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

Function = TypeVar("Function", bound=Callable[..., Any])

# Turns an unsigned count back, since numba makes a float of unsigned plus signed.
signed: Callable[[Any], Any] = np.int64

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_OWN_IMPORT = re.compile(rb"^from fewlabel\.([\w.]+) import", re.MULTILINE)
_PACKAGE = Path(__file__).parent
_LONGEST_WAIT = 300  # seconds
# Steps of numba's compiler that plain loops do without. They serve closures, `with`, array expressions and the like.
_NEEDLESS_PASSES = {
    *("with_lifting", "inline_closure_likes", "make_function_op_code_to_jit_function", "Rewrite dynamic raises"),
    *("inline_inlinables", "inline_overloads", "nopython_rewrites", "rewrite_semantic_constants", "dead_branch_prune"),
    *("find_literally", "literal_unroll", "LiteralPropagation", "dump_parfor_diagnostics"),
}


def kernel(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls, with these further options of `numba.njit`. It releases the GIL.

    numba looks only at a kernel's own file before it trusts its cache. So the cached file is named after the source
    of the modules that it imports too, and after the processor, since different machines may share a folder. On
    an empty cache, a lock lets one of the jobs that start at once compile, while the others wait and load its result.
    The cache and the lock only save time, so a job that cannot have them goes on without.
    """
    function.__qualname__ += "_" + _fingerprint(Path(function.__code__.co_filename))
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS, **options)
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # No folder can be written.
        return dispatcher
    load_or_compile, lock = dispatcher.compile, Path(dispatcher.stats.cache_path, f"{function.__name__}.lock")

    def in_turn(signature: Any) -> Any:
        with ExitStack() as held:
            if gc.isenabled():  # The compiler makes millions of objects, and collecting takes a sixth of its time.
                gc.disable()
                held.callback(gc.enable)
            with suppress(OSError):  # A soft lock would outlive a job that is killed.
                held.enter_context(FileLock(lock, timeout=_LONGEST_WAIT, fallback_to_soft=False))
            with suppress(OSError):
                return load_or_compile(signature)
        return load_or_compile(signature)  # It was compiled but not saved, so this only looks it up.

    dispatcher.compile = in_turn
    return dispatcher


def lean_kernel(function: Function, notice: str | None = None) -> Function:
    """A kernel that compiles sooner. It allocates nothing, and its loops are neither unrolled nor vectorised.

    A `notice` is logged when it is compiled, and not when it is loaded.
    """

    class LeanCompiler(_PlainCompiler):
        def define_pipelines(self) -> list[Any]:
            if notice:
                logging.getLogger("fewlabel").warning(notice)
            self.state.library = _LeanCode(self.state.targetctx.codegen(), function.__name__)
            self.state.library.enable_object_caching()
            return super().define_pipelines()

    return kernel(function, _nrt=False, pipeline_class=LeanCompiler)


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return _for_kernels(function, nrt=True, forceinline=False)


def inlined(function: Function) -> Function:
    """Compile a helper into its callers, without reference counting: it cannot allocate or return an array."""
    return _for_kernels(function, nrt=False, forceinline=True)


def shared(function: Function) -> Function:
    """As `inlined`, but one copy serves all callers: slower to call, and quicker to compile."""
    return _for_kernels(function, nrt=False, forceinline=False)


class _LeanCode(JITCodeLibrary):
    """Optimised once, where numba would do so three times."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = tuning.slp_vectorization = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _HelperCode(_LeanCode):
    """Only tidied. numba would optimise and assemble each helper with all that it calls, and again in each caller."""

    def _optimize_final_module(self) -> None:
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(self._final_module, self._codegen._pass_builder())

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PlainCompiler(Compiler):
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [step for step in pipeline.passes if step[0].name() not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]


class _Flags(Flags):
    def values(self) -> dict[str, Any]:
        # numba compares flags for every operator that it types. Listing the defaults too takes a tenth of its time.
        return self._values


def _for_kernels(function: Function, nrt: bool, forceinline: bool) -> Function:
    """Teach numba to call the function. It is compiled once for each list of types, with its kernel's `fastmath`."""

    @cache
    def compiled(arguments: tuple[Any, ...], fastmath: frozenset[str]) -> Any:
        flags, typing, target = _Flags(), cpu_target.typing_context, cpu_target.target_context
        flags.nrt, flags.forceinline, flags.fastmath, flags.error_model = nrt, forceinline, set(fastmath), "numpy"
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        code = _HelperCode(target.codegen(), function.__name__)
        return compile_extra(typing, target, function, arguments, None, flags, {}, code, _PlainCompiler)

    def for_caller(arguments: tuple[Any, ...]) -> Any:
        fastmath = getattr(ConfigStack().top().fastmath, "flags", ())
        return compiled(tuple(map(types.unliteral, arguments)), frozenset(fastmath))

    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: tuple[Any, ...], _: Any) -> Any:
            return for_caller(arguments).signature

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        helper = for_caller(signature.args)
        context.add_linking_libs([helper.library])
        return context.call_internal(builder, helper.fndesc, signature, arguments)

    infer_global(function, types.Function(Typing))
    return function


@inlined
def span(start: int, stop: int) -> Any:
    """An unsigned range: indexing with it skips the check for a negative index."""
    return range(np.uint64(start), np.uint64(stop))


@cache
def _fingerprint(path: Path) -> str:
    source = path.read_bytes()
    modules = (_PACKAGE / f"{name.decode().replace('.', '/')}.py" for name in _OWN_IMPORT.findall(source))
    imported = [_fingerprint(module) for module in modules if module.is_file()]
    return hashlib.sha256(source + "".join([*imported, get_host_cpu_features()]).encode()).hexdigest()[:12]
