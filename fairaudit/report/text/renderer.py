"""The renderer of messages for pages and documents.

Where the command would name a flag, it names the matching dashboard control.
"""

import gettext
import io
from functools import cache
from importlib.resources import files

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from fairaudit.core.messages import Message, MessageRenderer, TranslatableText, UntranslatedText, say
from fairaudit.spec.output_options import Language

_MEND = say("“Mend values”")
_BUTTON = say("a button below")
_TWO_LISTS = say("the two lists above")
CONTROLS: dict[str, TranslatableText] = {
    "--sheet": say("“Sheet” on the Data page"),
    "--separator": say("“Separator” on the Data page"),
    "--encoding": say("“Encoding” on the Data page"),
    "--header-row": say("“Header row” on the Data page"),
    "--footer-rows": say("“Rows of totals or notes” on the Data page"),
    "--decimal": say("“Decimal mark” on the Data page"),
    "--day-first or --month-first": say("“Order of dates” on the Data page"),
    "--kind": say("“Change a column's kind” on the Data page"),
    "--sex-column and --race-column": _TWO_LISTS,
    "--women and --men": _TWO_LISTS,
    "--omit-small": say("the tick above"),
    "--for-counsel": say("“Who will read these files?”"),
    "--decision": say("“Kind of decision”"),
    "--yearly-hours": say("“Paid hours of a full-time year”"),
    "--pay-period": say("“The pay is for”"),
    "--variable-pay-period": say("“The variable pay is for”"),
    "--worker-category": say("“Categories of workers”"),
    "--letter-for": say("“Letters for”"),
    "--job-title": say("“Column of job titles”"),
    "--better": say("“Better for the person”"),
    "--ratings": say("“Better for the person”"),
    "--population": say("“Only those who were chosen” on the Question page"),
    "--shape": say("“Each row of the table is”"),
    "--out-of": say("“Out of”"),
    "--versions-of": say("“Column of cases”"),
    "--within": say("“Within”"),
    "--since": say("“Start date or length of service”"),
    "--count": say("“Head count”"),
    "--by": say("“over all and in each”"),
    "--stages": say("“Stages, in order”"),
    "--missing": _MEND,
    "--leave-out-rows": _MEND,
    "--recode": _MEND,
    "--age-at": _MEND,
    "--factor": say("the factors on the Question page"),
    "--repeated-ids": _BUTTON,
    "--loose-ids or --exact-ids": _BUTTON,
    "--per": say("“Scale by hours or a full-time share”"),
    "--monthly": say("the tick beside “Months of back pay”"),
    "--id": say("“ID column”"),
    "--period-unit": say("“By”"),
    "--period-order": say("“Earliest first” on the Periods page"),
    "--score-column": say("“Score”"),
    "--pass-mark": say("“Today's cut-off”"),
    "--on": say("“Join by”"),
    "--part-column": say("“Name of the new column”"),
    "--bins": say("“Cut-off”"),
    "--blank-unfavourable": say("“A blank means unfavourable”"),
}
ENGLISH = MessageRenderer(control_names_by_flag=CONTROLS)


@cache
def message_renderer_for_language(language: Language) -> MessageRenderer:
    """Return the renderer for messages in one language.

    Names of dashboard controls stay in English, as the pages are.
    """
    if language == Language.ENGLISH:
        return ENGLISH
    with (files("fairaudit") / "locale" / f"{language}.po").open("rb") as source:
        write_mo(compiled := io.BytesIO(), read_po(source))
    controls = {flag: UntranslatedText(str(control)) for flag, control in CONTROLS.items()}
    return MessageRenderer(language.value, gettext.GNUTranslations(io.BytesIO(compiled.getvalue())), controls)


def mentions_dashboard_control(words: TranslatableText) -> bool:
    """Return whether a message mentions an option for which the dashboard has a control."""
    return any(
        flag in CONTROLS
        for one in words.walk()
        if isinstance(one, Message)
        for flag in one.command_line_flags_mentioned
    )
