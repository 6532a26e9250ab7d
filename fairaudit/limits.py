"""The stated limits, and their refusals."""

from fairaudit.errors import InputError

MAX_BYTES = 2**30
MAX_ROWS = 5_000_000
MAX_PEOPLE = 500_000_000  # in a table of counts
MAX_COLUMNS = 2_000
MAX_CONTEXT = 50
MAX_STAGES = 20
MAX_PERIODS = 60


def check_size(*, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    """Refuse a table that is known to be past a limit."""
    if size > MAX_BYTES:
        raise InputError(
            "The file holds more than 1 GB of data once unpacked, which is the limit. "
            "Remove columns that the audit does not need, or audit one period at a time."
        )
    if rows > MAX_ROWS:
        raise InputError(
            f"The table has more than {MAX_ROWS:,} rows, which is the limit. Audit one period or branch at a time."
        )
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns and the limit is {MAX_COLUMNS:,}. "
            "Remove those that the audit does not need."
        )
