"""How the loops that NumPy cannot express are compiled.

numba notices a change only in a function's own file, so a kernel calls no other file's kernels.
"""

from functools import partial

from numba import njit

# Division by zero gives inf, as in NumPy, and the C entry point would only slow the compiler.
_compile = partial(njit, cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)

kernel = _compile()
summing_kernel = _compile(fastmath={"reassoc", "contract"})
"""May add in any order, so that its sums vectorise."""
