"""Take out of a text the values that only a few people hold. Whatever stands in quotation marks is taken for one,
unless it is known to be something else."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from fairaudit.core.arrays import Ints, joint_rank, one_row_each
from fairaudit.core.cell import Census
from fairaudit.core.errors import InputError
from fairaudit.core.notes import Note
from fairaudit.propose.choices import as_names
from fairaudit.spec.declaration import JOINER
from fairaudit.spec.question import ALL
from fairaudit.spec.reading import Kind
from fairaudit.study.prepare import Study
from fairaudit.study.rows import years
from fairaudit.study.sampling import cluster_codes
from fairaudit.tables.meaning.column import BLANK, Column

RARE = "a rare value"
_SEVERAL = re.compile(rf"\({RARE}\)(?:(?:,| and| or) \({RARE}\))+")
_QUOTATION = re.compile("“([^“”]*)”")
_JOINERS = re.compile(f"{JOINER}| or | and | = |=|^not | → ")


def _common_labels(census: Census, rows: Ints, codes: Ints, labels: Sequence[str], smallest: int) -> set[str]:
    cells = census.cells(rows, codes, None)
    return {label for code, label in enumerate(labels) if cells[code].people >= smallest}


class Vocabulary:
    """What may be quoted of one audit's table: names, and values that at least `smallest` people hold."""

    def __init__(self, study: Study, smallest: int, names: Iterable[str] = ()) -> None:
        """`names` are further texts that are nobody's value, such as those of periods."""
        self._study, self._smallest, population = study, smallest, study.population
        dataset, census = study.columns.dataset, population.census
        sources = [dataset.source, *dataset.borrowed.values()]
        self._known = {RARE, BLANK, ALL, *Kind, *study.columns.names, *study.labels.values(), *names}
        self._known |= {name for source in sources for name in (source.name, *source.sheets)}
        self._known |= {text for note in dataset.source.notes for text in _names_in(note)}
        self._known |= set(population.progress.names if population.progress else ())
        for variable in study.context:
            self._known |= _common_labels(census, study.rows, variable.bins, variable.labels, smallest)
        self._rare: set[str] = set()
        for attribute in population.classes.attributes:
            everyone = np.arange(len(attribute.codes))
            common = _common_labels(census, everyone, attribute.codes, attribute.labels, smallest)
            self._known |= common
            self._rare |= set(attribute.labels) - common
        question, stages = study.question, population.progress.columns if population.progress else ()
        self._used = [question.outcome, *question.sensitive, *stages]
        self._used += filter(None, [question.by, question.truth, *question.where])
        self._holders = cache(self._count_holders)

    def _count_holders(self, name: str, mended: bool) -> tuple[Column, Ints]:
        """A column, and the people in the whole table who hold each of its values."""
        columns, question, person = self._study.columns, self._study.question, self._study.population.person
        column = columns[name] if mended else columns.written(name)
        codes, people = column.codes + 1, np.nan_to_num(columns[question.count].values()) if question.count else None
        if person is not None:
            codes = codes[one_row_each(joint_rank([codes, cluster_codes(columns[person])], len(codes)))]
        return column, np.bincount(codes, people, column.levels + 1)[1:]

    def _is_common(self, text: str, name: str) -> bool:
        """A value that was renamed counts by those who had it as it was written."""
        for mended in (False, True) if any(self._study.columns.mends.of_column(name)) else (True,):
            column, holders = self._holders(name, mended)
            with suppress(InputError):
                if (code := column.find(text)) is not None:
                    return bool(holders[code] >= self._smallest)
            if column.kind == Kind.DATE and text.isdecimal():  # a year
                return bool(holders[: len(column.numbers)] @ (years(column) == int(text)) >= self._smallest)
        return False

    def _may_quote(self, text: str, columns: Sequence[str]) -> bool:
        if text in self._known or (text.endswith("…") and any(one.startswith(text[:-1]) for one in self._known)):
            return True
        if any(self._is_common(text, name) for name in columns):
            return True
        parts = [part for part in _JOINERS.split(text) if part]
        return parts not in ([text], []) and all(
            re.fullmatch(r"[\d,]+ more", part) or self._may_quote(part, columns) for part in parts
        )

    def without_rare_categories(self, text: str) -> str:
        """A class is named by its categories, as in “Female or Other”, also where it is not quoted."""
        for label in self._rare if re.search(r"\bor\b", text) else ():
            space, spelt = r"(?: |<br>)", re.escape(label).replace(r"\ ", "(?: |<br>)")
            text = re.sub(rf"(?<=\bor){space}{spelt}(?!\w)", f" {RARE}", text)
            text = re.sub(rf"(?<!\w){spelt}(?={space}or\b)", RARE, text)
        return text

    def discreet(self, text: str) -> str:
        """The text, with every quotation replaced that may be of a rare value."""
        text = self.without_rare_categories(text)
        named = [name for name in _QUOTATION.findall(text) if name in self._study.columns.names]
        columns = list(dict.fromkeys([*named, *self._used]))
        text = _QUOTATION.sub(lambda found: found[0] if self._may_quote(found[1], columns) else f"({RARE})", text)
        return _SEVERAL.sub("(some rare values)", text)


def _names_in(note: Note) -> Iterator[str]:
    """Those of files, sheets and columns, in a note on how the table was read."""
    for key, value in note.values:
        if isinstance(value, Note):
            yield from _names_in(value)
        elif key in ("name", "names", "sheet", "sheets", "others", "parts", "letters", "column"):
            yield from as_names(value)
