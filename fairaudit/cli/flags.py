"""The command-line flags, and how they combine with a settings file into the options of an audit."""

import argparse
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fairaudit.core.errors import InputError
from fairaudit.core.messages import say
from fairaudit.core.version import VERSION
from fairaudit.spec.declaration import (
    BooleanOption,
    MultipleChoiceOption,
    NumberOption,
    Option,
    Options,
    OptionType,
    OrderedNamesOption,
    PerColumnOption,
    SingleChoiceOption,
    TextListOption,
    TextMappingOption,
)
from fairaudit.spec.output_options import (
    ExtraAnalysisOptions,
    LabelOptions,
    LayoffAgeDisclosureOptions,
    LocalLaw144Options,
    PayReportOptions,
    ReportOptions,
)
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.spec.question import STEPS, Question, merge_option_values
from fairaudit.spec.reading import CombiningOptions, ReadingOptions
from fairaudit.spec.repair_plan import RepairPlan
from fairaudit.spec.request import DECLARED, AuditRequest
from fairaudit.spec.settings import Settings

_FLAG_GROUP_TITLES: dict[type[Options], str] = {
    Question: "the question (repeat a flag to give several values)",
    PeriodAndCutoffOptions: "periods and cut-offs",
    ReadingOptions: "reading the file (worked out unless given)",
    CombiningOptions: "several files or sheets",
    Settings: "methods",
    RepairPlan: "repair",
    LabelOptions: "your own words",
    ExtraAnalysisOptions: "what is written",
    ReportOptions: "what is handed in",
    LocalLaw144Options: "New York City's Local Law 144",
    PayReportOptions: "statutory tables of pay",
    LayoffAgeDisclosureOptions: "a layoff in the US",
}


class _SingleValueAction(argparse.Action):
    """An argparse action that refuses a second value for a flag, which would otherwise silently replace the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, given: argparse.Namespace, value: Any, flag: Any = None
    ) -> None:
        if getattr(given, self.dest, value) != value:
            parser.error(f"{flag} takes one value, but was given two. To merge values, use --recode.")
        setattr(given, self.dest, value)


def _argparse_keywords(kind: OptionType) -> dict[str, Any]:
    match kind:
        case BooleanOption():
            return {"action": "store_true"}
        case NumberOption():
            return {"type": int if kind.is_integer else float}
        case SingleChoiceOption():
            return {"choices": list(map(str, kind.choices))}
        case MultipleChoiceOption():
            return {"choices": list(map(str, kind.choices)), "action": "append"}
        case TextListOption() | PerColumnOption() | OrderedNamesOption() | TextMappingOption():
            return {"action": "append"}
    return {"action": _SingleValueAction}


def _add_flags(add: Callable[..., object], name: str, declared: Option) -> None:
    flag, *metavar = declared.flag.split()
    parsing, description = _argparse_keywords(declared.type), declared.help.replace("%", "%%")
    if metavar:
        parsing["metavar"] = metavar[0]
    if isinstance(declared.type, NumberOption | SingleChoiceOption) and declared.default is not None:
        description += f" ({declared.default})"
    add(flag, dest=name, help=description, **parsing)
    if declared.negative_flag:
        flag, description = declared.negative_flag
        nothing: object = False if isinstance(declared.type, BooleanOption) else []
        add(flag, dest=name, help=description, action="store_const", const=nothing)


def build_parser(with_command: bool = True) -> argparse.ArgumentParser:
    """Return the command's argument parser.

    If `with_command` is false, it has no `run` subcommand and accepts a file to open.
    """
    parser = argparse.ArgumentParser(
        prog="fairaudit",
        usage="fairaudit [FILE] [--port PORT] [--no-browser] | fairaudit run FILE [options]",
        description="With no command, open the dashboard, and in it any FILE.",
    )
    parser.add_argument("--version", action="version", version=f"FairAudit {VERSION}")
    parser.add_argument("--port", type=int, help="the dashboard's port (8501)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    if not with_command:
        parser.add_argument("file", type=Path, nargs="?", metavar="FILE")
        return parser
    run = parser.add_subparsers(dest="command", prog="fairaudit").add_parser(
        "run",
        help="audit a file",
        usage="fairaudit run FILE --outcome COLUMN --favourable VALUE --out FOLDER [options]",
        argument_default=argparse.SUPPRESS,
    )
    run.add_argument("file", type=Path, metavar="FILE", help="the table of decisions, or a saved audit")
    run.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="where to write the results")
    run.add_argument("--fail-on-finding", action="store_true", help="exit with status 1 if there is a finding")
    run.add_argument("--settings", type=Path, metavar="JSON", help="a saved question; other flags override it")
    run.add_argument("--stack", type=Path, action="append", metavar="FILE", help="more rows, in the same layout")
    run.add_argument("--join", type=Path, metavar="FILE", help="more columns, by an ID")
    for options, title in _FLAG_GROUP_TITLES.items():
        group = run.add_argument_group(title)
        for name, declared in options.declared_options().items():
            _add_flags(group.add_argument, name, declared)
    return parser


def _malformed_pair_error(flag: str, text: str) -> InputError:
    name, form = flag.split()
    return InputError(say("{flag} takes {form}, not “{text}”.", flag=name, form=form, text=text))


def _parse_per_column(flag: str, kind: PerColumnOption, texts: Sequence[str]) -> dict[str, Any]:
    pairs: dict[str, list[str]] = {}
    for text in texts:
        column, equals, value = text.partition("=")
        if not equals or (isinstance(kind.value_type, TextMappingOption) and "=" not in value):
            raise _malformed_pair_error(flag, text)
        pairs.setdefault(column, []).append(value)
    if isinstance(kind.value_type, TextMappingOption):
        return {column: dict(value.rsplit("=", 1) for value in values) for column, values in pairs.items()}
    return {
        column: values if isinstance(kind.value_type, TextListOption) else values[-1]
        for column, values in pairs.items()
    }


def _parse_mapping(flag: str, texts: Sequence[str]) -> dict[str, str]:
    if odd := [text for text in texts if "=" not in text]:
        raise _malformed_pair_error(flag, odd[0])
    return dict(text.rsplit("=", 1) for text in texts)


def _parse_sequence(texts: Sequence[str]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for name, equals, value in (text.partition("=") for text in texts):
        named.setdefault(name, []).extend([value] if equals else [])
    return named


def options_from_settings_file(path: Path) -> AuditRequest:
    """Return the audit options that are stored in a settings file."""
    try:
        return AuditRequest.from_json(path.read_bytes())
    except OSError as error:
        raise InputError(
            say("The settings file “{path}” cannot be opened: {why}.", path=str(path), why=str(error.strerror))
        ) from error


def options_as_shell_flags(options: Mapping[str, Any]) -> str:
    """Return the options as command-line flags, quoted so that they can be typed in a shell."""

    def texts(value: Any) -> list[str]:
        if isinstance(value, Mapping):
            return [
                f"{key}={text}" if part != () else key for key, part in value.items() for text in texts(part) or [""]
            ]
        return list(value) if isinstance(value, list | tuple) else [str(value)]

    words = []
    for name, value in ((name, value) for name, value in options.items() if value is not None):
        flag, negation = DECLARED[name].flag.split()[0], DECLARED[name].negative_flag
        if isinstance(value, bool) or (negation and not value):
            words.append(negation[0] if negation and not value else flag)
        else:
            words += [f"{flag}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}" for text in texts(value)]
    return " ".join(words)


def read_options(given: Mapping[str, Any], audited: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Return the options of the settings file, or else of the saved audit (`audited`), overridden by the flags.

    A flag also removes the saved options that conflict with it, and saved repair options hold only for their own
    method.
    """
    flags = {name: value for name, value in given.items() if name in DECLARED}
    options = options_from_settings_file(given["settings"]).values() if "settings" in given else dict(audited or {})
    replaced = {rival for name in flags for rival in DECLARED[name].replaces}
    if flags.get("method") not in (None, options.get("method")):
        replaced |= set(RepairPlan.declared_options())
    options = {name: value for name, value in options.items() if name not in replaced}
    for name, value in flags.items():
        if isinstance(kind := DECLARED[name].type, PerColumnOption):
            saved, value = options.get(name, {}), _parse_per_column(DECLARED[name].flag, kind, value)
            # A data correction given as a flag adds to the saved corrections.
            value = merge_option_values(saved, value) if name in STEPS else saved | value
        elif isinstance(kind, TextMappingOption):
            value = options.get(name, {}) | _parse_mapping(DECLARED[name].flag, value)
        elif isinstance(kind, OrderedNamesOption):
            value = _parse_sequence(value)
        options[name] = value
    return options
