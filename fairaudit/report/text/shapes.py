"""The sentences for special shapes of table: a comparison with a population, a test in versions, and group means."""

from collections.abc import Iterator

from fairaudit.core.messages import TranslatableText, UntranslatedText, join_sentences, say, say_singular_or_plural
from fairaudit.methods.findings.results import ComparisonResult
from fairaudit.methods.gap.paired import DiscordantTestCases
from fairaudit.report.text.names import DisplayNames
from fairaudit.report.text.numbers import NumberFormatter
from fairaudit.spec.question import Question
from fairaudit.spec.shape import TableShape

POPULATION = say("the population")
NO_SPREAD = say(
    "An average does not say how much people differ, so chance cannot be told from a real gap. This is no clean bill."
)


def population_source_sentence(question: Question) -> TranslatableText:
    """Return the sentence that names the source of the population's shares, or says that none was given."""
    if source := (question.population_source or "").strip():
        return say(
            "The result rests on the population's shares, which are from: {source}.",
            source=UntranslatedText(source.rstrip(".")),
        )
    return say("The result rests on the population's shares, whose source was not given.")


def sentence_on_count_among_selected(names: DisplayNames, result: ComparisonResult) -> TranslatableText:
    """Return a sentence on how many of the selected people are in a category, beside that category's share of the
    population.
    """
    gap, formatter = result.gap, NumberFormatter.for_people_in(result.gap)
    rate, share = formatter.percent(gap.rate), formatter.percent(gap.reference_rate)
    chosen = say("the {size} chosen there", size=gap.size) if result.unit else say("the {size} chosen", size=gap.size)
    return say(
        "{number} of {chosen} are {who} ({rate}), against {share} of the population.",
        number=formatter.number(gap.rate * gap.size),
        chosen=chosen,
        who=names.describe_people(result.category_pair.protected_category.conditions),
        rate=rate,
        share=share,
    )


def population_shortfall_sentence(result: ComparisonResult) -> TranslatableText:
    """Return a sentence on how many of a category would be expected among the selected, and the shortfall in standard
    deviations.
    """
    gap, formatter = result.gap, NumberFormatter.for_people_in(result.gap)
    return say(
        "At that share, about {expected} would be. That is {missing} fewer, or {deviations} standard deviations.",
        expected=formatter.number(round(gap.rate * gap.size) + round(gap.missing)),
        missing=formatter.number(gap.missing),
        deviations=formatter.number(abs(gap.estimate) / gap.standard_error, 1),
    )


def sentences_on_tools_changed_answers(
    names: DisplayNames, result: ComparisonResult, changes: DiscordantTestCases
) -> TranslatableText:
    """Return sentences on how many test cases got different answers for two categories, and which category they went
    against.
    """
    formatter = NumberFormatter.for_people_in(changes)
    who = names.describe_people(result.category_pair.protected_category.conditions)
    others = names.comparison_group_name(result.category_pair.reference_category)
    if not changes.changed:
        return formatter.mark_as_privacy_sensitive(
            say(
                "Between {who} and {others}, it changed in none of {cases} cases.",
                who=who,
                others=others,
                cases=changes.cases,
            )
        )
    message = say(
        "Between {who} and {others}, it changed in {changed} of {cases} cases.",
        who=who,
        others=others,
        changed=formatter.number(changes.changed),
        cases=changes.cases,
    )
    sides = say(
        "On balance it was worse for {who} in {worse}, and better in {better}.",
        who=who,
        worse=formatter.number(changes.worse),
        better=formatter.number(changes.better),
    )
    return join_sentences(message, sides)


def test_case_count_phrase(versions: int, cases: int) -> TranslatableText:
    """Return the size of a test of a screening tool, as in “200 versions of 50 cases”."""
    return say_singular_or_plural(
        "{versions} versions of {count} case", "{versions} versions of {count} cases", cases, versions=versions
    )


def next_steps_for_table_shape(question: Question, has_findings: bool) -> Iterator[TranslatableText]:
    """Yield advice on what to do next for a table of totals or test cases, which has no individuals to follow up."""
    if question.shape == TableShape.CHOSEN:
        yield say(
            "Check that the population is those who could have been chosen: qualified, in reach, and at that time."
        )
        yield from (
            [say("Ask for the records of all who applied or were considered, and audit those.")] if has_findings else []
        )
    elif question.shape == TableShape.VERSIONS and has_findings:
        yield say("Ask the tool's maker why the trait changes its answer, and test it again once that is mended.")
    elif question.shape == TableShape.VERSIONS:
        yield say(
            "Audit the tool's real decisions too. It may still favour things that go with a trait, such as a school."
        )
    elif question.spread is None or has_findings:
        yield (
            say("Ask for a row for each person.")
            if question.spread
            else say("Ask for a row for each person, or for the standard deviation beside each average.")
        )


METHODS = {
    TableShape.CHOSEN: say(
        "Each category's number among the chosen is set against the number that drawing by lot from the population "
        "would give, by the exact binomial test, two-sided. Where each unit has shares of its own, the units' draws "
        "are added up. A standard deviation is that of the number drawn."
    ),
    TableShape.VERSIONS: say(
        "Each version is compared with those of the same case that differ from it in one trait alone, and each case "
        "counts once. An amount has the paired t-test. A decision has McNemar's exact test, or the sign-flip test that "
        "extends it to several pairs in a case. Where a trait is shown by names, the result is of those names."
    ),
    TableShape.MEANS: say(
        "The groups' averages are weighted by their head counts. They are tested only if each has its standard "
        "deviation, and then as the people themselves would be, in the amount's own units."
    ),
}
