"""Which columns hold sex and race."""

from collections.abc import Callable, Sequence

from fairaudit.core.text_normalisation import normalise_text
from fairaudit.spec.output_options import LocalLaw144Options
from fairaudit.study.population import AuditedRows
from fairaudit.tables import hints
from fairaudit.tables.meaning.columns import Columns


def suggest_sex_and_race(columns: Columns, sensitive: Sequence[str]) -> tuple[str | None, str | None]:
    """Guess the columns of sex and of race from their headings or values, preferring the `sensitive` columns."""
    few = [name for name in dict.fromkeys([*sensitive, *columns.searched]) if 1 < columns[name].distinct_count <= 40]

    def first(headings: Sequence[str], fits: Callable[[str], object], taken: str | None = None) -> str | None:
        named = columns.find_by_heading_words(headings)
        holding = [
            name for name in few if sum(bool(fits(normalise_text(word))) for word in columns[name].text_values) >= 2
        ]
        both = [name for name in named if name in holding]
        found = [name for name in (*both, *named, *holding) if name in few and name != taken]
        return min(found, key=lambda name: name not in sensitive, default=None)

    sex = first(
        ("sex", "gender", *sorted(hints.TRAITS["sex"] - {"transgender"})), (hints.FEMALE | hints.MALE).__contains__
    )
    return sex, first(("race", "ethnicity", "ethnic"), hints.RACES.search, sex)


def sex_and_race_columns(population: AuditedRows, options: LocalLaw144Options) -> tuple[str | None, str | None]:
    """Return the columns of sex and of race that the user named, or else the guessed ones."""
    sex, race = options.sex_column, options.race_column
    guesses = (sex, race) if sex and race else suggest_sex_and_race(population.columns, population.question.sensitive)
    return sex or guesses[0], race or guesses[1]
