"""How an option is declared. Its checks, its flag, its place in the settings file and its control all follow from that.

An option is a field of a subclass of `Options`, such as `Question` or `RepairPlan`, made with `option`. The field's
name is its name in Python and in the settings file.
"""

from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Integral, Real
from typing import Any, Self, cast

from fairaudit.core.errors import InputError
from fairaudit.core.messages import TranslatableText, quoted_list, say

JOINER = " × "  # between the parts of a combined category


class OptionType(ABC):
    """The type of an option's value, which checks and normalises what the user gave."""

    @abstractmethod
    def parse_and_validate(self, value: Any, option_name: str) -> Any:
        """Return the value checked and normalised, or raise an `InputError` in which the option is named
        as `option_name`.
        """

    def with_columns_renamed(self, value: Any, rename: Callable[[str], str]) -> Any:
        """Return a clean value with any column names in it passed through `rename`."""
        return value


def _as_text(value: Any) -> str:
    """Return a value as text, replacing any lone surrogate, which JSON allows but no file can hold."""
    return str(value).encode(errors="replace").decode()


class FreeTextOption(OptionType):
    def parse_and_validate(self, value: Any, option_name: str) -> str:
        return _as_text(value)


class TextListOption(OptionType):
    """An option type for one value or several, kept as distinct texts.

    A tuple or mapping among them is a combined category.
    """

    def parse_and_validate(self, value: Any, option_name: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(_as_text, map(_joined_as_text, _as_list(value)))))


class ColumnNameOption(FreeTextOption):
    def with_columns_renamed(self, value: str, rename: Callable[[str], str]) -> str:
        return rename(value)


class ColumnNamesOption(TextListOption):
    def with_columns_renamed(self, value: Sequence[str], rename: Callable[[str], str]) -> tuple[str, ...]:
        return tuple(map(rename, value))


class TextMappingOption(OptionType):
    """An option type for a mapping from texts to texts."""

    def parse_and_validate(self, value: Any, option_name: str) -> dict[str, str]:
        if not isinstance(value := value or {}, Mapping):
            raise InputError(
                say(
                    "{called} must map old values to new ones, not be {value}.",
                    called=option_name,
                    value=repr(value),
                )
            )
        return {_as_text(old): "" if new is None else _as_text(new) for old, new in value.items()}


class BooleanOption(OptionType):
    def parse_and_validate(self, value: Any, option_name: str) -> bool:
        if value not in (True, False, None):
            raise InputError(say("{called} must be true or false, not {value}.", called=option_name, value=repr(value)))
        return bool(value)


@dataclass(frozen=True)
class NumberOption(OptionType):
    low: float
    high: float
    is_integer: bool = False

    def parse_and_validate(self, value: Any, option_name: str) -> float:
        if (
            not isinstance(value, Integral if self.is_integer else Real)
            or not self.low <= cast(float, value) <= self.high
        ):
            what = say("a whole number") if self.is_integer else say("a number")
            raise InputError(
                say(
                    "{called} must be {what} from {low} to {high}, not {value}.",
                    called=option_name,
                    what=what,
                    low=str(self.low),
                    high=str(self.high),
                    value=repr(value),
                )
            )
        return int(float(value)) if self.is_integer else float(value)


@dataclass(frozen=True)
class SingleChoiceOption(OptionType):
    choices: Iterable[str]

    def parse_and_validate(self, value: Any, option_name: str) -> str:
        for choice in self.choices:
            if isinstance(value, str) and value == choice:
                return choice
        raise InputError(
            say(
                "{called} must be one of {choices}, not “{value}”.",
                called=option_name,
                choices=quoted_list(self.choices),
                value=str(value),
            )
        )


@dataclass(frozen=True)
class MultipleChoiceOption(OptionType):
    choices: Iterable[str]

    def parse_and_validate(self, value: Any, option_name: str) -> tuple[str, ...]:
        return tuple(SingleChoiceOption(self.choices).parse_and_validate(one, option_name) for one in _as_list(value))


@dataclass(frozen=True)
class PerColumnOption(OptionType):
    value_type: OptionType
    value_name: str = "The value"

    def parse_and_validate(self, value: Any, option_name: str) -> dict[str, Any]:
        if not isinstance(value or {}, Mapping):
            raise InputError(
                say(
                    "{called} must map column names to values, not be {value}.",
                    called=option_name,
                    value=repr(value),
                )
            )
        parts = (value or {}).items()
        return {
            str(name): self.value_type.parse_and_validate(part, f"{self.value_name} of “{name}”")
            for name, part in parts
        }

    def with_columns_renamed(self, value: Mapping[str, Any], rename: Callable[[str], str]) -> dict[str, Any]:
        return {rename(name): self.value_type.with_columns_renamed(part, rename) for name, part in value.items()}


def _as_list(value: Any) -> Iterable[Any]:
    if value is None:
        return ()
    return [value] if isinstance(value, str | Mapping) or not isinstance(value, Iterable) else value


def _joined_as_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return JOINER.join(f"{column}={part}" for column, part in value.items())
    return JOINER.join(map(str, value)) if isinstance(value, tuple | list) else str(value)


class OrderedNamesOption(OptionType):
    """An option type for names whose order matters, each optionally with some values."""

    def parse_and_validate(self, value: Any, option_name: str) -> OrderedDict[str, tuple[str, ...]]:
        parts = list(value.items() if isinstance(value, Mapping) else ((name, ()) for name in _as_list(value)))
        found = OrderedDict(
            (str(name), TextListOption().parse_and_validate(values, option_name)) for name, values in parts
        )
        if len(found) < len(parts):
            raise InputError(say("{called} must name each once.", called=option_name))
        return found


@dataclass(frozen=True)
class Option:
    """The declaration of one option: its type, its flag, its help and its default."""

    type: OptionType
    flag: str  # with a word for its value, as in "--by COLUMN"
    help: str
    default: Any = None  # where it is None, so may the value be
    name_in_messages: str = ""  # in messages; by default its name
    negative_flag: tuple[str, str] | None = None  # a flag, and its help, for false or for no values
    role: TranslatableText | None = None  # of the columns that it names, which can have no other role
    can_share_role: bool = False  # except another shared one
    columns_option: str = ""  # the option that names the columns whose values this one holds
    replaces: tuple[str, ...] = ()  # the options that giving this one replaces

    def parse_and_validate(self, name: str, value: Any) -> Any:
        return (
            None
            if value is None and self.default is None
            else self.type.parse_and_validate(value, self.name_in_messages or f"`{name}`")
        )


def option(kind: OptionType, flag: str, description: str, default: Any = None, **details: Any) -> Any:
    """Return a dataclass field that declares an option. `details` are further fields of `Option`.

    By default a Boolean option is False and a collection is empty. If the option has a `negative_flag` to ask for that,
    its default is None, which means that FairAudit proposes a value.
    """
    if (
        isinstance(kind, BooleanOption | TextListOption | MultipleChoiceOption | TextMappingOption | PerColumnOption)
        and "negative_flag" not in details
    ):
        default = default or kind.parse_and_validate(None, flag)
    declared = Option(kind, flag, description, default, **details)
    return field(default_factory=lambda: default, metadata={"option": declared})


@dataclass(frozen=True)
class Options:
    """The base class of a group of options. Each value is checked and normalised when the object is made."""

    def __post_init__(self) -> None:
        for name, declared in self.declared_options().items():
            object.__setattr__(self, name, declared.parse_and_validate(name, getattr(self, name)))

    @classmethod
    @cache
    def declared_options(cls) -> dict[str, Option]:
        return {part.name: part.metadata["option"] for part in fields(cls)}

    @classmethod
    def select_options_of_this_class(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return the entries of `values` that are options of this class."""
        return {name: values[name] for name in cls.declared_options() if name in values}

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        return cls(**cls.select_options_of_this_class(values))

    def values(self) -> dict[str, Any]:
        """Return the value of every option, by name."""
        return {name: getattr(self, name) for name in self.declared_options()}

    def with_columns_renamed(self, rename: Callable[[str], str]) -> Self:
        """Return the same options with every column name passed through `rename`."""
        given = {name: value for name, value in self.values().items() if value is not None}
        return self.from_values(
            {
                name: self.declared_options()[name].type.with_columns_renamed(value, rename)
                for name, value in given.items()
            }
        )
