"""`fairaudit` opens the dashboard; `fairaudit run` audits a file and writes the results to a folder."""

import sys
from collections.abc import Sequence

from fairaudit.cli.flags import as_flags, build_parser
from fairaudit.cli.run import run_audit
from fairaudit.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # a console that lacks δ must not end the run
    given = vars(build_parser().parse_args(arguments))
    if given["command"] is None:
        from fairaudit.dashboard.server import serve  # only the dashboard needs Streamlit

        serve(given["port"], not given["no_browser"])
        return 0
    try:
        run_audit(given)
    except InputError as error:
        print(f"fairaudit: {error}", file=sys.stderr)
        for remedy in error.remedies:
            print(f"  Perhaps: {as_flags(remedy)}", file=sys.stderr)
        return 2
    except MemoryError:
        print("fairaudit: this machine ran out of memory. Audit fewer rows or columns at a time.", file=sys.stderr)
        return 2
    return 0
