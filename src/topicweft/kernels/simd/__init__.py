"""All use of numba's internals."""
