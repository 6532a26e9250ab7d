"""Find which groups and which people were treated worse than comparable others.

These names are the public interface. Everything else in the package is private.
"""

from fairaudit.audit import Audit
from fairaudit.errors import InputError
from fairaudit.tables.combine import join, stack
from fairaudit.tables.read import read_table
from fairaudit.version import VERSION

__all__ = ["Audit", "InputError", "join", "read_table", "stack"]
__version__ = VERSION
