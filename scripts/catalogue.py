"""Collect every message into fairaudit/locale/fairaudit.pot, and those that clients read into each language's file."""

import ast
import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from fairaudit.core.notes import NoteTemplate, PluralTemplate
from fairaudit.spec.output_options import Language
from fairaudit.study.laws import all_messages
from fairaudit.study.layouts import known_table_formats

ROOT = Path(__file__).resolve().parents[1]
TEMPLATE = ROOT / "fairaudit" / "locale" / "fairaudit.pot"
_FORMS = {"say": 1, "say_singular_or_plural": 2}  # how many of a call's first arguments are templates
_READ_BY_CLIENTS = (  # the files whose messages can stand in the short report or in the EU's documents
    "core/messages.py",
    "methods/findings/pairs.py",
    "methods/process/alternatives.py",
    "methods/process/periods.py",
    "methods/raw/rates.py",
    *(
        f"report/{name}.py"
        for name in (
            "short_report",
            "contents",
            "client_documents",
            "notes",
            "tables",
            "quotable_values",
            "withholding",
        )
    ),
    "report/charts/",
    *(f"report/parts/{name}.py" for name in ("alternatives", "cutoffs", "findings", "funnel", "groups", "limits")),
    *(
        f"report/parts/{name}.py"
        for name in ("comparison_picture", "large_pay_gaps", "ratings", "repair", "trend", "verdict")
    ),
    *(f"report/render/{name}.py" for name in ("cover", "workbook")),
    "report/statutory/pay_",
    "report/text/",
    *(f"study/{name}.py" for name in ("coarsen", "labels", "pay_periods", "stage_progress", "population_shares")),
    "tables/meaning/column.py",
)
_CODES_READ_BY_CLIENTS = (  # from the first of each pair to the last
    (NoteTemplate.AS_WRITTEN, NoteTemplate.AS_WRITTEN),
    (NoteTemplate.FORMULAS_UNSAVED, NoteTemplate.FORMULAS_UNSAVED),
    (NoteTemplate.OUTSIDE_FILTER, NoteTemplate.WAITING),
    (NoteTemplate.TOO_FEW_PEOPLE, NoteTemplate.JOIN_DISAGREES),
    (NoteTemplate.AS_IT_STANDS, NoteTemplate.AS_SUM),
    (NoteTemplate.WHOLE_CLASS, NoteTemplate.EQUALIZED_ODDS_GAP),
)


class Call(NamedTuple):
    """One use of a message in the source."""

    place: str
    forms: tuple[str, ...]
    slots: set[str]  # that it fills by name
    is_raised: bool  # as an error, which only the auditor reads

    @property
    def is_read_by_clients(self) -> bool:
        """Whether every language must have it. The names of controls stay in English, as the pages are."""
        file = self.place.removeprefix("fairaudit/")
        return file.startswith(_READ_BY_CLIENTS) and not (self.is_raised or file.startswith("report/text/renderer"))


def _find_calls() -> Iterator[Call]:
    """Yield each. A template that is not written out in its call is an error."""
    for path in sorted([*ROOT.glob("fairaudit/**/*.py"), *ROOT.glob("pages/*.py")]):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        raised = {inner for node in nodes if isinstance(node, ast.Raise) for inner in ast.walk(node)}
        for node in nodes:
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _FORMS:
                forms = tuple(map(ast.literal_eval, node.args[: _FORMS[node.func.id]]))
                place, slots = (
                    f"{path.relative_to(ROOT).as_posix()}:{node.lineno}",
                    {str(one.arg) for one in node.keywords},
                )
                yield Call(place, forms, slots, node in raised)


@cache
def calls() -> list[Call]:
    """Return every use of a message in the source, which is parsed once."""
    return list(_find_calls())


def _codes(for_clients: bool) -> list[NoteTemplate]:
    every = list(NoteTemplate)
    spans = (every[every.index(first) : every.index(last) + 1] for first, last in _CODES_READ_BY_CLIENTS)
    return [code for span in spans for code in span] if for_clients else every


def catalogue(for_clients: bool = False) -> Catalog:
    """Return the messages of the calls, the notes and the data files: all of them, or those that are translated."""
    notes = (
        code.value[1:] if isinstance(code.value, PluralTemplate) else (code.value,) for code in _codes(for_clients)
    )
    called = (call.forms for call in calls() if call.is_read_by_clients or not for_clients)
    settings = ((text,) for text in (*all_messages(), *(layout.lacks for layout in known_table_formats())))
    found = Catalog(project="FairAudit")
    for forms in sorted({*called, *notes, *settings}, key=lambda forms: (forms[0], -len(forms))):
        found.add(forms if forms[1:] else forms[0]).flags.clear()
    return found


def template_text() -> bytes:
    """Return the catalogue as a gettext template. It has no dates or line numbers, so only a message changes it."""
    write_po(buffer := io.BytesIO(), catalogue(), width=120, no_location=True, omit_header=True)
    return b'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n' + buffer.getvalue()


def path_of(language: Language) -> Path:
    """Return where a language's catalogue is kept."""
    return TEMPLATE.with_name(f"{language}.po")


def updated(language: Language) -> bytes:
    """Return a language's catalogue with just the messages that it needs. A new one has no translation yet."""
    old, new = (
        read_po(io.BytesIO(path_of(language).read_bytes() if path_of(language).exists() else b"")),
        Catalog(language.value),
    )
    for message in filter(lambda message: message.id, catalogue(for_clients=True)):
        known = old.get(message.id)
        is_kept = known is not None and known.id == message.id
        new.add(message.id, known.string if known and is_kept else None).flags.clear()
    write_po(buffer := io.BytesIO(), new, width=120, no_location=True, omit_header=True)
    header = f"Language: {language}\\nPlural-Forms: {new.plural_forms}\\nContent-Type: text/plain; charset=utf-8\\n"
    return f'msgid ""\nmsgstr "{header}"\n\n'.encode() + buffer.getvalue()


if __name__ == "__main__":
    TEMPLATE.parent.mkdir(exist_ok=True)
    TEMPLATE.write_bytes(template_text())
    for language in (one for one in Language if one != Language.ENGLISH):
        path_of(language).write_bytes(updated(language))
