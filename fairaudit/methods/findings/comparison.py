"""Which category is compared with which, and where. An audit is a list of such comparisons."""

from dataclasses import dataclass, field, fields, replace

from fairaudit.study.labels import label_for_conditions


@dataclass(frozen=True)
class Comparison:
    """The identity of a comparison: one category against a reference, optionally within an organisational unit, stage
    or period.
    """

    trait: str
    category: str
    reference: str
    unit: str | None = None  # None for the whole table
    stage: str | None = None  # the passage that leads to it
    conditions: dict[str, str] = field(default_factory=dict, hash=False)  # on the context or on other traits
    period: str | None = None

    @property
    def comparison(self) -> "Comparison":
        """Return only the fields that identify the comparison, without those that a subclass adds."""
        return Comparison(*(getattr(self, one.name) for one in fields(Comparison)))

    @property
    def covers_whole_table(self) -> bool:
        """Return whether the comparison covers everybody in its two categories, with no unit, condition or period."""
        return not (self.unit or self.conditions or self.period)

    def widened_to_whole_table(self) -> "Comparison":
        """Return the comparison of the same two categories at the same stage, in the whole table."""
        return Comparison(self.trait, self.category, self.reference, stage=self.stage)

    def reversed(self) -> "Comparison":
        """Return the comparison with category and reference swapped, which has an effect size of its own."""
        return replace(self.comparison, category=self.reference, reference=self.category)

    def label(self, unit_column: str | None = None) -> str:
        """Return a label for the compared class in the table's own terms, with its organisational unit if `unit_column`
        is given.
        """
        unit = {unit_column: self.unit} if unit_column and self.unit else {}
        return label_for_conditions({self.trait: self.category} | unit | self.conditions)
