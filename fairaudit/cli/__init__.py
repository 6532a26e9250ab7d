"""`fairaudit` opens the dashboard; `fairaudit run` audits a file and writes the results to a folder."""

import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NoReturn

from fairaudit.cli.flags import build_parser, options_as_shell_flags
from fairaudit.core.errors import InputError


@contextmanager
def _signals_as_keyboard_interrupt() -> Iterator[None]:
    """Treat a termination signal or a closed terminal like Ctrl-C, so that no half-written file stays behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    requests = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    heeded = (one for one in requests if signal.getsignal(one) != signal.SIG_IGN)  # not those that nohup turned off
    before = {one: signal.signal(one, signal.default_int_handler) for one in heeded}
    try:
        yield
    finally:
        for one, handler in before.items():
            signal.signal(one, handler)


@contextmanager
def _garbage_collector_paused() -> Iterator[None]:
    """Pause garbage collection, and exempt the objects that are created meanwhile from all later collections.

    Importing the libraries creates about a million objects that never become garbage. Scanning them repeatedly would
    take a fifth of the time of a small audit.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main(
    arguments: Sequence[str] | None = None, loading: Callable[[], AbstractContextManager[None]] = nullcontext
) -> int:
    """Run the command. Return 0; 1 for a finding under `--fail-on-finding`; 2 for bad input; or 130 if stopped.

    The libraries are imported inside the context `loading`.
    """
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # a console that lacks δ must not end the run
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = build_parser(not {"run", "-h", "--help"}.isdisjoint(arguments))
    if "run" not in arguments and {"--out", "--outcome", "--settings"}.intersection(arguments):
        parser.error("to audit a file without the dashboard, start with: fairaudit run FILE")
    given = vars(parser.parse_args(arguments))
    try:
        if given.get("command") is None:
            with loading():
                from fairaudit.dashboard.server import serve  # only the dashboard needs Streamlit
            serve(given["port"], not given["no_browser"], given.get("file"))
            return 0
        with _signals_as_keyboard_interrupt():
            with loading():
                from fairaudit.cli.run import run_audit  # the scientific libraries take seconds to load
            has_finding = run_audit(given)
        return 1 if has_finding and given.get("fail_on_finding") else 0
    except InputError as error:
        print(f"fairaudit: {error}", file=sys.stderr)
        for remedy in error.remedies:
            print(f"  Perhaps: {options_as_shell_flags(remedy)}", file=sys.stderr)
        return 2
    except MemoryError:
        print("fairaudit: this machine ran out of memory. Audit fewer rows or columns at a time.", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"fairaudit: the system refused a step: {error.strerror or error}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("fairaudit: stopped.", file=sys.stderr)
        return 130


def run_and_exit() -> NoReturn:
    """Run the command as a process of its own, and exit with its status."""
    status = main(loading=_garbage_collector_paused)
    gc.freeze()  # the process ends, so a last search for garbage would only keep the user waiting
    sys.exit(status)
