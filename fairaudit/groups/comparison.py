"""Whom a group is compared with."""

from enum import StrEnum


class Comparison(StrEnum):
    LIKE_FOR_LIKE = "like-for-like"
    EVERYONE = "everyone"
    ALL_OTHERS = "all-others"
