"""What a heading or a value suggests, going by the lists in `words/`.

They cover few languages, so a match only suggests: it proposes a default that the user sees, prompts a note, or names a
candidate that the data must then confirm.
"""

import re
from collections.abc import Collection

from fairaudit.core.text_normalisation import normalise_text
from fairaudit.tables.text import split_heading_into_words
from fairaudit.tables.words import (
    category_names_in_word_list,
    meaning_by_word,
    ordered_word_list,
    regex_for_all_languages,
    word_set,
    words_by_meaning,
)

# Cells, folded
YES = word_set("cells.yes") | {"1", "x", "✓", "✔", "☑", "✅"}
NO = word_set("cells.no") | {"0"}
NO_VALUE = frozenset(
    {"?", "-", "--", ".", "na", "n/a", "n.a.", "nan", "null", "inf", "-inf", "infinity", "-infinity"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
GOOD = frozenset(meaning_by_word("good"))
FAVOURS = meaning_by_word("good") | meaning_by_word("good_if_chosen")  # each word's key, such as “hired”
HARMS = meaning_by_word("harms")  # likewise, such as “laid_off”
DECISIONS = GOOD - {"good", "call"} | word_set("cells.refusals")
KEPT = word_set("cells.kept")
UNDECIDED = NO_VALUE | word_set("cells.undecided")
STILL_OPEN = word_set("cells.still_open")
FEMALE, MALE = word_set("cells.female"), word_set("cells.male")
SYNONYMS = (FEMALE, MALE, YES - {"x"}, NO)
USUAL = word_set("cells.usual")
RACE_NAMES = words_by_meaning("races")
WHITE = RACE_NAMES["white"]
COLOURS = word_set("cells.colours")
NO_CATEGORY = word_set("cells.no_category")
TRAIT_VALUES = words_by_meaning("trait_values")
RACES, ONE_RACE = re.compile(regex_for_all_languages("races")), re.compile(regex_for_all_languages("one_race"))
OTHER_GENDERS = re.compile(regex_for_all_languages("other_genders"))
HISPANIC = re.compile(regex_for_all_languages("hispanic"))
NEGATED = re.compile(r"\b(not|non|no)(\b|_|hisp|latin)")
_NOT_HISPANIC = re.compile(r"\b(not|non) ?(of )?(hispanic|latin\w+)( or latin\w+)?")
_SIGNS = {"start": "", "at_least": "≥", "at_most": "≤", "or_more": "+", "under": "<", "over": ">", "to": "-"}
RANGE_WORDS = {
    sign: re.compile(rf"(?<![^\W\d]){regex_for_all_languages(f'ranges.{name}')}(?![^\W\d])")
    for name, sign in _SIGNS.items()
}
_MONTHS_IN = {"year": 12.0, "month": 1.0, "week": 12 * 7 / 365.25, "day": 12 / 365.25}
MONTHS = {word: _MONTHS_IN[unit] for word, unit in meaning_by_word("time_units").items()}  # in each unit of time
FOOTER_LABEL = re.compile(
    rf"{regex_for_all_languages('footer')}( {regex_for_all_languages('after_footer')})?\W*[\d ,.()]*"
)
SUMMING = re.compile(rf"\b({regex_for_all_languages('totals')}|{regex_for_all_languages('sums')})\b")
SUBTOTAL = re.compile("total")
TOTAL_LABEL = re.compile(rf"(.* )?{regex_for_all_languages('totals')}( .*)?")

STAGES = tuple(
    re.compile(rf"\b{regex_for_all_languages(f'stages.{name}')}")
    for name in category_names_in_word_list("patterns.stages")
)
OFFER = category_names_in_word_list("patterns.stages").index("offered")
ENDED = re.compile(rf"\b{regex_for_all_languages('ended')}\w*")
NOT_REACHED = re.compile(
    rf"\b({regex_for_all_languages('negations')}|(?P<loosely>{regex_for_all_languages('loose_negations')}))"
    r" (yet |to be |been )?\w+"
    r"|\w+ elsewhere|\b(an)?other candidate \w+"
)
LINKS = word_set("cells.links")
_MONTH_OF = {"spring": 4, "summer": 7, "autumn": 10}
SEASONS = {word: _MONTH_OF[season] for word, season in meaning_by_word("seasons").items()}
BEFORE_AND_AFTER = (word_set("cells.before"), word_set("cells.after"))
ORDINALS = {word: int(place) for word, place in meaning_by_word("rounds").items()}
PERIOD = re.compile(r"(?<!\d)(19|20)\d\d(?!\d{3})|(?<![a-z])(q[1-4]|h[12]|fy ?\d\d)(?!\d)")

# Headings
OUTCOMES, UNITS = ordered_word_list("headings.outcomes"), ordered_word_list("headings.units")  # the likeliest first
BASES = word_set("headings.bases")
JOB_TITLES = ordered_word_list("headings.job_titles")
TRAITS, KINDS_OF_DECISION = words_by_meaning("traits"), words_by_meaning("decisions")
_HEADINGS = words_by_meaning("headings")
_IDS = _HEADINGS["keys"] | _HEADINGS["ids"]
_SERIALS = _IDS | _HEADINGS["numberings"] | _HEADINGS["places_in_table"]

_UNSTATED = re.compile(regex_for_all_languages("unstated"))
_WAITING = re.compile(rf"\b{regex_for_all_languages('waiting')}")
_REFUSED = re.compile(rf"\b{regex_for_all_languages('refused')}\b")
_REFUSALS = word_set("cells.refusals") | NO | word_set("cells.grades")
_OWN_CHOICE = word_set("cells.own_choice")
_PAY = re.compile(rf"\b{regex_for_all_languages('pay')}\d*\b")
_HOURS = re.compile(rf"\b{regex_for_all_languages('hours')}\b")
_ETHNICITY, _WEIGHT, _WITHDRAWAL, _BIRTH, _SCORE = (
    re.compile(regex_for_all_languages(name)) for name in ("ethnicity", "weight", "withdrawal", "birth", "score")
)
_HOURLY, _MONTHLY, _YEARLY = (re.compile(regex_for_all_languages(name)) for name in ("hourly", "monthly", "yearly"))
_ENDING = re.compile(rf"\b{regex_for_all_languages('ending')}")


def _spaced_words(text: str) -> str:
    return " ".join(split_heading_into_words(text))


def _last_word(column_heading: str) -> str:
    return _spaced_words(column_heading).rpartition(" ")[2]


def known_phrases_in_text(text: str, known: Collection[str]) -> list[str]:
    """Return the `known` words and phrases that occur as whole words in a heading or a value, the longest first."""
    parts = split_heading_into_words(text)[:30]
    runs = (" ".join(parts[start : start + size]) for size in (4, 3, 2, 1) for start in range(len(parts) - size + 1))
    return [run for run in runs if run in known]


def _has_phrase(column_heading: str, entry: str) -> bool:
    return bool(known_phrases_in_text(column_heading, _HEADINGS[entry]))


def label_means_not_stated(label: str) -> bool:
    """Return whether a whole label means that no answer was given, as “declined to say” does."""
    return normalise_text(label) in NO_VALUE or bool(
        _UNSTATED.fullmatch(normalise_text(label).replace("_", " ").strip("().! "))
    )


def label_means_undecided(label: str) -> bool:
    """Return whether a label means that nothing was decided, as “pending” and “withdrew after interview” do."""
    return normalise_text(label) in UNDECIDED or bool(_WAITING.search(normalise_text(label).replace("_", " ")))


def label_means_refusal(label: str) -> bool:
    """Return whether a label means an unfavourable outcome: a refusal, or a middling grade such as “medium”.

    Either way, it shows that a decision was made.
    """
    text = normalise_text(label).replace("_", " ")
    return text in _REFUSALS or bool(_REFUSED.search(text))


def may_mean_offer_declined(label: str) -> bool:
    """Return whether a word for a refusal could also mean that the person turned down an offer."""
    return normalise_text(label) in _OWN_CHOICE


def is_trait_value_or_yes_no(label: str) -> bool:
    """Return whether a label is plainly a value of a protected trait, such as a sex or a race, or is a yes or a no."""
    text = normalise_text(label)
    is_listed = any(known_phrases_in_text(label, values) for values in TRAIT_VALUES.values())
    return is_listed or text in FEMALE | MALE | YES | NO or bool(RACES.search(text) or OTHER_GENDERS.search(text))


def label_means_white(label: str) -> bool:
    """Return whether a label means White, as “White British” does and “Non-white” and “White and Asian” do not."""
    text = _NOT_HISPANIC.sub(" ", _spaced_words(label)).lstrip("0123456789 ")
    return text.partition(" ")[0] in WHITE and all(race[0] in WHITE for race in RACES.finditer(text))


def heading_has_a_race_and_other_words(column_heading: str) -> bool:
    """Return whether a heading names a race and something more, as “White victim” does, and so may describe another
    person.
    """
    others = [
        word
        for word in split_heading_into_words(column_heading)
        if not (RACES.search(word) or heading_suggests_trait(word))
    ]
    return (
        bool(RACES.search(normalise_text(column_heading)))
        and not any(_spaced_words(column_heading) in names for names in RACE_NAMES.values())
        and any(len(word) > 3 for word in others)
    )


def adverse_action_mentioned_in_heading(text: str) -> str | None:
    """Return the harm, such as a layoff, that a heading mentions at all, even if “yes” in that column may not mean the
    harm.
    """
    return next((HARMS[phrase] for phrase in known_phrases_in_text(text, HARMS)), None)


def adverse_action_stated_in_heading(text: str) -> str | None:
    """Return the harm, such as a layoff, that a heading names outright, as “Selected for layoff” does."""
    for phrase in known_phrases_in_text(text, HARMS):
        if _HEADINGS["fillers"].issuperset(set(split_heading_into_words(text)) - set(phrase.split())):
            return HARMS[phrase]
    return None


def heading_may_mean_harm(column_heading: str) -> bool:
    """Return whether a heading has a word that may make a yes under it unfavourable."""
    return adverse_action_mentioned_in_heading(column_heading) is not None or _has_phrase(
        column_heading, "perhaps_harms"
    )


def heading_states_what_selection_is_for(column_heading: str) -> bool:
    """Return whether a heading says what something is for, as “selected for …” does."""
    return _has_phrase(column_heading, "purpose")


def trait_named_in_heading(column_heading: str) -> str | None:
    """Return the key of the trait that a heading names, such as “religion”."""
    return next((trait for trait, known in TRAITS.items() if known_phrases_in_text(column_heading, known)), None)


def heading_suggests_ethnicity(column_heading: str) -> bool:
    return bool(_ETHNICITY.search(normalise_text(column_heading)))


def heading_suggests_trait(column_heading: str) -> bool:
    """Return whether a heading names a trait that some law protects."""
    return trait_named_in_heading(column_heading) is not None or heading_suggests_birth_date(column_heading)


def heading_suggests_sex(column_heading: str) -> bool:
    return bool(known_phrases_in_text(column_heading, TRAITS["sex"])) or _has_phrase(column_heading, "sexes")


def heading_suggests_age(column_heading: str) -> bool:
    return bool(known_phrases_in_text(column_heading, TRAITS["age"]))


def heading_suggests_favourable_outcome(column_heading: str) -> bool:
    """Return whether a heading names a favourable result.

    Being selected “for” something counts only if that is good.
    """
    is_wanted = _has_phrase(column_heading, "wanted") or not heading_states_what_selection_is_for(column_heading)
    is_turned = _has_phrase(column_heading, "negations") or heading_may_mean_harm(column_heading)
    return bool(known_phrases_in_text(column_heading, GOOD)) and is_wanted and not is_turned


def heading_is_generic_word_for_decision(column_heading: str) -> bool:
    """Return whether a heading is a generic name for a decision, such as “outcome” or “final decision”."""
    return _has_phrase(column_heading, "any_decision") and set(split_heading_into_words(column_heading)) <= _HEADINGS[
        "any_decision"
    ] | {"final"}


def heading_suggests_pay(column_heading: str) -> bool:
    is_amount = _last_word(column_heading) not in _HEADINGS["no_amounts"]
    return bool(_PAY.search(_spaced_words(column_heading))) and is_amount and not heading_suggests_hours(column_heading)


def heading_suggests_hourly_pay(column_heading: str) -> bool:
    return bool(_HOURLY.search(normalise_text(column_heading)))


def heading_suggests_monthly_pay(column_heading: str) -> bool:
    return bool(_MONTHLY.search(normalise_text(column_heading)))


def heading_suggests_yearly_pay(column_heading: str) -> bool:
    """Return whether a heading names pay for a year, as “Annual bonus” and “13th month” do."""
    return bool(_YEARLY.search(normalise_text(column_heading)))


def heading_suggests_variable_pay(column_heading: str) -> bool:
    return _has_phrase(column_heading, "variable_pay") and not heading_suggests_hours(column_heading)


def heading_suggests_cost(column_heading: str) -> bool:
    """Return whether a heading names an amount of which less is better."""
    return _has_phrase(column_heading, "costs")


def heading_suggests_hours(column_heading: str) -> bool:
    """Return whether a heading names hours or a share of full time. “FTE salary” and “pay per hour” do not."""
    text = _spaced_words(column_heading)
    return bool(_HOURS.search(text) and (not _PAY.search(text) or text.endswith("hours")))


def heading_suggests_length_of_service(column_heading: str) -> bool:
    """Return whether a heading names the length of service, or the day on which it began."""
    return _has_phrase(column_heading, "service")


def heading_suggests_job(column_heading: str) -> bool:
    return _spaced_words(column_heading) in JOB_TITLES


def heading_suggests_key(column_heading: str) -> bool:
    return _last_word(column_heading) in _HEADINGS["keys"]


def heading_suggests_id(column_heading: str) -> bool:
    """Return whether a heading names the ID of a person or a case, and is not just “No” or “row”."""
    return bool(known_phrases_in_text(column_heading, _IDS))


def heading_suggests_serial_number(column_heading: str) -> bool:
    return (
        _last_word(column_heading) in _SERIALS
        or split_heading_into_words(column_heading)[:1] == ["unnamed"]
        or "#" in column_heading
    )


def heading_suggests_row_number(column_heading: str) -> bool:
    return _last_word(column_heading) in _HEADINGS["places_in_table"] or split_heading_into_words(column_heading)[
        :1
    ] == ["unnamed"]


def heading_suggests_rank(column_heading: str) -> bool:
    return _has_phrase(column_heading, "ranks")


def heading_suggests_numeric_codes(column_heading: str) -> bool:
    """Return whether a heading names numeric codes, as “zip” and “branch no” do."""
    parts = [word for word in split_heading_into_words(column_heading) if word not in _HEADINGS["numberings"]]
    return bool(parts) and (parts[-1] in _HEADINGS["codes"] or (len(parts) == 1 and parts[0] in _HEADINGS["places"]))


def heading_suggests_weight(column_heading: str) -> bool:
    return bool(_WEIGHT.search(_spaced_words(column_heading)))


def heading_suggests_decision_date(column_heading: str, outcome: str) -> bool:
    """Return whether a date column's heading suggests the date of the decision, by saying so or by echoing the
    outcome's name.
    """
    return _has_phrase(column_heading, "the_decision") or bool(
        known_phrases_in_text(column_heading, [w for w in split_heading_into_words(outcome) if len(w) > 3])
    )


def heading_suggests_application(column_heading: str) -> bool:
    return _has_phrase(column_heading, "application")


def heading_suggests_stages(column_heading: str) -> bool:
    return _has_phrase(column_heading, "stages")


def heading_suggests_period(column_heading: str) -> bool:
    """Return whether a heading names a period, as “Year” and “fiscal quarter” do and “year of birth” does not."""
    return (
        _has_phrase(column_heading, "periods")
        and set(split_heading_into_words(column_heading)) <= _HEADINGS["periods"] | _HEADINGS["of_periods"]
    )


def heading_suggests_withdrawal(column_heading: str) -> bool:
    return bool(_WITHDRAWAL.search(normalise_text(column_heading)))


def heading_suggests_leaving_date(column_heading: str) -> bool:
    """Return whether a heading names a date of leaving or withdrawing, rather than one of a stage or a decision."""
    return bool(_ENDING.search(_spaced_words(column_heading))) or heading_suggests_withdrawal(column_heading)


def heading_suggests_birth_or_age_proxy(column_heading: str) -> bool:
    """Return whether a heading names a birth, or something else that tells a person's age, such as a graduation."""
    return bool(_BIRTH.search(normalise_text(column_heading)))


def heading_suggests_birth_date(column_heading: str) -> bool:
    return _has_phrase(column_heading, "births")


def heading_suggests_score(column_heading: str) -> bool:
    return bool(_SCORE.search(_spaced_words(column_heading)))


def heading_suggests_decision(column_heading: str) -> bool:
    return bool(known_phrases_in_text(column_heading, GOOD | {"rejected"})) or _has_phrase(
        column_heading, "any_decision"
    )


def heading_suggests_denominator(column_heading: str) -> bool:
    """Return whether a heading names the denominator of a rate, as “Applicants” does and “Total hires” does not."""
    return bool(known_phrases_in_text(column_heading, BASES)) and not heading_suggests_result(column_heading)


def heading_suggests_result(column_heading: str) -> bool:
    """Return whether a heading names something good or bad that people got, such as “Hires” or “Laid off”."""
    return bool(known_phrases_in_text(column_heading, FAVOURS) or adverse_action_mentioned_in_heading(column_heading))


def headings_mean_opposite_outcomes(column_heading: str, other: str) -> bool:
    """Return whether two headings name opposite results, as “Hired” and “Not hired” or “Rejected” do."""
    ours, theirs = set(split_heading_into_words(column_heading)), set(split_heading_into_words(other))
    is_negated = ours < theirs and theirs - ours <= _HEADINGS["negations"]
    is_refusal = adverse_action_stated_in_heading(other) in (
        "denied",
        "rejected",
        "refused",
        "declined",
    ) and heading_suggests_favourable_outcome(column_heading)
    return (
        is_negated
        or is_refusal
        or (adverse_action_stated_in_heading(column_heading) is not None and normalise_text(other) in KEPT)
    )


def text_is_numeric_range(text: str) -> bool:
    """Return whether a text is a numeric range, such as “under 40” or “40+”."""
    is_marked = any(word.search(normalise_text(text)) for word in RANGE_WORDS.values()) or re.search(
        r"[<>≥≤+]|\d ?[-–] ?\d", text
    )
    return bool(re.search(r"\d", text) and is_marked)


def heading_suggests_total_staff(column_heading: str) -> bool:
    return _has_phrase(column_heading, "staff")


def text_describes_a_demographic_group(text: str) -> bool:
    """Return whether a text names some people by a trait, as “women” and “under 40” do."""
    return (
        text_is_numeric_range(text)
        or (is_trait_value_or_yes_no(text) and normalise_text(text) not in YES | NO)
        or heading_suggests_trait(text)
    )


def heading_suggests_rate(column_heading: str) -> bool:
    return "%" in column_heading or _has_phrase(column_heading, "rates")


def heading_suggests_mean(column_heading: str) -> bool:
    """Return whether a heading names a mean or a median."""
    return _has_phrase(column_heading, "means") or heading_suggests_median(column_heading)


def heading_suggests_median(column_heading: str) -> bool:
    return _has_phrase(column_heading, "medians")


def heading_suggests_standard_deviation(column_heading: str) -> bool:
    return _has_phrase(column_heading, "spreads")


def months_in_named_time_unit(column_heading: str) -> float | None:
    """Return the length in months of the unit of time that a heading names, or None if it names none."""
    return next(
        (MONTHS[word] for word in split_heading_into_words(column_heading) if word in MONTHS and len(word) > 2), None
    )


def heading_suggests_waiting_time(column_heading: str) -> bool:
    """Return whether a heading names a waiting time, as “Months to promotion” does."""
    return _has_phrase(column_heading, "until") and (
        months_in_named_time_unit(column_heading) is not None or _has_phrase(column_heading, "times")
    )


def heading_suggests_test_case_id(column_heading: str) -> bool:
    """Return whether a heading names the ID of a test case that has several versions, and not that of a vacancy or
    household.
    """
    return (heading_suggests_serial_number(column_heading) or _has_phrase(column_heading, "cases")) and not _has_phrase(
        column_heading, "gatherings"
    )


def heading_explicitly_means_test_case(column_heading: str) -> bool:
    """Return whether a heading explicitly names a test case, as “Résumé ID” does."""
    return _has_phrase(column_heading, "cases")


def column_may_differ_between_test_variants(column_heading: str) -> bool:
    """Return whether a heading names something that may differ between versions of one case, such as the name."""
    return (
        _has_phrase(column_heading, "of_versions")
        or heading_suggests_score(column_heading)
        or heading_suggests_decision(column_heading)
    )


def heading_is_about_a_third_party(column_heading: str) -> bool:
    """Return whether a heading is about somebody other than the person decided on, such as a victim."""
    return _has_phrase(column_heading, "other_people")


def heading_suggests_count(column_heading: str) -> bool:
    return normalise_text(column_heading) in _HEADINGS["counts"]
