"""Disclosure control for all that is handed in: remove whatever is about a few people, before it becomes text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from math import isnan

from fairaudit.core.messages import TranslatableText, join_sentences, say, say_singular_or_plural
from fairaudit.core.published_cells import OUTCOME, About, RowsBehindStatistic, RowToPeopleIndex
from fairaudit.engine.disclosure import statistics_safe_to_publish
from fairaudit.report.blocks import (
    Block,
    Callout,
    CalloutTone,
    Chart,
    Document,
    Heading,
    HeadlineFigureTiles,
    Table,
    Text,
    flatten_blocks,
    footnote,
    transform_text_in_block,
)
from fairaudit.report.quotable_values import ValuesSafeToQuote
from fairaudit.report.text.numbers import FormattedNumber, people_described_by_message

WITHHELD = say("withheld")
_COVER, _SENTENCES, _TABLES, _CHARTS = range(4)  # who goes first, where two figures cannot both be shown
Judge = Callable[[About, tuple[int, ...]], bool]  # whether a figure is shown; the numbers are its place in line


def _is_dash(cell: TranslatableText | None) -> bool:
    return isinstance(cell, FormattedNumber) and isnan(cell.value)


@dataclass(frozen=True)
class _DocumentRedactor:
    """One pass over a document that asks `may_publish` about each figure, and withholds those that it refuses."""

    may_publish: Judge
    smallest_cell_size: int

    def _may_show(self, rank: int, *words: TranslatableText) -> bool:
        return self.may_publish(tuple(cell for one in words for cell in people_described_by_message(one)), (rank, 0, 0))

    def _filter_callout(self, callout: Callout, rank: int) -> Callout:
        if not self._may_show(rank, callout.title):
            why = say(
                "It would tell how fewer than {smallest} people fared. This is no clean bill.",
                smallest=self.smallest_cell_size,
            )
            return Callout(CalloutTone.CAUTION, say("A result is withheld"), [why])
        lines = [line for line in callout.lines if self._may_show(rank, line)]
        if lost := len(callout.lines) - len(lines):
            lines.append(
                say_singular_or_plural("{count} line is withheld here.", "{count} lines are withheld here.", lost)
            )
        return replace(callout, lines=lines)

    def _withheld_cells(self, row: Sequence[TranslatableText | None], length: int) -> list[bool] | None:
        """Return which cells of a table's row are withheld, or None if the whole row is, its label included."""
        abouts = [people_described_by_message(cell) if cell else () for cell in row]
        fewest = min((cell.head_count for about in abouts for cell in about if cell.head_count), default=0)
        refused = [not self.may_publish(about, (_TABLES, length, -fewest)) for about in abouts]
        has_a_figure_left = any(about and not gone for about, gone in zip(abouts, refused, strict=True))
        return None if refused[0] or (any(refused) and not has_a_figure_left) else refused

    def _filter_table(self, table: Table) -> list[Block]:
        """Return a table with its unsafe cells withheld.

        Short tables have priority, and within each the largest rows.
        """
        lines = [(row, refused) for row in table.rows if (refused := self._withheld_cells(row, len(table))) is not None]
        columns = dict[TranslatableText, list[TranslatableText | None]]()
        for place, heading in enumerate(table.columns):
            hides_dashes = any(refused[place] for _, refused in lines)  # else the marks would tell where the few are
            columns[heading] = [
                WITHHELD if refused[place] or (hides_dashes and _is_dash(row[place])) else row[place]
                for row, refused in lines
            ]
        note = say_singular_or_plural(
            "Withheld from this table: {lost} of its {count} line.",
            "Withheld from this table: {lost} of its {count} lines.",
            len(table),
            lost=len(table) - len(lines),
        )
        shown: list[Block] = [replace(table, columns=columns)] if lines else []
        return [*shown, footnote(note)] if len(lines) < len(table) else shown

    def _filter_chart(self, chart: Chart) -> list[Block]:
        marks = chart.people_by_data_point
        kept = [at for at, mark in enumerate(marks) if self.may_publish(mark, (_CHARTS, len(marks), 0))]
        if not self.may_publish(chart.about, (_CHARTS, 0, 0)) or (marks and not kept):
            return []
        if len(kept) == len(marks):
            return [chart]
        note = say(
            "Withheld from this picture, to protect a few people: {lost} of its figures.", lost=len(marks) - len(kept)
        )
        thinned = Chart(
            lambda render_text, _: chart.make_plotly_figure(render_text, kept), chart.description, chart.about
        )
        return [thinned] if chart.is_histogram else [thinned, footnote(note)]

    def _filter_blocks(self, blocks: Sequence[Block], rank: int) -> list[Block]:
        """Return the display blocks that remain after withholding. A heading is dropped if nothing remains under it."""
        kept = list[Block]()
        for block in flatten_blocks(blocks):
            match block:
                case Heading(text) | Text(text) if self._may_show(rank, text):
                    kept.append(block)
                case Callout():
                    kept.append(self._filter_callout(block, rank))
                case HeadlineFigureTiles(tiles) if self._may_show(rank, *(part for tile in tiles for part in tile)):
                    kept.append(block)
                case Table():
                    kept += self._filter_table(block)
                case Chart():
                    kept += self._filter_chart(block)
        pairs = pairwise([*kept, Heading(WITHHELD)])
        return [one for one, then in pairs if not (isinstance(one, Heading) and isinstance(then, Heading))]

    def filter_document(self, document: Document) -> Document:
        """Return the document without the figures that `may_publish` refuses, and without any chapter that is left
        empty.
        """
        chapters = [
            replace(
                chapter,
                blocks=self._filter_blocks(
                    chapter.blocks, _COVER if document.has_cover_page and not place else _SENTENCES
                ),
            )
            for place, chapter in enumerate(document.chapters)
            if self._may_show(_SENTENCES, chapter.title)
        ]
        return replace(document, chapters=[chapter for chapter in chapters if chapter.blocks])


def _people_behind_each_statistic_in_priority_order(document: Document) -> list[About]:
    """Return, for each figure of a document, the people whom it describes, with the figures most worth publishing
    first.
    """
    heard: list[tuple[tuple[int, ...], About]] = []

    def hear(about: About, place: tuple[int, ...]) -> bool:
        heard.append((place, about))
        return True

    _DocumentRedactor(hear, 0).filter_document(document)
    return list(dict.fromkeys(about for _, about in sorted(heard, key=lambda one: one[0]) if about))


def _map_document_blocks(document: Document, change: Callable[[Block], Block]) -> Document:
    return replace(document, chapters=[replace(one, blocks=list(map(change, one.blocks))) for one in document.chapters])


def _with_green_callout_made_neutral(block: Block) -> Block:
    """Turn a green “all clear” box into a neutral one, so that it does not vouch for people whose statistics are
    withheld.
    """
    return (
        replace(block, tone=CalloutTone.NOTE)
        if isinstance(block, Callout) and block.tone == CalloutTone.CLEAR
        else block
    )


def _withholding_note(document: Document, min_cell_size: int) -> TranslatableText:
    message = say(
        "Figures about fewer than {smallest} people are withheld, and so are others from which they could be worked "
        "out.",
        smallest=min_cell_size,
    )
    blocks = flatten_blocks(block for chapter in document.chapters for block in chapter.blocks)
    has_steps = any(isinstance(block, Chart) and block.is_histogram for block in blocks)
    return join_sentences(
        message, say("In histograms, thin steps are merged with their neighbours.") if has_steps else None
    )


def redact_for_outsiders(
    documents: Mapping[str, Document],
    first: Iterable[About],
    people_index: RowToPeopleIndex,
    vocabulary: ValuesSafeToQuote,
    min_cell_size: int,
) -> tuple[dict[str, Document], set[str], set[RowsBehindStatistic]]:
    """Return the documents with unsafe figures withheld, the names of those that lost any, and the sets of people still
    shown.

    Where two figures cannot both be shown, those listed in `first` win, and then those of the earlier document.
    """
    vetted = {
        name: _map_document_blocks(one, partial(transform_text_in_block, change=vocabulary.with_rare_values_hidden))
        for name, one in documents.items()
    }
    figures = {name: _people_behind_each_statistic_in_priority_order(document) for name, document in vetted.items()}
    shown = statistics_safe_to_publish(
        people_index, [*first, *(about for heard in figures.values() for about in heard)], min_cell_size
    )
    keeping = _DocumentRedactor(lambda about, _place: shown.issuperset(about), min_cell_size)
    kept, incomplete = {}, set()
    for name, document in vetted.items():
        lost = [cell for about in figures[name] if not shown.issuperset(about) for cell in about]
        kept[name] = keeping.filter_document(document)
        if lost or document.has_cover_page:
            kept[name] = kept[name].with_final_block(footnote(_withholding_note(document, min_cell_size)))
        if any(cell.quantity_name == OUTCOME for cell in lost):
            kept[name] = _map_document_blocks(kept[name], _with_green_callout_made_neutral)
        if lost:
            incomplete.add(name)
    return kept, incomplete, shown
