"""Every list of words with a meaning. They cover few languages, so a match only suggests: it proposes a default that
the user sees, prompts a note, or names a candidate that the data must then confirm.
"""

import re

from fairaudit.core.folding import fold
from fairaudit.tables.text import name_words


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


# Cells, folded
YES = _words("yes y true 1 x ✓ ✔ ☑ ✅ ja oui sí si sim tak да")
NO = _words("no n false 0 nein nee non não nie nej нет")
NO_VALUE = _words(
    "? - -- . na n/a n.a. nan null inf -inf infinity -infinity #n/a #div/0! #value! #ref! #name? #num! #null!"
)
GOOD = _words(
    "hire hired approved admit admitted accepted selected promoted granted offer offered pass passed shortlisted "
    "enrolled funded call callback good >50k"
)
DECISIONS = GOOD - {"good", "call"} | _words(
    "rejected denied refused declined failed unsuccessful abgelehnt refusé rechazado afgewezen"
)
HARMS = {  # headings of a column in which a yes is the bad outcome, each with what was done to the person
    heading.replace("_", " "): headings.split()[0].replace("_", " ")
    for headings in (
        *("denied deny denial", "rejected reject rejection", "refused refusal", "declined", "laid_off layoff"),
        *("dismissed", "terminated", "fired", "arrested", "suspended", "disciplined"),
    )
    for heading in headings.split()
}
UNDECIDED = NO_VALUE | _words(
    "pending withdrawn withdrew incomplete cancelled canceled in_progress unknown tbd on_hold under_review "
    "zurückgezogen ausstehend en_cours en_attente pendiente retirado ingetrokken"
)
_UNSTATED = re.compile(
    r"(\w+ )?(unknown|undisclosed|unspecified|undeclared|unreported|unstated|information not provided.*|"
    r"not (stated|disclosed|specified|available|provided|given|known|reported|declared|recorded|answered|collected|"
    r"captured))|"
    r"missing|refused?|declined?|withheld|not (applicable|asked)|opt(ed)?.out|no (answer|response|data|information)|"
    r"(i.?d? )?(would )?(prefers?|rather|choose|chose|elect|declined?s?|refused?|(do|does|did) not|don.t)( not)?"
    r"( wish| want)?( to)? (say|answer|know|respond|state|specify|disclose|provide|(self.)?(identify|disclose|report))|"
    r"keine angaben?|ohne angabe|unbekannt|nicht angegeben|inconnue?|non (renseigné|précisé|communiqué|déclaré)e?|"
    r"(je )?(ne souhaite pas|préfère ne pas) \w+( \w+)?|desconocid[oa]|prefiero no \w+|"
    r"no (consta|contesta|responde|especificad[oa])|sin (especificar|datos|respuesta)|onbekend|zeg ik liever niet|"
    r"wil ik niet zeggen|geen antwoord|não (informad[oa]|declarad[oa])|prefiro não \w+|non (specificat|dichiarat)[oa]|"
    r"preferisco non \w+|okänd|ukjent|ukendt|brak danych|nie podano|не указано?|k\. ?a|n/d|不明|未回答|不愿透露|未知"
)
FEMALE = _words(
    "female woman women f w fem weiblich frau femme féminin feminin mujer femenino feminino mulher femmina donna "
    "vrouw v kvinna kvinne kvinde kobieta k женский ж 女 女性"
)
MALE = _words(
    "male man men m männlich maennlich mann homme h masculin hombre masculino varón homem maschio uomo mand "
    "mężczyzna мужской м 男 男性"
)
SYNONYMS = (FEMALE, MALE, YES - {"x"}, NO)
ONE_RACE = re.compile(r"asian\W+(and )?pacific islander")
USUAL = _words("female male yes no")
RACES = re.compile(
    r"white|black|asian|indian|native|pacific|african|caucasian|hispan|latin|mixed|races|racial|arab|two or more"
)
OTHER_GENDERS = re.compile(
    r"binar|binair|divers|trans|inter|queer|fluid|agender|other|otro|autre|ander|joint|spirit|enby|^(x|d|nb)$"
)
HISPANIC = re.compile(r"hispan|latin[oaxe]")
NEGATED = re.compile(r"\b(not|non|no)(\b|_|hisp|latin)")
RANGE_WORDS = {
    sign: re.compile(rf"(?<![^\W\d])(?:{words})(?![^\W\d])")
    for sign, words in {
        "": "between|from|aged?|old|zwischen|von|entre|^de(?= +#)|van",
        "≥": "at least|ab|mindestens|vanaf|desde",
        "≤": "(?:or|and|oder|und|ou|et|o|y) (?:less|fewer|younger|under|below|weniger|jünger|moins|menos)|up to|"
        "at most|^ *bis|hasta",
        "+": "(?:or|and|oder|und|ou|et|o|y|of|en) (?:more|over|older|above|up|higher|mehr|älter|plus|más|meer|ouder)",
        "<": "under|below|(?:less|fewer|younger) than|unter|weniger als|moins de|menos de|menor de|onder|jonger dan",
        ">": "over|above|(?:more|greater|older) than|über|mehr als|plus de|más de|mayor de|boven|ouder dan",
        "-": "to|through|and|bis|und|à|a|et|y|tot|t/m",
    }.items()
}
MONTHS = {  # in each unit of time
    word: months
    for words, months in {
        "year years yr yrs y jahr jahre an ans año años jaar anno anni år": 12.0,
        "month months mo mos mth mths monat monate mois mes meses maand maanden mese mesi": 1.0,
        "week weeks wk wks woche wochen semaine semaines semana semanas weken": 12 * 7 / 365.25,
        "day days tag tage jour jours día días dag dagen": 12 / 365.25,
    }.items()
    for word in words.split()
}
FOOTER_LABEL = re.compile(
    r"(grand |sub ?)?(totals?|totale|totaal|totalt|sum|summe|suma|gesamt(summe|ergebnis)?|average|mean)"
    r"( général| general| rows?| count)?\W*[\d ,.()]*"
)
SUMMING = re.compile(r"\b((sub ?|grand )?tota+l[est]?|sum(me)?|gesamt|overall|all)\b")
SUBTOTAL = re.compile("total")
TOTAL_LABEL = re.compile(r"(.* )?((sub ?|grand )?tota+l[est]?|summe|gesamt)( .*)?")

STAGES = tuple(  # of hiring, admission and lending, in their usual order; they serve for headings too
    re.compile(rf"\b(?:{words})")
    for words in (
        "appl(?:ied|ica)|submit|received|new\\b|beworben|bewerbung|candidature|solicit|sollicit",
        "screen|review|sift|cv\\b|r[ée]sum[ée]|longlist|pre ?(?:approv|qualif)|vorauswahl|présélect|preselec|cribado",
        "shortlist",
        "(?:tele)?phone (?:screen|call)",
        "test|assess|exam|underwrit|prueba",
        "interview|on.?site|\\w*gespräch|entretien|entrevista|gesprek|colloqui",
        "reference|final review",
        "offer|admit|(?<!pre )approved|offre|oferta|angebot|aanbod",
        "(?<!application )accepted",
        "offer accepted|accepted offer",
        "background|drug|medical",
        "hire|^start(?:ed| date)?$|joined|enrol|funded|disbursed|eingestellt|einstellung|embauch|contratad|aangenomen|"
        "assunt",
    )
)
OFFER = 7  # its place in STAGES
ENDED = re.compile(
    r"\b(reject|fail|unsuccess|declin|denied|withdr|pending|await|schedul|abgelehnt|absage|refus|rechaz|afgewezen)\w*"
)
NOT_REACHED = re.compile(
    r"\b(not|no|never|nicht|kein\w*|non|(?P<loosely>without|before|ohne|vor|sans|avant|sin)) (yet |to be |been )?\w+"
    r"|\w+ elsewhere|\b(an)?other candidate \w+"
)
WHITE = _words("white caucasian")
LINKS = _words("at after in during on the when nach bei im après à en tras na")
STILL_OPEN = _words("active open in_process in_review offen")  # beside decisions; elsewhere “active” is an outcome
SEASONS = {"spring": 4, "summer": 7, "fall": 10, "autumn": 10, "frühjahr": 4, "sommer": 7, "herbst": 10}  # months
BEFORE_AND_AFTER = (
    _words("before pre old earlier previous vorher avant"),
    _words("after post new later nachher après"),
)
ORDINALS = {"phone": 0, "first": 1, "second": 2, "third": 3, "onsite": 8, "final": 9}
MONTH_NAMES = tuple(
    map(re.compile, (rf"\b(?:{start})" for start in (
        "jan|ene|genn", "f[eé][bv]", "m[aä]+r|mrt", "a[pbv]r", "ma[yig]|mei", "jun|juin|giu", "jul|juil|lug",
        "aug|ao[uû]|ago", "se[pt]", "o[ckt]t|out", "nov", "d[eéi][cz]",
    )))
)  # fmt: skip
PERIOD = re.compile(r"(?<!\d)(19|20)\d\d(?!\d{3})|(?<![a-z])(q[1-4]|h[12]|fy ?\d\d)(?!\d)")

# Headings, likeliest first
OUTCOMES = (
    *("outcome", "decision", "hired", "approved", "admitted", "admit", "accepted", "selected", "promoted", "granted"),
    *("result", "status", "label", "target", "callback", "call", "offer", "income", "class"),
)
AGES = ("age", "âge", "edad", "alter", "età", "idade", "leeftijd", "wiek", "ålder", "alder", "ikä", "yaş", "věk")
SENSITIVE = (
    *("race", "ethnicity", "ethnic", "sex", "gender", "religion", "disability", "nationality", "age", "disabled"),
    *("veteran", "pregnant", "caste", "orientation", "geschlecht", "sexe", "sexo", "género", *AGES),
    *("behinderung", "schwerbehinderung", "handicap", "discapacidad", "nationalität", "nationalité", "nacionalidad"),
)
UNITS = (
    *("department", "dept", "division", "unit", "branch", "store", "office", "site", "lender", "school", "team"),
    *("location", "region", "abteilung", "standort", "filiale", "departamento", "département", "afdeling", "reparto"),
    *("dział", "avdelning", "osasto", "agence", "sucursal"),
)
_TRAITS = _words(
    "sex gender race ethnicity ethnic religion age disability disabled marital nationality native citizenship "
    "pregnant pregnancy veteran orientation caste birth"
)
_PAY = re.compile(
    r"\b(pay|salary|salaries|wages?|earnings|compensation|remuneration|bonus|overtime|allowances?|commission|"
    r"hourly rate|salaire|rémunération|salario|salário|sueldo|stipendio|retribuzione|wynagrodzenie|"
    r"\w*(gehalt|lohn|entgelt|vergütung|salaris|loon|lön))\b"
)
_NO_AMOUNTS = _words(
    "grade band level scale step group class type code id range period frequency year date rank eligible gruppe stufe"
)
_VARIABLE_PAY = _words("bonus overtime commission incentive variable prime")
_COSTS = _words("interest apr price fee fees premium spread zins zinssatz")
_HOURS = re.compile(r"\b(hours?|hrs|fte|full time|pensum|etp|heures|horas|uren|\w*stunden|beschäftigungsgrad)\b")
_KEYS = _words("id uuid guid")
_NUMBERINGS = _words("no nr num number")
_SERIALS = _KEYS | _NUMBERINGS | _words("key ref index row rownames ssn phone")
_SERIALS |= _words("applicant application employee empid customer account")
_CODES = _words("zip zipcode postcode plz fips code id")
_PLACES = _words("branch store office site dept department county district region tract school")
_WEIGHT = re.compile(r"fnlwgt|^wgt$|(sampl\w*|survey|fairness) ?(weight|wgt)|pweight")


def _last(words: list[str]) -> str:
    return words[-1] if words else ""


def is_unstated(label: str) -> bool:
    """Whether the whole label is one such as “declined to say”."""
    return fold(label) in NO_VALUE or bool(_UNSTATED.fullmatch(fold(label).replace("_", " ").strip("().! ")))


def is_undecided(label: str) -> bool:
    """Also “withdrew after interview” and “candidate withdrew”."""
    text = fold(label)
    return text in UNDECIDED or bool(re.search(r"\b(withdr[ae]w|pending|awaiting|scheduled)", text.replace("_", " ")))


def is_a_refusal(label: str) -> bool:
    """Also a grade such as “medium”, which is a decision whichever way it counts."""
    text = fold(label).replace("_", " ")
    plain = text in (DECISIONS - GOOD) | NO | _words("low medium high fail")
    return plain or bool(re.search(r"\b(denied|rejected|not (hired|selected|approved|admitted|promoted))\b", text))


def may_be_own_choice(label: str) -> bool:
    """A word for a refusal that may as well be the person's, of an offer."""
    return fold(label) in _words("declined refused")


def is_a_category(label: str) -> bool:
    """Whether it is plainly an answer about a trait."""
    text = fold(label)
    return text in FEMALE | MALE | YES | NO or bool(RACES.search(text) or OTHER_GENDERS.search(text))


def names_an_ethnicity(heading: str) -> bool:
    return bool(re.search("hispan|latin|ethnic", fold(heading)))


def names_a_trait(heading: str) -> bool:
    """One that the law protects."""
    return not _TRAITS.isdisjoint(name_words(heading))


def names_a_sex(heading: str) -> bool:
    return not _words("sex gender geschlecht sexe sexo género genre geslacht sesso kön").isdisjoint(name_words(heading))


def names_an_age(heading: str) -> bool:
    return not frozenset(AGES).isdisjoint(name_words(heading))


def names_something_good(heading: str) -> bool:
    words = name_words(heading)
    return not GOOD.isdisjoint(words) and _words("no non not").isdisjoint(words)


def names_pay(heading: str) -> bool:
    words = name_words(heading)
    return bool(_PAY.search(" ".join(words))) and _last(words) not in _NO_AMOUNTS and not names_hours(heading)


def names_variable_pay(heading: str) -> bool:
    return not _VARIABLE_PAY.isdisjoint(name_words(heading)) and not names_hours(heading)


def names_a_cost(heading: str) -> bool:
    """Something of which less is better."""
    return not _COSTS.isdisjoint(name_words(heading))


def names_hours(heading: str) -> bool:
    """Or a share of full time. “FTE salary” and “pay per hour” do not."""
    text = " ".join(name_words(heading))
    found = _HOURS.search(text)
    return bool(found and (not _PAY.search(text) or text.endswith("hours")))


def names_a_key(heading: str) -> bool:
    return _last(name_words(heading)) in _KEYS


def names_an_id(heading: str) -> bool:
    """Of a person or a case, and not just “No” or “row”."""
    return not (_SERIALS - _NUMBERINGS - _words("index row rownames")).isdisjoint(name_words(heading))


def names_a_serial(heading: str) -> bool:
    words = name_words(heading)
    return _last(words) in _SERIALS or words[:1] == ["unnamed"] or "#" in heading


def names_a_rank(heading: str) -> bool:
    return not _words("rank ranking position score").isdisjoint(name_words(heading))


def names_codes(heading: str) -> bool:
    """Such as “zip” or “branch no”."""
    words = [word for word in name_words(heading) if word not in _NUMBERINGS]
    return _last(words) in _CODES or (len(words) == 1 and words[0] in _PLACES)


def names_a_weight(heading: str) -> bool:
    return bool(_WEIGHT.search(" ".join(name_words(heading))))


def names_the_decision(heading: str, outcome: str) -> bool:
    """Whether a column of dates may be that of the decision: it says so, or is called after the outcome."""
    return not {"decision", "decided", *(word for word in name_words(outcome) if len(word) > 3)}.isdisjoint(
        name_words(heading)
    )


def names_stages(heading: str) -> bool:
    return not _words("stage step phase round étape etape etapa fase stufe runde schritt").isdisjoint(
        name_words(heading)
    )


def names_a_period(heading: str) -> bool:
    """“Year” or “fiscal quarter”, but not “year of birth”."""
    words = set(name_words(heading))
    units = _words("period year quarter month cycle jahr quartal monat année trimestre mois año mes jaar kwartaal")
    return bool(words & units) and words <= units | _words("activity fiscal application hiring decision reporting")


def names_a_withdrawal(heading: str) -> bool:
    return bool(re.search("withdr|zurückgezogen|désist|ingetrokken", fold(heading)))


def names_an_ending(heading: str) -> bool:
    """A date that is no step forward, and is not that of a decision's making."""
    ends = re.search(r"\b(terminat|expir|valid|until|leav|exit|end\b|austritt)", " ".join(name_words(heading)))
    return bool(ends) or names_a_withdrawal(heading)


def names_a_birth(heading: str) -> bool:
    return bool(re.search("birth|born|dob|geb|naissance|nacimiento|nasci|graduat", fold(heading)))


def names_a_score(heading: str) -> bool:
    return bool(
        re.search(r"score|\b(test|exam|rating|marks?|points|punkte|note|nota|puntaje)\b", " ".join(name_words(heading)))
    )


def names_a_decision(heading: str) -> bool:
    return not (GOOD | _words("outcome decision result status rejected")).isdisjoint(name_words(heading))


def names_a_count(heading: str) -> bool:
    return fold(heading) in _words("freq frequency count n anzahl aantal effectif frecuencia")
