"""The notes that the statistical code has for the user, each stored as a template and its values."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, unique
from typing import Any, NamedTuple

import numpy as np


class PluralTemplate(NamedTuple):
    """A note's template in singular and plural. The note's value named `count_placeholder` chooses between them."""

    count_placeholder: str
    singular: str
    plural: str


@unique
class NoteTemplate(Enum):
    """A kind of note, with its message template.

    Calling it with values makes a note: `NoteTemplate.SAME_AS(column="age")`.
    """

    # Reading a file
    AS_WRITTEN = "{text}"
    FROM_ARCHIVE = "Read “{name}” from the archive."
    WEB_PAGE = "The file is a web page. Its largest table was read."
    SHEET_CHOSEN = "Read the sheet “{sheet}”. To read {others} instead, use {--sheet}."
    HIDDEN_SHEETS = "The workbook also has hidden sheets, which were not read: {sheets}."
    HIDDEN_ROWS = PluralTemplate(
        "rows",
        "The sheet has {count} hidden row, row {first}, perhaps under a filter. It is read like the others.",
        "The sheet has {count} hidden rows, from row {first} on, perhaps under a filter. They are read like the "
        "others.",
    )
    HIDDEN_COLUMNS = "The sheet has hidden columns, {letters}. They are read like the others."
    FORMULAS_UNSAVED = PluralTemplate(
        "cells",
        "The workbook stores no result for {count} formula, from {first} on, so they are read as blank. Open it in a "
        "spreadsheet and save it again.",
        "The workbook stores no result for {count} formulas, from {first} on, so they are read as blank. Open it in "
        "a spreadsheet and save it again.",
    )
    USER_MISSING = "In “{column}”, the file itself calls these missing, and they are read as blank: {kinds}."
    SUBTOTALS = PluralTemplate(
        "rows",
        "Set aside {count} row adding up other rows (row {first}: {text}).",
        "Set aside {count} rows adding up other rows (row {first}: {text}).",
    )
    MERGED_CELLS = "Where cells are merged down a column, their value is read in each of those rows."
    VALUE_LABELS = "Value labels are shown in place of their codes."
    SHORT_ROWS = PluralTemplate(
        "rows",
        "{count} row with too few cells, from row {first} on. Their last cells are read as blank. If a cell is "
        "missing from the middle, mend the file.",
        "{count} rows with too few cells, from row {first} on. Their last cells are read as blank. If a cell is "
        "missing from the middle, mend the file.",
    )
    REPEATED_HEADER = PluralTemplate(
        "rows",
        "Set aside {count} row repeating the header (row {first}: {text}).",
        "Set aside {count} rows repeating the header (row {first}: {text}).",
    )
    ROWS_ABOVE = PluralTemplate(
        "rows",
        "Set aside {count} row above the data (row {first}: {text}). If that is wrong, set {--header-row}.",
        "Set aside {count} rows above the data (row {first}: {text}). If that is wrong, set {--header-row}.",
    )
    ROWS_BELOW = PluralTemplate(
        "rows",
        "Set aside {count} row of totals or notes (row {first}: {text}). If that is wrong, set {--footer-rows}.",
        "Set aside {count} rows of totals or notes (row {first}: {text}). If that is wrong, set {--footer-rows}.",
    )
    DATA_ABOVE = "Row {first} looks like a decision, but is not read as one because of {--header-row}."
    DATA_BELOW = "Row {first} looks like a decision, but is not read as one because of {--footer-rows}."
    EMPTY_ROWS = PluralTemplate(
        "rows", "Skipped {count} empty row inside the table.", "Skipped {count} empty rows inside the table."
    )
    NO_HEADER = "The file has no header, so its columns are numbered. If it has one, set {--header-row}."
    RENAMED_COLUMNS = "Columns with a blank or repeated name are called {names} here."
    # Joining and stacking
    JOINED = PluralTemplate(
        "rows",
        "Joined “{name}” by “{column}”: {matched} of {count} row found their match there.",
        "Joined “{name}” by “{column}”: {matched} of {count} rows found their match there.",
    )
    UNMATCHED_LEFT = PluralTemplate(
        "rows",
        "{count} row found no match ({ids}), and their joined columns are blank.",
        "{count} rows found no match ({ids}), and their joined columns are blank.",
    )
    UNMATCHED_RIGHT = PluralTemplate(
        "rows", "{count} row of “{name}” matched nobody ({ids}).", "{count} rows of “{name}” matched nobody ({ids})."
    )
    IDS_LOOSELY = PluralTemplate(
        "rows",
        "IDs that are written differently, such as {ids}, were matched in {count} row.",
        "IDs that are written differently, such as {ids}, were matched in {count} rows.",
    )
    JOINED_REPEATS = PluralTemplate(
        "rows",
        "{count} row of “{name}” only repeated another, and each was used once.",
        "{count} rows of “{name}” only repeated another, and each was used once.",
    )
    STACKED = "Stacked {parts}. The new column “{column}” says where each row is from."
    PART_LACKS = "“{name}” lacks {columns}, which is blank in its rows."
    RESPELT = "The parts write the numbers or dates of {columns} differently, so these were put in one form."
    OF_PART = "“{name}”: {note}"
    # Reshaping a table
    COLUMN_PER_GROUP = "The table has a column for each of {groups}. Each is read as a group."
    TOTALS_OUT_OF = "Each row is read as a group of people: “{column}” out of “{other}”."
    TOTALS_AND_REST = "Each row is read as a group of people: those in “{column}”, and the others in “{other}”."
    TOTALS_IN_PERCENT = (
        "Each row is read as a group of people, with “{column}” as a percentage of “{other}”. The counts are worked "
        "out from that, so rounding may put them a little off."
    )
    MEANS_ALONE = "Each row is read as a group: the average “{column}” of so many people as “{other}” says."
    MEANS_WITH_SPREAD = "Each row is read as a group, with the average “{column}” and the standard deviation “{other}”."
    ONLY_THE_CHOSEN = "The table is taken to hold only those who were chosen."
    WITHIN_HORIZON = (
        "“{column}” is read as a yes if it is at most {time}, among those who by “{other}” have been there so long. "
        "Length of service is no context. Whoever left earlier counts as a no."
    )
    UP_TO_DAY = "{note} The records are taken to end on {when}."
    # Reading a column
    READ_AS_BLANK = PluralTemplate(
        "cells",
        "In “{column}”, {values} ({count} cell) is read as blank.",
        "In “{column}”, {values} ({count} cells) is read as blank.",
    )
    READ_AS_BLANK_IN = "In {columns}, {values} is read as blank."
    SPELLINGS_JOINED = "In “{column}”, spellings such as {values} are read as one value."
    SYNONYMS_JOINED = (
        "In “{column}”, {values} are read as one category. To keep them apart, make it exact text with {--kind}."
    )
    WORDS_AMONG_NUMBERS = PluralTemplate(
        "cells",
        "“{column}” holds {kind} and also {values} ({count} cell): each word is its own value.",
        "“{column}” holds {kind} and also {values} ({count} cells): each word is its own value.",
    )
    MIXED_CURRENCIES = "“{column}” mixes the currencies {signs}; the amounts are not converted."
    TAKEN_AS_HISPANIC = "People with {values} in “{column}” are taken to be Hispanic."
    RANGES_ORDERED = "In “{column}”, ranges such as {values} are read as ordered values."
    # Why people are left out
    OUTSIDE_FILTER = "rows outside the filter on {columns}"
    OUTSIDE_COMPARISON = "people outside the comparison that is looked at"
    TOTALS = "rows of totals"
    REPEATS = "repeats of other rows"
    NO_OUTCOME = "no value in “{column}”"
    OUTCOME_LEFT_OUT = "“{column}” is {values}"
    NOT_A_NUMBER = "“{column}” is not a number"
    NO_HOURS = "no hours or share in “{column}”"
    NOT_POSITIVE = "“{column}” is 0 or less"
    NO_WEIGHT = "a weight of 0"
    UNKNOWN_CATEGORY = "unknown {columns}"
    NEITHER_CLASS = "in neither class"
    LATER_ROWS = "further rows of a candidate who is counted by the first"
    SAME_PERSON = "further rows of a person who is counted once"
    NOT_REACHED = "did not reach “{stage}”"
    WAITING = "pending or withdrawn before “{stage}”"
    # Why a column is not context
    IS_A_STAGE = "it records how far people got"
    KNOWN_LATER = "it is known only of those who reached “{stage}”"
    CHANGES_BY_STAGE = "it changes from one of a candidate's rows to the next"
    DRIVEN_BY_SCORE = "it is a decision that follows from the score"
    SAID_TO_FOLLOW = "the auditor says that it follows from the decision"
    ANOTHER_DECISION = "it is named like another decision on the same case, which is no reason for this one"
    SAME_IN_VERSIONS = "each case is compared with its own other versions"
    NO_VALUES = "it has no values"
    ONE_VALUE = "it has the same value in every row"
    GIVES_AWAY_CLASS = "it gives away who is in the protected class, so nobody would have a counterpart"
    FIXES_OUTCOME = "it fixes the outcome: it is the decision in another form, or was filled in after it"
    FREE_TEXT = "it looks like free text"
    IDENTIFIER = "it looks like an identifier: most rows have their own value"
    SAMPLING_WEIGHT = "it looks like a sampling weight, which says nothing about the person"
    IS_CLUSTER = "it tells which rows belong together"
    SAME_AS = "it says the same as “{column}”"
    PAY_TOO = "it looks like pay too, which is no reason for pay. It can be added to the amount"
    PART_OF = "it is part of the sensitive column “{column}”"
    NOT_IN_LAYOUT = "in {layout}, it is not one of the usual reasons for a decision"
    TOO_MANY_COLUMNS = "the table has too many columns, and {kept} others bear more on the outcome and the class"
    # What was proposed, where the user chose nothing
    TAKEN_AS_OUTCOME = "“{column}” is taken as the outcome. {note}"
    TAKEN_AS_SENSITIVE = "People are compared by {values}, as no sensitive column was named."
    TAKEN_AS_FAVOURABLE = "{values} is taken as favourable, as no favourable value was named."
    TAKEN_AS_UNDECIDED = "Rows with {values} are left out, as nothing seems to have been decided there."
    TAKEN_AS_BETTER = "Going by its name, a {side} “{column}” is taken to be better for the person."
    TAKEN_AS_PAY_TOO = "{columns} is added to the pay, as the EU's categories are judged by all pay."
    TAKEN_AS_UNIT = "Each “{column}” is also looked at by itself."
    TAKEN_AS_UNITS = "“{column}” seems to say which unit each amount is in, so people are compared within its values."
    TAKEN_AS_SIBLINGS = "Those ticked in {columns} are a third category of the same trait, and in neither class."
    TAKEN_AS_COUNT = "This is a table of counts: each row stands for the number of people in “{column}”."
    TAKEN_AS_VERSIONS = (
        "Rows with the same “{column}” are taken to be versions of one case, and are compared within it."
    )
    TAKEN_AS_STAGES = "It seems to have been decided in the stages {stages}. Check their order."
    TAKEN_AS_AGES = "“{column}” is cut at {age}. Other ranges of ages are searched too."
    TAKEN_AS_BIRTHS = "“{column}” is read as each person's age at “{when}”."
    TAKEN_AS_LAYOFF = "This is taken to be a layoff. If it is not, say so with {--decision}."
    TAKEN_FROM_LAYOUT = "This is {layout}, so its codes are read as their words."
    # Preparing the question
    NAMED_LIKE_OUTCOME = "Suggested by its name."
    HOLDS_STAGES = "Suggested because it seems to tell how far each person got."
    HOLDS_DECISIONS = "Suggested because it holds {values}."
    IN_LAYOUT = "Suggested, like the rest of the question, because this is {layout}."
    ABSENT_LEFT_OUT = "{values} was to be left out, but no row of “{column}” holds it."
    ABSENT_UNKNOWN = "{values} was to be read as unknown, but no sensitive column holds it."
    ALL_UNFAVOURABLE = "In “{column}”, all of {values} count as unfavourable. Leave out any that is not."
    ABSENT_FAVOURABLE = "{values} was to be favourable, but no row of “{column}” holds it."
    NO_FACTORS = "Means, costs and statutory figures wait for what each “{column}” is worth: say so with {--factor}."
    BLANK_PART = "In “{column}”, a blank counts as 0."
    CLUSTERED = PluralTemplate(
        "clusters",
        "Rows with the same “{column}” are taken to belong together ({count} cluster). Every interval and test "
        "allows for that. In rates and means, each row counts.",
        "Rows with the same “{column}” are taken to belong together ({count} clusters). Every interval and test "
        "allows for that. In rates and means, each row counts.",
    )
    PERSONS_FOUND = PluralTemplate(
        "clusters",
        "“{column}” seems to tell which rows are one person's: its values repeat, and always in the same class. "
        "Every interval and test allows for that ({count} cluster). In rates and means, each row counts.",
        "“{column}” seems to tell which rows are one person's: its values repeat, and always in the same class. "
        "Every interval and test allows for that ({count} clusters). In rates and means, each row counts.",
    )
    WEIGHTED = (
        "Rates, gaps and shortfalls are weighted by “{column}”, scaled to the number of people. "
        "Counts are of people in the table."
    )
    READ_AS_UNKNOWN = "People with {values} in “{column}” count as unknown, and join neither class."
    BLANK_IS_UNTICKED = "In “{column}”, a blank is read as not ticked, and is the category {blank}."
    READ_AS_CODES = "“{column}” is read as codes, not as amounts. If that is wrong, make it a number with {--kind}."
    MAY_BE_CODES = "“{column}” is read as amounts. If its numbers are codes, make it a category with {--kind}."
    RARE_VALUES_MERGED = "“{column}” has many categories. For groups and matching, its {merged} rarest are merged."
    ANSWER_IDLE = "{columns} was called accepted or doubtful, but is not in the context."
    ONE_BIN = "Every number in “{column}” falls in one bin ({label}). Check the edges that were given."
    NUMBERS_CLIPPED = "In “{column}”, numbers far beyond all others count as the nearest of {low} to {high}."
    TRAITS_IN_CONTEXT = (
        "The context includes {columns}, which the law may protect too. "
        "A gap that such a trait explains is not thereby lawful."
    )
    ROW_PER_STAGE = (
        "The table has a row for each candidate and stage. Each application, known by “{column}”, counts once, with "
        "the values of the row of the stage at which the audit begins."
    )
    # Records of a process that are odd
    ODD_RECORDS = "Some records are odd: {what}."
    WITHDREW = "an entry in “{column}”, which is taken as a withdrawal and not as a refusal"
    SKIPS_A_STAGE = "they skip a stage, and count as having passed it"
    CONTRADICTS_ITSELF = "they contradict themselves, and the latest decision counts"
    DATES_OUT_OF_ORDER = "their dates are out of order, and the furthest stage counts"
    REPEATS_A_STAGE = "they have a stage more than once, and count once, by the furthest"
    PASSED_AND_STOPPED = "they passed a stage but have no row for the next, and count as not having reached it"
    NO_STAGE = "they name no stage, and are placed at the first"
    # Why a category is not tested
    TOO_FEW_PEOPLE = "fewer than {fewest} people"
    TOO_MANY_CATEGORIES = "only the {most} largest categories are tested on their own"
    ONE_CATEGORY = "fewer than two of its categories have enough people"
    NO_COUNTERPARTS = "almost nobody in it has a counterpart"
    SCANT = "one side has too few independent decisions, or too few with one of the outcomes"
    # Doubts about the data
    MAY_BE_SPELLINGS = "These count as different values, but may be one: {pairs}."
    MAY_BE_UNDECIDED = "Rows with {values} count as unfavourable, but perhaps nothing was decided there."
    IMPOSSIBLE_AGES = "Nobody can have the age that follows from {values} (first in row {row})."
    ADDS_UP = "Rows with {values} count as people, but their counts are exactly the sum of the others'."
    SEVERAL_ANSWERS = "Some people gave several answers, as in {values}, and each mix is a category."
    MAY_BE_MISSING = (
        "Most values are from {low} to {high}, but it also has {values} (first in row {row}). "
        "Such a value may be a slip, or a code for “not known”, but it counts as real."
    )
    MIXED_UNITS = "It mixes units, as in {values}, so its values cannot be compared."
    MIXED_SCALES = (
        "Some values are at most {small} and the others at least {large}, with nothing between. "
        "They may be in different units."
    )
    MAY_BE_TOTALS = "Rows with {values} may be totals, but count as people."
    MAY_BE_REPEATS = (
        "Some rows are in the table more than once (row {row} repeats row {original}), as if it had been exported "
        "several times. Each counts as another decision."
    )
    MAY_BE_COUNTS = "It seems to say how many people each row stands for, but each row counts as one person."
    CONTEXT_PICKED = (
        "{columns} columns could be context, which is too many. The {kept} that go most with the outcome and the "
        "class were taken. Check that no lawful reason is missing from them."
    )
    MAY_BE_STAGES = (
        "It seems to have been decided in stages. Taken as one step, a barrier at an early stage can go unseen. "
        "The proposed order is a guess: check it."
    )
    WITHOUT_AMOUNT = "Some people are left out, as no amount can be worked out for them: {why}."
    NO_PERCENT = (
        "Some amounts are 0 or less. They cannot be compared in percent, so those people are left out. That is right "
        "if 0 means not known or not employed, and hides a gap if it means that they got nothing."
    )
    MAY_BE_HOURS = (
        "It seems to hold hours or a share of full time, and “{outcome}” rises in step with it. As it stands, working "
        "less counts as being paid less."
    )
    ODD_HOURS = "Full time seems to be {full}, but it also has {values}. They may be in other units."
    VALUE_UNPLACED = "Rows with {values} count as unfavourable, but the table does not say what that means."
    NO_PLAIN_REFUSAL = (
        "Rows with {values} count as unfavourable, though the table has another word for that. If they mean something "
        "else, the head counts are wrong."
    )
    CATEGORY_UNPLACED = "People with {values} count as a category, but the table does not say what that means."
    BLANK_UNPLACED = "Rows with a blank are left out as not known, but a blank may mean that they got nothing."
    MANY_BLANKS = (
        "Many rows have a blank, and are left out as not known. If they got nothing, the head counts are wrong."
    )
    UNKNOWN_FARED_OTHERWISE = "People of whom this is not known are left out, and they fared unlike the others."
    MAY_BE_WEIGHTS = "It is named like sampling weights, but every row counts alike."
    MAY_BE_BIRTHS = "It seems to hold dates of birth, but age is not audited."
    IDS_REPEAT = "Some IDs have several rows, and each row counts by itself."
    JOIN_DISAGREES = "After the join, the two files disagree on {columns}. Check that the ID is the right one."
    MAKES_NO_DIFFERENCE = "“{column}”: {note} No finding turns on this."
    # The likelier readings that are taken where no finding turns on a doubt
    TAKEN_AS_SLIPS = "In “{column}”, these seem to be one value, and are read as one: {pairs}."
    TAKEN_AS_CODES = "In “{column}”, {values} seems to be a code or a slip, and is read as not known."
    TAKEN_AS_NEITHER = "It is not clear what {values} means in “{column}”, so those people are in neither class."
    TAKEN_AS_TOTALS = "Rows in which “{column}” is {values} seem to be totals, and are left out."
    TAKEN_AS_REPEATS = PluralTemplate(
        "rows",
        "{count} row is a copy of another, and is not counted again.",
        "{count} rows are copies of others, and are not counted again.",
    )
    TAKEN_AS_ENTERED_TWICE = PluralTemplate(
        "rows",
        "{count} row repeats another with the same “{column}” in all but a date. That person counts once.",
        "{count} rows repeat another with the same “{column}” in all but a date. Each person counts once.",
    )
    TAKEN_AS_PARTS = PluralTemplate(
        "rows",
        "{count} row differs from another with the same “{column}” only in the amount. The two are added up.",
        "{count} rows differ from another with the same “{column}” only in the amount. Each person's are added up.",
    )
    # The answers to a question about the data
    AS_IT_STANDS = "As it stands"
    MENDED = "Mended"
    IF_MENDED = "With the proposed mend"
    AS_WEIGHTED = "Weigh the rows by it"
    AS_AGES = "Audit age too, as at {when}"
    AS_ALL_OF = "If they are all “{value}”"
    AS_NO_DECISION = "Not decided: leave them out"
    AS_FAVOURABLE = "They were favoured"
    AS_REFUSED = "They were refused"
    AS_NOTHING = "They got nothing"
    AS_UNKNOWN = "Read as not known"
    AS_PROTECTED = "They belong with “{value}”"
    AS_TIMES = "Multiply the small ones by {factor}"
    AS_LATEST = "Count each person's latest row"
    AS_SUM = "Add up each person's rows"
    # Concerns about a context variable
    FOLLOWS_OUTCOME = (
        "It goes very closely with the outcome (alone, it foretells it {accuracy} of the time), "
        "as a column that was filled in after the decision would."
    )
    BLANKS_FOLLOW_OUTCOME = (
        "Whether it is blank goes with the outcome, as in a column that was filled in after the decision."
    )
    DATED_LATER = "Most of its dates are later than those in “{other}”."
    FOLLOWS_AMOUNT = "It goes very closely with the amount, as a column that is worked out from it would."
    MOVES_AMOUNT = "By a rough estimate, leaving it out moves the gap by {shift}."
    MOVES_GAP = "By a rough estimate, leaving it out moves the gap by {shift} points."
    OF_TRAIT = "That is over the whole table, comparing by {columns} against “{reference}”."
    STANDS_IN = (
        "It largely gives away who is in the protected class (of one person from each class, it tells which is which "
        "{auc} of the time)."
    )
    # Searching for groups
    WHOLE_CLASS = "the whole class"
    QUARTER_OF_CLASS = "a quarter of it"
    TWENTIETH_OF_CLASS = "a twentieth of it"
    SEARCH_NARROWED = (
        "This context gives too many rules to test them all. For {categories}, "
        "a group had to cover {share} of the category, with at most {depth} conditions. "
        "Fewer context variables allow a finer search."
    )
    MINED_ON_SAMPLE = "In large categories, the rules were mined on a sample of {people} people."
    TESTED_ON_SAMPLE = (
        "Groups were chosen and tested on a sample of about {people} people. Their sizes, "
        "rates and odds ratios are from all rows."
    )
    MOST_GROUPS_REACHED = "The search stops at {most} groups per model, and reached that. There may be more."
    # Repairing
    JUST_ENOUGH = "At every level of qualification, they are brought up to what comparable others seem to get."
    NOT_ENOUGH = "The gap is not quite closed: too few people were eligible where it lies."
    CUT_IN_TIE = "Of {tied} people with an equal claim, {taken} were drawn by lot. Each run draws the same ones."
    WITHOUT_UNSOUND = "It takes no account of {columns}, which may be no fair reason."
    UNCHANGED_GAP_GONE = "Nothing was changed: in the latest period, “{period}”, the gap is no longer there."
    MAY_BE_MONTHLY = "The periods are months. If the amounts are too, back pay is 12 times as much: use {--monthly}."
    RESTS_ON_OPEN = "Whether {columns} may fairly count is still open. The repair assumes so."
    ASTRAY = PluralTemplate(
        "people",
        "Left to be checked by hand, as their amounts look like slips or part-time pay: {count} person.",
        "Left to be checked by hand, as their amounts look like slips or part-time pay: {count} people.",
    )
    UNCHANGED_NO_FINDING = "Nothing was changed: there is no finding."
    UNCHANGED_WITHOUT_UNSOUND = (
        "Nothing was changed: without the context that is in doubt, there is no finding to repair."
    )
    UNCHANGED_NO_GROUP = "Nothing was changed: no finding is about only a part of a class."
    UNCHANGED_NOT_THIS = "Nothing was changed for this comparison, as it is no finding."
    REFERENCE_NOT_REPAIRED = (
        "A finding about the named reference is not repaired. To have it repaired, name no class, or name that one."
    )
    TOO_FEW_ELIGIBLE = "That share is {wanted} people, but only {eligible} were eligible."
    DECISION_COLUMN = (
        "The cells of “{outcome}” are untouched; the new column “{column}” has the decision, "
        "and is blank in rows that had none or were filtered out."
    )
    RAISED = (
        "Those furthest behind what comparable others get come first, at every level of the amount. Nobody loses, and "
        "nobody is taken past that."
    )
    RAISES_IN_DOUBT = "A doubt about the data is open. Settle it first: a wrong cell can draw a wrong raise."
    BUDGET_SPENT = "The budget ran out before the gap was closed."
    RAISE_COLUMN = "The source's cells are untouched. The new column “{column}” has what each person gets on top."
    TOTALS_STALE = "The rows of totals were not updated."
    ROWS_SPLIT = "Where only some of a row's people were relabelled, they have a new row just under it."
    WEIGHT_COLUMN = "Added the column “{column}”. Rows outside the comparison have weight 1."
    WEIGHTS_MULTIPLY = "Multiply them by the sampling weights in “{column}”."
    RESAMPLED = "Rows were drawn at random. People dropped: {dropped}. Copies added: {added}."
    TITLES_LEFT_OFF = "The file's titles and totals no longer describe these rows, and are left off."
    REMOVED = "Removed {columns}. No decision was changed."
    CLASS_STILL_SHOWS = "{columns} still gives away who is in the protected class. Remove it too."
    # What a repair made worse
    RAW_GAP = "the raw gap of the protected class"
    GAP = "the like-for-like gap of the protected class"
    CATEGORY_RAW_GAP = "the raw gap of “{category}”"
    CATEGORY_GAP = "the like-for-like gap of “{category}”"
    GAP_WITHIN = "the like-for-like gap where {column} is “{label}”, which is now a gap against the reference class"
    EQUALIZED_ODDS_GAP = "the equalized-odds gap"

    def __call__(self, **values: object) -> "Note":
        return Note(self, tuple((name, _as_builtin_value(value)) for name, value in values.items()))


@dataclass(frozen=True)
class Note:
    """A message for the user, stored as data: a `NoteTemplate` for its template, and the values of its placeholders."""

    code: NoteTemplate
    values: tuple[tuple[str, Any], ...]  # texts, numbers, tuples of them and other notes, by name


def _as_builtin_value(value: object) -> object:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(_as_builtin_value, value))
    return value.item() if isinstance(value, np.generic) else value
