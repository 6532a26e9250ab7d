"""How the table was understood, in words."""

from collections.abc import Sequence
from itertools import groupby

from fairaudit.core.cell import head_count
from fairaudit.propose.account import Item, Place, account
from fairaudit.report.blocks import Block, Table
from fairaudit.report.text.words import listed
from fairaudit.study.prepare import Study


def item_name(item: Item) -> str:
    """Its value, or that it is about repeated IDs."""
    return "IDs that repeat" if item.value is None else f"“{item.value}”"


def column_sentence(items: Sequence[Item]) -> str:
    """What each value of one column counts as."""
    by_place = groupby(sorted(items, key=lambda item: list(Place).index(item.place)), lambda item: item.place)
    parts = (
        f"{place}: " * (place != Place.CATEGORY) + listed(f"{item_name(item)} ({item.rows:,})" for item in some)
        for place, some in by_place
    )
    return f"{items[0].column} · {' · '.join(parts)}"


def account_blocks(study: Study) -> list[Block]:
    """For the record."""
    items = account(study)
    rows = [(item.column, item_name(item), item.rows, str(item.place)) for item in items]
    lines = [head_count(item.rows) for item in items]
    return [Table.of("How it was read", ["Column", "Value", "Rows", "Counts as"], rows, lines=lines)] if items else []
