"""The documented limits on a table's size, and the check that enforces them."""

from fairaudit.core.errors import InputError
from fairaudit.core.messages import join_sentences, say

MAX_BYTES = 2**30  # of a file that is held in memory, as an upload or a workbook is
MAX_BYTES_ON_DISK = 16 * 2**30  # of CSV or Parquet that is opened by its path
MAX_ROWS = 30_000_000
MAX_CELLS = 3_000_000_000
MAX_PEOPLE = 500_000_000  # in a table of counts
MAX_COLUMNS = 2_000
MAX_LETTERS = 2_000  # in a cell of a column that is in use
MAX_CONTEXT = 50
MAX_STAGES = 20
MAX_PERIODS = 60
MAX_AUDITS = 30  # that one user has open
MOST_UNITS_LISTED = 200  # in a breakdown of the report
MOST_SEARCHED_COLUMNS = 200  # the first of a wide table, among which one of some kind is looked for
MOST_KEPT = 256  # results of one step that are kept for the studies of one audit
LARGE = 200_000  # rows, from which cells stay codes and arrays are kept small
HUGE = 1_000_000  # rows, from which those arrays are kept on disk


def is_large_table(rows: int) -> bool:
    return rows > LARGE


def check_size(*, size: int = 0, rows: int = 0, columns: int = 0, on_disk: bool = False) -> None:
    """Raise an `InputError` if a table has more rows, columns or bytes than FairAudit's limits allow."""
    fewer = say("Remove columns that the audit does not need, or audit one period at a time.")
    if size > (MAX_BYTES_ON_DISK if on_disk else MAX_BYTES):
        why = say(
            "The file holds more than {most} GB of data once unpacked, which is the limit.", most=16 if on_disk else 1
        )
        by_path = say("A CSV or Parquet file of up to 16 GB opens with the command: fairaudit FILE")
        raise InputError(join_sentences(why, fewer, None if on_disk else by_path))
    if rows > MAX_ROWS:
        raise InputError(
            say(
                "The table has more than {most} rows, which is the limit. Audit one period or branch at a time.",
                most=MAX_ROWS,
            )
        )
    if columns > MAX_COLUMNS:
        raise InputError(
            say(
                "The table has {columns} columns and the limit is {most}. Remove those that the audit does not need.",
                columns=columns,
                most=MAX_COLUMNS,
            )
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            join_sentences(say("The table has more than {most} cells, which is the limit.", most=MAX_CELLS), fewer)
        )
