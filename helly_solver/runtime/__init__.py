"""Errors, arrays, cancellation, tasks, processes, atomic files and kernels."""
