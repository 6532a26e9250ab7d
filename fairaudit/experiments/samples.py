"""The sample tables, each with its question."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from fairaudit.core.messages import TranslatableText, say
from fairaudit.core.paths import APP_FOLDER
from fairaudit.experiments import employer, hiring, payroll, process
from fairaudit.spec.period_and_cutoff_options import PeriodAndCutoffOptions
from fairaudit.spec.question import Question

HIRING_DESIGN, HIRING_SEED = hiring.Scenario(group_count=2, has_noise=True, groups_overlap=False), 1
ADULT_CONTEXT = (
    "age",
    "workclass",
    "education-num",
    "marital-status",
    "occupation",
    "relationship",
    "sex",
    "capital-gain",
    "capital-loss",
    "hours-per-week",
    "native-area",
)


@dataclass(frozen=True)
class Sample:
    """A sample table that ships with FairAudit, with its question, a hint on what to look for, and its source."""

    title: str
    file: str
    question: Question
    what_to_look_for: TranslatableText
    credit: TranslatableText

    period_and_cutoff_options: PeriodAndCutoffOptions = field(default_factory=PeriodAndCutoffOptions)

    @property
    def path(self) -> Path:
        return APP_FOLDER / "sample_data" / self.file


EMPLOYER = Sample(
    "A whole employer",
    "employer.csv",
    employer.QUESTION,
    say(
        "Four traits, twelve departments, and no question asked beforehand. Two harms are planted. See which are found."
    ),
    say("Synthetic."),
)
ADULT = Sample(
    "Adult census income",
    "adult.csv.gz",
    Question("income", ("race",), (">50K",), reference=("White",), context=ADULT_CONTEXT),
    say(
        "Non-white people earn over 50K far less often. See how much of that gap the context explains, "
        "and how differently the categories inside the class fare."
    ),
    say("Becker and Kohavi (1996), UCI Machine Learning Repository, CC BY 4.0."),
)
BERKELEY = Sample(
    "Berkeley admissions, 1973",
    "berkeley.csv",
    Question("Admit", ("Gender",), ("Admitted",), protected=("Female",), context=("Dept",), by="Dept"),
    say(
        "Women were admitted less often overall. Compare them with men who applied to the same department, "
        "and watch the gap close."
    ),
    say("Counts from Bickel, Hammel and O'Connell (1975)."),
)
HIRING = Sample(
    "Hiring with planted groups",
    "hiring.csv",
    replace(hiring.QUESTION, reference=("25 or under",)),
    say(
        "Two groups are refused 80% of the time and everyone else 50%: those aged 26 to 50 who want full-time work, "
        "and those over 50 from the East. See thousands of rules come down to those two."
    ),
    say("Synthetic, after Genga, Allodi and Zannone (2022)."),
)
PAYROLL = Sample(
    "Pay in a made-up firm",
    "payroll.csv",
    payroll.QUESTION,
    say(
        "Women earn less on average. See how much of that their grades explain, find the department that pays them 8% "
        "less for the same work, and price the remedy."
    ),
    say("Synthetic."),
)
PROCESS = Sample(
    "Hiring in stages",
    "process.csv",
    process.QUESTION,
    say(
        "From July on, women are invited to interview less often, and the test underrates them. Find the stage and the "
        "quarter, and see what a pass mark of 55, another one or the work sample would do."
    ),
    say("Synthetic."),
    PeriodAndCutoffOptions(score_columns=process.SCORES, pass_mark="55"),
)
SAMPLES = (EMPLOYER, ADULT, BERKELEY, HIRING, PAYROLL, PROCESS)
