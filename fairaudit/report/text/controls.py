"""Messages name the command's flags. On a page or in a report, each flag becomes the control that does the same."""

import re

_READING = "“{}” on the Data page"
CONTROLS = {
    "--sheet": _READING.format("Sheet"),
    "--separator": _READING.format("Separator"),
    "--encoding": _READING.format("Encoding"),
    "--header-row": _READING.format("Header row"),
    "--footer-rows": _READING.format("Rows of totals or notes"),
    "--decimal": _READING.format("Decimal mark"),
    "--day-first or --month-first": _READING.format("Order of dates"),
    "--kind": _READING.format("Change a column's kind"),
    "--sex-column and --race-column": "the two lists above",
    "--omit-small": "the tick above",
    "--smallest-cell 1": "“Withhold figures under” set to 1",
    "--better": "“Better for the person”",
    "--missing": "“Mend values”",
    "--women and --men": "the two lists above",
    "--sex-column": "the list above",
    "--factor": "the factors on the Question page",
    "--repeated-ids": "a button below",
    "--per": "“Scale by hours or a full-time share”",
    "--stages": "“Stages, in order”",
    "--monthly": "the tick beside “Months of back pay”",
    "--id": "“ID column”",
    "--period-unit": "“By”",
    "--period-order": "“Earliest first” on the Periods page",
    "--period": "“Periods from”",
    "--score-column": "“Score”",
    "--pass-mark": "“Today's cut-off”",
    "--on": "“Join by”",
    "--part-column": "“Name of the new column”",
    "--loose-ids or --exact-ids": "a button below",
    "--leave-out-rows": "“Mend values”",
    "--recode": "“Mend values”",
    "--age-at": "“Mend values”",
    "--bins": "“Cut-off”",
    "--blank-unfavourable": "“A blank means unfavourable”",
}
_FLAG = re.compile(f"“[^”]*”|({'|'.join(CONTROLS)})(?![\\w-])")


def with_controls(text: str) -> str:
    """What stands in quotation marks is the user's own, and stays."""
    return _FLAG.sub(lambda found: CONTROLS.get(found[1], found[0]), text) if "--" in text else text
