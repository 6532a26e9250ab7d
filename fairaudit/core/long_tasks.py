"""Long work: running it on several cores, reporting its progress, and abandoning it.

A listener abandons the work by raising from its callback; tasks that have not started then never do.
"""

import ctypes
import os
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
Listener = Callable[[str, float], None]

WORKERS = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8)
DELAYS: list[str] = []  # what holds up all threads just now
REPORT_INTERVAL = 0.25  # seconds between reports, while waiting
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_progress_to(listener: Listener) -> Iterator[None]:
    """Send the progress of this thread's work to `listener(label, fraction)`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report_progress(label: str, fraction: float) -> None:
    """Tell this thread's listener how far the work has got. The listener may abandon the work by raising here."""
    if listener := _listener.get():
        listener(next(iter(DELAYS), label), fraction)


@cache
def _native_thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _single_threaded() -> None:
    # The cores are shared out between tasks. Native thread pools inside each task would only spin against one another.
    _native_thread_pools().select(user_api="openmp").limit(limits=1)


class _SingleBlasThreadContext:
    """A context that limits BLAS to one thread.

    Our matrices are small, and idle threads would spin on the other cores.
    """

    def __init__(self) -> None:
        self._users = 0
        self._lock = threading.Lock()
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit.enter_context(_native_thread_pools().select(user_api="blas").limit(limits=1))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.close()


one_blas_thread = _SingleBlasThreadContext()


def in_parallel(task: Callable[[Item], Result], items: Sequence[Item], label: str) -> Iterator[Result]:
    """Yield `task(item)` for each item, in order. Tasks should release the GIL."""
    report_progress(label, 0.0)
    filters = warnings.filters  # scikit-learn swaps this list for copies, and its threads may put back the wrong one
    pool = ThreadPoolExecutor(WORKERS, initializer=_single_threaded)
    try:
        pending, ahead = deque[Future[Result]](), 2 * WORKERS  # results that nobody has taken yet hold memory
        with one_blas_thread:
            for done in range(len(items)):
                pending.extend(pool.submit(task, item) for item in items[done + len(pending) : done + ahead])
                while not wait([pending[0]], REPORT_INTERVAL).done:
                    report_progress(label, done / len(items))
                report_progress(label, (done + 1) / len(items))
                yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        warnings.filters = filters


def consecutive_slices(length: int, size: int) -> list[slice]:
    """Return consecutive slices of at most `size` items that cover `length` items."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


@contextmanager
def reporting_progress_as_step(label: str, done: int, total: int) -> Iterator[None]:
    """Within this context, report progress as belonging to step number `done` out of `total` steps."""
    report_progress(label, done / total)
    outer = _listener.get() or (lambda label, fraction: None)
    with reporting_progress_to(lambda _label, _fraction: outer(next(iter(DELAYS), label), done / total)):
        yield
    release_memory_if_table_is_huge()


def release_memory_if_table_is_huge() -> None:
    """Release memory between two steps, if a huge table is open. For other tables it is not worth the time."""
    from fairaudit.core.memory_mapping import has_mapped_arrays  # the command's help loads this module, but not NumPy

    if has_mapped_arrays():
        release_memory()


def release_memory() -> None:
    """Return to the operating system the memory that the allocators still hold for freed arrays."""
    import pyarrow

    from fairaudit.core.memory_mapping import release_mapped_pages

    release_mapped_pages()
    pyarrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)
