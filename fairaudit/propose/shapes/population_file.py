"""The shares of a population, from a small table of their own."""

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.reading import ColumnKind
from fairaudit.study.amounts import currency_or_percent_sign_of
from fairaudit.tables import hints
from fairaudit.tables.meaning.columns import Columns

_MOST_ROWS = 5_000


def read_population_shares(columns: Columns) -> dict[str, str]:
    """Return the value of the option `population` from a file of population shares.

    Each row has an optional unit, and then either a category and its share, or a column for each category.
    """
    figures = [
        name for name in columns.names if columns[name].kind == ColumnKind.NUMBER and not columns[name].range_texts
    ]
    labels = [name for name in columns.names if name not in figures]
    is_long, is_wide = len(figures) == 1 and 1 <= len(labels) <= 2, len(figures) > 1 and len(labels) <= 1
    if not (is_long or is_wide) or len(columns.table) > _MOST_ROWS:
        raise InputError(
            say("A file of shares needs a column of categories and one of shares. A column of units may stand first.")
        )
    shares: dict[str, str] = {}
    for row in range(len(columns.table)):
        words = [columns[name].label(columns[name].codes[row]) for name in labels]
        for name in figures:
            parts, column = [*words, name] if is_wide else words, columns.usable_column_or_raise(name)
            if hints.SUMMING.fullmatch(normalise_text(parts[-1])):
                continue
            if (key := "=".join(parts)) in shares:
                raise InputError(say("The file of shares has “{key}” twice.", key=key))
            share = column.label(column.codes[row]).removesuffix("%")
            shares[key] = f"{share}%" if currency_or_percent_sign_of(columns, name) == "%" else share
    return shares
