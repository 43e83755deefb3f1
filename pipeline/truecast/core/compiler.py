"""Numba, made to optimise a kernel and all that it calls in one pass.

Left alone, it turns each function into machine code, and then again as part of each caller, all the
way up. Here what a kernel calls, NumPy's functions included, stays as LLVM IR until it is linked.
"""

from pathlib import Path
from typing import Any

from filelock import FileLock
from llvmlite import binding
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher


class Kernel(CPUDispatcher):
    """Python calls this, and other kernels call a twin that has no wrapper for Python."""

    _cache: Any

    def __init__(self, function: Any, variables: dict[str, Any], options: dict[str, Any]) -> None:
        options = options | {"nopython": True, "no_cfunc_wrapper": True}
        super().__init__(function, variables, options, _Compiler)
        self._twin = CPUDispatcher(function, variables, options | {"no_cpython_wrapper": True})
        self.enable_caching()

    @property
    def is_cached(self) -> bool:
        return bool(self._cache._cache_file._load_index())

    def compile(self, sig: Any) -> Any:
        """One process at a time: the cache is not safe for two, and the second need only load."""
        lock = Path(self._cache.cache_path, f"{self.__module__}.{self.py_func.__name__}.lock")
        with global_compiler_lock, FileLock(lock, mode=0o666):  # users may share an install
            return super().compile(sig)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Or each constant argument would have the function compiled again for it.
        return self._twin.get_call_template(tuple(map(types.unliteral, args)), kws)

    def get_overload(self, sig: Any) -> Any:
        return self._twin.get_overload(sig)


class _Compiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = JITCodeLibrary(codegen, func.__qualname__)
        self.state.library.enable_object_caching()
        # Numba compiles under a global lock, so no one else's function is caught by this.
        usual, codegen._library_class = codegen._library_class, _Callee
        try:
            return super().compile_extra(func)
        finally:
            codegen._library_class = usual


class _Callee(JITCodeLibrary):
    """It is only ever linked into a caller, which optimises it."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        if any(each.name.startswith("_ZN7cpython") for each in self.get_defined_functions()):
            super()._finalize_final_module()  # a plain `njit`, which Python may call too
            return
        # Load only the variables in which Numba goes on to store each function's environment.
        names = [variable.name for variable in self._final_module.global_variables]
        stub = [f'@"{name}" = common global ptr null' for name in names if "NumbaEnv" in name]
        self._codegen._add_module(binding.parse_assembly("\n".join(stub)))
        self._finalized = True
