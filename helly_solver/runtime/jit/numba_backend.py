"""Compiling and loading kernels. This is the only module that imports numba, and it uses numba's private API."""

import logging
import os
import pickle
import sys
from collections.abc import Callable
from functools import cache, partial
from types import FunctionType
from typing import Any, ParamSpec, TypeVar

import numba
import numpy as np
from numba.core import cgutils, serialize, types
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from helly_solver.runtime.cancellation import current_token, poll_cancellation
from helly_solver.runtime.jit import primitives
from helly_solver.runtime.jit.cache import get_cache_directory, load_entry, save_entry
from helly_solver.runtime.jit.kernel import Kernel
from helly_solver.runtime.jit.snapshot import KernelSnapshot, compute_fingerprint
from helly_solver.runtime.scope import current_scope

log = logging.getLogger(__name__)

P = ParamSpec("P")
R = TypeVar("R")
Native = Any  # an object of numba or llvmlite, whose internals have no type annotations

# Everything beside the kernel and its signature that determines the machine code, including this module as imported.
COMPILER_FINGERPRINT = compute_fingerprint(
    (
        (sys._getframe().f_code, primitives.COPY_BLOCK_BYTES),
        (numba.__version__, sys.modules["llvmlite"].__version__, np.__version__),
        sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_")),
    )
)

if hasattr(os, "register_at_fork"):  # a forked child must not inherit the lock from a thread that it does not have
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def _define_word_intrinsic(emit_code: Callable[[Native, Native], Native]) -> Native:
    def resolve_types(typing_context: Native, word: Native) -> Native:
        return types.int64(types.int64), lambda context, builder, signature, args: emit_code(builder, args[0])

    return intrinsic(resolve_types)


@intrinsic
def _is_cancelled(typing_context: Native, flag: Native) -> Native:
    def emit_code(context: Native, builder: Native, signature: Native, args: Native) -> Native:
        data = context.make_array(flag)(context, builder, args[0]).data
        return cgutils.is_true(builder, builder.load_atomic(data, "monotonic", 8))

    return types.boolean(flag), emit_code


@intrinsic
def _copy_block(
    typing_context: Native, source: Native, source_offset: Native, target: Native, target_offset: Native
) -> Native:
    def emit_code(context: Native, builder: Native, signature: Native, args: Native) -> None:
        source_address = builder.gep(context.make_array(source)(context, builder, args[0]).data, [args[1]])
        target_address = builder.gep(context.make_array(target)(context, builder, args[2]).data, [args[3]])
        cgutils.raw_memcpy(builder, target_address, source_address, args[1].type(primitives.COPY_BLOCK_BYTES), 1)

    return types.void(source, types.int64, target, types.int64), emit_code


_INTRINSICS: dict[object, Native] = {
    primitives.popcount: _define_word_intrinsic(lambda builder, word: builder.ctpop(word)),
    primitives.count_trailing_zeros: _define_word_intrinsic(lambda builder, word: builder.cttz(word, cgutils.true_bit)),
    primitives.make_bit_mask: _define_word_intrinsic(
        lambda builder, word: builder.shl(word.type(1), builder.and_(word, word.type(63)))
    ),
    primitives.copy_block: _copy_block,
    primitives.is_cancelled: _is_cancelled,
}


def attach_dispatcher(kernel: Kernel[P, R]) -> Callable[P, R]:
    """Set and return `kernel.dispatcher`, which loads or compiles the code for each new signature."""
    snapshot = kernel.snapshot
    with global_compiler_lock:
        if kernel.dispatcher is None:
            dispatcher = _create_dispatcher(snapshot, {}, is_entry_point=True)
            dispatcher._cache = _CodeLoader(snapshot)
            load_or_compile = dispatcher.compile

            def compile_signature(signature: Native) -> Native:
                dispatcher._cache.fetch_code(signature, dispatcher.targetctx)  # may wait, so it precedes numba's lock
                entry_point = load_or_compile(signature)
                kernel.is_compiled = True
                return entry_point

            dispatcher.compile = compile_signature
            kernel.dispatcher = dispatcher
        return kernel.dispatcher


def _create_dispatcher(snapshot: KernelSnapshot, callees: dict[str, Native], is_entry_point: bool = False) -> Native:
    def convert_global(value: object) -> object:
        if not isinstance(value, KernelSnapshot):
            return _INTRINSICS.get(value, value) if isinstance(value, FunctionType) else value
        key = f"{value.name}_{value.fingerprint}"
        if key not in callees:
            callees[key] = _create_dispatcher(value, callees)
        return callees[key]

    # numba imports a function's module when it loads the code, and derives the linker symbol from the qualified name.
    function = snapshot.link_function(convert_global, primitives.__name__)
    function.__qualname__ = f"{snapshot.name}_{snapshot.fingerprint}"
    # Without numba's runtime, passing an array costs no reference count, and cached code has no dependencies.
    options: Native = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    options |= {"forceinline": snapshot.is_inlined, "no_cpython_wrapper": not is_entry_point}
    return numba.njit(**options)(function)


class _CodeLoader(NullCache):
    """Supplies a dispatcher with code from the cache or from a child process. Failing both, numba compiles here."""

    def __init__(self, snapshot: KernelSnapshot) -> None:
        self._snapshot = snapshot
        self._directory = get_cache_directory(snapshot)
        self._fetched: dict[Native, bytes | None] = {}

    def fetch_code(self, signature: Native, context: Native) -> None:
        path = self._directory / _compute_entry_name(signature, context)
        content, scope = load_entry(path), current_scope.get()
        if content is None:
            poll_cancellation()
            _announce_compilation()
            if scope and current_token.get():  # outside a task nothing can cancel the call
                from helly_solver.runtime.jit.compiler_process import CompilerProcess

                compile_code = partial(_compile_to_bytes, self._snapshot, signature, path.name)
                content = scope.get_resource(CompilerProcess).compile_entry(path, compile_code)
        self._fetched[signature] = content

    def load_overload(self, signature: Native, context: Native) -> Native:
        content = self._fetched.pop(signature, None)
        return content and CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Native, result: Native) -> None:
        if content := _serialize_result(result):
            save_entry(self._directory / _compute_entry_name(signature, result.target_context), content)


def _compute_entry_name(signature: Native, context: Native) -> str:
    with global_compiler_lock:
        return compute_fingerprint((COMPILER_FINGERPRINT, tuple(map(str, signature)), context.codegen().magic_tuple()))


def _compile_to_bytes(snapshot: KernelSnapshot, signature: Native, entry_name: str) -> bytes | None:
    """Compile in the child. Return None if its compiler is not the parent's, as after an upgrade during the run."""
    dispatcher = _create_dispatcher(snapshot, {}, is_entry_point=True)
    if _compute_entry_name(signature, dispatcher.targetctx) != entry_name:
        return None
    dispatcher.compile(signature)
    return _serialize_result(dispatcher.overloads[signature])


def _serialize_result(result: Native) -> bytes | None:
    """Return None for code that contains addresses, which are valid in this process only."""
    return None if result.library.has_dynamic_globals else serialize.dumps(result._reduce())


@cache
def _announce_compilation() -> None:
    log.info("compiling kernels for this machine; later runs reuse them")
