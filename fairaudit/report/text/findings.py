"""Put one result into words.

The raw counts come first and the model's estimate second, so that readers can tell them apart.
"""

from math import floor, log10

import numpy as np

from fairaudit.core.messages import (
    ColumnHeading,
    TranslatableText,
    capitalised,
    join_sentences,
    say,
    say_singular_or_plural,
)
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.methods.gap.nuisance_models import MIN_CATEGORY_SIZE
from fairaudit.methods.gap.results import Gap, GapVerdict
from fairaudit.report.blocks import Callout, CalloutTone
from fairaudit.report.text.claims import (
    as_sentence,
    fared_worse_or_better_clause,
    gap_clause,
    gap_with_interval,
    prefix_with_comparable,
    significance_sentence,
)
from fairaudit.report.text.gaps import why_untestable_sentence
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.notes import MessageWithRedactedVersion
from fairaudit.report.text.numbers import NumberFormatter, PrivacySensitiveStatement
from fairaudit.report.text.phrases import is_pay, p_value_formatter
from fairaudit.report.text.shapes import POPULATION, population_shortfall_sentence, sentence_on_count_among_selected
from fairaudit.spec.shape import TableShape

_MAX_UNMATCHED_SHARE = 0.05  # the share of a class that may have nobody to compare with, without a word on it


def _table_lists_only_selected_people(result: ComparisonResult) -> bool:
    return result.category_pair.question.shape == TableShape.CHOSEN


def protected_class_name(names: DisplayNames, result: ComparisonResult) -> PrivacySensitiveStatement:
    """Return the name of a result's protected class, such as “women in Sales”.

    It is withheld whenever its figures are.
    """
    message = names.describe_people({**result.category_pair.protected_category.conditions, **result.conditions})
    if result.unit is not None:
        message = say("{people} in {place}", people=message, place=names.department_name(result.unit))
    return NumberFormatter.for_people_in(result.gap).mark_as_privacy_sensitive(message)


def reference_class_name(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    """Return the name of a result's reference class, or “the population” if the table lists only the people who were
    selected.
    """
    return (
        POPULATION
        if _table_lists_only_selected_people(result)
        else names.comparison_group_name(result.category_pair.reference_category)
    )


def comparison_name(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    """Return the name of a result's comparison, such as “women against men”."""
    return say(
        "{who} against {others}", who=protected_class_name(names, result), others=reference_class_name(names, result)
    )


def append_period_to_name(people: TranslatableText, result: ComparisonResult) -> TranslatableText:
    """Return a name of some people, followed by the result's period if it has one."""
    return say("{people} in {place}", people=people, place=result.period) if result.period else people


def subgroup_name(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    """Return the name of both classes together in a result's subgroup, unit or period, such as “people in Sales”."""
    message = names.describe_people(result.conditions)
    return append_period_to_name(
        say("{people} in {place}", people=message, place=names.department_name(result.unit))
        if result.unit
        else message,
        result,
    )


def append_stage_and_period(name: TranslatableText, result: ComparisonResult) -> TranslatableText:
    """Return a result's name followed by its stage and its period, if it has them."""
    if result.stage:
        name = say("{who}, on the way to {stage}", who=name, stage=ColumnHeading(result.stage))
    return say("{who}, in {period}", who=name, period=result.period) if result.period else name


def _comparable_reference_name(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    """Return the name of the reference class for a sentence, calling it “comparable” only if there is context."""
    if result.category_pair.question.versions_of:
        return say("{people} in the same case", people=reference_class_name(names, result))
    return (
        prefix_with_comparable(reference_class_name(names, result))
        if result.category_pair.study.context
        else reference_class_name(names, result)
    )


def _prefix_sentence_with_period(message: TranslatableText, result: ComparisonResult) -> TranslatableText:
    return say("in {period}, {claim}", period=result.period, claim=message) if result.period else message


def result_sentence(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    """Return one sentence on how a result's protected class fared against the reference class."""
    names = names.for_study_at_other_rating_threshold(result.category_pair.study)
    gap, is_estimate = result.gap, bool(result.category_pair.study.context) or result.gap.measure.is_relative
    sides = protected_class_name(names, result), _comparable_reference_name(names, result)
    message = gap_clause(
        names,
        NumberFormatter.for_people_in(gap),
        sides,
        gap.rate,
        gap.estimate,
        result.stage,
        gap.standard_error,
        is_estimate,
    )
    return as_sentence(_prefix_sentence_with_period(message, result))


def _is_unweighted(result: ComparisonResult) -> bool:
    return result.category_pair.study.question.weight is None


def reference_name_within_subgroup(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    """Return the name of the reference class, with “there” or “in that group” added if the comparison is within a
    subgroup.
    """
    if result.conditions:
        return say("{people} in that group", people=reference_class_name(names, result))
    return (
        say("{people} there", people=reference_class_name(names, result))
        if result.unit
        else reference_class_name(names, result)
    )


def _class_size_phrases(names: DisplayNames, result: ComparisonResult) -> tuple[TranslatableText, TranslatableText]:
    """Return a phrase for the size of each class, such as “these 120” and “340 men”."""
    gap, others = result.gap, reference_name_within_subgroup(names, result)
    if result.category_pair.question.versions_of:
        return say("these {size} versions", size=gap.size), say(
            "{size} versions as {people}", size=gap.reference_size, people=others
        )
    if result.category_pair.study.population.person_column is None:
        return say("these {size}", size=gap.size), say("{size} {people}", size=gap.reference_size, people=others)
    theirs = say_singular_or_plural(
        "{count} record of {people}", "{count} records of {people}", gap.reference_size, people=others
    )
    return say_singular_or_plural("this {count} record", "these {count} records", gap.size), theirs


def _raw_means_sentence(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    gap = result.gap
    formatter = NumberFormatter.for_people_in(result.gap)
    (ours, theirs) = _class_size_phrases(names, result)
    mean: TranslatableText = formatter.amount(gap.rate)
    mean = say("{amount} at full time", amount=mean) if names.study.question.per else mean
    other = formatter.amount(gap.reference_rate)
    if _is_unweighted(result):
        return say(
            "The average of {ours} is {mean}, against {other} for {theirs}.",
            ours=ours,
            mean=mean,
            other=other,
            theirs=theirs,
        )
    return say(
        "The weighted average of {ours} is {mean}, against {other} for {theirs}.",
        ours=ours,
        mean=mean,
        other=other,
        theirs=theirs,
    )


def raw_count_sentences(names: DisplayNames, result: ComparisonResult) -> list[TranslatableText]:
    """Return the sentence on the two classes' raw counts or means, or nothing for amounts in mixed units."""
    names = names.for_study_at_other_rating_threshold(result.category_pair.study)
    gap = result.gap
    formatter = NumberFormatter.for_people_in(result.gap)
    if _table_lists_only_selected_people(result):
        return [sentence_on_count_among_selected(names, result)]
    if not gap.measure.is_rate:
        return [_raw_means_sentence(names, result)] if gap.measure.has_common_unit else []
    happened, (ours, theirs) = names.outcome_verb(result.stage), _class_size_phrases(names, result)
    rate = happened.share_of_people_it_describes(gap.rate)
    other_rate = happened.share_of_people_it_describes(gap.reference_rate)
    one, other = formatter.two_rates_with_enough_decimals(rate, other_rate)
    if not _is_unweighted(result):
        return [
            say(
                "By weight, {rate} of {ours} {happened}, against {other_rate} of {theirs}.",
                rate=one,
                ours=ours,
                happened=happened.phrase,
                other_rate=other,
                theirs=theirs,
            )
        ]
    message = say(
        "{number} of {ours} {happened} ({rate}), against {other_number} of {theirs} ({other_rate}).",
        number=formatter.number(rate * gap.size),
        ours=ours,
        happened=happened.phrase,
        rate=one,
        other_number=formatter.number(other_rate * gap.reference_size),
        theirs=theirs,
        other_rate=other,
    )
    return [message]


def raw_count_sentences_with_class_names(names: DisplayNames, result: ComparisonResult) -> list[TranslatableText]:
    """Return a sentence that names both classes with their counts, for use without a title.

    Only unweighted decisions with one row per person have such a sentence.
    """
    gap = result.gap
    formatter = NumberFormatter.for_people_in(result.gap)
    happened = names.for_study_at_other_rating_threshold(result.category_pair.study).outcome_verb(result.stage)
    if (
        not (gap.measure.is_rate and _is_unweighted(result))
        or _table_lists_only_selected_people(result)
        or result.category_pair.study.population.person_column
    ):
        return []
    message = say(
        "{number} of {size} {who} {happened}, against {other_number} of {other_size} {others}.",
        number=formatter.number(happened.share_of_people_it_describes(gap.rate) * gap.size),
        size=gap.size,
        who=protected_class_name(names, result),
        happened=happened.phrase,
        other_number=formatter.number(happened.share_of_people_it_describes(gap.reference_rate) * gap.reference_size),
        other_size=gap.reference_size,
        others=reference_class_name(names, result),
    )
    return [message]


def _interval_phrase(least: TranslatableText, most: TranslatableText, reaches_nothing: bool) -> TranslatableText:
    return (
        say("likely up to {high}", high=most)
        if reaches_nothing
        else say("likely {low} to {high}", low=least, high=most)
    )


def _round_to_two_digits(value: float) -> float:
    """Return a positive value rounded to two significant digits, and 0 for any other."""
    return round(value, 1 - floor(log10(value))) if value > 0 else 0.0


def shortfall_phrase(names: DisplayNames, gap: Gap, stage: str | None) -> TranslatableText:
    """Return a gap's shortfall as “12 fewer”, or as “12 more” if the decision being described is an adverse one."""
    number = NumberFormatter.for_people_in(gap).number(gap.missing)
    return (
        say("{number} more", number=number)
        if names.outcome_verb(stage).is_adverse
        else say("{number} fewer", number=number)
    )


def _estimated_amounts_sentence(names: DisplayNames, result: ComparisonResult) -> list[TranslatableText]:
    gap = result.gap
    formatter = NumberFormatter.for_people_in(result.gap)
    others = _comparable_reference_name(names, result)
    near, far = sorted((gap.low, gap.high), key=lambda end: -gap.measure.higher_is_better_sign * end)
    size, least, most = (formatter.unsigned_gap(one, gap.standard_error) for one in (gap.estimate, near, far))
    span = _interval_phrase(least, most, gap.missing_interval[0] <= 0)
    if result.category_pair.question.versions_of:
        return [say("Case for case, the difference is {gap}.", gap=gap_with_interval(gap))]
    if gap.estimate < 0:
        message = say(
            "Person for person, they get about {size} less than {others}, {span}.", size=size, others=others, span=span
        )
    else:
        message = say(
            "Person for person, they get about {size} more than {others}, {span}.", size=size, others=others, span=span
        )
    if not (is_pay(names.study) and gap.measure.has_common_unit):
        return [message]
    in_all: TranslatableText = formatter.amount(_round_to_two_digits(gap.missing))
    in_all = say("{amount} at full time", amount=in_all) if names.study.question.per else in_all
    if result.over_time and result.period is None:
        return [message, say("Together that is about {amount} over all periods.", amount=in_all)]
    return [message, say("Together that is about {amount}.", amount=in_all)]


def adjusted_estimate_sentences(names: DisplayNames, result: ComparisonResult) -> list[TranslatableText]:
    """Return sentences on what the protected class would have had at the reference rate, and on its shortfall."""
    gap = result.gap
    formatter = NumberFormatter.for_people_in(result.gap)
    others = _comparable_reference_name(names, result)
    if _table_lists_only_selected_people(result):
        return [population_shortfall_sentence(result)]
    if not gap.measure.is_rate:
        return _estimated_amounts_sentence(names, result)
    happened, (least, most) = names.outcome_verb(result.stage), gap.missing_interval
    rate = formatter.two_rates_with_enough_decimals(
        happened.share_of_people_it_describes(gap.comparable_rate), happened.share_of_people_it_describes(gap.rate)
    )[0]
    number = round(happened.share_of_people_it_describes(gap.rate) * gap.size) + round(gap.missing) * (
        -1 if happened.is_adverse else 1
    )
    would = happened.conditional_phrase
    if not _is_unweighted(result):
        due = say("At the rate of {others}, about {rate} {would}.", others=others, rate=rate, would=would)
    elif number or not happened.share_of_people_it_describes(gap.comparable_rate) > 1e-9:
        due = say(
            "At the rate of {others}, about {number} {would} ({rate}).",
            others=others,
            number=formatter.number(number),
            would=would,
            rate=rate,
        )
    else:
        due = say("At the rate of {others}, hardly any {would} ({rate}).", others=others, would=would, rate=rate)
    span = _interval_phrase(formatter.number(least), formatter.number(most), round(least) < 1)
    return [
        join_sentences(due, say("That is {lost}, {span}.", lost=shortfall_phrase(names, gap, result.stage), span=span))
    ]


def _sentence_on_people_without_comparators(gap: Gap) -> list[TranslatableText]:
    share = NumberFormatter.for_people_in(gap).percent(1 - gap.covered, 0)
    message = say(
        "{share} of them have hardly anyone to be compared with. The estimate rests on the others.", share=share
    )
    return [message] if gap.covered < 1 - _MAX_UNMATCHED_SHARE else []


def _simpsons_paradox_note(gap: Gap) -> list[TranslatableText]:
    """Return a sentence on why the raw figures seem to contradict the like-for-like gap, if they do."""
    is_turned = gap.raw * gap.estimate <= 0 and gap.measure.has_common_unit
    return [say("But the two sides are in different situations.")] if is_turned else []


def exact_test_sentence(result: ComparisonResult) -> list[TranslatableText]:
    """Return the sentence on the exact permutation test, if the people were few enough for one."""
    exact, formatter = result.gap.test.exact, p_value_formatter(result.gap)
    if exact is None or exact.permutations is None or exact.permutations > 1e7:
        return []
    ways = formatter.number(exact.permutations)
    if not exact.is_of_ages:
        uneven = formatter.number(exact.p_value * exact.permutations)
        return [
            say(
                "Of the {ways} ways in which chance could deal this out, {uneven} would be as uneven.",
                ways=ways,
                uneven=uneven,
            )
        ]
    study = result.category_pair.study
    ages = study.population.columns[result.trait].values()[study.rows]
    theirs, others = (
        study.sampling_design.weighted_mean(ages, side)
        for side in (study.outcome.is_unfavourable, study.outcome.is_favourable)
    )
    message = say(
        "Those who lost out were {age} years old on average, and the others {other_age}. "
        "By chance alone, {some} of the {ways} ways to choose them give {such_a_group}: {chance}.",
        age=formatter.number(theirs, 1),
        other_age=formatter.number(others, 1),
        some=formatter.number(exact.one_sided * exact.permutations),
        ways=ways,
        such_a_group=say("as old a group") if theirs > others else say("as young a group"),
        chance=formatter.percent(exact.one_sided),
    )
    return [message]


def _gap_over_time_sentences(result: ComparisonResult) -> list[TranslatableText]:
    if (time := result.over_time) is None:
        return []
    during, otherwise = (
        NumberFormatter.for_people_in(gap).gap_with_unit(gap.estimate, gap.standard_error)
        for gap in (time.during, time.otherwise)
    )
    period = time.periods[0]
    if not (time.changed or result.period):
        return [
            say("In {period}, the latest period, the gap is {gap}: no change beyond chance.", period=period, gap=during)
        ]
    when = say("from {period} on", period=period) if len(time.periods) > 1 else say("in {place}", place=period)
    if time.is_to_the_end:
        return [say("The gap is {gap} {when}, and {other_gap} before.", gap=during, when=when, other_gap=otherwise)]
    return [say("The gap is {gap} {when}, and {other_gap} at other times.", gap=during, when=when, other_gap=otherwise)]


def established_gap_callout(names: DisplayNames, result: ComparisonResult, tone: CalloutTone) -> Callout:
    """Return the callout on an established gap: who fared worse, by how much and how surely."""
    names, gap = names.for_study_at_other_rating_threshold(result.category_pair.study), result.gap
    lines = [
        *raw_count_sentences(names, result),
        *_simpsons_paradox_note(gap),
        *adjusted_estimate_sentences(names, result),
        *_sentence_on_people_without_comparators(gap),
    ]
    exact = exact_test_sentence(result)
    lines += (
        [MessageWithRedactedVersion(exact[0], significance_sentence(result.p_value))]
        if exact and gap.test.uses_individual_ages
        else exact or [significance_sentence(result.p_value)]
    )
    title = fared_worse_or_better_clause(
        names,
        protected_class_name(names, result),
        _comparable_reference_name(names, result),
        gap.estimate,
        result.stage,
    )
    return Callout(
        tone,
        capitalised(_prefix_sentence_with_period(title, result)),
        [*lines, *_gap_over_time_sentences(result)],
        about_finding=result,
    )


def _reasons_for_uncertainty(result: ComparisonResult, detectable: float) -> list[TranslatableText]:
    gap = result.gap
    if gap.is_exactly_none:
        return [say("They got exactly the same.")]
    if gap.few_events and min(gap.size, gap.reference_size) < MIN_CATEGORY_SIZE:
        few = say(
            "One side has fewer than {fewest} people, so only a stark difference could show.", fewest=MIN_CATEGORY_SIZE
        )
        return [few, *exact_test_sentence(result)]
    if gap.few_events:
        few = say(
            "One side has too few separate people, or too few with one of the outcomes, so only a stark difference "
            "could show."
        )
        return [few, *exact_test_sentence(result)]
    reach = NumberFormatter.for_people_in(gap).unsigned_gap(
        np.minimum(detectable, result.category_pair.study.outcome.largest_possible_gap), gap.standard_error
    )
    return [
        say(
            "The estimated difference is {gap}. A gap of under about {reach} could have been missed.",
            gap=gap_with_interval(gap),
            reach=reach,
        )
    ]


def gap_not_established_callout(
    names: DisplayNames, result: ComparisonResult, detectable: float, tone: CalloutTone
) -> Callout:
    """Return the callout on a result that does not establish that the protected class fared worse."""
    names = names.for_study_at_other_rating_threshold(result.category_pair.study)
    gap = result.gap
    subject = append_period_to_name(protected_class_name(names, result), result)
    others = _comparable_reference_name(names, result)
    if gap.obstacle:
        lines = [*raw_count_sentences(names, result), why_untestable_sentence(result.category_pair.study, gap.obstacle)]
        return Callout(tone, say("Whether {who} were treated fairly cannot be tested", who=subject), lines)
    side = capitalised(fared_worse_or_better_clause(names, subject, others, gap.estimate, result.stage))
    is_named = result.category_pair.is_named_by_user and result.covers_whole_table
    title = {
        GapVerdict.REFERENCE_WORSE: side,
        GapVerdict.MAY_BE_CHANCE: say("{claim}, but that may be chance", claim=side),
        GapVerdict.NO_GAP: say("No gap was found between {who} and {others}", who=subject, others=others),
        GapVerdict.TOO_LITTLE_DATA: say("The table cannot tell whether {who} are under-represented", who=subject)
        if _table_lists_only_selected_people(result)
        else say("The table cannot tell whether {who} fared worse than {others}", who=subject, others=others),
    }[gap.verdict]
    is_sided = gap.verdict in (GapVerdict.REFERENCE_WORSE, GapVerdict.MAY_BE_CHANCE)
    lines = [*raw_count_sentences(names, result), *(_simpsons_paradox_note(gap) if is_sided else ())]
    if gap.verdict == GapVerdict.REFERENCE_WORSE:
        lines.append(
            join_sentences(
                say("The estimated difference is {gap}.", gap=gap_with_interval(gap)),
                significance_sentence(result.p_value),
            )
        )
    else:
        lines += _reasons_for_uncertainty(result, detectable)
    lines += _sentence_on_people_without_comparators(gap)
    if not (gap.is_established or is_named or gap.few_events or gap.low <= 0 <= gap.high):
        lines.append(say("Among all the comparisons that were made, chance alone could give one like this."))
    return Callout(tone, title, lines)


def result_callout(names: DisplayNames, result: ComparisonResult, detectable: float) -> Callout:
    """Return the callout on any single result, whether or not it establishes a harm."""
    if result.is_harm:
        return established_gap_callout(names, result, CalloutTone.FINDING)
    is_settled = result.gap.verdict in (GapVerdict.NO_GAP, GapVerdict.REFERENCE_WORSE)
    return gap_not_established_callout(
        names, result, detectable, CalloutTone.NOTE if is_settled else CalloutTone.CAUTION
    )
