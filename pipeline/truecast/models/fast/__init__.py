"""The models that run on every series, as Numba kernels or array code."""
