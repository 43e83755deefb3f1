"""Numba, made to optimise a kernel and all that it calls in one pass.

Left alone, it turns each function into machine code, and then again as part of each caller, all the
way up. Here what a kernel calls, NumPy's functions included, stays as LLVM IR until it is linked.
"""

from typing import Any

from llvmlite import binding
from numba import njit, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class Kernel(CPUDispatcher):
    """Python calls this, and other kernels call a twin that has no wrapper for Python."""

    def __init__(self, function: Any, variables: dict[str, Any], options: dict[str, Any]) -> None:
        options = options | {"no_cfunc_wrapper": True}
        super().__init__(function, variables, options | {"nopython": True}, _Compiler)
        self._twin = njit(function, no_cpython_wrapper=True, **options)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Or each constant argument would have the function compiled again for it.
        return self._twin.get_call_template(tuple(map(types.unliteral, args)), kws)

    def get_overload(self, sig: Any) -> Any:
        return self._twin.get_overload(sig)


class _Compiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = _Library(codegen, func.__qualname__)
        self.state.library.enable_object_caching()
        # Numba compiles under a global lock, so no one else's function is caught by this.
        usual, codegen._library_class = codegen._library_class, _Callee
        try:
            return super().compile_extra(func)
        finally:
            codegen._library_class = usual


class _Library(JITCodeLibrary):
    """Of Numba's three rounds of optimisation, it runs only the last."""

    def _optimize_functions(self, module: binding.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        tuning = binding.create_pipeline_tuning_options(3)
        tuning.loop_unrolling = False  # a quarter of LLVM's time, and the kernels run no faster
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


class _Callee(_Library):
    """It is only ever linked into a caller, which optimises it."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Loads only the variables in which Numba goes on to store each function's environment."""
        names = [variable.name for variable in self._final_module.global_variables]
        stub = [f'@"{name}" = common global ptr null' for name in names if "NumbaEnv" in name]
        self._codegen._add_module(binding.parse_assembly("\n".join(stub)))
        self._finalized = True
