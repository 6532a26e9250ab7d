"""The scores that each person gets."""

from enum import StrEnum


class ScoreName(StrEnum):
    D = "D"
    D_BAR = "D_bar"
    DELTA = "delta"
    CAPITAL_DELTA = "Delta"
