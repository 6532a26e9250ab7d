"""Find which groups and which people were treated worse than comparable others.

These names are the public interface. Everything else in the package is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fairaudit.core.errors import InputError
from fairaudit.core.version import VERSION

if TYPE_CHECKING:
    from fairaudit.api.audit import Audit
    from fairaudit.tables.combine import join, stack
    from fairaudit.tables.io.read import read_table
    from fairaudit.tables.versions import versions

__all__ = ["Audit", "InputError", "join", "read_table", "stack", "versions"]
__version__ = VERSION
_HOMES = {
    "Audit": "api.audit",
    "join": "tables.combine",
    "stack": "tables.combine",
    "read_table": "tables.io.read",
    "versions": "tables.versions",
}


def __getattr__(name: str) -> Any:
    """Return a public name, importing its module only now, so that the command can answer `--help` at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'fairaudit' has no attribute '{name}'")
    return getattr(import_module(f"fairaudit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
