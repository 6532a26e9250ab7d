"""What the methods have to tell a user, as codes with values. `report/text/notes.py` has the words."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any

import numpy as np


class Code(StrEnum):
    """Calling a code with its values makes a note: `Code.SAME_AS(column="age")`."""

    # Reading a file
    AS_WRITTEN = auto()
    FROM_ARCHIVE = auto()
    SHEET_CHOSEN = auto()
    HIDDEN_SHEETS = auto()
    HIDDEN_ROWS = auto()
    HIDDEN_COLUMNS = auto()
    FORMULAS_UNSAVED = auto()
    USER_MISSING = auto()
    SUBTOTALS = auto()
    MERGED_CELLS = auto()
    VALUE_LABELS = auto()
    SHORT_ROWS = auto()
    REPEATED_HEADER = auto()
    ROWS_ABOVE = auto()
    ROWS_BELOW = auto()
    DATA_ABOVE = auto()
    DATA_BELOW = auto()
    EMPTY_ROWS = auto()
    NO_HEADER = auto()
    RENAMED_COLUMNS = auto()

    # Joining and stacking
    JOINED = auto()
    UNMATCHED_LEFT = auto()
    UNMATCHED_RIGHT = auto()
    IDS_LOOSELY = auto()
    JOINED_REPEATS = auto()
    STACKED = auto()
    RESPELT = auto()
    OF_PART = auto()

    # Reading a column
    READ_AS_BLANK = auto()
    SPELLINGS_JOINED = auto()
    WORDS_AMONG_NUMBERS = auto()
    MIXED_CURRENCIES = auto()
    RANGES_ORDERED = auto()
    TAKEN_AS_HISPANIC = auto()

    # Why people are left out
    OUTSIDE_FILTER = auto()
    TOTALS = auto()
    REPEATS = auto()
    NO_OUTCOME = auto()
    OUTCOME_LEFT_OUT = auto()
    NOT_A_NUMBER = auto()
    NO_HOURS = auto()
    NOT_POSITIVE = auto()
    NO_WEIGHT = auto()
    UNKNOWN_CATEGORY = auto()
    NEITHER_CLASS = auto()

    LATER_ROWS = auto()
    NOT_REACHED = auto()
    WAITING = auto()
    # Why a column is not context
    IS_A_STAGE = auto()
    KNOWN_LATER = auto()
    CHANGES_BY_STAGE = auto()
    DRIVEN_BY_SCORE = auto()
    NO_VALUES = auto()
    ONE_VALUE = auto()
    GIVES_AWAY_CLASS = auto()
    FIXES_OUTCOME = auto()
    FREE_TEXT = auto()
    IDENTIFIER = auto()
    SAMPLING_WEIGHT = auto()
    IS_CLUSTER = auto()
    SAME_AS = auto()
    PAY_TOO = auto()
    PART_OF = auto()
    NOT_IN_LAYOUT = auto()
    TOO_MANY_COLUMNS = auto()

    # What was proposed, where the user chose nothing
    TAKEN_AS_OUTCOME = auto()
    TAKEN_AS_SENSITIVE = auto()
    TAKEN_AS_FAVOURABLE = auto()
    TAKEN_AS_UNDECIDED = auto()
    TAKEN_AS_BETTER = auto()
    TAKEN_AS_COUNT = auto()
    TAKEN_AS_STAGES = auto()
    TAKEN_AS_AGES = auto()
    TAKEN_FROM_LAYOUT = auto()

    # Preparing the question
    NAMED_LIKE_OUTCOME = auto()
    HOLDS_DECISIONS = auto()
    HOLDS_STAGES = auto()
    IN_LAYOUT = auto()
    ABSENT_LEFT_OUT = auto()
    ABSENT_UNKNOWN = auto()
    ALL_UNFAVOURABLE = auto()
    BLANK_PART = auto()
    CLUSTERED = auto()
    PERSONS_FOUND = auto()
    WEIGHTED = auto()
    READ_AS_UNKNOWN = auto()
    BLANK_IS_UNTICKED = auto()
    READ_AS_CODES = auto()
    MAY_BE_CODES = auto()
    RARE_VALUES_MERGED = auto()
    ANSWER_IDLE = auto()
    ONE_BIN = auto()
    NUMBERS_CLIPPED = auto()
    TRAITS_IN_CONTEXT = auto()

    ROW_PER_STAGE = auto()
    # Records of a process that are odd
    ODD_RECORDS = auto()
    SKIPS_A_STAGE = auto()
    WITHDREW = auto()
    CONTRADICTS_ITSELF = auto()
    DATES_OUT_OF_ORDER = auto()
    REPEATS_A_STAGE = auto()
    PASSED_AND_STOPPED = auto()
    NO_STAGE = auto()
    # Why a category is not tested
    TOO_FEW_PEOPLE = auto()
    TOO_MANY_CATEGORIES = auto()
    NO_COUNTERPARTS = auto()
    SCANT = auto()

    # Doubts about the data
    MAY_BE_SPELLINGS = auto()
    MAY_BE_UNKNOWN = auto()
    MAY_BE_UNDECIDED = auto()
    SEVERAL_ANSWERS = auto()
    CODES_BESIDE_WORDS = auto()
    IMPOSSIBLE_AGES = auto()
    ADDS_UP = auto()
    MAY_BE_MISSING = auto()
    MIXED_UNITS = auto()
    MIXED_SCALES = auto()
    MAY_BE_TOTALS = auto()
    MAY_BE_REPEATS = auto()
    MAY_BE_COUNTS = auto()
    MAY_BE_STAGES = auto()
    CONTEXT_PICKED = auto()
    WITHOUT_AMOUNT = auto()
    NO_PERCENT = auto()
    MAY_BE_HOURS = auto()
    ODD_HOURS = auto()

    # Concerns about a context variable
    FOLLOWS_OUTCOME = auto()
    BLANKS_FOLLOW_OUTCOME = auto()
    DATED_LATER = auto()
    FOLLOWS_AMOUNT = auto()
    MOVES_GAP = auto()
    MOVES_AMOUNT = auto()
    STANDS_IN = auto()
    IS_A_TRAIT = auto()

    # Searching for groups
    WHOLE_CLASS = auto()
    QUARTER_OF_CLASS = auto()
    TWENTIETH_OF_CLASS = auto()
    SEARCH_NARROWED = auto()
    MINED_ON_SAMPLE = auto()
    TESTED_ON_SAMPLE = auto()
    MOST_GROUPS_REACHED = auto()

    # Repairing
    JUST_ENOUGH = auto()
    NOT_ENOUGH = auto()
    CUT_IN_TIE = auto()
    SPARED = auto()
    OUTSIDE_GROUPS = auto()
    GROUPS_AS_ASKED = auto()
    GROUPS_ALONE = auto()
    UNCHANGED_UNTESTABLE = auto()
    UNCHANGED_NO_GROUP = auto()
    UNCHANGED_NO_GAP = auto()
    TOO_FEW_ELIGIBLE = auto()
    DECISION_COLUMN = auto()
    RAISED = auto()
    RAISES_IN_DOUBT = auto()
    BUDGET_SPENT = auto()
    RAISE_COLUMN = auto()
    TOTALS_STALE = auto()
    ROWS_SPLIT = auto()
    WEIGHT_COLUMN = auto()
    WEIGHTS_MULTIPLY = auto()
    RESAMPLED = auto()
    TITLES_LEFT_OFF = auto()
    REMOVED = auto()
    CLASS_STILL_SHOWS = auto()

    # What a repair made worse
    RAW_GAP = auto()
    GAP = auto()
    CATEGORY_RAW_GAP = auto()
    CATEGORY_GAP = auto()
    GAP_WITHIN = auto()
    EQUALIZED_ODDS_GAP = auto()

    def __call__(self, **values: object) -> "Note":
        return Note(self, tuple((name, _plain(value)) for name, value in values.items()))


@dataclass(frozen=True)
class Note:
    code: Code
    values: tuple[tuple[str, Any], ...]  # texts, numbers and tuples of them, by name


def _plain(value: object) -> object:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value
