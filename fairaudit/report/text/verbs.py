"""The verb for what happened to people.

It is tied to the outcome value that it describes, so it cannot invert a finding.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fairaudit.core.messages import ColumnHeading, TranslatableText, UntranslatedText, join_with_or, say
from fairaudit.core.text_normalisation import normalise_text
from fairaudit.report.text.numbers import format_setting_value
from fairaudit.report.text.phrases import passing_rule_phrase, values_in_quotes
from fairaudit.spec.question import BetterDirection
from fairaudit.spec.shape import TableShape
from fairaudit.study.laws import legal_setting_of
from fairaudit.study.prepare import Study
from fairaudit.tables import hints
from fairaudit.tables.meaning.column import BLANK
from fairaudit.tables.text import split_heading_into_words

_MOST_VALUES = 3  # on one side of the outcome, to be told one by one
_PASSIVE = re.compile(r"(?:were|was|are|is) ", re.IGNORECASE)
_ACTIVE = re.compile(  # the user's words that need no “were”
    r"(?:had|got|did|made|took|won|lost|left|passed|failed|reached|earned|received|scored|stayed|repaid|defaulted)\b"
    r"|kept \w{3}",
    re.IGNORECASE,
)
_NEGATIVE = re.compile(r"(?:did not|didn.t|never) ", re.IGNORECASE)
_STARTS_WITH_ARTICLE = re.compile(r"(?:an?|no|the) ", re.IGNORECASE)  # as in “no loan”
_WOULD_HAVE_BEEN, _WOULD_HAVE = say("would have been"), say("would have")


@dataclass(frozen=True)
class OutcomeVerb:
    """The verb phrase for the outcome that a rate counts, such as “were hired”, to follow a plural subject."""

    phrase: TranslatableText
    conditional_phrase: TranslatableText = _WOULD_HAVE_BEEN  # what is said of people who would have fared so
    is_adverse: bool = False  # whether it is the unfavourable outcome
    is_quoted_value: bool = False  # whether it only quotes the table, for want of a word

    def share_of_people_it_describes(self, favoured: float) -> float:
        """Return the share of people that the verb applies to, given the share with a favourable outcome."""
        return 1 - favoured if self.is_adverse else favoured


_BY_MEANING = {  # by the keys of the word lists
    "hired": OutcomeVerb(say("were hired")),
    "approved": OutcomeVerb(say("were approved")),
    "admitted": OutcomeVerb(say("were admitted")),
    "accepted": OutcomeVerb(say("were accepted")),
    "selected": OutcomeVerb(say("were selected")),
    "promoted": OutcomeVerb(say("were promoted")),
    "shortlisted": OutcomeVerb(say("were shortlisted")),
    "funded": OutcomeVerb(say("were funded")),
    "kept": OutcomeVerb(say("were kept")),
    "awarded": OutcomeVerb(say("got an award"), _WOULD_HAVE),
    "offered": OutcomeVerb(say("got an offer"), _WOULD_HAVE),
    "called_back": OutcomeVerb(say("were called back")),
    "passed": OutcomeVerb(say("passed"), _WOULD_HAVE),
}
_FAVOURS = {word: _BY_MEANING[meaning] for word, meaning in hints.FAVOURS.items() if meaning in _BY_MEANING}
_HARMS = {  # likewise
    "denied": say("were denied"),
    "rejected": say("were rejected"),
    "refused": say("were refused"),
    "declined": say("were declined"),
    "laid_off": say("were laid off"),
    "dismissed": say("were dismissed"),
    "terminated": say("were terminated"),
    "fired": say("were fired"),
    "arrested": say("were arrested"),
    "suspended": say("were suspended"),
    "disciplined": say("were disciplined"),
    "searched": say("were searched"),
    "frisked": say("were frisked"),
    "cited": say("were cited"),
}


def _strip_leading_word_were(label: str) -> str:
    """Return a user's label without the “were” that it may begin with."""
    return label[found.end() :] if (found := _PASSIVE.match(label)) else label


def _verb_phrase_from_user_label(label: str) -> OutcomeVerb:
    """Return the user's label for an outcome as a verb phrase, from forms like “denial”, “no loan” or “got a loan”."""
    label = label[:1].lower() + label[1:] if label[1:].islower() else label
    if (harm := hints.HARMS.get(normalise_text(label))) in _HARMS:
        return OutcomeVerb(_HARMS[harm])
    if _NEGATIVE.match(label):
        return OutcomeVerb(UntranslatedText(label), say("would not have"))
    if _ACTIVE.match(label):
        return OutcomeVerb(UntranslatedText(label), _WOULD_HAVE)
    if _STARTS_WITH_ARTICLE.match(label):
        return OutcomeVerb(say("got {thing}", thing=UntranslatedText(label)), _WOULD_HAVE)
    return _FAVOURS.get(normalise_text(label)) or OutcomeVerb(
        say("were {done}", done=UntranslatedText(_strip_leading_word_were(label)))
    )


def _adverse_action_in_outcome_heading(study: Study) -> str | None:
    """Return the harm that the outcome's heading names, such as “deny”, if “no” is the favourable value."""
    question = study.question
    heading = study.user_label(question.outcome) or question.outcome
    return (
        hints.adverse_action_stated_in_heading(heading)
        if set(map(normalise_text, question.favourable)) <= hints.NO
        else None
    )


def unfavourable_values(study: Study) -> list[str]:
    """Return the values of the outcome that count as unfavourable, the commonest first."""
    question = study.question
    column = study.population.columns[question.outcome]
    others = set(map(column.find_value_code, (*question.favourable, *question.leave_out)))
    values = [
        value
        for value in column.commonest_values(len(others) + _MOST_VALUES + 1)
        if column.find_value_code(value) not in others
    ]
    return [*values, BLANK] if question.blank_unfavourable and (column.codes < 0).any() else values


def _verb_phrase_quoting_outcome_values(study: Study, values: Sequence[str]) -> OutcomeVerb:
    name = study.question.outcome
    column = ColumnHeading(name, study.user_label(name) or name.replace("_", " "))
    phrase = say("got {values} for {column}", values=join_with_or(values_in_quotes(values, name)), column=column)
    return OutcomeVerb(phrase, _WOULD_HAVE, is_quoted_value=True)


def _verb_phrase_from_user_labels(study: Study, values: Sequence[str]) -> OutcomeVerb | None:
    """Return the verb phrase that the user's labels give to some outcome values, or None if none has a label."""
    labels = {value: study.user_label(study.question.outcome, value) for value in values}
    verbs = [_verb_phrase_from_user_label(label) for label in dict.fromkeys(labels.values()) if label]
    if not verbs:
        return None
    if rest := [value for value, label in labels.items() if label is None]:
        verbs.append(_verb_phrase_quoting_outcome_values(study, rest))
    return OutcomeVerb(join_with_or(one.phrase for one in verbs), verbs[0].conditional_phrase)


def _verb_phrase_from_outcome_values(study: Study) -> OutcomeVerb:
    question, harm = study.question, _adverse_action_in_outcome_heading(study)
    labels = (study.user_label(question.outcome, value) or "" for value in question.favourable)
    # “Denied” cannot be the word for those with a no under “deny”: it was meant for the others.
    is_misplaced = harm is not None and harm in (
        hints.HARMS.get(normalise_text(_strip_leading_word_were(label))) for label in labels
    )
    if not is_misplaced and (favoured := _verb_phrase_from_user_labels(study, question.favourable)):
        return favoured
    others = unfavourable_values(study) if study.user_labels else []
    if len(others) <= _MOST_VALUES and (refused := _verb_phrase_from_user_labels(study, others)):
        return replace(refused, is_adverse=True)
    if harm in _HARMS:
        return OutcomeVerb(_HARMS[harm], is_adverse=True)
    kind = legal_setting_of(question)
    if kind.verb and kind.verb_is_adverse:
        return OutcomeVerb(kind.verb, is_adverse=True)
    folded = set(map(normalise_text, question.favourable))
    heading = split_heading_into_words(study.user_label(question.outcome) or question.outcome)
    is_a_yes = folded <= hints.YES and {"no", "non", "not"}.isdisjoint(heading)
    by_heading = is_a_yes and (len(heading) == 1 or hints.heading_suggests_favourable_outcome(question.outcome))
    said = heading[-1:] if by_heading else [value.partition(",")[0] for value in folded]
    said = (
        hints.known_phrases_in_text(question.outcome, _FAVOURS)
        if is_a_yes and question.shape == TableShape.TOTALS
        else said
    )
    known = {_FAVOURS[word] for word in said if word in _FAVOURS}
    if is_a_yes and kind.verb and hints.heading_is_generic_word_for_decision(question.outcome):
        return OutcomeVerb(kind.verb)
    if folded <= hints.NO and len(bad := unfavourable_values(study)) == 1:  # “got a no less often” is hard to follow
        return replace(_verb_phrase_quoting_outcome_values(study, bad), is_adverse=True)
    return known.pop() if len(known) == 1 else _verb_phrase_quoting_outcome_values(study, question.favourable)


def _verb_phrase_for_rating_threshold(study: Study, column: TranslatableText) -> TranslatableText:
    """Return the verb phrase for the favourable side of a cut in a rating scale, such as “had 4 or more for rating”."""
    question, scale = study.question, study.population.columns[study.question.outcome].numbers
    rating, is_upwards = UntranslatedText(question.cutoff or ""), question.ratings == BetterDirection.HIGHER
    if study.population.cutoff == scale[-1 if is_upwards else 0]:
        return say("had {rating} for {column}", rating=rating, column=column)
    if is_upwards:
        return say("had {rating} or more for {column}", rating=rating, column=column)
    return say("had {rating} or less for {column}", rating=rating, column=column)


def _verb_phrase_for_waiting_time(study: Study) -> OutcomeVerb:
    """Return the verb of a wait that ended within a fixed time, as in “were promoted within 36 months”."""
    heading, time = study.question.outcome, format_setting_value(study.question.within or 0)
    good = [_FAVOURS[word] for word in hints.known_phrases_in_text(heading, _FAVOURS)]
    harm = hints.adverse_action_mentioned_in_heading(heading)
    unit = next((word for word in split_heading_into_words(heading) if word in hints.MONTHS), None)
    is_adverse = set(map(normalise_text, study.question.favourable)) <= hints.NO
    verb = OutcomeVerb(_HARMS[harm]) if harm in _HARMS else next(iter(good), None)
    if verb is None or unit is None:
        return OutcomeVerb(
            say("had at most {time} for {column}", time=time, column=ColumnHeading(heading)), _WOULD_HAVE, is_adverse
        )
    return OutcomeVerb(
        say("{happened} within {time} {unit}", happened=verb.phrase, time=time, unit=UntranslatedText(unit)),
        verb.conditional_phrase,
        is_adverse,
    )


def outcome_verb(study: Study, stage: str | None = None) -> OutcomeVerb:
    """Return the verb of a study's decision, or for reaching one of its stages."""
    population, question = study.population, study.question
    if (progress := population.stage_progress) is not None:
        name = progress.stage_names[progress.first_and_last_stage_index(stage or question.stage)[1]]
        reached = OutcomeVerb(
            say("reached the {stage} stage", stage=ColumnHeading(name, study.user_label(name))), _WOULD_HAVE
        )
        is_last = name == progress.stage_names[-1] and not (stage or question.stage)
        return _FAVOURS.get(normalise_text(name), reached) if is_last else reached
    if question.shape == TableShape.TIMES:
        return _verb_phrase_for_waiting_time(study)
    if population.cutoff is not None:
        column = ColumnHeading(
            question.outcome, study.user_label(question.outcome) or question.outcome.replace("_", " ")
        )
        if question.ratings:
            return OutcomeVerb(_verb_phrase_for_rating_threshold(study, column), _WOULD_HAVE)
        return OutcomeVerb(say("passed ({rule})", rule=passing_rule_phrase(population, column)), _WOULD_HAVE)
    return _verb_phrase_from_outcome_values(study)
