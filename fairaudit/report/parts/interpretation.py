"""The wording of how each value of the table was interpreted."""

from collections.abc import Sequence
from itertools import groupby

from fairaudit.core.messages import (
    ColumnHeading,
    QuotedCellValue,
    TranslatableText,
    in_quotes,
    join_with_and,
    join_with_separator,
    say,
)
from fairaudit.propose.interpretation import Interpretation, InterpretedValue, interpreted_values
from fairaudit.report.blocks import Block, Table
from fairaudit.report.tables import Row
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.study.prepare import Study

INTERPRETATION_WORDS = {
    Interpretation.FAVOURABLE: say("favourable"),
    Interpretation.UNFAVOURABLE: say("unfavourable"),
    Interpretation.UNDECIDED: say("not decided"),
    Interpretation.CATEGORY: say("a category"),
    Interpretation.UNKNOWN: say("not known"),
    Interpretation.NOTHING: say("nothing"),
    Interpretation.SEPARATE: say("separate rows"),
    Interpretation.LATEST: say("the latest row"),
    Interpretation.SUM: say("added up"),
}


def interpreted_value_name(item: InterpretedValue) -> TranslatableText:
    """Return the name of one line in the list of interpreted values: the value in quotes, or “rows whose
    ID repeats”.
    """
    return say("rows whose ID repeats") if item.value is None else in_quotes(QuotedCellValue(item.value, item.column))


def column_interpretation_sentence(items: Sequence[InterpretedValue]) -> TranslatableText:
    """Return a sentence on how each value of one column was interpreted, such as which are favourable."""
    parts: list[TranslatableText] = [ColumnHeading(items[0].column)]
    for place, some in groupby(
        sorted(items, key=lambda item: list(Interpretation).index(item.interpretation)),
        lambda item: item.interpretation,
    ):
        values = join_with_and(
            say("{what} ({count})", what=interpreted_value_name(item), count=item.row_count) for item in some
        )
        parts.append(
            values
            if place == Interpretation.CATEGORY
            else say("{name}: {what}", name=INTERPRETATION_WORDS[place], what=values)
        )
    return join_with_separator(" · ", parts)


def interpretation_blocks(study: Study) -> list[Block]:
    """Return a table of what each value of the outcome and the traits counts as, for the record."""
    rows: list[Row] = [
        {
            say("Column"): ColumnHeading(item.column),
            say("Value"): interpreted_value_name(item),
            say("Rows"): NumberFormatter.for_people_in(item).number(item.row_count),
            say("Counts as"): INTERPRETATION_WORDS[item.interpretation],
        }
        for item in interpreted_values(study)
    ]
    return [Table.from_rows(say("How it was read"), rows)] if rows else []
