"""What the command prints of an audit: the answer, the open questions, and how the file was read."""

from fairaudit.cli.flags import options_as_shell_flags
from fairaudit.core.messages import quoted_list
from fairaudit.engine.analysis import Analysis
from fairaudit.report.answer import as_plain_text, verdict_summary_blocks
from fairaudit.report.blocks import Callout
from fairaudit.report.contents import section_blocks
from fairaudit.report.parts.audit_record import (
    assumptions,
    data_correction_sentences,
    excluded_column_lines,
    file_description,
    people_left_out_by_reason,
)
from fairaudit.report.parts.context import concern_message
from fairaudit.report.parts.verdict import unreviewed_context_footnote
from fairaudit.report.text.corrections import options_not_yet_chosen
from fairaudit.report.text.notes import note_message
from fairaudit.report.text.questions import answer_sentence
from fairaudit.spec.output_options import Section


def _print_how_file_was_read(analysis: Analysis) -> None:
    study, has_named_classes = analysis.study_of_whole_audit, analysis.comparisons.has_named_classes
    print("\nHow the file was read:")
    print(f"  {file_description(study.columns.dataset)}")
    for note in analysis.notes_on_defaults:
        print(f"  Proposed: {note_message(note)}")
    for why, people in people_left_out_by_reason(study, not has_named_classes).items():
        print(f"  Left out, {note_message(why)}: {people:,}")
    for names, why in excluded_column_lines(study.preparation_recipe.exclusion_reasons):
        print(f"  Not in the context, {quoted_list(names, 5)}: {note_message(why)}.")
    for step in data_correction_sentences(study):
        print(f"  Mend: {step}")
    for assumption in [*assumptions(study), *map(note_message, analysis.data_check().assumption_notes)]:
        print(f"  Note: {assumption}")


def _print_results(analysis: Analysis) -> None:
    """Print the verdict, the report's first page, and the summary box of some later sections."""
    of_classes = (Section.GROUPS, Section.PERIODS) if analysis.conclusion().main else ()
    opening = (section_blocks(analysis, one)[:1] for one in (*of_classes, Section.CUTOFFS, Section.REPAIR))
    boxes = [block for blocks in opening for block in blocks if isinstance(block, Callout)]
    print(as_plain_text([*verdict_summary_blocks(analysis), *boxes, *unreviewed_context_footnote(analysis)]))


def _print_questions(analysis: Analysis) -> None:
    study = analysis.study_of_whole_audit
    funnel = analysis.funnel()
    questions = analysis.open_questions()
    for doubt in (one for one in questions if one.is_about_data_error):
        print(f"\nQuestion about the data. {concern_message(doubt)}")
        for way in doubt.answers:
            flags = options_as_shell_flags(options_not_yet_chosen(way.options, study.question.values()))
            print(f"  {answer_sentence(study, doubt, way)} Give {flags}")
    for passage in funnel or ():
        if passage.rests_on_doubts:
            print(f"\nFor {passage.name}, answer for {quoted_list(passage.in_doubt)} with --accepted or --doubtful.")
    for oddity in funnel.oddities if funnel else ():
        rows = study.columns.dataset.row_numbers[oddity.positions]
        print(f"\nOdd records, {oddity.people:,}: {note_message(oddity.what)}. Rows {quoted_list(rows, 5)}.")
    if concerns := [one for one in questions if not one.is_about_data_error]:
        print("\nOpen concerns. Answer each with --accepted or --doubtful, or leave the column out of the context.")
        print(*(f"  {concern_message(concern)}" for concern in concerns), sep="\n")


def print_summary(analysis: Analysis) -> None:
    """Print what was found, what is still open, and how the file was read."""
    _print_results(analysis)
    _print_questions(analysis)
    _print_how_file_was_read(analysis)
