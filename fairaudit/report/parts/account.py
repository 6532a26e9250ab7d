"""The wording of how each value of the table was interpreted."""

from collections.abc import Sequence
from itertools import groupby

from fairaudit.core.messages import Header, Value, Words, in_quotes, listed, say, separated
from fairaudit.propose.account import Item, Place, account
from fairaudit.report.blocks import Block, Table
from fairaudit.report.tables import Row
from fairaudit.report.text.numbers import Figures
from fairaudit.study.prepare import Study

PLACES = {
    Place.FAVOURABLE: say("favourable"),
    Place.UNFAVOURABLE: say("unfavourable"),
    Place.UNDECIDED: say("not decided"),
    Place.CATEGORY: say("a category"),
    Place.UNKNOWN: say("not known"),
    Place.NOTHING: say("nothing"),
    Place.SEPARATE: say("separate rows"),
    Place.LATEST: say("the latest row"),
    Place.SUM: say("added up"),
}


def item_name(item: Item) -> Words:
    """Return an item's value in quotation marks, or “rows whose ID repeats” for the item on repeated IDs."""
    return say("rows whose ID repeats") if item.value is None else in_quotes(Value(item.value, item.column))


def column_sentence(items: Sequence[Item]) -> Words:
    """Return what each value of one column counts as."""
    parts: list[Words] = [Header(items[0].column)]
    for place, some in groupby(sorted(items, key=lambda item: list(Place).index(item.place)), lambda item: item.place):
        values = listed(say("{what} ({count})", what=item_name(item), count=item.rows) for item in some)
        parts.append(values if place == Place.CATEGORY else say("{name}: {what}", name=PLACES[place], what=values))
    return separated(" · ", parts)


def account_blocks(study: Study) -> list[Block]:
    """Return a table of what each value of the outcome and the traits counts as, for the record."""
    rows: list[Row] = [
        {
            say("Column"): Header(item.column),
            say("Value"): item_name(item),
            say("Rows"): Figures.of(item).number(item.rows),
            say("Counts as"): PLACES[item.place],
        }
        for item in account(study)
    ]
    return [Table.of(say("How it was read"), rows)] if rows else []
