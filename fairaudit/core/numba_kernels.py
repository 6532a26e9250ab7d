"""Kernels: loops that numba compiles when they are first called, and keeps on disk where it may write."""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core import event

from fairaudit.core import long_tasks


def compiled_with_numba(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function with numba, as a decorator. It releases the GIL, so threads can run it side by side."""
    try:
        return njit(nogil=True, cache=True, error_model="numpy", **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written to
        return njit(nogil=True, error_model="numpy", **options)(function)


class _CompilationListener(event.Listener):
    def on_start(self, _event: Any) -> None:
        long_tasks.DELAYS.append("Compiling for this machine, which is needed only once")

    def on_end(self, _event: Any) -> None:
        long_tasks.DELAYS.pop()


event.register("numba:compile", _CompilationListener())
